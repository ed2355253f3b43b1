//! Reading a buffer's descriptor, and making a new one.

use super::indices::{self, constant, unless_dynamic};
use crate::dialects::memref::layout::{Ranked, Strides};
use crate::llvm::descriptor::{DescriptorType, Field};
use crate::llvm::types::untranslatable;
use crate::llvm::{Operand, Writer, type_name};
use crate::{Result, Type, Value};

/// A memref type whose elements can be found: it has a rank, and its layout is strides.
pub(super) struct BufferType<'c> {
    pub(super) ranked: Ranked<'c>,
    pub(super) layout: Strides,
    pub(super) descriptor: DescriptorType,
}

/// A memref value. Each field of its descriptor is read only if its type does not tell it.
pub(super) struct Buffer<'c> {
    pub(super) ty: BufferType<'c>,
    descriptor: Operand,
}

/// The fields of a descriptor.
pub(super) struct Fields {
    pub(super) allocated: Operand,
    pub(super) aligned: Operand,
    pub(super) offset: Operand,
    pub(super) sizes: Vec<Operand>,
    pub(super) strides: Vec<Operand>,
}

impl<'c> BufferType<'c> {
    pub(super) fn of(ty: Type<'c>) -> Result<Self> {
        let descriptor = DescriptorType::of(ty)?;
        let strided = Ranked::of(ty).and_then(|ranked| Some((ranked, ranked.strides()?)));
        let (ranked, layout) =
            strided.ok_or_else(|| untranslatable(ty, "give it a layout that is strided"))?;
        Ok(BufferType { ranked, layout, descriptor })
    }

    /// The LLVM type of an element.
    pub(super) fn element(&self) -> Result<String> {
        type_name(self.ranked.element)
    }

    /// Makes a descriptor. It holds what this type says, since other code may read it from there.
    pub(super) fn pack(&self, writer: &mut Writer<'_, '_>, fields: Fields) -> Result<Operand> {
        let Fields { allocated, aligned, offset, sizes, strides } = fields;
        let declared = [&self.layout.offset].into_iter();
        let declared = declared.chain(self.ranked.shape).chain(&self.layout.strides);
        let computed = [offset].into_iter().chain(sizes).chain(strides);
        let numbers =
            declared.zip(computed).map(|(&it, other)| unless_dynamic(it).unwrap_or(other));
        let all: Vec<_> = [allocated, aligned].into_iter().chain(numbers).collect();
        self.descriptor.pack(writer, &all)
    }
}

impl<'c> Buffer<'c> {
    pub(super) fn of<'a>(writer: &mut Writer<'a, 'c>, value: Value<'a, 'c>) -> Result<Self> {
        Ok(Buffer { ty: BufferType::of(value.ty())?, descriptor: writer.value(value)? })
    }

    pub(super) fn read(&self, writer: &mut Writer<'_, '_>, field: Field) -> Result<Operand> {
        let declared = match field {
            Field::Allocated | Field::Aligned => None,
            Field::Offset => unless_dynamic(self.ty.layout.offset),
            Field::Size(dim) => unless_dynamic(self.ty.ranked.shape[dim]),
            Field::Stride(dim) => unless_dynamic(self.ty.layout.strides[dim]),
        };
        declared.map_or_else(|| self.ty.descriptor.read(writer, &self.descriptor, field), Ok)
    }

    pub(super) fn sizes(&self, writer: &mut Writer<'_, '_>) -> Result<Vec<Operand>> {
        (0..self.ty.ranked.rank()).map(|dim| self.read(writer, Field::Size(dim))).collect()
    }

    pub(super) fn strides(&self, writer: &mut Writer<'_, '_>) -> Result<Vec<Operand>> {
        (0..self.ty.ranked.rank()).map(|dim| self.read(writer, Field::Stride(dim))).collect()
    }

    pub(super) fn fields(&self, writer: &mut Writer<'_, '_>) -> Result<Fields> {
        Ok(Fields {
            allocated: self.read(writer, Field::Allocated)?,
            aligned: self.read(writer, Field::Aligned)?,
            offset: self.read(writer, Field::Offset)?,
            sizes: self.sizes(writer)?,
            strides: self.strides(writer)?,
        })
    }

    /// The address of the element at `indices`, or with none, of the first.
    pub(super) fn address(
        &self,
        writer: &mut Writer<'_, '_>,
        indices: &[Operand],
    ) -> Result<Operand> {
        let (aligned, offset) =
            (self.read(writer, Field::Aligned)?, self.read(writer, Field::Offset)?);
        let strides = if indices.is_empty() { Vec::new() } else { self.strides(writer)? };
        let position = indices::position(writer, &offset, indices, &strides)?;
        advance(writer, &aligned, &self.ty.element()?, &position)
    }
}

impl Fields {
    /// Those of a buffer whose elements lie in row-major order from `aligned` on.
    pub(super) fn row_major(
        writer: &mut Writer<'_, '_>,
        allocated: Operand,
        aligned: Operand,
        sizes: Vec<Operand>,
    ) -> Result<Self> {
        let strides = indices::packed_strides(writer, &sizes, &constant(1))?;
        Ok(Fields { allocated, aligned, offset: constant(0), sizes, strides })
    }
}

/// The address that is `count` values of type `element` past `pointer`.
pub(super) fn advance(
    writer: &mut Writer<'_, '_>,
    pointer: &Operand,
    element: &str,
    count: &Operand,
) -> Result<Operand> {
    match indices::known(count) {
        Some(0) => Ok(pointer.clone()),
        _ => writer
            .instruction(&pointer.ty, format_args!("getelementptr {element}, {pointer}, {count}")),
    }
}

/// The bytes that `count` values of type `element` take. Only the target knows their padding.
pub(super) fn byte_size(
    writer: &mut Writer<'_, '_>,
    element: &str,
    count: &Operand,
) -> Result<Operand> {
    let end = advance(writer, &Operand::new("ptr", "null"), element, count)?;
    to_integer(writer, &end)
}

pub(super) fn to_integer(writer: &mut Writer<'_, '_>, pointer: &Operand) -> Result<Operand> {
    writer.instruction("i64", format_args!("ptrtoint {pointer} to i64"))
}

/// `pointer` as one of type `ty`, which may be in another address space.
pub(super) fn to_space(writer: &mut Writer<'_, '_>, pointer: Operand, ty: &str) -> Result<Operand> {
    match pointer.ty == ty {
        true => Ok(pointer),
        false => writer.instruction(ty, format_args!("addrspacecast {pointer} to {ty}")),
    }
}
