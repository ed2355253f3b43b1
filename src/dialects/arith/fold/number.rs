//! Exact integers, and exact comparison and conversion of floats.
//!
//! Every float format fits in `f128`, so floats are looked at as its bits.

use std::cmp::Ordering;

use num_bigint::Sign;

use super::scalar::Scalar;
use crate::{BigInt, FloatFormat, FloatValue, Type};

/// Wider integers are not folded: a short text could otherwise ask for hours of division.
const MAX_WIDTH: u32 = 1 << 16;

/// The number of bits that folding gives `ty`. As in MLIR, `index` has 64.
pub(super) fn width(ty: Type<'_>) -> Option<u32> {
    if ty.is_index() { Some(64) } else { ty.signless_width().filter(|width| (1..=MAX_WIDTH).contains(width)) }
}

/// How the top bit of an integer is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in super::super) enum Reading {
    Signed,
    Unsigned,
}

impl Reading {
    /// `value` as a constant, unless it is out of range.
    pub(super) fn exactly<'c>(self, ty: Type<'c>, value: &BigInt) -> Option<Scalar<'c>> {
        Scalar::wrapping(ty, value).filter(|scalar| scalar.as_integer(self).as_ref() == Some(value))
    }
}

const FRACTION_BITS: u32 = 112;
const BIAS: u64 = 16383;
const SIGN: u128 = 1 << 127;

/// Orders all but NaNs. With `signed_zeros`, -0 is less than +0.
pub(super) fn compare(a: FloatValue, b: FloatValue, signed_zeros: bool) -> Option<Ordering> {
    let rank = |value: FloatValue| {
        let magnitude = (value.convert(FloatFormat::F128).bits() & !SIGN) as i128;
        if value.is_negative() { -magnitude - i128::from(signed_zeros) } else { magnitude }
    };
    (!a.is_nan() && !b.is_nan()).then(|| rank(a).cmp(&rank(b)))
}

/// `value` without its fraction, if it is finite.
pub(super) fn truncate(value: FloatValue) -> Option<BigInt> {
    let bits = value.convert(FloatFormat::F128).bits() & !SIGN;
    let magnitude = match ((bits >> FRACTION_BITS) as u64).checked_sub(BIAS) {
        _ if value.is_nan() || value.is_infinite() => return None,
        None => BigInt::ZERO,
        Some(exponent) => BigInt::from(bits % (1 << FRACTION_BITS) + (1 << FRACTION_BITS)) << exponent >> FRACTION_BITS,
    };
    Some(if value.is_negative() { -magnitude } else { magnitude })
}

/// The float nearest to `value`.
pub(super) fn nearest(value: &BigInt, format: FloatFormat) -> Option<FloatValue> {
    let Some(exponent) = value.bits().checked_sub(1) else {
        return round(FloatValue::from_f64(FloatFormat::F64, 0.0), format);
    };
    let kept = u128::try_from(value.magnitude() << FRACTION_BITS >> exponent).ok()?;
    // A last bit that stands for all that was dropped makes the second rounding come out right.
    let is_inexact = exponent - value.trailing_zeros()? > u64::from(FRACTION_BITS);
    if exponent > BIAS || is_inexact && format == FloatFormat::F128 {
        return None;
    }
    let sign = if value.sign() == Sign::Minus { SIGN } else { 0 };
    let bits =
        sign | u128::from(exponent + BIAS) << FRACTION_BITS | (kept % (1 << FRACTION_BITS)) | u128::from(is_inexact);
    round(FloatValue::from_bits(FloatFormat::F128, bits), format)
}

/// The nearest value of `format`, unless that format lacks the NaN, infinity or sign that it takes.
pub(super) fn round(value: FloatValue, format: FloatFormat) -> Option<FloatValue> {
    let rounded = value.convert(format);
    let keeps_class = rounded.is_nan() == value.is_nan()
        && (rounded.is_infinite() || !value.is_infinite())
        && (rounded.is_zero() || !value.is_zero());
    keeps_class.then_some(rounded)
}
