use std::sync::{Arc, Mutex};

use dialect_registry::{
    Builtin, Context, DialectDefinition, DialectRegistry, ErrorKind, Extension, Key, Result, Stage,
};

use crate::support::*;

#[test]
fn an_extension_equips_only_its_dialect_at_construction_or_on_a_later_append() {
    let runs = Runs::default();
    let context = context_of([dialect("a"), dialect("b")], [runs.cost_of("a.op", &["a"])]);
    assert_eq!(runs.count(), 0);
    assert_eq!((cycles(&context, "a.op"), cycles(&context, "b.op")), (Some(1), None));
    context.append_registry(&registry_of([], [runs.cost_of("b.op", &["b"])])).unwrap();
    assert_eq!((runs.count(), cycles(&context, "b.op")), (2, Some(1)));
}

#[test]
fn extensions_of_builtin_need_no_insert_or_load() {
    let extension = Extension::new(|stage: &mut Stage, _: &Builtin| {
        stage.add_type("builtin.own").attach::<dyn Cost>(Cheap);
        stage.load("toy");
        Ok(())
    });
    let context = context_of([toy()], [extension]);
    assert_eq!(loaded(&context), ["builtin", "toy"]);
    assert_eq!(context.type_name("builtin.own").has_interface::<dyn Cost>(), Ok(true));
    assert_eq!(Context::new().type_name("builtin.own").has_interface::<dyn Cost>(), Ok(false));
}

#[test]
fn an_extension_receives_its_dialects_typed_and_in_order() {
    let extension = Extension::new(|stage: &mut Stage, _: &Loops, toy: &Toy| {
        assert_eq!(stage.namespaces().collect::<Vec<_>>(), ["loops", "toy"]);
        stage.operation("loops.for").attach::<dyn Cost>(Takes(toy.version + 10));
        Ok(())
    });
    assert_eq!(
        cycles(&context_of([DialectDefinition::of::<Loops>()], [extension]), "loops.for"),
        Some(11)
    );
}

#[test]
fn a_typed_extension_refuses_an_impostor() {
    let context = context_of(
        [DialectDefinition::of::<Impostor>()],
        [Extension::new(|_: &mut Stage, _: &Toy| Ok(()))],
    );
    assert_error(context.load_by_name("toy"), ErrorKind::NamespaceClash, &["Toy", "Impostor"]);
}

#[test]
fn an_extension_that_requires_nothing_runs_once_for_each_dialect() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&seen);
    let every = Extension::new(move |stage: &mut Stage| {
        log.lock().unwrap().push(stage.namespaces().collect::<Vec<_>>().join("+"));
        Ok(())
    });
    let context = context_of([dialect("a"), dialect("b")], []);
    context.load_by_name("a").unwrap();
    (0..2).for_each(|_| context.append_registry(&registry_of([], [every.clone()])).unwrap());
    context.load_all().unwrap();
    assert_eq!(*seen.lock().unwrap(), ["a", "b", "builtin"]);
}

#[test]
fn appending_the_same_extensions_again_and_again_applies_them_once() {
    let runs = Runs::default();
    let make = || registry_of([toy()], [runs.cost_of("toy.add", &["toy"])]);
    let registry = make();
    let context = Context::with_registry(&registry).unwrap();
    on_threads(4, |thread| {
        for _ in 0..1000 {
            match thread {
                0 => context.append_registry(&registry).unwrap(),
                1 => context.append_registry(&make()).unwrap(),
                _ => assert_eq!(cycles(&context, "toy.add"), Some(1)),
            }
        }
    });
    assert_eq!((runs.count(), context.operation_name("toy.add").models().unwrap().len()), (1, 1));
}

#[test]
fn an_extension_may_add_extensions_and_each_runs_once() {
    let runs = Runs::default();
    let counted = runs.clone();
    let nested = move |number: usize| {
        let counted = counted.clone();
        Extension::by_name(format!("nested {number}"), ["a"], move |_| Ok(_ = counted.add()))
    };
    let adder = |key: &'static str| {
        let nested = nested.clone();
        Extension::by_name(key, ["a"], move |stage| {
            (0..100).for_each(|number| stage.add_extension(nested(number)));
            Ok(())
        })
    };
    let context = context_of([dialect("a")], [adder("first"), nested(0), adder("second")]);
    context.load_by_name("a").unwrap();
    context.append_registry(&registry_of([], [adder("third"), nested(1)])).unwrap();
    assert_eq!(runs.count(), 100);
}

#[test]
fn an_extension_that_adds_itself_for_ever_is_an_error() {
    // The captured value makes each one a new extension.
    fn endless(captured: String) -> Extension {
        Extension::new(move |stage: &mut Stage, _: &Toy| {
            stage.add_extension(endless(format!("{captured}.")));
            Ok(())
        })
    }
    assert_error(
        context_of([toy()], [endless(String::new())]).load::<Toy>(),
        ErrorKind::InvalidDeclaration,
        &["nested more than 64 deep"],
    );
}

#[test]
fn a_cycle_through_an_extension_ends_the_same_from_any_entry() {
    for entries in [&["a"][..], &["b"], &["a", "b"]] {
        let runs = Runs::default();
        let inner = runs.cost_of("b.op", &["b"]);
        let loads_a = Extension::by_name("loads a", ["b"], move |stage| {
            stage.load("a");
            stage.add_extension(inner.clone());
            Ok(())
        });
        let context = context_of([runs.dialect("a", &["b"]), runs.dialect("b", &[])], [loads_a]);
        on_threads(entries.len(), |thread| _ = context.load_by_name(entries[thread]).unwrap());
        assert_eq!(
            (loaded(&context), runs.count(), cycles(&context, "b.op")),
            (vec!["a", "b", "builtin"], 3, Some(1))
        );
    }
}

