//! An append takes nothing away, and a refused one leaves nothing behind.

use std::sync::{Arc, Barrier};

use dialect_registry::{
    Context, Dependency, DialectDefinition, DialectRegistry, ErrorKind, Extension, Kind, Model,
    Result, interface,
};

use crate::support::*;

/// Appends to a context with `a`, `b` and `c`, whichever are loaded, and expects the same refusal.
#[track_caller]
fn assert_refused(earlier: &[Extension], plugin: &DialectRegistry, kind: ErrorKind, phrase: &str) {
    let registry = registry_of(["a", "b", "c"].map(dialect), []);
    earlier.iter().for_each(|extension| _ = registry.add_extension(extension.clone()));
    let answers =
        |context: &Context| ["a.op", "b.op", "c.op"].map(|operation| cycles(context, operation));
    for preloaded in [&[][..], &["a"], &["b"], &["a", "b", "c"]] {
        let context = Context::with_registry(&registry).unwrap();
        preloaded.iter().for_each(|name| _ = context.load_by_name(name).unwrap());
        let before = format!(
            "{context:?} {:?} {:?}",
            context.available_dialects(),
            context.pending_extensions()
        );
        assert_error(context.append_registry(plugin), kind, &[phrase]);
        assert_eq!(
            format!(
                "{context:?} {:?} {:?}",
                context.available_dialects(),
                context.pending_extensions()
            ),
            before
        );
        let fresh = answers(&Context::with_registry(&registry).unwrap());
        assert_eq!((answers(&context.fork()), answers(&context)), (fresh, fresh));
    }
}

#[test]
fn a_faulty_extension_on_an_earlier_dialect_is_refused() {
    let typo = || takes(1, "a.typo", &["plug", "a"]);
    assert_refused(
        &[],
        &registry_of([dialect("plug")], [typo()]),
        ErrorKind::InvalidDeclaration,
        "'a.typo'",
    );
    assert_refused(
        &[typo()],
        &registry_of([dialect("plug")], []),
        ErrorKind::InvalidDeclaration,
        "'a.typo'",
    );
    for requires in [&["a"][..], &["a", "b"], &[]] {
        assert_refused(&[], &registry_of([], [failing(requires)]), ErrorKind::Other, "`failing`");
    }
    let adds_failing = Extension::by_name("adds", ["plug", "a"], |stage| {
        stage.add_extension(failing(&["a"]));
        Ok(())
    });
    assert_refused(
        &[],
        &registry_of([dialect("plug")], [adds_failing]),
        ErrorKind::Other,
        "`failing`",
    );
}

#[test]
fn an_append_that_makes_an_earlier_dialect_need_what_cannot_load_is_refused() {
    let idle = || Extension::by_name("idle", ["a", "plug"], |_| Ok(()));
    assert_refused(
        &[],
        &registry_of([], [loads("absent", &["a"])]),
        ErrorKind::UnknownDialect,
        "'absent'",
    );
    assert_refused(
        &[],
        &registry_of([broken("plug")], [loads("plug", &["a"])]),
        ErrorKind::Other,
        "broken",
    );
    assert_refused(
        &[],
        &registry_of([dialect("plug")], [idle(), failing(&["plug"])]),
        ErrorKind::Other,
        "`failing`",
    );
    let needy = Runs::default().dialect("plug", &["absent"]);
    assert_refused(&[idle()], &registry_of([needy], []), ErrorKind::UnknownDialect, "'absent'");
}

#[test]
fn an_append_that_conflicts_with_anything_registered_is_refused() {
    let conflict = ErrorKind::ConflictingModels;
    let cheap = |requires| Runs::default().cost_of("a.op", requires);
    for (earlier, late) in [
        (&["a"][..], &["a"][..]),
        (&["a", "b"], &["a"]),
        (&["a"], &["c", "a"]),
        (&["a", "b"], &["a", "c"]),
    ] {
        assert_refused(
            &[cheap(earlier)],
            &registry_of([], [takes(2, "a.op", late)]),
            conflict,
            "'a.op'",
        );
    }
    assert_refused(
        &[],
        &registry_of([], [cheap(&["a"]), takes(2, "a.op", &["a"])]),
        conflict,
        "'a.op'",
    );
    let adds = |key: &'static str| {
        Extension::by_name(key, ["a"], |stage| Ok(_ = stage.add_operation("a.new")))
    };
    assert_refused(
        &[adds("first")],
        &registry_of([], [adds("second")]),
        ErrorKind::InvalidDeclaration,
        "by both",
    );
}

