//! Folding comparisons and `select`.

use std::cmp::Ordering;

use super::exact::compare;
use super::number::Number;
use super::number::Reading::{Signed, Unsigned};
use super::scalar::Scalar;
use super::{Folding, folders, partner};
use crate::define::attr::Kind;
use crate::dialects::arith::{CmpFPredicate, CmpIOp, CmpIPredicate, ExtSIOp, ExtUIOp};
use crate::{Attribute, Folded, OpView};

impl CmpIPredicate {
    pub(in crate::dialects::arith) fn is_unsigned(self) -> bool {
        matches!(self, Self::Ult | Self::Ule | Self::Ugt | Self::Uge)
    }

    pub(in crate::dialects::arith) fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Slt | Self::Ult => order.is_lt(),
            Self::Sle | Self::Ule => order.is_le(),
            Self::Sgt | Self::Ugt => order.is_gt(),
            Self::Sge | Self::Uge => order.is_ge(),
        }
    }
}

impl CmpFPredicate {
    /// There is no order if an operand is NaN.
    pub(in crate::dialects::arith) fn holds(self, order: Option<Ordering>) -> bool {
        match self {
            Self::AlwaysFalse => false,
            Self::Oeq => order.is_some_and(Ordering::is_eq),
            Self::Ogt => order.is_some_and(Ordering::is_gt),
            Self::Oge => order.is_some_and(Ordering::is_ge),
            Self::Olt => order.is_some_and(Ordering::is_lt),
            Self::Ole => order.is_some_and(Ordering::is_le),
            Self::One => order.is_some_and(Ordering::is_ne),
            Self::Ord => order.is_some(),
            Self::Ueq => order.is_none_or(Ordering::is_eq),
            Self::Ugt => order.is_none_or(Ordering::is_gt),
            Self::Uge => order.is_none_or(Ordering::is_ge),
            Self::Ult => order.is_none_or(Ordering::is_lt),
            Self::Ule => order.is_none_or(Ordering::is_le),
            Self::Une => order.is_none_or(Ordering::is_ne),
            Self::Uno => order.is_none(),
            Self::AlwaysTrue => true,
        }
    }
}

fn integers<'c, N: Number>(it: Folding<'_, 'c>) -> Option<Folded<'c>> {
    let predicate = CmpIPredicate::get(it.op.property("predicate")?)?;
    if it.repeats_operand() {
        return it.splat(0, predicate.holds(Ordering::Equal).into());
    }
    let reading = if predicate.is_unsigned() { Unsigned } else { Signed };
    it.compute(0, |[a, b], ty| {
        Some(Scalar::new(
            ty,
            predicate.holds(N::read(a, reading)?.cmp(&N::read(b, reading)?)).into(),
        ))
    })
}

/// The boolean `b`, for `b == true`, `b != false` and `extend(b) != 0`.
fn tested_boolean<'c>(it: Folding<'_, 'c>) -> Option<Folded<'c>> {
    let comparison = CmpIOp::wrap(it.op);
    let tested = match comparison.predicate() {
        CmpIPredicate::Eq if it.rhs_is(1) => comparison.lhs(),
        CmpIPredicate::Ne if it.rhs_is(0) => {
            let signed = it.source(0).map(ExtSIOp::input);
            signed.or_else(|| it.source(0).map(ExtUIOp::input)).unwrap_or(comparison.lhs())
        }
        _ => return None,
    };
    (tested.ty() == comparison.result().ty()).then(|| tested.into())
}

fn floats<'c>(it: Folding<'_, 'c>) -> Option<Folded<'c>> {
    let predicate = CmpFPredicate::get(it.op.property("predicate")?)?;
    let has_nan = (0..2).any(|index| {
        it.uniform(index).and_then(Attribute::as_float).is_some_and(|value| value.is_nan())
    });
    if has_nan || matches!(predicate, CmpFPredicate::AlwaysFalse | CmpFPredicate::AlwaysTrue) {
        return it.splat(0, predicate.holds(None).into());
    }
    it.compute(0, |[a, b], ty| {
        Some(Scalar::new(ty, predicate.holds(compare(a.as_float()?, b.as_float()?, false)).into()))
    })
}

fn choice<'c>(it: Folding<'_, 'c>) -> Option<Folded<'c>> {
    let truth = |index| it.uniform(index).and_then(Attribute::as_bool);
    match (truth(0), truth(1), truth(2)) {
        (Some(condition), ..) => it.operand(if condition { 1 } else { 2 }),
        (None, Some(true), Some(false)) if it.op.operand(0)?.ty() == it.op.result(0)?.ty() => {
            it.operand(0)
        }
        _ => it.compute(0, |[condition, a, b], _| {
            Some(if condition.low & 1 == 1 { a } else { b }.clone())
        }),
    }
}

/// `a == b ? a : b` is `b`, and `a != b ? a : b` is `a`.
fn choice_between_compared<'c>(it: Folding<'_, 'c>) -> Option<Folded<'c>> {
    let comparison = it.source::<CmpIOp>(0)?;
    (partner(comparison.op(), it.op.operand(1))? == it.operand(2)?).then_some(())?;
    match comparison.predicate() {
        CmpIPredicate::Eq => it.operand(2),
        CmpIPredicate::Ne => it.operand(1),
        _ => None,
    }
}

folders! {
    cmpi<N>: |it| integers::<N>(it), tested_boolean(it);
    cmpf: |it| floats(it);
    select: |it| it.idempotent(), choice(it), choice_between_compared(it);
}
