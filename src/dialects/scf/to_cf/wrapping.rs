//! Whether the last step of a loop can carry its counter past the largest value of its type.

use crate::dialects::arith::AddIOp;
use crate::{Attribute, Op, Result, Value};

/// False if the constants among the bounds and the step rule it out. For 64 bits and more, an upper
/// bound or a step that is not a constant is taken to be far from the end of the range.
pub(super) fn may_wrap(
    [lower, upper, step]: [Value<'_, '_>; 3],
    is_unsigned: bool,
) -> Result<bool> {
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
    let signed = |constant: Option<Attribute<'_>>| constant?.as_i64().map(i128::from);
    if width > 64 {
        return Ok(![upper, step]
            .into_iter()
            .all(|it| signed(it).is_some_and(|number| number >= 0 || !is_unsigned)));
    }
    let unsigned = |constant| signed(constant).map(|number| number.rem_euclid(1 << width));
    let [lower, upper, step] =
        [lower, upper, step].map(|it| if is_unsigned { unsigned(it) } else { signed(it) });
    let largest = (1 << (width - u32::from(!is_unsigned))) - 1;
    let mut last = upper.unwrap_or(largest) - 1;
    match (lower, step) {
        // Such a loop is undefined.
        (_, Some(..=0)) => return Ok(false),
        // The counter lands on the bound.
        (_, Some(step)) if unsigned(length).is_some_and(|length| length % step == 0) => {
            return Ok(false);
        }
        (Some(lower), _) if lower > last => return Ok(false),
        (Some(lower), Some(step)) => last -= (last - lower) % step,
        _ => {}
    }
    Ok(last + step.unwrap_or(largest) > largest)
}

/// The constant that `upper` adds to `lower`, if that is how it is defined.
fn distance<'c>(lower: Value<'_, 'c>, upper: Value<'_, 'c>) -> Result<Option<Attribute<'c>>> {
    let sum =
        upper.defining_op().and_then(Op::cast::<AddIOp>).filter(|sum| sum.lhs().id() == lower.id());
    sum.map_or(Ok(None), |sum| sum.rhs().constant())
}
