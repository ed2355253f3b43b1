//! Dense arrays and dense elements.

use std::ffi::c_void;

use super::{not_a, parts};
use crate::ffi::*;
use crate::{Attribute, AttributeKind, DenseArray, DenseElements, Type, c_api};

/// Numbers as the bytes that the IR stores.
unsafe fn bytes_of<'a, Number>(first: *const Number, count: isize) -> Outcome<&'a [u8]> {
    // SAFETY: the C API's contract, and a number has no padding.
    unsafe { items(first.cast(), size_of_val(items(first, count)?) as isize) }
}

/// C's `int` booleans as the bytes that the IR stores.
fn flags(values: &[i32]) -> Vec<u8> {
    values.iter().map(|&value| u8::from(value != 0)).collect()
}

fn check_size(element: Type<'_>, size: usize) -> Outcome {
    match element.storage_size() == Some(size) {
        true => Ok(()),
        false => Err(not_a(&format!("elements of {size} bytes"), &element)),
    }
}

fn array(attribute: Attribute<'_>) -> Outcome<DenseArray<'_>> {
    attribute.as_dense_array().ok_or_else(|| not_a("a dense array", &attribute))
}

fn array_element_type(attribute: Attribute<'_>) -> Option<Type<'_>> {
    attribute.as_dense_array().map(DenseArray::element_type)
}

fn array_element<const SIZE: usize>(attribute: Attribute<'_>, position: isize) -> Outcome<[u8; SIZE]> {
    let array = array(attribute)?;
    check_size(array.element_type(), SIZE)?;
    item_at(array.bytes().as_chunks().0, position)
}

fn dense(attribute: Attribute<'_>) -> Outcome<DenseElements<'_>> {
    attribute.as_dense().ok_or_else(|| not_a("dense elements that are numbers", &attribute))
}

unsafe fn dense_from<Number>(ty: MlirType, count: isize, first: *const Number) -> Outcome<Attribute<'static>> {
    // SAFETY: the C API's contract.
    let (ty, bytes) = unsafe { (ty.get()?, bytes_of(first, count)?) };
    check_size(ty.element_or_self(), size_of::<Number>())?;
    Ok(Attribute::dense_from_bytes(ty, bytes)?)
}

fn dense_element<const SIZE: usize>(attribute: Attribute<'_>, position: isize) -> Outcome<[u8; SIZE]> {
    let dense = dense(attribute)?;
    check_size(dense.element_type(), SIZE)?;
    let (stored, count) = (dense.bytes().as_chunks().0, dense.len() as usize);
    nth(position, count, |index| stored.get(if dense.is_splat() && index < count { 0 } else { index }).copied())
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
        array_element(attr.get()?, pos)? != [0]
    }

    /// Whether an attribute is `array<i8: ..>`.
    fn mlirAttributeIsADenseI8Array(attr: MlirAttribute) -> bool {
        array_element_type(attr.get()?).and_then(Type::signless_width) == Some(8)
    }

    /// `array<i8: values>`.
    fn mlirDenseI8ArrayGet(ctx: MlirContext, size: isize, values: *const i8) -> MlirAttribute {
        Attribute::dense_array(Type::integer(ctx.get()?, 8)?, bytes_of(values, size)?)?
    }

    /// One of the elements of `array<i8: ..>`.
    fn mlirDenseI8ArrayGetElement(attr: MlirAttribute, pos: isize) -> i8 {
        i8::from_le_bytes(array_element(attr.get()?, pos)?)
    }

    /// Whether an attribute is `array<i16: ..>`.
    fn mlirAttributeIsADenseI16Array(attr: MlirAttribute) -> bool {
        array_element_type(attr.get()?).and_then(Type::signless_width) == Some(16)
    }

    /// `array<i16: values>`.
    fn mlirDenseI16ArrayGet(ctx: MlirContext, size: isize, values: *const i16) -> MlirAttribute {
        Attribute::dense_array(Type::integer(ctx.get()?, 16)?, bytes_of(values, size)?)?
    }

    /// One of the elements of `array<i16: ..>`.
    fn mlirDenseI16ArrayGetElement(attr: MlirAttribute, pos: isize) -> i16 {
        i16::from_le_bytes(array_element(attr.get()?, pos)?)
    }

    /// Whether an attribute is `array<i32: ..>`.
    fn mlirAttributeIsADenseI32Array(attr: MlirAttribute) -> bool {
        array_element_type(attr.get()?).and_then(Type::signless_width) == Some(32)
    }

    /// `array<i32: values>`.
    fn mlirDenseI32ArrayGet(ctx: MlirContext, size: isize, values: *const i32) -> MlirAttribute {
        Attribute::dense_array(Type::integer(ctx.get()?, 32)?, bytes_of(values, size)?)?
    }

    /// One of the elements of `array<i32: ..>`.
    fn mlirDenseI32ArrayGetElement(attr: MlirAttribute, pos: isize) -> i32 {
        i32::from_le_bytes(array_element(attr.get()?, pos)?)
    }

    /// Whether an attribute is `array<i64: ..>`.
    fn mlirAttributeIsADenseI64Array(attr: MlirAttribute) -> bool {
        array_element_type(attr.get()?).and_then(Type::signless_width) == Some(64)
    }

    /// `array<i64: values>`.
    fn mlirDenseI64ArrayGet(ctx: MlirContext, size: isize, values: *const i64) -> MlirAttribute {
        Attribute::dense_array(Type::integer(ctx.get()?, 64)?, bytes_of(values, size)?)?
    }

    /// One of the elements of `array<i64: ..>`.
    fn mlirDenseI64ArrayGetElement(attr: MlirAttribute, pos: isize) -> i64 {
        i64::from_le_bytes(array_element(attr.get()?, pos)?)
    }

    /// Whether an attribute is `array<f32: ..>`.
    fn mlirAttributeIsADenseF32Array(attr: MlirAttribute) -> bool {
        array_element_type(attr.get()?).and_then(Type::float_format) == Some(crate::FloatFormat::F32)
    }

    /// `array<f32: values>`.
    fn mlirDenseF32ArrayGet(ctx: MlirContext, size: isize, values: *const f32) -> MlirAttribute {
        Attribute::dense_array(Type::f32(ctx.get()?), bytes_of(values, size)?)?
    }

    /// One of the elements of `array<f32: ..>`.
    fn mlirDenseF32ArrayGetElement(attr: MlirAttribute, pos: isize) -> f32 {
        f32::from_le_bytes(array_element(attr.get()?, pos)?)
    }

    /// Whether an attribute is `array<f64: ..>`.
    fn mlirAttributeIsADenseF64Array(attr: MlirAttribute) -> bool {
        array_element_type(attr.get()?).and_then(Type::float_format) == Some(crate::FloatFormat::F64)
    }

    /// `array<f64: values>`.
    fn mlirDenseF64ArrayGet(ctx: MlirContext, size: isize, values: *const f64) -> MlirAttribute {
        Attribute::dense_array(Type::f64(ctx.get()?), bytes_of(values, size)?)?
    }

    /// One of the elements of `array<f64: ..>`.
    fn mlirDenseF64ArrayGetElement(attr: MlirAttribute, pos: isize) -> f64 {
        f64::from_le_bytes(array_element(attr.get()?, pos)?)
    }

    /// Whether an attribute is `dense<..>`.
    fn mlirAttributeIsADenseElements(attr: MlirAttribute) -> bool {
        matches!(attr.get()?.kind(), AttributeKind::Dense(_) | AttributeKind::DenseStrings { .. })
    }

    /// Whether an attribute is `dense<..>` of integers or indices.
    fn mlirAttributeIsADenseIntElements(attr: MlirAttribute) -> bool {
        attr.get()?.as_dense().is_some_and(|dense| dense.element_type().integer_layout().is_some())
    }

    /// Whether an attribute is `dense<..>` of floating-point numbers.
    fn mlirAttributeIsADenseFPElements(attr: MlirAttribute) -> bool {
        attr.get()?.as_dense().is_some_and(|dense| dense.element_type().is_float())
    }

    /// How many elements the type of a dense, sparse or resource attribute has.
    fn mlirElementsAttrGetNumElements(attr: MlirAttribute) -> i64 {
        let attribute = attr.get()?;
        let count = attribute.ty().and_then(|ty| i64::try_from(ty.as_shaped()?.element_count()?).ok());
        count.ok_or_else(|| not_a("an attribute with a countable number of elements", &attribute))?
    }

    /// `dense<elements> : shapedType`, from all the elements or from one for a splat.
    fn mlirDenseElementsAttrGet(
        shapedType: MlirType,
        numElements: isize,
        elements: *const MlirAttribute,
    ) -> MlirAttribute {
        Attribute::dense(shapedType.get()?, &each(elements, numElements)?)?
    }

    /// Dense elements from their little-endian bytes, with `i1` packed eight to a byte.
    fn mlirDenseElementsAttrRawBufferGet(
        shapedType: MlirType,
        rawBufferSize: usize,
        rawBuffer: *const c_void,
    ) -> MlirAttribute {
        Attribute::dense_from_packed_bytes(shapedType.get()?, items(rawBuffer.cast(), rawBufferSize as isize)?)?
    }

    /// Dense elements that are all the same.
    fn mlirDenseElementsAttrSplatGet(shapedType: MlirType, element: MlirAttribute) -> MlirAttribute {
        Attribute::dense(shapedType.get()?, &[element.get()?])?
    }

    /// Whether all dense elements are the same.
    fn mlirDenseElementsAttrIsSplat(attr: MlirAttribute) -> bool {
        match attr.get()?.kind() {
            AttributeKind::DenseStrings { strings, .. } => strings.len() == 1,
            _ => dense(attr.get()?)?.is_splat(),
        }
    }

    /// The number that all dense elements are.
    fn mlirDenseElementsAttrGetSplatValue(attr: MlirAttribute) -> MlirAttribute {
        parts!(attr, "a splat of a number", AttributeKind::Dense(dense) if dense.is_splat() => dense.get(0))
    }

    /// Dense elements of `i1`.
    fn mlirDenseElementsAttrBoolGet(shapedType: MlirType, numElements: isize, elements: *const i32) -> MlirAttribute {
        dense_from(shapedType, numElements, flags(items(elements, numElements)?).as_ptr())?
    }

    /// One of the dense elements of `i1`, in row-major order.
    fn mlirDenseElementsAttrGetBoolValue(attr: MlirAttribute, pos: isize) -> bool {
        dense_element(attr.get()?, pos)? != [0]
    }

    /// Dense elements of 8-bit integers.
    fn mlirDenseElementsAttrInt8Get(shapedType: MlirType, numElements: isize, elements: *const i8) -> MlirAttribute {
        dense_from(shapedType, numElements, elements)?
    }

    /// One of the dense elements of 8-bit integers, in row-major order.
    fn mlirDenseElementsAttrGetInt8Value(attr: MlirAttribute, pos: isize) -> i8 {
        i8::from_le_bytes(dense_element(attr.get()?, pos)?)
    }

    /// Dense elements of 8-bit unsigned integers.
    fn mlirDenseElementsAttrUInt8Get(shapedType: MlirType, numElements: isize, elements: *const u8) -> MlirAttribute {
        dense_from(shapedType, numElements, elements)?
    }

    /// One of the dense elements of 8-bit unsigned integers, in row-major order.
    fn mlirDenseElementsAttrGetUInt8Value(attr: MlirAttribute, pos: isize) -> u8 {
        u8::from_le_bytes(dense_element(attr.get()?, pos)?)
    }

    /// Dense elements of 16-bit integers.
    fn mlirDenseElementsAttrInt16Get(shapedType: MlirType, numElements: isize, elements: *const i16) -> MlirAttribute {
        dense_from(shapedType, numElements, elements)?
    }

    /// One of the dense elements of 16-bit integers, in row-major order.
    fn mlirDenseElementsAttrGetInt16Value(attr: MlirAttribute, pos: isize) -> i16 {
        i16::from_le_bytes(dense_element(attr.get()?, pos)?)
    }

    /// Dense elements of 16-bit unsigned integers.
    fn mlirDenseElementsAttrUInt16Get(shapedType: MlirType, numElements: isize, elements: *const u16) -> MlirAttribute {
        dense_from(shapedType, numElements, elements)?
    }

    /// One of the dense elements of 16-bit unsigned integers, in row-major order.
    fn mlirDenseElementsAttrGetUInt16Value(attr: MlirAttribute, pos: isize) -> u16 {
        u16::from_le_bytes(dense_element(attr.get()?, pos)?)
    }

    /// Dense elements of 32-bit integers.
    fn mlirDenseElementsAttrInt32Get(shapedType: MlirType, numElements: isize, elements: *const i32) -> MlirAttribute {
        dense_from(shapedType, numElements, elements)?
    }

    /// One of the dense elements of 32-bit integers, in row-major order.
    fn mlirDenseElementsAttrGetInt32Value(attr: MlirAttribute, pos: isize) -> i32 {
        i32::from_le_bytes(dense_element(attr.get()?, pos)?)
    }

    /// Dense elements of 32-bit unsigned integers.
    fn mlirDenseElementsAttrUInt32Get(shapedType: MlirType, numElements: isize, elements: *const u32) -> MlirAttribute {
        dense_from(shapedType, numElements, elements)?
    }

    /// One of the dense elements of 32-bit unsigned integers, in row-major order.
    fn mlirDenseElementsAttrGetUInt32Value(attr: MlirAttribute, pos: isize) -> u32 {
        u32::from_le_bytes(dense_element(attr.get()?, pos)?)
    }

    /// Dense elements of 64-bit integers.
    fn mlirDenseElementsAttrInt64Get(shapedType: MlirType, numElements: isize, elements: *const i64) -> MlirAttribute {
        dense_from(shapedType, numElements, elements)?
    }

    /// One of the dense elements of 64-bit integers, in row-major order.
    fn mlirDenseElementsAttrGetInt64Value(attr: MlirAttribute, pos: isize) -> i64 {
        i64::from_le_bytes(dense_element(attr.get()?, pos)?)
    }

    /// Dense elements of 64-bit unsigned integers.
    fn mlirDenseElementsAttrUInt64Get(shapedType: MlirType, numElements: isize, elements: *const u64) -> MlirAttribute {
        dense_from(shapedType, numElements, elements)?
    }

    /// One of the dense elements of 64-bit unsigned integers, in row-major order.
    fn mlirDenseElementsAttrGetUInt64Value(attr: MlirAttribute, pos: isize) -> u64 {
        u64::from_le_bytes(dense_element(attr.get()?, pos)?)
    }

    /// Dense elements of `f32`.
    fn mlirDenseElementsAttrFloatGet(shapedType: MlirType, numElements: isize, elements: *const f32) -> MlirAttribute {
        dense_from(shapedType, numElements, elements)?
    }

    /// One of the dense elements of `f32`, in row-major order.
    fn mlirDenseElementsAttrGetFloatValue(attr: MlirAttribute, pos: isize) -> f32 {
        f32::from_le_bytes(dense_element(attr.get()?, pos)?)
    }

    /// Dense elements of `f64`.
    fn mlirDenseElementsAttrDoubleGet(shapedType: MlirType, numElements: isize, elements: *const f64) -> MlirAttribute {
        dense_from(shapedType, numElements, elements)?
    }

    /// One of the dense elements of `f64`, in row-major order.
    fn mlirDenseElementsAttrGetDoubleValue(attr: MlirAttribute, pos: isize) -> f64 {
        f64::from_le_bytes(dense_element(attr.get()?, pos)?)
    }
);
