//! Constants of many elements: dense arrays, and dense and sparse elements.
//!
//! Numbers are stored in row-major order, little-endian, each in the fewest whole bytes that hold
//! its type (one for `i1`), with the spare bits clear. A complex number is its two parts in turn.

use std::borrow::Cow;
use std::slice::ChunksExact;

use num_bigint::{BigInt, Sign};

use super::{Attribute, AttributeKind, IntegerValue, StringAttr};
use crate::core::dialect::BUILTIN;
use crate::ir::uniquer::ensure;
use crate::ir::{FloatValue, Opaque, Type, TypeKind};
use crate::{Context, Error, Result};

/// Numbers in more dimensions than this print in hexadecimal, and not between as many brackets.
pub(crate) const MAX_LISTED_RANK: usize = 64;

/// The contents of `array<i32: 1, 2>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DenseArray<'c> {
    element: Type<'c>,
    pub(super) bytes: &'c [u8],
}

impl<'c> DenseArray<'c> {
    /// The type of the elements.
    pub fn element_type(self) -> Type<'c> {
        self.element
    }

    /// The elements, little-endian, [`Type::storage_size`] bytes each.
    pub fn bytes(self) -> &'c [u8] {
        self.bytes
    }

    /// The number of elements.
    pub fn len(self) -> usize {
        self.chunks().len()
    }

    /// Whether there are no elements.
    pub fn is_empty(self) -> bool {
        self.bytes.is_empty()
    }

    /// The element at `index`, as an integer or floating-point attribute.
    pub fn get(self, index: usize) -> Option<Attribute<'c>> {
        element_from_bytes(self.element, self.chunks().nth(index)?).ok()
    }

    /// The elements, read as signed, if they are integers of up to 64 bits.
    pub fn integers(self) -> Option<impl ExactSizeIterator<Item = i64> + Clone + 'c> {
        let (width, _) = self.element.integer_layout().filter(|&(width, _)| width <= 64)?;
        Some(self.chunks().map(move |bytes| read_signed(bytes, width)))
    }

    pub(in crate::ir) fn chunks(self) -> ChunksExact<'c, u8> {
        self.bytes.chunks_exact(self.element.storage_size().unwrap_or(1))
    }
}

/// The contents of `dense<[1, 2]> : tensor<2xi32>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DenseElements<'c> {
    ty: Type<'c>,
    pub(super) bytes: &'c [u8],
}

impl<'c> DenseElements<'c> {
    /// The shaped type.
    pub fn ty(self) -> Type<'c> {
        self.ty
    }

    /// The type of the elements.
    pub fn element_type(self) -> Type<'c> {
        self.ty.element_or_self()
    }

    /// The elements, little-endian, [`Type::storage_size`] bytes each. A splat stores only one.
    pub fn bytes(self) -> &'c [u8] {
        self.bytes
    }

    /// Whether every element is the same.
    pub fn is_splat(self) -> bool {
        Some(self.bytes.len()) == self.element_type().storage_size()
    }

    /// The number of elements, up to `u64::MAX`.
    pub fn len(self) -> u64 {
        self.ty.as_shaped().and_then(|shaped| shaped.element_count()).unwrap_or(u64::MAX)
    }

    /// Whether there are no elements.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The element at a row-major `index`: an integer or floating-point attribute, or for a complex
    /// number an array of two.
    pub fn get(self, index: u64) -> Option<Attribute<'c>> {
        element_from_bytes(self.element_type(), self.element_bytes(index)?).ok()
    }

    pub(super) fn element_bytes(self, index: u64) -> Option<&'c [u8]> {
        if self.is_splat() {
            return (index < self.len()).then_some(self.bytes);
        }
        self.bytes.chunks_exact(self.element_type().storage_size()?).nth(index.try_into().ok()?)
    }
}

impl Type<'_> {
    /// The bytes that one element of this type takes in a dense attribute, if it is an integer,
    /// index, floating-point or complex type.
    #[inline]
    pub fn storage_size(self) -> Option<usize> {
        match self.kind() {
            TypeKind::Complex(part) => Some(2 * part.storage_size()?),
            _ => Some(self.bit_width()?.div_ceil(8).max(1) as usize),
        }
    }

    /// Whether a dialect other than `builtin` defines it. It may then be shaped.
    pub(crate) fn is_foreign(self) -> bool {
        matches!(self.kind(), TypeKind::Opaque(_) | TypeKind::Dialect { .. })
    }

    /// The type of each part of a complex number; any other type itself.
    pub(in crate::ir) fn scalar(self) -> Self {
        match self.kind() {
            TypeKind::Complex(part) => part,
            _ => self,
        }
    }
}

