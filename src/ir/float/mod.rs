//! Floating-point values of every format, as bits, and conversion between formats.
//!
//! Every conversion goes through [`Number`]: a sign, and an integer times a power of two.

mod decimal;
mod format;

use std::fmt;

pub use format::FloatFormat;
use format::{Layout, Specials};

use crate::{Error, Result};

/// A value of any [`FloatFormat`]. Values are equal when their bits are, so a NaN equals itself.
///
/// ```
/// use dialect_registry::{FloatFormat, FloatValue};
///
/// let third = FloatValue::from_f64(FloatFormat::BF16, 1.0 / 3.0);
/// assert_eq!((third.bits(), third.to_f64()), (0x3EAB, 0.333984375));
/// assert_eq!(third.to_string(), "3.339840e-01");
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FloatValue {
    format: FloatFormat,
    /// Not a `u128`, whose alignment would pad every attribute.
    bits: [u64; 2],
}

#[derive(Clone, Copy)]
struct Number {
    negative: bool,
    magnitude: Magnitude,
}

#[derive(Clone, Copy, PartialEq)]
enum Magnitude {
    /// `mantissa * 2^exponent`, with a mantissa below 2^127.
    Finite {
        mantissa: u128,
        exponent: i32,
    },
    Infinite,
    /// With its fraction bits at the top of the word.
    Nan(u128),
}

fn ones(count: u32) -> u128 {
    u128::MAX.unbounded_shr(128 - count)
}

impl FloatValue {
    /// The value with these bits. Those beyond the format's width are dropped.
    #[inline]
    pub fn from_bits(format: FloatFormat, bits: u128) -> Self {
        let bits = bits & ones(format.width());
        Self { format, bits: [bits as u64, (bits >> 64) as u64] }
    }

    /// The value of `format` that is nearest to `value`; see [`convert`](Self::convert).
    #[inline]
    pub fn from_f64(format: FloatFormat, value: f64) -> Self {
        match format {
            FloatFormat::F32 if !value.is_nan() => {
                Self::from_bits(format, (value as f32).to_bits().into())
            }
            _ => Self::from_bits(FloatFormat::F64, value.to_bits().into()).convert(format),
        }
    }

    /// Like [`from_f64`](Self::from_f64), but an error if `format` [cannot hold](Self::try_convert)
    /// the value.
    #[inline]
    pub fn try_from_f64(format: FloatFormat, value: f64) -> Result<Self> {
        Self::holding_f64(format, value).ok_or_else(|| {
            let ty = format.keyword();
            Error::new(format_args!(
                "{value:?} does not fit in '{ty}'; use a type whose range includes it"
            ))
        })
    }

    #[inline]
    fn holding_f64(format: FloatFormat, value: f64) -> Option<Self> {
        match format.layout().specials {
            Specials::Ieee => Some(Self::from_f64(format, value)),
            _ => Self::from_f64(FloatFormat::F64, value).try_convert(format),
        }
    }

    /// The format.
    #[inline]
    pub fn format(self) -> FloatFormat {
        self.format
    }

    /// The bits.
    #[inline]
    pub fn bits(self) -> u128 {
        u128::from(self.bits[0]) | u128::from(self.bits[1]) << 64
    }

