//! `sccp`.

use crate::support::*;
use crate::toy::*;

const CONSTANTS: &str = "%true = arith.constant true  %at = arith.constant 1 : index
    %one = arith.constant 1 : i32  %two = arith.constant 2 : i32";

/// Whether the `%r` that `body` defines is found to be 2, in a module that also has `others`.
fn is_two(others: &str, body: &str) -> bool {
    let main = format!(
        "func.func @main(%c: i1, %x: i32, %n: index) -> i32 {{
         {CONSTANTS} {body}  return %r : i32 }}"
    );
    let output = toy_after("sccp", &format!("{others} {main}"));
    let returned = output.rsplit("return ").next().unwrap();
    assert!(!returned.starts_with("%c1_"), "{output}");
    returned.starts_with("%c2_i32")
}

#[test]
fn only_branches_that_can_be_taken_count() {
    let branch = |on| format!("cf.cond_br {on}, ^end(%two : i32), ^end(%x : i32)  ^end(%r: i32):");
    assert!(is_two("", &branch("%true")));
    assert!(!is_two("", &branch("%c")));
    let switch = "cf.switch %one : i32, [default: ^end(%x : i32), 1: ^end(%two : i32)]";
    assert!(is_two("", &format!("{switch} ^end(%r: i32):")));
    assert!(!is_two("", r#""my.branch"(%two)[^end] : (i32) -> ()  ^end(%r: i32):"#));
}

#[test]
fn a_value_that_a_loop_keeps_is_constant() {
    let counted = |operator| {
        format!(
            "%r = scf.for %i = %n to %n step %n iter_args(%s = %two) -> i32 {{
             %t = arith.{operator} %s, %one : i32  scf.yield %t : i32 }}"
        )
    };
    assert!(is_two("", &counted("muli")));
    assert!(!is_two("", &counted("addi")));
    let stops_at_once = "%r = scf.while (%s = %two) : (i32) -> i32 {
        %go = arith.cmpi eq, %s, %one : i32  scf.condition(%go) %s : i32
        } do { ^body(%t: i32): scf.yield %x : i32 }";
    assert!(is_two("", stops_at_once));
}

#[test]
fn values_leave_the_regions_that_run() {
    for (body, expected) in [
        ("scf.if %true -> i32 { scf.yield %two : i32 } else { scf.yield %x : i32 }", true),
        ("scf.if %c -> i32 { scf.yield %two : i32 } else { scf.yield %one : i32 }", false),
        (
            "scf.index_switch %at -> i32 case 1 { scf.yield %two : i32 }
             default { scf.yield %x : i32 }",
            true,
        ),
        ("memref.alloca_scope -> i32 { memref.alloca_scope.return %two : i32 }", true),
        (r#""toy.once"() ({ "toy.yield"(%two) : (i32) -> () }) : () -> i32"#, true),
        (r#""my.op"() ({ "toy.yield"(%two) : (i32) -> () }) : () -> i32"#, false),
        (
            r#"scf.execute_region -> i32 { cf.cond_br %c, ^a, ^b
               ^a: scf.yield %two : i32  ^b: "my.exit"(%x) : (i32) -> () }"#,
            false,
        ),
    ] {
        assert_eq!(is_two("", &format!("%r = {body}")), expected, "{body}");
    }
}

#[test]
fn arguments_are_known_only_if_all_callers_are() {
    let callee =
        "func.func private @f(%a: i32) -> i32 { %b = arith.addi %a, %a : i32  return %b : i32 }";
    let call = "%r = call @f(%one) : (i32) -> i32";
    assert!(is_two(callee, call));
    assert!(!is_two(&callee.replace("private", ""), call));
    for other_use in [
        "%other = call @f(%x) : (i32) -> i32",
        "%address = constant @f : (i32) -> i32",
        "%same = call @f(%one) {my.also = @f} : (i32) -> i32",
        r#""my.op"() ({ %hidden = func.call @f(%x) : (i32) -> i32 }) : () -> ()"#,
    ] {
        assert!(!is_two(callee, &format!("{other_use} {call}")), "{other_use}");
    }
    let never =
        "%no = arith.xori %true, %true : i1  scf.if %no { %y = func.call @f(%x) : (i32) -> i32 }";
    assert!(is_two(callee, &format!("{never} {call}")));
}

#[test]
fn results_are_known_only_if_all_exits_are() {
    let callee = |exit| {
        format!(
            "func.func @f(%c: i1) -> i32 {{ %two = arith.constant 2 : i32
             cf.cond_br %c, ^a, ^b  ^a: return %two : i32  ^b: {exit} }}"
        )
    };
    let call = "%r = call @f(%c) : (i1) -> i32";
    assert!(is_two(&callee("return %two : i32"), call));
    assert!(!is_two(&callee(r#""my.exit"() : () -> ()"#), call));
    assert!(!is_two("func.func private @f(i1) -> i32", call));
}

#[test]
fn a_fold_to_a_distant_value_follows_that_value() {
    // `%r` equals `%s`, which looks constant at first, while the operands of `%r` vary throughout.
    let body = "cf.br ^loop(%two : i32)
        ^loop(%s: i32): %sum = arith.addi %s, %x : i32  %r = arith.subi %sum, %x : i32
        cf.cond_br %c, ^loop(%one : i32), ^end  ^end:";
    assert!(!is_two("", body));
}

#[test]
fn a_user_is_not_given_a_constant_that_it_refuses() {
    let text = "func.func private @f(%n: index) -> index {
          scf.parallel (%i) = (%n) to (%n) step (%n) {}  return %n : index }
        func.func @main() { %zero = arith.constant 0 : index
          %n = call @f(%zero) : (index) -> index  return }";
    assert_has(toy_after("sccp", text), &["(%c0) to (%c0) step (%arg0)", "return %c0"]);
}

#[test]
fn values_in_a_cycle_of_a_graph_are_not_ignored() {
    let text = r#"%c = "my.input"() : () -> i1  %two = arith.constant 2 : i32
        %now = "my.register"(%next) : (i32) -> i32  %next = arith.addi %now, %two : i32
        %r = scf.if %c -> i32 { scf.yield %two : i32 } else { scf.yield %now : i32 }
        "my.output"(%r) : (i32) -> ()"#;
    assert_has(toy_after("sccp", text), &[r#""my.output"(%3)"#]);
}

#[test]
fn the_known_results_of_an_operation_that_stays_are_followed() {
    let size = |which| {
        format!(
            "%m = memref.alloc(%n) : memref<2x?xi8>
             %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m
               : memref<2x?xi8> -> memref<i8>, index, index, index, index, index
             %r = arith.index_cast %sizes#{which} : index to i32"
        )
    };
    assert!(is_two("", &size(0)));
    assert!(!is_two("", &size(1)));
}
