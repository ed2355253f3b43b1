//! The text and the errors of the translation. `tests/agreement/execute.py` runs its output.

mod memory;
mod own_dialects;

use dialect_registry::*;

use crate::support::*;

fn translate_with(registry: &DialectRegistry, text: &str) -> Result<String, Diagnostic> {
    llvm::translate_to_llvm_ir(parse_module(&context_on(registry, 0), text)?.root())
}

fn translate(text: &str) -> Result<String, Diagnostic> {
    let registry = standard();
    transforms::llvm::register_all_llvm_translations(&registry);
    translate_with(&registry, text)
}

#[test]
fn without_the_extensions_the_error_names_the_call_that_adds_them() {
    let text = "func.func @f() { %0 = arith.constant 1 : i8\n return }";
    let registry = standard();
    assert_has(
        translate_with(&registry, text).unwrap_err(),
        &["'func.func'", "register_all_llvm_translations"],
    );
    registry.add_extension(transforms::llvm::func_to_llvm());
    assert_has(
        translate_with(&registry, text).unwrap_err(),
        &["-:1:23", "'arith'", "register_all_llvm_translations"],
    );
}

#[test]
fn two_edges_to_one_block_pass_their_own_values() {
    let text = "func.func @pick(%c: i1, %a: index) -> index {
        %seven = arith.constant 7 : index
        cf.cond_br %c, ^join(%a : index), ^join(%seven : index)
      ^join(%x: index): return %x : index
      ^unreachable: cf.br ^join(%a : index) }";
    let expected = "define i64 @pick(i1 %v0, i64 %v1) {
b0:
  br i1 %v0, label %b2, label %b3
b1:
  %v2 = phi i64 [ %v1, %b2 ], [ 7, %b3 ]
  ret i64 %v2
b2:
  br label %b1
b3:
  br label %b1
}
";
    assert_eq!(translate(text).unwrap(), expected);
}

#[test]
fn names_and_messages_are_escaped() {
    let text = r#"func.func private @"0"()  func.func private @abort()
                  func.func @"a\22 {\0Aé"(%c: i1) { cf.assert %c, "\22\\\0A"  return }"#;
    let text = translate(text).unwrap();
    assert_has(
        &text,
        &[r#"declare void @"0"()"#, r#"@"a\22 {\0A\C3\A9"(i1"#, r#"[4 x i8] c"\22\5C\0A\00""#],
    );
    assert_eq!(text.matches("declare void @abort").count(), 1);
}

#[test]
fn a_cast_that_changes_no_type_stands_for_its_input() {
    let cast = |to| {
        translate(&format!(
            "func.func @f(%x: i8) -> {to} {{
               %y = builtin.unrealized_conversion_cast %x : i8 to {to}  return %y : {to} }}"
        ))
    };
    assert_has(cast("i8").unwrap(), &["ret i8 %v0"]);
    assert_has(cast("i16").unwrap_err(), &["has no translation"]);
}

