//! Integer constants of any width.

use num_bigint::{BigInt, Sign};

use super::{Attribute, AttributeKind};
use crate::ir::Type;
use crate::ir::uniquer::key;
use crate::{Context, Error, Result};

/// The number that an integer attribute holds, in as little room as it needs, however wide its type.
///
/// Values of unsigned types are never negative. All others are read as signed, so `true` is -1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntegerValue<'c> {
    /// Every number that fits.
    Small(i64),
    /// Any other, as the shortest little-endian two's complement.
    Big(&'c [u8]),
}

impl IntegerValue<'_> {
    /// The number.
    pub fn to_big(self) -> BigInt {
        match self {
            Self::Small(value) => value.into(),
            Self::Big(bytes) => BigInt::from_signed_bytes_le(bytes),
        }
    }

    /// The low 64 bits of the number in two's complement.
    pub fn low_bits(self) -> u64 {
        match self {
            Self::Small(value) => value as u64,
            Self::Big(bytes) => bytes.iter().take(8).rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)),
        }
    }
}

impl<'c> Attribute<'c> {
    /// `true` or `false`.
    pub fn bool(context: &'c Context, value: bool) -> Self {
        Self::integer_in_range(Type::i1(context), IntegerValue::Small(-i64::from(value)))
    }

    /// `value : ty`, for an integer or index type. A value outside the type's range wraps around.
    pub fn integer(ty: Type<'c>, value: i64) -> Result<Self> {
        let (width, unsigned) = layout(ty)?;
        let wrapped = match width {
            0 => 0,
            1..64 if unsigned => value & (i64::MAX >> (63 - width)),
            1..64 => value << (64 - width) >> (64 - width),
            _ if unsigned && value < 0 => return Self::big_integer(ty, &value.into()),
            _ => value,
        };
        Ok(Self::integer_in_range(ty, IntegerValue::Small(wrapped)))
    }

    /// Like [`integer`](Self::integer), for a number of any size.
    pub fn big_integer(ty: Type<'c>, value: &BigInt) -> Result<Self> {
        let (width, unsigned) = layout(ty)?;
        let value = wrap(value, width, unsigned);
        Ok(match i64::try_from(&value) {
            Ok(small) => Self::integer_in_range(ty, IntegerValue::Small(small)),
            Err(_) => Self::integer_in_range(ty, IntegerValue::Big(&value.to_signed_bytes_le())),
        })
    }

    #[inline]
    fn integer_in_range(ty: Type<'c>, value: IntegerValue<'_>) -> Self {
        Self::leaf(ty.context(), key!(AttributeKind::Integer { ty, value }))
    }

    /// The value of an integer attribute.
    #[inline]
    pub fn as_integer(self) -> Option<IntegerValue<'c>> {
        match self.kind() {
            AttributeKind::Integer { value, .. } => Some(value),
            _ => None,
        }
    }

    /// The value of an integer attribute, if it fits. See [`IntegerValue`] for its sign.
    #[inline]
    pub fn as_i64(self) -> Option<i64> {
        match self.as_integer()? {
            IntegerValue::Small(value) => Some(value),
            IntegerValue::Big(_) => None,
        }
    }

    /// The value of `true` or `false`.
    #[inline]
    pub fn as_bool(self) -> Option<bool> {
        match self.kind() {
            AttributeKind::Integer { ty, value } if ty.is_i1() => Some(value != IntegerValue::Small(0)),
            _ => None,
        }
    }
}

#[inline]
fn layout(ty: Type<'_>) -> Result<(u32, bool)> {
    ty.integer_layout().ok_or_else(|| Error::new(format!("expected integer or index type, got '{ty}'")))
}

/// The number in the range of a `width`-bit integer that has the same low bits as `value`.
pub(in crate::ir) fn wrap(value: &BigInt, width: u32, unsigned: bool) -> BigInt {
    // Small numbers of very wide types must not cost the width.
    if value.bits() < width.into() && !(unsigned && value.sign() == Sign::Minus) {
        return value.clone();
    }
    let modulus = BigInt::from(1) << width;
    let low: BigInt = value & (&modulus - 1);
    if !unsigned && width > 0 && low.bit(u64::from(width) - 1) { low - modulus } else { low }
}
