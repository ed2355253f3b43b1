//! Whether the body of a callee can take the place of a call.

use smallvec::SmallVec;

use super::components::components;
use crate::interfaces::{Call, Inlinable, Inlining, ReturnLike};
use crate::ir::{
    Block, BlockId, Diagnostic, MAX_REGION_DEPTH, Op, Region, SideTable, Traits, Type,
};
use crate::{Error, Result};

/// What a body asks of every place that it goes to.
pub(super) struct Demands<'c> {
    inlinable: Inlinable,
    /// How deep regions nest in it.
    depth: usize,
    /// The types that its returns give, if it has any.
    pub(super) results: Option<SmallVec<[Type<'c>; 2]>>,
}

/// The [`Inlining`] of the dialect of `op`. One that is only promised is an error at `op`.
pub(super) fn inlining_of<'c>(op: Op<'_, 'c>) -> Result<Option<&'c dyn Inlining>, Diagnostic> {
    op.inlining().map_err(|error: Error| op.error(format_args!("cannot be inlined: {error}")))
}

impl<'c> Demands<'c> {
    pub(super) fn of(body: Region<'_, 'c>) -> Result<Self, Diagnostic> {
        let mut demands = Demands { inlinable: Inlinable::Anywhere, depth: 0, results: None };
        if has_captures_that_calls_cannot_see(body) {
            demands.inlinable = Inlinable::Nowhere;
        }
        let mut pending = vec![(body, 0)];
        while let Some((region, depth)) = pending.pop() {
            demands.depth = demands.depth.max(depth);
            for op in region.ops() {
                let own = inlining_of(op)?.map_or(Inlinable::Nowhere, |it| it.inlinable(op));
                demands.inlinable = demands.inlinable.min(own);
                pending.extend(op.regions().map(|region| (region, depth + 1)));
            }
        }
        for last in body.blocks().map(Block::last_op) {
            match last {
                Some(branch) if branch.num_successors() > 0 => {}
                Some(exit) if demands.add_return(exit, body)? => {}
                _ => demands.inlinable = Inlinable::Nowhere,
            }
        }
        Ok(demands)
    }

    /// Returns whether `exit` is a return that can be replaced, and agrees with the others.
    fn add_return(&mut self, exit: Op<'_, 'c>, body: Region<'_, 'c>) -> Result<bool, Diagnostic> {
        let results = self.results.get_or_insert_with(|| exit.operand_types().collect());
        Ok(exit.interface::<ReturnLike>()?.is_some()
            && exit.is_unused()
            && exit.operand_types().eq(results.iter().copied())
            && (body.has_one_block() || inlining_of(exit)?.is_some_and(|it| it.branch().is_some())))
    }
}

/// A symbol can be called from where the values around it are not visible.
fn has_captures_that_calls_cannot_see(body: Region<'_, '_>) -> bool {
    let is_open_symbol = |op: &Op| op.symbol_name().is_some() && !op.has_trait(Traits::ISOLATED);
    body.parent_op().filter(is_open_symbol).is_some_and(|callee| {
        let mut operands = body.ops().flat_map(Op::walk).flat_map(Op::operands);
        operands.any(|value| !value.block().is_some_and(|it| it.ancestors().any(|op| op == callee)))
    })
}

/// Checks calls, and remembers what several of them need to know.
#[derive(Default)]
pub(super) struct Checker {
    /// Whether a block can run twice in one run of its region. A region is entered all at once.
    is_in_cycle: SideTable<BlockId, bool>,
}

impl Checker {
    /// Must be called when blocks have been split.
    pub(super) fn forget_blocks(&mut self) {
        self.is_in_cycle = SideTable::default();
    }

    /// Whether `body`, which has these demands, fits where `call` is.
    pub(super) fn fits<'a, 'c>(
        &mut self,
        call: Op<'a, 'c>,
        body: Region<'a, 'c>,
        demands: &Demands<'c>,
    ) -> Result<bool, Diagnostic> {
        let (Some(dialect), Some(callee), Some(place), Some(owner)) =
            (inlining_of(call)?, body.parent_op(), call.parent_region(), call.parent_op())
        else {
            return Ok(false);
        };
        let is_plain = call.num_regions() == 0
            && call.num_successors() == 0
            && !call.might_have_trait(Traits::TERMINATOR);
        Ok(is_plain
            && demands.inlinable != Inlinable::Nowhere
            && dialect.allows_call(call, callee)
            && inlining_of(owner)?.is_some_and(|around| around.allows_into(place))
            && (body.has_one_block() || place.takes_more_blocks()? == Some(true))
            && (body.has_dominance() || !place.has_dominance())
            && has_room(call, callee, demands)
            && types_fit(call, dialect, body, demands)?
            && (demands.inlinable == Inlinable::Anywhere || !self.may_repeat(call)?))
    }

    /// Whether `call` can run more than once for each run of the callable that it is in.
    fn may_repeat(&mut self, call: Op<'_, '_>) -> Result<bool> {
        for op in std::iter::once(call).chain(call.ancestors()) {
            let (Some(block), Some(region)) = (op.block(), op.parent_region()) else { break };
            if op.callable_body()?.is_some() {
                break;
            }
            if region.is_loop_body()? || !block.is_entry() && self.is_in_cycle(block, region) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_in_cycle<'a, 'c>(&mut self, block: Block<'a, 'c>, region: Region<'a, 'c>) -> bool {
        if !self.is_in_cycle.contains_key(&block.id()) {
            let blocks: Vec<_> = region.blocks().collect();
            let numbers: SideTable<_, _> = blocks.iter().map(|it| it.id()).zip(0..).collect();
            let number = |successor: Block| numbers.get(&successor.id()).copied();
            let edges: Vec<Vec<_>> =
                blocks.iter().map(|it| it.successors().filter_map(number).collect()).collect();
            for component in components(blocks.len(), |block| &edges[block]) {
                let is_cycle = component.len() > 1 || edges[component[0]].contains(&component[0]);
                self.is_in_cycle.extend(component.iter().map(|&it| (blocks[it].id(), is_cycle)));
            }
        }
        self.is_in_cycle.get(&block.id()).is_none_or(|&is_cycle| is_cycle)
    }
}

/// Whether `call` is outside `callee`, and the body would not nest too deep there.
fn has_room<'a, 'c>(call: Op<'a, 'c>, callee: Op<'a, 'c>, demands: &Demands<'c>) -> bool {
    let beyond = call.module().surroundings.as_ref().map_or(0, |around| around.len());
    let depth = call.ancestors().try_fold(beyond, |depth, op| (op != callee).then_some(depth + 1));
    depth.is_some_and(|depth| depth + demands.depth <= MAX_REGION_DEPTH)
}

/// Whether the arguments and the results have the same types on both sides, or can be cast.
fn types_fit<'c>(
    call: Op<'_, 'c>,
    dialect: &dyn Inlining,
    body: Region<'_, 'c>,
    demands: &Demands<'c>,
) -> Result<bool> {
    let (Some(model), Some(entry)) = (call.interface::<dyn Call>()?, body.entry()) else {
        return Ok(false);
    };
    let converts = |(from, to)| from == to || dialect.cast(from, to).is_some();
    let arguments = call.operand_range(model.arguments(call)).map(|value| value.ty());
    Ok(arguments.len() == entry.num_arguments()
        && arguments.zip(entry.argument_types()).all(converts)
        && demands.results.as_ref().is_none_or(|results| {
            results.len() == call.num_results()
                && results.iter().copied().zip(call.result_types()).all(converts)
        }))
}
