"""Lists that mix numbers and values, such as the offsets of a subview and the bounds of a loop."""

from __future__ import annotations

from operator import index

from .. import ir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

DYNAMIC = ir.ShapedType.get_dynamic_size()


def split(mixed: Iterable[Any]) -> tuple[list[Any], list[int]]:
    """The values, and the numbers with `DYNAMIC` in the place of each value."""
    values, numbers = [], []
    for item in mixed:
        if isinstance(item, ir.Value | ir.Operation | ir.OpView):
            values.append(item)
            numbers.append(DYNAMIC)
            continue
        numbers.append(item.value if isinstance(item, ir.IntegerAttr) else index(item))
        if numbers[-1] == DYNAMIC:
            raise ValueError("a dynamic offset, size, stride or bound must be given as a Value")
    return values, numbers


def constant_or_itself(item: Any) -> Any:
    """The number, if `item` is an `arith.constant` or the result of one."""
    op = item.owner if isinstance(item, ir.Value) else item
    if isinstance(op, ir.Operation | ir.OpView) and op.operation.name == "arith.constant":
        value = op.attributes["value"]
        return value.value if isinstance(value, ir.IntegerAttr) else item
    return item
