//! Copying all elements of a buffer.

use super::buffer::{Buffer, BufferType, advance, byte_size};
use super::indices::{self, constant};
use crate::dialects::arith::llvm::compare;
use crate::dialects::memref::CopyOp;
use crate::dialects::memref::layout::product;
use crate::llvm::{Operand, Writer};
use crate::{DYNAMIC, Result};

/// One `memcpy` if neither buffer can have gaps, and otherwise a loop for each dimension.
pub(super) fn copy<'a, 'c>(op: CopyOp<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<()> {
    let (source, target) = (Buffer::of(writer, op.source())?, Buffer::of(writer, op.target())?);
    let sizes = source.sizes(writer)?;
    let (mut from, mut to) = (source.address(writer, &[])?, target.address(writer, &[])?);
    if is_contiguous(&source.ty) && is_contiguous(&target.ty) {
        let count = indices::product(writer, &sizes)?;
        return copy_run(writer, (&source.ty, from), (&target.ty, to), &count);
    }

    let element = source.ty.element()?;
    let (source_strides, target_strides) = (source.strides(writer)?, target.strides(writer)?);
    let mut loops = Vec::new();
    for (dim, size) in sizes.iter().enumerate() {
        let open = writer.start_loop(&constant(0))?;
        let is_done = compare(writer, "icmp", "sge", &open.carried, size)?;
        writer.leave_if(&open, &is_done)?;
        for (pointer, strides) in [(&mut from, &source_strides), (&mut to, &target_strides)] {
            let step = indices::multiply(writer, &open.carried, &strides[dim])?;
            *pointer = advance(writer, pointer, &element, &step)?;
        }
        loops.push(open);
    }
    let value = writer.instruction(&element, format_args!("load {element}, {from}"))?;
    writer.statement(format_args!("store {value}, {to}"))?;
    for open in loops.into_iter().rev() {
        let next = indices::add(writer, &open.carried, &constant(1))?;
        writer.finish_loop(open, &next)?;
    }
    Ok(())
}

/// Copies `count` neighbouring elements between two addresses, each in a buffer of the given type.
pub(super) fn copy_run(
    writer: &mut Writer<'_, '_>,
    (source, from): (&BufferType<'_>, Operand),
    (target, to): (&BufferType<'_>, Operand),
    count: &Operand,
) -> Result<()> {
    let bytes = byte_size(writer, &source.element()?, count)?;
    let [first, second] = [target, source].map(|ty| ty.descriptor.address_space);
    let is_volatile = Operand::new("i1", false);
    let name = format!("llvm.memcpy.p{first}.p{second}.i64");
    writer.call_external(&name, &[to, from, bytes, is_volatile], &[]).map(drop)
}

/// Whether the type shows that the elements follow each other in row-major order.
fn is_contiguous(ty: &BufferType<'_>) -> bool {
    let mut expected = 1;
    let mut dims = ty.ranked.shape.iter().zip(&ty.layout.strides).rev();
    ty.ranked.has_identity_layout()
        || dims.all(|(&size, &stride)| {
            let follows = size == 1 || (stride == expected && stride != DYNAMIC);
            expected = product(expected, size);
            follows
        })
}
