//! Definitions built in code.

use dialect_registry::irdl::Variadicity::{Optional, Single, Variadic};
use dialect_registry::irdl::{
    self, Constraint, DialectSpec, OperationSpec, ParametricSpec, RegionSpec, Variable,
    VerifyOperation,
};
use dialect_registry::{
    Attribute, Context, Diagnostic, Fold, FoldResults, Folded, Model, Module, Op, OpHooks, Result,
    Traits,
};

use crate::{assert_mentions, fault, read};

fn toy(define: impl FnOnce(&mut OperationSpec)) -> DialectSpec {
    let (mut dialect, mut operation) = (DialectSpec::new("toy"), OperationSpec::new("op"));
    define(&mut operation);
    dialect.add_operation(operation);
    dialect
}

#[test]
fn code_and_text_give_the_same_dialect() {
    let mut built = toy(|op| {
        let any = op.constraint(Constraint::Any);
        let boxed = op.constraint(Constraint::Parametric("!toy.box".into(), vec![any]));
        op.operand("a", boxed, Variadic).result("b", any, Optional).attribute("c", any);
        op.region("d", RegionSpec { arguments: Some(vec![any]), blocks: Some(2) });
    });
    let mut boxed = ParametricSpec::new("box");
    let i32 = boxed.constraint(Constraint::Is("i32".into()));
    boxed.parameter("content", i32);
    built.add_type(boxed);

    let text = r#"irdl.dialect @toy {
        irdl.type @box { %0 = irdl.is i32 irdl.parameters(content: %0) }
        irdl.operation @op {
          %0 = irdl.any %1 = irdl.parametric @toy::@box<%0> %2 = irdl.region(%0) with size 2
          irdl.operands(a: variadic %1) irdl.results(b: optional %0) irdl.attributes {"c" = %0} irdl.regions(d: %2)
        }
    }"#;
    assert_eq!(built.build().unwrap(), read(text).unwrap()[0].build().unwrap());
}

#[test]
fn a_host_adds_traits_and_callbacks_to_what_it_read() {
    fn fold<'c>(op: Op<'_, 'c>, _: &[Option<Attribute<'c>>]) -> Result<FoldResults<'c>> {
        Ok(op.attribute("value").into_iter().map(Folded::Constant).collect())
    }
    let text = r#"irdl.dialect @toy { irdl.operation @end irdl.operation @constant {
        %0 = irdl.any %1 = irdl.any irdl.results(result: %0) irdl.attributes {"value" = %1}
    } }"#;
    let mut dialects = read(text).unwrap();
    dialects[0].operation_mut("end").unwrap().traits(Traits::TERMINATOR);
    let constant = dialects[0].operation_mut("constant").unwrap();
    constant.traits(Traits::CONSTANT_LIKE).attach::<dyn Fold>(fold).verify(|op| {
        let matches = op.attribute("value").unwrap().ty() == op.result_types().next();
        if matches { Ok(()) } else { Err(op.error("has another type than its value")) }
    });
    let context = Context::new();
    irdl::append(&context, dialects).unwrap();

    let module =
        Module::parse(&context, r#""toy.constant"() {value = 3 : i8} : () -> i8"#).unwrap();
    let value = module.root().children().next().unwrap().result(0).unwrap().constant().unwrap();
    assert_eq!(value.unwrap().as_i64(), Some(3));
    let faults = |text| fault(&context, text).unwrap();
    assert_mentions(
        faults(r#""toy.constant"() {value = 3} : () -> i8"#),
        &["has another type than its value"],
    );
    assert_mentions(faults(r#""toy.constant"() : () -> i8"#), &["is expected but not provided"]);
    assert_mentions(
        faults(r#""toy.end"() : () -> () "toy.end"() : () -> ()"#),
        &["must be the last operation"],
    );
}

#[test]
fn callbacks_are_part_of_the_identity() {
    let with_limit = |key: Option<&'static str>, limit: usize| {
        let rule = move |op: Op<'_, '_>| match op.discardable_attributes().len() <= limit {
            true => Ok(()),
            false => Err(Diagnostic::error("too many attributes")),
        };
        let model = key.map_or_else(
            || Model::new::<dyn VerifyOperation>(rule),
            |key| Model::keyed::<dyn VerifyOperation>(key, rule),
        );
        toy(|op| _ = op.attach_model(model)).build().unwrap()
    };
    assert_eq!(with_limit(Some("v1"), 1), with_limit(Some("v1"), 1));
    assert_ne!(with_limit(Some("v1"), 1), with_limit(Some("v2"), 2));
    assert_ne!(with_limit(None, 1), with_limit(None, 2));
    assert_ne!(with_limit(Some("v1"), 1), toy(|_| {}).build().unwrap());
}

#[test]
fn faults_in_a_built_definition_name_the_member() {
    let refused = |define: fn(&mut OperationSpec), message| {
        assert_mentions(
            irdl::append(&Context::new(), [toy(define)]).unwrap_err(),
            &["in operation 'toy.op'", message],
        );
    };
    refused(|op| _ = op.constraint(Constraint::AllOf(vec![Variable(0)])), "refers to itself");
    refused(
        |op| _ = op.constraint(Constraint::AnyOf(vec![Variable(7)])),
        "use only earlier constraints",
    );
    refused(|op| _ = op.constraint(Constraint::AllOf(vec![])), "at least one");
    refused(|op| _ = op.constraint(Constraint::Is("i3x".into())), "invalid constraint `is i3x`");
    refused(|op| _ = op.constraint(Constraint::Base("é.t".into())), "should start with");
    refused(|op| _ = op.operand("a", Variable(0), Single), "not one of this definition");
    refused(
        |op| _ = op.region("a", RegionSpec::default()).region("a", RegionSpec::default()),
        "used twice",
    );
    refused(
        |op| _ = op.verify(|_| Ok(())).verify(|op| Err(op.error("no"))),
        "two different models",
    );
    refused(|op| _ = op.attach::<dyn OpHooks>(Traits::TERMINATOR), "its constraints are its");

    assert_mentions(DialectSpec::new("a.b").build().unwrap_err(), &["invalid dialect name"]);
    let mut dependent = toy(|_| {});
    dependent.depends_on("absent");
    assert_mentions(
        irdl::append(&Context::new(), [dependent]).unwrap_err(),
        &["depends on 'absent'"],
    );
}

#[test]
fn a_value_that_needs_itself_is_an_error() {
    let with_parameter = |values: &[&str]| {
        let (mut dialect, mut ty) = (DialectSpec::new("toy"), ParametricSpec::new("t"));
        let values =
            values.iter().map(|&value| ty.constraint(Constraint::Is(value.into()))).collect();
        let either = ty.constraint(Constraint::AnyOf(values));
        ty.parameter("inner", either);
        dialect.add_type(ty);
        irdl::append(&Context::new(), [dialect])
    };
    with_parameter(&["i1", "!toy.t<i1>"]).unwrap();
    assert_mentions(with_parameter(&["!toy.t<i1>"]).unwrap_err(), &["refers to itself"]);
}
