//! Views. Each is a new descriptor for the memory of its source.

use std::ops::Range;

use super::buffer::{Buffer, BufferType, Fields, advance, to_space};
use super::indices::{self, constant};
use crate::dialects::arith::llvm::resize;
use crate::dialects::memref::casts::permutation;
use crate::dialects::memref::{
    CastOp, CollapseShapeOp, ExpandShapeOp, MemorySpaceCastOp, ReinterpretCastOp, ReshapeOp,
    SubViewOp, TransposeOp, ViewOp,
};
use crate::dialects::shared::index_list::extents;
use crate::llvm::descriptor::{DescriptorType, Field};
use crate::llvm::{Operand, Writer};
use crate::{Attribute, Result, Value};

/// A descriptor holds all that either type may leave open, so it stays as it is.
pub(super) fn cast<'a, 'c>(op: CastOp<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<Operand> {
    DescriptorType::of(op.source().ty())?;
    DescriptorType::of(op.dest().ty())?;
    writer.value(op.source())
}

pub(super) fn cast_space<'a, 'c>(
    op: MemorySpaceCastOp<'a, 'c>,
    writer: &mut Writer<'a, 'c>,
) -> Result<Operand> {
    let (whole, ty) = (Buffer::of(writer, op.source())?.fields(writer)?, type_of(op.dest())?);
    let allocated = to_space(writer, whole.allocated, &ty.descriptor.pointer())?;
    let aligned = to_space(writer, whole.aligned, &ty.descriptor.pointer())?;
    ty.pack(writer, Fields { allocated, aligned, ..whole })
}

pub(super) fn subview<'a, 'c>(
    op: SubViewOp<'a, 'c>,
    writer: &mut Writer<'a, 'c>,
) -> Result<Operand> {
    let (whole, ty) = (Buffer::of(writer, op.source())?.fields(writer)?, type_of(op.result())?);
    let starts = indices::list(writer, op.static_offsets(), op.offsets())?;
    let all_sizes = indices::list(writer, op.static_sizes(), op.sizes())?;
    let steps = indices::list(writer, op.static_strides(), op.strides())?;
    let offset = indices::position(writer, &whole.offset, &starts, &whole.strides)?;
    let (mut sizes, mut strides) = (Vec::new(), Vec::new());
    for dim in kept_dims(&extents(op.static_sizes()), ty.ranked.shape) {
        sizes.push(all_sizes[dim].clone());
        strides.push(indices::multiply(writer, &whole.strides[dim], &steps[dim])?);
    }
    ty.pack(writer, Fields { offset, sizes, strides, ..whole })
}

/// The dimensions of `full` that `reduced` has. Among neighbours of size 1 the choice changes no
/// address, and the last ones stay.
fn kept_dims(full: &[i64], reduced: &[i64]) -> Vec<usize> {
    let mut rest = reduced.iter().rev().peekable();
    let is_kept = |&dim: &usize| rest.next_if_eq(&&full[dim]).is_some();
    let mut kept: Vec<_> = (0..full.len()).rev().filter(is_kept).collect();
    kept.reverse();
    kept
}

pub(super) fn reinterpret<'a, 'c>(
    op: ReinterpretCastOp<'a, 'c>,
    writer: &mut Writer<'a, 'c>,
) -> Result<Operand> {
    let source = Buffer::of(writer, op.source())?;
    let fields = Fields {
        allocated: source.read(writer, Field::Allocated)?,
        aligned: source.read(writer, Field::Aligned)?,
        offset: indices::list(writer, op.static_offsets(), op.offsets())?.remove(0),
        sizes: indices::list(writer, op.static_sizes(), op.sizes())?,
        strides: indices::list(writer, op.static_strides(), op.strides())?,
    };
    type_of(op.result())?.pack(writer, fields)
}

/// The shift need not be a whole number of elements, so it moves the pointer and not the offset.
pub(super) fn view<'a, 'c>(op: ViewOp<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<Operand> {
    let (source, ty) = (Buffer::of(writer, op.source())?, type_of(op.result())?);
    let (allocated, start) = (source.read(writer, Field::Allocated)?, source.address(writer, &[])?);
    let shift = writer.value(op.byte_shift())?;
    let aligned = advance(writer, &start, "i8", &shift)?;
    let sizes = indices::sizes(writer, ty.ranked.shape, op.sizes())?;
    let fields = Fields::row_major(writer, allocated, aligned, sizes)?;
    ty.pack(writer, fields)
}

pub(super) fn reshape<'a, 'c>(
    op: ReshapeOp<'a, 'c>,
    writer: &mut Writer<'a, 'c>,
) -> Result<Operand> {
    let (source, ty) = (Buffer::of(writer, op.source())?, type_of(op.result())?);
    let shape = Buffer::of(writer, op.shape())?;
    let (element, mut sizes) = (shape.ty.element()?, Vec::new());
    for dim in 0..ty.ranked.rank() {
        let address = shape.address(writer, &[constant(dim as i64)])?;
        let size = writer.instruction(&element, format_args!("load {element}, {address}"))?;
        sizes.push(resize(writer, "zext", &size, "i64")?);
    }
    let (allocated, start) = (source.read(writer, Field::Allocated)?, source.address(writer, &[])?);
    let fields = Fields::row_major(writer, allocated, start, sizes)?;
    ty.pack(writer, fields)
}

pub(super) fn transpose<'a, 'c>(
    op: TransposeOp<'a, 'c>,
    writer: &mut Writer<'a, 'c>,
) -> Result<Operand> {
    let whole = Buffer::of(writer, op.source())?.fields(writer)?;
    let order = op.permutation().as_affine_map().and_then(permutation).unwrap_or_default();
    let permuted = |all: &[Operand]| order.iter().map(|&dim| all[dim].clone()).collect();
    let (sizes, strides) = (permuted(&whole.sizes), permuted(&whole.strides));
    type_of(op.result())?.pack(writer, Fields { sizes, strides, ..whole })
}

pub(super) fn collapse<'a, 'c>(
    op: CollapseShapeOp<'a, 'c>,
    writer: &mut Writer<'a, 'c>,
) -> Result<Operand> {
    let whole = Buffer::of(writer, op.source())?.fields(writer)?;
    let (mut sizes, mut strides) = (Vec::new(), Vec::new());
    for group in groups(op.reassociation()) {
        sizes.push(indices::product(writer, &whole.sizes[group.clone()])?);
        // The stride of a dimension of size 1 may be anything, so the last other one counts.
        let mut stride = whole.strides[group.start].clone();
        for dim in group.skip(1) {
            stride =
                indices::if_equal(writer, (&whole.sizes[dim], 1), &stride, &whole.strides[dim])?;
        }
        strides.push(stride);
    }
    type_of(op.result())?.pack(writer, Fields { sizes, strides, ..whole })
}

pub(super) fn expand<'a, 'c>(
    op: ExpandShapeOp<'a, 'c>,
    writer: &mut Writer<'a, 'c>,
) -> Result<Operand> {
    let whole = Buffer::of(writer, op.source())?.fields(writer)?;
    let sizes = indices::list(writer, op.static_output_shape(), op.output_shape())?;
    let mut strides = Vec::new();
    for (group, innermost) in groups(op.reassociation()).zip(&whole.strides) {
        strides.extend(indices::packed_strides(writer, &sizes[group], innermost)?);
    }
    // A source of rank 0 has no groups.
    strides.resize(sizes.len(), constant(1));
    type_of(op.result())?.pack(writer, Fields { sizes, strides, ..whole })
}

/// The dimensions in each group. The verifier has seen that they follow each other.
fn groups(reassociation: &[Attribute<'_>]) -> impl Iterator<Item = Range<usize>> {
    reassociation.iter().scan(0, |end, group| {
        let start = *end;
        *end += group.as_array().map_or(0, <[_]>::len);
        Some(start..*end)
    })
}

fn type_of<'c>(result: Value<'_, 'c>) -> Result<BufferType<'c>> {
    BufferType::of(result.ty())
}
