"""Dialects and extensions that are defined in Python, in IRDL, by a plugin or in TableGen.

Each goes to a `DialectRegistry`, or to a `Context` at any time, whatever it has loaded.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import ModuleType

from . import _native, _views
from ._native import (
    Attribute,
    Context,
    DialectRegistry,
    OpView,
    Type,
    load_dialect_folder,
    load_irdl,
    load_plugin,
)

__all__ = [
    "Constraint",
    "DialectDefinition",
    "Stage",
    "add_dialect",
    "add_extension",
    "all_of",
    "any_of",
    "anything",
    "base",
    "load_dialect_folder",
    "load_irdl",
    "load_plugin",
    "optional",
    "parametric",
    "variadic",
]

Destination = DialectRegistry | Context
Verifier = Callable[[OpView], str | None]


class Constraint:
    """What a type or attribute must be. Within an operation, one object stands for one choice."""

    def __init__(self, kind: str, text: str = "", arguments: Iterable[ConstraintLike] = ()) -> None:
        self.kind, self.text = kind, text
        self.arguments = [_constraint(argument) for argument in arguments]


# A text such as "i32", a type or an attribute stands for exactly that.
ConstraintLike = Constraint | str | Type | Attribute
Group = ConstraintLike | tuple[int, ConstraintLike]


def _constraint(given: ConstraintLike) -> Constraint:
    if not isinstance(given, ConstraintLike):
        raise TypeError(
            f"expected a constraint, a type, an attribute or the text of one, got {given!r}"
        )
    return given if isinstance(given, Constraint) else Constraint("is", str(given))


def anything() -> Constraint:
    return Constraint("any")


def any_of(*choices: ConstraintLike) -> Constraint:
    return Constraint("any_of", arguments=choices)


def all_of(*conditions: ConstraintLike) -> Constraint:
    return Constraint("all_of", arguments=conditions)


def base(name: str) -> Constraint:
    """Any instance of a kind of type or attribute, such as `!builtin.integer` or `#builtin.string`."""
    return Constraint("base", name)


def parametric(name: str, *parameters: ConstraintLike) -> Constraint:
    """An instance of a kind, such as `!toy.ptr`, whose parameters meet these constraints."""
    return Constraint("parametric", name, parameters)


def optional(constraint: ConstraintLike) -> Group:
    """An operand, result or property that may be absent."""
    return _views.OPTIONAL, constraint


def variadic(constraint: ConstraintLike) -> Group:
    """Any number of operands or results."""
    return _views.VARIADIC, constraint


class _Member:
    """An operation, type or attribute, with the fields that the native module reads."""

    def __init__(
        self, kind: str, name: str, traits: Iterable[str] = (), verify: Verifier | None = None
    ) -> None:
        self.kind, self.name, self.traits, self.verify = kind, name, list(traits), verify
        self.format: str | None = None
        self.infer_results = False
        self.constraints: list[tuple[str, str, list[int]]] = []
        self.fields: list[tuple[str, str, int, int]] = []
        self._variables: dict[Constraint, int] = {}

    def add(self, role: str, groups: Mapping[str, Group] | None) -> None:
        for name, group in (groups or {}).items():
            arity, constraint = group if isinstance(group, tuple) else (_views.SINGLE, group)
            if arity != _views.SINGLE and role not in ("operand", "result", "property"):
                raise ValueError(
                    f"the {role} '{name}' cannot be optional or variadic; "
                    "operands and results can, and a property can be optional"
                )
            self.fields.append((role, name, arity, self._variable(_constraint(constraint))))

    def _variable(self, constraint: Constraint) -> int:
        if constraint not in self._variables:
            arguments = [self._variable(argument) for argument in constraint.arguments]
            self._variables[constraint] = len(self.constraints)
            self.constraints.append((constraint.kind, constraint.text, arguments))
        return self._variables[constraint]

    def for_view(self, description: _views.Description) -> _views.Description:
        """The library's description of this operation, with what only its class needs."""
        name, _, parts, can_infer, segments = description
        if self.infer_results and not can_infer:
            raise ValueError(
                f"the result types of '{name}' do not follow from its operands and attributes; "
                "have each share a constraint with one of them, or leave out infer_results"
            )
        words = _views.identifier(self.name).split("_")
        class_name = "".join(word.capitalize() for word in words) + "Op"
        return name, class_name, parts, self.infer_results, segments


