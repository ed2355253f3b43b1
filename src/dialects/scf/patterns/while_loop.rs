//! `scf.while`.

use foldhash::{HashMap, HashSet};

use super::does_nothing;
use crate::dialects::arith::CmpIOp;
use crate::dialects::scf::{ConditionOp, IfOp, WhileOp};
use crate::dialects::shared::edit::{Ids, build_bool, ids, splice, take_region};
use crate::ir::{InsertPoint, ValueOwner};
use crate::rewrite::{Edit, Rewriter, Then};
use crate::{Block, BlockId, Op, OpId, OpView, Result, Value, ValueId};

/// The end of the first region, and the block of the second.
fn test_and_body<'a, 'c>(op: Op<'a, 'c>) -> Option<(ConditionOp<'a, 'c>, Block<'a, 'c>)> {
    Some((op.body()?.last_op()?.cast()?, op.region(1)?.entry()?))
}

/// The body only runs if the condition holds, so it is `true` where it is passed on.
pub(super) fn assume_condition<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let (test, body) = test_and_body(op)?;
    let condition = test.condition();
    let passed = test.args().zip(body.arguments()).filter(|&(value, _)| value == condition);
    let known = ids(passed.map(|(_, argument)| argument).filter(|it| !it.is_unused()));
    known.first()?;
    then.edit(move |rewriter| {
        let holds = build_bool(rewriter, true)?;
        known.into_iter().try_for_each(|argument| rewriter.replace_all_uses(argument, holds))
    })
}

/// Decides the comparisons in the body that repeat or invert the condition.
pub(super) fn assume_comparison<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let (test, body) = test_and_body(op)?;
    let known: CmpIOp = test.condition().defined_by()?;
    let (sides, mut decided) = ([known.lhs(), known.rhs()], Vec::new());
    for (value, argument) in test.args().zip(body.arguments()) {
        for used in sides.contains(&value).then(|| argument.uses()).into_iter().flatten() {
            let Some(other) = used.op().cast::<CmpIOp>() else { continue };
            let (side, opposite) = (used.index(), 1 - used.index());
            if sides[side] != value || used.op().operand(opposite) != Some(sides[opposite]) {
                continue;
            }
            let is_same = other.predicate() == known.predicate();
            if is_same || Some(other.predicate()) == known.predicate().inverse() {
                decided.push((used.op().id(), is_same));
            }
        }
    }
    decided.first()?;
    then.edit(move |rewriter| {
        decided.into_iter().try_for_each(|(comparison, holds)| {
            let constant = build_bool(rewriter, holds)?;
            rewriter.replace(comparison, &[constant])
        })
    })
}

/// If the first region passes on its arguments in another order, makes it keep theirs.
pub(super) fn align_arguments<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let (before, (test, body)) = (op.body()?, test_and_body(op)?);
    if test.args().len() != before.num_arguments() || test.args().eq(before.arguments()) {
        return None;
    }
    let position = |value: Value<'a, 'c>| match value.owner() {
        ValueOwner::Block(owner, index) if owner == before => Some(index),
        _ => None,
    };
    let positions: Vec<_> = test.args().map(position).collect::<Option<_>>()?;
    (positions.iter().collect::<HashSet<_>>().len() == positions.len()).then_some(())?;
    let (passed, old) = (ids(before.arguments()), ids(body.arguments()));
    let (test, body) = (test.op().id(), body.id());
    then.edit(move |rewriter| {
        let new = pass_on(rewriter, test, 0, &passed, body)?;
        for (&argument, &position) in old.iter().zip(&positions).rev() {
            rewriter.replace_all_uses(argument, new[position])?;
            rewriter.erase_argument(argument)?;
        }
        rebuild(rewriter, test, positions)
    })
}

/// Moves the arm of an `scf.if` that runs exactly when the body will to the start of the body.
pub(super) fn sink_conditional<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let (before, (test, body)) = (op.body()?, test_and_body(op)?);
    let guard = test.op().previous()?.cast::<IfOp>()?;
    let (yes, no) = (guard.then_region().entry()?, guard.else_region().entry());
    (guard.condition() == test.condition() && no.is_none_or(does_nothing)).then_some(())?;

    // What the arm needs from the first region must be passed to the body.
    let (mut needed, mut positions, mut uses) = (Ids::new(), HashMap::default(), Vec::new());
    for user in yes.ops().flat_map(Op::walk_post_order) {
        for (index, value) in user.operands().enumerate() {
            if value.block() == Some(before) {
                let position = *positions.entry(value).or_insert_with(|| {
                    needed.push(value.id());
                    needed.len() - 1
                });
                uses.push((user.id(), index, position));
            }
        }
    }
    // The arguments of the body that get a result of the conditional, and which one.
    let from_arm = |(value, argument): (Value<'a, 'c>, Value<'a, 'c>)| match value.owner() {
        ValueOwner::Op(source, index) if source == guard.op() => Some((argument.id(), index)),
        _ => None,
    };
    let from_arm: Vec<_> = test.args().zip(body.arguments()).filter_map(from_arm).collect();
    let on_exit = ids(no.and_then(Block::last_op).into_iter().flat_map(Op::operands));
    let (count, guard, yes) = (op.num_results(), guard.op().id(), yes.id());
    let (test, body) = (test.op().id(), body.id());
    then.edit(move |rewriter| {
        let arguments = pass_on(rewriter, test, count, &needed, body)?;
        for (user, index, position) in uses {
            rewriter.set_operand(user, index, arguments[position])?;
        }
        let yielded = splice(rewriter, yes, InsertPoint::Start(body), &[])?;
        for (argument, index) in from_arm {
            rewriter.replace_all_uses(argument, yielded[index])?;
        }
        rewriter.replace(guard, &on_exit)?;
        rebuild(rewriter, test, 0..count)
    })
}

/// Makes `test` pass `values` behind the first `count` that it has, to new arguments of `body`.
fn pass_on(
    rewriter: &mut Rewriter<'_, '_>,
    test: OpId,
    count: usize,
    values: &[ValueId],
    body: BlockId,
) -> Result<Ids> {
    let mut operands = ids(rewriter.op(test)?.operands().take(1 + count));
    operands.extend_from_slice(values);
    rewriter.set_operands(test, &operands)?;
    let add_argument = |&value| {
        let (ty, location) = rewriter.value(value).map(|it| (it.ty(), it.location()))?;
        rewriter.add_argument(body, ty, location)
    };
    values.iter().map(add_argument).collect()
}

/// Gives the matched loop a result for each value that `test` passes. The old results are those at
/// `positions`.
fn rebuild(
    rewriter: &mut Rewriter<'_, '_>,
    test: OpId,
    positions: impl IntoIterator<Item = usize>,
) -> Result<()> {
    let types: Vec<_> = rewriter.op(test)?.operand_types().skip(1).collect();
    let old = WhileOp::wrap(rewriter.op(rewriter.root())?);
    let (inits, before, after) = (ids(old.inits()), old.before().id(), old.after().id());
    let (before, after) = (take_region(rewriter, before)?, take_region(rewriter, after)?);
    let new = WhileOp::build(rewriter, &inits, before, after).results(&types).finish()?;
    let results: Ids = positions.into_iter().map(|position| new.result(position)).collect();
    rewriter.replace(rewriter.root(), &results)
}
