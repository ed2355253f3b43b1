"""Makes `OpView` classes and builder functions from descriptions of operations.

Their names, arguments and properties are those that MLIR generates from the same definitions.
Constructors are compiled from source, as those of dataclasses are, so that they have real signatures.
"""

from __future__ import annotations

from keyword import iskeyword

from . import _native as ir
from ._builders import AttrBuilder, general_builder
from ._wrappers import register_dialect, register_operation

SINGLE, OPTIONAL, VARIADIC = 1, 0, -1

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any, TypeVar

    Function = TypeVar("Function", bound=Callable[..., Any])

    # Role, name, arity, and an attribute's kind and the keywords and values of its cases.
    Cases = Sequence[tuple[str, int]]
    PartTuple = tuple[str, str, int, str, Cases]
    # Name, class name, parts, whether results are inferred, and whether operands and results have segments.
    Description = tuple[str, str, Sequence[PartTuple], bool, Sequence[bool]]

_RESERVED = {
    "attributes",
    "context",
    "create",
    "ip",
    "loc",
    "operands",
    "regions",
    "results",
    "self",
    "type",
    "verify",
}
_ONE = (ir.Value, ir.Type)
_SEGMENTS = {"operand": "operandSegmentSizes", "result": "resultSegmentSizes"}
_NESTED = {SINGLE: "{0}", OPTIONAL: "{0}", VARIADIC: "_values_of({0})"}
_FLAT = {SINGLE: "{0}", OPTIONAL: "*(() if {0} is None else ({0},))", VARIADIC: "*_group_of({0})"}


class View(ir.OpView):
    """The base of a class that a dialect's module writes by hand. `populate` adds what it lacks."""

    if TYPE_CHECKING:
        # The generated constructor.
        _build: Callable[..., None]

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: Any) -> None: ...


def or_generated(function: Function) -> Function:
    """For a hand-written constructor or builder: arguments that it has no room for go to the generated one."""
    code = function.__code__
    names = {*code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]}

    def either(*arguments: Any, **keywords: Any) -> Any:
        fits = len(arguments) <= code.co_argcount and keywords.keys() <= names
        return (function if fits else vars(either)["generated"])(*arguments, **keywords)

    vars(either).update(__wrapped__=function, generated=None)
    for name in ("__name__", "__qualname__", "__doc__", "__module__"):
        setattr(either, name, getattr(function, name))
    return either  # type: ignore[return-value]


def identifier(name: str) -> str:
    name = "".join(letter if f"_{letter}".isidentifier() else "_" for letter in name)
    name = name if name.isidentifier() else f"_{name}"
    return f"{name}_" if iskeyword(name) or name in _RESERVED else name


def _snake_case(name: str) -> str:
    return identifier(
        "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in name)
    )


def context_of(loc: ir.Location | None = None) -> ir.Context | None:
    """The context of a location, or else `None`, which stands for the thread's."""
    return None if loc is None else loc.context


def values_of(given: Any) -> Any:
    """The results of an operation, and anything else as it is."""
    return given.results if isinstance(given, ir._OperationBase) else given


def group_of(given: Any) -> Any:
    """What is given for a variadic part, as a sequence: it may be one thing, or an operation."""
    if isinstance(given, _ONE):
        return (given,)
    return given.results if isinstance(given, ir._OperationBase) else given


def results_of(op: ir._OperationBase) -> Any:
    """What a builder function returns: the result, the results, or if there are none the operation."""
    results = op.results
    return results[0] if len(results) == 1 else results or op.opview


def segmented_accessor(values: Any, segment_sizes: ir.Attribute, group: int) -> Any:
    """One group of the operands or results."""
    sizes = ir.DenseI32ArrayAttr(segment_sizes)
    start = sum(sizes[earlier] for earlier in range(group))
    return values[start : start + sizes[group]]


def equally_sized_accessor(
    values: Any, singles: int, groups: int, singles_before: int, groups_before: int
) -> tuple[int, int]:
    """Where a part starts, and the size that all variadic groups have."""
    size = (len(values) - singles) // groups
    return singles_before + groups_before * size, size


