"""Short names for the builtin types of the current context: `T.tensor(2, 3, T.f32())`."""

from __future__ import annotations

import builtins
from functools import partial

from .. import _native as ir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

i, si, ui = ir.IntegerType.get_signless, ir.IntegerType.get_signed, ir.IntegerType.get_unsigned
bool = partial(i, 1)
i8, i16, i32, i64 = (partial(i, width) for width in (8, 16, 32, 64))
si8, si16, si32, si64 = (partial(si, width) for width in (8, 16, 32, 64))
ui8, ui16, ui32, ui64 = (partial(ui, width) for width in (8, 16, 32, 64))
index, none = ir.IndexType.get, ir.NoneType.get

f16, f32, f64 = ir.F16Type.get, ir.F32Type.get, ir.F64Type.get
bf16, tf32 = ir.BF16Type.get, ir.FloatTF32Type.get
f4E2M1FN = ir.Float4E2M1FNType.get
f6E2M3FN = ir.Float6E2M3FNType.get
f6E3M2FN = ir.Float6E3M2FNType.get
f8E3M4 = ir.Float8E3M4Type.get
f8E4M3 = ir.Float8E4M3Type.get
f8E4M3FN = ir.Float8E4M3FNType.get
f8E4M3FNUZ = ir.Float8E4M3FNUZType.get
f8E4M3B11FNUZ = ir.Float8E4M3B11FNUZType.get
f8E5M2 = ir.Float8E5M2Type.get
f8E5M2FNUZ = ir.Float8E5M2FNUZType.get
f8E8M0FNU = ir.Float8E8M0FNUType.get


def complex(type: ir.Type) -> ir.ComplexType:
    return ir.ComplexType.get(type)


def opaque(dialect_namespace: str, type_data: str) -> ir.OpaqueType:
    return ir.OpaqueType.get(dialect_namespace, type_data)


def tuple(*elements: ir.Type) -> ir.TupleType:
    return ir.TupleType.get_tuple(elements)


def function(*, inputs: Iterable[ir.Type], results: Iterable[ir.Type]) -> ir.FunctionType:
    return ir.FunctionType.get(inputs, results)


def _split(
    shape: Iterable[int | ir.Type], element_type: ir.Type | None
) -> builtins.tuple[list[int], ir.Type]:
    """The sizes, and the element type, which follows them or is given by keyword."""
    *sizes, last = shape if element_type is None and shape else (*shape, element_type)
    numbers = [size for size in sizes if isinstance(size, int) or hasattr(size, "__index__")]
    if not isinstance(last, ir.Type) or len(numbers) < len(sizes):
        raise ValueError("expected sizes and one element type, after them or as element_type=")
    return numbers, last  # type: ignore[return-value]


def vector(
    *shape: int | ir.Type,
    element_type: ir.Type | None = None,
    scalable: Iterable[builtins.bool] | None = None,
    scalable_dims: Iterable[int] | None = None,
) -> ir.VectorType:
    sizes, element = _split(shape, element_type)
    return ir.VectorType.get(sizes, element, scalable=scalable, scalable_dims=scalable_dims)


def tensor(
    *shape: int | ir.Type,
    element_type: ir.Type | None = None,
    encoding: str | ir.Attribute | None = None,
) -> ir.RankedTensorType | ir.UnrankedTensorType:
    """A tensor type, which without sizes has no rank."""
    sizes, element = _split(shape, element_type)
    if isinstance(encoding, str):
        encoding = ir.StringAttr.get(encoding, element.context)
    if sizes:
        return ir.RankedTensorType.get(sizes, element, encoding)
    if encoding is not None:
        raise ValueError("an unranked tensor has no encoding")
    return ir.UnrankedTensorType.get(element)


def memref(
    *shape: int | ir.Type,
    element_type: ir.Type | None = None,
    memory_space: int | ir.Attribute | None = None,
    layout: ir.Attribute | None = None,
) -> ir.MemRefType | ir.UnrankedMemRefType:
    """A memref type, which without sizes has no rank."""
    sizes, element = _split(shape, element_type)
    if isinstance(memory_space, int):
        memory_space = ir.IntegerAttr.get(i(64, element.context), memory_space)
    if sizes:
        return ir.MemRefType.get(sizes, element, layout, memory_space)
    if layout is not None:
        raise ValueError("an unranked memref has no layout")
    return ir.UnrankedMemRefType.get(element, memory_space)
