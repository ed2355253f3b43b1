//! Formats, properties and inferred results of operations that are described at run time.

use std::sync::Arc;

use dialect_registry::define::OpDefinition;
use dialect_registry::irdl::Variadicity::{Optional, Single, Variadic};
use dialect_registry::irdl::{self, Constraint, DialectSpec, OperationSpec, Predicate, RegionSpec};
use dialect_registry::{Context, Diagnostic, InsertPoint, Location, Module, Traits, Type};

use crate::{assert_mentions, fault, read};

const TOY: &str = r##"irdl.dialect @toy {
    irdl.type @box { %0 = irdl.base "!builtin.integer" irdl.parameters(content: %0) }
    irdl.operation @add {
      %0 = irdl.any
      irdl.operands(lhs: %0, rhs: %0) irdl.results(sum: %0)
    }
    irdl.operation @wrap {
      %0 = irdl.any %1 = irdl.parametric @toy::@box<%0>
      irdl.operands(content: %0) irdl.results(box: %1)
    }
    irdl.operation @open {
      %0 = irdl.any %1 = irdl.parametric @toy::@box<%0> %2 = irdl.all_of(%1) %3 = irdl.is i1
      irdl.operands(box: %2) irdl.results(content: %0, was_full: %3)
    }
    irdl.operation @zero {
      %0 = irdl.any
      irdl.attributes {"of" = %0} irdl.results(value: %0)
    }
    irdl.operation @either {
      %0 = irdl.is i1 %1 = irdl.is i8 %2 = irdl.any_of(%0, %1)
      irdl.results(value: %2)
    }
}"##;

const VALUES: &str = "%0 = unrealized_conversion_cast to i8 %1 = unrealized_conversion_cast to f32";

fn toy(formats: &[(&str, &str)]) -> DialectSpec {
    let mut toy = read(TOY).unwrap().remove(0);
    for &(name, format) in formats {
        toy.operation_mut(name).unwrap().format(format);
    }
    toy
}

fn with_operation(define: impl FnOnce(&mut OperationSpec)) -> Result<Context, Diagnostic> {
    let (context, mut toy, mut operation) = (Context::new(), toy(&[]), OperationSpec::new("op"));
    define(&mut operation);
    toy.add_operation(operation);
    irdl::append(&context, [toy]).map(|()| context)
}

/// Both texts give the same operations, which print as `custom`.
#[track_caller]
fn assert_forms(context: &Context, custom: &str, generic: &str) {
    let print =
        |text| Module::parse(context, &format!("{VALUES} {text}")).unwrap().root().to_string();
    let printed = print(custom);
    assert_eq!(printed, print(generic));
    assert_mentions(printed, &[&format!("  {custom}\n")]);
}

