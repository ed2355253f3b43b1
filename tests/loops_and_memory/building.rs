//! Loops and conditionals from closures.

use dialect_registry::dialects::arith::{AddIOp, CmpIOp, CmpIPredicate};
use dialect_registry::dialects::scf::{ForOp, IfOp};
use dialect_registry::*;

use crate::context;

/// Runs `build` at the start of a function, with its argument.
fn built(
    build: impl FnOnce(&mut Builder<'_, '_>, ValueId) -> Result<OpId>,
) -> (Result<()>, String) {
    let context = context();
    let mut module = parse_module(&context, "func.func @f(%n: i8) { return }").unwrap();
    let entry = module.root().children().next().unwrap().body().unwrap();
    let (n, start) = (entry.argument(0).unwrap().id(), InsertPoint::Start(entry.id()));
    let outcome = build(&mut module.builder(start, Location::unknown(&context)), n).map(drop);
    module.verify().unwrap();
    assert_eq!(module.detached_ops().count(), 0);
    let uses = module.value(n).unwrap().uses().count();
    assert_eq!(uses == 0, outcome.is_err());
    (outcome, module.to_string().lines().map(str::trim).collect::<Vec<_>>().join(" | "))
}

#[test]
fn a_conditional_nests_in_a_loop() {
    let (outcome, text) = built(|b, n| {
        ForOp::build_with(b, n, n, n, &[n], |b, counter, carried| {
            let less = CmpIOp::build(b, CmpIPredicate::Slt, counter, n).value()?;
            let add = |b: &mut Builder| Ok(vec![AddIOp::build(b, carried[0], counter).value()?]);
            let chosen = IfOp::build_with(b, less, add, |_| Ok(carried.to_vec()))?;
            IfOp::build_with(b, less, |_| Ok(vec![]), |_| Ok(vec![]))?;
            Ok(vec![chosen.result(0)])
        })
    });
    let expected = "%0 = scf.for %arg1 = %arg0 to %arg0 step %arg0 iter_args(%arg2 = %arg0) -> (i8)  : i8 { | \
        %1 = arith.cmpi slt, %arg1, %arg0 : i8 | %2 = scf.if %1 -> (i8) { | \
        %3 = arith.addi %arg2, %arg1 : i8 | scf.yield %3 : i8 | } else { | scf.yield %arg2 : i8 | } | \
        scf.if %1 { | } | scf.yield %2 : i8 | } | return";
    assert!(outcome.is_ok() && text.contains(expected), "{text}");
}

#[test]
fn a_closure_that_fails_leaves_nothing() {
    let (outcome, text) = built(|b, n| {
        ForOp::build_with(b, n, n, n, &[], |b, counter, _| {
            let less = CmpIOp::build(b, CmpIPredicate::Slt, counter, n).value()?;
            IfOp::build_with(b, less, |_| Ok(vec![n]), |_| Err(Error::new("no")))?;
            Ok(vec![])
        })
    });
    assert_eq!(outcome.unwrap_err().to_string(), "no");
    assert!(text.contains("{ | return | }"), "{text}");
}
