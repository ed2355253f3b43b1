//! `memref.copy`.

use crate::dialects::memref::CopyOp;
use crate::dialects::memref::layout::Ranked;
use crate::rewrite::{Edit, Then};
use crate::{OpView, Type};

/// Erases a copy of a buffer to itself, or of no elements.
pub(super) fn erase_needless<'a, 'c>(copy: CopyOp<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let is_empty = |ty: Type<'_>| Ranked::of(ty).is_some_and(|ty| ty.shape.contains(&0));
    (copy.source() == copy.target() || copy.op().operand_types().any(is_empty)).then_some(())?;
    then.erase()
}
