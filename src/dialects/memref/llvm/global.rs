//! Buffers that last as long as the program.

use std::fmt::Write;

use num_bigint::BigUint;

use super::allocation::{align_clause, allocated_type, storage_alignment};
use super::buffer::Fields;
use super::indices::constant;
use crate::dialects::memref::constraints::element_count;
use crate::dialects::memref::{GetGlobalOp, GlobalOp};
use crate::ir::DenseElements;
use crate::llvm::{Operand, Writer, global_name};
use crate::{Attribute, Error, Result, Type};

/// LLVM has no short form for an array of equal numbers, unless they are zero. This is how much
/// text those of one module may take.
const MAX_REPEATED_BYTES: u64 = 256 << 20;

/// What MLIR puts in place of the pointer to free, so that an attempt stands out.
const NOT_ALLOCATED: u64 = 0xdead_beef;

/// Writes the global as one flat array.
pub(super) fn define<'a, 'c>(op: GlobalOp<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<()> {
    let ty = allocated_type(op.ty())?;
    let (mut element, mut alignment) = (ty.element()?, op.alignment());
    if let Some(format) = ty.ranked.element.float_format() {
        // Bits are exact in every format. But an integer may be aligned less than the float.
        element = format!("i{}", format.width());
        alignment = alignment.or(Some(1));
    }
    let value = match op.initial_value() {
        None => String::new(),
        Some(value) if value.is_unit() => " undef".to_owned(),
        Some(value) => format!(" {}", initializer(writer, &element, decode(value, op.ty())?)?),
    };
    let is_public = op.sym_visibility().is_none_or(|it| it.as_bytes() == b"public");
    let linkage = match op.initial_value() {
        None => "external ",
        Some(_) if is_public => "",
        Some(_) => "private ",
    };
    let space = match ty.descriptor.address_space {
        0 => String::new(),
        space => format!("addrspace({space}) "),
    };
    let kind = if op.is_constant() { "constant" } else { "global" };
    let count = element_count(ty.ranked.shape).unwrap_or(0);
    let align = align_clause(storage_alignment(ty.ranked.element, alignment))?;
    let definition = format!("{linkage}{space}{kind} [{count} x {element}]{value}{align}");
    writer.global(op.sym_name().as_bytes(), &definition)
}

pub(super) fn get<'a, 'c>(op: GetGlobalOp<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<Operand> {
    let ty = allocated_type(op.result().ty())?;
    let pointer = ty.descriptor.pointer();
    let allocated = format!("inttoptr (i64 {NOT_ALLOCATED} to {pointer})");
    let start = Operand::new(&pointer, global_name(op.global().as_bytes())?);
    let sizes = ty.ranked.shape.iter().copied().map(constant).collect();
    let fields = Fields::row_major(writer, Operand::new(&pointer, allocated), start, sizes)?;
    ty.pack(writer, fields)
}

/// The elements of `value`. The verifier has not compared a dialect's attribute with `ty`.
fn decode<'c>(value: Attribute<'c>, ty: Type<'c>) -> Result<DenseElements<'c>> {
    let dense = value.decode()?.and_then(Attribute::as_dense);
    dense.filter(|dense| dense.ty().as_shaped() == ty.as_shaped()).ok_or_else(|| {
        Error::new(
            "its initial value cannot be read as its elements; write it as `dense<..>`, or as a \
             `dense_resource<..>` whose data is in the file",
        )
    })
}

/// The array of `values`, each as the integer type `element`.
fn initializer(
    writer: &mut Writer<'_, '_>,
    element: &str,
    values: DenseElements<'_>,
) -> Result<String> {
    if values.is_empty() || values.bytes().iter().all(|&byte| byte == 0) {
        return Ok("zeroinitializer".to_owned());
    }
    let mut list = String::new();
    for bytes in values.bytes().chunks_exact(values.element_type().storage_size().unwrap_or(1)) {
        let _ = match bytes.len() {
            ..=8 => {
                let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                write!(list, "{element} {bits}, ")
            }
            _ => write!(list, "{element} u0x{:X}, ", BigUint::from_bytes_le(bytes)),
        };
    }
    if values.is_splat() {
        let bytes = (values.len() - 1).saturating_mul(list.len() as u64);
        writer.repeated_bytes = writer.repeated_bytes.saturating_add(bytes);
        if writer.repeated_bytes > MAX_REPEATED_BYTES {
            return Err(Error::new(format_args!(
                "LLVM spells out each element of an initial value, and the repeated ones would \
                 take more than {} MiB; leave it uninitialized, and fill it when the program runs",
                MAX_REPEATED_BYTES >> 20
            )));
        }
        list = list.repeat(values.len() as usize);
    }
    Ok(format!("[{}]", list.trim_end_matches(", ")))
}
