//! What passes may do with buffers.

use super::patterns::known_metadata;
use super::{AllocaOp, AllocaScopeOp, DimOp, ExtractStridedMetadataOp};
use crate::interfaces::{Inlinable, Inlining, Speculatable};
use crate::{Attribute, DYNAMIC, FoldResults, Folded, Op, OpView, Result, TypeKind};

/// Asking for a dimension that a buffer does not have is undefined.
pub(super) fn dim_speculation(op: Op<'_, '_>) -> Result<Speculatable> {
    let dim = DimOp::wrap(op);
    let TypeKind::MemRef { shape, .. } = dim.source().ty().kind() else {
        return Ok(Speculatable::No);
    };
    let index = dim.index().constant()?.and_then(Attribute::as_i64);
    Ok(index.is_some_and(|index| (0..shape.len() as i64).contains(&index)).into())
}

/// The results that the type of the source gives away. The others fold to themselves, so the
/// operation stays.
pub(super) fn fold_metadata<'c>(
    op: Op<'_, 'c>,
    _: &[Option<Attribute<'c>>],
) -> Result<FoldResults<'c>> {
    // The first result is the base buffer.
    let mut known = [DYNAMIC].into_iter().chain(known_metadata(ExtractStridedMetadataOp::wrap(op)));
    op.results()
        .map(|result| match known.next() {
            None | Some(DYNAMIC) => Ok(Folded::from(result)),
            Some(value) => Attribute::integer(result.ty(), value).map(Folded::from),
        })
        .collect()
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
