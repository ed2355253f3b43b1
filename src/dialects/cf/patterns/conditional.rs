//! Simplifying `cf.cond_br`.

use super::edge::{Edge, only_entrance};
use crate::dialects::arith::{ConstantOp, SelectOp};
use crate::dialects::cf::CondBranchOp;
use crate::rewrite::{Edit, Then};
use crate::{Attribute, Block, OpId, OpView, Value};

pub(super) fn constant<'a, 'c>(
    branch: CondBranchOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    Edge::of_cond_br(branch, branch.condition().as_constant()?.as_bool()?).always(then)
}

/// Goes to the one block of both arms, and selects the values on which they differ.
pub(super) fn equal_destinations<'a, 'c>(
    branch: CondBranchOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    if branch.true_dest() != branch.false_dest() {
        return None;
    }
    let [mut yes, no] = [true, false].map(|truth| Edge::of_cond_br(branch, truth));
    // Selecting pays only if the blocks can then be merged.
    if yes.values != no.values && branch.true_dest().uses().nth(2).is_some() {
        return None;
    }
    let condition = branch.condition().id();
    then.replace_by(move |rewriter| {
        for (value, other) in yes.values.iter_mut().zip(no.values) {
            if *value != other {
                *value = SelectOp::build(rewriter, condition, *value, other).value()?;
            }
        }
        yes.build(rewriter)
    })
}

/// Goes the way that the branch before it went on the same condition.
pub(super) fn repeated<'a, 'c>(
    branch: CondBranchOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let entrance = only_entrance(branch.op().block()?)?;
    let is_repeated = entrance.op().cast::<CondBranchOp>()?.condition() == branch.condition();
    is_repeated.then(|| Edge::of_cond_br(branch, entrance.index() == 0).always(then))?
}

/// Makes the condition a constant in each block that only one arm leads to.
pub(super) fn propagate<'a, 'c>(
    branch: CondBranchOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let condition = branch.condition();
    condition.uses().nth(1)?;
    let arms = [(true, branch.true_dest()), (false, branch.false_dest())].map(|(truth, block)| {
        (truth, only_entrance(block).map(|_| uses_in(block, condition)).unwrap_or_default())
    });
    arms.iter().find(|(_, uses)| !uses.is_empty())?;
    then.edit(move |rewriter| {
        for (truth, uses) in arms.into_iter().filter(|(_, uses)| !uses.is_empty()) {
            let truth = Attribute::bool(rewriter.context(), truth);
            let constant = ConstantOp::build(rewriter, truth).value()?;
            for (user, index) in uses {
                rewriter.set_operand(user, index, constant)?;
            }
        }
        Ok(())
    })
}

/// The operands directly in `block` that are `value`. It searches the block or the uses, whichever
/// is shorter, since either can be huge.
fn uses_in<'a, 'c>(block: Block<'a, 'c>, value: Value<'a, 'c>) -> Vec<(OpId, usize)> {
    let mut ops = block.ops();
    if value.uses().all(|_| ops.next().is_some()) {
        let uses = value.uses().filter(|used| used.op().block() == Some(block));
        return uses.map(|used| (used.op().id(), used.index())).collect();
    }
    let mut uses = Vec::new();
    for op in block.ops() {
        let matching = op.operands().enumerate().filter(|&(_, operand)| operand == value);
        uses.extend(matching.map(|(index, _)| (op.id(), index)));
    }
    uses
}
