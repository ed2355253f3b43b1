//! The structure that stands for a ranked memref. It is MLIR's, so that code from both links.

use std::fmt;

use super::types::untranslatable;
use super::{Operand, Writer};
use crate::Result;
use crate::ir::{Type, TypeKind};

/// It displays as the LLVM type, such as `{ ptr, ptr, i64, [2 x i64], [2 x i64] }`.
#[derive(Clone, Copy)]
pub(crate) struct DescriptorType {
    rank: usize,
    pub(crate) address_space: u32,
}

/// A scalar in a descriptor. It displays as the position that `extractvalue` takes.
#[derive(Clone, Copy)]
pub(crate) enum Field {
    /// The pointer to free.
    Allocated,
    /// The pointer from which the offset counts.
    Aligned,
    /// Like the strides, it counts elements and not bytes.
    Offset,
    Size(usize),
    Stride(usize),
}

impl DescriptorType {
    /// Fails unless `ty` is a ranked memref in a memory space that LLVM can name.
    pub(crate) fn of(ty: Type<'_>) -> Result<Self> {
        const ADDRESS_SPACES: std::ops::Range<i64> = 0..1 << 24;
        let TypeKind::MemRef { shape, memory_space, .. } = ty.kind() else {
            return Err(untranslatable(ty, "give the buffer a type with a rank"));
        };
        let space = memory_space.map_or(Some(0), |space| space.as_i64());
        match space.filter(|space| ADDRESS_SPACES.contains(space)) {
            Some(space) => Ok(DescriptorType { rank: shape.len(), address_space: space as u32 }),
            None => Err(untranslatable(ty, "make its memory space a number from 0 to 16777215")),
        }
    }

    /// The descriptor of `ty` if that is a memref, which a call passes field by field.
    pub(super) fn if_memref(ty: Type<'_>) -> Result<Option<Self>> {
        matches!(ty.kind(), TypeKind::MemRef { .. }).then(|| Self::of(ty)).transpose()
    }

    /// The type of its two pointers.
    pub(crate) fn pointer(self) -> String {
        match self.address_space {
            0 => "ptr".to_owned(),
            space => format!("ptr addrspace({space})"),
        }
    }

    pub(super) fn fields(self) -> impl Iterator<Item = Field> {
        [Field::Allocated, Field::Aligned, Field::Offset]
            .into_iter()
            .chain((0..self.rank).map(Field::Size))
            .chain((0..self.rank).map(Field::Stride))
    }

    pub(super) fn field_type(self, field: Field) -> String {
        match field {
            Field::Allocated | Field::Aligned => self.pointer(),
            Field::Offset | Field::Size(_) | Field::Stride(_) => "i64".to_owned(),
        }
    }

    pub(crate) fn read(
        self,
        writer: &mut Writer<'_, '_>,
        descriptor: &Operand,
        field: Field,
    ) -> Result<Operand> {
        let ty = self.field_type(field);
        writer.instruction(&ty, format_args!("extractvalue {descriptor}, {field}"))
    }

    /// Every field of `descriptor`, in order.
    pub(super) fn unpack(
        self,
        writer: &mut Writer<'_, '_>,
        descriptor: &Operand,
    ) -> Result<Vec<Operand>> {
        self.fields().map(|field| self.read(writer, descriptor, field)).collect()
    }

    /// The descriptor whose fields are `values`, in order.
    pub(crate) fn pack(self, writer: &mut Writer<'_, '_>, values: &[Operand]) -> Result<Operand> {
        let mut all = Operand::new(self, "poison");
        for (field, value) in self.fields().zip(values) {
            all =
                writer.instruction(&all.ty, format_args!("insertvalue {all}, {value}, {field}"))?;
        }
        Ok(all)
    }
}

impl fmt::Display for DescriptorType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pointer = self.pointer();
        match self.rank {
            0 => write!(f, "{{ {pointer}, {pointer}, i64 }}"),
            rank => write!(f, "{{ {pointer}, {pointer}, i64, [{rank} x i64], [{rank} x i64] }}"),
        }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Field::Allocated => f.write_str("0"),
            Field::Aligned => f.write_str("1"),
            Field::Offset => f.write_str("2"),
            Field::Size(dim) => write!(f, "3, {dim}"),
            Field::Stride(dim) => write!(f, "4, {dim}"),
        }
    }
}
