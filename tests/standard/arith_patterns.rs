//! What `canonicalize` does to `arith`. `equivalence.rs` checks that it keeps the results.

use dialect_registry::rewrite::Greedy;

use crate::canonical::{assert_becomes, canonicalize, context};

const ARGUMENTS: &str = "%c: i1, %x: i8, %y: i8, %w: i32, %l: i64, %n: index, %h: f16, %f: f32, \
                         %g: f32, %v: vector<2xi8>, %t: tensor<?xi8>";

/// A body lists operations without `arith.`, of which the last gives a result of type `ty`. `%0`
/// is the result of the first, and so on. It may also be just an argument.
fn expand(body: &str, ty: &str) -> String {
    let (mut text, mut last) = (String::new(), body.to_owned());
    for (number, op) in body.split("; ").filter(|op| !op.starts_with('%')).enumerate() {
        last = format!("%{number}");
        text += &format!("{last} = arith.{op}\n");
    }
    format!("{text} \"test.exit\"({last}) : ({ty}) -> ()")
}

#[track_caller]
fn check(ty: &str, before: &str, after: &str) {
    assert_becomes(ARGUMENTS, &expand(before, ty), &expand(after, ty));
}

#[track_caller]
fn stays(ty: &str, body: &str) {
    check(ty, body, body);
}

#[test]
fn constants_in_a_row_combine() {
    for (inner, outer, constant, combined) in [
        ("addi %x, %0", "addi %2, %1", 8, "addi %x, %0"),
        ("addi %x, %0", "subi %2, %1", -2, "addi %x, %0"),
        ("addi %x, %0", "subi %1, %2", 2, "subi %0, %x"),
        ("subi %x, %0", "addi %1, %2", 2, "addi %x, %0"),
        ("subi %x, %0", "subi %2, %1", 8, "subi %x, %0"),
        ("subi %x, %0", "subi %1, %2", 8, "subi %0, %x"),
        ("subi %0, %x", "addi %2, %1", 8, "subi %0, %x"),
        ("subi %0, %x", "subi %2, %1", -2, "subi %0, %x"),
        ("subi %0, %x", "subi %1, %2", 2, "addi %x, %0"),
        ("muli %0, %x", "muli %2, %1", 15, "muli %x, %0"),
    ] {
        check(
            "i8",
            &format!("constant 3 : i8; constant 5 : i8; {inner} : i8; {outer} : i8"),
            &format!("constant {constant} : i8; {combined} : i8"),
        );
    }
}

#[test]
fn a_flag_stays_only_if_the_combined_constant_has_not_wrapped() {
    for (x, ty, step, sum, flags) in [
        ("%x", "i8", 10_i64, 20_i64, "overflow<nsw, nuw>"),
        ("%x", "i8", 100, -56, "overflow<nuw>"),
        ("%x", "i8", -1, -2, "overflow<nsw>"),
        ("%x", "i8", -100, 56, ""),
        ("%n", "index", 10, 20, "overflow<nsw, nuw>"),
        ("%n", "index", 1 << 30, 1 << 31, "overflow<nuw>"),
    ] {
        let add = |to| format!("addi {to}, %0 overflow<nsw, nuw> : {ty}");
        check(
            ty,
            &format!("constant {step} : {ty}; {}; {}", add(x), add("%1")),
            &format!("constant {sum} : {ty}; addi {x}, %0 {flags} : {ty}"),
        );
    }
}

#[test]
fn negations_become_differences() {
    let vector = "vector<2xi8>";
    check(
        vector,
        &format!(
            "constant dense<-1> : {vector}; muli %v, %v : {vector}; muli %1, %0 : {vector}; \
             addi %2, %v : {vector}"
        ),
        &format!("muli %v, %v : {vector}; subi %v, %0 : {vector}"),
    );
    check("i8", "subi %x, %y : i8; subi %0, %x : i8", "constant 0 : i8; subi %0, %y : i8");
    check("f32", "negf %f : f32; negf %g : f32; divf %0, %1 : f32", "divf %f, %g : f32");
    // No constant has a dynamic shape.
    stays(
        "tensor<?xi8>",
        "muli %t, %t : tensor<?xi8>; subi %t, %0 : tensor<?xi8>; subi %1, %t : tensor<?xi8>",
    );
}

