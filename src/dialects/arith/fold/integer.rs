//! Folding arithmetic on integers.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Sub};

use num_integer::Integer;

use super::number::Reading::{self, Signed, Unsigned};
use super::number::width;
use super::scalar::Scalar;
use super::{Constants, Folding, Outcome, folders, partner};
use crate::dialects::arith::{AddIOp, SubIOp, XOrIOp};
use crate::{BigInt, Folded, Op, OpView};

impl<'c> Folding<'_, 'c> {
    /// Whether every element of `rhs` is `value`, read as signed or, for `true`, as 1.
    fn rhs_is(self, value: i64) -> bool {
        let rhs = self.uniform(1).filter(|rhs| rhs.ty().and_then(width).is_some());
        rhs.is_some_and(|rhs| rhs.as_i64() == Some(value) || value == 1 && rhs.as_bool() == Some(true))
    }

    /// `lhs`, if `rhs` is the value that changes nothing.
    fn neutral(self, value: i64) -> Option<Folded<'c>> {
        self.rhs_is(value).then(|| self.operand(0))?
    }

    /// `rhs`, if it is the value that decides the result alone.
    fn absorbing(self, value: i64) -> Option<Folded<'c>> {
        self.rhs_is(value).then(|| self.operand(1))?
    }

    fn cancelling(self) -> Option<Folded<'c>> {
        self.repeats_operand().then(|| self.splat(0, 0))?
    }

    /// The low bits of what `apply` gives for the operands and their width.
    fn wrapping(
        self,
        result: usize,
        reading: Reading,
        apply: impl Fn(BigInt, BigInt, u32) -> Option<BigInt>,
    ) -> Option<Folded<'c>> {
        self.compute(result, |[a, b], ty| {
            Scalar::wrapping(ty, &apply(a.as_integer(reading)?, b.as_integer(reading)?, width(a.ty)?)?)
        })
    }

    fn total(self, reading: Reading, apply: fn(BigInt, BigInt) -> BigInt) -> Option<Folded<'c>> {
        self.wrapping(0, reading, |a, b, _| Some(apply(a, b)))
    }

    /// An operation whose low bits depend only on those of its operands, so that for most types a
    /// machine word can stand for the exact number.
    fn modular(self, on_words: impl Fn(u128, u128) -> u128, apply: fn(BigInt, BigInt) -> BigInt) -> Option<Folded<'c>> {
        match width(self.op.result(0)?.ty().element_or_self())? {
            ..=u128::BITS => self.compute(0, |[a, b], ty| Some(Scalar::new(ty, on_words(a.low, b.low)))),
            _ => self.total(Signed, apply),
        }
    }

    /// Division by zero is undefined, and so is that of the least signed value by -1.
    fn dividing(self, reading: Reading, apply: fn(&BigInt, &BigInt) -> BigInt) -> Option<Folded<'c>> {
        self.compute(0, |[a, b], ty| {
            let (a, b) = (a.as_integer(reading)?, b.as_integer(reading).filter(|b| *b != BigInt::ZERO)?);
            reading.exactly(ty, &(&a / &b)).and_then(|_| Scalar::wrapping(ty, &apply(&a, &b)))
        })
    }

    fn quotient(self, reading: Reading, apply: fn(&BigInt, &BigInt) -> BigInt) -> Option<Folded<'c>> {
        if self.by_one(reading) { self.operand(0) } else { self.dividing(reading, apply) }
    }

    fn remainder(self, reading: Reading) -> Option<Folded<'c>> {
        if self.by_one(reading) { self.splat(0, 0) } else { self.dividing(reading, |a, b| a % b) }
    }

    fn by_one(self, reading: Reading) -> bool {
        self.uniform(1).and_then(|rhs| Scalar::of(rhs)?.as_integer(reading)) == Some(1.into())
    }

    /// A shift by the width or more is poison.
    fn shift(self, reading: Reading, apply: fn(BigInt, u32) -> BigInt) -> Option<Folded<'c>> {
        let amount =
            |b: &Scalar<'_>| u32::try_from(b.as_integer(Unsigned)?).ok().filter(|&amount| Some(amount) < width(b.ty));
        self.neutral(0)
            .or_else(|| self.compute(0, |[a, b], ty| Scalar::wrapping(ty, &apply(a.as_integer(reading)?, amount(b)?))))
    }

    /// `a`, if operand `index` is `a - b` and the other is `b`.
    fn undoing_difference(self, index: usize) -> Option<Folded<'c>> {
        let difference = self.source::<SubIOp>(index)?.op();
        (difference.operand(1) == self.op.operand(1 - index)).then(|| difference.operand(0))?.map(Folded::from)
    }

    /// `a`, if operand `index` is `a ^ b` and the other is `b`.
    fn undoing_xor(self, index: usize) -> Option<Folded<'c>> {
        partner(self.source::<XOrIOp>(index)?.op(), self.op.operand(1 - index))
    }
}