impl<'c> Attribute<'c> {
    /// `array<element: ..>` from the little-endian bytes of its elements.
    pub fn dense_array(element: Type<'c>, bytes: &[u8]) -> Result<Self> {
        let width = element.bit_width().filter(|_| !element.is_index());
        ensure!(width.is_some(), "expected integer or float type, got: '{element}'");
        ensure!(
            width.is_some_and(|width| width == 1 || width % 8 == 0),
            "element type bitwidth must be a multiple of 8, got '{element}'"
        );
        let size = storage_size(element)?;
        ensure!(
            bytes.len().is_multiple_of(size),
            "{} bytes are not a whole number of '{element}' elements",
            bytes.len()
        );
        let bytes = &clear_spare_bits(element, bytes);
        Ok(Self::leaf(element.context(), AttributeKind::DenseArray(DenseArray { element, bytes })))
    }

    /// `array<i32: values>`.
    pub fn i32_array(context: &'c Context, values: &[i32]) -> Self {
        let bytes: smallvec::SmallVec<[u8; 64]> =
            values.iter().flat_map(|value| value.to_le_bytes()).collect();
        Self::leaf(
            context,
            AttributeKind::DenseArray(DenseArray { element: Type::i32(context), bytes: &bytes }),
        )
    }

    /// `array<i64: values>`.
    pub fn i64_array(context: &'c Context, values: &[i64]) -> Self {
        let bytes: smallvec::SmallVec<[u8; 64]> =
            values.iter().flat_map(|value| value.to_le_bytes()).collect();
        Self::leaf(
            context,
            AttributeKind::DenseArray(DenseArray { element: Type::i64(context), bytes: &bytes }),
        )
    }

    /// `dense<..> : ty` from the little-endian bytes of all its elements, or of one for a splat.
    /// Each takes [`Type::storage_size`] bytes.
    pub fn dense_from_bytes(ty: Type<'c>, bytes: &[u8]) -> Result<Self> {
        let (element, count) = static_elements(ty)?;
        let size = storage_size(element)?;
        ensure!(
            bytes.len() == size
                || count.and_then(|count| count.checked_mul(size as u64))
                    == Some(bytes.len() as u64),
            "{} bytes are neither one element nor all the elements of '{ty}'",
            bytes.len()
        );
        let mut bytes = &*clear_spare_bits(element.scalar(), bytes);
        // Data equals itself shifted by one element exactly when all elements are the same.
        if bytes.len() > size && bytes[size..] == bytes[..bytes.len() - size] {
            bytes = &bytes[..size];
        }
        Self::intern(ty.context(), AttributeKind::Dense(DenseElements { ty, bytes }), || Ok(()))
    }

    /// `dense<"0x..">  : ty` from the bytes that the digits spell. They are those of
    /// [`dense_from_bytes`](Self::dense_from_bytes), except that MLIR packs `i1` eight to a byte.
    pub fn dense_from_packed_bytes(ty: Type<'c>, bytes: &[u8]) -> Result<Self> {
        let (element, count) = static_elements(ty)?;
        if element.bit_width() != Some(1) || matches!(bytes, [0 | 0xFF]) {
            return Self::dense_from_bytes(ty, bytes);
        }
        let count = count.filter(|count| count.div_ceil(8) == bytes.len() as u64);
        let count = count.ok_or_else(|| {
            Error::new(format!("{} bytes are not the packed bits of '{ty}'", bytes.len()))
        })?;
        let unpacked: Vec<u8> =
            (0..count as usize).map(|index| bytes[index / 8] >> (index % 8) & 1).collect();
        Self::dense_from_bytes(ty, &unpacked)
    }

    /// `dense<..> : ty` from all its elements, or from one for a splat. They are as
    /// [`DenseElements::get`] returns them, or strings if the element type is not a number.
    pub fn dense(ty: Type<'c>, elements: &[Self]) -> Result<Self> {
        let element = check_count(ty, elements.len())?;
        if element.storage_size().is_none() {
            let strings: Option<Vec<_>> = elements.iter().map(|value| value.as_string()).collect();
            let strings = strings
                .ok_or_else(|| Error::new(format!("the elements of '{ty}' must be strings")))?;
            return Self::dense_strings(
                ty,
                &strings.iter().map(|string| string.as_bytes()).collect::<Vec<_>>(),
            );
        }
        let mut bytes = Vec::new();
        for &value in elements {
            append_element(&mut bytes, element, value)?;
        }
        Self::dense_from_bytes(ty, &bytes)
    }

