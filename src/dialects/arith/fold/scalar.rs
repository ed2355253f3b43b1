//! One element of a constant, as its bits.
//!
//! An attribute for each element of a tensor would be slow to make, and last as long as the context.

use num_bigint::Sign;

use super::number::{Reading, width};
use crate::{Attribute, AttributeKind, BigInt, FloatValue, Type};

/// Bits beyond the width of the type mean nothing.
#[derive(Clone)]
pub(super) struct Scalar<'c> {
    pub(super) ty: Type<'c>,
    pub(super) low: u128,
    /// The bytes after the first sixteen, little-endian.
    high: Vec<u8>,
}

impl<'c> Scalar<'c> {
    /// For a type of at most 128 bits.
    #[inline]
    pub(super) fn new(ty: Type<'c>, low: u128) -> Self {
        Scalar { ty, low, high: Vec::new() }
    }

    /// An integer or floating-point constant, or the first element of a dense one.
    pub(super) fn of(constant: Attribute<'c>) -> Option<Self> {
        match constant.kind() {
            AttributeKind::Float { ty, value } => Some(Self::float(ty, value)),
            AttributeKind::Integer { ty, value } => Self::wrapping(ty, &value.to_big()),
            AttributeKind::Dense(dense) => {
                let (ty, bytes) = (dense.element_type(), dense.bytes());
                Some(Self::from_bytes(ty, bytes.get(..ty.storage_size()?).unwrap_or_default()))
            }
            _ => None,
        }
    }

    fn from_bytes(ty: Type<'c>, bytes: &[u8]) -> Self {
        let mut scalar = Self::new(ty, 0);
        scalar.load(bytes);
        scalar
    }

    /// Takes its bits from the bytes that a dense constant stores for an element.
    #[inline]
    pub(super) fn load(&mut self, bytes: &[u8]) {
        self.low = match *bytes {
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
    pub(super) fn float(ty: Type<'c>, value: FloatValue) -> Self {
        Self::new(ty, value.bits())
    }

    /// The low bits of `value`.
    pub(super) fn wrapping(ty: Type<'c>, value: &BigInt) -> Option<Self> {
        let size = width(ty)?.div_ceil(8) as usize;
        if let Some(small) = i128::try_from(value).ok().filter(|_| size <= 16) {
            return Some(Self::new(ty, small.cast_unsigned()));
        }
        let mut bytes = value.to_signed_bytes_le();
        bytes.resize(size, if value.sign() == Sign::Minus { 0xFF } else { 0 });
        Some(Self::from_bytes(ty, &bytes))
    }

    #[inline]
    pub(super) fn as_float(&self) -> Option<FloatValue> {
        Some(FloatValue::from_bits(self.ty.float_format()?, self.low))
    }

    #[inline]
    pub(super) fn as_integer(&self, reading: Reading) -> Option<BigInt> {
        let width = width(self.ty)?;
        if let Some(spare) = u128::BITS.checked_sub(width) {
            return Some(match reading {
                Reading::Signed => (self.low.cast_signed() << spare >> spare).into(),
                Reading::Unsigned => (self.low << spare >> spare).into(),
            });
        }
        let modulus = BigInt::from(1) << width;
        let value: BigInt =
            BigInt::from_bytes_le(Sign::Plus, &[&self.low.to_le_bytes(), &self.high[..]].concat()) & (&modulus - 1);
        Some(if reading == Reading::Signed && value.bit((width - 1).into()) { value - modulus } else { value })
    }

    pub(super) fn to_attribute(&self) -> Option<Attribute<'c>> {
        match self.as_float() {
            Some(value) => Some(Attribute::from_float(self.ty.context(), value)),
            None => Attribute::big_integer(self.ty, &self.as_integer(Reading::Signed)?).ok(),
        }
    }

    /// Appends the `size` bytes that a dense constant stores for it.
    #[inline]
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
