//! Definitions that are refused, and where the error points.

use dialect_registry::Context;
use dialect_registry::irdl::{self, Predicate, Reader};

use crate::{assert_mentions, context_with, fault, load};

/// Loads a dialect with this body, in which the error must be on the line that starts with `>`.
#[track_caller]
fn refused(body: &str, message: &str) {
    let text = format!("irdl.dialect @d {{\n{body}\n}}");
    let line = text.lines().position(|line| line.starts_with('>')).unwrap() + 1;
    let context = Context::new();
    let error = load(&context, &text.replace("\n>", "\n")).unwrap_err();
    assert_mentions(error.message(), &[message]);
    assert_eq!(error.position().map(|position| position.line as usize), Some(line), "{error}");
    assert_eq!(context.available_dialects(), ["builtin"]);
}

#[test]
fn empty_names_are_refused() {
    refused(r#">irdl.type @"""#, "name of type is empty");
    refused(r#">irdl.type @"!""#, "name of type is empty");
    refused(r#">irdl.attribute @"""#, "name of attribute is empty");
    refused(r#">irdl.operation @o { %0 = irdl.any irdl.attributes {"" = %0} }"#, "is empty");
}

#[test]
fn repeated_names_are_refused() {
    refused(
        "irdl.type @t { %0 = irdl.base @d::@t irdl.parameters(a: %0) }\n>irdl.type @t",
        "redefinition of symbol",
    );
    refused("irdl.type @t\n>irdl.type @\"!t\"", "redefinition of the type named 't'");
    refused(
        r#">irdl.operation @o { %0 = irdl.any irdl.attributes {"a" = %0, "a" = %0} }"#,
        "used twice",
    );
}

#[test]
fn dangling_references_are_refused() {
    refused("irdl.type @t {\n>%0 = irdl.base @d::@u }", "symbol '@d::@u' not found");
    refused(
        "irdl.type @t {\n>%0 = irdl.base \"!builtin.intger\" }",
        "(did you mean 'builtin.integer'?)",
    );
    refused(
        "irdl.type @t {\n>%0 = irdl.base \"!builtin.string\" }",
        "(did you mean '#builtin.string'?)",
    );
    refused("irdl.type @t {\n>%0 = irdl.base \"#d.t\" }", "no registered attribute with name #d.t");
    refused("irdl.type @t {\n>%0 = irdl.base \"!other.t\" }", "register the dialect 'other' first");
    refused("irdl.type @t {\n>%0 = irdl.base \"!\" }", "has no namespace");
    refused(
        "%0 = irdl.c_pred \"x\"\nirdl.type @t {\n>irdl.parameters(a: %0) }",
        "of the same definition",
    );
}

#[test]
fn a_constraint_that_refers_to_itself_is_refused() {
    refused("irdl.type @t {\n>%0 = irdl.all_of(%0) }", "does not dominate");
    refused(
        "irdl.type @t {\n>%0 = irdl.any_of(%1)\n%1 = irdl.parametric @d::@t<%0> }",
        "does not dominate",
    );
}

#[test]
fn overlapping_alternatives_are_refused() {
    let message = "any_of constraints are not in the correct form";
    refused("irdl.type @t { %0 = irdl.any %1 = irdl.all_of(%0)\n>%2 = irdl.any_of(%1) }", message);
    let twice = "%0 = irdl.parametric @d::@t<> %1 = irdl.any_of(%0) %2 = irdl.parametric @d::@t<>";
    refused(&format!("irdl.type @t {{ {twice}\n>%3 = irdl.any_of(%1, %2) }}"), message);
}

#[test]
fn any_of_two_bases_loads() {
    let context = context_with(
        r#"irdl.dialect @d { irdl.operation @o {
             %0 = irdl.base "!builtin.integer" %1 = irdl.base "!builtin.vector" %2 = irdl.any_of(%0, %1)
             irdl.results(value: %2)
           } }"#,
    );
    let accepted = ["i3", "vector<2xf32>", "f32"]
        .map(|ty| fault(&context, &format!(r#""d.o"() : () -> {ty}"#)).is_none());
    assert_eq!(accepted, [true, true, false]);
}

#[test]
fn cpp_is_refused_unless_supplied_or_skipped() {
    refused("irdl.type @t {\n>%0 = irdl.c_pred \"isFloat\" }", "holds C++");

    let text = r#"irdl.dialect @d { irdl.operation @o {
        %0 = irdl.c_pred "isIndex" %1 = irdl.c_pred "isFancy" irdl.results(a: %0, b: %1)
    } }"#;
    let (context, mut reader) = (Context::new(), Reader::new());
    reader.predicate("isIndex", Predicate::new(|value| value.to_string() == "index"));
    assert_mentions(reader.parse(&context, text).unwrap_err(), &["holds C++"]);
    irdl::append(&context, reader.skip_predicates(true).parse(&context, text).unwrap()).unwrap();
    irdl::append(&context, reader.parse(&context, text).unwrap()).unwrap();
    assert_eq!(fault(&context, r#""d.o"() : () -> (index, f32)"#), None);
    assert_eq!(
        fault(&context, r#""d.o"() : () -> (i1, f32)"#).unwrap(),
        "'i1' does not satisfy the constraint"
    );
}

#[test]
fn names_from_tablegen_are_accepted_along_with_skipping() {
    let (context, text) =
        (Context::new(), r#"irdl.dialect @d { irdl.operation @"bool.constant" }"#);
    assert!(Reader::new().parse(&context, text).is_err());
    irdl::append(&context, Reader::new().skip_predicates(true).parse(&context, text).unwrap())
        .unwrap();
    assert!(context.is_registered_operation("d.bool.constant").unwrap());
}

#[test]
fn a_value_that_aliases_make_huge_is_refused() {
    let aliases: String = (0..40).map(|n| format!("#a{} = [#a{n}, #a{n}]\n", n + 1)).collect();
    let text =
        format!("#a0 = 1 {aliases} irdl.dialect @d {{ irdl.type @t {{ %0 = irdl.is #a40 }} }}");
    assert_mentions(load(&Context::new(), &text).unwrap_err(), &["more than 64 KiB"]);
}
