//! Reading and writing single elements.

use super::allocation::align_clause;
use super::buffer::Buffer;
use crate::dialects::memref::{LoadOp, PrefetchOp, StoreOp};
use crate::llvm::{Operand, Writer, type_name};
use crate::{Result, Value};

/// The address of `memref[indices]`.
pub(super) fn element_address<'a, 'c>(
    writer: &mut Writer<'a, 'c>,
    memref: Value<'a, 'c>,
    indices: impl IntoIterator<Item = Value<'a, 'c>>,
) -> Result<Operand> {
    let indices = writer.values(indices)?;
    Buffer::of(writer, memref)?.address(writer, &indices)
}

pub(super) fn load<'a, 'c>(op: LoadOp<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<Operand> {
    let address = element_address(writer, op.memref(), op.indices())?;
    let (ty, align) = (type_name(op.result().ty())?, align_clause(op.alignment())?);
    writer.instruction(&ty, format_args!("load {ty}, {address}{align}"))
}

pub(super) fn store<'a, 'c>(op: StoreOp<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<()> {
    let address = element_address(writer, op.memref(), op.indices())?;
    let (value, align) = (writer.value(op.value())?, align_clause(op.alignment())?);
    writer.statement(format_args!("store {value}, {address}{align}"))
}

pub(super) fn prefetch<'a, 'c>(op: PrefetchOp<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<()> {
    let (buffer, indices) = (Buffer::of(writer, op.memref())?, writer.values(op.indices())?);
    let arguments = [
        buffer.address(writer, &indices)?,
        Operand::new("i32", u8::from(op.is_write())),
        Operand::new("i32", op.locality_hint()),
        Operand::new("i32", u8::from(op.is_data_cache())),
    ];
    let name = format!("llvm.prefetch.p{}", buffer.ty.descriptor.address_space);
    writer.call_external(&name, &arguments, &[]).map(drop)
}
