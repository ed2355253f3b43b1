//! What is verified, and which types are inferred.

use dialect_registry::define::OpDefinition;
use serde_json::{Value, json};

use crate::compose::Dialect;
use crate::{assert_kept, assert_mentions, assert_refused, generic, parse};

/// Which of `types` a result with this predicate may have.
fn accepted<'t>(predicate: Value, types: &[&'t str]) -> Vec<&'t str> {
    let context = Dialect::new().op("op", "=x", "").such_that(predicate).context();
    let is_accepted = |ty: &&str| match parse(&context, &format!("%0 = \"t.op\"() : () -> {ty}")) {
        Ok(_) => true,
        Err(error) => {
            assert_mentions(error, &["result #0 must be"]);
            false
        }
    };
    types.iter().copied().filter(is_accepted).collect()
}

#[test]
fn only_a_sure_no_refuses() {
    let (both, float) = (["i32", "f32"], json!({"Is": "Float"}));
    assert_eq!(accepted(float.clone(), &both), ["f32"]);
    assert_eq!(accepted(json!({"Not": float}), &both), ["i32"]);
    assert_eq!(accepted(json!("Unknown"), &both), both);
    assert_eq!(accepted(json!({"Not": "Unknown"}), &both), both);
    assert_eq!(accepted(json!({"Any": [float, "Unknown"]}), &both), both);
    assert_eq!(accepted(json!({"All": ["Unknown", float]}), &both), ["f32"]);
    assert_eq!(accepted(json!({"Not": {"All": ["Unknown", float]}}), &both), both);
    assert_eq!(accepted(json!({"Not": {"Any": ["Unknown", float]}}), &both), ["i32"]);
}

#[test]
fn a_type_of_a_dialect_may_have_any_interface() {
    let types = ["!t.box<i1>", "!t.other", "i1"];
    assert_eq!(accepted(json!({"Is": "Shaped"}), &types), types[..2]);
    assert_eq!(accepted(json!({"Named": "t.box"}), &types), types[..2]);
    assert_eq!(accepted(json!({"Is": "Index"}), &types), [""; 0]);
}

#[test]
fn predicates_look_into_shapes_and_elements() {
    let matrix = json!({"All": [
        {"Is": "RankedTensor"},
        {"Between": ["Rank", 2, 2]},
        {"At": ["Element", {"Float": "f16"}]},
    ]});
    let types = ["tensor<?x2xf16>", "tensor<2xf16>", "tensor<2x2xf32>", "memref<2x2xf16>"];
    assert_eq!(accepted(matrix, &types), types[..1]);
}

#[test]
fn attributes_parts_and_parents_are_verified() {
    let digits = json!({"Each": {"Between": ["Value", 0, 9]}});
    let context = Dialect::new()
        .op("digits", "#all:array", "$all attr-dict")
        .such_that(digits)
        .op("inner", "", "attr-dict")
        .with("parents", json!(["t.outer"]))
        .context();
    assert_kept(&context, &["t.digits [0, 9]"]);
    assert_refused(&context, "t.digits [0, 10]", &["attribute 'all' failed to satisfy"]);
    assert_refused(&context, r#""t.digits"() : () -> ()"#, &["requires attribute 'all'"]);
    assert_refused(&context, r#""t.digits"(%arg0) <{all = []}> : (i32) -> ()"#, &["operand"]);
    assert_refused(&context, "t.inner", &["t.outer"]);
}

#[test]
fn rules_are_verified() {
    for (tie, right, wrong) in [
        ("Equal", "tensor<4xf32>", "tensor<?xf32>"),
        ("Compatible", "tensor<?xf32>", "tensor<5xf32>"),
        ("SameElement", "f32", "tensor<4xi1>"),
        ("CompatibleShape", "tensor<*xi1>", "f32"),
        ("SameRank", "tensor<9xi1>", "tensor<f32>"),
    ] {
        let context = Dialect::new().op("op", "%x =y", "").tied(json!(tie), &[0, 1]).context();
        let body = |ty| format!("%0 = \"t.op\"(%arg4) : (tensor<4xf32>) -> {ty}");
        assert_kept(&context, &[&body(right)]);
        assert_refused(&context, &body(wrong), &["failed to verify that the rule holds"]);
    }
}

#[test]
fn a_result_type_follows_from_a_rule() {
    for (by, ty) in [("Same", "tensor<4xf32>"), ("Element", "f32"), ("Booleans", "tensor<4xi1>")] {
        let context = Dialect::new()
            .op("op", "%x =y", "$x attr-dict `:` type($x)")
            .tied(json!({"Derived": {"by": by, "is_checked": true}}), &[0, 1])
            .context();
        let body = "%0 = t.op %arg4 : tensor<4xf32>";
        assert_kept(&context, &[body]);
        let signature = format!("(tensor<4xf32>) -> {ty}\n");
        assert_mentions(generic(&parse(&context, body).unwrap()), &[&signature]);
        let definition = context.operation_name("t.op").interface::<OpDefinition>().unwrap();
        assert!(definition.unwrap().infers_results());
    }
}

#[test]
fn types_follow_from_constraints_attributes_and_results() {
    let context = Dialect::new()
        .op("test", "%x:i32 =y:i1", "$x attr-dict")
        .op("constant", "#value:any =y", "attr-dict $value")
        .tied(json!("Equal"), &[0, 1])
        .op("gather", "%all* =y", "$all attr-dict `:` type($y)")
        .tied(json!({"Derived": {"by": "EachElement", "is_checked": true}}), &[1, 0])
        .context();
    let body = "%0 = t.test %arg0 %1 = t.constant 1 : i32 \
                %2 = t.gather %1, %arg0 : vector<2xi32>";
    assert_kept(&context, &[body]);
    assert_mentions(generic(&parse(&context, body).unwrap()), &["(i32) -> i1", "() -> i32"]);
    assert_refused(&context, "%0 = t.gather %arg0 : vector<2xi32>", &["the rule holds"]);
}
