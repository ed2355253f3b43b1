//! Folding conversions.

use super::exact::{nearest, round, truncate};
use super::number::Number;
use super::number::Reading::{self, Signed, Unsigned};
use super::scalar::Scalar;
use super::{Folding, MAX_RESULT_BYTES, folders};
use crate::dialects::arith::{BitcastOp, ExtFOp, ExtSIOp, ExtUIOp, RoundingMode, TruncFOp};
use crate::{Attribute, FloatFormat, Folded, OpView};

impl<'a, 'c> Folding<'a, 'c> {
    fn resized<N: Number>(self, reading: Reading) -> Option<Folded<'c>> {
        self.compute(0, |[value], ty| N::read(value, reading)?.wrapped(ty))
    }

    fn nearest_float<N: Number>(self, reading: Reading) -> Option<Folded<'c>> {
        self.compute(0, |[value], ty| {
            let (value, format) = (N::read(value, reading)?, ty.format()?);
            let rounded = nearest(value.clone(), format)?;
            (rounds_to_nearest(format, None) || truncate(rounded) == Some(value))
                .then(|| Scalar::float(rounded))
        })
    }

    /// A float that does not fit gives poison.
    fn truncated<N: Number>(self, reading: Reading) -> Option<Folded<'c>> {
        self.compute(0, |[value], ty| truncate::<N>(value.as_float()?)?.exactly(ty, reading))
    }

    /// Only rounding to the nearest is done here; for any other rounding, the value must fit as it
    /// is.
    fn rounded(self, mode: Option<RoundingMode>) -> Option<Folded<'c>> {
        self.compute(0, |[value], ty| {
            let value = value.as_float()?;
            let rounded = round(value, ty.format()?)?;
            let is_right = rounds_to_nearest(rounded.format(), mode)
                || rounded.convert(value.format()) == value;
            is_right.then(|| Scalar::float(rounded))
        })
    }

    fn same_bits(self) -> Option<Folded<'c>> {
        let (constant, ty) = (self.constant(0)?, self.op.result(0)?.ty());
        match constant.as_dense().filter(|dense| dense.bytes().len() <= MAX_RESULT_BYTES) {
            Some(dense) => Attribute::dense_from_bytes(ty, dense.bytes()).ok().map(Folded::from),
            None => self.compute(0, |[value], ty| Some(Scalar { ty, ..value.clone() })),
        }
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

/// Without a mode, rounding is up to the lowering. LLVM's formats round to the nearest; the
/// expansions of the others differ, and that of `f8E8M0FNU` cuts the fraction off.
fn rounds_to_nearest(format: FloatFormat, mode: Option<RoundingMode>) -> bool {
    use FloatFormat::{BF16, F16, F32, F64, F80, F128};
    mode.map_or(matches!(format, BF16 | F16 | F32 | F64 | F80 | F128), |mode| {
        mode == RoundingMode::ToNearestEven
    })
}

folders! {
    extui<N>: |it| it.resized::<N>(Unsigned);
    extsi<N>: |it| it.resized::<N>(Signed);
    trunci<N>: |it| it.resized::<N>(Signed), it.undoing::<ExtSIOp>(), it.undoing::<ExtUIOp>();
    extf: |it| it.rounded(None);
    truncf: |it| it.rounded(TruncFOp::wrap(it.op).roundingmode()), it.undoing_extension();
    uitofp<N>: |it| it.nearest_float::<N>(Unsigned);
    sitofp<N>: |it| it.nearest_float::<N>(Signed);
    fptoui<N>: |it| it.truncated::<N>(Unsigned);
    fptosi<N>: |it| it.truncated::<N>(Signed);
    bitcast: |it| it.unchanged(), it.same_bits(), it.undoing::<BitcastOp>();
}
