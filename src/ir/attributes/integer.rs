//! Integer constants of any width.

use std::fmt::Display;

use num_bigint::{BigInt, Sign};

use super::{Attribute, AttributeKind};
use crate::ir::uniquer::key;
use crate::ir::{Signedness, Type, TypeKind};
use crate::{Context, Error, Result};

/// The number that an integer attribute holds, in as little room as it needs, however wide its
/// type.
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
            Self::Big(bytes) => {
                bytes.iter().take(8).rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
            }
        }
    }
}

/// The numbers that an integer or index type holds. Every interface asks this whether one fits.
#[derive(Clone, Copy)]
pub(crate) struct IntegerRange {
    pub(crate) width: u32,
    pub(crate) signedness: Signedness,
}

impl IntegerRange {
    #[inline]
    pub(crate) fn of(ty: Type<'_>) -> Option<Self> {
        match ty.kind() {
            TypeKind::Integer { width, signedness } => Some(Self { width, signedness }),
            TypeKind::Index => Some(Self { width: 64, signedness: Signedness::Signed }),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn holds(self, value: i128) -> bool {
        let digits = if value < 0 { !value } else { value };
        self.has_room(value < 0, (i128::BITS - digits.leading_zeros()).into())
    }

    pub(crate) fn holds_big(self, value: &BigInt) -> bool {
        let negative = value.sign() == Sign::Minus;
        self.has_room(negative, if negative { (!value).bits() } else { value.bits() })
    }

    /// `bits` is the length of a number in two's complement, without its sign.
    #[inline]
    fn has_room(self, negative: bool, bits: u64) -> bool {
        let width = u64::from(self.width);
        match (negative, self.signedness) {
            (true, Signedness::Unsigned) => false,
            (true, _) => bits < width,
            (false, Signedness::Signed) => bits < width || bits == 0,
            (false, _) => bits <= width,
        }
    }
}

impl Type<'_> {
    /// An error unless this is an integer or index type that holds `value`. A signless type holds
    /// both the signed and the unsigned numbers of its width, and `index` holds those of `si64`.
    ///
    /// ```
    /// use dialect_registry::{Context, parse_type};
    ///
    /// let context = Context::new();
    /// assert!(parse_type(&context, "i8")?.check_integer(200).is_ok());
    /// assert!(parse_type(&context, "si8")?.check_integer(200).is_err());
    /// # Ok::<(), dialect_registry::Diagnostic>(())
    /// ```
    #[inline]
    pub fn check_integer(self, value: i128) -> Result<()> {
        if range(self)?.holds(value) { Ok(()) } else { Err(misfit(&value, self)) }
    }
}

impl<'c> Attribute<'c> {
    /// `true` or `false`.
    pub fn bool(context: &'c Context, value: bool) -> Self {
        Self::integer_in_range(Type::i1(context), IntegerValue::Small(-i64::from(value)))
    }

    /// `value : ty`, for an integer or index type that [holds](Type::check_integer) the value.
    #[inline]
    pub fn integer(ty: Type<'c>, value: i64) -> Result<Self> {
        ty.check_integer(value.into())?;
        Self::wrapping_integer(ty, value)
    }

    /// Like [`integer`](Self::integer), for a number of any size.
    pub fn big_integer(ty: Type<'c>, value: &BigInt) -> Result<Self> {
        if range(ty)?.holds_big(value) {
            Self::wrapping_big_integer(ty, value)
        } else {
            Err(misfit(value, ty))
        }
    }

    /// The integer of type `ty` that has the low bits of `value`, as a fold of wrapping arithmetic
    /// needs.
    pub fn wrapping_integer(ty: Type<'c>, value: i64) -> Result<Self> {
        let (width, unsigned) = layout(ty)?;
        let wrapped = match width {
            0 => 0,
            1..64 if unsigned => value & (i64::MAX >> (63 - width)),
            1..64 => value << (64 - width) >> (64 - width),
            _ if unsigned && value < 0 => return Self::wrapping_big_integer(ty, &value.into()),
            _ => value,
        };
        Ok(Self::integer_in_range(ty, IntegerValue::Small(wrapped)))
    }

    /// Like [`wrapping_integer`](Self::wrapping_integer), for a number of any size.
    pub fn wrapping_big_integer(ty: Type<'c>, value: &BigInt) -> Result<Self> {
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
            AttributeKind::Integer { ty, value } if ty.is_i1() => {
                Some(value != IntegerValue::Small(0))
            }
            _ => None,
        }
    }
}

#[inline]
fn range(ty: Type<'_>) -> Result<IntegerRange> {
    IntegerRange::of(ty)
        .ok_or_else(|| Error::new(format_args!("expected integer or index type, got '{ty}'")))
}

/// The width, and whether the type is unsigned.
#[inline]
fn layout(ty: Type<'_>) -> Result<(u32, bool)> {
    range(ty).map(|range| (range.width, range.signedness == Signedness::Unsigned))
}

#[cold]
fn misfit(value: &dyn Display, ty: Type<'_>) -> Error {
    Error::new(format_args!("{value} does not fit in '{ty}'; use a type whose range includes it"))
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