    /// `dense<["a", "b"]> : ty` from all its strings, or from one for a splat.
    pub fn dense_strings(ty: Type<'c>, mut strings: &[&[u8]]) -> Result<Self> {
        let (element, _) = static_elements(ty)?;
        ensure!(
            element.storage_size().is_none(),
            "the elements of '{ty}' must be numbers, not strings"
        );
        check_count(ty, strings.len())?;
        if strings.len() > 1 && strings.iter().all(|&string| string == strings[0]) {
            strings = &strings[..1];
        }
        let rank = ty.as_shaped().and_then(|shaped| shaped.shape).map_or(0, <[_]>::len);
        ensure!(
            strings.len() <= 1 || rank <= MAX_LISTED_RANK,
            "strings that differ may have at most {MAX_LISTED_RANK} dimensions, not {rank}"
        );
        Self::intern(ty.context(), AttributeKind::DenseStrings { ty, strings }, || Ok(()))
    }

    /// `sparse<indices, values> : ty`. `indices` is a dense `N x rank` tensor of `i64` (or `N`, for
    /// rank 1), and `values` is a dense tensor of `N` elements. All other elements are zero.
    pub fn sparse(ty: Type<'c>, indices: Self, values: Self) -> Result<Self> {
        Self::intern(ty.context(), AttributeKind::Sparse { ty, indices, values }, || {
            check_sparse(ty, indices, values)
        })
    }

    /// `text : ty`, where the text is `dense<..>` or `sparse<..>` and only the dialect of `ty` can
    /// read it.
    pub(crate) fn foreign_elements(text: &[u8], ty: Type<'c>) -> Result<Self> {
        let text =
            Opaque { dialect: StringAttr::new(ty.context(), BUILTIN), body: text, mentions: &[] };
        Self::intern(ty.context(), AttributeKind::Opaque { text, ty: Some(ty) }, || Ok(()))
    }

    /// Whether this is a literal of elements whose type is another dialect's.
    pub(crate) fn is_foreign_elements(self) -> bool {
        matches!(self.kind(), AttributeKind::Opaque { text, .. } if text.dialect == BUILTIN)
    }

    /// The contents of `array<..>`.
    #[inline]
    pub fn as_dense_array(self) -> Option<DenseArray<'c>> {
        match self.kind() {
            AttributeKind::DenseArray(array) => Some(array),
            _ => None,
        }
    }

    /// The contents of a `dense<..>` of numbers.
    #[inline]
    pub fn as_dense(self) -> Option<DenseElements<'c>> {
        match self.kind() {
            AttributeKind::Dense(dense) => Some(dense),
            _ => None,
        }
    }
}

fn storage_size(element: Type<'_>) -> Result<usize> {
    element.storage_size().ok_or_else(|| {
        Error::new(format!(
            "expected floating-point, integer, or complex element type, got '{element}'"
        ))
    })
}

/// The element type, and the number of elements unless it overflows.
fn static_elements(ty: Type<'_>) -> Result<(Type<'_>, Option<u64>)> {
    let shaped = ty
        .as_shaped()
        .ok_or_else(|| Error::new(format!("elements literal must be a shaped type, got '{ty}'")))?;
    ensure!(
        shaped.static_shape().is_some(),
        "elements literal type must have static shape, got '{ty}'"
    );
    Ok((shaped.element, shaped.element_count()))
}

