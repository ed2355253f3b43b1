//! Doing with fewer or narrower integer conversions.

use super::matching::{
    OVERFLOW, every_element, extended_alike, extension, one_step, replace_by_plain, shared_flags,
    width,
};
use crate::define::attr::Kind;
use crate::dialects::arith::{BitcastOp, ExtSIOp, ExtUIOp, Overflow, ShRSIOp, ShRUIOp, TruncIOp};
use crate::rewrite::{Edit, Then};
use crate::{Op, OpView, Value};

/// A bitwise operation on two extended values works on the narrow ones.
pub(super) fn extend_last<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let (extension, operands) = extended_alike(op)?;
    let (name, narrow, wide) = (op.name().as_str(), operands[0].ty(), op.result(0)?.ty());
    let operands = operands.map(Value::id);
    then.replace_by(move |rewriter| {
        let result = rewriter.build(name, &operands, &[narrow])?.result(0);
        rewriter.build(extension, &[result], &[wide])
    })
}

/// What was extended with zeros has no sign to extend.
pub(super) fn sign_is_zero<'a, 'c>(outer: ExtSIOp<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let inner = outer.input().defined_by::<ExtUIOp>()?;
    replace_by_plain(outer.op(), ExtUIOp::NAME, [inner.input()], then)
}

/// Two truncations are one, which can promise only what both did.
pub(super) fn truncate_once<'a, 'c>(
    outer: TruncIOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let inner = outer.input().defined_by::<TruncIOp>()?;
    let resized = |value: Value<'a, 'c>| match value.defined_by::<TruncIOp>() {
        Some(truncation) => Some(truncation.input()),
        None => Some(extension(value)?.1),
    };
    let x = one_step(outer.input(), resized)?.id();
    let flags = shared_flags(inner.overflow_flags(), outer.overflow_flags());
    then.edit(move |rewriter| {
        let (root, flags) = (rewriter.root(), Overflow::make(rewriter.context(), flags)?);
        rewriter.set_attribute(root, OVERFLOW, flags)?;
        rewriter.set_operand(root, 0, x)
    })
}

/// A truncation that drops only some of the bits that an extension added.
pub(super) fn extend_less<'a, 'c>(outer: TruncIOp<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let (inner, x) = extension(outer.input())?;
    (width(x.ty())? < width(outer.out().ty())?)
        .then(|| replace_by_plain(outer.op(), inner.name().as_str(), [x], then))?
}

/// A shift may fill with zeros if just the bits that it fills are dropped.
pub(super) fn truncate_sign_fill<'a, 'c>(
    outer: TruncIOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let (shift, ty) = (outer.input().defined_by::<ShRSIOp>()?, outer.out().ty());
    let dropped = width(shift.result().ty())?.checked_sub(width(ty)?)?;
    (every_element(shift.rhs())? == i64::from(dropped)).then_some(())?;
    let (x, amount) = (shift.lhs().id(), shift.rhs().id());
    let is_exact = shift.is_exact();
    // The dropped bits no longer repeat the sign.
    let flags = shared_flags(outer.overflow_flags(), Overflow::NUW);
    then.replace_by(move |rewriter| {
        let shifted = ShRUIOp::build(rewriter, x, amount).is_exact(is_exact).value()?;
        TruncIOp::build(rewriter, shifted).results(&[ty]).overflow_flags(flags).finish()
    })
}

/// A cast to `index` does the work of an `extension` of its own kind.
pub(super) fn unextended<'a, 'c>(
    cast: Op<'a, 'c>,
    extension: &str,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let inner = cast.operand(0)?.defining_op().filter(|op| op.name().as_str() == extension)?;
    replace_by_plain(cast, cast.name().as_str(), [inner.operand(0)?], then)
}

pub(super) fn bitcast_once<'a, 'c>(
    outer: BitcastOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let x = one_step(outer.input(), |value| Some(value.defined_by::<BitcastOp>()?.input()))?;
    // Compatible shapes are not transitive: `2` and `3` both go with `?`.
    let shape = |value: Value<'a, 'c>| value.ty().as_shaped().map(|shaped| shaped.shape);
    (shape(x) == shape(outer.input()))
        .then(|| replace_by_plain(outer.op(), BitcastOp::NAME, [x], then))?
}
