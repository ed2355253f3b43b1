//! Simplifying comparisons of integers.

use std::cmp::Ordering::{Equal, Greater, Less};

use super::matching::{constant, extended_alike};
use crate::define::attr::Kind;
use crate::dialects::arith::{CmpIOp, CmpIPredicate, XOrIOp};
use crate::rewrite::{Edit, Then};
use crate::{OpView, Value};

impl CmpIPredicate {
    /// Whether it holds if the left operand is less, equal and greater.
    fn outcomes(self) -> [bool; 3] {
        [Less, Equal, Greater].map(|order| self.holds(order))
    }

    /// The one that holds exactly where this does not.
    pub(crate) fn inverse(self) -> Option<Self> {
        Self::with_outcomes(self.outcomes().map(|holds| !holds), self.is_unsigned())
    }

    /// The one with these [outcomes](Self::outcomes), unless they are all the same.
    pub(super) fn with_outcomes(outcomes: [bool; 3], is_unsigned: bool) -> Option<Self> {
        use CmpIPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
        let ordering = if is_unsigned { [Ult, Ule, Ugt, Uge] } else { [Slt, Sle, Sgt, Sge] };
        [Eq, Ne].into_iter().chain(ordering).find(|predicate| predicate.outcomes() == outcomes)
    }
}

/// `1 < x` is `x > 1`.
pub(super) fn constant_last<'a, 'c>(
    comparison: CmpIOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let (lhs, rhs) = (comparison.lhs(), comparison.rhs());
    (lhs.as_constant().is_some() && rhs.as_constant().is_none()).then_some(())?;
    let (old, operands) = (comparison.predicate(), [rhs.id(), lhs.id()]);
    let [less, equal, greater] = old.outcomes();
    let new = CmpIPredicate::with_outcomes([greater, equal, less], old.is_unsigned())?;
    then.edit(move |rewriter| {
        let (root, new) = (rewriter.root(), CmpIPredicate::make(rewriter.context(), new)?);
        rewriter.set_attribute(root, "predicate", new)?;
        rewriter.set_operands(root, &operands)
    })
}

/// Two extended values are equal if the narrow ones are.
pub(super) fn unextended<'a, 'c>(
    comparison: CmpIOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let [a, b] = extended_alike(comparison.op())?.1.map(Value::id);
    let predicate = comparison.predicate();
    matches!(predicate, CmpIPredicate::Eq | CmpIPredicate::Ne).then_some(())?;
    then.replace_by(move |rewriter| CmpIOp::build(rewriter, predicate, a, b).finish())
}

/// `!(a < b)` is `a >= b`.
pub(super) fn invert<'a, 'c>(not: XOrIOp<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let comparison = negation(not.result())?.defined_by::<CmpIOp>()?;
    let (old, a, b) = (comparison.predicate(), comparison.lhs().id(), comparison.rhs().id());
    let new = old.inverse()?;
    then.replace_by(move |rewriter| CmpIOp::build(rewriter, new, a, b).finish())
}

/// `x`, if `value` is the scalar `x ^ true`.
pub(super) fn negation<'a, 'c>(value: Value<'a, 'c>) -> Option<Value<'a, 'c>> {
    let not = value.defined_by::<XOrIOp>()?;
    constant(not.rhs())?.as_bool()?.then(|| not.lhs())
}
