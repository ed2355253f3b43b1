//! Combining the constants of two operations in a row, as in `(x + 1) + 2`.

use std::ops::{Add, Mul, Sub};

use super::matching::{flags_where, one_step, scalar, shared_flags};
use crate::dialects::arith::{AddIOp, ConstantOp, MulIOp, Overflow, SubIOp};
use crate::rewrite::{Edit, Then};
use crate::{Attribute, BigInt, Op, OpView, Value};

/// How a variable `x` and a constant `c` are put together.
#[derive(Clone, Copy)]
enum Form {
    /// `x + c`
    Plus,
    /// `x - c`
    Minus,
    /// `c - x`
    From,
    /// `x * c`
    Times,
}

/// An operation on a variable and a constant.
#[derive(Clone, Copy)]
struct Term<'a, 'c> {
    form: Form,
    variable: Value<'a, 'c>,
    constant: Attribute<'c>,
    flags: Overflow,
}

impl<'a, 'c> Term<'a, 'c> {
    fn new(form: Form, x: Value<'a, 'c>, c: Value<'a, 'c>, flags: Overflow) -> Option<Self> {
        Some(Term { form, variable: x, constant: scalar(c)?, flags })
    }

    fn offset(op: Op<'a, 'c>) -> Option<Self> {
        if let Some(sum) = op.cast::<AddIOp>() {
            return Term::new(Form::Plus, sum.lhs(), sum.rhs(), sum.overflow_flags());
        }
        let difference = op.cast::<SubIOp>()?;
        let (lhs, rhs, flags) = (difference.lhs(), difference.rhs(), difference.overflow_flags());
        Term::new(Form::Minus, lhs, rhs, flags).or_else(|| Term::new(Form::From, rhs, lhs, flags))
    }

    fn multiple(op: Op<'a, 'c>) -> Option<Self> {
        let product = op.cast::<MulIOp>()?;
        Term::new(Form::Times, product.lhs(), product.rhs(), product.overflow_flags())
    }
}

pub(super) fn combine_offsets<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    combine(op, Term::offset, then)
}

pub(super) fn combine_factors<'a, 'c>(op: MulIOp<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    combine(op.op(), Term::multiple, then)
}

fn combine<'a, 'c>(
    op: Op<'a, 'c>,
    term: impl Fn(Op<'a, 'c>) -> Option<Term<'a, 'c>>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let outer = term(op)?;
    let inner = term(outer.variable.defining_op()?)?;
    let x = one_step(outer.variable, |value| Some(term(value.defining_op()?)?.variable))?.id();
    let (form, apply) = combination(inner.form, outer.form);
    let (a, b) = (inner.constant.as_integer()?.to_big(), outer.constant.as_integer()?.to_big());
    let ty = outer.variable.ty();
    // The new operation has the exact result of the old two only if its constant has not wrapped.
    let flags = flags_where(|flag| is_exact(&a, &b, apply, ty.signless_width(), flag));
    let flags = shared_flags(flags, shared_flags(inner.flags, outer.flags));
    then.replace_by(move |rewriter| {
        let c = Attribute::wrapping_big_integer(ty, &apply(a, b))?;
        let c = ConstantOp::build(rewriter, c).value()?;
        match form {
            Form::Plus => AddIOp::build(rewriter, x, c).overflow_flags(flags).finish(),
            Form::Minus => SubIOp::build(rewriter, x, c).overflow_flags(flags).finish(),
            Form::From => SubIOp::build(rewriter, c, x).overflow_flags(flags).finish(),
            Form::Times => MulIOp::build(rewriter, x, c).overflow_flags(flags).finish(),
        }
    })
}

/// Makes one constant of the inner and the outer.
type Combine = fn(BigInt, BigInt) -> BigInt;

fn combination(inner: Form, outer: Form) -> (Form, Combine) {
    use Form::{From, Minus, Plus, Times};
    let outer_less_inner: Combine = |inner, outer| outer - inner;
    match (inner, outer) {
        (Plus, Plus) => (Plus, Add::add),
        (Plus, Minus) => (Plus, Sub::sub),
        (Plus, From) => (From, outer_less_inner),
        (Minus, Plus) | (From, From) => (Plus, outer_less_inner),
        (Minus, Minus) => (Minus, Add::add),
        (Minus, From) | (From, Plus) => (From, Add::add),
        (From, Minus) => (From, Sub::sub),
        (Times, _) | (_, Times) => (Times, Mul::mul),
    }
}

/// Whether `apply` does without the kind of wrapping that `flag` rules out. `a` and `b` are signed.
fn is_exact(a: &BigInt, b: &BigInt, apply: Combine, width: Option<u32>, flag: Overflow) -> bool {
    // What fits in 32 bits fits in any `index`.
    let count = BigInt::from(1) << width.unwrap_or(32);
    let least = if flag == Overflow::NSW { -(&count >> 1u8) } else { BigInt::ZERO };
    let range = least.clone()..least + &count;
    let read = |value: &BigInt| match range.contains(value) {
        true => Some(value.clone()),
        false => width.map(|_| value + &count),
    };
    read(a).zip(read(b)).is_some_and(|(a, b)| range.contains(&apply(a, b)))
}