#[test]
fn what_has_no_translation_is_an_error_with_a_place_and_a_cure() {
    for (text, message) in [
        ("func.func @f(%c: i1) { scf.if %c {}\n return }", "convert-scf-to-cf"),
        ("func.func private @f(vector<4xi8>)", "type 'vector<4xi8>' has no translation"),
        ("func.func private @f(f8E5M2)", "type 'f8E5M2' has no translation"),
        ("func.func private @f(i0)", "type 'i0' has no translation"),
        ("%0 = arith.constant 1 : i8", "outside any function"),
        ("module { module {} }", "'builtin.module' op has no translation"),
        (r#"func.func private @"a\00b"()"#, "rename the symbol"),
        ("func.func private @\".string.0\"()", "kept for strings"),
        ("func.func @llvm.mine() { return }", "rename the function"),
        (
            "func.func @f(%x: f64) { %0 = arith.truncf %x upward : f64 to f32\n return }",
            "rounds upward",
        ),
        (
            "func.func @f(%x: i5000000) { arith.mului_extended %x, %x : i5000000\n return }",
            "'i10000000' has no",
        ),
    ] {
        assert_has(translate(text).unwrap_err(), &["-:1:", message]);
    }
}

#[test]
fn a_structure_of_many_results_is_spelled_once() {
    let (values, types) = (["%x"; 100].join(", "), ["i8"; 100].join(", "));
    let text =
        translate(&format!("func.func @f(%x: i8) -> ({types}) {{ return {values} : {types} }}"))
            .unwrap();
    let (name, _) = text.split_once(" = type { i8, ").unwrap();
    assert_has(&text, &[&format!("define {name} @f("), &format!("{name} %v99, i8 %v0, 99")]);
    assert_eq!(text.matches(&types).count(), 1);
}

#[test]
fn an_assertion_does_not_call_a_function_that_only_shares_the_name_of_abort() {
    let translate = |other: &str| {
        translate(&format!(
            "func.func @f(%c: i1) {{ cf.assert %c, \"no\" return }} func.func private {other}"
        ))
    };
    assert!(translate("@abort()").unwrap().contains("call void @abort()"));
    assert!(
        translate("@abort() { return }").unwrap_err().message().contains("rename that function")
    );
}

#[test]
fn attributes_that_change_the_calling_convention_or_the_target_are_not_dropped() {
    for (text, name) in [
        ("func.func private @printf(i64) attributes {func.varargs = true}", "func.varargs"),
        ("func.func private @f(i8 {llvm.signext})", "llvm.signext"),
        ("func.func private @f() -> (i1 {llvm.zeroext})", "llvm.zeroext"),
        ("func.func @f() { call @f() {llvm.emit_c_interface} : () -> () return }", "llvm.emit_c"),
        (
            "func.func @f(%x: i8) { call @f(%x) {arg_attrs = [{llvm.signext}]} : (i8) -> () return \
             }",
            "llvm.signext",
        ),
        (r#"module attributes {llvm.data_layout = "e-p:32:32"} {}"#, "llvm.data_layout"),
        ("module attributes {dlti.dl_spec = 32} {}", "dlti.dl_spec"),
    ] {
        assert_has(translate(text).unwrap_err(), &["-:1:", name, "cannot honour"]);
    }
    translate("func.func private @f(i8 {my.note}) attributes {my.note}").unwrap();
}

#[test]
fn a_function_is_not_translated_without_the_callees_in_its_module() {
    let context = context_on(&standard(), 0);
    let module = parse_module(
        &context,
        "func.func @f() { call @g() : () -> () return } func.func private @g()",
    )
    .unwrap();
    let error = llvm::translate_to_llvm_ir(module.root().children().next().unwrap()).unwrap_err();
    assert_has(error, &["put it in a module"]);
}

#[test]
fn a_name_has_one_signature_whichever_comes_first() {
    let user =
        r#"func.func @f(%x: i8, %c: i1) { arith.maxsi %x, %x : i8  cf.assert %c, "no"  return }"#;
    for (other, agrees) in [
        ("@llvm.smax.i8(i8, i8) -> i8", true),
        ("@llvm.smax.i8(i1, i1) -> i1", false),
        ("@abort(i8)", false),
    ] {
        for text in [
            format!("{user} func.func private {other}"),
            format!("func.func private {other} {user}"),
        ] {
            match translate(&text) {
                Ok(text) => {
                    assert!(agrees && text.matches("declare i8 @llvm.smax").count() == 1, "{text}")
                }
                Err(error) => {
                    assert!(!agrees && error.message().contains("two signatures"), "{error}")
                }
            }
        }
    }
    let address = "func.func private @llvm.trap()  func.func @f() { %0 = constant @llvm.trap : () -> ()  return }";
    assert_has(translate(address).unwrap_err(), &["address of an LLVM intrinsic"]);
}

#[test]
fn a_known_intrinsic_must_be_declared_with_its_type() {
    let declare = |signature| translate(&format!("func.func private @llvm.{signature}"));
    for (signature, wanted) in [
        ("smax.i8(f32)", "(T, T) -> T, for one integer type"),
        ("umin.i8(i8, i16) -> i8", "(T, T) -> T, for one integer type"),
        ("ctpop.f32(f32) -> f32", "(T) -> T, for one integer type"),
        ("sqrt.i32(i32) -> i32", "(T) -> T, for one float type"),
        ("fma.f32(f32, f32) -> f32", "(T, T, T) -> T, for one float type"),
    ] {
        assert_has(declare(signature).unwrap_err(), &["-:1:", wanted]);
    }
    for signature in ["smax.i64(index, i64) -> i64", "sqrt.f64(f64) -> f64", "trap()"] {
        declare(signature).unwrap();
    }
}

#[test]
fn a_signed_remainder_never_divides_by_minus_one() {
    let remainder = |divisor: &str| {
        let body = format!(
            "%minus = arith.constant -1 : i8  %r = arith.remsi %a, {divisor} : i8  return %r : i8"
        );
        translate(&format!("func.func @f(%a: i8, %b: i8) -> i8 {{ {body} }}")).unwrap()
    };
    assert_has(
        remainder("%b"),
        &["%v2 = icmp eq i8 %v1, -1", "%v3 = select i1 %v2, i8 1, i8 %v1", "srem i8 %v0, %v3"],
    );
    assert_has(remainder("%minus"), &["ret i8 0"]);
}

/// Enough functions to be written in parallel, which share a string and a long structure.
fn many_functions() -> String {
    let (values, types) = (["%c"; 20].join(", "), ["i1"; 20].join(", "));
    let function = |n| {
        format!(
            "func.func @f{n}(%c: i1) -> ({types}) {{ cf.assert %c, \"all\"  cf.assert %c, \"{n}\"  \
             return {values} : {types} }}\n"
        )
    };
    (0..400).map(function).collect()
}

fn translate_on(threads: usize, text: &str) -> Result<String, Diagnostic> {
    let registry = standard();
    transforms::llvm::register_all_llvm_translations(&registry);
    llvm::translate_to_llvm_ir(parse_module(&context_on(&registry, threads), text)?.root())
}

#[test]
fn functions_that_are_written_apart_share_their_declarations() {
    let text = translate_on(0, &many_functions()).unwrap();
    for once in ["declare i32 @puts", "c\"all\\00\"", "c\"399\\00\"", " = type "] {
        assert_eq!(text.matches(once).count(), 1, "{once}");
    }
    for threads in [2, 16] {
        assert_eq!(translate_on(threads, &many_functions()).unwrap(), text);
    }
}

#[test]
fn a_clash_between_distant_functions_is_one_error_at_any_thread_count() {
    let text = format!("func.func private @abort(i8)\n{}", many_functions());
    let errors = [0, 2, 16].map(|threads| translate_on(threads, &text).unwrap_err().to_string());
    assert_has(&errors[0], &["-:2:", "@abort would have two signatures"]);
    assert!(errors.iter().all(|error| *error == errors[0]));
    let text = format!("{}func.func private @abort(i8)", many_functions());
    assert_has(translate_on(2, &text).unwrap_err(), &["-:401:", "two signatures"]);
}