    /// The nearest `f64`, which is exact for all formats but `f80` and `f128`.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match f32::from_bits(self.bits[0] as u32) {
            single if self.format == FloatFormat::F32 && !single.is_nan() => single.into(),
            _ => f64::from_bits(self.convert(FloatFormat::F64).bits[0]),
        }
    }

    /// The nearest value of `format`, with ties to even. What is too large becomes infinite; in a
    /// format without infinities NaN; in one without NaN either, the largest value.
    pub fn convert(self, format: FloatFormat) -> Self {
        if format == self.format { self } else { Self::encode(format, self.decode()) }
    }

    /// Like [`convert`](Self::convert), but `None` if `format` cannot hold the value: a NaN, an
    /// infinity or a sign that it lacks, or a number beyond its range when it has no infinity to
    /// round to.
    ///
    /// ```
    /// use dialect_registry::{FloatFormat, FloatValue};
    ///
    /// let thousand = FloatValue::from_f64(FloatFormat::F32, 1000.0);
    /// assert_eq!(thousand.try_convert(FloatFormat::F8E5M2).unwrap().to_f64(), 1024.0);
    /// assert_eq!(thousand.try_convert(FloatFormat::F8E4M3FN), None);
    /// ```
    pub fn try_convert(self, format: FloatFormat) -> Option<Self> {
        if format == self.format { Some(self) } else { Self::holding(format, self.decode()) }
    }

    /// Whether this is a NaN.
    pub fn is_nan(self) -> bool {
        matches!(self.decode().magnitude, Magnitude::Nan(_))
    }

    /// Whether this is an infinity.
    pub fn is_infinite(self) -> bool {
        self.decode().magnitude == Magnitude::Infinite
    }

    /// Whether this is zero, of either sign.
    pub fn is_zero(self) -> bool {
        matches!(self.decode().magnitude, Magnitude::Finite { mantissa: 0, .. })
    }

    /// Whether the sign is set.
    pub fn is_negative(self) -> bool {
        self.decode().negative
    }

    fn decode(self) -> Number {
        let Layout { width, precision, bias, specials } = self.format.layout();
        let mut bits = self.bits();
        if self.format == FloatFormat::F8E8M0FNU {
            let power = Magnitude::Finite { mantissa: 1, exponent: bits as i32 - bias };
            return Number {
                negative: false,
                magnitude: if bits == 0xFF { Magnitude::Nan(0) } else { power },
            };
        }
        let negative = bits >> (width - 1) == 1;
        bits &= ones(width - 1);
        let stored = precision - u32::from(self.format != FloatFormat::F80);
        let (biased, fraction) = (bits >> stored, bits & ones(precision - 1));
        let leading = u128::from(biased != 0) << (precision - 1);
        let magnitude = match specials {
            // f80 stores its leading bit, and is no number if that disagrees with the exponent.
            _ if stored == precision && bits & 1 << (precision - 1) != leading => Magnitude::Nan(0),
            Specials::Ieee if biased == ones(width - 1 - stored) && fraction == 0 => {
                Magnitude::Infinite
            }
            Specials::Ieee if biased == ones(width - 1 - stored) => {
                Magnitude::Nan(fraction << (129 - precision))
            }
            Specials::NanIsAllOnes if bits == ones(width - 1) => Magnitude::Nan(0),
            Specials::NanIsNegativeZero if negative && bits == 0 => Magnitude::Nan(0),
            _ => Magnitude::Finite {
                mantissa: leading | fraction,
                exponent: (biased as i32).max(1) - bias - (precision as i32 - 1),
            },
        };
        Number { negative, magnitude }
    }

    /// The nearest value, if `format` can hold `number`. Every interface asks this whether one
    /// fits.
    fn holding(format: FloatFormat, number: Number) -> Option<Self> {
        let Layout { width, precision, bias, specials } = format.layout();
        let nearest = Self::encode(format, number);
        let fits = match (specials, number.magnitude) {
            (Specials::Ieee, _) => true,
            (_, Magnitude::Nan(_)) => nearest.is_nan(),
            (_, Magnitude::Infinite) => false,
            (Specials::None, Magnitude::Finite { mantissa, exponent }) => {
                round(mantissa, exponent, precision, 1 - bias) <= ones(width - 1)
            }
            _ => !(nearest.is_nan() || number.negative && format == FloatFormat::F8E8M0FNU),
        };
        fits.then_some(nearest)
    }

    fn encode(format: FloatFormat, Number { negative, magnitude }: Number) -> Self {
        let Layout { width, precision, bias, specials } = format.layout();
        if format == FloatFormat::F8E8M0FNU {
            return Self::from_bits(format, encode_power_of_two(negative, magnitude, bias));
        }
        // Until the end, f80 is treated as if its leading bit were hidden like the others'.
        let all = ones(width - 1 - u32::from(format == FloatFormat::F80));
        let infinity = all & !ones(precision - 1);
        let mut bits = match magnitude {
            Magnitude::Finite { mantissa, exponent } => {
                round(mantissa, exponent, precision, 1 - bias)
            }
            _ => u128::MAX,
        };
        let mut negative = negative;
        match (specials, magnitude) {
            (Specials::Ieee, Magnitude::Nan(payload)) => {
                bits = infinity | (payload | 1 << 127) >> (129 - precision)
            }
            (Specials::Ieee, _) => bits = bits.min(infinity),
            (Specials::NanIsAllOnes | Specials::None, _) => bits = bits.min(all),
            (Specials::NanIsNegativeZero, _) if bits > all => (negative, bits) = (true, 0),
            (Specials::NanIsNegativeZero, _) => negative &= bits != 0,
        }
        if format == FloatFormat::F80 {
            bits = bits >> 63 << 64 | u128::from(bits >> 63 != 0) << 63 | bits & ones(63);
        }
        Self::from_bits(format, u128::from(negative) << (width - 1) | bits)
    }
}

/// The exponent and fraction fields of the nearest value, with no upper limit on the exponent.
/// `least` is the exponent of the smallest normal number.
fn round(mantissa: u128, exponent: i32, precision: u32, least: i32) -> u128 {
    let Some(top) = mantissa.checked_ilog2() else { return 0 };
    let scale = (exponent + top as i32).max(least);
    let dropped = scale - (precision as i32 - 1) - exponent;
    let kept = match dropped {
        ..=0 => mantissa << -dropped,
        1..128 => (mantissa + ones(dropped as u32 - 1) + (mantissa >> dropped & 1)) >> dropped,
        _ => 0,
    };
    // The leading bit adds one to the exponent field, and so does a carry out of the fraction.
    ((scale - least) as u128).saturating_mul(1 << (precision - 1)).saturating_add(kept)
}

/// f8E8M0FNU is a bare exponent: it has no sign and no zero, and what is too small becomes its
/// least value.
fn encode_power_of_two(negative: bool, magnitude: Magnitude, bias: i32) -> u128 {
    match magnitude {
        Magnitude::Finite { mantissa: 0, .. } => 0,
        Magnitude::Finite { mantissa, exponent } if !negative => {
            round(mantissa, exponent, 1, -bias).saturating_sub(1).min(0xFF)
        }
        _ => 0xFF,
    }
}

impl fmt::Display for FloatValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::Printer::display(f, |printer| printer.float(*self))
    }
}

impl fmt::Debug for FloatValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} : {}", self.format.keyword())
    }
}
