"""The scf dialect."""

from __future__ import annotations

from .. import _views, ir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    def __getattr__(name: str) -> Any: ...


def _value(given: Any) -> ir.Value:
    return given if isinstance(given, ir.Value) else given.result


class ForOp(_views.View):
    def __init__(
        self,
        lower_bound: Any,
        upper_bound: Any,
        step: Any,
        iter_args: Any = None,
        *,
        loc: ir.Location | None = None,
        ip: ir.InsertionPoint | None = None,
    ) -> None:
        """A loop with an empty body, which must be ended with a `YieldOp`."""
        initial = [_value(value) for value in _views.values_of(iter_args) or ()]
        types = [value.type for value in initial]
        self._build(types, lower_bound, upper_bound, step, initial, loc=loc, ip=ip)
        self.regions[0].blocks.append(
            self.operands[0].type, *types, arg_locs=[self.location] * (1 + len(types))
        )

    @property
    def body(self) -> ir.Block:
        return self.regions[0].blocks[0]

    @property
    def induction_variable(self) -> ir.BlockArgument:
        return self.body.arguments[0]

    @property
    def inner_iter_args(self) -> ir.BlockArgumentList:
        return self.body.arguments[1:]


class IfOp(_views.View):
    def __init__(
        self,
        cond: Any,
        results_: Sequence[ir.Type] | None = None,
        *,
        has_else: bool = False,
        hasElse: bool = False,
        loc: ir.Location | None = None,
        ip: ir.InsertionPoint | None = None,
    ) -> None:
        """A conditional with empty blocks. `hasElse` is what MLIR used to call `has_else`."""
        self._build(results_, cond, loc=loc, ip=ip)
        for region in self.regions[: 2 if has_else or hasElse else 1]:
            region.blocks.append()

    @property
    def then_block(self) -> ir.Block:
        return self.regions[0].blocks[0]

    @property
    def else_block(self) -> ir.Block | None:
        return next(iter(self.regions[1].blocks), None)


def for_(
    start: Any,
    stop: Any = None,
    step: Any = None,
    iter_args: Any = None,
    *,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> Iterator[Any]:
    """Builds a loop whose body is that of the Python `for`, which runs once.

    It yields the induction variable; with `iter_args`, also those inside the loop and the results.
    """
    from .arith import ConstantOp

    if stop is None:
        start, stop = 0, start
    bounds = [
        ConstantOp.create_index(bound, loc=loc, ip=ip) if isinstance(bound, int) else bound
        for bound in (start, stop, 1 if step is None else step)
    ]
    loop = ForOp(bounds[0], bounds[1], bounds[2], iter_args, loc=loc, ip=ip)
    index, carried = loop.induction_variable, tuple(loop.inner_iter_args)
    with ir.InsertionPoint(loop.body):
        if len(carried) > 1:
            yield index, carried, loop.results
        else:
            yield (index, carried[0], loop.result) if carried else index


_views.populate(
    globals(),
    "scf",
    _views.standard("scf", explicit_results=["scf.for", "scf.forall", "scf.parallel"]),
)
