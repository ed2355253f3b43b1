use dialect_registry::ir::AffineOp::*;
use dialect_registry::ir::{AffineKind, AffineOp};
use dialect_registry::*;

use crate::{assert_prints, assert_refused};

const DIMS: [i128; 2] = [-37, 11];
const SYMBOLS: [i128; 2] = [5, 12];

/// `None` where the result is undefined.
fn apply(op: AffineOp, a: i128, b: i128) -> Option<i128> {
    match op {
        Add => Some(a + b),
        Mul => Some(a * b),
        Mod => (b > 0).then(|| a.rem_euclid(b)),
        FloorDiv => (b != 0).then(|| (a * b.signum()).div_euclid(b.abs())),
        CeilDiv => apply(FloorDiv, -a, b).map(|negated| -negated),
    }
}

fn evaluate(expr: AffineExpr<'_>) -> Option<i128> {
    match expr.kind() {
        AffineKind::Dim(position) => Some(DIMS[position as usize]),
        AffineKind::Symbol(position) => Some(SYMBOLS[position as usize]),
        AffineKind::Constant(value) => Some(value.into()),
        AffineKind::Binary(op, left, right) => apply(op, evaluate(left)?, evaluate(right)?),
    }
}

/// A random expression, after checking that each step kept the value.
fn build<'c>(context: &'c Context, random: &mut fastrand::Rng, depth: u32) -> AffineExpr<'c> {
    match random.u32(if depth == 0 { 0..4 } else { 2..12 }) {
        0 => return AffineExpr::dim(context, random.u32(..2)),
        1 => return AffineExpr::symbol(context, random.u32(..2)),
        2 | 3 => return AffineExpr::constant(context, random.i64(-4..9)),
        _ => {}
    }
    let op = [Add, Add, Mul, Mod, FloorDiv, CeilDiv][random.usize(..6)];
    let right_depth = random.u32(..depth);
    let (left, right) = (build(context, random, depth - 1), build(context, random, right_depth));
    let made = AffineExpr::binary(op, left, right).unwrap();
    if let Some(expected) = evaluate(left).zip(evaluate(right)).and_then(|(a, b)| apply(op, a, b)) {
        assert_eq!(evaluate(made), Some(expected), "{left} {op:?} {right} became {made}");
    }
    made
}

#[test]
fn simplifying_keeps_the_value() {
    let (context, mut random) = (Context::new(), fastrand::Rng::with_seed(4));
    for _ in 0..5000 {
        build(&context, &mut random, 4);
    }
}

#[test]
fn expressions_simplify_as_in_mlir() -> Result<()> {
    let context = &Context::new();
    let (d0, d1, s0) =
        (AffineExpr::dim(context, 0), AffineExpr::dim(context, 1), AffineExpr::symbol(context, 0));
    let by = |op, left, value| AffineExpr::binary(op, left, AffineExpr::constant(context, value));
    assert_prints(AffineExpr::binary(Add, d1, d0), "d0 + d1");
    assert_prints(AffineExpr::binary(Add, by(Add, s0, -2)?, d0), "d0 + s0 - 2");
    assert_prints(d0.minus(by(Mul, by(FloorDiv, d0, 4)?, 4)?), "d0 mod 4");
    assert_prints(
        by(FloorDiv, AffineExpr::binary(Add, by(Mul, d0, 8)?, d1)?, 4),
        "d0 * 2 + d1 floordiv 4",
    );
    assert_prints(d0.minus(AffineExpr::binary(Add, d1, s0)?), "d0 - (d1 + s0)");
    assert_prints(by(Add, by(Add, d0, i64::MAX)?, 1), "d0 + 9223372036854775807 + 1");
    assert_prints(by(Add, d0, i64::MIN), "d0 + (-9223372036854775807 - 1)");
    assert_prints(Attribute::integer_set(context, 1, 1, &[]), "affine_set<(d0)[s0] : (0 == 0)>");
    Ok(())
}

#[test]
fn sharing_cannot_build_an_expression_too_large_to_print() {
    let context = &Context::new();
    let doubled = (0..40)
        .try_fold(AffineExpr::symbol(context, 0), |expr, _| AffineExpr::binary(Mod, expr, expr));
    assert_refused(doubled, "more than a million terms");
}

#[test]
fn a_map_that_could_not_be_read_back_is_refused() -> Result<()> {
    let context = Context::new();
    let (d0, s0) = (AffineExpr::dim(&context, 0), AffineExpr::symbol(&context, 0));
    let map =
        |op, a, b| Attribute::affine_map(&context, 1, 1, &[AffineExpr::binary(op, a, b).unwrap()]);
    assert_refused(map(Mul, d0, d0), "d0 * d0 is not affine");
    for op in [Mod, FloorDiv, CeilDiv] {
        assert_refused(map(op, s0, d0), "is not affine");
    }
    for valid in [map(Mul, s0, d0)?, map(Mod, d0, s0)?] {
        assert_eq!(parse_attribute(&context, &valid.to_string())?, valid);
    }
    Ok(())
}
