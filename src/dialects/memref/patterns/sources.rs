//! Looking through the operation that makes a view, to the buffer that it starts from.

use crate::dialects::memref::CastOp;
use crate::dialects::memref::layout::Ranked;
use crate::{Attribute, DYNAMIC, FoldResults, Folded, Op, OpView, Result, Value};

/// The `V` that defines `value`, unless it uses a later buffer. Views in a graph can form a cycle,
/// which a search would otherwise follow forever.
pub(in crate::dialects::memref) fn made_by<'a, 'c, V: OpView<'a, 'c>>(
    value: Value<'a, 'c>,
) -> Option<V> {
    let view: V = value.defined_by()?;
    let (op, source) = (view.op(), view.op().operand(0)?.defining_op());
    source.is_none_or(|source| source != op && !op.is_before(source)).then_some(view)
}

/// The ranked buffer of which `value` is a cast.
pub(in crate::dialects::memref) fn uncast<'a, 'c>(value: Value<'a, 'c>) -> Option<Value<'a, 'c>> {
    Some(made_by::<CastOp>(value)?.source()).filter(|source| Ranked::of(source.ty()).is_some())
}

/// Like [`uncast`], if the type of that buffer knows every size and stride that `value` does.
pub(in crate::dialects::memref) fn uncast_knowing_more<'a, 'c>(
    value: Value<'a, 'c>,
) -> Option<Value<'a, 'c>> {
    let source = uncast(value)?;
    let (from, to) = (Ranked::of(source.ty())?, Ranked::of(value.ty())?);
    let (before, after) = (from.strides()?, to.strides()?);
    let knows_more =
        |from: &[i64], to: &[i64]| from.iter().zip(to).all(|(&a, &b)| a == b || b == DYNAMIC);
    (knows_more(from.shape, to.shape)
        && knows_more(&before.strides, &after.strides)
        && knows_more(&[before.offset], &[after.offset]))
    .then_some(source)
}

/// The fold of an operation that takes any ranked type for the buffers from operand `FIRST` on.
pub(in crate::dialects::memref) fn fold_casts<'c, const FIRST: usize>(
    op: Op<'_, 'c>,
    _: &[Option<Attribute<'c>>],
) -> Result<FoldResults<'c>> {
    let update = |(index, value)| Some(Folded::SetOperand(index, uncast(value)?.id()));
    Ok(op.operands().enumerate().skip(FIRST).filter_map(update).collect())
}