#[test]
fn the_second_of_two_conflicting_hooks_is_refused_before_their_dialect_loads() -> Result<()> {
    let context = context_of([toy()], []);
    let append = |model| {
        let plugin = DialectRegistry::new();
        plugin.add_hook("toy", model);
        context.append_registry(&plugin)
    };
    append(Model::new::<dyn Cost>(Takes(3)))?;
    assert_error(
        append(Model::new::<dyn Cost>(Cheap)),
        ErrorKind::ConflictingModels,
        &["dialect 'toy'"],
    );
    assert_eq!(loaded(&context), ["builtin"]);
    assert_eq!(context.load::<Toy>()?.interface::<dyn Cost>()?.map(Cost::cycles), Some(3));
    Ok(())
}

#[test]
fn a_promise_for_an_earlier_dialect_must_come_with_its_model() {
    let promises = || {
        Extension::by_name("promises", ["a"], |stage| {
            Ok(_ = stage.operation("a.op").promise::<dyn Cost>())
        })
    };
    assert_refused(&[], &registry_of([], [promises()]), ErrorKind::OpenPromise, "nothing keeps");
    let context = context_of([dialect("a")], []);
    context.append_registry(&registry_of([], [promises(), takes(2, "a.op", &["a"])])).unwrap();
    assert_eq!(cycles(&context, "a.op"), Some(2));
}

#[test]
fn an_append_answers_to_the_owners_of_interfaces() {
    struct Owned(u32);
    interface!(Owned, owner = "owner");
    let owner = DialectDefinition::new("owner", "owner", vec![Dependency::named("a")], |owner| {
        Ok(_ = owner.on_dependency(Kind::Operation, "a.op").attach::<Owned>(Owned(1)))
    });
    let context = context_of([dialect("a"), owner], []);
    let rival = Extension::by_name("rival", ["a"], |stage| {
        Ok(_ = stage.operation("a.op").attach::<Owned>(Owned(2)))
    });
    assert_error(
        context.add_extension(rival),
        ErrorKind::ConflictingModels,
        &["dialect 'owner'", "`rival`"],
    );
    let promise = Extension::by_name("promise", ["a"], |stage| {
        Ok(_ = stage.operation("a.op").promise::<Owned>())
    });
    assert_eq!(context.add_extension(promise), Ok(true));
    assert_eq!(context.operation_name("a.op").interface::<Owned>().unwrap().unwrap().0, 1);
}

#[test]
fn an_append_runs_only_what_touches_earlier_dialects_and_loads_none_of_it() {
    let (earlier, own) = (Runs::default(), Runs::default());
    let context = context_of([earlier.dialect("a", &[])], []);
    let plugin = [
        earlier.cost_of("a.op", &["a", "joined"]),
        own.cost_of("lazy.op", &["lazy"]),
        failing(&["bad"]),
    ];
    let dialects = [earlier.dialect("joined", &[]), own.dialect("lazy", &["a"]), broken("bad")];
    context.append_registry(&registry_of(dialects, plugin)).unwrap();
    assert_eq!((earlier.count(), own.count(), loaded(&context)), (3, 0, vec!["builtin"]));
    assert_eq!(context.pending_extensions().len(), 3);
    assert_eq!((cycles(&context, "a.op"), cycles(&context, "lazy.op")), (Some(1), Some(1)));
    assert_eq!((earlier.count(), own.count(), context.pending_extensions().len()), (3, 2, 1));
}

#[test]
fn an_append_is_not_blamed_for_what_failed_already() {
    let context = context_of(
        [broken("x"), dialect("y"), dialect("z"), dialect("a")],
        [failing(&["y"]), takes(1, "z.typo", &["z", "y"])],
    );
    let marks = Extension::new(|stage: &mut dialect_registry::Stage| {
        let namespace = stage.namespaces().next().unwrap();
        Ok(_ = stage.add_operation(format!("{namespace}.marked")))
    });
    assert_eq!(context.add_extension(marks), Ok(true));
    assert_eq!(context.is_registered_operation("a.marked"), Ok(true));
    assert_error(context.load_by_name("x"), ErrorKind::Other, &["broken"]);
    // But it may not tie a dialect that works to one that does not.
    assert_error(
        context.add_extension(takes(1, "a.op", &["a", "y"])),
        ErrorKind::Other,
        &["`failing`"],
    );
}

