"""The memref dialect."""

from __future__ import annotations

from .. import _views, ir
from ._indices import DYNAMIC, constant_or_itself, split
from ._ods_common import get_op_result_or_value as _value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    def __getattr__(name: str) -> Any: ...


def _product(left: int, right: int) -> int:
    if 0 in (left, right):
        return 0
    return DYNAMIC if DYNAMIC in (left, right) else left * right


def _subview_type(
    source: ir.MemRefType, offsets: list[int], sizes: list[int], steps: list[int]
) -> ir.MemRefType:
    if {len(offsets), len(sizes), len(steps)} != {source.rank}:
        raise ValueError(f"a subview of {source} takes {source.rank} offsets, sizes and strides")
    strides, offset = source.get_strides_and_offset()
    terms = [offset, *map(_product, offsets, strides)]
    offset = DYNAMIC if DYNAMIC in terms else sum(terms)
    strides = list(map(_product, steps, strides))

    def with_layout(layout: ir.Attribute | None) -> ir.MemRefType:
        with ir.Location.unknown(source.context):
            return ir.MemRefType.get(sizes, source.element_type, layout, source.memory_space)

    plain = with_layout(None)
    if DYNAMIC not in strides and plain.get_strides_and_offset() == (strides, offset):
        return plain
    return with_layout(ir.StridedLayoutAttr.get(offset, strides, source.context))


@_views.or_generated
def subview(
    source: Any,
    offsets: Iterable[Any],
    sizes: Iterable[Any],
    strides: Iterable[Any],
    *,
    result_type: ir.Type | None = None,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> ir.OpResult:
    """A view, from numbers and values. Without `result_type`, constants count as numbers."""
    mixed = [offsets, sizes, strides]
    if result_type is None:
        mixed = [map(constant_or_itself, items) for items in mixed]
    values, numbers = zip(*map(split, mixed), strict=True)
    if result_type is None:
        result_type = _subview_type(ir.MemRefType(_value(source).type), *numbers)
    return SubViewOp(result_type, source, *values, *numbers, loc=loc, ip=ip).result


class SubViewOp(_views.View):
    if TYPE_CHECKING:

        def __init__(self, *parts: Any, **keywords: Any) -> None: ...


class ExtractStridedMetadataOp(_views.View):
    @_views.or_generated
    def __init__(
        self,
        source: Any,
        *,
        results: Sequence[ir.Type] | None = None,
        loc: ir.Location | None = None,
        ip: ir.InsertionPoint | None = None,
    ) -> None:
        ty = ir.MemRefType(_value(source).type)
        if results is None:
            with ir.Location.unknown(ty.context):
                base = ir.MemRefType.get([], ty.element_type, None, ty.memory_space)
            results = [base, *[ir.IndexType.get(ty.context)] * (1 + 2 * ty.rank)]
        self._construct(results, [source], None, None, 0, loc, ip)


@_views.or_generated
def extract_strided_metadata(
    source: Any,
    *,
    results: Sequence[ir.Type] | None = None,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> ir.OpResultList:
    return ExtractStridedMetadataOp(source, results=results, loc=loc, ip=ip).results


class DistinctObjectsOp(_views.View):
    @_views.or_generated
    def __init__(
        self,
        operands_: Any,
        *,
        results: Sequence[ir.Type] | None = None,
        loc: ir.Location | None = None,
        ip: ir.InsertionPoint | None = None,
    ) -> None:
        values = [_value(item) for item in _views.group_of(operands_)]
        types = [value.type for value in values] if results is None else results
        self._build(types, values, loc=loc, ip=ip)


@_views.or_generated
def distinct_objects(
    operands_: Any,
    *,
    results: Sequence[ir.Type] | None = None,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> Any:
    return _views.results_of(DistinctObjectsOp(operands_, results=results, loc=loc, ip=ip))


_views.populate(
    globals(), "memref", _views.standard("memref", explicit_results=["memref.generic_atomic_rmw"])
)
