"""The arith dialect."""

from __future__ import annotations

from enum import IntEnum, IntFlag

from .. import _views, ir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    def __getattr__(name: str) -> Any: ...


def _attribute(result: ir.Type | ir.Attribute | None, value: Any) -> Any:
    if not isinstance(result, ir.Type):
        return result if value is None else value
    if isinstance(value, int) and not isinstance(result, ir.FloatType):
        return ir.IntegerAttr.get(result, value)
    if isinstance(value, int | float):
        return ir.FloatAttr.get(result, value)
    if isinstance(value, ir.Attribute):
        return value
    return ir.DenseElementsAttr.get(value, type=result, context=result.context)


class ConstantOp(_views.View):
    def __init__(
        self,
        result: ir.Type | ir.Attribute | None,
        value: Any = None,
        *,
        loc: ir.Location | None = None,
        ip: ir.InsertionPoint | None = None,
    ) -> None:
        """A constant from a type and a number or buffer, or from an attribute."""
        self._build(_attribute(result, value), loc=loc, ip=ip)

    @classmethod
    def create_index(
        cls, value: int, *, loc: ir.Location | None = None, ip: ir.InsertionPoint | None = None
    ) -> ConstantOp:
        return cls(ir.IndexType.get(_views.context_of(loc)), value, loc=loc, ip=ip)

    @property
    def type(self) -> ir.Type:
        return self.result.type

    @property
    def literal_value(self) -> int | float:
        if isinstance(self.type, ir.IntegerType | ir.IndexType):
            return ir.IntegerAttr(self.value).value
        if isinstance(self.type, ir.FloatType):
            return ir.FloatAttr(self.value).value
        raise ValueError("only integer and float constants have literal values")


def constant(
    result: ir.Type | ir.Attribute | None,
    value: Any = None,
    *,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> ir.OpResult:
    return ConstantOp.build_generic(
        None, None, {"value": _attribute(result, value)}, None, 0, loc, ip
    ).result


_operations = _views.standard("arith", explicit_results=["arith.addui_extended"])
_views.populate(globals(), "arith", _operations)


def _enumeration(name: str, cases: Any, spell: Callable[[str], str] = str) -> Any:
    members = {spell(keyword): value for value, keyword in enumerate(cases)}
    enumeration: Any = IntEnum(name, members, module=__name__)  # type: ignore[misc]
    enumeration.__str__ = lambda self: cases[self]  # type: ignore[method-assign]
    return enumeration


CmpIPredicate = _enumeration(
    "CmpIPredicate", _views.cases_of(_operations, "arith.cmpi", "predicate")
)
CmpFPredicate = _enumeration(
    "CmpFPredicate",
    _views.cases_of(_operations, "arith.cmpf", "predicate"),
    lambda keyword: {"false": "AlwaysFalse", "true": "AlwaysTrue"}.get(keyword, keyword.upper()),
)
RoundingMode = _enumeration(
    "RoundingMode", _views.cases_of(_operations, "arith.truncf", "roundingmode")
)
AtomicRMWKind = _enumeration(
    "AtomicRMWKind", _views.cases_of(_views.standard("memref"), "memref.atomic_rmw", "kind")
)


class _Flags(IntFlag):
    def __str__(self) -> str:
        """As in the text of the IR."""
        return (self.name or str(self.value)).replace("|", ",")


class FastMathFlags(_Flags):
    none = 0
    reassoc = 1
    nnan = 2
    ninf = 4
    nsz = 8
    arcp = 16
    contract = 32
    afn = 64
    fast = 127


class IntegerOverflowFlags(_Flags):
    none = 0
    nsw = 1
    nuw = 2


def _register_flags(name: str) -> None:
    @ir.register_attribute_builder(name)
    def build(flags: int | str, context: ir.Context | None) -> ir.Attribute:
        if isinstance(flags, str):
            return ir.Attribute.parse(f"#{name}<{flags}>", context)
        return ir.DynamicAttr.get(name, [ir.AttrBuilder.get("I32Attr")(flags, context)], context)


_register_flags("arith.fastmath")
_register_flags("arith.overflow")