class Part:
    def __init__(self, role: str, name: str, arity: int, kind: str, cases: Cases) -> None:
        self.role, self.name, self.arity, self.kind = role, name, arity, kind
        self.cases = dict(cases)
        self.is_flag = kind in ("UnitAttr", "UnitProp")

    def value_of(self, keyword: str) -> int:
        if keyword not in self.cases:
            raise ValueError(
                f"'{self.name}' must be one of {', '.join(self.cases)}, not {keyword!r}"
            )
        return self.cases[keyword]

    def to_attribute(self, value: Any, loc: ir.Location | None) -> ir.Attribute:
        if isinstance(value, ir.Attribute):
            return value
        if isinstance(value, str) and self.cases:
            value = self.value_of(value)
        builder = general_builder(self.kind)
        if builder is None and not AttrBuilder.contains(self.kind):
            raise TypeError(f"'{self.name}' must be an Attribute, not {type(value).__name__}")
        return (builder or AttrBuilder.get(self.kind))(value, context_of(loc))

    def is_given(self, value: Any) -> bool:
        return bool(value) if self.is_flag else value is not None or self.arity == SINGLE

    def attribute_property(self) -> property:
        def get(op: ir.OpView) -> Any:
            value = op.attributes.get(self.name)
            # A flag that is a native property is stored as `false` where it is not set.
            return isinstance(value, ir.UnitAttr) if self.is_flag else value

        def put(op: ir.OpView, value: Any) -> None:
            if self.is_given(value):
                op.attributes[self.name] = self.to_attribute(value, op.location)
            elif self.name in op.attributes:
                del op.attributes[self.name]

        return property(get, put, (lambda op: put(op, None)) if self.arity != SINGLE else None)

    def group_property(self, siblings: list[Part], has_segments: bool) -> property:
        """The operands, results, regions or successors of this part, which is one of `siblings`."""
        whole, index = f"{self.role}s", siblings.index(self)
        arities = [part.arity for part in siblings]
        if not has_segments and all(arity == SINGLE for arity in arities[: index + 1]):
            return property(lambda op: getattr(op, whole)[index])

        singles, before = arities.count(SINGLE), arities[:index].count(SINGLE)
        counts = singles, len(arities) - singles, before, index - before

        def get(op: ir.OpView) -> Any:
            items = getattr(op, whole)
            if has_segments:
                group = segmented_accessor(items, op.attributes[_SEGMENTS[self.role]], index)
            else:
                start, size = equally_sized_accessor(items, *counts)
                group = items[start : start + (1 if self.arity == SINGLE else size)]
            if self.arity == VARIADIC:
                return group
            return group[0] if len(group) else None

        return property(get)


