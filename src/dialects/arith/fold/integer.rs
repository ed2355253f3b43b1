//! Folding arithmetic on integers.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Sub};

use super::number::Reading::{self, Signed, Unsigned};
use super::number::{Number, is_narrow};
use super::scalar::{Element, Scalar};
use super::{Constants, Folding, Outcome, folders, partner};
use crate::dialects::arith::{AddIOp, SubIOp, XOrIOp};
use crate::{BigInt, Folded, Op, OpView};

impl<'c> Folding<'_, 'c> {
    /// Whether every element of `rhs` is `value`, read as signed or, for `true`, as 1.
    fn rhs_is(self, value: i64) -> bool {
        let rhs = self
            .uniform(1)
            .filter(|rhs| rhs.ty().is_some_and(|ty| Element::of(ty).width().is_some()));
        rhs.is_some_and(|rhs| {
            rhs.as_i64() == Some(value) || value == 1 && rhs.as_bool() == Some(true)
        })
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

    /// The low bits of what `apply` gives.
    fn total<N: Number>(self, reading: Reading, apply: impl Fn(N, N) -> N) -> Option<Folded<'c>> {
        self.compute(0, |[a, b], ty| apply(N::read(a, reading)?, N::read(b, reading)?).wrapped(ty))
    }

    /// An operation whose low bits depend only on those of its operands, so that for most types a
    /// machine word can stand for the exact number.
    fn modular(
        self,
        on_words: impl Fn(u128, u128) -> u128,
        apply: fn(BigInt, BigInt) -> BigInt,
    ) -> Option<Folded<'c>> {
        match Element::of(self.op.result(0)?.ty().element_or_self()).width()? {
            ..=u128::BITS => {
                self.compute(0, |[a, b], ty| Some(Scalar::new(ty, on_words(a.low, b.low))))
            }
            _ => self.total(Signed, apply),
        }
    }

    /// Division by zero is undefined, and so is that of the least signed value by -1.
    fn quotient<N: Number>(
        self,
        reading: Reading,
        apply: impl Fn(&N, &N) -> N,
    ) -> Option<Folded<'c>> {
        if self.by_one::<N>(reading) {
            return self.operand(0);
        }
        self.compute(0, |[a, b], ty| {
            let (a, b) = (N::read(a, reading)?, N::read(b, reading).filter(|b| !b.is_zero())?);
            if b.to_i64() == Some(-1) {
                (N::zero() - a.clone()).exactly(ty, reading)?;
            }
            apply(&a, &b).wrapped(ty)
        })
    }

    fn remainder<N: Number>(self, reading: Reading) -> Option<Folded<'c>> {
        if self.by_one::<N>(reading) {
            return self.splat(0, 0);
        }
        // Unlike a quotient, a remainder cannot overflow.
        self.compute(0, |[a, b], ty| {
            (N::read(a, reading)? % N::read(b, reading).filter(|b| !b.is_zero())?).wrapped(ty)
        })
    }

    fn by_one<N: Number>(self, reading: Reading) -> bool {
        self.uniform(1)
            .and_then(|rhs| N::read(&Scalar::of(rhs)?, reading))
            .is_some_and(|rhs| rhs.is_one())
    }

    /// A shift by the width or more is poison.
    fn shift<N: Number>(self, reading: Reading, apply: impl Fn(N, u32) -> N) -> Option<Folded<'c>> {
        let amount = |b: &Scalar| {
            u32::try_from(N::read(b, Unsigned)?.to_i64()?)
                .ok()
                .filter(|&amount| Some(amount) < b.ty.width())
        };
        self.neutral(0).or_else(|| {
            self.compute(0, |[a, b], ty| apply(N::read(a, reading)?, amount(b)?).wrapped(ty))
        })
    }

    /// `a`, if operand `index` is `a - b` and the other is `b`.
    fn undoing_difference(self, index: usize) -> Option<Folded<'c>> {
        let difference = self.source::<SubIOp>(index)?.op();
        (difference.operand(1) == self.op.operand(1 - index))
            .then(|| difference.operand(0))?
            .map(Folded::from)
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
    divui<N>: |it| it.quotient(Unsigned, N::div_floor);
    divsi<N>: |it| it.quotient(Signed, |a: &N, b| a.clone() / b.clone());
    ceildivui<N>: |it| it.quotient(Unsigned, N::div_ceil);
    ceildivsi<N>: |it| it.quotient(Signed, N::div_ceil);
    floordivsi<N>: |it| it.quotient(Signed, N::div_floor);
    remui<N>: |it| it.remainder::<N>(Unsigned);
    remsi<N>: |it| it.remainder::<N>(Signed);
    andi: |it| it.neutral(-1), it.absorbing(0), it.idempotent(), it.modular(BitAnd::bitand, BitAnd::bitand);
    ori: |it| it.neutral(0), it.absorbing(-1), it.idempotent(), it.modular(BitOr::bitor, BitOr::bitor);
    xori: |it| it.neutral(0), it.cancelling(), it.modular(BitXor::bitxor, BitXor::bitxor),
        it.undoing_xor(0), it.undoing_xor(1);
    shli<N>: |it| it.shift(Signed, N::shl);
    shrui<N>: |it| it.shift(Unsigned, N::shr);
    shrsi<N>: |it| it.shift(Signed, N::shr);
    maxsi<N>: |it| it.idempotent(), it.total(Signed, N::max);
    minsi<N>: |it| it.idempotent(), it.total(Signed, N::min);
    maxui<N>: |it| it.neutral(0), it.absorbing(-1), it.idempotent(), it.total(Unsigned, N::max);
    minui<N>: |it| it.neutral(-1), it.absorbing(0), it.idempotent(), it.total(Unsigned, N::min);
}

