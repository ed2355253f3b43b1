//! Dense elements.

use std::ffi::c_void;

use super::not_a;
use super::numbers::{Number, check_layout, flags, number_at};
use crate::ffi::*;
use crate::{Attribute, AttributeKind, DenseElements, c_api};

fn dense(attribute: Attribute<'_>) -> Outcome<DenseElements<'_>> {
    attribute.as_dense().ok_or_else(|| not_a("dense elements that are numbers", &attribute))
}

unsafe fn dense_from<N: Number>(
    ty: MlirType,
    count: isize,
    first: *const N,
) -> Outcome<Attribute<'static>> {
    // SAFETY: the C API's contract.
    let (ty, numbers) = unsafe { (ty.get()?, items(first, count)?) };
    Ok(Attribute::dense_from_slice(ty, numbers)?)
}

fn dense_element<N: Number>(attribute: Attribute<'_>, position: isize) -> Outcome<N> {
    let dense = dense(attribute)?;
    let (element, count) = (dense.element_type(), dense.len() as usize);
    check_layout::<N>(element)?;
    let stored = |index| if dense.is_splat() && index < count { 0 } else { index };
    nth(position, count, |index| number_at(element, dense.bytes(), stored(index)))
}

fn splat_element<N: Number>(attribute: Attribute<'_>) -> Outcome<N> {
    match dense(attribute)?.is_splat() {
        true => dense_element(attribute, 0),
        false => Err(not_a("a splat of a number", &attribute)),
    }
}