#[test]
fn an_extension_keyed_on_the_wrong_dialect_is_listed_and_then_refused() {
    let context =
        context_of([dialect("a"), dialect("b")], [Runs::default().cost_of("a.op", &["b"])]);
    context.load_by_name("a").unwrap();
    let pending = context.pending_extensions();
    assert_eq!(
        (pending.len(), &pending[0].key, &pending[0].waiting_for[..]),
        (1, &Key::from("cost of a.op"), &["b".to_owned()][..])
    );
    assert_error(
        context.load_by_name("b"),
        ErrorKind::InvalidDeclaration,
        &["`cost of a.op`", "make it require 'a'"],
    );
}

#[test]
fn an_extension_changes_only_what_it_may() {
    #[track_caller]
    fn assert_refused(change: fn(&mut Stage), phrase: &str) {
        let extension = |key: &'static str, change: fn(&mut Stage)| {
            Extension::by_name(key, ["toy"], move |stage| {
                change(stage);
                Ok(())
            })
        };
        let context = context_of(
            [toy()],
            [
                extension("adder", |stage| _ = stage.add_operation("toy.added")),
                extension("wrong", change),
            ],
        );
        assert_error(context.load::<Toy>(), ErrorKind::InvalidDeclaration, &["`wrong`", phrase]);
    }
    assert_refused(|stage| _ = stage.operation("toy.ad"), "did you mean 'toy.add'");
    assert_refused(|stage| _ = stage.operation("toy.added"), "declares no operation");
    assert_refused(|stage| _ = stage.add_operation("toy.add"), "already declares");
    assert_refused(
        |stage| _ = stage.add_operation("toy.added"),
        "added by both extension `adder` and",
    );
    assert_refused(|stage| _ = stage.add_type("other.type"), "require 'other'");
    assert_refused(|stage| _ = stage.dialect("builtin"), "require 'builtin'");
    assert_refused(
        |stage| stage.add_extension(Extension::by_name("inner", ["toy", "other"], |_| Ok(()))),
        "to the registry instead",
    );
    assert_refused(
        |stage| stage.add_extension(Extension::new(|_: &mut Stage| Ok(()))),
        "to the registry instead",
    );
}

#[test]
fn added_members_are_listed_and_have_interfaces() -> Result<()> {
    let context = context_of([toy()], []);
    assert!(!context.is_registered_operation("toy.div")?);
    let adder = Extension::new(|stage: &mut Stage, _: &Toy| {
        stage.add_operation("toy.div").attach::<dyn Cost>(Takes(20));
        stage.add_type("toy.div");
        stage.add_attribute("toy.flag");
        Ok(())
    });
    context.append_registry(&registry_of([], [adder]))?;
    let toy = context.load::<Toy>()?;
    assert_eq!(format!("{:?}", toy.operations()?), r#"["toy.add", "toy.div", "toy.mul"]"#);
    assert_eq!(format!("{:?}", toy.types()?), r#"["toy.div", "toy.matrix"]"#);
    assert_eq!(format!("{:?}", toy.attributes()?), r#"["toy.flag", "toy.matrix"]"#);
    assert_eq!(
        (cycles(&context, "toy.div"), context.type_name("toy.div").has_interface::<dyn Cost>()?),
        (Some(20), false)
    );
    Ok(())
}

#[test]
fn extensions_that_come_one_at_a_time_are_checked_against_all_the_earlier_ones() {
    struct Weight(usize);
    dialect_registry::interface!(Weight);

    let context = Context::new();
    let declare = |host: &mut dialect_registry::DialectBuilder| {
        (0..100).for_each(|number| _ = host.operation(format!("host.old{number}")));
        Ok(())
    };
    context.load_definition(&DialectDefinition::dynamic("host", declare)).unwrap();
    let append = |key: String, adds: usize, weighs: usize| {
        let registry = DialectRegistry::new();
        registry.add_extension(Extension::by_name(key, ["host"], move |stage| {
            stage.add_operation(format!("host.new{adds}"));
            stage.operation(&format!("host.old{weighs}")).attach::<Weight>(Weight(adds));
            Ok(())
        }));
        context.append_registry(&registry).map_err(|error| error.kind())
    };
    let weight = |number| {
        context.operation_name(&format!("host.old{number}")).interface::<Weight>().unwrap()
    };
    for number in 0..99 {
        assert!(
            weight(number).is_none()
                && !context.is_registered_operation(&format!("host.new{number}")).unwrap()
        );
        append(number.to_string(), number, number).unwrap();
        for earlier in 0..=number {
            assert_eq!(weight(earlier).unwrap().0, earlier);
            assert!(context.is_registered_operation(&format!("host.new{earlier}")).unwrap());
            assert_eq!(append(earlier.to_string(), 0, 0), Ok(()));
            assert_eq!(
                append(format!("name {number} {earlier}"), earlier, 99),
                Err(ErrorKind::InvalidDeclaration)
            );
            assert_eq!(
                append(format!("model {number} {earlier}"), 99, earlier),
                Err(ErrorKind::ConflictingModels)
            );
        }
    }
}
