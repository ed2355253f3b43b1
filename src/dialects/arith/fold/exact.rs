//! Exact comparison and conversion of floats.
//!
//! Every format fits in `f128`, so floats are looked at as its bits. The host's `f64` is much
//! faster, and is used where it gives the same.

use std::cmp::Ordering;

use num_bigint::Sign;

use super::number::Number;
use crate::{BigInt, FloatFormat, FloatValue};

const FRACTION_BITS: u32 = 112;
const BIAS: u64 = 16383;
const SIGN: u128 = 1 << 127;

/// Whether LLVM has `format`. Such a one has infinities, and conversions to it round to the
/// nearest.
pub(in crate::dialects::arith) fn is_standard(format: FloatFormat) -> bool {
    use FloatFormat::{BF16, F16, F32, F64, F80, F128};
    matches!(format, BF16 | F16 | F32 | F64 | F80 | F128)
}

/// The same number, if it is one and its format is no wider than `f64`.
#[inline]
fn on_host(value: FloatValue) -> Option<f64> {
    (value.format().width() <= 64).then(|| value.to_f64()).filter(|value| !value.is_nan())
}

/// Orders all but NaNs. With `signed_zeros`, -0 is less than +0.
#[inline]
pub(in crate::dialects::arith) fn compare(
    a: FloatValue,
    b: FloatValue,
    signed_zeros: bool,
) -> Option<Ordering> {
    if let Some((a, b)) = on_host(a).zip(on_host(b)) {
        return if signed_zeros { Some(a.total_cmp(&b)) } else { a.partial_cmp(&b) };
    }
    let rank = |value: FloatValue| {
        let magnitude = (value.convert(FloatFormat::F128).bits() & !SIGN) as i128;
        if value.is_negative() { -magnitude - i128::from(signed_zeros) } else { magnitude }
    };
    (!a.is_nan() && !b.is_nan()).then(|| rank(a).cmp(&rank(b)))
}

/// `value` without its fraction, if it is finite.
#[inline]
pub(in crate::dialects::arith) fn truncate<N: Number>(value: FloatValue) -> Option<N> {
    if let Some(small) = on_host(value).filter(|value| value.abs() < 1e18) {
        return Some((small as i64).into());
    }
    let bits = value.convert(FloatFormat::F128).bits() & !SIGN;
    let magnitude = match ((bits >> FRACTION_BITS) as u64).checked_sub(BIAS) {
        _ if value.is_nan() || value.is_infinite() => return None,
        None => BigInt::ZERO,
        Some(exponent) => {
            BigInt::from(bits % (1 << FRACTION_BITS) + (1 << FRACTION_BITS)) << exponent
                >> FRACTION_BITS
        }
    };
    N::try_from(if value.is_negative() { -magnitude } else { magnitude }).ok()
}

/// The float nearest to `value`.
#[inline]
pub(in crate::dialects::arith) fn nearest(
    value: impl Number,
    format: FloatFormat,
) -> Option<FloatValue> {
    if let Some(small) =
        value.to_i64().filter(|small| small.unsigned_abs() < 1 << f64::MANTISSA_DIGITS)
    {
        return round(FloatValue::from_f64(FloatFormat::F64, small as f64), format);
    }
    let value: BigInt = value.into();
    let exponent = value.bits() - 1;
    let kept = u128::try_from(value.magnitude() << FRACTION_BITS >> exponent).ok()?;
    // A last bit that stands for all that was dropped makes the second rounding come out right.
    let is_inexact = exponent - value.trailing_zeros()? > u64::from(FRACTION_BITS);
    if exponent > BIAS || is_inexact && format == FloatFormat::F128 {
        return None;
    }
    let sign = if value.sign() == Sign::Minus { SIGN } else { 0 };
    let bits = sign
        | u128::from(exponent + BIAS) << FRACTION_BITS
        | (kept % (1 << FRACTION_BITS))
        | u128::from(is_inexact);
    round(FloatValue::from_bits(FloatFormat::F128, bits), format)
}

/// The nearest value of `format`, if that format can hold it and has a zero for a zero.
#[inline]
pub(super) fn round(value: FloatValue, format: FloatFormat) -> Option<FloatValue> {
    if let FloatFormat::F16 | FloatFormat::BF16 | FloatFormat::F32 | FloatFormat::F64 = format
        && let Some(number) = on_host(value)
    {
        return Some(FloatValue::from_f64(format, number));
    }
    value.try_convert(format).filter(|rounded| rounded.is_zero() || !value.is_zero())
}
