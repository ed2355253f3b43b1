//! Operations on a float that was made from an integer.

use std::cmp::Ordering::{self, Greater, Less};

use super::matching::{MAX_WIDTH, constant, replace_by_plain, width};
use crate::dialects::arith::fold::exact::{compare, is_standard, nearest, truncate};
use crate::dialects::arith::{
    CmpFOp, CmpIOp, CmpIPredicate, ConstantOp, SIToFPOp, TruncFOp, UIToFPOp,
};
use crate::rewrite::{Edit, Then};
use crate::{Attribute, BigInt, FloatFormat, FloatValue, OpView, Value};

/// A `sitofp` or `uitofp`.
struct Conversion<'a, 'c> {
    integer: Value<'a, 'c>,
    is_unsigned: bool,
    /// The bits of the integer, without its sign.
    digits: u32,
    format: FloatFormat,
}

impl<'a, 'c> Conversion<'a, 'c> {
    fn of(float: Value<'a, 'c>) -> Option<Self> {
        let op = float.defining_op()?;
        let is_unsigned = op.cast::<UIToFPOp>().is_some();
        let integer = op.operand(0).filter(|_| is_unsigned || op.cast::<SIToFPOp>().is_some())?;
        let width = width(integer.ty()).filter(|width| (1..=MAX_WIDTH).contains(width))?;
        let format = float.ty().element_or_self().float_format().filter(|&it| is_standard(it))?;
        Some(Conversion { integer, is_unsigned, digits: width - u32::from(!is_unsigned), format })
    }

    fn is_exact(&self) -> bool {
        self.digits <= self.format.precision()
    }

    /// Whether rounding can bring an integer to `bound`, or past it.
    fn blurs(&self, bound: FloatValue) -> bool {
        let digits = u64::from(self.digits);
        match truncate::<BigInt>(bound) {
            _ if self.is_exact() => false,
            Some(whole) => {
                (u64::from(self.format.precision()) + 1..=digits + 1).contains(&whole.bits())
            }
            None => {
                nearest(BigInt::from(1) << digits, self.format).is_none_or(|it| it.is_infinite())
            }
        }
    }

    /// `bound` without its fraction and how that compares to `bound`, unless `bound` is beyond
    /// all the integers.
    fn whole_part(&self, bound: FloatValue) -> Option<(BigInt, Ordering)> {
        let (whole, end) = (truncate::<BigInt>(bound)?, BigInt::from(1) << self.digits);
        let least = if self.is_unsigned { BigInt::ZERO } else { -&end };
        let order = compare(nearest(whole.clone(), self.format)?, bound, false)?;
        // A fraction can take it past the last integer on its side.
        let range = least + u8::from(order == Greater)..end - u8::from(order == Less);
        range.contains(&whole).then_some((whole, order))
    }
}

/// Converts to the narrow format at once, if that does not save a rounding.
pub(super) fn convert_directly<'a, 'c>(
    narrowing: TruncFOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let conversion = Conversion::of(narrowing.input()).filter(Conversion::is_exact)?;
    let name = if conversion.is_unsigned { UIToFPOp::NAME } else { SIToFPOp::NAME };
    (narrowing.roundingmode().is_none())
        .then(|| replace_by_plain(narrowing.op(), name, [conversion.integer], then))?
}

/// `float(x) < 2.5` is `x <= 2`.
pub(super) fn compare_as_integers<'a, 'c>(
    comparison: CmpFOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let conversion = Conversion::of(comparison.lhs())?;
    let bound = constant(comparison.rhs())?.as_float()?;
    if bound.is_nan() || conversion.blurs(bound) {
        return None;
    }
    let holds = |order| comparison.predicate().holds(Some(order));
    let always = |truth| {
        let truth = Attribute::bool(comparison.op().context(), truth);
        then.replace_by(move |rewriter| ConstantOp::build(rewriter, truth).finish())
    };
    let side = if bound.is_negative() { Greater } else { Less };
    let Some((whole, order)) = conversion.whole_part(bound) else { return always(holds(side)) };
    let (x, ty) = (conversion.integer.id(), conversion.integer.ty());
    let outcomes = [Less, order, Greater].map(holds);
    let Some(predicate) = CmpIPredicate::with_outcomes(outcomes, conversion.is_unsigned) else {
        return always(holds(order));
    };
    then.replace_by(move |rewriter| {
        let whole = Attribute::wrapping_big_integer(ty, &whole)?;
        let whole = ConstantOp::build(rewriter, whole).value()?;
        CmpIOp::build(rewriter, predicate, x, whole).finish()
    })
}
