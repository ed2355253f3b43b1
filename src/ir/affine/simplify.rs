//! The local rewrites that apply as an expression is built.
//!
//! Printed text must match MLIR's, so these are MLIR's rules in MLIR's order, and no more. A rule
//! whose arithmetic would overflow does not apply.

use super::AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use super::{AffineExpr, AffineKind, AffineOp};
use crate::Result;

type Rewrite<'c> = Result<Option<AffineExpr<'c>>>;

pub(super) fn simplify<'c>(op: AffineOp, left: AffineExpr<'c>, right: AffineExpr<'c>) -> Rewrite<'c> {
    if let (Some(a), Some(b)) = (left.as_constant(), right.as_constant()) {
        return Ok(fold(op, a, b).map(|value| AffineExpr::constant(left.context(), value)));
    }
    match (op, right.as_constant()) {
        (Add, _) => sum(left, right),
        (Mul, _) => product(left, right),
        (FloorDiv | CeilDiv, Some(divisor)) if divisor != 0 => quotient(op, left, divisor),
        (Mod, Some(modulus @ 1..)) => remainder(left, modulus),
        _ => Ok(None),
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

fn sum<'c>(left: AffineExpr<'c>, right: AffineExpr<'c>) -> Rewrite<'c> {
    // Constants go last, and symbols after dimensions.
    if left.as_constant().is_some() || (left.is_symbolic_or_constant() && !right.is_symbolic_or_constant()) {
        return right.apply(Add, left).map(Some);
    }
    if right.as_constant() == Some(0) {
        return Ok(Some(left));
    }
    // (x + a) + b = x + (a + b)
    let offset = left.with_constant(Add);
    if let (Some((x, a)), Some(b)) = (offset, right.as_constant()) {
        return a.checked_add(b).map(|total| x.by(Add, total)).transpose();
    }
    // x * a + x * b = x * (a + b)
    let [(x, a), (y, b)] = [left, right].map(|term| term.with_constant(Mul).unwrap_or((term, 1)));
    if x == y {
        return a.checked_add(b).map(|total| x.by(Mul, total)).transpose();
    }
    // (x + a) + y = (x + y) + a
    if let Some((x, a)) = offset {
        return x.apply(Add, right)?.by(Add, a).map(Some);
    }
    sum_as_remainder(left, right)
}

/// x - (x floordiv q) * q = x mod q
fn sum_as_remainder<'c>(left: AffineExpr<'c>, right: AffineExpr<'c>) -> Rewrite<'c> {
    let AffineKind::Binary(op, multiple, factor) = right.kind() else { return Ok(None) };
    if op != Mul {
        return Ok(None);
    }
    if let (Some((quotient, q)), Some(-1)) = (multiple.operands(Mul), factor.as_constant()) {
        return (quotient.operands(FloorDiv) == Some((left, q))).then(|| left.apply(Mod, q)).transpose();
    }
    let Some((x, q)) = multiple.operands(FloorDiv) else { return Ok(None) };
    if x == left && q.as_constant().is_some_and(|q| q > 0 && factor.as_constant() == Some(-q)) {
        return left.apply(Mod, q).map(Some);
    }
    // The x may be the last term of a longer sum.
    let Some((rest, last)) = left.operands(Add) else { return Ok(None) };
    simplify(Add, last, right)?.map(|simpler| rest.apply(Add, simpler)).transpose()
}

fn product<'c>(left: AffineExpr<'c>, right: AffineExpr<'c>) -> Rewrite<'c> {
    if !left.is_symbolic_or_constant() && !right.is_symbolic_or_constant() {
        return Ok(None);
    }
    // Constants go last, and symbols after dimensions.
    if left.as_constant().is_some() || !right.is_symbolic_or_constant() {
        return right.apply(Mul, left).map(Some);
    }
    match (left.with_constant(Mul), right.as_constant()) {
        (_, Some(1)) => Ok(Some(left)),
        (_, Some(0)) => Ok(Some(right)),
        // (x * a) * b = x * (a * b)
        (Some((x, a)), Some(b)) => a.checked_mul(b).map(|total| x.by(Mul, total)).transpose(),
        // (x * a) * y = (x * y) * a
        (Some((x, a)), None) => x.apply(Mul, right)?.by(Mul, a).map(Some),
        (None, _) => Ok(None),
    }
}

fn quotient(op: AffineOp, left: AffineExpr<'_>, divisor: i64) -> Rewrite<'_> {
    if divisor == 1 {
        return Ok(Some(left));
    }
    // (x * a) / b = x * (a / b), if b divides a
    if let Some((x, a)) = left.with_constant(Mul)
        && a.checked_rem(divisor) == Some(0)
    {
        return x.by(Mul, a / divisor).map(Some);
    }
    // (x + y) floordiv b = x floordiv b + y floordiv b, if b divides either
    if let (FloorDiv, Some((x, y))) = (op, left.operands(Add))
        && (x.is_multiple_of(divisor) || y.is_multiple_of(divisor))
    {
        return x.by(FloorDiv, divisor)?.apply(Add, y.by(FloorDiv, divisor)?).map(Some);
    }
    Ok(None)
}

fn remainder(left: AffineExpr<'_>, modulus: i64) -> Rewrite<'_> {
    if left.is_multiple_of(modulus) {
        return Ok(Some(AffineExpr::constant(left.context(), 0)));
    }
    let rest = match (left.operands(Add), left.with_constant(Mod)) {
        (Some((x, y)), _) if x.is_multiple_of(modulus) => y,
        (Some((x, y)), _) if y.is_multiple_of(modulus) => x,
        (_, Some((x, inner @ 1..))) if inner % modulus == 0 => x,
        _ => return Ok(None),
    };
    rest.by(Mod, modulus).map(Some)
}

impl AffineExpr<'_> {
    fn apply(self, op: AffineOp, right: Self) -> Result<Self> {
        Self::binary(op, self, right)
    }

    fn by(self, op: AffineOp, constant: i64) -> Result<Self> {
        self.apply(op, Self::constant(self.context(), constant))
    }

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

    fn is_multiple_of(self, factor: i64) -> bool {
        self.known_divisor().is_multiple_of(factor.unsigned_abs())
    }

    /// The largest number that is plain to divide every value of this expression.
    fn known_divisor(self) -> u64 {
        match self.kind() {
            AffineKind::Dim(_) | AffineKind::Symbol(_) => 1,
            AffineKind::Constant(value) => value.unsigned_abs(),
            AffineKind::Binary(Mul, left, right) => {
                left.known_divisor().checked_mul(right.known_divisor()).unwrap_or(1)
            }
            AffineKind::Binary(Add | Mod, left, right) => num_integer::gcd(left.known_divisor(), right.known_divisor()),
            AffineKind::Binary(FloorDiv | CeilDiv, left, right) => {
                let Some(divisor @ 1..) = right.as_constant().map(i64::unsigned_abs) else { return 1 };
                let known = left.known_divisor();
                if known.is_multiple_of(divisor) { known / divisor } else { 1 }
            }
        }
    }
}
