//! The types and attributes of an imported dialect.

use dialect_registry::{Attribute, Context, Type};
use serde_json::{Value, json};

use crate::compose::{Dialect, flags};
use crate::{assert_kept, assert_mentions, assert_refused, printed};

fn number(name: &str) -> Value {
    json!({"name": name, "spelling": {"Number": "si64"}})
}

fn number_or_zero(name: &str) -> Value {
    json!({"name": name, "spelling": {"Number": "si64"}, "default": "0 : si64"})
}

fn context_with(list: &str, parameters: Value, format: &str) -> Context {
    Dialect::new().member(list, "it", parameters, format).op("op", "", "attr-dict").context()
}

fn holding(value: &str) -> String {
    format!("t.op {{a = {value}}}")
}

#[track_caller]
fn assert_all_kept(context: &Context, values: &[&str]) {
    values.iter().for_each(|value| assert_kept(context, &[&holding(value)]));
}

#[test]
fn the_fields_of_a_struct_come_in_any_order() {
    let parameters = json!([number("x"), number_or_zero("y")]);
    let context = context_with("attributes", parameters, "`<` struct(params) `>`");
    assert_all_kept(&context, &["#t.it<x = 1>", "#t.it<x = 1, y = -2>"]);
    assert_eq!(printed(&context, &holding("#t.it<y = 0, x = 1>")), holding("#t.it<x = 1>"));
    assert_refused(&context, &holding("#t.it<y = 1>"), &["the parameter 'x'"]);
    assert_refused(&context, &holding("#t.it<x = 1, x = 2>"), &["one of: y"]);
}

#[test]
fn an_optional_parameter_anchors_a_group() {
    let name = json!({"name": "name", "spelling": "String", "arity": "Optional", "default": "[]"});
    let context = context_with("types", json!([name]), "(`<` $name^ `>`)?");
    assert_all_kept(&context, &["!t.it", r#"!t.it<"">"#, r#"!t.it<"x">"#]);
}

#[test]
fn parameters_at_the_end_may_be_left_out() {
    let parameters = json!([number("x"), number_or_zero("y"), number_or_zero("z")]);
    let context = context_with("types", parameters, "`<` params `>`");
    assert_all_kept(&context, &["!t.it<1>", "!t.it<1, 2>", "!t.it<1, 0, 3>"]);
    assert_refused(&context, &holding("!t.it<1, >"), &["the parameter 'y'"]);
}

#[test]
fn a_list_has_any_length() {
    let list = json!({"name": "all", "spelling": "Type", "arity": "Variadic"});
    let context = context_with("types", json!([list]), "`<` `[` $all `]` `>`");
    assert_all_kept(&context, &["!t.it<[]>", "!t.it<[i1]>", "!t.it<[!t.it<[]>, f32]>"]);
}

#[test]
fn a_parameter_of_the_dialect_loses_its_name_unless_qualified() {
    let parameters = json!([
        {"name": "a", "spelling": {"Stripped": "t.mode"}},
        {"name": "b", "spelling": {"Stripped": "t.mode"}},
        {"name": "c", "spelling": {"StrippedType": "t.box"}},
    ]);
    let context = context_with("attributes", parameters, "`<` $a `,` qualified($b) `,` $c `>`");
    assert_all_kept(&context, &["#t.it<<up>, #t.mode<down>, <i8>>"]);
}

#[test]
fn an_attribute_without_brackets_is_written_inside_its_dialects() {
    let value = json!([{"name": "value", "spelling": {"Case": flags("|", false)}}]);
    let context = context_with("attributes", value, "$value");
    assert_all_kept(&context, &["#t<it a|c>", "#t<it none>"]);
}

#[test]
fn members_that_the_records_lack_are_kept_as_text() {
    let context = context_with("types", json!([]), "");
    assert_all_kept(&context, &["!t.it", "!t.other<(a) ? b>", "#t.other<1 x 2>"]);
    assert_kept(&context, &[r#""t.other"(%arg0) <{a}> : (i32) -> ()"#]);
}

#[test]
fn parameters_are_checked_when_one_is_built() {
    let context = context_with("types", json!([number("x")]), "`<` $x `>`");
    let build = |values: &[_]| Type::dialect(context.type_name("t.it"), values).unwrap_err();
    assert_mentions(build(&[]), &["has 1 parameters, not 0"]);
    assert_mentions(build(&[Attribute::unit(&context)]), &["'x' of 't.it' cannot be unit"]);
}
