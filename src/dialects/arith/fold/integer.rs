//! Folding arithmetic on integers.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Sub};

use super::number::Reading::{self, Signed, Unsigned};
use super::number::{Number, is_narrow};
use super::scalar::{Element, Scalar};
use super::{Constants, Folding, Outcome, folders, partner};
use crate::dialects::arith::constant::uniform;
use crate::dialects::arith::{AddIOp, AndIOp, MulIOp, Overflow, SubIOp, XOrIOp};
use crate::{BigInt, Folded, Op, OpView};

impl<'c> Folding<'_, 'c> {
    /// Whether every element of `rhs` is `value`, read as signed or, for `true`, as 1.
    pub(super) fn rhs_is(self, value: i64) -> bool {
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

    /// Likewise, but as a new constant. Where MLIR makes one, that decides the order of constants.
    fn absorbing_anew(self, value: i64) -> Option<Folded<'c>> {
        self.rhs_is(value).then(|| self.constant(1))?.map(Folded::from)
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
        if self.rhs_is(1) {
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
        if self.rhs_is(1) {
            return self.splat(0, 0);
        }
        // Unlike a quotient, a remainder cannot overflow.
        self.compute(0, |[a, b], ty| {
            (N::read(a, reading)? % N::read(b, reading).filter(|b| !b.is_zero())?).wrapped(ty)
        })
    }

    /// `a`, for `(a * b) / b` with a product that has `flag`, and so did not wrap.
    fn undoing_product(self, flag: Overflow) -> Option<Folded<'c>> {
        let product = self.source::<MulIOp>(0).filter(|it| it.overflow_flags().contains(flag))?;
        partner(product.op(), self.op.operand(1))
    }

    /// Operand `if_least` or the other, if `rhs` is the least or the greatest signed value. Those
    /// of `index` depend on the target.
    fn signed_limit<N: Number>(self, if_least: usize) -> Option<Folded<'c>> {
        let rhs = self.uniform(1).filter(|rhs| rhs.ty().is_some_and(|ty| !ty.is_index()))?;
        let rhs = Scalar::of(rhs)?;
        let (value, half) = (N::read(&rhs, Signed)?, N::one() << (rhs.ty.width()? - 1));
        if value.clone() + N::one() == half {
            return self.operand(1 - if_least);
        }
        (value + half).is_zero().then(|| self.operand(if_least))?
    }

    /// The constant -1, if one operand is `x` and the other is `x ^ -1`.
    fn complementary(self) -> Option<Folded<'c>> {
        (0..2).find_map(|index| {
            let not = self.source::<XOrIOp>(index)?;
            (Some(not.lhs()) == self.op.operand(1 - index)).then_some(())?;
            let mask = not.rhs().as_constant().filter(|it| it.ty() == Some(not.rhs().ty()))?;
            (uniform(mask)?.as_i64()? == -1).then(|| not.rhs().into())
        })
    }

    /// Operand `index`, if it is `a & b` and the other is `a` or `b`.
    fn masked_already(self, index: usize) -> Option<Folded<'c>> {
        partner(self.source::<AndIOp>(index)?.op(), self.op.operand(1 - index))?;
        self.operand(index)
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
    subi: |it| it.cancelling(), it.neutral(0),
        it.modular(u128::wrapping_sub, Sub::sub),
        partner(it.source::<AddIOp>(0)?.op(), it.op.operand(1));
    muli: |it| it.neutral(1), it.absorbing(0), it.modular(u128::wrapping_mul, Mul::mul);
    divui<N>: |it| it.quotient(Unsigned, N::div_floor), it.undoing_product(Overflow::NUW);
    divsi<N>: |it| it.quotient(Signed, |a: &N, b| a.clone() / b.clone()),
        it.undoing_product(Overflow::NSW);
    ceildivui<N>: |it| it.quotient(Unsigned, N::div_ceil);
    ceildivsi<N>: |it| it.quotient(Signed, N::div_ceil);
    floordivsi<N>: |it| it.quotient(Signed, N::div_floor);
    remui<N>: |it| it.remainder::<N>(Unsigned);
    remsi<N>: |it| it.remainder::<N>(Signed);
    andi: |it| it.neutral(-1), it.absorbing(0),
        it.modular(BitAnd::bitand, BitAnd::bitand), it.idempotent(),
        it.complementary().and_then(|_| it.splat(0, 0)), it.masked_already(0), it.masked_already(1);
    ori: |it| it.neutral(0), it.absorbing_anew(-1),
        it.modular(BitOr::bitor, BitOr::bitor), it.idempotent(), it.complementary();
    xori: |it| it.neutral(0), it.cancelling(), it.modular(BitXor::bitxor, BitXor::bitxor),
        it.undoing_xor(0), it.undoing_xor(1);
    shli<N>: |it| it.shift(Signed, N::shl);
    shrui<N>: |it| it.shift(Unsigned, N::shr);
    shrsi<N>: |it| it.shift(Signed, N::shr);
    maxsi<N>: |it| it.idempotent(), it.signed_limit::<N>(0), it.total(Signed, N::max);
    minsi<N>: |it| it.idempotent(), it.signed_limit::<N>(1), it.total(Signed, N::min);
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
        let (reading, apply): (_, fn(N, N) -> N) = match self {
            Extended::Sum => (Unsigned, N::add),
            Extended::Product(reading) => (reading, N::times),
        };
        // With these constants, the high bits are 0.
        let low = match self {
            Extended::Sum => it.neutral(0),
            Extended::Product(Signed) => it.absorbing_anew(0),
            Extended::Product(Unsigned) => it.absorbing_anew(0).or_else(|| it.neutral(1)),
        };
        if let Some(low) = low {
            return Some([low, it.splat(1, 0)?]);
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
