//! Folding conversions.

use super::number::Reading::{self, Signed, Unsigned};
use super::number::{nearest, round, truncate};
use super::scalar::Scalar;
use super::{Folding, folders};
use crate::dialects::arith::{BitcastOp, ExtFOp, ExtSIOp, ExtUIOp, RoundingMode, TruncFOp};
use crate::{FloatValue, Folded, OpView};

impl<'a, 'c> Folding<'a, 'c> {
    fn resized(self, reading: Reading) -> Option<Folded<'c>> {
        self.compute(0, |[value], ty| Scalar::wrapping(ty, &value.as_integer(reading)?))
    }

    fn nearest_float(self, reading: Reading) -> Option<Folded<'c>> {
        self.compute(0, |[value], ty| {
            Some(Scalar::float(ty, nearest(&value.as_integer(reading)?, ty.float_format()?)?))
        })
    }

    /// A float that does not fit gives poison.
    fn truncated(self, reading: Reading) -> Option<Folded<'c>> {
        self.compute(0, |[value], ty| reading.exactly(ty, &truncate(value.as_float()?)?))
    }

    /// Only rounding to the nearest is done here; with another mode, the value must fit as it is.
    fn rounded(self, mode: Option<RoundingMode>) -> Option<Folded<'c>> {
        self.compute(0, |[value], ty| {
            let value = value.as_float()?;
            let rounded = round(value, ty.float_format()?)?;
            let is_right =
                mode.is_none_or(|mode| mode == RoundingMode::ToNearestEven) || rounded.convert(value.format()) == value;
            is_right.then(|| Scalar::float(ty, rounded))
        })
    }

    fn same_bits(self) -> Option<Folded<'c>> {
        self.compute(0, |[value], ty| {
            let bits = value.as_float().map(|float| float.bits().into()).or_else(|| value.as_integer(Unsigned))?;
            match ty.float_format() {
                Some(format) => Some(Scalar::float(ty, FloatValue::from_bits(format, bits.try_into().ok()?))),
                None => Scalar::wrapping(ty, &bits),
            }
        })
    }

    /// What an operation of kind `V` converted, if this one converts it back.
    fn undoing<V: OpView<'a, 'c>>(self) -> Option<Folded<'c>> {
        let original = self.source::<V>(0)?.op().operand(0)?;
        (original.ty() == self.op.result(0)?.ty()).then(|| original.into())
    }

    /// Likewise for floats, where a wider format need not hold all values of a narrower one.
    fn undoing_extension(self) -> Option<Folded<'c>> {
        let wide = self.op.operand(0)?.ty().element_or_self().bit_width()?;
        (wide >= 32).then(|| self.undoing::<ExtFOp>())?
    }

    fn unchanged(self) -> Option<Folded<'c>> {
        self.op.operand_types().eq(self.op.result_types()).then(|| self.operand(0))?
    }
}

folders! {
    extui: |it| it.resized(Unsigned);
    extsi: |it| it.resized(Signed);
    trunci: |it| it.resized(Signed), it.undoing::<ExtSIOp>(), it.undoing::<ExtUIOp>();
    extf: |it| it.rounded(None);
    truncf: |it| it.rounded(TruncFOp::wrap(it.op).roundingmode()), it.undoing_extension();
    uitofp: |it| it.nearest_float(Unsigned);
    sitofp: |it| it.nearest_float(Signed);
    fptoui: |it| it.truncated(Unsigned);
    fptosi: |it| it.truncated(Signed);
    bitcast: |it| it.unchanged(), it.same_bits(), it.undoing::<BitcastOp>();
}