/// The operations whose results are the low and the high bits of a sum or a product.
#[derive(Clone, Copy)]
enum Extended {
    Sum,
    Product(Reading),
}

impl Extended {
    fn fold<'c>(self, op: Op<'_, 'c>, constants: Constants<'_, 'c>) -> Outcome<'c> {
        let halves = if is_narrow(op) { Self::halves::<i128> } else { Self::halves::<BigInt> };
        Ok(halves(self, Folding { op, constants }).into_iter().flatten().collect())
    }

    fn halves<'c, N: Number>(self, it: Folding<'_, 'c>) -> Option<[Folded<'c>; 2]> {
        // If `rhs` is 0, the low bits are operand `with_zero`.
        let (reading, with_zero, apply): (_, _, fn(N, N) -> N) = match self {
            Extended::Sum => (Unsigned, 0, N::add),
            Extended::Product(reading) => (reading, 1, N::times),
        };
        if it.rhs_is(0) {
            return Some([it.operand(with_zero)?, it.splat(1, 0)?]);
        }
        let high = it.compute(1, |[a, b], ty| {
            (apply(N::read(a, reading)?, N::read(b, reading)?) >> a.ty.width()?).wrapped(ty)
        });
        Some([it.total(reading, apply)?, high?])
    }
}

pub(in crate::dialects::arith) fn addui_extended<'c>(
    op: Op<'_, 'c>,
    constants: Constants<'_, 'c>,
) -> Outcome<'c> {
    Extended::Sum.fold(op, constants)
}

pub(in crate::dialects::arith) fn mulsi_extended<'c>(
    op: Op<'_, 'c>,
    constants: Constants<'_, 'c>,
) -> Outcome<'c> {
    Extended::Product(Signed).fold(op, constants)
}

pub(in crate::dialects::arith) fn mului_extended<'c>(
    op: Op<'_, 'c>,
    constants: Constants<'_, 'c>,
) -> Outcome<'c> {
    Extended::Product(Unsigned).fold(op, constants)
}
