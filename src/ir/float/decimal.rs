//! Floating-point values from decimal text, and to it digit for digit as MLIR prints them.

use std::io::Write;
use std::sync::OnceLock;

use num_bigint::BigUint;
use num_integer::Integer;

use super::{FloatFormat, FloatValue, Magnitude, Number};

/// More than any value or halfway point has, so later digits matter only in not being zero.
const MOST_DIGITS: usize = 12_000;

/// Digits of the short form, which is tried first.
const SHORT_DIGITS: u32 = 6;

/// `digits * 10^exponent`, without trailing zeros in `digits`.
#[derive(Clone, Copy)]
struct Decimal {
    digits: u128,
    exponent: i32,
}

impl FloatValue {
    /// The value nearest to a literal such as `-1.5e3`, or `None` if it is not one or `format`
    /// [cannot hold](Self::try_convert) it. The literal is rounded once, straight to `format`.
    pub fn from_decimal(format: FloatFormat, text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        if !unsigned.starts_with(|first: char| first.is_ascii_digit()) {
            return None;
        }
        if format == FloatFormat::F32 {
            return Some(Self::from_bits(format, text.parse::<f32>().ok()?.to_bits().into()));
        }
        let nearest: f64 = text.parse().ok()?;
        if format.width() <= 64 {
            // Rounding a second time is wrong only if the first landed halfway between two values
            // of `format`. Such a point has one bit more than they have.
            let is_short =
                nearest.to_bits().trailing_zeros() + format.precision() + 1 >= f64::MANTISSA_DIGITS;
            let rounded = Self::holding_f64(format, nearest);
            if format == FloatFormat::F64
                || !is_short
                || rounded.is_some_and(|rounded| rounded.to_f64() == nearest)
            {
                return rounded;
            }
        }
        let (digits, exponent) = split(unsigned);
        Self::exactly(
            format,
            unsigned.len() < text.len(),
            &BigUint::from_radix_be(&digits, 10)?,
            exponent,
        )
    }

    /// The value nearest to `digits * 10^exponent`.
    fn exactly(
        format: FloatFormat,
        negative: bool,
        digits: &BigUint,
        exponent: i32,
    ) -> Option<Self> {
        let five = five_to(exponent.unsigned_abs());
        let (above, below) =
            if exponent < 0 { (digits.clone(), five) } else { (digits * five, 1u8.into()) };
        // Scale the quotient to some 120 bits. A remainder sets the last, far below what is kept.
        let shift = 120 + below.bits() as i32 - above.bits() as i32;
        let (quotient, remainder) = (above << shift.max(0)).div_rem(&(below << (-shift).max(0)));
        let mantissa =
            u128::try_from(quotient).unwrap_or_default() | u128::from(remainder.bits() > 0);
        Self::holding(
            format,
            Number {
                negative,
                magnitude: Magnitude::Finite { mantissa, exponent: exponent - shift },
            },
        )
    }

    /// Appends six digits if they read back as this value, else enough digits, and returns true.
    /// Where MLIR would print the bits instead, appends nothing and returns false.
    pub(in crate::ir) fn write_decimal(self, out: &mut Vec<u8>) -> bool {
        let Number { negative, magnitude: Magnitude::Finite { mantissa, exponent } } =
            self.decode()
        else {
            return false;
        };
        let start = out.len();
        out.extend(negative.then_some(b'-'));
        if mantissa == 0 {
            out.extend_from_slice(b"0.000000e+00");
            return true;
        }
        let (mantissa, exponent) =
            (mantissa >> mantissa.trailing_zeros(), exponent + mantissa.trailing_zeros() as i32);
        let (after_sign, wide) = (out.len(), self.format.width() > 64);
        let reads_back = |text: &[u8]| {
            str::from_utf8(text).ok().and_then(|text| Self::from_decimal(self.format, text))
                == Some(self)
        };

        let short = Decimal::new(mantissa, exponent, SHORT_DIGITS);
        let quick = if wide { None } else { short.to_f64() };
        let suffices = quick.map(|value| {
            Self::from_f64(self.format, if negative { -value } else { value }) == self
        });
        if suffices != Some(false) {
            short.write_short(out);
            if suffices == Some(true) || reads_back(&out[start..]) {
                return true;
            }
            out.truncate(after_sign);
        }

        let precision = 2 + self.format.precision() * 59 / 196;
        if Decimal::new(mantissa, exponent, precision).write_long(precision, out)
            && (!wide || reads_back(&out[start..]))
        {
            return true;
        }
        out.truncate(start);
        false
    }
}

