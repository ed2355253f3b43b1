//! What `cse` merges and what it must not.

use crate::support::*;

/// How often `name` is left in a function with `body`.
fn left(name: &str, body: &str) -> usize {
    let text =
        format!("func.func @f(%a: i32, %b: i32, %c: i1, %m: memref<i32>) {{\n{body}\nreturn }}");
    after("func.func(cse)", &text).matches(name).count()
}

/// The same, for `%x` and `%y` with `between` them.
fn pair(name: &str, x: &str, between: &str, y: &str) -> usize {
    left(name, &format!("%x = {x}\n{between}\n%y = {y}\n\"my.use\"(%x, %y) : (i32, i32) -> ()"))
}

#[test]
fn equal_operations_merge() {
    let sum = "arith.addi %a, %b : i32";
    assert_eq!(pair("addi", sum, "", sum), 1);
    assert_eq!(pair("addi", sum, "", "arith.addi %b, %a : i32"), 1);
    assert_eq!(pair("subi", "arith.subi %a, %b : i32", "", "arith.subi %b, %a : i32"), 2);
    assert_eq!(pair("addi", sum, "", "arith.addi %a, %b overflow<nsw> : i32"), 2);
    assert_eq!(pair("addi", sum, "", "arith.addi %a, %b {my.mark} : i32"), 2);
    assert_eq!(pair("my.get", "\"my.get\"() : () -> i32", "", "\"my.get\"() : () -> i32"), 2);
}

#[test]
fn reads_merge_unless_something_may_write_between_them() {
    let (load, store) = ("memref.load %m[] : memref<i32>", "memref.store %a, %m[] : memref<i32>");
    assert_eq!(pair("load", load, "%z = arith.addi %x, %x : i32", load), 1);
    assert_eq!(pair("load", load, store, load), 2);
    assert_eq!(pair("load", load, &format!("scf.if %c {{ {store} }}"), load), 2);
    assert_eq!(pair("load", load, "\"my.unknown\"() : () -> ()", load), 2);
    assert_eq!(pair("load", load, "cf.br ^next\n^next:", load), 2);
}

#[test]
fn operations_with_regions_merge_if_their_bodies_are_equal() {
    let choice = |value: &str| {
        format!(
            "scf.if %c -> i32 {{ %s = arith.addi %a, %b : i32\n %t = arith.muli %s, %s : i32\n %u \
             = arith.subi %t, {value} : i32\n scf.yield %u : i32 }} else {{ scf.yield %a : i32 }}"
        )
    };
    assert_eq!(pair("scf.if", &choice("%s"), "", &choice("%s")), 1);
    assert_eq!(pair("scf.if", &choice("%s"), "", &choice("%t")), 2);
    assert_eq!(pair("scf.if", &choice("%a"), "", &choice("%b")), 2);
}

#[test]
fn only_a_dominating_operation_is_reused() {
    let used = |name: &str| {
        format!("%{name} = arith.constant 7 : i32\n\"my.use\"(%{name}) : (i32) -> ()\n")
    };
    let (x, y, z) = (used("x"), used("y"), used("z"));
    assert_eq!(left("constant", &format!("{x} cf.br ^b\n^b: scf.if %c {{ {y} }}")), 1);
    assert_eq!(
        left(
            "constant",
            &format!("cf.cond_br %c, ^l, ^r\n^l: {x} cf.br ^j\n^r: {y} cf.br ^j\n^j: {z}")
        ),
        3
    );
    assert_eq!(left("constant", &format!("scf.if %c {{ {x} }} else {{ {y} }} {z}")), 3);
    // An unknown operation may be isolated.
    assert_eq!(left("constant", &format!("{x} \"my.scope\"() ({{ {y} }}) : () -> ()")), 2);
}

#[test]
fn unused_operations_go_unless_they_have_effects() {
    assert_eq!(
        left("memref.", "%x = memref.load %m[] : memref<i32>\n%y = memref.alloc() : memref<i32>"),
        0
    );
    assert_eq!(
        left("memref.", "memref.store %a, %m[] : memref<i32>\nmemref.dealloc %m : memref<i32>"),
        2
    );
}

#[test]
fn operands_commute_only_outside_regions_as_in_mlir() {
    let choice = |operands: &str| {
        format!(
            "scf.if %c -> i32 {{ %s = arith.addi {operands} : i32  scf.yield %s : i32 }} else \
             {{ scf.yield %a : i32 }}"
        )
    };
    assert_eq!(pair("scf.if", &choice("%a, %b"), "", &choice("%b, %a")), 2);
}

#[test]
fn operations_that_look_alike_from_outside_merge_by_their_regions() {
    let choice = |(index, value): (usize, &str)| {
        format!(
            "%r{index} = scf.if %c -> i32 {{ scf.yield {value} : i32 }} else {{ scf.yield %a : i32 }}
             \"x.use\"(%r{index}) : (i32) -> ()\n"
        )
    };
    let body: String = ["%a", "%b", "%b", "%a"].into_iter().enumerate().map(choice).collect();
    let text = after("cse", &format!("func.func @f(%a: i32, %b: i32, %c: i1) {{ {body} return }}"));
    let used: Vec<_> = text.split("\"x.use\"(").skip(1).map(|rest| &rest[..2]).collect();
    assert_eq!(used, ["%0", "%1", "%1", "%0"]);
}
