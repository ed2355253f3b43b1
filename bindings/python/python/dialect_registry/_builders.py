"""Attribute builders: how a view's constructor turns a Python value into the attribute it needs."""

from __future__ import annotations

from . import _native as ir
from ._wrappers import search_prefixes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Builder = Callable[[Any, ir.Context | None], ir.Attribute]

# By kind, and then by dialect. Those of no dialect are under "".
_builders: dict[str, dict[str, Builder]] = {}


def general_builder(kind: str) -> Builder | None:
    """The builder of no dialect, if there is one. It is found faster than through `AttrBuilder`."""
    return _builders[kind].get("") if kind in _builders else None


class AttrBuilder:
    """The builders, under `Kind` or `dialect.Kind`. Two dialects may each have a `Kind`."""

    @staticmethod
    def contains(attribute_kind: str) -> bool:
        dialect, _, kind = attribute_kind.rpartition(".")
        known = _builders.get(kind, {})
        return dialect in known if dialect else bool(known)

    @staticmethod
    def get(attribute_kind: str) -> Builder:
        dialect, _, kind = attribute_kind.rpartition(".")
        known = _builders.get(kind, {}).copy()
        if dialect in known:
            return known[dialect]
        if dialect or not known:
            raise KeyError(attribute_kind)
        if len(known) > 1:
            choices = " or ".join(f"'{dialect}.{kind}'" for dialect in sorted(known))
            raise KeyError(f"several dialects have a builder for '{kind}'; ask for {choices}")
        return known.popitem()[1]

    @staticmethod
    def insert(
        attribute_kind: str,
        attr_builder: Builder,
        replace: bool = False,
        allow_existing: bool = False,
    ) -> None:
        dialect, _, kind = attribute_kind.rpartition(".")
        known = _builders.setdefault(kind, {})
        if replace:
            known[dialect] = attr_builder
        elif known.setdefault(dialect, attr_builder) is not attr_builder and not allow_existing:
            raise RuntimeError(f"Attribute builder for '{attribute_kind}' is already registered")


def register_attribute_builder(
    kind: str, replace: bool = False, allow_existing: bool = False
) -> Callable[[Builder], Builder]:
    """Registers a function of a value and a context. In a dialect's module, `kind` is that dialect's."""

    def register(builder: Builder) -> Builder:
        package, _, module = builder.__module__.rpartition(".")
        is_private = "." not in kind and package in search_prefixes
        AttrBuilder.insert(
            f"{module}.{kind}" if is_private else kind, builder, replace, allow_existing
        )
        return builder

    return register


def _integer(make_type: Callable[[ir.Context | None], ir.Type]) -> Builder:
    return lambda value, context: ir.IntegerAttr.get(make_type(context), value)


def _sized(make_type: Callable[[int, ir.Context | None], ir.Type], width: int) -> Builder:
    return _integer(lambda context: make_type(width, context))


def _unit(is_present: bool, context: ir.Context | None) -> Any:
    return ir.UnitAttr.get(context) if is_present else None


def _symbol(value: str | list[str], context: ir.Context | None) -> ir.Attribute:
    return ir.SymbolRefAttr.get([value] if isinstance(value, str) else value, context)


def _array(element: Builder) -> Builder:
    return lambda values, context: ir.ArrayAttr.get(
        [element(value, context) for value in values], context
    )


def _elements(code: str, make_type: Callable[[ir.Context | None], ir.Type]) -> Builder:
    """Dense elements from a number, nested lists or an array. `code` is the item's in `array`."""

    def build(values: Any, context: ir.Context | None) -> ir.Attribute:
        from array import array
        from itertools import chain

        if hasattr(values, "shape"):
            shape, items = values.shape, values.reshape(-1).tolist()
        else:
            shape, items = [], [values]
            while items and hasattr(items[0], "__len__") and not isinstance(items[0], str):
                shape.append(len(items[0]))
                if set(map(len, items)) != {shape[-1]}:
                    raise ValueError("the rows of dense elements must have the same length")
                items = list(chain.from_iterable(items))
        return ir.DenseElementsAttr.get(
            array(code, items), type=make_type(context), shape=shape, context=context
        )

    return build


_BUILTIN: dict[str, Builder] = {
    "AffineMapAttr": lambda value, context: ir.AffineMapAttr.get(value),
    "ArrayAttr": ir.ArrayAttr.get,
    "BoolAttr": ir.BoolAttr.get,
    "DenseBoolArrayAttr": ir.DenseBoolArrayAttr.get,
    "DenseF32ArrayAttr": ir.DenseF32ArrayAttr.get,
    "DenseF64ArrayAttr": ir.DenseF64ArrayAttr.get,
    "DenseI8ArrayAttr": ir.DenseI8ArrayAttr.get,
    "DenseI16ArrayAttr": ir.DenseI16ArrayAttr.get,
    "DenseI32ArrayAttr": ir.DenseI32ArrayAttr.get,
    "DenseI64ArrayAttr": ir.DenseI64ArrayAttr.get,
    "DictionaryAttr": ir.DictAttr.get,
    "F32Attr": ir.FloatAttr.get_f32,
    "F64Attr": ir.FloatAttr.get_f64,
    "F64ElementsAttr": _elements("d", ir.F64Type.get),
    "FlatSymbolRefAttr": ir.FlatSymbolRefAttr.get,
    "I32ElementsAttr": _elements("i", lambda context: ir.IntegerType.get_signless(32, context)),
    "I64ElementsAttr": _elements("q", lambda context: ir.IntegerType.get_signless(64, context)),
    "IndexAttr": _integer(ir.IndexType.get),
    "IndexElementsAttr": _elements("q", ir.IndexType.get),
    "IntegerSetAttr": lambda value, context: ir.IntegerSetAttr.get(value),
    "MemRefTypeAttr": ir.TypeAttr.get,
    "StrAttr": ir.StringAttr.get,
    "SymbolNameAttr": ir.StringAttr.get,
    "SymbolRefAttr": _symbol,
    "TypeAttr": ir.TypeAttr.get,
    "UnitAttr": _unit,
    "UnitProp": _unit,
}
for _width in (1, 8, 16, 32, 64):
    _BUILTIN[f"I{_width}Attr"] = _sized(ir.IntegerType.get_signless, _width)
    _BUILTIN[f"SI{_width}Attr"] = _sized(ir.IntegerType.get_signed, _width)
    _BUILTIN[f"UI{_width}Attr"] = _sized(ir.IntegerType.get_unsigned, _width)
for _kind in (
    "AffineMap",
    "Bool",
    "F32",
    "F64",
    "FlatSymbolRef",
    "I32",
    "I64",
    "Str",
    "SymbolRef",
    "Type",
):
    _BUILTIN[f"{_kind}ArrayAttr"] = _array(_BUILTIN[f"{_kind}Attr"])
_BUILTIN["DictArrayAttr"] = _array(ir.DictAttr.get)
_BUILTIN["I64SmallVectorArrayAttr"] = _BUILTIN["I64ArrayAttr"]
_BUILTIN["IndexListArrayAttr"] = _array(_BUILTIN["I64ArrayAttr"])
_builders.update({kind: {"": builder} for kind, builder in _BUILTIN.items()})
