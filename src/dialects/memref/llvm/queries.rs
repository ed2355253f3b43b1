//! Asking about a buffer.

use super::buffer::{Buffer, BufferType, Fields, to_integer};
use super::indices::{self, constant};
use crate::Result;
use crate::dialects::memref::{
    DimOp, ExtractAlignedPointerAsIndexOp, ExtractStridedMetadataOp, RankOp,
};
use crate::llvm::descriptor::Field;
use crate::llvm::{Operand, Writer};

/// A dimension that does not exist is undefined behaviour, so any size will do for it.
pub(super) fn dim<'a, 'c>(op: DimOp<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<Operand> {
    let (buffer, index) = (Buffer::of(writer, op.source())?, writer.value(op.index())?);
    let rank = buffer.ty.ranked.rank();
    if let Some(dim) = indices::known(&index).filter(|dim| (0..rank as i64).contains(dim)) {
        return buffer.read(writer, Field::Size(dim as usize));
    }
    let mut chosen = buffer.read(writer, Field::Size(0))?;
    for dim in 1..rank {
        let size = buffer.read(writer, Field::Size(dim))?;
        chosen = indices::if_equal(writer, (&index, dim as i64), &size, &chosen)?;
    }
    Ok(chosen)
}

pub(super) fn rank<'a, 'c>(op: RankOp<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<Operand> {
    Ok(constant(Buffer::of(writer, op.memref())?.ty.ranked.rank() as i64))
}

pub(super) fn address<'a, 'c>(
    op: ExtractAlignedPointerAsIndexOp<'a, 'c>,
    writer: &mut Writer<'a, 'c>,
) -> Result<Operand> {
    let aligned = Buffer::of(writer, op.source())?.read(writer, Field::Aligned)?;
    to_integer(writer, &aligned)
}

pub(super) fn metadata<'a, 'c>(
    op: ExtractStridedMetadataOp<'a, 'c>,
    writer: &mut Writer<'a, 'c>,
) -> Result<Vec<Operand>> {
    let Fields { allocated, aligned, offset, sizes, strides } =
        Buffer::of(writer, op.source())?.fields(writer)?;
    let base = Fields::row_major(writer, allocated, aligned, Vec::new())?;
    let base = BufferType::of(op.base_buffer().ty())?.pack(writer, base)?;
    Ok([vec![base, offset], sizes, strides].concat())
}