folders! {
    addi: |it| it.neutral(0), it.modular(u128::wrapping_add, Add::add),
        it.undoing_difference(0), it.undoing_difference(1);
    subi: |it| it.neutral(0), it.cancelling(),
        it.modular(u128::wrapping_sub, Sub::sub), partner(it.source::<AddIOp>(0)?.op(), it.op.operand(1));
    muli: |it| it.neutral(1), it.absorbing(0), it.modular(u128::wrapping_mul, Mul::mul);
    divui: |it| it.quotient(Unsigned, |a, b| a / b);
    divsi: |it| it.quotient(Signed, |a, b| a / b);
    ceildivui: |it| it.quotient(Unsigned, Integer::div_ceil);
    ceildivsi: |it| it.quotient(Signed, Integer::div_ceil);
    floordivsi: |it| it.quotient(Signed, Integer::div_floor);
    remui: |it| it.remainder(Unsigned);
    remsi: |it| it.remainder(Signed);
    andi: |it| it.neutral(-1), it.absorbing(0), it.idempotent(), it.modular(BitAnd::bitand, BitAnd::bitand);
    ori: |it| it.neutral(0), it.absorbing(-1), it.idempotent(), it.modular(BitOr::bitor, BitOr::bitor);
    xori: |it| it.neutral(0), it.cancelling(), it.modular(BitXor::bitxor, BitXor::bitxor),
        it.undoing_xor(0), it.undoing_xor(1);
    shli: |it| it.shift(Signed, |a, amount| a << amount);
    shrui: |it| it.shift(Unsigned, |a, amount| a >> amount);
    shrsi: |it| it.shift(Signed, |a, amount| a >> amount);
    maxsi: |it| it.idempotent(), it.total(Signed, Ord::max);
    minsi: |it| it.idempotent(), it.total(Signed, Ord::min);
    maxui: |it| it.neutral(0), it.absorbing(-1), it.idempotent(), it.total(Unsigned, Ord::max);
    minui: |it| it.neutral(-1), it.absorbing(0), it.idempotent(), it.total(Unsigned, Ord::min);
}

/// Folds an operation whose results are the low and the high bits of `apply`. If `rhs` is 0, the
/// low bits are operand `with_zero`.
fn extended<'c>(
    it: Folding<'_, 'c>,
    reading: Reading,
    with_zero: usize,
    apply: fn(BigInt, BigInt) -> BigInt,
) -> Outcome<'c> {
    let halves = match it.rhs_is(0) {
        true => it.operand(with_zero).zip(it.splat(1, 0)),
        false => it.total(reading, apply).zip(it.wrapping(1, reading, |a, b, width| Some(apply(a, b) >> width))),
    };
    Ok(halves.into_iter().flat_map(<[_; 2]>::from).collect())
}

pub(in crate::dialects::arith) fn addui_extended<'c>(op: Op<'_, 'c>, constants: Constants<'_, 'c>) -> Outcome<'c> {
    extended(Folding { op, constants }, Unsigned, 0, |a, b| a + b)
}

pub(in crate::dialects::arith) fn mulsi_extended<'c>(op: Op<'_, 'c>, constants: Constants<'_, 'c>) -> Outcome<'c> {
    extended(Folding { op, constants }, Signed, 1, |a, b| a * b)
}

pub(in crate::dialects::arith) fn mului_extended<'c>(op: Op<'_, 'c>, constants: Constants<'_, 'c>) -> Outcome<'c> {
    extended(Folding { op, constants }, Unsigned, 1, |a, b| a * b)
}
