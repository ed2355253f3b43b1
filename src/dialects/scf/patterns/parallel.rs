//! `scf.parallel`.

use smallvec::SmallVec;

use super::trips::{self, Trips};
use super::{can_leave_scope, only_op};
use crate::dialects::scf::ParallelOp;
use crate::dialects::shared::edit::{
    Ids, end_of, ids, kept, retain_arguments, splice, take_region,
};
use crate::dialects::shared::index_list::Index;
use crate::ir::InsertPoint;
use crate::rewrite::{Edit, Rewriter, Then};
use crate::{BlockId, Op, OpId, OpView, RegionId, Result, Value, ValueId};

/// The lower bound, upper bound and step of each dimension.
fn dimensions<'a, 'c>(view: ParallelOp<'a, 'c>) -> impl Iterator<Item = [Value<'a, 'c>; 3]> {
    let bounds = view.lower_bounds().zip(view.upper_bounds());
    bounds.zip(view.steps()).map(|((lower, upper), step)| [lower, upper, step])
}

/// The lower bounds, upper bounds and steps of `dimensions`.
fn bounds<'a, 'c: 'a>(dimensions: impl Iterator<Item = [Value<'a, 'c>; 3]>) -> [Ids; 3] {
    let mut lists = [Ids::new(), Ids::new(), Ids::new()];
    for dimension in dimensions {
        lists.iter_mut().zip(dimension).for_each(|(list, value)| list.push(value.id()));
    }
    lists
}

/// Erases a loop with an empty dimension, and drops the dimensions that have one trip.
pub(super) fn drop_trivial_dimensions<'a, 'c>(
    op: Op<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let (view, body) = (ParallelOp::wrap(op), op.body()?);
    let mut is_kept = SmallVec::<[bool; 8]>::new();
    for dimension in dimensions(view) {
        match trips::signed(dimension.map(Index::Dynamic)) {
            Some(Trips::Zero) => return then.replace(view.init_values()),
            trips => is_kept.push(trips != Some(Trips::One)),
        }
    }
    is_kept.contains(&false).then_some(())?;
    let (firsts, inits) = (ids(view.lower_bounds()), ids(view.init_values()));
    let (counters, body) = (ids(body.arguments()), body.id());
    if !is_kept.contains(&true) {
        can_leave_scope(op).then_some(())?;
        return then.edit(move |rewriter| run_once(rewriter, body, &firsts, &inits));
    }
    let (bounds, region) = (bounds(kept(dimensions(view), &is_kept)), view.region().id());
    then.replace_by(move |rewriter| {
        for dimension in (0..is_kept.len()).filter(|&dimension| !is_kept[dimension]) {
            rewriter.replace_all_uses(counters[dimension], firsts[dimension])?;
        }
        retain_arguments(rewriter, body, 0, &is_kept)?;
        build(rewriter, &bounds, &inits, region)
    })
}

/// Replaces the matched loop by its body, and by each reduction of an initial value with one more.
fn run_once(
    rewriter: &mut Rewriter<'_, '_>,
    body: BlockId,
    counters: &[ValueId],
    inits: &[ValueId],
) -> Result<()> {
    let (root, reduce) = (rewriter.root(), end_of(rewriter, body)?);
    rewriter.inline_block(body, InsertPoint::Before(root), counters)?;
    let end = rewriter.op(reduce)?;
    let blocks: Vec<_> = end.regions().filter_map(|it| Some(it.entry()?.id())).collect();
    let mut results = Ids::new();
    for ((block, value), &init) in blocks.into_iter().zip(ids(end.operands())).zip(inits) {
        results.extend(splice(rewriter, block, InsertPoint::Before(root), &[init, value])?);
    }
    rewriter.erase(reduce)?;
    rewriter.replace(root, &results)
}

/// Joins a loop with the one that is all of its body, if that runs alike on each trip.
pub(super) fn merge_nested<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let body = op.body()?;
    let inner = only_op(body)?.cast::<ParallelOp>()?;
    if op.num_results() + inner.op().num_results() > 0
        || inner.op().operands().any(|bound| bound.block() == Some(body))
    {
        return None;
    }
    let bounds = bounds(dimensions(ParallelOp::wrap(op)).chain(dimensions(inner)));
    let counters: Vec<_> = body.arguments().map(|it| (it.id(), it.ty(), it.location())).collect();
    let (region, body) = (inner.region().id(), inner.op().body()?.id());
    then.replace_by(move |rewriter| {
        for (index, (counter, ty, location)) in counters.into_iter().enumerate() {
            let moved = rewriter.insert_argument(body, index, ty, location)?;
            rewriter.replace_all_uses(counter, moved)?;
        }
        build(rewriter, &bounds, &[], region)
    })
}

/// Builds a loop around the blocks of `region`.
fn build(
    rewriter: &mut Rewriter<'_, '_>,
    [lower, upper, steps]: &[Ids; 3],
    inits: &[ValueId],
    region: RegionId,
) -> Result<OpId> {
    let types: Vec<_> = rewriter.op(rewriter.root())?.result_types().collect();
    let region = take_region(rewriter, region)?;
    ParallelOp::build(rewriter, lower, upper, steps, inits, region).results(&types).finish()
}
