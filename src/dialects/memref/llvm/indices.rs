//! Arithmetic on sizes, strides and offsets. What is known already costs no instruction.

use crate::dialects::arith::llvm::binary;
use crate::dialects::shared::index_list::{Index, merge};
use crate::llvm::{Operand, Writer};
use crate::{Attribute, DYNAMIC, Result, Value};

pub(super) fn constant(number: i64) -> Operand {
    Operand::new("i64", number)
}

/// A number from a type, unless the type leaves it open.
pub(super) fn unless_dynamic(number: i64) -> Option<Operand> {
    (number != DYNAMIC).then(|| constant(number))
}

pub(super) fn known(index: &Operand) -> Option<i64> {
    index.name.parse().ok()
}

pub(super) fn add(writer: &mut Writer<'_, '_>, a: &Operand, b: &Operand) -> Result<Operand> {
    match (known(a), known(b)) {
        (Some(a), Some(b)) => Ok(constant(a.wrapping_add(b))),
        (Some(0), _) => Ok(b.clone()),
        (_, Some(0)) => Ok(a.clone()),
        _ => binary(writer, "add", a, b),
    }
}

pub(super) fn multiply(writer: &mut Writer<'_, '_>, a: &Operand, b: &Operand) -> Result<Operand> {
    match (known(a), known(b)) {
        (Some(a), Some(b)) => Ok(constant(a.wrapping_mul(b))),
        (Some(0), _) | (_, Some(1)) => Ok(a.clone()),
        (_, Some(0)) | (Some(1), _) => Ok(b.clone()),
        _ => binary(writer, "mul", a, b),
    }
}

pub(super) fn product(writer: &mut Writer<'_, '_>, sizes: &[Operand]) -> Result<Operand> {
    sizes.iter().try_fold(constant(1), |total, size| multiply(writer, &total, size))
}

/// `offset + sum(indices[d] * strides[d])`.
pub(super) fn position(
    writer: &mut Writer<'_, '_>,
    offset: &Operand,
    indices: &[Operand],
    strides: &[Operand],
) -> Result<Operand> {
    indices.iter().zip(strides).try_fold(offset.clone(), |total, (index, stride)| {
        let step = multiply(writer, index, stride)?;
        add(writer, &total, &step)
    })
}

/// The strides of dimensions that follow each other without gaps. The last has `innermost`.
pub(super) fn packed_strides(
    writer: &mut Writer<'_, '_>,
    sizes: &[Operand],
    innermost: &Operand,
) -> Result<Vec<Operand>> {
    let mut strides = vec![innermost.clone(); sizes.len()];
    for dim in (1..sizes.len()).rev() {
        strides[dim - 1] = multiply(writer, &strides[dim], &sizes[dim])?;
    }
    Ok(strides)
}

/// `if index == number { yes } else { no }`.
pub(super) fn if_equal(
    writer: &mut Writer<'_, '_>,
    (index, number): (&Operand, i64),
    yes: &Operand,
    no: &Operand,
) -> Result<Operand> {
    if let Some(index) = known(index) {
        return Ok(if index == number { yes } else { no }.clone());
    }
    let is_equal = writer.instruction("i1", format_args!("icmp eq {index}, {number}"))?;
    writer.instruction("i64", format_args!("select {is_equal}, {yes}, {no}"))
}

/// The elements of a list such as `[%n, 4]`, from its two halves.
pub(super) fn list<'a, 'c>(
    writer: &mut Writer<'a, 'c>,
    constants: Attribute<'c>,
    values: impl Iterator<Item = Value<'a, 'c>>,
) -> Result<Vec<Operand>> {
    let element = |index| match index {
        Index::Static(number) => Ok(constant(number)),
        Index::Dynamic(value) => writer.value(value),
    };
    merge(constants, values).map(element).collect()
}

/// The sizes of `shape`, with `values` for its gaps. The verifier has counted those.
pub(super) fn sizes<'a, 'c>(
    writer: &mut Writer<'a, 'c>,
    shape: &[i64],
    values: impl IntoIterator<Item = Value<'a, 'c>>,
) -> Result<Vec<Operand>> {
    let mut values = writer.values(values)?.into_iter();
    Ok(shape.iter().filter_map(|&size| unless_dynamic(size).or_else(|| values.next())).collect())
}
