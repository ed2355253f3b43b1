use dialect_registry::{
    Context, DialectBuilder, DialectDefinition, DialectRegistry, ErrorKind, Kind, Result, interface,
};

use crate::support::*;

#[track_caller]
fn assert_refused(declare: fn(&mut DialectBuilder), kind: ErrorKind, phrases: &[&str]) {
    let definition = DialectDefinition::dynamic("d", move |dialect| {
        declare(dialect);
        Ok(())
    });
    let context = context_of([definition, toy()], []);
    assert_error(context.load_by_name("d"), kind, phrases);
    assert_eq!(loaded(&context), ["builtin"]);
}

#[test]
fn a_namespace_is_not_empty_and_has_no_dot() {
    for namespace in ["", "a.b", "."] {
        let definition = DialectDefinition::dynamic(namespace, |_| Ok(()));
        assert_error(
            DialectRegistry::new().insert_definition(definition.clone()),
            ErrorKind::InvalidDeclaration,
            &["no dot"],
        );
        assert_error(
            Context::new().load_definition(&definition),
            ErrorKind::InvalidDeclaration,
            &["no dot"],
        );
    }
}

#[test]
fn members_are_named_after_their_dialect() {
    let invalid = ErrorKind::InvalidDeclaration;
    assert_refused(
        |d| _ = d.operation("other.op"),
        invalid,
        &["dialect 'd'", "'other.op'", "'d.NAME'"],
    );
    assert_refused(|d| _ = d.operation("dx.op"), invalid, &["'dx.op'"]);
    assert_refused(|d| _ = d.ty("d."), invalid, &["type 'd.'"]);
    assert_refused(|d| _ = d.attribute("d"), invalid, &["attribute 'd'"]);
}

#[test]
fn a_member_is_declared_once() {
    assert_refused(
        |d| (0..2).for_each(|_| _ = d.operation("d.op")),
        ErrorKind::InvalidDeclaration,
        &["'d.op' is declared twice"],
    );
}

#[test]
fn a_declaration_has_one_model_of_an_interface() {
    let conflict = ErrorKind::ConflictingModels;
    assert_refused(
        |d| _ = d.operation("d.op").attach::<dyn Cost>(Cheap).attach::<dyn Cost>(Takes(2)),
        conflict,
        &["Cheap", "Takes"],
    );
    assert_refused(
        |d| _ = d.attach::<dyn Cost>(Takes(1)).attach::<dyn Cost>(Takes(2)),
        conflict,
        &["dialect 'd'", "`Cost`"],
    );
}

#[test]
fn only_an_owner_attaches_to_other_dialects_and_only_to_its_dependencies() {
    struct Owned;
    interface!(Owned, owner = "d");
    let invalid = ErrorKind::InvalidDeclaration;
    assert_refused(
        |d| _ = d.on_dependency(Kind::Operation, "builtin.module").attach::<dyn Cost>(Cheap),
        invalid,
        &["does not own"],
    );
    assert_refused(
        |d| _ = d.on_dependency(Kind::Operation, "toy.add").attach::<Owned>(Owned),
        invalid,
        &["add 'toy' to its dependencies"],
    );
    #[cfg(feature = "ir")]
    assert_refused(
        |d| _ = d.on_dependency(Kind::Operation, "builtin.modul").attach::<Owned>(Owned),
        invalid,
        &["did you mean 'builtin.module'"],
    );
}

#[test]
fn a_dialect_says_which_unknown_members_it_allows() -> Result<()> {
    let context = Context::new();
    let open = context.load_definition(&DialectDefinition::dynamic("open", |open| {
        open.allow_unknown_types();
        Ok(())
    }))?;
    assert_eq!(
        (
            open.allows_unknown_operations(),
            open.allows_unknown_types(),
            open.allows_unknown_attributes()
        ),
        (false, true, false)
    );
    assert!(!context.type_name("open.anything").is_registered()?);
    Ok(())
}

#[test]
fn operations_types_and_attributes_have_separate_names() -> Result<()> {
    let context = context_of([toy()], []);
    assert!(
        context.type_name("toy.matrix").is_registered()?
            && context.attribute_name("toy.matrix").is_registered()?
    );
    for name in ["toy.matrix", "toy", "toy.", "", ".", "toy.add.more", "tøy.add"] {
        assert!(!context.is_registered_operation(name)?, "{name}");
    }
    Ok(())
}

#[test]
fn names_that_differ_in_one_byte_are_different_names() {
    let context = Context::new();
    for length in 0..70 {
        let base = "a".repeat(length);
        for position in 0..length {
            let other = format!("{}b{}", &base[..position], &base[position + 1..]);
            assert_eq!(
                (context.operation_name(&base).as_str(), context.operation_name(&other).as_str()),
                (&*base, &*other)
            );
        }
    }
}