#[test]
fn extended_operations_shed_what_is_known_or_unused() {
    let uses = |values: &str| format!("\"test.exit\"({values}) : (i8, i8) -> ()");
    assert_becomes(
        ARGUMENTS,
        &format!(
            "%a:2 = arith.addui_extended %x, %y : i8, i1
             %b:2 = arith.mului_extended %x, %y : i8 {}",
            uses("%a#0, %b#0")
        ),
        &format!("%a = arith.addi %x, %y : i8  %b = arith.muli %x, %y : i8  {}", uses("%a, %b")),
    );
    assert_becomes(
        ARGUMENTS,
        &format!(
            "%one = arith.constant 1 : i8  %p:2 = arith.mulsi_extended %x, %one : i8  {}",
            uses("%p#0, %p#1")
        ),
        &format!(
            "%zero = arith.constant 0 : i8  %s = arith.cmpi slt, %x, %zero : i8
             %high = arith.extsi %s : i1 to i8  {}",
            uses("%x, %high")
        ),
    );
}

#[test]
fn identities_of_two_operations_fold() {
    check("i8", "muli %x, %y overflow<nuw> : i8; divui %0, %x : i8", "%y");
    stays("i8", "muli %x, %y overflow<nuw> : i8; divsi %0, %x : i8");
    check("i8", "constant -1 : i8; xori %x, %0 : i8; andi %1, %x : i8", "constant 0 : i8");
    check("i8", "constant -1 : i8; xori %x, %0 : i8; ori %x, %1 : i8", "constant -1 : i8");
    check("i8", "andi %x, %y : i8; andi %y, %0 : i8", "andi %x, %y : i8");
    check("i8", "constant -128 : i8; maxsi %x, %0 : i8", "%x");
    check("i8", "constant -128 : i8; minsi %x, %0 : i8", "constant -128 : i8");
    stays("index", "constant 9223372036854775807 : index; minsi %n, %0 : index");
}

#[test]
fn float_identities_wait_for_their_flags() {
    let zero = "constant 0.0 : f32";
    check("f32", &format!("{zero}; mulf %f, %0 fastmath<nnan,nsz> : f32"), zero);
    stays("f32", &format!("{zero}; mulf %f, %0 fastmath<nnan> : f32"));
    let round = "truncf %f fastmath<contract> : f32 to f16";
    check("f32", &format!("{round}; extf %0 fastmath<contract> : f16 to f32"), "%f");
    stays("f32", &format!("{round}; extf %0 : f16 to f32"));
    check("f32", "constant 0x7FC00000 : f32; maxnumf %f, %0 : f32", "%f");
}

#[test]
fn casts_in_a_row_become_one() {
    check("i32", "extui %x : i8 to i16; extsi %0 : i16 to i32", "extui %x : i8 to i32");
    check("i32", "extsi %x : i8 to i16; extsi %0 : i16 to i32", "extsi %x : i8 to i32");
    stays("i32", "extsi %x : i8 to i16; extui %0 : i16 to i32");
    check("i16", "extsi %x : i8 to i32; trunci %0 : i32 to i16", "extsi %x : i8 to i16");
    check("i4", "extui %x : i8 to i32; trunci %0 : i32 to i4", "trunci %x : i8 to i4");
    check(
        "i8",
        "trunci %w overflow<nuw> : i32 to i16; trunci %0 overflow<nsw, nuw> : i16 to i8",
        "trunci %w overflow<nuw> : i32 to i8",
    );
    check("f16", "extf %f : f32 to f64; truncf %0 : f64 to f16", "truncf %f : f32 to f16");
    check("i16", "bitcast %h : f16 to bf16; bitcast %0 : bf16 to i16", "bitcast %h : f16 to i16");
    check(
        "index",
        "extsi %x : i8 to i32; index_cast %0 : i32 to index",
        "index_cast %x : i8 to index",
    );
}

#[test]
fn casts_through_index_cancel_only_if_they_lose_nothing_on_any_target() {
    check("i32", "index_cast %w : i32 to index; index_cast %0 : index to i32", "%w");
    check("index", "index_castui %n : index to i64; index_castui %0 : i64 to index", "%n");
    stays("i64", "index_cast %l : i64 to index; index_cast %0 : index to i64");
    stays("index", "index_cast %n : index to i32; index_cast %0 : i32 to index");
}

