//! `scf.execute_region`.

use crate::dialects::scf::{ExecuteRegionOp, YieldOp};
use crate::dialects::shared::edit::{Ids, ids, inline};
use crate::interfaces::FunctionLike;
use crate::ir::{BlockPoint, InsertPoint};
use crate::rewrite::{Edit, Then};
use crate::{Block, BlockId, Module, Op, OpId, OpView, Result, ValueId};

/// By name, since `scf` does not depend on `cf`.
const BRANCH: &str = "cf.br";

pub(super) fn inline_block<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let (view, body) = (ExecuteRegionOp::wrap(op), op.body()?);
    (!view.no_inline() && view.region().has_one_block()).then_some(())?;
    body.last_op()?.cast::<YieldOp>()?;
    inline(then, body, Ids::new())
}

/// Makes the blocks of the region those of the function, or `scf.execute_region`, around it.
pub(super) fn inline_blocks<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    (can_dissolve(op) && takes_more_blocks(op.block()?)?).then_some(())?;
    op.context().operation_name(BRANCH).is_registered().ok()?.then_some(())?;
    // Splitting a block costs as much as it moves, so the later ones in it go first.
    let rest = std::iter::successors(Some(op), |op| op.next());
    let all: Vec<_> = rest.filter(|&op| can_dissolve(op)).map(Op::id).collect();
    then.edit(move |rewriter| all.into_iter().rev().try_for_each(|op| dissolve(rewriter, op)))
}

/// Whether `op` may be inlined, has several blocks, and ends none in a way that is unknown.
fn can_dissolve(op: Op<'_, '_>) -> bool {
    let is_known = |end: Op<'_, '_>| end.num_successors() > 0 || end.cast::<YieldOp>().is_some();
    op.cast::<ExecuteRegionOp>().is_some_and(|view| {
        !view.no_inline()
            && !view.region().has_one_block()
            && view.region().blocks().all(|block| block.last_op().is_some_and(is_known))
    })
}

fn takes_more_blocks(block: Block<'_, '_>) -> Option<bool> {
    let owner = block.parent_op()?;
    let is_function = owner.interface::<dyn FunctionLike>().ok()?.is_some();
    (is_function || owner.cast::<ExecuteRegionOp>().is_some()).then_some(())?;
    block.region()?.takes_more_blocks().ok()?
}

fn dissolve(module: &mut Module<'_>, id: OpId) -> Result<()> {
    let op = module.op(id)?;
    let (region, location) = (ExecuteRegionOp::wrap(op).region(), op.location());
    let (Some(start), Some(entry)) = (op.block().map(Block::id), op.body().map(Block::id)) else {
        return Ok(());
    };
    let ends = region.blocks().filter_map(|block| block.last_op()?.cast::<YieldOp>());
    let ends: Vec<_> = ends.map(|end| (end.op().id(), ids(end.results()))).collect();
    let (region, types) = (region.id(), op.result_types().collect::<Vec<_>>());

    let rest = module.split_block(id)?;
    branch(module, InsertPoint::End(start), id, entry, &[])?;
    for (end, yielded) in ends {
        branch(module, InsertPoint::Before(end), end, rest, &yielded)?;
        module.erase(end)?;
    }
    module.inline_region(region, BlockPoint::Before(rest))?;
    let results = types.into_iter().map(|ty| module.add_argument(rest, ty, location));
    let results = results.collect::<Result<Ids>>()?;
    module.replace(id, &results)
}

/// Builds a branch at `point`, with the location of `origin`.
fn branch(
    module: &mut Module<'_>,
    point: InsertPoint,
    origin: OpId,
    target: BlockId,
    values: &[ValueId],
) -> Result<()> {
    let mut builder = module.builder(point, module.op(origin)?.location());
    let state = builder.state(BRANCH).with_operands(values).with_successors(&[target]);
    builder.add(&state).map(drop)
}
