//! Folding arithmetic on floats.

use std::cmp::Ordering::{self, Greater, Less};

use super::exact::{compare, round};
use super::scalar::Scalar;
use super::{Folding, folders};
use crate::dialects::arith::{FastMath, MulFOp, NegFOp};
use crate::{FloatFormat, FloatValue, Folded, OpView};

impl<'c> Folding<'_, 'c> {
    fn floats<const N: usize>(
        self,
        apply: impl Fn([FloatValue; N]) -> Option<FloatValue>,
    ) -> Option<Folded<'c>> {
        self.compute(0, |constants: &[Scalar; N], _| {
            let first = constants[0].as_float()?;
            Some(Scalar::float(apply(
                constants.each_ref().map(|it| it.as_float().unwrap_or(first)),
            )?))
        })
    }

    /// Computes in `f64`. Rounding that to a format of at most 25 bits gives the correctly rounded
    /// result; `f80` and `f128` are left alone.
    fn arithmetic(self, apply: fn(f64, f64) -> f64) -> Option<Folded<'c>> {
        self.floats(|[a, b]| {
            let format = Some(a.format())
                .filter(|format| format.precision() <= 25 || *format == FloatFormat::F64)?;
            let result = apply(a.to_f64(), b.to_f64());
            if !result.is_nan() {
                return round(FloatValue::from_f64(FloatFormat::F64, result), format);
            }
            // The host's choice of NaN must not show: take the first operand that is one, made
            // quiet.
            let payload =
                [a, b].into_iter().find(|it| it.is_nan()).map_or(0, |nan| nan.to_f64().to_bits());
            round(FloatValue::from_bits(FloatFormat::F64, (payload | 0x7FF8 << 48).into()), format)
        })
    }

    /// `lhs`, if `rhs` is exactly the value that changes nothing.
    fn neutral_float(self, value: f64) -> Option<Folded<'c>> {
        let rhs = self.uniform(1)?.as_float()?.convert(FloatFormat::F128);
        (rhs == FloatValue::from_f64(FloatFormat::F128, value)).then(|| self.operand(0))?
    }

    /// `lhs`, if `rhs` is NaN.
    fn ignoring_nan(self) -> Option<Folded<'c>> {
        self.uniform(1)?.as_float()?.is_nan().then(|| self.operand(0))?
    }

    /// `rhs`, if it is a zero and the flags rule out the other products, NaN and the other zero.
    fn times_zero(self) -> Option<Folded<'c>> {
        let is_zero = self.uniform(1)?.as_float()?.is_zero();
        (is_zero && MulFOp::wrap(self.op).fastmath().contains(FastMath::NNAN | FastMath::NSZ))
            .then(|| self.operand(1))?
    }

    /// The operand that is on `side` of the other. A NaN wins or loses against any number.
    fn extreme(self, side: Ordering, nan_wins: bool) -> Option<Folded<'c>> {
        let prefers_first = |a: FloatValue, b| {
            compare(a, b, true).map_or_else(|| a.is_nan() == nan_wins, |order| order == side)
        };
        self.floats(|[a, b]| Some(if prefers_first(a, b) { a } else { b }))
    }
}

/// Formats that use the sign bit for something else are left alone.
fn negated([value]: [FloatValue; 1]) -> Option<FloatValue> {
    let negated =
        FloatValue::from_bits(value.format(), value.bits() ^ 1 << (value.format().width() - 1));
    (negated.is_nan() == value.is_nan() && negated.is_negative() != value.is_negative())
        .then_some(negated)
}

folders! {
    addf: |it| it.arithmetic(|a, b| a + b), it.neutral_float(-0.0);
    subf: |it| it.arithmetic(|a, b| a - b), it.neutral_float(0.0);
    mulf: |it| it.times_zero(), it.arithmetic(|a, b| a * b), it.neutral_float(1.0);
    divf: |it| it.arithmetic(|a, b| a / b), it.neutral_float(1.0);
    remf: |it| it.arithmetic(|a, b| a % b);
    maximumf: |it| it.idempotent(), it.extreme(Greater, true), it.neutral_float(f64::NEG_INFINITY);
    minimumf: |it| it.idempotent(), it.extreme(Less, true), it.neutral_float(f64::INFINITY);
    maxnumf: |it| it.idempotent(), it.extreme(Greater, false), it.ignoring_nan();
    minnumf: |it| it.idempotent(), it.extreme(Less, false), it.ignoring_nan();
    negf: |it| it.floats(negated), it.source::<NegFOp>(0)?.op().operand(0).map(Folded::from);
}
