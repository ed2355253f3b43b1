//! Cheaper ways to add and multiply.

use super::matching::{every_element, one_step, replace_by_plain, shared_flags, width};
use crate::dialects::arith::constant::splat;
use crate::dialects::arith::{
    AddIOp, CmpIOp, CmpIPredicate, ConstantOp, ExtSIOp, MulIOp, MulSIExtendedOp, NegFOp, SubIOp,
};
use crate::rewrite::{Edit, Then};
use crate::{Op, OpView, Value};

/// `a + b * -1` is `a - b`.
pub(super) fn add_negated<'a, 'c>(sum: AddIOp<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let split = |a, negated: Value<'a, 'c>| {
        let product = negated.defined_by::<MulIOp>()?;
        (every_element(product.rhs())? == -1).then(|| [a, product.lhs()])
    };
    let operands = split(sum.lhs(), sum.rhs()).or_else(|| split(sum.rhs(), sum.lhs()))?;
    replace_by_plain(sum.op(), SubIOp::NAME, operands, then)
}

/// `(a - b) - a` is `0 - b`.
pub(super) fn cancel_minuend<'a, 'c>(
    outer: SubIOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let inner = outer.lhs().defined_by::<SubIOp>().filter(|inner| inner.lhs() == outer.rhs())?;
    let (zero, b) = (splat(outer.result().ty(), 0)?, inner.rhs().id());
    let flags = shared_flags(inner.overflow_flags(), outer.overflow_flags());
    then.replace_by(move |rewriter| {
        let zero = ConstantOp::build(rewriter, zero).value()?;
        SubIOp::build(rewriter, zero, b).overflow_flags(flags).finish()
    })
}

/// An extended sum or product of which only the low half is used is the `plain` one.
pub(super) fn high_unused<'a, 'c>(
    op: Op<'a, 'c>,
    plain: &'static str,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let (low, _) = (op.result(0)?, op.result(1).filter(|high| high.is_unused())?);
    let (operands, ty, low) = ([op.operand(0)?.id(), op.operand(1)?.id()], low.ty(), low.id());
    then.edit(move |rewriter| {
        let (root, new) = (rewriter.root(), rewriter.build(plain, &operands, &[ty])?);
        rewriter.replace_all_uses(low, new.result(0))?;
        rewriter.erase(root)
    })
}

/// The high half of `x * 1` is the sign of `x`.
pub(super) fn extended_times_one<'a, 'c>(
    product: MulSIExtendedOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let (x, ty) = (product.lhs().id(), product.lhs().ty());
    // Nothing extends to `index`.
    (every_element(product.rhs())? == 1 && width(ty).is_some()).then_some(())?;
    let zero = splat(ty, 0)?;
    then.edit(move |rewriter| {
        let zero = ConstantOp::build(rewriter, zero).value()?;
        let is_negative = CmpIOp::build(rewriter, CmpIPredicate::Slt, x, zero).value()?;
        let high = rewriter.build(ExtSIOp::NAME, &[is_negative], &[ty])?.result(0);
        rewriter.replace(rewriter.root(), &[x, high])
    })
}

/// `-a * -b` is `a * b`, and likewise for a quotient.
pub(super) fn cancel_negations<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let negated = |value: Value<'a, 'c>| Some(value.defined_by::<NegFOp>()?.operand());
    let (a, b) = (one_step(op.operand(0)?, negated)?.id(), one_step(op.operand(1)?, negated)?.id());
    then.edit(move |rewriter| {
        let root = rewriter.root();
        rewriter.set_operands(root, &[a, b])
    })
}