#[test]
fn a_corrected_append_gets_none_of_the_refused_one() {
    let context = context_of([dialect("a")], []);
    assert!(
        context
            .append_registry(&registry_of([], [takes(1, "a.op", &["a"]), failing(&["a"])]))
            .is_err()
    );
    context.append_registry(&registry_of([], [takes(2, "a.op", &["a"])])).unwrap();
    assert_eq!(cycles(&context, "a.op"), Some(2));

    let needing = |needs| Runs::default().dialect("new", needs);
    assert_error(
        context.load_definition(&needing(&["typo"])),
        ErrorKind::UnknownDialect,
        &["'typo'"],
    );
    assert_eq!(context.find_dialect("new"), Ok(None));
    assert!(
        context.fork().load_definition(&needing(&[])).is_ok()
            && context.load_definition(&needing(&[])).is_ok()
    );
}

#[test]
fn what_a_refused_append_made_serves_a_retry_and_drops_with_its_registry() {
    struct Holds(#[expect(dead_code)] Arc<()>);
    interface!(Holds);
    let (token, runs) = (Arc::new(()), Runs::default());
    let (held, counted) = (Arc::downgrade(&token), runs.clone());
    let holds = move || (counted.add(), Model::new::<Holds>(Holds(held.upgrade().unwrap()))).1;
    let (for_dialect, for_extension) = (holds.clone(), holds);
    let plug =
        DialectDefinition::dynamic("plug", move |plug| Ok(_ = plug.attach_model(for_dialect())));
    let extension = Extension::by_name("holds", ["a"], move |stage| {
        stage.load("plug");
        Ok(_ = stage.dialect("a").attach_model(for_extension()))
    });
    let (context, plugin) =
        (context_of([dialect("a")], []), registry_of([plug], [extension, failing(&["plug"])]));
    (0..3).for_each(|_| assert!(context.append_registry(&plugin).is_err()));
    assert_eq!((runs.count(), Arc::strong_count(&token)), (2, 3));
    drop(plugin);
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn a_constructor_that_comes_after_its_type_is_known_is_refused_whatever_is_loaded() {
    let configured = || DialectDefinition::with_constructor(|_| Ok(Toy { version: 2 }));
    for is_loaded in [false, true] {
        let context = context_of([DialectDefinition::of::<Loops>()], []);
        is_loaded.then(|| context.load::<Loops>().unwrap());
        let refused = context.append_registry(&registry_of([configured()], []));
        assert_error(
            refused,
            ErrorKind::InvalidDeclaration,
            &["'toy'", "register the constructor before"],
        );
    }
    let context = context_of([configured()], []);
    context
        .append_registry(&registry_of([DialectDefinition::of::<Loops>(), configured()], []))
        .unwrap();
    assert_eq!(context.load::<Toy>().unwrap().version, 2);
}

#[test]
fn adding_one_extension_says_whether_it_was_new() {
    let (context, runs) = (context_of([dialect("a")], []), Runs::default());
    let outcomes = on_threads(8, |_| context.add_extension(runs.cost_of("a.op", &["a"])).unwrap());
    assert_eq!((outcomes.iter().filter(|is_new| **is_new).count(), runs.count()), (1, 1));
}

#[test]
fn appends_of_different_extensions_do_not_wait_for_each_other() {
    let (context, meeting) = (context_of([dialect("a")], []), Arc::new(Barrier::new(2)));
    let outcomes = on_threads(2, |thread| {
        let meeting = Arc::clone(&meeting);
        context.add_extension(Extension::by_name(thread.to_string(), ["a"], move |stage| {
            meeting.wait();
            Ok(_ = stage.operation("a.op").attach::<dyn Cost>(Takes(thread as u32)))
        }))
    });
    let winner = cycles(&context, "a.op").unwrap() as usize;
    assert_eq!(outcomes[winner], Ok(true));
    assert_error(outcomes[1 - winner].clone(), ErrorKind::ConflictingModels, &[]);
}
