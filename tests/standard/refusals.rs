//! What the parsers and verifiers refuse, in MLIR's words.

use dialect_registry::parse_module;

use crate::context;

/// Each line is a text, `=>`, and part of its message.
fn refuses(wrap: impl Fn(&str) -> String, cases: &str) {
    let context = context();
    for (text, wanted) in cases.trim().lines().map(|line| line.split_once(" => ").unwrap()) {
        let error = parse_module(&context, wrap(text).as_str())
            .err()
            .unwrap_or_else(|| panic!("accepted: {text}"));
        assert!(error.message().contains(wanted), "{text}: {error}");
        assert!(error.position().is_some(), "{text}: {error}");
    }
}

fn in_function(body: &str) -> String {
    let arguments =
        "%c: i1, %i: i32, %f: f32, %v: vector<2xi32>, %b: vector<2xi1>, %t: tensor<?xi8>";
    format!("func.func private @g(i32) -> i32  func.func @f({arguments}) {{ {body} return }}")
}

#[test]
fn declared_rules_are_enforced() {
    refuses(
        in_function,
        r#"
        "arith.addi"(%i) : (i32) -> i32 => expected 2 operands, but found 1
        "arith.addi"(%i, %i) : (i32, i32) -> () => requires one result
        "arith.addi"(%i, %i) ({}) : (i32, i32) -> i32 => requires zero regions
        "arith.addi"(%i, %i) : (i32, i32) -> i64 => requires the same type for all operands and results
        arith.addi %f, %f : f32 => operand #0 must be signless-integer-like, but got 'f32'
        arith.addi %i, %i overflow<wrap> : i32 => to be one of: nsw, nuw, none
        arith.addi %i, %i {overflowFlags = 1} : i32 => attribute 'overflowFlags' failed to satisfy constraint
        "arith.cmpi"(%i, %i) : (i32, i32) -> i1 => requires attribute 'predicate'
        "arith.cmpi"(%i, %i) <{predicate = 10}> : (i32, i32) -> i1 => attribute 'predicate' failed to satisfy
        "arith.cmpi"(%v, %v) <{predicate = 0}> : (vector<2xi32>, vector<2xi32>) -> i1 => same shape as operands
        arith.cmpi less, %i, %i : i32 => one of the following enum values for attribute 'predicate'
        "arith.constant"() <{value = 1 : i8}> : () -> i32 => all of {value, result} have same type
        call_indirect %i(%i) : i32 => 'callee' must be function type, but got 'i32'
        call @g(%i) : () -> i32 => got 1 operands and 0 types
        "cf.cond_br"(%c)[^a, ^a] : (i1) -> () ^a: => requires dense i32 array attribute 'operandSegmentSizes'
        "cf.cond_br"(%c)[^a, ^a] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1) -> () ^a: => total size (2)
        "cf.cond_br"(%c)[^a, ^a] <{operandSegmentSizes = array<i32: 0, 1, 0>}> : (i1) -> () ^a: => one operand 'condition'
        "cf.cond_br"(%c)[^a, ^a] <{operandSegmentSizes = array<i32: 1, 1, -1>}> : (i1) -> () ^a: => negative elements
        "cf.br"() : () -> () ^a: => requires 1 successor but found 0
        "#,
    );
}

#[test]
fn arith_checks_shapes_and_widths() {
    refuses(
        in_function,
        r#"
        arith.constant 1 : ui8 => integer return type must be signless
        arith.constant "text" : i8 => value must be an integer, float, or elements attribute
        arith.constant dense<[1, 2]> : vector<[2]xi8> => unless it's a vector splat
        arith.extsi %i : i32 to i32 => operand type 'i32' and result type 'i32' are cast incompatible
        arith.truncf %f : f32 to f64 => cast incompatible
        arith.bitcast %f : f32 to i64 => cast incompatible
        arith.index_cast %i : i32 to i64 => cast incompatible
        arith.extsi %v : vector<2xi32> to i64 => requires the same shape for all operands and results
        arith.extsi %v : vector<2xi32> to tensor<2xi64> => must have the same shape and base type
        arith.extsi %t : tensor<?xi8> to tensor<4xi64> => input and output have the same tensor dimensions
        arith.addui_extended %v, %v : vector<2xi32>, i1 => all results must be non-scalar
        arith.select %b, %i, %i : vector<2xi1>, i32 => condition is signless i1 or has matching shape
        "#,
    );
}

#[test]
fn branches_and_calls_must_fit_their_targets() {
    refuses(
        in_function,
        r#"
        cf.br ^a ^a(%x: i32): => branch has 0 operands for successor #0, but target block has 1
        cf.cond_br %c, ^a(%i : i32), ^a(%f : f32) ^a(%x: i32): => type mismatch for bb argument #0 of successor #1
        cf.cond_br %c weights([1]), ^a, ^a ^a: => number of branch weights
        cf.cond_br %c weights([0, 0]), ^a, ^a ^a: => branch weights cannot all be zero
        cf.switch %i : i32, [default: ^a, 1: ^a(%i : i32)] ^a: => branch has 1 operands for successor #1
        cf.switch %f : f32, [default: ^a] ^a: => 'flag' must be integer
        cf.switch %i : i32, [default: ^a, true: ^a] ^a: => expected integer value of type 'i32'
        call @missing() : () -> () => 'missing' does not reference a valid function
        call @g() : () -> i32 => incorrect number of operands for callee
        call @g(%f) : (f32) -> i32 => expected operand type 'i32', but provided 'f32' for operand number 0
        call @g(%i) : (i32) -> f32 => result type mismatch at index 0
        constant @g : () -> () => reference to function with mismatched type
        constant @missing : () -> () => reference to undefined function 'missing'
        "#,
    );
}

#[test]
fn functions_must_fit_their_signatures() {
    refuses(
        str::to_owned,
        r#"
        func.func @f() => symbol declaration cannot have public visibility
        func.func @f() {} => expected non-empty function body
        func.func @f(%a: i32, f32) => expected SSA identifier
        func.func @f(f32, %a: i32) => expected type instead of SSA identifier
        func.func private @f(i32 {plain}) => arguments may only have dialect attributes
        func.func private @f() attributes {sym_name = "g"} => 'sym_name' is an inferred attribute
        func.func private @f() attributes {res_attrs = [{}]} => got 1, but expected 0
        func.func @f(i32) { return } => entry block must have 1 arguments
        func.func @f(i32) { ^a(%x: f32): return } => type of entry block argument #0('f32')
        func.func @f() -> i32 { return } => has 0 operands, but enclosing function (@f) returns 1
        func.func @f(%a: f32) -> i32 { return %a : f32 } => type of return operand 0 ('f32')
        func.return => expects parent op 'func.func'
        "#,
    );
}