class DialectDefinition:
    """The operations, types and attributes of a dialect. They are verified as IRDL's are."""

    def __init__(self, namespace: str, *, depends_on: Iterable[str] = ()) -> None:
        self.namespace = namespace
        self.depends_on = _names(depends_on)
        self.members: list[_Member] = []

    def operation(
        self,
        name: str,
        *,
        operands: Mapping[str, Group] | None = None,
        results: Mapping[str, Group] | None = None,
        attributes: Mapping[str, ConstraintLike] | None = None,
        properties: Mapping[str, Group] | None = None,
        regions: Iterable[str] = (),
        format: str | None = None,
        infer_results: bool = False,
        traits: Iterable[str] = (),
        verify: Verifier | None = None,
    ) -> None:
        """Declares `namespace.name`. `verify` returns what is wrong with an operation, or `None`.

        `format` is its custom form, in MLIR's assembly format language. With `infer_results`, the
        class and the builder of `register_views` take no result types.
        """
        member = _Member("operation", name, _names(traits), verify)
        member.format, member.infer_results = format, infer_results
        member.add("operand", operands)
        member.add("result", results)
        member.add("attribute", attributes)
        member.add("property", properties)
        member.fields.extend(("region", region, _views.SINGLE, 0) for region in _names(regions))
        self.members.append(member)

    def type(self, name: str, /, **parameters: ConstraintLike) -> None:
        """Declares `!namespace.name<parameters>`."""
        self._parametric("type", name, parameters)

    def attribute(self, name: str, /, **parameters: ConstraintLike) -> None:
        """Declares `#namespace.name<parameters>`."""
        self._parametric("attribute", name, parameters)

    def _parametric(self, kind: str, name: str, parameters: Mapping[str, ConstraintLike]) -> None:
        member = _Member(kind, name)
        member.add("parameter", parameters)
        self.members.append(member)

    def add_to(self, destination: Destination) -> None:
        """Registers it as it is now. The same definition again is a no-op, and a changed one an error."""
        _native.add_dialect(destination, self)

    def register_views(self) -> ModuleType:
        """Makes and registers a class and a builder function for each operation, for the whole process."""
        module = ModuleType(f"{sys._getframe(1).f_globals['__name__']}.{self.namespace}")
        members = [member for member in self.members if member.kind == "operation"]
        operations = list(map(_Member.for_view, members, _native.describe_definition(self)))
        _views.populate(vars(module), self.namespace, operations)
        return module


def _names(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def add_dialect(
    destination: Destination,
    namespace: str,
    initializer: Callable[[DialectDefinition], None],
    *,
    depends_on: Iterable[str] = (),
) -> None:
    """Registers a dialect that `initializer` fills in: once in each context, when it is first needed."""

    def initialize() -> DialectDefinition:
        definition = DialectDefinition(namespace)
        initializer(definition)
        return definition

    _native.add_lazy_dialect(destination, namespace, _names(depends_on), initializer, initialize)


class Stage:
    """What an extension asks for. It takes effect together with the dialects that it requires."""

    def __init__(self) -> None:
        self.definitions: list[DialectDefinition] = []
        self.models: list[tuple[str, str, object]] = []
        self.verifiers: list[tuple[str, Verifier]] = []
        self.loads: list[str] = []

    def dialect(self, namespace: str) -> DialectDefinition:
        """A required dialect, to declare more operations, types and attributes in."""
        self.definitions.append(definition := DialectDefinition(namespace))
        return definition

    def attach(self, operation: str, interface: str, model: object) -> None:
        """Gives an operation a model, which `Context.get_operation_interface` finds."""
        self.models.append((operation, interface, model))

    def verify(self, operation: str, verifier: Verifier) -> None:
        """Adds a rule to an operation."""
        self.verifiers.append((operation, verifier))

    def load(self, namespace: str) -> None:
        """Has another dialect loaded as well."""
        self.loads.append(namespace)


def add_extension(
    destination: Destination, requires: Sequence[str], extension: Callable[[Stage], None]
) -> None:
    """Has `extension` run once in each context, when the dialects that it requires are loaded."""
    if not requires:
        raise ValueError("an extension must require at least one dialect")

    def apply() -> Stage:
        extension(stage := Stage())
        return stage

    _native.add_extension(destination, _names(requires), extension, apply)
