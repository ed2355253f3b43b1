//! One `scf.if` or `scf.index_switch`.

use super::carried::retain_lanes;
use super::{does_nothing, is_from_outside};
use crate::define::ints;
use crate::dialects::arith::{SelectOp, XOrIOp};
use crate::dialects::scf::{IfOp, IndexSwitchOp};
use crate::dialects::shared::edit::{Ids, build_bool, inline};
use crate::ir::{BlockPoint, Use};
use crate::rewrite::{Edit, Then};
use crate::{Op, OpId, OpView, Value};

/// One visit looks at no more uses of a condition, or operations in the arms. Many conditionals can
/// share a condition, and merging them visits the same arms again and again.
const MOST_SEARCHED: usize = 256;

/// The value that `condition` negates. A double negation is left to its fold.
pub(super) fn negated<'a, 'c>(condition: Value<'a, 'c>) -> Option<Value<'a, 'c>> {
    let once = |value: Value<'a, 'c>| {
        let xor: XOrIOp = value.defined_by()?;
        xor.rhs().as_constant()?.as_bool()?.then(|| xor.lhs())
    };
    once(condition).filter(|&inner| once(inner).is_none())
}

pub(super) fn take_known_arm<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let view = IfOp::wrap(op);
    let holds = view.condition().as_constant()?.as_bool()?;
    match if holds { view.then_region() } else { view.else_region() }.entry() {
        Some(arm) => inline(then, arm, Ids::new()),
        None => then.erase(),
    }
}

pub(super) fn take_known_case<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let view = IndexSwitchOp::wrap(op);
    let index = view.arg().as_constant()?.as_i64()?;
    let case = ints(view.cases()).zip(view.case_regions()).find(|&(case, _)| case == index);
    let arm = case.map_or(view.default_region(), |(_, region)| region).entry()?;
    (arm.num_arguments() == 0).then_some(())?;
    inline(then, arm, Ids::new())
}

/// Tests `c` in place of `!c`, if there are two arms to swap.
pub(super) fn swap_arms<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let view = IfOp::wrap(op);
    let no = view.else_region().entry()?.id();
    let condition = negated(view.condition())?.id();
    let (first, second) = (view.then_region().id(), view.else_region().id());
    then.edit(move |rewriter| {
        let root = rewriter.root();
        rewriter.inline_region(first, BlockPoint::End(second))?;
        rewriter.append_block(first, no)?;
        rewriter.set_operand(root, 0, condition)
    })
}

/// In each arm, the condition is a constant.
pub(super) fn propagate_condition<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let condition = IfOp::wrap(op).condition();
    condition.uses().nth(1)?;
    let uses = uses_in_arms(op, condition);
    if uses.is_empty() || condition.as_constant().is_some() {
        return None;
    }
    then.edit(move |rewriter| {
        let mut constants = [None; 2];
        for UseInArm { user, operand, arm } in uses {
            let constant = match constants[arm] {
                Some(constant) => constant,
                None => *constants[arm].insert(build_bool(rewriter, arm == 0)?),
            };
            rewriter.set_operand(user, operand, constant)?;
        }
        Ok(())
    })
}

struct UseInArm {
    user: OpId,
    operand: usize,
    arm: usize,
}

/// Searches the arms or the uses, whichever are fewer. The last use comes first.
fn uses_in_arms<'a, 'c>(op: Op<'a, 'c>, condition: Value<'a, 'c>) -> Vec<UseInArm> {
    let shorter = op.walk().zip(condition.uses()).take(MOST_SEARCHED).count();
    if shorter == MOST_SEARCHED || condition.uses().nth(shorter).is_none() {
        let in_arm = |used: Use<'a, 'c>| {
            let mut around = [used.op()].into_iter().chain(used.op().ancestors());
            let arm = around.find(|outer| outer.parent_op() == Some(op))?.parent_region()?.index();
            Some(UseInArm { user: used.op().id(), operand: used.index(), arm })
        };
        return condition.uses().take(MOST_SEARCHED).filter_map(in_arm).collect();
    }
    let mut uses = Vec::new();
    for (arm, region) in op.regions().enumerate() {
        for user in region.ops().flat_map(Op::walk) {
            let operands = user.operands().enumerate().filter(|&(_, value)| value == condition);
            uses.extend(operands.map(|(operand, _)| UseInArm { user: user.id(), operand, arm }));
        }
    }
    uses.reverse();
    uses
}

/// A result for which both arms yield a value from outside is an `arith.select`.
pub(super) fn select_results<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    op.result(0)?;
    let view = IfOp::wrap(op);
    let [yes, no] = [view.then_region(), view.else_region()].map(|arm| arm.entry()?.last_op());
    let choices = yes?.operands().zip(no?.operands()).map(|(yes, no)| {
        (is_from_outside(yes, op) && is_from_outside(no, op)).then(|| (yes.id(), no.id()))
    });
    choices.clone().find_map(|choice| choice)?;
    let (choices, condition) = (choices.collect::<Vec<_>>(), view.condition().id());
    then.edit(move |rewriter| {
        let root = rewriter.root();
        for (index, &choice) in choices.iter().enumerate() {
            let value = match choice {
                Some((yes, no)) if yes == no => yes,
                Some((yes, no)) => SelectOp::build(rewriter, condition, yes, no).value()?,
                None => continue,
            };
            rewriter.replace_all_uses(root.result(index), value)?;
        }
        // As in MLIR, what is left counts as another operation.
        rewriter.set_attributes(root, None)?;
        retain_lanes(rewriter, &choices.iter().map(Option::is_none).collect::<Vec<_>>())
    })
}

pub(super) fn drop_empty_else<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let arm = IfOp::wrap(op).else_region().entry()?;
    let arm = (op.num_results() == 0 && does_nothing(arm)).then(|| arm.id())?;
    then.edit(move |rewriter| rewriter.erase_block(arm))
}