/// The significant digits of a valid literal, and the power of ten that multiplies them. Both are
/// cut down where that cannot change how the value rounds.
fn split(literal: &str) -> (Vec<u8>, i32) {
    let (number, power) = literal.split_once(['e', 'E']).unwrap_or((literal, "0"));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let mut digits: Vec<u8> = whole
        .bytes()
        .chain(fraction.bytes())
        .map(|digit| digit - b'0')
        .skip_while(|&digit| digit == 0)
        .collect();
    let magnitude =
        power.parse::<f64>().unwrap_or_default() + digits.len() as f64 - fraction.len() as f64;
    digits.truncate(digits.iter().rposition(|&digit| digit != 0).map_or(0, |last| last + 1));
    if digits.len() > MOST_DIGITS {
        digits.truncate(MOST_DIGITS);
        digits.push(1);
    }
    let exponent = magnitude.clamp(-5000.0, 5000.0) as i32 - digits.len() as i32;
    (digits, exponent)
}

impl Decimal {
    /// `mantissa * 2^exponent` to `precision` digits, for an odd mantissa.
    ///
    /// This is not quite the nearest decimal. LLVM first discards digits by an estimate from the
    /// length of the exact expansion in bits, then rounds half up on what is left, if anything is.
    fn new(mantissa: u128, exponent: i32, precision: u32) -> Self {
        // The exact expansion is mantissa * 2^twos * 5^fives, over 10^fives.
        let (twos, fives) = (exponent.max(0) as u32, (-exponent).max(0) as u32);
        let expansion = || (five_to(fives) * mantissa) << twos;
        let bits = expansion_bits(mantissa, fives)
            .map_or_else(|| expansion().bits() as u32, |bits| bits + twos);
        let discarded = bits.saturating_sub((precision * 196).div_ceil(59)) * 59 / 196;
        let quick = match fives.checked_sub(discarded) {
            Some(rest) if twos == 0 => FIVES
                .get(rest as usize)
                .and_then(|five| five.checked_mul(mantissa))
                .map(|n| n.unbounded_shr(discarded)),
            _ if bits <= 128 => {
                Some((mantissa << twos) * FIVES[fives as usize] / ten_to(discarded))
            }
            _ => None,
        };
        let slow = || match fives.checked_sub(discarded) {
            Some(rest) => ((five_to(rest) * mantissa) << twos) >> discarded,
            None => (expansion() >> discarded) / five_to(discarded),
        };
        let mut digits = quick.unwrap_or_else(|| u128::try_from(slow()).unwrap_or_default());
        let mut exponent = discarded as i32 - fives as i32;

        let mut round_up = false;
        while digits >= ten_to(precision) {
            let (rest, last) = last_digit(digits);
            (digits, exponent, round_up) = (rest, exponent + 1, last >= 5);
        }
        digits += u128::from(round_up);
        while let (rest @ 1.., 0) = last_digit(digits) {
            (digits, exponent) = (rest, exponent + 1);
        }
        Self { digits, exponent }
    }

    /// The nearest `f64` to a short decimal, where one operation on exact operands gives it.
    fn to_f64(self) -> Option<f64> {
        let ten = *TENS.get(self.exponent.unsigned_abs() as usize)?;
        let digits = f64::from(self.digits as u32);
        Some(if self.exponent < 0 { digits / ten } else { digits * ten })
    }

