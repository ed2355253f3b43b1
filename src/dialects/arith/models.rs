//! Which divisions may run early. The others can trap.

use crate::interfaces::Speculatable;
use crate::{Attribute, Op, Result};

pub(super) fn unsigned_division(op: Op<'_, '_>) -> Result<Speculatable> {
    divisor_avoids(op, |divisor| divisor == 0)
}

/// The least integer divided by -1 overflows.
pub(super) fn signed_division(op: Op<'_, '_>) -> Result<Speculatable> {
    // The one bit of an `i1` is its sign.
    let is_one_bit =
        op.result_types().any(|ty| ty.element_or_self() == crate::Type::i1(op.context()));
    divisor_avoids(op, |divisor| is_one_bit || divisor == 0 || divisor == -1)
}

/// Whether the divisor is a constant, none of whose elements `traps`.
fn divisor_avoids(op: Op<'_, '_>, traps: impl Fn(i64) -> bool) -> Result<Speculatable> {
    let Some(divisor) = op.operand(1).map_or(Ok(None), |value| value.constant())? else {
        return Ok(Speculatable::No);
    };
    let is_safe = |it: Attribute| it.as_integer().is_some() && !it.as_i64().is_some_and(&traps);
    let is_safe = match divisor.as_dense() {
        Some(dense) => {
            let count = if dense.is_splat() { 1 } else { dense.len() };
            (0..count).all(|index| dense.get(index).is_some_and(is_safe))
        }
        None => is_safe(divisor),
    };
    Ok(is_safe.into())
}
