"""The classes, builder functions and enumerations of dialects that `dialect-import` has made.

Two contexts may have different versions of one dialect, so these are not registered by name. Each
version gets its own, when one of its operations or the dialect is first reached.
"""

from __future__ import annotations

import re
from enum import EnumType, IntEnum
from functools import partial
from types import ModuleType
from typing import Any

from . import _native as ir
from . import _views
from ._builders import AttrBuilder

# A context that has the dialect, and the checksum of its file.
Origin = tuple[ir.Context, int]

_versions: dict[tuple[str, int], Classes] = {}


class Part(_views.Part):
    def __init__(self, operation: str, *description: Any) -> None:
        super().__init__(*description)
        self.operation = operation

    def to_attribute(self, value: Any, loc: ir.Location | None) -> ir.Attribute:
        if not self.cases or not isinstance(value, str | int):
            return super().to_attribute(value, loc)
        return self.case(value, _views.context_of(loc))

    def case(self, value: str | int, context: ir.Context | None) -> ir.Attribute:
        if isinstance(value, str):
            keywords = [value] if value in self.cases else re.split("[,|]", value)
            values = [self.value_of(keyword.strip()) for keyword in keywords]
        else:
            values = [value]
        return ir.case_attribute(self.operation, self.name, values, context)

    def enumeration_name(self) -> str:
        """As MLIR calls it, such as `CombiningKind` for `Vector_CombiningKindAttr`."""
        return _views.identifier(self.kind.rpartition("_")[2].removesuffix("Attr"))


class _AnySpelling(EnumType):
    """MLIR names members as in C++, such as `ADD` or `Sum`, and only their keywords are known here."""

    def __getattr__(cls, name: str) -> Any:
        def letters(text: str) -> str:
            return text.replace("_", "").lower()

        members = {} if name.startswith("_") else cls._member_map_
        alike = [member for known, member in members.items() if letters(known) == letters(name)]
        if name not in members and len(alike) != 1:
            raise AttributeError(f"{cls.__name__} has no member {name!r}")
        return members.get(name, alike[0])


class _Enumeration(IntEnum, metaclass=_AnySpelling):
    pass


def _with_result_named(operation: _views.Description) -> _views.Description:
    """As in MLIR, a sole result that the record gives no name is called `result`."""
    name, class_name, parts, infers, segments = operation
    results = [part for part in parts if part[0] == "result"]
    is_free = all(part[1] != "result" for part in parts)
    if len(results) == 1 and re.fullmatch(r"_\d+", results[0][1]) and is_free:
        parts = [("result", "result", *part[2:]) if part in results else part for part in parts]
    return name, class_name, parts, infers, segments


class Classes:
    """What one version of a dialect has in Python."""

    def __init__(self, namespace: str, operations: list[_views.Description]) -> None:
        self.module = ModuleType(f"{__package__}.dialects.{namespace}")
        self.views: dict[str, type[ir.OpView]] = {}
        members = vars(self.module)
        generators = [
            _views.Generator(_with_result_named(each), partial(Part, each[0]))
            for each in operations
        ]
        for generator in generators:
            # Records in different C++ namespaces may have one name.
            while generator.class_name in members or not generator.class_name:
                generator.class_name += "_"
            self.views[generator.name] = generator.define(members)
        for part in (part for generator in generators for part in generator.attributes):
            if isinstance(part, Part) and part.cases and part.enumeration_name() not in members:
                members[part.enumeration_name()] = self.enumeration(part)
                if not AttrBuilder.contains(part.kind):
                    AttrBuilder.insert(f"{namespace}.{part.kind}", part.case, replace=True)

        shown: dict[str, Any] = {
            name: member if isinstance(member, type) else staticmethod(member)
            for name, member in members.items()
            if not name.startswith("__") and not hasattr(ir.Dialect, name)
        }
        shown.update(DIALECT_NAMESPACE=namespace, __module__=self.module.__name__)
        self.dialect: type[ir.Dialect] = type("_Dialect", (ir.Dialect,), shown)

    def enumeration(self, part: Part) -> type:
        cases = {_views.identifier(keyword): value for keyword, value in part.cases.items()}
        make: Any = _Enumeration
        made: type = make(part.enumeration_name(), cases, module=self.module.__name__)
        return made


def classes_of(namespace: str, origin: Origin) -> Classes:
    context, checksum = origin
    key = namespace, checksum
    if key not in _versions:
        # Threads that race here all get the classes of the first to finish.
        _versions.setdefault(key, Classes(namespace, ir.describe_in(context, namespace)))
    return _versions[key]


def module_of(dialect: ir.Dialect) -> ModuleType | None:
    """The module that has the same members as `dialect`, if these are made here."""
    return next((it.module for it in [*_versions.values()] if type(dialect) is it.dialect), None)
