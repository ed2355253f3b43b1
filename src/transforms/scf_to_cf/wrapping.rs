//! Whether the last step of a loop can carry its counter past the largest value of its type.

use num_bigint::Sign;
use num_integer::Integer;

use crate::dialects::arith::AddIOp;
use crate::{Attribute, BigInt, Op, Result, Value};

/// False if the constants among the bounds and the step rule it out. For 64 bits and more, an upper
/// bound or a step that is not a constant is taken to be far from the end of the range.
pub(super) fn may_wrap([lower, upper, step]: [Value<'_, '_>; 3], is_unsigned: bool) -> Result<bool> {
    let width = step.ty().bit_width().unwrap_or(64);
    let step = step.constant()?;
    if step.and_then(Attribute::as_i64) == Some(1) || lower == upper || width == 0 {
        return Ok(false);
    }
    let length = distance(lower, upper)?;
    let (lower, upper) = (lower.constant()?, upper.constant()?);
    if width >= 64 && (upper.is_none() || step.is_none()) {
        return Ok(false);
    }
    let [lower, upper, step] = [lower, upper, step].map(|constant| number(constant, is_unsigned));
    // This spares very wide types the arithmetic on their largest value.
    if [&upper, &step].iter().all(|number| number.as_ref().is_some_and(|number| number.bits() + 2 <= width.into())) {
        return Ok(false);
    }
    let largest: BigInt = (BigInt::from(1) << (width - u32::from(!is_unsigned))) - 1;
    let mut last: BigInt = upper.unwrap_or_else(|| largest.clone()) - 1;
    match (lower, &step) {
        // Such a loop is undefined.
        (_, Some(step)) if step.sign() != Sign::Plus => return Ok(false),
        // The counter lands on the bound.
        (_, Some(step)) if number(length, true).is_some_and(|length| length.is_multiple_of(step)) => return Ok(false),
        (Some(lower), _) if lower > last => return Ok(false),
        (Some(lower), Some(step)) => last -= (&last - lower) % step,
        _ => {}
    }
    Ok(last + step.as_ref().unwrap_or(&largest) > largest)
}

/// The constant that `upper` adds to `lower`, if that is how it is defined.
fn distance<'c>(lower: Value<'_, 'c>, upper: Value<'_, 'c>) -> Result<Option<Attribute<'c>>> {
    let sum = upper.defining_op().and_then(Op::cast::<AddIOp>).filter(|sum| sum.lhs().id() == lower.id());
    sum.map_or(Ok(None), |sum| sum.rhs().constant())
}

fn number(constant: Option<Attribute<'_>>, is_unsigned: bool) -> Option<BigInt> {
    let (signed, width) = (constant?.as_integer()?.to_big(), constant?.ty()?.bit_width().unwrap_or(64));
    Some(if is_unsigned && signed.sign() == Sign::Minus { signed + (BigInt::from(1) << width) } else { signed })
}