    /// `1.250000e+02`.
    fn write_short(self, out: &mut Vec<u8>) {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(self.digits as u32).as_bytes();
        let mut text = *b"0.000000e";
        text[0] = digits[0];
        text[2..=digits.len()].copy_from_slice(&digits[1..]);
        out.extend_from_slice(&text);
        let power = self.exponent + digits.len() as i32 - 1;
        out.push(if power < 0 { b'-' } else { b'+' });
        out.extend((power.abs() < 10).then_some(b'0'));
        out.extend_from_slice(buffer.format(power.abs()).as_bytes());
    }

    /// `123.45678`, `0.00123456789` or `1.23456789E-7`. False if it would read as an integer.
    fn write_long(self, precision: u32, out: &mut Vec<u8>) -> bool {
        const MOST_ZEROS: i32 = 3;
        let mut buffer = itoa::Buffer::new();
        let digits = match u64::try_from(self.digits) {
            Ok(narrow) => buffer.format(narrow),
            Err(_) => buffer.format(self.digits),
        };
        let whole = self.exponent + digits.len() as i32;
        if self.exponent > MOST_ZEROS
            || (self.exponent >= 0 && whole > precision as i32)
            || whole <= -MOST_ZEROS
        {
            let (first, rest) = digits.split_at(1);
            let _ = write!(out, "{first}.{rest:0<1}E{:+}", whole - 1);
            return true;
        }
        if self.exponent >= 0 {
            return false;
        }
        let (before, after) = digits.as_bytes().split_at(whole.max(0) as usize);
        out.extend_from_slice(before);
        out.extend_from_slice(if whole > 0 { b"." } else { &b"0.00"[..(2 - whole) as usize] });
        out.extend_from_slice(after);
        true
    }
}

/// The bit length of `mantissa * 5^fives`, unless it is too close to call from logarithms.
fn expansion_bits(mantissa: u128, fives: u32) -> Option<u32> {
    if let Some(exact) = FIVES.get(fives as usize).and_then(|five| five.checked_mul(mantissa)) {
        return Some(exact.ilog2() + 1);
    }
    let log = (u64::try_from(mantissa).ok()? as f64).log2()
        + f64::from(fives) * (std::f64::consts::LOG2_10 - 1.0);
    let (low, high) = ((log - 1e-8) as u32, (log + 1e-8) as u32);
    (low == high).then_some(low + 1)
}

/// Division of 64 bits by a constant is a multiplication, and that of 128 bits is a call.
#[inline]
fn last_digit(number: u128) -> (u128, u8) {
    match u64::try_from(number) {
        Ok(narrow) => ((narrow / 10).into(), (narrow % 10) as u8),
        Err(_) => (number / 10, (number % 10) as u8),
    }
}

fn ten_to(power: u32) -> u128 {
    FIVES[power as usize] << power
}

/// In linear time, from a nearby power that is computed once. A short literal can have a long
/// expansion.
fn five_to(power: u32) -> BigUint {
    const STRIDE: u32 = 55;
    /// Enough for the least `f128`, and for [`MOST_DIGITS`] digits behind the least exponent.
    static NEARBY: [OnceLock<BigUint>; 310] = [const { OnceLock::new() }; 310];
    let rest = power % STRIDE;
    NEARBY[(power / STRIDE) as usize].get_or_init(|| BigUint::from(5u8).pow(power - rest))
        * FIVES[rest as usize]
}

/// The powers of five that fit.
static FIVES: [u128; 56] = {
    let (mut powers, mut index) = ([1; 56], 1);
    while index < powers.len() {
        powers[index] = powers[index - 1] * 5;
        index += 1;
    }
    powers
};

/// The powers of ten that an `f64` holds exactly.
static TENS: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
];
