//! Affine expressions as sums of multiples, in which like terms meet and cancel.

use std::collections::BTreeMap;

use foldhash::HashMap;
use num_integer::gcd;

use super::AffineOp::{Add, FloorDiv, Mod, Mul};
use super::{AffineExpr, AffineKind, AffineOp};
use crate::Context;

/// What a term is a multiple of, in the order in which terms are written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Unit {
    Dim(u32),
    Symbol(u32),
    /// An index into [`Flattener::compounds`].
    Compound(usize),
    One,
}

/// The factor of each unit. None is zero.
type Sum = BTreeMap<Unit, i64>;

/// Its methods give up, with `None`, if a factor overflows or an expression grows too large.
struct Flattener<'c> {
    context: &'c Context,
    /// The quotients, and the terms that are not linear, in the order in which they were met.
    compounds: Vec<AffineExpr<'c>>,
    indices: HashMap<AffineExpr<'c>, usize>,
}

impl<'c> AffineExpr<'c> {
    /// An expression of the same value with products multiplied out and like terms collected:
    /// dimensions, symbols, quotients, then the constant. It is `self` if that would overflow.
    ///
    /// ```
    /// use dialect_registry::{Context, parse_attribute};
    ///
    /// let context = Context::new();
    /// let text = "affine_map<(i, j) -> (j + (i floordiv 4) * 4 + j + i mod 4)>";
    /// let map = parse_attribute(&context, text)?.as_affine_map().unwrap();
    /// assert_eq!(map.results[0].flattened().to_string(), "d0 + d1 * 2");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn flattened(self) -> Self {
        let mut flattener =
            Flattener { context: self.context(), compounds: vec![], indices: HashMap::default() };
        flattener.flatten(self).and_then(|sum| flattener.build(&sum)).unwrap_or(self)
    }
}

impl<'c> Flattener<'c> {
    fn flatten(&mut self, expr: AffineExpr<'c>) -> Option<Sum> {
        match expr.kind() {
            AffineKind::Dim(position) => Some([(Unit::Dim(position), 1)].into()),
            AffineKind::Symbol(position) => Some([(Unit::Symbol(position), 1)].into()),
            AffineKind::Constant(value) => add(Sum::new(), [(Unit::One, 1)].into(), value),
            AffineKind::Binary(Add, ..) => {
                let terms: Vec<_> = expr.terms_reversed().collect();
                terms
                    .iter()
                    .rev()
                    .try_fold(Sum::new(), |sum, &term| add(sum, self.flatten(term)?, 1))
            }
            AffineKind::Binary(op, left, right) => {
                let (left, right) = (self.flatten(left)?, self.flatten(right)?);
                match (op, constant(&left), constant(&right)) {
                    (Mul, _, Some(factor)) => add(Sum::new(), left, factor),
                    (Mul, Some(factor), _) => add(Sum::new(), right, factor),
                    // x mod c = x - (x floordiv c) * c
                    (Mod, _, Some(modulus @ 1..)) => {
                        let quotient = self.quotient(FloorDiv, left.clone(), modulus)?;
                        add(left, quotient, -modulus)
                    }
                    (_, _, Some(divisor @ 1..)) => self.quotient(op, left, divisor),
                    _ => self.compound(op, &left, self.build(&right)?),
                }
            }
        }
    }

    fn quotient(&mut self, op: AffineOp, mut dividend: Sum, divisor: i64) -> Option<Sum> {
        let factors = dividend.values().map(|factor| factor.unsigned_abs());
        let common = factors.fold(divisor as u64, gcd) as i64;
        dividend.values_mut().for_each(|factor| *factor /= common);
        match divisor / common {
            1 => Some(dividend),
            rest => self.compound(op, &dividend, AffineExpr::constant(self.context, rest)),
        }
    }

    fn compound(&mut self, op: AffineOp, left: &Sum, right: AffineExpr<'c>) -> Option<Sum> {
        let expr = AffineExpr::binary(op, self.build(left)?, right).ok()?;
        if expr.as_constant().is_some() {
            return self.flatten(expr);
        }
        let index = *self.indices.entry(expr).or_insert_with(|| {
            self.compounds.push(expr);
            self.compounds.len() - 1
        });
        Some([(Unit::Compound(index), 1)].into())
    }

    fn build(&self, sum: &Sum) -> Option<AffineExpr<'c>> {
        let number = |value| AffineExpr::constant(self.context, value);
        sum.iter().try_fold(number(0), |total, (&unit, &factor)| {
            let unit = match unit {
                Unit::Dim(position) => AffineExpr::dim(self.context, position),
                Unit::Symbol(position) => AffineExpr::symbol(self.context, position),
                Unit::Compound(index) => self.compounds[index],
                Unit::One => number(1),
            };
            AffineExpr::binary(Add, total, AffineExpr::binary(Mul, unit, number(factor)).ok()?).ok()
        })
    }
}

/// `sum + other * scale`.
fn add(mut sum: Sum, other: Sum, scale: i64) -> Option<Sum> {
    for (unit, factor) in other {
        let before = sum.remove(&unit).unwrap_or(0);
        let after = before.checked_add(factor.checked_mul(scale)?)?;
        if after != 0 {
            sum.insert(unit, after);
        }
    }
    Some(sum)
}

fn constant(sum: &Sum) -> Option<i64> {
    match sum.first_key_value() {
        None => Some(0),
        Some((Unit::One, &value)) => Some(value),
        Some(_) => None,
    }
}
