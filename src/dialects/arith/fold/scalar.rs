//! One element of a constant, as its bits.
//!
//! An attribute for each element of a tensor would be slow to make, and last as long as the
//! context.

use super::number::{Number, Reading};
use crate::parser::MAX_LITERAL_BITS;
use crate::{Attribute, AttributeKind, BigInt, FloatFormat, FloatValue, IntegerValue, Type};

/// What folding needs of an element type, looked up once for all elements.
#[derive(Clone, Copy)]
pub(in crate::dialects::arith) enum Element {
    /// A signless integer of this many bits. As in MLIR, `index` has 64. One too wide for a literal
    /// is not folded: the result would not read back, and could take hours of division.
    Integer(u32),
    Float(FloatFormat),
    /// It can only be copied.
    Other,
}

impl Element {
    pub(super) fn of(ty: Type<'_>) -> Self {
        match (ty.signless_width(), ty.float_format()) {
            (Some(width @ 1..=MAX_LITERAL_BITS), _) => Element::Integer(width),
            (_, Some(format)) => Element::Float(format),
            _ if ty.is_index() => Element::Integer(64),
            _ => Element::Other,
        }
    }

    #[inline]
    pub(super) fn width(self) -> Option<u32> {
        if let Element::Integer(width) = self { Some(width) } else { None }
    }

    #[inline]
    pub(super) fn format(self) -> Option<FloatFormat> {
        if let Element::Float(format) = self { Some(format) } else { None }
    }
}

/// Bits beyond the width of the type mean nothing.
#[derive(Clone)]
pub(in crate::dialects::arith) struct Scalar {
    pub(super) ty: Element,
    pub(super) low: u128,
    /// The bytes after the first sixteen, little-endian.
    pub(super) high: Vec<u8>,
}

impl Scalar {
    /// For a type of at most 128 bits.
    #[inline]
    pub(super) fn new(ty: Element, low: u128) -> Self {
        Scalar { ty, low, high: Vec::new() }
    }

    /// An integer or floating-point constant, or the first element of a dense one.
    pub(super) fn of(constant: Attribute<'_>) -> Option<Self> {
        match constant.kind() {
            AttributeKind::Float { value, .. } => Some(Self::float(value)),
            AttributeKind::Integer { ty, value } => match (Element::of(ty), value) {
                (ty @ Element::Integer(..=64), IntegerValue::Small(small)) => {
                    i128::from(small).wrapped(ty)
                }
                (ty, _) => value.to_big().wrapped(ty),
            },
            AttributeKind::Dense(dense) => {
                let (ty, bytes) = (dense.element_type(), dense.bytes());
                Some(Self::from_bytes(
                    Element::of(ty),
                    bytes.get(..ty.storage_size()?).unwrap_or_default(),
                ))
            }
            _ => None,
        }
    }

    pub(super) fn from_bytes(ty: Element, bytes: &[u8]) -> Self {
        let mut scalar = Self::new(ty, 0);
        scalar.load(bytes);
        scalar
    }

    /// Takes its bits from the bytes that a dense constant stores for an element.
    // This and `append_to` run for each element. Left to the compiler, a dense fold takes a quarter
    // more instructions.
    #[inline(always)]
    pub(super) fn load(&mut self, bytes: &[u8]) {
        self.low = match *bytes {
            [a] => a.into(),
            [a, b] => u16::from_le_bytes([a, b]).into(),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]).into(),
            _ => {
                let (low, high) = bytes.split_at(bytes.len().min(16));
                high.clone_into(&mut self.high);
                low.iter().rev().fold(0, |low, &byte| low << 8 | u128::from(byte))
            }
        };
    }

    #[inline]
    pub(super) fn float(value: FloatValue) -> Self {
        Self::new(Element::Float(value.format()), value.bits())
    }

    #[inline]
    pub(super) fn as_float(&self) -> Option<FloatValue> {
        Some(FloatValue::from_bits(self.ty.format()?, self.low))
    }

    pub(super) fn to_attribute<'c>(&self, ty: Type<'c>) -> Option<Attribute<'c>> {
        match self.ty {
            Element::Float(_) => Some(Attribute::from_float(ty.context(), self.as_float()?)),
            Element::Integer(..=64) => Attribute::wrapping_integer(ty, self.low as i64).ok(),
            _ => Attribute::wrapping_big_integer(ty, &BigInt::read(self, Reading::Signed)?).ok(),
        }
    }

    /// Appends the `size` bytes that a dense constant stores for it.
    #[inline(always)]
    pub(super) fn append_to(&self, bytes: &mut Vec<u8>, size: usize) {
        // Copying a fixed size and cutting back is faster than copying a variable one.
        let end = bytes.len() + size;
        bytes.extend_from_slice(&self.low.to_le_bytes());
        if size > 16 {
            bytes.extend_from_slice(&self.high);
        }
        bytes.truncate(end);
    }
}
