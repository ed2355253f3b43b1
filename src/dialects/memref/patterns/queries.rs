//! `memref.dim` and `extract_strided_metadata`.

use super::uncast;
use crate::dialects::arith::IndexCastOp;
use crate::dialects::memref::layout::Ranked;
use crate::dialects::memref::{DimOp, ExtractStridedMetadataOp, LoadOp, ReshapeOp};
use crate::dialects::shared::edit::build_index;
use crate::dialects::shared::index_list::Extents;
use crate::ir::InsertPoint;
use crate::rewrite::{Edit, Then};
use crate::{DYNAMIC, OpView};

/// Reads a size of a reshaped buffer from its shape, before anything can overwrite that.
pub(super) fn load_size<'a, 'c>(dim: DimOp<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let reshape: ReshapeOp = dim.source().defined_by()?;
    let (op, index, shape) = (reshape.op(), dim.index(), Ranked::of(reshape.shape().ty())?);
    let is_available = match index.block() == op.block() {
        true => index.defining_op().is_none_or(|source| source.is_before(op)),
        false => {
            let home = index.block()?.region();
            dim.op().block() == op.block()
                || op.ancestors().any(|outer| outer.parent_region() == home)
        }
    };
    // In another block, a test may be what keeps the index in range.
    let is_safe = dim.op().block() == op.block()
        || (index.as_constant().and_then(|index| index.as_i64()))
            .is_some_and(|index| (0..shape.shape[0]).contains(&index));
    (is_available && is_safe).then_some(())?;
    let (point, buffer, index) = (InsertPoint::After(op.id()), reshape.shape().id(), index.id());
    let ty = dim.result().ty();
    then.replace_by(move |rewriter| {
        rewriter.point = point;
        let load = LoadOp::build(rewriter, buffer, &[index]).finish()?;
        match shape.element == ty {
            true => Ok(load),
            false => IndexCastOp::build(rewriter, load.result(0)).results(&[ty]).finish(),
        }
    })
}

/// The offset, sizes and strides that the type of the source has, in the order of the results.
pub(in crate::dialects::memref) fn known_metadata(
    metadata: ExtractStridedMetadataOp<'_, '_>,
) -> Extents {
    let ty = Ranked::declared(metadata.source());
    let mut known = Extents::from_elem(DYNAMIC, 1 + 2 * ty.rank());
    known[1..=ty.rank()].copy_from_slice(ty.shape);
    if let Some(layout) = ty.strides() {
        known[0] = layout.offset;
        known[1 + ty.rank()..].iter_mut().zip(layout.strides).for_each(|(it, stride)| *it = stride);
    }
    known
}

/// Replaces the results that the type gives away by constants. Only then is a cast of no more use.
pub(super) fn fill_in_metadata<'a, 'c>(
    metadata: ExtractStridedMetadataOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let results = metadata.op().results().skip(1).zip(known_metadata(metadata));
    let known = results.filter(|&(result, number)| number != DYNAMIC && !result.is_unused());
    let known: Vec<_> = known.map(|(result, number)| (result.id(), number)).collect();
    let source = uncast(metadata.source()).filter(|&it| Ranked::declared(it).may_be_strided());
    let source = source.map(|source| source.id());
    if known.is_empty() && source.is_none() {
        return None;
    }
    then.edit(move |rewriter| {
        for (result, number) in known {
            let constant = build_index(rewriter, number)?;
            rewriter.replace_all_uses(result, constant)?;
        }
        let root = rewriter.root();
        source.map_or(Ok(()), |source| rewriter.set_operand(root, 0, source))
    })
}
