//! Making and releasing buffers.

use super::buffer::{Buffer, BufferType, Fields, advance, byte_size, to_integer, to_space};
use super::copy::copy_run;
use super::indices::{self, constant};
use crate::dialects::arith::llvm::binary;
use crate::dialects::memref::constraints::element_count;
use crate::dialects::memref::{AllocOp, AllocaOp, DeallocOp, ReallocOp};
use crate::llvm::descriptor::Field;
use crate::llvm::{Operand, Writer};
use crate::{Diagnostic, Error, Op, Result, Type, TypeKind};

/// No integer or float needs more, and `malloc` gives it.
const LARGEST_SCALAR_ALIGNMENT: usize = 16;

/// The type of a buffer that gets memory of its own.
pub(super) fn allocated_type(ty: Type<'_>) -> Result<BufferType<'_>> {
    let buffer = BufferType::of(ty)?;
    if !buffer.ranked.has_identity_layout() {
        return Err(Error::new(format_args!(
            "the layout of '{ty}' does not say how much memory it takes; allocate a buffer without \
             a layout, and take a memref.reinterpret_cast of that"
        )));
    }
    if element_count(buffer.ranked.shape).is_some_and(|count| count > i64::MAX as u128) {
        return Err(Error::new(format_args!(
            "'{ty}' has more elements than an index can count; make it smaller"
        )));
    }
    Ok(buffer)
}

/// What follows an instruction or a global that has this alignment.
pub(super) fn align_clause(alignment: Option<i64>) -> Result<String> {
    const LARGEST: i64 = 1 << 32;
    match alignment {
        None => Ok(String::new()),
        Some(bytes @ ..=LARGEST) => Ok(format!(", align {bytes}")),
        Some(bytes) => Err(Error::new(format_args!(
            "LLVM has no alignment of {bytes} bytes; ask for at most {LARGEST}"
        ))),
    }
}

/// The alignment of memory for `element`s: what is `wanted`, but no less than loads rely on.
pub(super) fn storage_alignment(element: Type<'_>, wanted: Option<i64>) -> Option<i64> {
    let natural = element.storage_size().map_or(LARGEST_SCALAR_ALIGNMENT, usize::next_power_of_two);
    wanted.map(|wanted| wanted.max(natural.min(LARGEST_SCALAR_ALIGNMENT) as i64))
}

pub(super) fn alloc<'a, 'c>(op: AllocOp<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<Operand> {
    let ty = allocated_type(op.memref().ty())?;
    let sizes = indices::sizes(writer, ty.ranked.shape, op.dynamic_sizes())?;
    let fields = on_heap(writer, &ty, sizes, op.alignment())?;
    ty.pack(writer, fields)
}

pub(super) fn alloca<'a, 'c>(op: AllocaOp<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<Operand> {
    let ty = allocated_type(op.memref().ty())?;
    let sizes = indices::sizes(writer, ty.ranked.shape, op.dynamic_sizes())?;
    let (element, count) = (ty.element()?, indices::product(writer, &sizes)?);
    let align = align_clause(storage_alignment(ty.ranked.element, op.alignment()))?;
    let start = writer.instruction("ptr", format_args!("alloca {element}, {count}{align}"))?;
    let start = to_space(writer, start, &ty.descriptor.pointer())?;
    let fields = Fields::row_major(writer, start.clone(), start, sizes)?;
    ty.pack(writer, fields)
}

/// Always moves the elements. C's `realloc` would not keep an alignment.
pub(super) fn realloc<'a, 'c>(
    op: ReallocOp<'a, 'c>,
    writer: &mut Writer<'a, 'c>,
) -> Result<Operand> {
    let (old, ty) = (Buffer::of(writer, op.source())?, allocated_type(op.result().ty())?);
    let sizes = indices::sizes(writer, ty.ranked.shape, op.dynamic_result_size())?;
    let both = [old.sizes(writer)?, sizes.clone()].concat();
    let kept = writer.call_external("llvm.umin.i64", &both, &["i64".to_owned()])?.remove(0);
    let fields = on_heap(writer, &ty, sizes, op.alignment())?;
    let start = old.address(writer, &[])?;
    copy_run(writer, (&old.ty, start), (&ty, fields.aligned.clone()), &kept)?;
    free(writer, &old)?;
    ty.pack(writer, fields)
}

pub(super) fn dealloc<'a, 'c>(op: DeallocOp<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<()> {
    let buffer = Buffer::of(writer, op.memref())?;
    free(writer, &buffer)
}

/// Writes a `memref.alloca_scope`, and returns its results.
pub(super) fn scope<'a, 'c>(
    op: Op<'a, 'c>,
    writer: &mut Writer<'a, 'c>,
) -> Result<Vec<Operand>, Diagnostic> {
    let top = writer.call_external("llvm.stacksave.p0", &[], &["ptr".to_owned()])?;
    let results = writer.inline_body(op, &[])?;
    writer.call_external("llvm.stackrestore.p0", &top, &[])?;
    Ok(results)
}

/// Takes as many bytes more from `malloc` as it may have to skip to reach an aligned address.
fn on_heap(
    writer: &mut Writer<'_, '_>,
    ty: &BufferType<'_>,
    sizes: Vec<Operand>,
    alignment: Option<i64>,
) -> Result<Fields> {
    let (element, count) = (ty.element()?, indices::product(writer, &sizes)?);
    let slack = match (alignment, ty.ranked.element.kind()) {
        (Some(alignment), _) => constant(alignment - 1),
        // It may become a vector, which needs more than `malloc` gives.
        (None, TypeKind::Dialect { .. }) => {
            let after_a_byte =
                format!("getelementptr ({{ i8, {element} }}, ptr null, i32 0, i32 1)");
            let alignment = to_integer(writer, &Operand::new("ptr", after_a_byte))?;
            indices::add(writer, &alignment, &constant(-1))?
        }
        (None, _) => constant(0),
    };
    let bytes = byte_size(writer, &element, &count)?;
    let bytes = indices::add(writer, &bytes, &slack)?;
    let allocated = writer.call_c_library("malloc", &[bytes], &["ptr".to_owned()])?.remove(0);
    let allocated = to_space(writer, allocated, &ty.descriptor.pointer())?;

    let mut aligned = allocated.clone();
    if indices::known(&slack) != Some(0) {
        let address = to_integer(writer, &allocated)?;
        let negated = binary(writer, "sub", &constant(0), &address)?;
        let skipped = binary(writer, "and", &negated, &slack)?;
        aligned = advance(writer, &allocated, "i8", &skipped)?;
    }
    Fields::row_major(writer, allocated, aligned, sizes)
}

fn free(writer: &mut Writer<'_, '_>, buffer: &Buffer<'_>) -> Result<()> {
    let allocated = buffer.read(writer, Field::Allocated)?;
    let allocated = to_space(writer, allocated, "ptr")?;
    writer.call_c_library("free", &[allocated], &[]).map(drop)
}
