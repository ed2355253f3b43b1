//! The local rewrites that apply as an expression is built.
//!
//! Printed text must match MLIR's, so these are MLIR's rules in MLIR's order, and no more. A rule
//! whose arithmetic would overflow does not apply.

use num_integer::gcd;

use super::AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use super::{AffineExpr, AffineKind, AffineOp};
use crate::Result;
use crate::ir::MAX_NESTING;
use crate::ir::uniquer::ensure;

type Rewrite<'c> = Result<Option<AffineExpr<'c>>>;

/// Building an expression counts as this many looks at one.
const BUILDING_STEPS: usize = 8;

/// Builds expressions, and counts what that takes: dividing a sum rebuilds all of it.
#[derive(Default)]
pub(crate) struct Simplifier {
    pub(crate) steps: usize,
    /// How many rewrites are waiting for another.
    depth: usize,
}

impl Simplifier {
    /// `left op right`, simplified. Both must be of one context.
    pub(crate) fn apply<'c>(
        &mut self,
        op: AffineOp,
        left: AffineExpr<'c>,
        right: AffineExpr<'c>,
    ) -> Result<AffineExpr<'c>> {
        ensure!(
            self.depth < MAX_NESTING,
            "simplifying an affine expression may nest at most {MAX_NESTING} deep"
        );
        self.steps += BUILDING_STEPS;
        self.depth += 1;
        let simpler = self.simplify(op, left, right);
        self.depth -= 1;
        simpler?.map_or_else(|| AffineExpr::unsimplified(op, left, right), Ok)
    }

    fn by<'c>(
        &mut self,
        op: AffineOp,
        left: AffineExpr<'c>,
        constant: i64,
    ) -> Result<AffineExpr<'c>> {
        self.apply(op, left, AffineExpr::constant(left.context(), constant))
    }

    fn simplify<'c>(
        &mut self,
        op: AffineOp,
        left: AffineExpr<'c>,
        right: AffineExpr<'c>,
    ) -> Rewrite<'c> {
        if let (Some(a), Some(b)) = (left.as_constant(), right.as_constant()) {
            return Ok(fold(op, a, b).map(|value| AffineExpr::constant(left.context(), value)));
        }
        match (op, right.as_constant()) {
            (Add, _) => self.sum(left, right),
            (Mul, _) => self.product(left, right),
            (FloorDiv | CeilDiv, Some(divisor)) if divisor != 0 => self.quotient(op, left, divisor),
            (Mod, Some(modulus @ 1..)) => self.remainder(left, modulus),
            _ => Ok(None),
        }
    }

    fn sum<'c>(&mut self, left: AffineExpr<'c>, right: AffineExpr<'c>) -> Rewrite<'c> {
        // Constants go last, and symbols after dimensions.
        if left.as_constant().is_some()
            || (left.is_symbolic_or_constant() && !right.is_symbolic_or_constant())
        {
            return self.apply(Add, right, left).map(Some);
        }
        if right.as_constant() == Some(0) {
            return Ok(Some(left));
        }
        // (x + a) + b = x + (a + b)
        let offset = left.with_constant(Add);
        if let (Some((x, a)), Some(b)) = (offset, right.as_constant()) {
            return a.checked_add(b).map(|total| self.by(Add, x, total)).transpose();
        }
        // x * a + x * b = x * (a + b)
        let [(x, a), (y, b)] =
            [left, right].map(|term| term.with_constant(Mul).unwrap_or((term, 1)));
        if x == y {
            return a.checked_add(b).map(|total| self.by(Mul, x, total)).transpose();
        }
        // (x + a) + y = (x + y) + a
        if let Some((x, a)) = offset {
            let rest = self.apply(Add, x, right)?;
            return self.by(Add, rest, a).map(Some);
        }
        self.sum_as_remainder(left, right)
    }

    /// x - (x floordiv q) * q = x mod q
    fn sum_as_remainder<'c>(&mut self, left: AffineExpr<'c>, right: AffineExpr<'c>) -> Rewrite<'c> {
        let Some((multiple, factor)) = right.operands(Mul) else { return Ok(None) };
        if let (Some((quotient, q)), Some(-1)) = (multiple.operands(Mul), factor.as_constant()) {
            return (quotient.operands(FloorDiv) == Some((left, q)))
                .then(|| self.apply(Mod, left, q))
                .transpose();
        }
        let Some((x, q)) = multiple.operands(FloorDiv) else { return Ok(None) };
        if x == left && q.as_constant().is_some_and(|q| q > 0 && factor.as_constant() == Some(-q)) {
            return self.apply(Mod, left, q).map(Some);
        }
        // The x may be the last term of a longer sum.
        let Some((rest, last)) = left.operands(Add) else { return Ok(None) };
        self.simplify(Add, last, right)?.map(|simpler| self.apply(Add, rest, simpler)).transpose()
    }

    fn product<'c>(&mut self, left: AffineExpr<'c>, right: AffineExpr<'c>) -> Rewrite<'c> {
        if !left.is_symbolic_or_constant() && !right.is_symbolic_or_constant() {
            return Ok(None);
        }
        // Constants go last, and symbols after dimensions.
        if left.as_constant().is_some() || !right.is_symbolic_or_constant() {
            return self.apply(Mul, right, left).map(Some);
        }
        match (left.with_constant(Mul), right.as_constant()) {
            (_, Some(1)) => Ok(Some(left)),
            (_, Some(0)) => Ok(Some(right)),
            // (x * a) * b = x * (a * b)
            (Some((x, a)), Some(b)) => {
                a.checked_mul(b).map(|total| self.by(Mul, x, total)).transpose()
            }
            // (x * a) * y = (x * y) * a
            (Some((x, a)), None) => {
                let rest = self.apply(Mul, x, right)?;
                self.by(Mul, rest, a).map(Some)
            }
            (None, _) => Ok(None),
        }
    }

    fn quotient<'c>(&mut self, op: AffineOp, left: AffineExpr<'c>, divisor: i64) -> Rewrite<'c> {
        if divisor == 1 {
            return Ok(Some(left));
        }
        // (x * a) / b = x * (a / b), if b divides a
        if let Some((x, a)) = left.with_constant(Mul)
            && a.checked_rem(divisor) == Some(0)
        {
            return self.by(Mul, x, a / divisor).map(Some);
        }
        // (x + y) floordiv b = x floordiv b + y floordiv b, if b divides either. Asking about the
        // long x last keeps this linear: if b divides it, it divides each y to come.
        let (mut rest, mut terms) = (left, Vec::new());
        while let (FloorDiv, Some((x, y))) = (op, rest.operands(Add))
            && (self.divides(divisor, y) || self.divides(divisor, x))
        {
            terms.push(y);
            rest = x;
        }
        if terms.is_empty() {
            return Ok(None);
        }
        let mut sum = self.by(FloorDiv, rest, divisor)?;
        for term in terms.into_iter().rev() {
            let quotient = self.by(FloorDiv, term, divisor)?;
            sum = self.apply(Add, sum, quotient)?;
        }
        Ok(Some(sum))
    }

    fn remainder<'c>(&mut self, left: AffineExpr<'c>, modulus: i64) -> Rewrite<'c> {
        if self.divides(modulus, left) {
            return Ok(Some(AffineExpr::constant(left.context(), 0)));
        }
        let mut rest = left;
        while let Some((x, y)) = rest.operands(Add)
            && self.divides(modulus, y)
        {
            rest = x;
        }
        let rest = match (left.operands(Add), left.with_constant(Mod)) {
            _ if rest != left => rest,
            (Some((x, y)), _) if self.divides(modulus, x) => y,
            (_, Some((x, inner @ 1..))) if inner % modulus == 0 => x,
            _ => return Ok(None),
        };
        self.by(Mod, rest, modulus).map(Some)
    }

    fn divides(&mut self, factor: i64, expr: AffineExpr<'_>) -> bool {
        self.known_divisor(expr).is_multiple_of(factor.unsigned_abs())
    }

    /// The largest number that is plain to divide every value of `expr`.
    fn known_divisor(&mut self, expr: AffineExpr<'_>) -> u64 {
        self.steps += 1;
        match expr.kind() {
            AffineKind::Dim(_) | AffineKind::Symbol(_) => 1,
            AffineKind::Constant(value) => value.unsigned_abs(),
            AffineKind::Binary(Mul, left, right) => {
                self.known_divisor(left).checked_mul(self.known_divisor(right)).unwrap_or(1)
            }
            AffineKind::Binary(Add, ..) => {
                let mut common = 0;
                for term in expr.terms_reversed() {
                    common = gcd(common, self.known_divisor(term));
                    if common == 1 {
                        break;
                    }
                }
                common
            }
            AffineKind::Binary(Mod, left, right) => {
                gcd(self.known_divisor(left), self.known_divisor(right))
            }
            AffineKind::Binary(FloorDiv | CeilDiv, left, right) => {
                let Some(divisor @ 1..) = right.as_constant().map(i64::unsigned_abs) else {
                    return 1;
                };
                let known = self.known_divisor(left);
                if known.is_multiple_of(divisor) { known / divisor } else { 1 }
            }
        }
    }
}

