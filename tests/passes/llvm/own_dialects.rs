//! A user's dialect that translates its types and calls variadic functions.

use dialect_registry::llvm::{TranslateToLlvm, TranslateTypeToLlvm, Writer};
use dialect_registry::*;

use super::translate_with;
use crate::support::*;

fn print<'a, 'c>(op: Op<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<bool, Diagnostic> {
    let (format, values) = (writer.string(b"%d\n"), writer.arguments(op.operands())?);
    writer.call_variadic("printf", &[format], &values, &["i32".to_owned()])?;
    Ok(true)
}

fn lanes(_: Type<'_>) -> Result<String> {
    Ok("<8 x float>".to_owned())
}

/// Only `toy.lanes` has a translation, which comes by extension.
fn translate(text: &str) -> Result<String, Diagnostic> {
    let registry = standard();
    transforms::llvm::register_all_llvm_translations(&registry);
    registry.insert_dynamic("toy", |toy| {
        toy.ty("toy.lanes");
        toy.ty("toy.abstract");
        toy.operation("toy.print");
        toy.attach::<dyn TranslateToLlvm>(print);
        Ok(())
    })?;
    registry.add_extension(Extension::by_name("lanes", ["toy"], |stage| {
        let mut ty = stage.ty("toy.lanes");
        ty.attach::<dyn TranslateTypeToLlvm>(lanes).attach::<ir::MemRefElement>(ir::MemRefElement);
        Ok(())
    }));
    translate_with(&registry, text)
}

#[test]
fn a_type_is_an_argument_a_result_and_an_element() {
    let text = translate(
        "func.func @f(%x: !toy.lanes) -> !toy.lanes {
           %m = memref.alloc() : memref<!toy.lanes>
           memref.store %x, %m[] : memref<!toy.lanes>
           return %x : !toy.lanes }",
    );
    assert_has(
        text.unwrap(),
        &[
            "define <8 x float> @f(<8 x float> %v0)",
            // Its alignment, which may be more than `malloc` gives.
            "getelementptr ({ i8, <8 x float> }, ptr null, i32 0, i32 1)",
            "store <8 x float> %v0, ptr ",
        ],
    );
}

#[test]
fn a_type_without_a_translation_names_the_interface() {
    let error = translate("func.func private @f(!toy.abstract)").unwrap_err();
    assert_has(error, &["-:1:1", "'!toy.abstract'", "attach `TranslateTypeToLlvm`"]);
}

#[test]
fn variadic_calls_with_different_arguments_share_one_declaration() {
    let calls = r#"func.func @f(%n: i32, %x: f64) {
        "toy.print"() : () -> ()  "toy.print"(%n, %x) : (i32, f64) -> ()  return }"#;
    let text = translate(calls).unwrap();
    assert_has(&text, &["call i32 (ptr, ...) @printf(ptr @.string.", ", i32 %v0, double %v1)"]);
    assert_eq!(text.matches("declare i32 @printf(ptr, ...)").count(), 1);
    let error = translate(&format!("{calls} func.func private @printf(i32)")).unwrap_err();
    assert_has(error, &["@printf would have two signatures"]);
}
