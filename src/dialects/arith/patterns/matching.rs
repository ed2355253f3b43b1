//! What the patterns share.

use crate::dialects::arith::constant::uniform;
use crate::dialects::arith::{ExtSIOp, ExtUIOp, Overflow};
use crate::rewrite::{Edit, Then};
use crate::{Attribute, Op, Type, Value};

/// Patterns leave wider constants alone, since no budget bounds what they compute.
pub(super) const MAX_WIDTH: u32 = 1024;

/// The property that holds an operation's [`Overflow`].
pub(super) const OVERFLOW: &str = "overflowFlags";

/// The constant that `value` is. Another dialect's may hold an attribute of some other type.
pub(super) fn constant<'c>(value: Value<'_, 'c>) -> Option<Attribute<'c>> {
    value.as_constant().filter(|constant| constant.ty() == Some(value.ty()))
}

/// The constant that `value` is, if that is one integer of at most [`MAX_WIDTH`] bits.
pub(super) fn scalar<'c>(value: Value<'_, 'c>) -> Option<Attribute<'c>> {
    constant(value).filter(|constant| {
        constant.as_integer().is_some() && value.ty().bit_width().is_none_or(|it| it <= MAX_WIDTH)
    })
}

/// The signed value of all elements of `value`. That of `true` is -1.
pub(super) fn every_element(value: Value<'_, '_>) -> Option<i64> {
    uniform(constant(value)?)?.as_i64()
}

/// The width of an integer or of the elements of `ty`. `index` has none.
pub(super) fn width(ty: Type<'_>) -> Option<u32> {
    ty.element_or_self().signless_width()
}

/// The extension, of either kind, that defines `value`, with what it extends.
pub(super) fn extension<'a, 'c>(value: Value<'a, 'c>) -> Option<(Op<'a, 'c>, Value<'a, 'c>)> {
    let op = value.defining_op()?;
    (op.cast::<ExtSIOp>().is_some() || op.cast::<ExtUIOp>().is_some())
        .then_some((op, op.operand(0)?))
}

/// What the two operands of `op` extend, if they do so alike, with the name of the extension.
pub(super) fn extended_alike<'a, 'c>(op: Op<'a, 'c>) -> Option<(&'c str, [Value<'a, 'c>; 2])> {
    let ((first, a), (second, b)) = (extension(op.operand(0)?)?, extension(op.operand(1)?)?);
    (first.name() == second.name() && a.ty() == b.ty()).then(|| (first.name().as_str(), [a, b]))
}

/// What `look` finds behind `value`, unless it would find more behind that.
///
/// Then the inner two operations combine first, and this one gets its turn after them. Graph
/// regions and blocks that are cut off can hold a cycle, which a pattern would otherwise follow
/// for ever.
pub(super) fn one_step<'a, 'c>(
    value: Value<'a, 'c>,
    look: impl Fn(Value<'a, 'c>) -> Option<Value<'a, 'c>>,
) -> Option<Value<'a, 'c>> {
    look(value).filter(|&inner| look(inner).is_none())
}

/// The flags that both have.
pub(super) fn shared_flags(a: Overflow, b: Overflow) -> Overflow {
    flags_where(|flag| a.contains(flag) && b.contains(flag))
}

pub(super) fn flags_where(holds: impl Fn(Overflow) -> bool) -> Overflow {
    let flags = [Overflow::NSW, Overflow::NUW].into_iter().filter(|&flag| holds(flag));
    flags.fold(Overflow::NONE, |all, flag| all | flag)
}

/// Replaces `op`, which has one result, by the operation `name` of `operands`, without flags.
pub(super) fn replace_by_plain<'a, 'c, const N: usize>(
    op: Op<'a, 'c>,
    name: &'c str,
    operands: [Value<'a, 'c>; N],
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let (operands, ty) = (operands.map(Value::id), op.result(0)?.ty());
    then.replace_by(move |rewriter| rewriter.build(name, &operands, &[ty]))
}
