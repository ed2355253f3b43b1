"""The scf dialect."""

from __future__ import annotations

from .. import _views, ir
from ._indices import split
from ._ods_common import get_op_result_or_value as _value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
    from typing import Any

    def __getattr__(name: str) -> Any: ...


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
        self._build(results_ or (), cond, loc=loc, ip=ip)
        for region in self.regions[: 2 if has_else or hasElse else 1]:
            region.blocks.append()

    @property
    def then_block(self) -> ir.Block:
        return self.regions[0].blocks[0]

    @property
    def else_block(self) -> ir.Block | None:
        return next(iter(self.regions[1].blocks), None)


class InParallelOp(_views.View):
    def __init__(
        self, *, loc: ir.Location | None = None, ip: ir.InsertionPoint | None = None
    ) -> None:
        self._build(loc=loc, ip=ip)
        self.regions[0].blocks.append()

    @property
    def block(self) -> ir.Block:
        """The block that it holds, as in MLIR. `operation.block` is the one that it is in."""
        return self.regions[0].blocks[0]


class ForallOp(_views.View):
    @_views.or_generated
    def __init__(
        self,
        lower_bounds: Iterable[Any],
        upper_bounds: Iterable[Any],
        steps: Iterable[Any],
        shared_outs: Any = None,
        *,
        mapping: Any = None,
        loc: ir.Location | None = None,
        ip: ir.InsertionPoint | None = None,
    ) -> None:
        """A loop over numbers and values, with an empty body that `terminator()` ends."""
        values, numbers = zip(*map(split, (lower_bounds, upper_bounds, steps)), strict=True)
        if len({*map(len, numbers)}) > 1:
            raise ValueError("there must be as many lower bounds as upper bounds and steps")
        outputs = [_value(value) for value in _views.group_of(shared_outs) or ()]
        types = [value.type for value in outputs]
        self._build(types, *values, *numbers, outputs, mapping=mapping, loc=loc, ip=ip)
        types = [ir.IndexType.get(self.context)] * self.rank + types
        self.regions[0].blocks.append(*types, arg_locs=[self.location] * len(types))

    @property
    def body(self) -> ir.Block:
        return self.regions[0].blocks[0]

    @property
    def rank(self) -> int:
        return len(self.staticLowerBound)

    @property
    def induction_variables(self) -> ir.BlockArgumentList:
        return self.body.arguments[: self.rank]

    @property
    def inner_iter_args(self) -> ir.BlockArgumentList:
        return self.body.arguments[self.rank :]

    def terminator(self) -> InParallelOp:
        """The operation that ends the body. It is made if it is not there yet."""
        last = self.body.operations[-1] if self.body.operations else None
        if isinstance(last, InParallelOp):
            return last
        return InParallelOp(loc=self.location, ip=ir.InsertionPoint(self.body))


class IndexSwitchOp(_views.View):
    @_views.or_generated
    def __init__(
        self,
        results: Sequence[ir.Type],
        arg: Any,
        cases: Iterable[int],
        case_body_builder: Callable[[IndexSwitchOp, int, int], object] | int | None = None,
        default_body_builder: Callable[[IndexSwitchOp], object] | None = None,
        loc: ir.Location | None = None,
        ip: ir.InsertionPoint | None = None,
    ) -> None:
        """A switch with a block for each case, which the builders fill.

        `case_body_builder(op, index, value)` is called for each case. A number in its place is that
        of the generated constructor, and gives regions without blocks.
        """
        values = list(cases)
        if isinstance(case_body_builder, int):
            self._build(results, arg, values, case_body_builder, loc=loc, ip=ip)
            return
        self._build(results, arg, values, len(values), loc=loc, ip=ip)
        for region in self.regions:
            region.blocks.append()
        if default_body_builder is not None:
            with ir.InsertionPoint(self.default_block):
                default_body_builder(self)
        if case_body_builder is not None:
            for index, value in enumerate(values):
                with ir.InsertionPoint(self.case_block(index)):
                    case_body_builder(self, index, value)

    @property
    def default_region(self) -> ir.Region:
        return self.regions[0]

    @property
    def default_block(self) -> ir.Block:
        return self.default_region.blocks[0]

    @property
    def case_regions(self) -> ir.RegionSequence:
        return self.regions[1:]

    def case_region(self, i: int) -> ir.Region:
        return self.case_regions[i]

    @property
    def case_blocks(self) -> list[ir.Block]:
        return [region.blocks[0] for region in self.case_regions]

    def case_block(self, i: int) -> ir.Block:
        return self.case_region(i).blocks[0]


@_views.or_generated
def index_switch(
    results: Sequence[ir.Type],
    arg: Any,
    cases: Iterable[int],
    case_body_builder: Callable[[IndexSwitchOp, int, int], object] | int | None = None,
    default_body_builder: Callable[[IndexSwitchOp], object] | None = None,
    loc: ir.Location | None = None,
    ip: ir.InsertionPoint | None = None,
) -> Any:
    builders = case_body_builder, default_body_builder
    return _views.results_of(IndexSwitchOp(results, arg, cases, *builders, loc, ip))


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