#[test]
fn a_format_leaves_out_the_types_that_the_constraints_settle() {
    let context = Context::new();
    let formats = [
        ("add", "$lhs `,` $rhs attr-dict `:` type($sum)"),
        ("wrap", "$content attr-dict `:` type($content)"),
        ("open", "$box attr-dict `:` type($box)"),
        ("zero", "$of attr-dict"),
    ];
    irdl::append(&context, [toy(&formats)]).unwrap();
    assert_forms(
        &context,
        "%2 = toy.add %0, %0 {note} : i8",
        r#"%2 = "toy.add"(%0, %0) {note} : (i8, i8) -> i8"#,
    );
    assert_forms(
        &context,
        "%2 = toy.wrap %0 : i8\n  %content, %was_full = toy.open %2 : !toy.box<i8>",
        r#"%2 = "toy.wrap"(%0) : (i8) -> !toy.box<i8>
           %3:2 = "toy.open"(%2) : (!toy.box<i8>) -> (i8, i1)"#,
    );
    assert_forms(&context, "%2 = toy.zero f32", r#"%2 = "toy.zero"() <{of = f32}> : () -> f32"#);

    for (text, cause) in [
        ("toy.open %0 : i8", "type of 'content': expected an instance of '!toy.box' but got 'i8'"),
        ("toy.wrap %1 : f32", "cannot infer the type of 'box'"),
        ("toy.zero 3", "expected a type but got '3 : i64'"),
        (r#""toy.add"(%0, %0) : (i8, i8) -> f32"#, "expected 'i8' but got 'f32'"),
    ] {
        assert_mentions(fault(&context, &format!("{VALUES} {text}")).unwrap(), &[cause]);
    }
}

#[test]
fn a_format_has_groups_flags_symbols_and_regions() {
    let context = with_operation(|op| {
        let [byte, unit] = ["i8", "unit"].map(|text| op.constraint(Constraint::Is(text.into())));
        let [name, label] = [(); 2].map(|()| op.constraint(Constraint::Base("#builtin.string".into())));
        op.operand("first", byte, Optional).operand("rest", byte, Variadic);
        op.attribute("sym_name", name).property("label", label, Optional);
        op.property("fast", unit, Optional).region("body", RegionSpec::default());
        op.traits(Traits::SYMBOL).format(
            "$sym_name (`fast` $fast^)? (`from` $first^)? `[` $rest `]` (`as` $label^)? $body attr-dict",
        );
    })
    .unwrap();
    assert_forms(
        &context,
        "toy.op @a fast from %0[%0, %0] as \"x\" {\n  }",
        r#""toy.op"(%0, %0, %0) <{fast, label = "x", operandSegmentSizes = array<i32: 1, 2>, sym_name = "a"}>
           ({}) : (i8, i8, i8) -> ()"#,
    );
    assert_forms(&context, "toy.op @a[] {\n  }", r#""toy.op"() ({}) {sym_name = "a"} : () -> ()"#);
}

#[test]
fn properties_are_kept_apart_and_verified() {
    let context = with_operation(|op| {
        let [size, step] =
            [(); 2].map(|()| op.constraint(Constraint::Base("#builtin.integer".into())));
        op.property("size", size, Single).property("step", step, Optional);
    })
    .unwrap();
    assert_forms(
        &context,
        r#""toy.op"() <{size = 4 : i64}> {note} : () -> ()"#,
        r#""toy.op"() {note, size = 4} : () -> ()"#,
    );
    let refusal =
        |properties| fault(&context, &format!(r#""toy.op"() <{{{properties}}}> : () -> ()"#));
    assert_mentions(refusal("step = 1").unwrap(), &["\"size\" is expected but not provided"]);
    assert_mentions(refusal("size = 1, step = \"far\"").unwrap(), &["builtin.integer"]);
    // Its neighbours in the dialect still have none.
    let zero = r#""toy.zero"() <{of = i8}> : () -> i8"#;
    assert_mentions(fault(&context, zero).unwrap(), &["don't support properties"]);
}

#[test]
fn a_builder_infers_results_and_states_segment_sizes() {
    let context = with_operation(|op| {
        let any = op.constraint(Constraint::Any);
        let boxed = op.constraint(Constraint::Parametric("!toy.box".into(), vec![any]));
        op.operand("a", any, Variadic).operand("b", any, Single).operand("c", any, Optional);
        op.result("box", boxed, Single);
    })
    .unwrap();
    let definition =
        |name| context.operation_name(name).interface::<OpDefinition>().unwrap().unwrap();
    let mut module = Module::parse(&context, VALUES).unwrap();
    let byte = module.root().children().next().unwrap().result(0).unwrap().id();
    let end = InsertPoint::End(module.root().region(0).unwrap().entry().unwrap().id());
    let mut builder = module.builder(end, Location::unknown(&context));

    let draft = definition("toy.op").draft(&mut builder);
    draft.operands(&[byte, byte]).operands(&[byte]).operands(&[]).finish().unwrap();
    let either = definition("toy.either");
    assert_mentions(either.draft(&mut builder).finish().unwrap_err(), &["cannot be inferred"]);
    either.draft(&mut builder).results(&[Type::i1(&context)]).finish().unwrap();

    let printed = module.root().to_string();
    assert_mentions(
        &printed,
        &["{operandSegmentSizes = array<i32: 2, 1, 0>} : (i8, i8, i8) -> !toy.box<i8>"],
    );
    assert_eq!(fault(&context, &printed), None);
}

#[test]
fn a_malformed_description_is_refused_when_it_is_registered() {
    let nest = "(".repeat(1_000_000);
    for (format, cause) in [
        ("$inptu attr-dict", "(did you mean 'input'?), in its format after \"$inptu\""),
        ("$input attr-dict", "add `type($input)` to its format"),
        ("$input `é", "a closing ` is missing"),
        ("custom<Mine>($input)", "none called 'Mine'"),
        (&nest, "nest at most 16 deep"),
    ] {
        let refusal = with_operation(|op| {
            let any = op.constraint(Constraint::Any);
            op.operand("input", any, Single).format(format);
        });
        assert_mentions(refusal.err().unwrap(), &["'toy.op'", cause]);
    }
    let refusal = with_operation(|op| {
        let any = op.constraint(Constraint::Any);
        op.property("sizes", any, Variadic);
    });
    assert_mentions(refusal.err().unwrap(), &["'toy.op'", "make it one array attribute"]);
}

#[test]
fn random_formats_are_refused_or_print_what_they_read() {
    let pieces = [
        "$a",
        "$b",
        "$c",
        "$p",
        "$f",
        "$r",
        "type($a)",
        "type($b)",
        "type($z)",
        "type(operands)",
        "type(results)",
        "operands",
        "functional-type($a, $z)",
        "`x`",
        "`,`",
        "``",
        "`\\n`",
        "(",
        ")?",
        "^",
        "):(",
        "($b^)?",
        "(`y` $f^)?",
        "($r^)?",
        "($p^):(`n`)?",
    ];
    let generic = r#"%2 = "toy.op"(%0, %0) <{f, operandSegmentSizes = array<i32: 1, 0, 1>}> ({}) : (i8, i8) -> i8"#;
    let (mut rng, mut accepted) = (fastrand::Rng::with_seed(0), 0);
    for _ in 0..500 {
        let mut chosen = vec!["$a", "$b", "$c", "$r", "attr-dict"];
        for _ in 0..rng.usize(..4) {
            let at = rng.usize(..chosen.len());
            chosen.splice(at..at + rng.usize(..2), rng.choice(pieces));
        }
        rng.shuffle(&mut chosen);
        let Ok(context) = with_operation(|op| {
            let [byte, unit] =
                ["i8", "unit"].map(|text| op.constraint(Constraint::Is(text.into())));
            let any = op.constraint(Constraint::Any);
            op.operand("a", byte, Single).operand("b", byte, Optional).operand("c", byte, Variadic);
            op.result("z", byte, Single).property("p", any, Optional).property("f", unit, Optional);
            op.region("r", RegionSpec::default()).format(chosen.join(" "));
        }) else {
            continue;
        };
        accepted += 1;
        let printed =
            Module::parse(&context, &format!("{VALUES} {generic}")).unwrap().root().to_string();
        assert_eq!(Module::parse(&context, &printed).unwrap().root().to_string(), printed);
    }
    assert!((100..400).contains(&accepted), "{accepted}");
}

#[test]
fn a_format_is_part_of_the_identity() {
    let with = |format| toy(&[("zero", format)]).build().unwrap();
    assert_eq!(with("$of attr-dict"), with("$of attr-dict"));
    assert_ne!(with("$of attr-dict"), with("`of` $of attr-dict"));
}

#[test]
fn a_description_is_freed_with_its_context() {
    let witness = Arc::new(());
    let held = Arc::clone(&witness);
    let context = with_operation(|op| {
        let test = Predicate::new(move |_| Arc::strong_count(&held) > 1);
        let any = op.constraint(Constraint::Predicate(test));
        op.operand("a", any, Single).result("b", any, Single).format("$a attr-dict `:` type($a)");
    })
    .unwrap();
    assert_eq!(fault(&context, &format!("{VALUES} toy.op %0 : i8")), None);
    drop(context);
    assert_eq!(Arc::strong_count(&witness), 1);
}
