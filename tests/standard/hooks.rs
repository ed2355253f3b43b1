//! What a dialect's author writes: setters, hooks that take views, and `|`.

use dialect_registry::define::*;
use dialect_registry::ir::NameHints;
use dialect_registry::*;

operations! {
    struct StepOp("toy.step") {
        operand input: I32;
        attribute amount as "stepAmount": attr::I64 = 1;
        attribute[optional] value: attr::Str;
        flag is_checked as "checked";
        result output: I32;
    } with {
        traits: Traits::COMMUTATIVE | dialect_registry::Traits::NO_TERMINATOR,
        effects: Effects::READ | Effects::WRITE,
        format: "$input attr-dict",
        verify: |step: StepOp| match step.amount() {
            ..0 => Err(step.op().error("goes backwards")),
            _ => Ok(()),
        },
        verify_regions: value_is_a_type,
        fold: |step: StepOp, operands| {
            let is_idle = step.amount() == 0 && operands[0].is_none();
            Ok(is_idle.then(|| step.input().into()).into_iter().collect())
        },
        name_results: name_by_amount,
    }

    struct PlainOp("toy.plain") {}

    struct UntypedOp("toy.untyped") {} with {
        verify: |op| Err(op.error(format_args!("has {} operands", op.num_operands()))),
    }
}

/// Returns an `Error`, and uses `?` on a `Diagnostic`.
fn value_is_a_type(step: StepOp<'_, '_>) -> Result<()> {
    let Some(text) = step.value() else { return Ok(()) };
    if text == "" {
        return Err(Error::new("an empty value"));
    }
    parse_type(text.context(), &*text.to_str_lossy())?;
    Ok(())
}

fn name_by_amount<'a, 'c>(step: StepOp<'a, 'c>, hints: &mut NameHints<'_, 'a, 'c>) {
    hints.value(step.output(), format_args!("by{}", step.amount()));
}

fn toy() -> Context {
    let registry = DialectRegistry::new();
    let initialize = |toy: &mut DialectBuilder| {
        define_all!(toy; StepOp, PlainOp, UntypedOp);
        Ok(())
    };
    registry.insert_dynamic("toy", initialize).unwrap();
    Context::with_registry(&registry).unwrap()
}

fn stepping<'c>(context: &'c Context, attributes: &str) -> Result<Module<'c>, Diagnostic> {
    let input = "%x = unrealized_conversion_cast to i32";
    parse_module(context, &format!("{input}\n%y = toy.step %x {{{attributes}}}"))
}

#[test]
fn each_optional_attribute_has_a_setter() -> Result<()> {
    let context = toy();
    let mut module = stepping(&context, "")?;
    let last = module.root().children().last().unwrap();
    let (x, last) = (last.operand(0).unwrap().id(), last.id());
    let b = &mut module.builder_before(last)?;
    let name = StringAttr::new(&context, "i8");
    let all = StepOp::build(b, x).amount(7).with_value(name).is_checked(true).finish()?;
    let expected = r#"%by7 = toy.step %0 {checked, stepAmount = 7 : i64, value = "i8"}"#;
    assert_eq!(b.op(all)?.to_string(), expected);

    let cleared = StepOp::build(b, x).is_checked(true).amount(2).is_checked(false);
    let cleared = Draft::from(cleared).finish()?;
    assert_eq!(b.op(cleared)?.to_string(), "%by2 = toy.step %0 {stepAmount = 2 : i64}");
    let plain: Draft = PlainOp::build(b);
    plain.finish().map(drop)
}

#[test]
fn hooks_take_the_view_or_the_operation_and_return_either_error() {
    let context = toy();
    let error = |attributes| stepping(&context, attributes).unwrap_err();
    assert_eq!(error("stepAmount = -1").message(), "'toy.step' op goes backwards");
    let placed = error("value = \"\"");
    assert_eq!((placed.message(), placed.position().unwrap().line), ("an empty value", 2));
    assert_eq!(error("value = \"?\"").message(), parse_type(&context, "?").unwrap_err().message());
    let untyped = parse_module(&context, r#""toy.untyped"() : () -> ()"#).unwrap_err();
    assert_eq!(untyped.message(), "'toy.untyped' op has 0 operands");
}

#[test]
fn a_fold_reads_its_view_and_keys_combine_with_a_bar() -> Result<()> {
    let context = toy();
    for (attributes, folds) in [("stepAmount = 0", true), ("", false)] {
        let module = stepping(&context, attributes)?;
        let step = module.root().children().last().unwrap();
        assert_eq!(
            step.fold(&[None])?.first().copied(),
            step.operand(0).filter(|_| folds).map(Folded::from)
        );
        assert!(step.has_trait(Traits::COMMUTATIVE) && step.has_trait(Traits::NO_TERMINATOR));
        assert_eq!(step.effects()?, Effects::READ | Effects::WRITE);
    }
    Ok(())
}

#[test]
fn a_diagnostic_that_passes_through_an_error_loses_nothing() {
    let stale = Module::new(&toy()).map(|module| module.root().id()).unwrap();
    let cause = Module::new(&toy()).unwrap().op(stale).map(drop).unwrap_err();
    let whole =
        Diagnostic::from(cause).at(ir::Position::new("a", 1, 2)).with_note(Diagnostic::note("so"));
    let error = Error::from(whole.clone());
    assert_eq!((error.kind(), error.to_string()), (ErrorKind::NotInModule, whole.to_string()));
    let back = Diagnostic::from(error);
    assert_eq!((back.position(), back.notes().len()), (whole.position(), 1));
}
