//! Simplifying `select`.

use super::compare::negation;
use super::matching::{one_step, replace_by_plain, scalar};
use crate::dialects::arith::{ConstantOp, ExtUIOp, SelectOp, XOrIOp};
use crate::rewrite::{Edit, Then};
use crate::{Attribute, OpView, Value};

/// `!c ? a : b` is `c ? b : a`.
pub(super) fn negated_condition<'a, 'c>(
    select: SelectOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let condition = one_step(select.condition(), negation)?;
    let operands = [condition, select.false_value(), select.true_value()];
    replace_by_plain(select.op(), SelectOp::NAME, operands, then)
}

/// `c ? (c ? a : b) : d` is `c ? a : d`, and likewise on the other side.
pub(super) fn nested<'a, 'c>(select: SelectOp<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let mut operands = [select.condition(), select.true_value(), select.false_value()];
    let (side, chosen) = [2, 1].into_iter().find_map(|side| {
        let choose = |value: Value<'a, 'c>| {
            let inner = value.defined_by::<SelectOp>()?;
            (inner.condition() == operands[0]).then(|| inner.op().operand(side))?
        };
        Some((side, one_step(operands[side], choose)?))
    })?;
    operands[side] = chosen;
    replace_by_plain(select.op(), SelectOp::NAME, operands, then)
}

/// A choice between 1 and 0 is the condition or its negation, extended.
pub(super) fn zero_or_one<'a, 'c>(
    select: SelectOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let (ty, mut bit) = (select.result().ty(), select.condition().id());
    let one = if ty.signless_width()? == 1 { -1 } else { 1 };
    let choices = (scalar(select.true_value())?.as_i64()?, scalar(select.false_value())?.as_i64()?);
    let is_negated = choices == (0, one);
    (is_negated || choices == (one, 0)).then_some(())?;
    then.edit(move |rewriter| {
        if is_negated {
            let truth = Attribute::bool(rewriter.context(), true);
            let truth = ConstantOp::build(rewriter, truth).value()?;
            bit = XOrIOp::build(rewriter, bit, truth).value()?;
        }
        if !ty.is_i1() {
            bit = ExtUIOp::build(rewriter, bit).results(&[ty]).value()?;
        }
        rewriter.replace(rewriter.root(), &[bit])
    })
}
