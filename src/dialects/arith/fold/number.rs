//! Exact integers: `i128` where every type has at most 64 bits, and `BigInt`, which allocates,
//! otherwise.

use std::ops::{Shl, Shr};

use num_bigint::Sign;
use num_integer::Integer;

use super::scalar::{Element, Scalar};
use crate::{BigInt, Op};

/// How the top bit of an integer is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::dialects::arith) enum Reading {
    Signed,
    Unsigned,
}

/// Whether `i128` can serve as the [`Number`] for `op`.
pub(super) fn is_narrow(op: Op<'_, '_>) -> bool {
    let mut types = op.operand_types().chain(op.result_types());
    types.all(|ty| Element::of(ty.element_or_self()).width().is_none_or(|width| width <= 64))
}

pub(in crate::dialects::arith) trait Number:
    Integer
    + Clone
    + From<i64>
    + TryFrom<BigInt>
    + Into<BigInt>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// The value of an integer.
    fn read(scalar: &Scalar, reading: Reading) -> Option<Self>;

    /// Its low bits, as an integer of type `ty`.
    fn wrapped(&self, ty: Element) -> Option<Scalar>;

    fn to_i64(&self) -> Option<i64>;

    /// The product, of which twice the width of the type is right.
    fn times(self, other: Self) -> Self;

    /// It as an integer of type `ty`, unless it is out of range.
    #[inline]
    fn exactly(&self, ty: Element, reading: Reading) -> Option<Scalar> {
        self.wrapped(ty).filter(|scalar| Self::read(scalar, reading).as_ref() == Some(self))
    }
}

impl Number for i128 {
    #[inline]
    fn read(scalar: &Scalar, reading: Reading) -> Option<Self> {
        let spare = u64::BITS.checked_sub(scalar.ty.width()?)?;
        let top = (scalar.low as u64) << spare;
        Some(match reading {
            Reading::Signed => (top.cast_signed() >> spare).into(),
            Reading::Unsigned => (top >> spare).into(),
        })
    }

    #[inline]
    fn wrapped(&self, ty: Element) -> Option<Scalar> {
        ty.width().map(|_| Scalar::new(ty, self.cast_unsigned()))
    }

    #[inline]
    fn to_i64(&self) -> Option<i64> {
        i64::try_from(*self).ok()
    }

    #[inline]
    fn times(self, other: Self) -> Self {
        self.wrapping_mul(other)
    }
}

impl Number for BigInt {
    fn read(scalar: &Scalar, reading: Reading) -> Option<Self> {
        let width = scalar.ty.width()?;
        if let Some(spare) = u128::BITS.checked_sub(width) {
            return Some(match reading {
                Reading::Signed => (scalar.low.cast_signed() << spare >> spare).into(),
                Reading::Unsigned => (scalar.low << spare >> spare).into(),
            });
        }
        let (modulus, bytes) =
            (BigInt::from(1) << width, [&scalar.low.to_le_bytes(), &scalar.high[..]].concat());
        let value: BigInt = BigInt::from_bytes_le(Sign::Plus, &bytes) & (&modulus - 1);
        Some(if reading == Reading::Signed && value.bit((width - 1).into()) {
            value - modulus
        } else {
            value
        })
    }

    fn wrapped(&self, ty: Element) -> Option<Scalar> {
        let size = ty.width()?.div_ceil(8) as usize;
        if let Some(small) = i128::try_from(self).ok().filter(|_| size <= 16) {
            return small.wrapped(ty);
        }
        let mut bytes = self.to_signed_bytes_le();
        bytes.resize(size, if self.sign() == Sign::Minus { 0xFF } else { 0 });
        Some(Scalar::from_bytes(ty, &bytes))
    }

    fn to_i64(&self) -> Option<i64> {
        i64::try_from(self).ok()
    }

    fn times(self, other: Self) -> Self {
        self * other
    }
}
