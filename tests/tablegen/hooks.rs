//! What stands in for C++, and what happens without it.

use dialect_registry::define::{Directive, DirectiveHook, SyntaxHook};
use dialect_registry::{Extension, Stage};
use serde_json::json;

use crate::compose::Dialect;
use crate::{assert_kept, assert_refused, printed};

const CURE: &str = "write the operation in the generic form";

fn extension(add: impl Fn(&mut Stage<'_>) + Send + Sync + 'static) -> [Extension; 1] {
    [Extension::by_name("hooks", ["t"], move |stage| {
        add(stage);
        Ok(())
    })]
}

/// `*%x : type`
const BANG: SyntaxHook = SyntaxHook::new("%x").syntax(
    |parser, op| {
        parser.expect("*")?;
        let (operand, ty) = (parser.operand()?, parser.colon_type()?);
        op.operands.push(parser.resolve(operand, ty)?);
        Ok(())
    },
    |op, printer| {
        printer.text(" *");
        printer.operands(op.operands());
        printer.text(" : ");
        printer.types(op.operand_types());
    },
);

/// The keyword that the format gives and then an operand, or nothing.
const LABELLED: DirectiveHook = DirectiveHook::new(
    Directive {
        name: "Labelled",
        parse: |parser, parts| {
            if parser.eat_keyword(parts.text(1).unwrap()) {
                parts.push_operand(0, parser.operand()?);
            }
            Ok(())
        },
        print: |printer, parts| {
            printer.text(parts.text(1).unwrap());
            printer.text(" ");
            printer.operands(parts.operands(0));
        },
    },
    &[r#"operand?, "from""#, r#"operand?, "to""#],
);

/// `same`, for a type that is the one before it.
const SAME: DirectiveHook = DirectiveHook::new(
    Directive {
        name: "Same",
        parse: |parser, parts| {
            parser.expect_keyword("same")?;
            let earlier = parts.types(0).next().unwrap();
            parts.push_type(1, earlier);
            Ok(())
        },
        print: |printer, _| printer.text("same"),
    },
    &["ref type, type"],
)
.printable(|parts| parts.types(0).eq(parts.types(1)));

fn with_cpp_parser(signature: &str) -> Dialect {
    Dialect::new().op("op", signature, "").traits(&["CppParser"])
}

const GENERIC: &str = r#""t.op"(%arg0) : (i32) -> ()"#;

#[test]
fn without_its_hook_an_operation_has_only_the_generic_form() {
    for (dialect, lack) in [
        (with_cpp_parser("%x"), "its parser in C++"),
        (Dialect::new().op("op", "%x:i32", "custom<Odd>($x) attr-dict"), "custom<Odd>(operand)"),
        (Dialect::new().op("op", "%x:i32 #a?:cpp", "$x $a attr-dict"), "only C++ knows"),
    ] {
        let context = dialect.context();
        assert_kept(&context, &[GENERIC]);
        assert_refused(&context, "t.op %arg0", &["'t.op' needs a hook", lack, CURE]);
    }
}

#[test]
fn an_operation_may_have_no_custom_form_at_all() {
    let context = Dialect::new().op("op", "%x", "").context();
    assert_kept(&context, &[GENERIC]);
    assert_refused(&context, "t.op %arg0", &["'t.op' has no custom assembly form"]);
}

#[test]
fn a_hook_reads_and_prints_what_it_can() {
    let hook = BANG.printable(|op| op.attributes().next().is_none());
    let add = extension(move |stage| assert!(stage.add_syntax("t.op", hook)));
    let context = with_cpp_parser("%x").context_with(add);
    assert_eq!(printed(&context, GENERIC), "t.op *%arg0 : i32");
    assert_kept(&context, &[r#""t.op"(%arg0) {a} : (i32) -> ()"#]);
}

#[test]
fn a_hook_for_another_signature_stands_down() {
    let add = extension(|stage| {
        assert!(!stage.add_syntax("t.op", BANG));
        assert!(!stage.add_syntax("t.gone", BANG));
    });
    let context = with_cpp_parser("%x %y?").context_with(add);
    assert_kept(&context, &[GENERIC]);
    let cause = "its hook stands down, being for `%x` and not for `%x %y?`";
    assert_refused(&context, "t.op *%arg0 : i32", &[cause, CURE]);
}

#[test]
fn a_directive_takes_strings_and_anchors_a_group() {
    let format =
        r#"(custom<Labelled>($a, "from")^)? (custom<Labelled>($b, "to")^) : (`on`)? attr-dict"#;
    let context = Dialect::new()
        .op("op", "%a?:i32 %b?:i32", format)
        .traits(&["OperandSegments"])
        .context_with(extension(|stage| stage.add_directive("t", LABELLED)));
    assert_kept(&context, &["t.op on", "t.op to %arg0", "t.op from %arg0 to %arg1"]);
}

#[test]
fn a_directive_refers_to_what_came_before() {
    let format = "$x `:` type($x) custom<Same>(ref(type($x)), type($y)) attr-dict";
    let add = extension(|stage| stage.add_directive("t", SAME));
    let context = Dialect::new().op("op", "%x =y", format).context_with(add);
    assert_kept(&context, &["%0 = t.op %arg2 : f32 same", r#"%0 = "t.op"(%arg2) : (f32) -> i1"#]);
}

#[test]
fn a_directive_for_other_arguments_stands_down() {
    let add = extension(|stage| stage.add_directive("t", SAME));
    let context = Dialect::new().op("op", "%x:i32", "custom<Same>($x) attr-dict").context_with(add);
    assert_kept(&context, &[GENERIC]);
    assert_refused(&context, "t.op same", &["the one for `ref type, type` stands down", CURE]);
}

#[test]
fn a_hook_infers_what_cpp_does() {
    let dialect = Dialect::new()
        .op("op", "%x =y", "$x attr-dict `:` type($x)")
        .tied(json!("DerivedInCpp"), &[0, 1]);
    let custom = "%0 = t.op %arg4 : tensor<4xf32>";
    let generic = r#"%0 = "t.op"(%arg4) : (tensor<4xf32>) -> f32"#;
    assert_kept(&dialect.context(), &[generic]);
    assert_refused(&dialect.context(), custom, &["needs a hook", CURE]);

    let hook =
        SyntaxHook::new("%x =y").infer(|_, known| Ok(vec![known.ty("x")?.element_or_self()]));
    let context = dialect.context_with(extension(move |it| assert!(it.add_syntax("t.op", hook))));
    assert_eq!(printed(&context, generic), custom);
    assert_kept(&context, &[&generic.replace("-> f32", "-> i1")]);
}