/// Bare operands of `+` and `*` go in order: dimensions, then symbols, each by position.
pub(super) fn swaps(op: AffineOp, left: AffineExpr<'_>, right: AffineExpr<'_>) -> bool {
    use AffineKind::{Dim, Symbol};
    matches!(op, Add | Mul)
        && match (left.kind(), right.kind()) {
            (Dim(a), Dim(b)) | (Symbol(a), Symbol(b)) => a > b,
            _ => false,
        }
}

fn fold(op: AffineOp, a: i64, b: i64) -> Option<i64> {
    match op {
        Add => a.checked_add(b),
        Mul => a.checked_mul(b),
        Mod => (b > 0).then(|| a.rem_euclid(b)),
        FloorDiv => Some(a.checked_div(b)? - i64::from(a % b != 0 && (a < 0) != (b < 0))),
        CeilDiv => Some(a.checked_div(b)? + i64::from(a % b != 0 && (a < 0) == (b < 0))),
    }
}

impl AffineExpr<'_> {
    /// The operands, if this is `left op right`.
    pub(in crate::ir) fn operands(self, op: AffineOp) -> Option<(Self, Self)> {
        match self.kind() {
            AffineKind::Binary(found, left, right) if found == op => Some((left, right)),
            _ => None,
        }
    }

    /// The operands, if this is `left op constant`.
    pub(in crate::ir) fn with_constant(self, op: AffineOp) -> Option<(Self, i64)> {
        self.operands(op).and_then(|(left, right)| Some((left, right.as_constant()?)))
    }
}
