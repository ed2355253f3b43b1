//! Two `scf.if` that can be one.

use smallvec::SmallVec;

use super::conditional::negated;
use super::{does_nothing, only_op};
use crate::dialects::arith::SelectOp;
use crate::dialects::scf::{IfOp, YieldOp};
use crate::dialects::shared::edit::{
    Ids, build_bool, depends_on, end_of, feeds_itself, ids, is_in_graph, splice, take_region,
};
use crate::ir::{InsertPoint, ValueOwner};
use crate::rewrite::{Edit, Rewriter, Then};
use crate::{Block, BlockId, Op, OpId, OpView, RegionId, Result, Type};

/// Each merge copies the results, so a long row of conditionals stops growing at this many.
const MOST_MERGED_RESULTS: usize = 256;

type Types<'c> = SmallVec<[Type<'c>; 4]>;

/// The blocks of `then` and `else`.
fn arms<'a, 'c>(view: IfOp<'a, 'c>) -> [Option<Block<'a, 'c>>; 2] {
    [view.then_region().entry(), view.else_region().entry()]
}

/// Joins a conditional to the one in front of it, if it has the same condition or the opposite.
pub(super) fn adjacent<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let (first, second) = (op.previous()?.cast::<IfOp>()?, IfOp::wrap(op));
    let (condition, own) = (first.condition(), second.condition());
    let mut later_arms = arms(second).map(|arm| arm.map(Block::id));
    if negated(own) == Some(condition) || negated(condition) == Some(own) {
        later_arms.reverse();
    } else if own != condition {
        return None;
    }
    let earlier = first.op();
    if earlier.num_results() >= MOST_MERGED_RESULTS
        || feeds_itself(earlier)
        || is_in_graph(op) && depends_on(earlier, op)
    {
        return None;
    }
    let types: Types = earlier.result_types().chain(op.result_types()).collect();
    let (count, condition) = (earlier.num_results(), condition.id());
    let [yes, no] = [first.then_region().id(), first.else_region().id()];
    let earlier = earlier.id();
    then.edit(move |rewriter| {
        let yes = join_arms(rewriter, earlier, yes, later_arms[0])?;
        let no = join_arms(rewriter, earlier, no, later_arms[1])?;
        let merged = IfOp::build(rewriter, condition, yes, no).results(&types).finish()?;
        let (root, results) = (rewriter.root(), ids(rewriter.op(merged)?.results()));
        rewriter.replace(earlier, &results[..count])?;
        rewriter.replace(root, &results[count..])
    })
}

/// A region that runs `region` of `earlier` and then `later`, and yields what both do.
fn join_arms(
    rewriter: &mut Rewriter<'_, '_>,
    earlier: OpId,
    region: RegionId,
    later: Option<BlockId>,
) -> Result<RegionId> {
    let joined = take_region(rewriter, region)?;
    let Some(later) = later else { return Ok(joined) };
    let Some(block) = rewriter.region(joined)?.entry().map(Block::id) else {
        return rewriter.append_block(joined, later).map(|()| joined);
    };
    let end = end_of(rewriter, block)?;
    let mut yielded = ids(rewriter.op(end)?.operands());
    for (index, &value) in yielded.iter().enumerate() {
        rewriter.replace_uses_where(earlier.result(index), value, |used| {
            let mut around = [used.op()].into_iter().chain(used.op().ancestors());
            around.any(|outer| outer.block().map(Block::id) == Some(later))
        })?;
    }
    yielded.extend(splice(rewriter, later, InsertPoint::Before(end), &[])?);
    rewriter.set_operands(end, &yielded)?;
    Ok(joined)
}

/// Makes `if a { if b { … } }` into `if a && b { … }`, if neither `else` does anything.
pub(super) fn nested<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let outer = IfOp::wrap(op);
    let inner = only_op(op.body()?)?.cast::<IfOp>()?;
    let ([outer_yes, outer_no], [inner_yes, inner_no]) = (arms(outer), arms(inner));
    [outer_no, inner_no].into_iter().flatten().all(does_nothing).then_some(())?;
    let yielded = |arm: Option<Block<'a, 'c>>, index| arm?.last_op()?.operand(index);

    let (mut when_both, mut otherwise, mut selected) = (Ids::new(), Ids::new(), Vec::new());
    for index in 0..op.num_results() {
        let (yes, no) = (yielded(outer_yes, index)?, yielded(outer_no, index)?);
        match yes.owner() {
            // The merged `else` stands for both, so they must agree.
            ValueOwner::Op(source, position) if source == inner.op() => {
                (yielded(inner_no, position)? == no).then_some(())?;
                when_both.push(yielded(inner_yes, position)?.id());
            }
            _ => {
                selected.push(index);
                when_both.push(yes.id());
            }
        }
        otherwise.push(no.id());
    }

    let types: Types = op.result_types().collect();
    let (a, b) = (outer.condition().id(), inner.condition().id());
    let (region, end) = (inner.then_region().id(), inner_yes?.last_op()?.id());
    then.edit(move |rewriter| {
        // Not `andi`: where `a` is false `b` may be poison, and nothing may branch on that.
        let never = build_bool(rewriter, false)?;
        let both = SelectOp::build(rewriter, a, b, never).value()?;
        let mut selects = Vec::new();
        for index in selected {
            let select = SelectOp::build(rewriter, a, when_both[index], otherwise[index]);
            selects.push((index, select.value()?));
        }
        rewriter.set_operands(end, &when_both)?;
        let (yes, no) = (take_region(rewriter, region)?, rewriter.create_region());
        if !otherwise.is_empty() {
            let (block, location) = (rewriter.create_block(), rewriter.location);
            rewriter.append_block(no, block)?;
            YieldOp::build(&mut rewriter.builder(InsertPoint::End(block), location), &otherwise)
                .finish()?;
        }
        let merged = IfOp::build(rewriter, both, yes, no).results(&types).finish()?;
        let mut results = ids(rewriter.op(merged)?.results());
        selects.into_iter().for_each(|(index, select)| results[index] = select);
        rewriter.replace(rewriter.root(), &results)
    })
}