/// Returns the element type.
pub(super) fn check_count(ty: Type<'_>, given: usize) -> Result<Type<'_>> {
    let (element, count) = static_elements(ty)?;
    ensure!(
        given == 1 || count == Some(given as u64),
        "{given} elements are neither one nor all the elements of '{ty}'"
    );
    Ok(element)
}

fn check_sparse(ty: Type<'_>, indices: Attribute<'_>, values: Attribute<'_>) -> Result<()> {
    fn shape(ty: Option<Type<'_>>) -> &[i64] {
        ty.and_then(Type::as_shaped).and_then(|shaped| shaped.shape).unwrap_or_default()
    }
    let (element, _) = static_elements(ty)?;
    let coordinates =
        indices.as_dense().filter(|dense| dense.element_type().signless_width() == Some(64));
    let coordinates = coordinates
        .ok_or_else(|| Error::new("expected sparse indices to be dense elements of i64"))?;
    ensure!(
        matches!(values.kind(), AttributeKind::Dense(_) | AttributeKind::DenseStrings { .. })
            && values.ty().map(Type::element_or_self) == Some(element),
        "expected sparse values to be dense elements of '{element}'"
    );
    let (sizes, index_shape, value_shape) =
        (shape(Some(ty)), shape(indices.ty()), shape(values.ty()));
    ensure!(value_shape.len() == 1, "expected 1-d tensor for sparse element values");
    ensure!(
        *index_shape == [value_shape[0], sizes.len() as i64]
            || (sizes.len() == 1 && index_shape == value_shape),
        "expected shape ({sizes:?}); inferred shape of indices literal ({index_shape:?}); \
         inferred shape of values literal ({value_shape:?})"
    );
    let rank = sizes.len() as u64;
    let distinct_rows = if coordinates.is_splat() { value_shape[0].min(1) } else { value_shape[0] };
    for row in (0..distinct_rows as u64).take_while(|_| rank > 0) {
        let index = coordinates.row(row, rank);
        ensure!(
            index.clone().zip(sizes).all(|(at, &size)| at < size as u64),
            "sparse index #{row} is not contained within the value shape, with index={:?}, and \
             type='{ty}'",
            index.map(|at| at as i64).collect::<Vec<_>>()
        );
    }
    Ok(())
}

impl<'c> DenseElements<'c> {
    /// One row of the indices of a sparse attribute.
    pub(super) fn row(self, row: u64, rank: u64) -> impl Iterator<Item = u64> + Clone + 'c {
        (row * rank..(row + 1) * rank)
            .filter_map(move |at| self.element_bytes(at))
            .map(|bytes| read_bits(bytes) as u64)
    }
}

/// Without this, equal values could be different attributes.
fn clear_spare_bits<'a>(scalar: Type<'_>, bytes: &'a [u8]) -> Cow<'a, [u8]> {
    let (Some(width), Some(size)) = (scalar.bit_width(), scalar.storage_size()) else {
        return bytes.into();
    };
    let mask = 0xFFu8.unbounded_shr(8 * size as u32 - width);
    let mut bytes = Cow::Borrowed(bytes);
    if mask != 0xFF && bytes.chunks_exact(size).any(|number| number[size - 1] & !mask != 0) {
        bytes.to_mut().chunks_exact_mut(size).for_each(|number| number[size - 1] &= mask);
    }
    bytes
}

/// The value of up to 16 little-endian bytes.
#[inline]
pub(in crate::ir) fn read_bits(bytes: &[u8]) -> u128 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]).into(),
        _ => bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte)),
    }
}

/// The value of an integer of up to 64 bits, read as signed.
#[inline]
pub(in crate::ir) fn read_signed(bytes: &[u8], width: u32) -> i64 {
    (read_bits(bytes) as i64).unbounded_shl(64 - width).unbounded_shr(64 - width)
}

pub(super) fn element_from_bytes<'c>(ty: Type<'c>, bytes: &[u8]) -> Result<Attribute<'c>> {
    match ty.kind() {
        TypeKind::Complex(part) => {
            let (real, imaginary) = bytes.split_at(bytes.len() / 2);
            Attribute::array(
                ty.context(),
                &[element_from_bytes(part, real)?, element_from_bytes(part, imaginary)?],
            )
        }
        TypeKind::Float(format) => {
            Ok(Attribute::from_float(ty.context(), FloatValue::from_bits(format, read_bits(bytes))))
        }
        _ if bytes.len() <= 8 => Attribute::wrapping_integer(ty, read_bits(bytes) as i64),
        _ => Attribute::wrapping_big_integer(ty, &BigInt::from_bytes_le(Sign::Plus, bytes)),
    }
}

fn append_element(bytes: &mut Vec<u8>, ty: Type<'_>, element: Attribute<'_>) -> Result<()> {
    let size = storage_size(ty)?;
    let mut append = |low: &[u8], negative: bool| {
        let fill = std::iter::repeat(if negative { 0xFF } else { 0 });
        bytes.extend(low.iter().copied().chain(fill).take(size));
    };
    match (ty.kind(), element.kind()) {
        (TypeKind::Complex(part), AttributeKind::Array(&[real, imaginary])) => {
            append_element(bytes, part, real)?;
            append_element(bytes, part, imaginary)?;
        }
        (_, AttributeKind::Float { ty: given, value }) if given == ty => {
            append(&value.bits().to_le_bytes(), false)
        }
        (_, AttributeKind::Integer { ty: given, value }) if given == ty => match value {
            IntegerValue::Small(value) => append(&value.to_le_bytes(), value < 0),
            IntegerValue::Big(low) => append(low, low.last().is_some_and(|&top| top >= 0x80)),
        },
        _ => return Err(Error::new(format!("expected an element of type '{ty}', got {element}"))),
    }
    Ok(())
}