c_api!(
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
        let count =
            attribute.ty().and_then(|ty| i64::try_from(ty.as_shaped()?.element_count()?).ok());
        count
            .ok_or_else(|| not_a("an attribute with a countable number of elements", &attribute))?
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
        Attribute::dense_from_packed_bytes(
            shapedType.get()?,
            items(rawBuffer.cast(), rawBufferSize as isize)?,
        )?
    }

    /// Dense elements that are all the same.
    fn mlirDenseElementsAttrSplatGet(
        shapedType: MlirType,
        element: MlirAttribute,
    ) -> MlirAttribute {
        Attribute::dense(shapedType.get()?, &[element.get()?])?
    }

    /// Whether all dense elements are the same.
    fn mlirDenseElementsAttrIsSplat(attr: MlirAttribute) -> bool {
        match attr.get()?.kind() {
            AttributeKind::DenseStrings { strings, .. } => strings.len() == 1,
            _ => dense(attr.get()?)?.is_splat(),
        }
    }

    /// The number or string that all dense elements are.
    fn mlirDenseElementsAttrGetSplatValue(attr: MlirAttribute) -> MlirAttribute {
        let attribute = attr.get()?;
        match attribute.kind() {
            AttributeKind::Dense(dense) if dense.is_splat() => dense.get(0),
            AttributeKind::DenseStrings { ty, strings: [only] } => {
                Some(Attribute::typed_string(only, ty.element_or_self())?)
            }
            _ => return Err(not_a("a splat", &attribute)),
        }
    }

    /// Dense elements of `i1`.
    fn mlirDenseElementsAttrBoolGet(
        shapedType: MlirType,
        numElements: isize,
        elements: *const i32,
    ) -> MlirAttribute {
        dense_from(shapedType, numElements, flags(items(elements, numElements)?).as_ptr())?
    }

    /// One of the dense elements of `i1`, in row-major order.
    fn mlirDenseElementsAttrGetBoolValue(attr: MlirAttribute, pos: isize) -> bool {
        dense_element::<u8>(attr.get()?, pos)? != 0
    }

    /// Dense elements of 8-bit integers.
    fn mlirDenseElementsAttrInt8Get(
        shapedType: MlirType,
        numElements: isize,
        elements: *const i8,
    ) -> MlirAttribute {
        dense_from(shapedType, numElements, elements)?
    }

    /// One of the dense elements of 8-bit integers, in row-major order.
    fn mlirDenseElementsAttrGetInt8Value(attr: MlirAttribute, pos: isize) -> i8 {
        dense_element::<i8>(attr.get()?, pos)?
    }

    /// Dense elements of 8-bit unsigned integers.
    fn mlirDenseElementsAttrUInt8Get(
        shapedType: MlirType,
        numElements: isize,
        elements: *const u8,
    ) -> MlirAttribute {
        dense_from(shapedType, numElements, elements)?
    }

    /// One of the dense elements of 8-bit unsigned integers, in row-major order.
    fn mlirDenseElementsAttrGetUInt8Value(attr: MlirAttribute, pos: isize) -> u8 {
        dense_element::<u8>(attr.get()?, pos)?
    }

    /// Dense elements of 16-bit integers.
    fn mlirDenseElementsAttrInt16Get(
        shapedType: MlirType,
        numElements: isize,
        elements: *const i16,
    ) -> MlirAttribute {
        dense_from(shapedType, numElements, elements)?
    }

    /// One of the dense elements of 16-bit integers, in row-major order.
    fn mlirDenseElementsAttrGetInt16Value(attr: MlirAttribute, pos: isize) -> i16 {
        dense_element::<i16>(attr.get()?, pos)?
    }

    /// Dense elements of 16-bit unsigned integers.
    fn mlirDenseElementsAttrUInt16Get(
        shapedType: MlirType,
        numElements: isize,
        elements: *const u16,
    ) -> MlirAttribute {
        dense_from(shapedType, numElements, elements)?
    }

    /// One of the dense elements of 16-bit unsigned integers, in row-major order.
    fn mlirDenseElementsAttrGetUInt16Value(attr: MlirAttribute, pos: isize) -> u16 {
        dense_element::<u16>(attr.get()?, pos)?
    }

    /// Dense elements of 32-bit integers.
    fn mlirDenseElementsAttrInt32Get(
        shapedType: MlirType,
        numElements: isize,
        elements: *const i32,
    ) -> MlirAttribute {
        dense_from(shapedType, numElements, elements)?
    }

    /// One of the dense elements of 32-bit integers, in row-major order.
    fn mlirDenseElementsAttrGetInt32Value(attr: MlirAttribute, pos: isize) -> i32 {
        dense_element::<i32>(attr.get()?, pos)?
    }

    /// Dense elements of 32-bit unsigned integers.
    fn mlirDenseElementsAttrUInt32Get(
        shapedType: MlirType,
        numElements: isize,
        elements: *const u32,
    ) -> MlirAttribute {
        dense_from(shapedType, numElements, elements)?
    }

    /// One of the dense elements of 32-bit unsigned integers, in row-major order.
    fn mlirDenseElementsAttrGetUInt32Value(attr: MlirAttribute, pos: isize) -> u32 {
        dense_element::<u32>(attr.get()?, pos)?
    }

    /// Dense elements of 64-bit integers.
    fn mlirDenseElementsAttrInt64Get(
        shapedType: MlirType,
        numElements: isize,
        elements: *const i64,
    ) -> MlirAttribute {
        dense_from(shapedType, numElements, elements)?
    }

    /// One of the dense elements of 64-bit integers, in row-major order.
    fn mlirDenseElementsAttrGetInt64Value(attr: MlirAttribute, pos: isize) -> i64 {
        dense_element::<i64>(attr.get()?, pos)?
    }

    /// Dense elements of 64-bit unsigned integers.
    fn mlirDenseElementsAttrUInt64Get(
        shapedType: MlirType,
        numElements: isize,
        elements: *const u64,
    ) -> MlirAttribute {
        dense_from(shapedType, numElements, elements)?
    }

    /// One of the dense elements of 64-bit unsigned integers, in row-major order.
    fn mlirDenseElementsAttrGetUInt64Value(attr: MlirAttribute, pos: isize) -> u64 {
        dense_element::<u64>(attr.get()?, pos)?
    }

    /// Dense elements of `f32`.
    fn mlirDenseElementsAttrFloatGet(
        shapedType: MlirType,
        numElements: isize,
        elements: *const f32,
    ) -> MlirAttribute {
        dense_from(shapedType, numElements, elements)?
    }

    /// One of the dense elements of `f32`, in row-major order.
    fn mlirDenseElementsAttrGetFloatValue(attr: MlirAttribute, pos: isize) -> f32 {
        dense_element::<f32>(attr.get()?, pos)?
    }

    /// Dense elements of `f64`.
    fn mlirDenseElementsAttrDoubleGet(
        shapedType: MlirType,
        numElements: isize,
        elements: *const f64,
    ) -> MlirAttribute {
        dense_from(shapedType, numElements, elements)?
    }

    /// One of the dense elements of `f64`, in row-major order.
    fn mlirDenseElementsAttrGetDoubleValue(attr: MlirAttribute, pos: isize) -> f64 {
        dense_element::<f64>(attr.get()?, pos)?
    }

    /// Dense elements of `i1` that are all the same.
    fn mlirDenseElementsAttrBoolSplatGet(shapedType: MlirType, element: bool) -> MlirAttribute {
        dense_from(shapedType, 1, &u8::from(element))?
    }

    /// What all the dense elements of `i1` are.
    fn mlirDenseElementsAttrGetBoolSplatValue(attr: MlirAttribute) -> i32 {
        i32::from(splat_element::<u8>(attr.get()?)? != 0)
    }

    /// Dense elements of 8-bit integers that are all the same.
    fn mlirDenseElementsAttrInt8SplatGet(shapedType: MlirType, element: i8) -> MlirAttribute {
        dense_from(shapedType, 1, &element)?
    }

    /// What all the dense elements of 8-bit integers are.
    fn mlirDenseElementsAttrGetInt8SplatValue(attr: MlirAttribute) -> i8 {
        splat_element::<i8>(attr.get()?)?
    }

    /// Dense elements of 8-bit unsigned integers that are all the same.
    fn mlirDenseElementsAttrUInt8SplatGet(shapedType: MlirType, element: u8) -> MlirAttribute {
        dense_from(shapedType, 1, &element)?
    }

    /// What all the dense elements of 8-bit unsigned integers are.
    fn mlirDenseElementsAttrGetUInt8SplatValue(attr: MlirAttribute) -> u8 {
        splat_element::<u8>(attr.get()?)?
    }

    /// Dense elements of 32-bit integers that are all the same.
    fn mlirDenseElementsAttrInt32SplatGet(shapedType: MlirType, element: i32) -> MlirAttribute {
        dense_from(shapedType, 1, &element)?
    }

    /// What all the dense elements of 32-bit integers are.
    fn mlirDenseElementsAttrGetInt32SplatValue(attr: MlirAttribute) -> i32 {
        splat_element::<i32>(attr.get()?)?
    }

    /// Dense elements of 32-bit unsigned integers that are all the same.
    fn mlirDenseElementsAttrUInt32SplatGet(shapedType: MlirType, element: u32) -> MlirAttribute {
        dense_from(shapedType, 1, &element)?
    }

    /// What all the dense elements of 32-bit unsigned integers are.
    fn mlirDenseElementsAttrGetUInt32SplatValue(attr: MlirAttribute) -> u32 {
        splat_element::<u32>(attr.get()?)?
    }

    /// Dense elements of 64-bit integers that are all the same.
    fn mlirDenseElementsAttrInt64SplatGet(shapedType: MlirType, element: i64) -> MlirAttribute {
        dense_from(shapedType, 1, &element)?
    }

    /// What all the dense elements of 64-bit integers are.
    fn mlirDenseElementsAttrGetInt64SplatValue(attr: MlirAttribute) -> i64 {
        splat_element::<i64>(attr.get()?)?
    }

    /// Dense elements of 64-bit unsigned integers that are all the same.
    fn mlirDenseElementsAttrUInt64SplatGet(shapedType: MlirType, element: u64) -> MlirAttribute {
        dense_from(shapedType, 1, &element)?
    }

    /// What all the dense elements of 64-bit unsigned integers are.
    fn mlirDenseElementsAttrGetUInt64SplatValue(attr: MlirAttribute) -> u64 {
        splat_element::<u64>(attr.get()?)?
    }

    /// Dense elements of `f32` that are all the same.
    fn mlirDenseElementsAttrFloatSplatGet(shapedType: MlirType, element: f32) -> MlirAttribute {
        dense_from(shapedType, 1, &element)?
    }

    /// What all the dense elements of `f32` are.
    fn mlirDenseElementsAttrGetFloatSplatValue(attr: MlirAttribute) -> f32 {
        splat_element::<f32>(attr.get()?)?
    }

    /// Dense elements of `f64` that are all the same.
    fn mlirDenseElementsAttrDoubleSplatGet(shapedType: MlirType, element: f64) -> MlirAttribute {
        dense_from(shapedType, 1, &element)?
    }

    /// What all the dense elements of `f64` are.
    fn mlirDenseElementsAttrGetDoubleSplatValue(attr: MlirAttribute) -> f64 {
        splat_element::<f64>(attr.get()?)?
    }
);