#[test]
fn work_on_extended_values_is_done_on_the_narrow_ones() {
    let both = "extsi %x : i8 to i32; extsi %y : i8 to i32";
    check("i32", &format!("{both}; ori %0, %1 : i32"), "ori %x, %y : i8; extsi %0 : i8 to i32");
    check("i1", &format!("{both}; cmpi ne, %0, %1 : i32"), "cmpi ne, %x, %y : i8");
    stays("i32", "extsi %x : i8 to i32; extui %y : i8 to i32; ori %0, %1 : i32");
    check(
        "i8",
        "constant 24 : i32; shrsi %w, %0 exact : i32; trunci %1 overflow<nsw> : i32 to i8",
        "constant 24 : i32; shrui %w, %0 exact : i32; trunci %1 : i32 to i8",
    );
}

#[test]
fn comparisons_take_one_form() {
    check("i1", "constant 3 : i8; cmpi ult, %0, %x : i8", "constant 3 : i8; cmpi ugt, %x, %0 : i8");
    check("i1", "constant true; cmpi slt, %x, %y : i8; xori %1, %0 : i1", "cmpi sge, %x, %y : i8");
    check("i1", "constant 0 : i8; extsi %c : i1 to i8; cmpi ne, %1, %0 : i8", "%c");
    check("i1", "constant true; cmpi eq, %c, %0 : i1", "%c");
}

#[test]
fn a_converted_integer_is_compared_as_one_unless_rounding_matters() {
    let compare =
        |bound| format!("constant {bound} : f32; sitofp %w : i32 to f32; cmpf olt, %1, %0 : f32");
    check("i1", &compare("2.5"), "constant 2 : i32; cmpi sle, %w, %0 : i32");
    check("i1", &compare("-2.5"), "constant -2 : i32; cmpi slt, %w, %0 : i32");
    check("i1", &compare("1.0e10"), "constant true");
    stays("i1", &compare("1.0e9"));
    stays("i1", "constant 0x7C00 : f16; uitofp %w : i32 to f16; cmpf oeq, %1, %0 : f16");
}

#[test]
fn an_integer_is_converted_directly_unless_it_would_be_rounded_twice() {
    check("f32", "sitofp %w : i32 to f64; truncf %0 : f64 to f32", "sitofp %w : i32 to f32");
    stays("f32", "sitofp %l : i64 to f64; truncf %0 : f64 to f32");
    stays("f32", "sitofp %w : i32 to f64; truncf %0 upward : f64 to f32");
}

#[test]
fn selects_simplify() {
    check(
        "i8",
        "constant true; xori %c, %0 : i1; select %1, %x, %y : i8",
        "select %c, %y, %x : i8",
    );
    check("i8", "select %c, %x, %y : i8; select %c, %y, %0 : i8", "%y");
    check("i8", "cmpi eq, %x, %y : i8; select %0, %y, %x : i8", "%x");
    let bits = "constant 0 : i8; constant 1 : i8";
    check("i8", &format!("{bits}; select %c, %1, %0 : i8"), "extui %c : i1 to i8");
    check(
        "i8",
        &format!("{bits}; select %c, %0, %1 : i8"),
        "constant true; xori %c, %0 : i1; extui %1 : i1 to i8",
    );
}

#[test]
fn very_wide_constants_are_not_combined() {
    let body = "%k = arith.constant 3 : i2000  %a = arith.muli %x, %k : i2000
        %b = arith.muli %a, %k : i2000  \"test.exit\"(%b) : (i2000) -> ()";
    assert_becomes("%x: i2000", body, body);
}

#[test]
fn a_cycle_in_a_graph_region_is_not_followed_for_ever() {
    for step in [
        "arith.addi IN, %k : i8",
        "arith.muli IN, %k : i8",
        "arith.bitcast IN : i8 to i8",
        "arith.select %c, IN, %k : i8",
    ] {
        let [first, second, third] = ["%a", "%b", "%d"].map(|value| step.replace("IN", value));
        let text = format!(
            "%k = arith.constant 3 : i8  %c = \"test.input\"() : () -> i1
             %out = {first}  %a = {second}  %b = {third}  %d = {first}
             \"test.use\"(%out) : (i8) -> ()"
        );
        let text = canonicalize(&context(), Greedy::default(), &text).to_string();
        assert!(text.contains("test.use"), "{text}");
    }
}
