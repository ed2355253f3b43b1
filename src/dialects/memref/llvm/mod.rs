//! `memref` as LLVM IR. A buffer is its [descriptor](crate::llvm::descriptor).
//!
//! What a type says of sizes and strides is used as a constant, and the rest is read from the
//! descriptor. Nothing needs a runtime library beyond `malloc` and `free`.

mod access;
mod allocation;
mod atomics;
mod buffer;
mod copy;
mod global;
mod indices;
mod queries;
mod views;

use super::*;
use crate::llvm::{Writer, translation};
use crate::{Diagnostic, Extension, Op, OpView};

/// The translation of `memref`, for ranked buffers and without DMA.
pub fn memref_to_llvm() -> Extension {
    translation("memref", translate)
}

fn translate<'a, 'c>(op: Op<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<bool, Diagnostic> {
    // Scopes nest deeply, so they stay clear of the large stack frame of the other operations.
    let results = match op.cast::<AllocaScopeOp>() {
        Some(_) => allocation::scope(op, writer)?,
        None => return translate_flat(op, writer),
    };
    writer.define(op, results)?;
    Ok(true)
}

fn translate_flat<'a, 'c>(op: Op<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<bool, Diagnostic> {
    let results = match op.name().as_str() {
        AllocOp::NAME => vec![allocation::alloc(OpView::wrap(op), writer)?],
        AllocaOp::NAME => vec![allocation::alloca(OpView::wrap(op), writer)?],
        ReallocOp::NAME => vec![allocation::realloc(OpView::wrap(op), writer)?],
        DeallocOp::NAME => return done(allocation::dealloc(OpView::wrap(op), writer)),

        LoadOp::NAME => vec![access::load(OpView::wrap(op), writer)?],
        StoreOp::NAME => return done(access::store(OpView::wrap(op), writer)),
        PrefetchOp::NAME => return done(access::prefetch(OpView::wrap(op), writer)),
        CopyOp::NAME => return done(copy::copy(OpView::wrap(op), writer)),
        AtomicRmwOp::NAME => vec![atomics::update(OpView::wrap(op), writer)?],
        GenericAtomicRmwOp::NAME => vec![atomics::generic_update(OpView::wrap(op), writer)?],

        GlobalOp::NAME => return done(global::define(OpView::wrap(op), writer)),
        GetGlobalOp::NAME => vec![global::get(OpView::wrap(op), writer)?],

        DimOp::NAME => vec![queries::dim(OpView::wrap(op), writer)?],
        RankOp::NAME => vec![queries::rank(OpView::wrap(op), writer)?],
        ExtractAlignedPointerAsIndexOp::NAME => vec![queries::address(OpView::wrap(op), writer)?],
        ExtractStridedMetadataOp::NAME => queries::metadata(OpView::wrap(op), writer)?,

        CastOp::NAME => vec![views::cast(OpView::wrap(op), writer)?],
        MemorySpaceCastOp::NAME => vec![views::cast_space(OpView::wrap(op), writer)?],
        SubViewOp::NAME => vec![views::subview(OpView::wrap(op), writer)?],
        ReinterpretCastOp::NAME => vec![views::reinterpret(OpView::wrap(op), writer)?],
        ViewOp::NAME => vec![views::view(OpView::wrap(op), writer)?],
        ReshapeOp::NAME => vec![views::reshape(OpView::wrap(op), writer)?],
        TransposeOp::NAME => vec![views::transpose(OpView::wrap(op), writer)?],
        CollapseShapeOp::NAME => vec![views::collapse(OpView::wrap(op), writer)?],
        ExpandShapeOp::NAME => vec![views::expand(OpView::wrap(op), writer)?],
        // A promise only permits things.
        AssumeAlignmentOp::NAME | DistinctObjectsOp::NAME => writer.values(op.operands())?,

        DmaStartOp::NAME | DmaWaitOp::NAME => {
            return Err(op.error(
                "has no translation to LLVM IR, which knows no DMA; use memref.copy instead",
            ));
        }
        _ => return Ok(false),
    };
    writer.define(op, results)?;
    Ok(true)
}

/// The outcome for an operation that has no results.
fn done(written: crate::Result<()>) -> Result<bool, Diagnostic> {
    Ok(written.map(|()| true)?)
}
