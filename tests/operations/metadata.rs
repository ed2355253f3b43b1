//! The resources of other dialects and of tools, as operations move between modules.

use dialect_registry::ir::ResourceValue;
use dialect_registry::*;

use crate::toy::{self, find, parse};

/// A file in which `x.named` names the resource `w`, which is `value`, and `x.plain` names nothing.
fn file<'c>(context: &'c Context, value: &str) -> Module<'c> {
    let ops = r#""x.named"() {from = #x.blob<w>} : () -> ()  "x.plain"() : () -> ()"#;
    let groups = format!(
        r#"dialect_resources: {{x: {{w: "{value}"}}}}, external_resources: {{tool: {{k: "{value}"}}}}"#
    );
    parse(context, &format!("{ops} {{-# {groups} #-}}"))
}

/// The entries that `op` prints, which must read back.
fn entries(op: Op<'_, '_>) -> Vec<String> {
    let module = parse(op.context(), &op.to_string());
    let entries = module.metadata().iter().flat_map(|group| &group.entries);
    let describe = |(key, value): &(Vec<u8>, _)| match value {
        ResourceValue::String(text) => format!("{}={}", key.escape_ascii(), text.escape_ascii()),
        other => panic!("{other:?} is no string"),
    };
    entries.map(describe).collect()
}

/// A module with a copy of one operation of each file.
fn joined<'c>(context: &'c Context, parts: &[(&str, &str)]) -> Module<'c> {
    let mut module = Module::new(context).unwrap();
    for (value, name) in parts {
        let source = file(context, value);
        let copy = module
            .import(source.op(find(&source, name)).unwrap(), &mut Mapping::default())
            .unwrap();
        module.insert(InsertPoint::End(module.body().unwrap()), copy).unwrap();
    }
    module
}

#[test]
fn resources_go_with_copied_and_moved_operations() {
    let context = toy::context();
    let mut source = file(&context, "a");
    let named = find(&source, "x.named");
    let copy = source.duplicate(named).unwrap();
    assert_eq!(entries(source.op(copy).unwrap()), ["w=a", "k=a"]);
    assert_eq!(entries(source.op(named).unwrap().to_module().unwrap().root()), ["w=a", "k=a"]);
    assert_eq!(entries(joined(&context, &[("a", "x.named")]).root()), ["w=a", "k=a"]);

    let mut target = Module::new(&context).unwrap();
    let moved = target.absorb(&mut source).unwrap().op(named);
    assert!(entries(target.root()).is_empty());
    target.insert(InsertPoint::End(target.body().unwrap()), moved).unwrap();
    assert_eq!(entries(target.root()), ["w=a", "k=a"]);
}

#[test]
fn of_two_resources_with_one_key_the_one_that_is_named_keeps_it() {
    let context = toy::context();
    let entries = |parts| entries(joined(&context, parts).root());
    assert_eq!(entries(&[("a", "x.named"), ("a", "x.named")]), ["w=a", "k=a"]);
    assert_eq!(entries(&[("a", "x.named"), ("b", "x.plain")]), ["w=a", "w_1=b", "k=a", "k_1=b"]);
    assert_eq!(entries(&[("a", "x.plain"), ("b", "x.named")]), ["w_1=a", "w=b", "k=a", "k_1=b"]);
}

#[test]
fn one_name_for_two_resources_is_an_error_before_anything_is_written() {
    let context = toy::context();
    for parts in [
        &[("a", "x.named"), ("b", "x.named")][..],
        &[("a", "x.plain"), ("a", "x.named"), ("b", "x.named")],
    ] {
        let mut text = Vec::new();
        let error = joined(&context, parts)
            .root()
            .write_to(&mut text, &PrintOptions::default())
            .unwrap_err();
        assert!(
            error.to_string().contains("the resource 'w' of dialect 'x'") && text.is_empty(),
            "{error}"
        );
    }
}

#[test]
fn metadata_can_be_taken_away() {
    let context = toy::context();
    let mut module = file(&context, "a");
    module.set_metadata(module.root().id(), Vec::new()).unwrap();
    assert!(entries(module.root()).is_empty());
}