class Generator:
    def __init__(self, description: Description, make_part: Callable[..., Part] = Part) -> None:
        self.name, self.class_name, parts, self.infers, segments = description
        self.parts = [make_part(*part) for part in parts]
        self.has_segments = dict(zip(_SEGMENTS, segments, strict=True))
        self.attributes = self.with_role("attribute")
        self.function_name = identifier(self.name.partition(".")[2])

    def with_role(self, *roles: str) -> list[Part]:
        return [part for part in self.parts if part.role in roles]

    def source(self, spell: Callable[[str], str]) -> tuple[str, str]:
        """The parameters of a constructor, and the arguments that it gives to `build_generic`."""

        def group(role: str) -> str:
            # With segments there is an item for each part, and without them the list is flat.
            forms = _NESTED if self.has_segments.get(role) else _FLAT
            parts = self.with_role(role)
            return ", ".join(forms[part.arity].format(spell(part.name)) for part in parts)

        given = ([] if self.infers else self.with_role("result")) + self.with_role(
            "operand", "attribute"
        )
        given += self.with_role("successor")
        regions = self.with_role("region")
        counts = [spell(f"num_{part.name}") for part in regions if part.arity != SINGLE]
        can_omit = [part for part in given if part.arity == OPTIONAL and part.role != "result"]
        required = [spell(part.name) for part in given if part not in can_omit] + counts
        keywords = (
            [spell(part.name) for part in can_omit] + ["results"] * self.infers + ["loc", "ip"]
        )
        attributes = []
        for index, part in enumerate(self.attributes):
            name = spell(part.name)
            entry = f"{part.name!r}: _convert[{index}]({name}, loc)"
            is_given = name if part.is_flag else f"{name} is not None"
            attributes.append(
                (entry, "True" if part.arity == SINGLE and not part.is_flag else is_given)
            )
        entries = ", ".join(
            entry if test == "True" else f"**({{{entry}}} if {test} else {{}})"
            for entry, test in attributes
        )
        has_attributes = " or ".join(test for _, test in attributes) or "False"
        arguments = [
            "results" if self.infers else f"[{group('result')}]",
            f"[{group('operand')}]",
            f"{{{entries}}} if {has_attributes} else None",
            f"[{group('successor')}]" if self.with_role("successor") else "None",
            " + ".join([str(len(regions) - len(counts)), *counts]),
            "loc, ip",
        ]
        return ", ".join([*required, "*", *(f"{name}=None" for name in keywords)]), ", ".join(
            arguments
        )

    def members(self) -> dict[str, Any]:
        regions = [part.arity for part in self.with_role("region")]
        members: dict[str, Any] = {
            "OPERATION_NAME": self.name,
            "_ODS_REGIONS": (regions.count(SINGLE), VARIADIC not in regions),
        }
        for role, has_segments in self.has_segments.items():
            arities = [part.arity for part in self.with_role(role)]
            members[f"_ODS_{role.upper()}_SEGMENTS"] = arities if has_segments else None
        for part in self.parts:
            if part.role == "attribute":
                members[identifier(part.name)] = part.attribute_property()
            elif (part.role, part.name) != ("result", "result"):
                has_segments = self.has_segments.get(part.role, False)
                members[identifier(part.name)] = part.group_property(
                    self.with_role(part.role), has_segments
                )
        return members

    def define(self, module: dict[str, Any]) -> type[ir.OpView]:
        """Adds the class and the builder function to a module, where it has none of its own."""
        view: type[ir.OpView] = module.get(self.class_name) or type(
            self.class_name, (ir.OpView,), {"__module__": module["__name__"]}
        )
        function = self.function_name
        scope: dict[str, Any] = {
            "__name__": module["__name__"],
            "_GENERATED": True,  # Keeps these frames out of locations.
            "_convert": [part.to_attribute for part in self.attributes],
            "_construct": ir.OpView._construct,
            "_results_of": results_of,
            "_values_of": values_of,
            "_group_of": group_of,
            "_view": view,
        }
        constructor = "def __init__(self, {}): _construct(self, {})"
        has_one_result = [part.arity for part in self.with_role("result")] == [SINGLE]
        built = (
            "_view.build_generic({}).result"
            if has_one_result
            else "_results_of(_view.build_generic({}))"
        )
        builder = "def {}({}): return " + built
        lines = (
            constructor.format(*self.source(identifier)),
            builder.format(function, *self.source(_snake_case)),
        )
        exec("\n".join(lines), scope)
        scope["__init__"].__qualname__ = f"{self.class_name}.__init__"
        for name, member in {
            **self.members(),
            "__init__": scope["__init__"],
            "_build": scope["__init__"],
        }.items():
            if name not in vars(view):
                setattr(view, name, member)
        module[self.class_name] = view
        module.setdefault(function, scope[function])
        for own, generated in (
            (vars(view)["__init__"], scope["__init__"]),
            (module[function], scope[function]),
        ):
            if hasattr(own, "generated"):
                own.generated = generated
        return view


def populate(module: dict[str, Any], namespace: str, operations: Iterable[Description]) -> None:
    """Defines and registers, in the globals of a module, a dialect class and the operations' views."""
    members = {"DIALECT_NAMESPACE": namespace, "__module__": module["__name__"]}
    dialect = module["_Dialect"] = register_dialect(type("_Dialect", (ir.Dialect,), members))
    for description in operations:
        register_operation(dialect)(Generator(description).define(module))


def standard(namespace: str, explicit_results: Iterable[str] = ()) -> list[Description]:
    """What Rust defines. For `explicit_results`, MLIR asks for the types that we could infer."""
    return [
        (
            name,
            class_name.replace("Rmw", "RMW"),
            parts,
            infers and name not in explicit_results,
            segments,
        )
        for name, class_name, parts, infers, segments in ir.describe(namespace)
    ]


def cases_of(operations: Iterable[Description], operation: str, attribute: str) -> Sequence[str]:
    """The keywords of an enumeration, in the order of their values."""
    parts = (part for name, _, parts, _, _ in operations if name == operation for part in parts)
    cases = next(cases for _, name, _, _, cases in parts if name == attribute)
    return [keyword for keyword, _ in cases]
