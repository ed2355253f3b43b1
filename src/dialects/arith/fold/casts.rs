//! Folding conversions.

use super::exact::{is_standard, nearest, round, truncate};
use super::number::Number;
use super::number::Reading::{self, Signed, Unsigned};
use super::scalar::Scalar;
use super::{Folding, MAX_RESULT_BYTES, folders};
use crate::dialects::arith::{
    BitcastOp, ExtFOp, ExtSIOp, ExtUIOp, FastMath, IndexCastOp, IndexCastUIOp, TruncFOp,
};
use crate::{Attribute, FloatFormat, Folded, OpView, Value};

impl<'a, 'c> Folding<'a, 'c> {
    fn resized<N: Number>(self, reading: Reading) -> Option<Folded<'c>> {
        self.compute(0, |[value], ty| N::read(value, reading)?.wrapped(ty))
    }

    /// How a format that LLVM lacks is rounded is up to the lowering: that of `f8E8M0FNU` cuts the
    /// fraction off.
    fn nearest_float<N: Number>(self, reading: Reading) -> Option<Folded<'c>> {
        self.compute(0, |[value], ty| {
            let (value, format) = (N::read(value, reading)?, ty.format()?);
            let rounded = nearest(value.clone(), format)?;
            (is_standard(format) || truncate(rounded) == Some(value))
                .then(|| Scalar::float(rounded))
        })
    }

    /// A float that does not fit gives poison.
    fn truncated<N: Number>(self, reading: Reading) -> Option<Folded<'c>> {
        self.compute(0, |[value], ty| truncate::<N>(value.as_float()?)?.exactly(ty, reading))
    }

    /// As in MLIR, the value must fit as it is, so that the rounding mode does not matter.
    fn reformatted(self) -> Option<Folded<'c>> {
        self.compute(0, |[value], ty| {
            let value = value.as_float()?;
            let rounded = round(value, ty.format()?)?;
            let is_same = rounded.convert(value.format()) == value;
            (is_same || value.is_nan() && is_standard(rounded.format()))
                .then(|| Scalar::float(rounded))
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

    /// Extends what an extension of the same kind `V` did.
    fn extending_once<V: OpView<'a, 'c>>(self) -> Option<Folded<'c>> {
        Some(Folded::SetOperand(0, self.source::<V>(0)?.op().operand(0)?.id()))
    }

    /// Narrows what an extension of kind `V` widened, if that is wide enough.
    fn skipping_extension<V: OpView<'a, 'c>>(self) -> Option<Folded<'c>> {
        let original = self.source::<V>(0)?.op().operand(0)?;
        let width = |value: Value<'a, 'c>| value.ty().element_or_self().bit_width();
        match width(original)? > width(self.op.result(0)?)? {
            true => Some(Folded::SetOperand(0, original.id())),
            false => self.undoing::<V>(),
        }
    }

    /// Likewise for floats, where a wider format need not hold all values of a narrower one.
    fn skipping_float_extension(self) -> Option<Folded<'c>> {
        let extension = self.source::<ExtFOp>(0)?;
        let format = |value: Value<'a, 'c>| value.ty().element_or_self().float_format();
        let (narrow, wide) = (format(extension.input())?, format(extension.out())?);
        (wide.width() >= 16 && (narrow, wide) != (FloatFormat::F8E8M0FNU, FloatFormat::F16))
            .then(|| self.skipping_extension::<ExtFOp>())?
    }

    /// `contract` on both lets a narrowing and its undoing do without the rounding.
    fn contracted(self) -> Option<Folded<'c>> {
        let flags = [self.source::<TruncFOp>(0)?.fastmath()?, ExtFOp::wrap(self.op).fastmath()?];
        flags
            .iter()
            .all(|it| it.contains(FastMath::CONTRACT))
            .then(|| self.undoing::<TruncFOp>())?
    }

    /// Undoes a cast of kind `V` that lost nothing, whether `index` has 32 bits or 64.
    fn undoing_index_cast<V: OpView<'a, 'c>>(self) -> Option<Folded<'c>> {
        let original = self.undoing::<V>()?;
        let width = |value: Value<'a, 'c>| value.ty().element_or_self().signless_width();
        let between = width(self.op.operand(0)?).unwrap_or(32);
        (width(self.op.result(0)?).unwrap_or(64) <= between).then_some(original)
    }

    fn unchanged(self) -> Option<Folded<'c>> {
        self.op.operand_types().eq(self.op.result_types()).then(|| self.operand(0))?
    }
}

folders! {
    extui<N>: |it| it.resized::<N>(Unsigned), it.extending_once::<ExtUIOp>();
    extsi<N>: |it| it.resized::<N>(Signed), it.extending_once::<ExtSIOp>();
    index_castui<N>: |it| it.resized::<N>(Unsigned), it.undoing_index_cast::<IndexCastUIOp>();
    index_cast<N>: |it| it.resized::<N>(Signed), it.undoing_index_cast::<IndexCastOp>();
    trunci<N>: |it| it.resized::<N>(Signed),
        it.skipping_extension::<ExtSIOp>(), it.skipping_extension::<ExtUIOp>();
    extf: |it| it.reformatted(), it.contracted();
    truncf: |it| it.reformatted(), it.skipping_float_extension();
    uitofp<N>: |it| it.nearest_float::<N>(Unsigned);
    sitofp<N>: |it| it.nearest_float::<N>(Signed);
    fptoui<N>: |it| it.truncated::<N>(Unsigned);
    fptosi<N>: |it| it.truncated::<N>(Signed);
    bitcast: |it| it.same_bits(), it.unchanged(), it.undoing::<BitcastOp>();
}
