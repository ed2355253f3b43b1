//! Dense arrays.

use super::not_a;
use super::numbers::{Number, check_layout, flags, number_at, stored_bytes};
use crate::ffi::*;
use crate::{Attribute, DenseArray, Type, c_api};

fn array(attribute: Attribute<'_>) -> Outcome<DenseArray<'_>> {
    attribute.as_dense_array().ok_or_else(|| not_a("a dense array", &attribute))
}

fn array_element_type(attribute: Attribute<'_>) -> Option<Type<'_>> {
    attribute.as_dense_array().map(DenseArray::element_type)
}

fn array_element<N: Number>(attribute: Attribute<'_>, position: isize) -> Outcome<N> {
    let array = array(attribute)?;
    check_layout::<N>(array.element_type())?;
    nth(position, array.len(), |index| number_at(array.element_type(), array.bytes(), index))
}

c_api!(
    /// How many elements a dense array has.
    fn mlirDenseArrayGetNumElements(attr: MlirAttribute) -> isize {
        array(attr.get()?)?.len()
    }

    /// Whether an attribute is `array<i1: ..>`.
    fn mlirAttributeIsADenseBoolArray(attr: MlirAttribute) -> bool {
        array_element_type(attr.get()?).is_some_and(Type::is_i1)
    }

    /// `array<i1: values>`.
    fn mlirDenseBoolArrayGet(ctx: MlirContext, size: isize, values: *const i32) -> MlirAttribute {
        Attribute::dense_array(Type::i1(ctx.get()?), &flags(items(values, size)?))?
    }

    /// One of the elements of `array<i1: ..>`.
    fn mlirDenseBoolArrayGetElement(attr: MlirAttribute, pos: isize) -> bool {
        array_element::<u8>(attr.get()?, pos)? != 0
    }

    /// Whether an attribute is `array<i8: ..>`.
    fn mlirAttributeIsADenseI8Array(attr: MlirAttribute) -> bool {
        array_element_type(attr.get()?).and_then(Type::signless_width) == Some(8)
    }

    /// `array<i8: values>`.
    fn mlirDenseI8ArrayGet(ctx: MlirContext, size: isize, values: *const i8) -> MlirAttribute {
        Attribute::dense_array(Type::integer(ctx.get()?, 8)?, &stored_bytes(items(values, size)?))?
    }

    /// One of the elements of `array<i8: ..>`.
    fn mlirDenseI8ArrayGetElement(attr: MlirAttribute, pos: isize) -> i8 {
        array_element::<i8>(attr.get()?, pos)?
    }

    /// Whether an attribute is `array<i16: ..>`.
    fn mlirAttributeIsADenseI16Array(attr: MlirAttribute) -> bool {
        array_element_type(attr.get()?).and_then(Type::signless_width) == Some(16)
    }

    /// `array<i16: values>`.
    fn mlirDenseI16ArrayGet(ctx: MlirContext, size: isize, values: *const i16) -> MlirAttribute {
        Attribute::dense_array(Type::integer(ctx.get()?, 16)?, &stored_bytes(items(values, size)?))?
    }

    /// One of the elements of `array<i16: ..>`.
    fn mlirDenseI16ArrayGetElement(attr: MlirAttribute, pos: isize) -> i16 {
        array_element::<i16>(attr.get()?, pos)?
    }

    /// Whether an attribute is `array<i32: ..>`.
    fn mlirAttributeIsADenseI32Array(attr: MlirAttribute) -> bool {
        array_element_type(attr.get()?).and_then(Type::signless_width) == Some(32)
    }

    /// `array<i32: values>`.
    fn mlirDenseI32ArrayGet(ctx: MlirContext, size: isize, values: *const i32) -> MlirAttribute {
        Attribute::dense_array(Type::integer(ctx.get()?, 32)?, &stored_bytes(items(values, size)?))?
    }

    /// One of the elements of `array<i32: ..>`.
    fn mlirDenseI32ArrayGetElement(attr: MlirAttribute, pos: isize) -> i32 {
        array_element::<i32>(attr.get()?, pos)?
    }

    /// Whether an attribute is `array<i64: ..>`.
    fn mlirAttributeIsADenseI64Array(attr: MlirAttribute) -> bool {
        array_element_type(attr.get()?).and_then(Type::signless_width) == Some(64)
    }

    /// `array<i64: values>`.
    fn mlirDenseI64ArrayGet(ctx: MlirContext, size: isize, values: *const i64) -> MlirAttribute {
        Attribute::dense_array(Type::integer(ctx.get()?, 64)?, &stored_bytes(items(values, size)?))?
    }

    /// One of the elements of `array<i64: ..>`.
    fn mlirDenseI64ArrayGetElement(attr: MlirAttribute, pos: isize) -> i64 {
        array_element::<i64>(attr.get()?, pos)?
    }

    /// Whether an attribute is `array<f32: ..>`.
    fn mlirAttributeIsADenseF32Array(attr: MlirAttribute) -> bool {
        array_element_type(attr.get()?).and_then(Type::float_format)
            == Some(crate::FloatFormat::F32)
    }

    /// `array<f32: values>`.
    fn mlirDenseF32ArrayGet(ctx: MlirContext, size: isize, values: *const f32) -> MlirAttribute {
        Attribute::dense_array(Type::f32(ctx.get()?), &stored_bytes(items(values, size)?))?
    }

    /// One of the elements of `array<f32: ..>`.
    fn mlirDenseF32ArrayGetElement(attr: MlirAttribute, pos: isize) -> f32 {
        array_element::<f32>(attr.get()?, pos)?
    }

    /// Whether an attribute is `array<f64: ..>`.
    fn mlirAttributeIsADenseF64Array(attr: MlirAttribute) -> bool {
        array_element_type(attr.get()?).and_then(Type::float_format)
            == Some(crate::FloatFormat::F64)
    }

    /// `array<f64: values>`.
    fn mlirDenseF64ArrayGet(ctx: MlirContext, size: isize, values: *const f64) -> MlirAttribute {
        Attribute::dense_array(Type::f64(ctx.get()?), &stored_bytes(items(values, size)?))?
    }

    /// One of the elements of `array<f64: ..>`.
    fn mlirDenseF64ArrayGetElement(attr: MlirAttribute, pos: isize) -> f64 {
        array_element::<f64>(attr.get()?, pos)?
    }
);
