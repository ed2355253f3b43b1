//! What passes may do with buffers.

use super::{AllocaOp, AllocaScopeOp, DimOp};
use crate::interfaces::{Inlinable, Inlining, Speculatable};
use crate::{Attribute, Op, OpView, Result, TypeKind};

/// Asking for a dimension that a buffer does not have is undefined.
pub(super) fn dim_speculation(op: Op<'_, '_>) -> Result<Speculatable> {
    let dim = DimOp::wrap(op);
    let TypeKind::MemRef { shape, .. } = dim.source().ty().kind() else {
        return Ok(Speculatable::No);
    };
    let index = dim.index().constant()?.and_then(Attribute::as_i64);
    Ok(index.is_some_and(|index| (0..shape.len() as i64).contains(&index)).into())
}

pub(super) struct MemRefInlining;

impl Inlining for MemRefInlining {
    /// A call in a loop gives its stack back each time. Its body in that loop would not.
    fn inlinable(&self, op: Op<'_, '_>) -> Inlinable {
        let is_scope = |outer: Op| outer.cast::<AllocaScopeOp>().is_some();
        match op.cast::<AllocaOp>().is_some() && !op.ancestors().any(is_scope) {
            true => Inlinable::OutsideLoops,
            false => Inlinable::Anywhere,
        }
    }
}
