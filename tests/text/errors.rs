//! Mistakes in the text, and where they are reported.

use crate::{error, holding};

/// `text` has a `§` where the error must point.
#[track_caller]
fn check(text: &str, phrase: &str) {
    let found = error(text.replace('§', ""));
    let before = &text[..text.find('§').unwrap()];
    let place = (
        before.matches('\n').count() + 1,
        before.len() - before.rfind('\n').map_or(0, |at| at + 1) + 1,
    );
    let position = found.position().unwrap();
    assert!(found.message().contains(phrase), "{found}");
    assert_eq!((position.line as usize, position.column as usize), place, "{found}");
}

#[test]
fn mistakes_in_operations_are_located() {
    for (text, phrase) in [
        (r#""t.a"(§%x) : (i1) -> ()"#, "use of undeclared SSA value name '%x'"),
        ("%x = \"t.a\"() : () -> i1\n§%x = \"t.a\"() : () -> i1", "redefinition of SSA value '%x'"),
        (
            r#"%x = "t.a"() : () -> i1 "t.b"(§%x) : (i8) -> ()"#,
            "expects different type than prior uses: 'i8' vs 'i1'",
        ),
        (r#"%x = "t.a"() : () -> i1 "t.b"(§%x#1) : (i1) -> ()"#, "invalid result number"),
        (
            r#""t.b"(%x) : (i8) -> () §%x = "t.a"() : () -> i1"#,
            "definition of SSA value '%x#0' has type 'i1'",
        ),
        (
            r#""t.a"() ({ %x = "t.a"() : () -> i1 }) : () -> () "t.b"(§%x) : (i1) -> ()"#,
            "undeclared SSA value",
        ),
        (r#"§%x:2 = "t.a"() : () -> i1"#, "defines 1 results but was provided 2"),
        (r#"§%x = "t.a"() : () -> ()"#, "cannot name an operation with no results"),
        (r#""t.a"() : §(i1) -> ()"#, "expected 0 operand types but had 1"),
        (r#""t.a"() : §i1"#, "expected function type"),
        ("\"t.a\"()§\n\n\"t.b\"", "expected ':' followed by operation type"),
        (
            r#""t.a"() ({ "t.b"()[§^x] : () -> () }) : () -> ()"#,
            "reference to an undefined block '^x'",
        ),
        (r#""t.a"() ({ ^x: §^x: }) : () -> ()"#, "redefinition of block '^x'"),
        ("module {§", "expected '}' to end a region"),
        (r#"§""() : () -> ()"#, "empty operation name is invalid"),
        (r#""t.a"() : () -> () loc(§#gone)"#, "location alias was never defined"),
        ("#a = 1\n§#a = 2", "redefinition of attribute alias id 'a'"),
        ("§!a.b = i1", "reserved for dialect-defined names"),
        ("§“t.a”() : () -> ()", "U+201C"),
    ] {
        check(text, phrase);
    }
}

#[test]
fn mistakes_in_attributes_and_types_are_located() {
    for (attribute, phrase) in [
        ("§256 : i8", "out of range"),
        ("§128 : si8", "out of range"),
        ("§-129 : i8", "out of range"),
        ("§-1 : ui8", "not valid for unsigned"),
        ("§9223372036854775808 : index", "out of range"),
        ("§1 : f32", "unexpected decimal integer literal"),
        ("§1.0 : i32", "floating point value not valid"),
        ("§0x10000 : f16", "out of range for type"),
        (r#""a§\q""#, "unknown escape"),
        ("§{k, k}", "duplicate key 'k'"),
        ("§#nowhere", "undefined symbol alias id 'nowhere'"),
        ("#d.x<§(]>", "unbalanced '(' character"),
        (
            "§dense<[1, 2]> : tensor<3xi8>",
            "inferred shape of elements literal ([2]) does not match type ([3])",
        ),
        ("dense<[[1], §2]> : tensor<2x1xi8>", "ranks are not consistent"),
        ("dense<§true> : tensor<2xi8>", "expected i1 type"),
        ("dense<§\"0xF\"> : tensor<2xi8>", "hex digits"),
        ("dense<1> §: tensor<?xi8>", "static shape"),
        ("affine_map<(i, j) -> (i §* j)>", "non-affine expression"),
        ("affine_map<(i) -> (§j)>", "undeclared identifier 'j'"),
        ("[distinct[0]<1>, distinct§[0]<2>]", "does not match previous definition"),
        ("§vector<0xi8>", "positive constant sizes"),
        ("tensor<4§f32>", "expected 'x' in dimension list"),
        ("tuple<§tensr<4xf32>>", "did you mean 'tensor'?"),
    ] {
        check(&holding(attribute), phrase);
    }
}

#[test]
fn an_error_shows_its_line_and_its_notes() {
    let text = "%x = \"t.a\"() : () -> i1\n\t%x = \"t.b\"() : () -> i1\n";
    let expected = "in:2:2: error: redefinition of SSA value '%x'\n\t%x = \"t.b\"() : () -> i1\n\t^\n\
                    in:1:1: note: previously defined here\n%x = \"t.a\"() : () -> i1\n^";
    assert_eq!(error(text).to_string(), expected);
}

#[test]
fn a_verifier_error_quotes_the_source() {
    let found = error("module attributes {plain} {}");
    assert_eq!(found.excerpt().unwrap().text(), "module attributes {plain} {}");
}

#[test]
fn binary_data_is_not_quoted() {
    assert_eq!(error("\x7FELF\x02\0secret").excerpt().unwrap().text(), "(binary data)");
}

#[test]
fn errors_have_the_phrases_that_tests_written_for_mlir_expect() {
    for (attribute, phrase) in [
        ("tensor<4xf32", "expected '>' in tensor type"),
        ("memref<4xf32, strided<[1]>, 1, 2>", "multiple memory spaces specified in memref type"),
        ("memref<4xf32, strided<[1]>, strided<[2]>>", "one layout"),
        ("tensor<4xf32, strided<[1]>>", "expected '>' in tensor type"),
        ("array<i1: 1>", "expected 'true' or 'false' values for i1 type"),
        ("strided<[x]>", "expected a 64-bit signed integer or '?'"),
        ("300 : i8", "integer constant out of range for attribute"),
        ("dense<300> : tensor<i8>", "integer constant out of range for type"),
        ("dense<1.5> : tensor<i8>", "expected integer elements, but parsed floating-point"),
        (
            "dense<\"0x010203\"> : tensor<2xi8>",
            "elements hex data size is invalid for provided type",
        ),
        ("affine_map<(i) -> (i *)>", "missing right operand of binary operator"),
        ("affine_map<(i) -> (* i)>", "missing left operand of binary operator"),
        ("affine_map<(i -> (i)>", "expected ')' in dimensional identifier list"),
        ("affine_set<(i) -> (i)>", "expected IntegerSet, but got AffineMap"),
        ("loc(callsite(unknown))", "expected 'at' in callsite location"),
        ("distinct[x]<1>", "expected distinct ID"),
    ] {
        let found = error(holding(attribute));
        assert!(found.message().contains(phrase), "{found}");
    }
}

#[test]
fn only_the_innermost_custom_form_is_named() {
    assert!(
        error("module { unrealized_conversion_cast 7 }")
            .message()
            .starts_with("custom op 'builtin.unrealized_conv")
    );
    assert!(error("module { \"t.a\"() 7 }").message().starts_with("expected ':'"));
}

#[test]
fn a_message_cannot_command_a_terminal() {
    let shown = error(r#"module attributes {"\1B[2J"} {} loc("\1B[2J":1:1)"#).to_string();
    assert!(shown.contains("[2J") && !shown.contains('\x1B'), "{shown:?}");
}
