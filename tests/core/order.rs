//! Each call ends as it would in a fresh context, whatever was asked before.

use dialect_registry::{Context, DialectRegistry, ErrorKind, Extension, Stage};

use crate::support::*;

fn registry<const N: usize>(extensions: [Extension; N]) -> DialectRegistry {
    let needing = |name, needs| Runs::default().dialect(name, needs);
    registry_of(
        [dialect("a"), dialect("b"), dialect("c"), needing("p", &["a"]), needing("q", &["b"])],
        extensions,
    )
}

/// Asks about each operation after each other one, and gives the answers if they always agree.
#[track_caller]
fn answers<const N: usize>(
    registry: &DialectRegistry,
    operations: [&str; N],
) -> [Result<bool, ErrorKind>; N] {
    operations.map(|operation| {
        let ask = |context: &Context| {
            context.is_registered_operation(operation).map_err(|error| error.kind())
        };
        let fresh = ask(&Context::with_registry(registry).unwrap());
        for (first, second) in
            operations.iter().flat_map(|first| operations.map(|second| (first, second)))
        {
            let context = Context::with_registry(registry).unwrap();
            let _ =
                (context.is_registered_operation(first), context.is_registered_operation(second));
            assert_eq!(ask(&context), fresh, "{operation} after {first} and {second}");
        }
        fresh
    })
}

#[test]
fn a_conflict_between_joint_extensions_spoils_only_the_dialect_that_it_is_on() {
    let conflicting =
        registry([Runs::default().cost_of("a.op", &["a", "b"]), takes(2, "a.op", &["a", "c"])]);
    assert_eq!(
        answers(&conflicting, ["a.op", "b.op", "c.op"]),
        [Err(ErrorKind::ConflictingModels), Ok(true), Ok(true)]
    );
    assert_error(
        Context::with_registry(&conflicting).unwrap().load_all(),
        ErrorKind::ConflictingModels,
        &["'a.op'"],
    );
}

#[test]
fn a_joint_extension_that_fails_spoils_only_the_questions_about_its_dialects() {
    let other = Err(ErrorKind::Other);
    assert_eq!(
        answers(&registry([failing(&["a", "b"])]), ["a.op", "b.op", "p.op", "q.op"]),
        [other, other, Ok(true), Ok(true)]
    );
    let unknown = Err(ErrorKind::UnknownDialect);
    assert_eq!(
        answers(&registry([loads("absent", &["a", "b"])]), ["a.op", "p.op", "q.op"]),
        [unknown, Ok(true), Ok(true)]
    );
}

#[test]
fn a_query_that_fails_publishes_nothing() {
    let context = Context::with_registry(&registry([failing(&["a", "b"])])).unwrap();
    assert_error(context.is_registered_operation("a.op"), ErrorKind::Other, &["`failing`"]);
    assert_eq!(loaded(&context), ["builtin"]);
}

#[test]
fn a_joint_extension_on_a_dialect_and_its_dependency_is_part_of_loading_it() {
    for is_loaded in [false, true] {
        let context = Context::with_registry(&registry([failing(&["a", "p"])])).unwrap();
        is_loaded.then(|| context.load_by_name("a").unwrap());
        assert_error(context.load_by_name("p"), ErrorKind::Other, &["`failing`"]);
    }
}

#[test]
fn a_joint_extension_runs_when_its_last_dialect_loads() {
    let runs = Runs::default();
    let context = Context::with_registry(&registry([
        runs.cost_of("a.op", &["a", "b"]),
        loads("c", &["a", "b"]),
    ]))
    .unwrap();
    context.load_by_name("a").unwrap();
    assert_eq!((runs.count(), context.pending_extensions().len()), (0, 2));
    context.load_by_name("q").unwrap();
    assert_eq!((runs.count(), context.pending_extensions().len()), (1, 0));
    assert_eq!(loaded(&context), ["a", "b", "builtin", "c", "q"]);
}

#[test]
fn a_key_may_be_nested_on_each_dialect() {
    let helpers = Extension::new(|stage: &mut Stage| {
        let namespace = stage.namespaces().next().unwrap().to_owned();
        let name = format!("{namespace}.debug");
        stage.add_extension(Extension::by_name("debug", [namespace], move |stage| {
            Ok(_ = stage.add_operation(name.clone()))
        }));
        Ok(())
    });
    let registry = registry([helpers]);
    assert_eq!(answers(&registry, ["a.debug", "b.debug", "p.debug"]), [Ok(true); 3]);
    let context = Context::with_registry(&registry).unwrap();
    context.load_all().unwrap();
    assert_eq!(
        context
            .loaded_operations()
            .unwrap()
            .iter()
            .filter(|name| name.as_str().ends_with(".debug"))
            .count(),
        6
    );
}

#[test]
fn an_extension_that_two_joint_ones_add_runs_once() {
    let runs = Runs::default();
    let adder = |other| {
        let runs = runs.clone();
        Extension::by_name(other, ["a", other], move |stage| {
            stage.add_extension(runs.cost_of("a.op", &["a"]));
            Ok(())
        })
    };
    let parent = Context::with_registry(&registry([adder("b"), adder("c")])).unwrap();
    for other in ["b", "c"] {
        let fork = parent.fork();
        ["a", other].iter().for_each(|name| _ = fork.load_by_name(name).unwrap());
        assert_eq!(runs.count(), 1);
        fork.add_extension(runs.cost_of("a.op", &["a"])).unwrap();
        assert_eq!((cycles(&fork, "a.op"), runs.count()), (Some(1), 1));
    }
}
