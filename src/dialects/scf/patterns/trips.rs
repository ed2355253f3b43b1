//! How often a counted loop runs.

use num_bigint::BigInt;

use crate::dialects::arith::{AddIOp, Overflow};
use crate::dialects::shared::index_list::Index;
use crate::{IntegerValue, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trips {
    Zero,
    One,
    Several,
}

type Bound<'a, 'c> = Index<Value<'a, 'c>>;

/// A bound or a step, exactly as the loop compares it. Only the first kind is cheap.
enum Number {
    Small(i128),
    Big(BigInt),
}

/// A number with the top bit set has as many digits as its type when it is read as unsigned.
const MOST_UNSIGNED_BITS: u32 = 1 << 12;

/// The trips of a signed loop, if its bounds and step show them.
pub(super) fn signed<'a, 'c>(bounds: [Bound<'a, 'c>; 3]) -> Option<Trips> {
    count(bounds, false)
}

/// A loop that is entered with a step below 1 is undefined, and has no count.
pub(super) fn count<'a, 'c>(
    [lower, upper, step]: [Bound<'a, 'c>; 3],
    is_unsigned: bool,
) -> Option<Trips> {
    if lower == upper {
        return Some(Trips::Zero);
    }
    let read = |bound| Number::of(bound, is_unsigned);
    let length = match read(upper) {
        Some(upper) => upper.minus(read(lower)?),
        None => read(added(lower, upper, is_unsigned)?)?,
    };
    if !length.is_positive() {
        return Some(Trips::Zero);
    }
    let step = read(step).filter(Number::is_positive)?;
    Some(if length.minus(step).is_positive() { Trips::Several } else { Trips::One })
}

/// What `upper` adds to `lower`, if that sum cannot wrap around.
fn added<'a, 'c>(
    lower: Bound<'a, 'c>,
    upper: Bound<'a, 'c>,
    is_unsigned: bool,
) -> Option<Bound<'a, 'c>> {
    let Index::Dynamic(upper) = upper else { return None };
    let sum: AddIOp = upper.defined_by()?;
    let needed = if is_unsigned { Overflow::NUW } else { Overflow::NSW };
    (Index::Dynamic(sum.lhs()) == lower && sum.overflow_flags().contains(needed))
        .then(|| Index::Dynamic(sum.rhs()))
}

impl Number {
    fn of(bound: Bound<'_, '_>, is_unsigned: bool) -> Option<Self> {
        let (number, width) = match bound {
            Index::Static(number) => (IntegerValue::Small(number), 64),
            Index::Dynamic(value) => {
                (value.as_constant()?.as_integer()?, value.ty().signless_width().unwrap_or(64))
            }
        };
        match number {
            IntegerValue::Small(small) if small >= 0 || !is_unsigned => {
                Some(Number::Small(small.into()))
            }
            _ => match number.to_big() {
                big if big >= BigInt::ZERO || !is_unsigned => Some(Number::Big(big)),
                big => (width <= MOST_UNSIGNED_BITS)
                    .then(|| Number::Big(big + (BigInt::from(1) << width))),
            },
        }
    }

    /// Small numbers start with 64 bits and are subtracted twice at most, so they cannot overflow.
    fn minus(self, other: Self) -> Self {
        match (self, other) {
            (Number::Small(a), Number::Small(b)) => Number::Small(a - b),
            (a, b) => Number::Big(a.into_big() - b.into_big()),
        }
    }

    fn is_positive(&self) -> bool {
        match self {
            Number::Small(number) => *number > 0,
            Number::Big(number) => *number > BigInt::ZERO,
        }
    }

    fn into_big(self) -> BigInt {
        match self {
            Number::Small(number) => number.into(),
            Number::Big(number) => number,
        }
    }
}
