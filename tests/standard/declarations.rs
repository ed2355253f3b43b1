//! The parts of the declaration language that the bundled dialects do not reach.

use dialect_registry::define::*;
use dialect_registry::dialects::arith::Arith;
use dialect_registry::{
    Context, DialectDefinition, DialectRegistry, Extension, Stage, Traits, parse_module,
};

operations! {
    /// Groups of results.
    struct SplitOp("toy.split") {
        operand[optional] seed: INDEX;
        operand[variadic] inputs: ANY;
        result[variadic] left: ANY;
        result[optional] right: ANY_FLOAT;
    } with {
        format: "(`from` $seed^):(`unseeded`)? `[` $inputs `]` attr-dict-with-keyword `:` `(` type($inputs) `)`
                 `->` `(` type($left) `)` (`and` type($right)^)?",
    }

    /// All operands at once, and attributes of several kinds.
    struct CallOp("toy.call") {
        operand first: ANY;
        operand[variadic] rest: ANY;
        attribute target: attr::SymbolRef;
        attribute retries: attr::I32 = 1;
        attribute[optional] label: attr::Str;
        attribute[optional] strides: attr::DenseI64Array;
        result[variadic] outputs: ANY;
    } with {
        format: "$target (`retry` $retries^)? (`` $strides^)? ` ` `(` operands `)` $label attr-dict
                 `:` functional-type(operands, results)",
    }

    /// Regions that end in `toy.end`.
    struct ScopeOp("toy.scope") {
        region body: SINGLE_BLOCK;
        region cleanup: AT_MOST_ONE_BLOCK;
    } with {
        implicit_terminator: "toy.end",
        format: "$body (`finally` $cleanup^)? attr-dict",
    }

    /// Ends a scope.
    struct EndOp("toy.end") {} with { traits: Traits::TERMINATOR, parents: &["toy.scope"], format: "attr-dict" }

    /// Added to `arith` from outside.
    struct AbsOp("arith.abs") {
        operand input: SIGNLESS_INTEGER;
        result output: SIGNLESS_INTEGER;
    } with { types: &[AllSame], format: "$input attr-dict `:` type($input)" }
}

fn toy() -> Context {
    let context = Context::new();
    let toy = DialectDefinition::dynamic("toy", |toy| {
        define_all!(toy; SplitOp, CallOp, ScopeOp, EndOp);
        Ok(())
    });
    context.load_definition(&toy).unwrap();
    context
}

#[test]
fn formats_print_what_they_read() {
    let text = r#"module {
  %left = toy.split unseeded[] : () -> (index)
  %left_0:2, %right = toy.split from %left[%left, %left] attributes {a} : (index, index) -> (i1, i8) and f32
  toy.call @a::@b (%right) : (f32) -> ()
  %0:2 = toy.call @a retry -3[4, 1] (%right, %left_0#1) "second" : (f32, i8) -> (i1, i1)
  toy.scope {
  }
  toy.scope {
    toy.end {kept}
  } finally {
  }
}"#;
    let context = toy();
    let module = parse_module(&context, text).unwrap();
    assert_eq!(module.root().to_string().trim_end(), text);

    let splits: Vec<SplitOp> = module.root().children().filter_map(|op| op.cast()).collect();
    let sizes = |op: SplitOp| {
        (op.seed().is_some(), op.inputs().len(), op.left().len(), op.right().is_some())
    };
    assert_eq!((sizes(splits[0]), sizes(splits[1])), ((false, 0, 1, false), (true, 2, 2, true)));
    let calls = module.root().children().filter_map(|op| op.cast::<CallOp>());
    assert!(calls.map(|call| (call.retries(), call.rest().len())).eq([(1, 0), (-3, 1)]));
    let scopes = module.root().children().filter_map(|op| op.cast::<ScopeOp>());
    assert!(
        scopes
            .map(|scope| (scope.body().ops().count(), scope.cleanup().ops().count()))
            .eq([(1, 0), (1, 1)])
    );
}

#[test]
fn an_extension_can_add_a_declared_operation() {
    let registry = DialectRegistry::new();
    registry.insert::<Arith>().unwrap();
    registry.add_extension(Extension::new(|stage: &mut Stage, _: &Arith| {
        stage.define::<AbsOp>();
        Ok(())
    }));
    let context = Context::with_registry(&registry).unwrap();
    let module =
        parse_module(&context, "%a = arith.constant -1 : i8  %b = arith.abs %a : i8").unwrap();
    assert!(module.root().to_string().contains("%0 = arith.abs %c-1_i8 : i8"));
}

#[test]
fn a_malformed_format_says_what_is_wrong() {
    let parts = AbsOp::definition().parts();
    for (format, wanted) in [
        ("$inptu attr-dict", "no part called 'inptu' (did you mean 'input'?)"),
        ("$input `:` type($input)", "has no `attr-dict`"),
        ("attr-dict type($input) type($output)", "lacks `$input`"),
        ("$input attr-dict type($input)", "the type of 'output' is unknown"),
        ("$input $input", "named twice"),
        ("$output", "a result can only be named in `type(…)`"),
        ("$input `%`", "`%` is neither a keyword nor punctuation"),
        ("$input `to", "closing ` is missing"),
        ("(`a` $input)?", "needs an anchor"),
        ("(`a` $input^)?", "an anchor must be"),
        ("(`a`", "expected a literal"),
        ("custom<Missing>($input)", "none called 'Missing'"),
        ("$input attr_dict", "in its format after \"$input attr_dict\""),
    ] {
        let error =
            OpDefinition::new("toy.bad", parts).format(format).check().unwrap_err().to_string();
        assert!(
            error.contains("the definition of 'toy.bad' is malformed") && error.contains(wanted),
            "{error}"
        );
    }
}

#[test]
fn an_operation_with_a_malformed_declaration_is_refused_in_both_forms() {
    operations! {
        /// Its rule names a part that it lacks.
        struct BadOp("bad.op") {} with { types: &[Same(&["lost"])], format: "attr-dict" }
    }
    let context = Context::new();
    let bad = DialectDefinition::dynamic("bad", |bad| {
        bad.define::<BadOp>();
        Ok(())
    });
    context.load_definition(&bad).unwrap();
    for text in ["bad.op", r#""bad.op"() : () -> ()"#] {
        assert!(
            parse_module(&context, text).unwrap_err().message().contains("no part called 'lost'")
        );
    }
}
