use std::sync::atomic::{AtomicBool, Ordering};

use dialect_registry::{DialectDefinition, Error, ErrorKind, Extension, set_wait_hook};

use crate::support::*;

#[test]
fn a_failed_load_publishes_nothing_and_a_retry_reruns_only_what_failed() {
    let (others, attempts) = (Runs::default(), Runs::default());
    let counted = attempts.clone();
    let flaky = Extension::by_name("flaky", ["b"], move |_| match counted.add() {
        0 => Err(Error::new("disk full")),
        1 => panic!("index {} out of range", 7),
        _ => Ok(()),
    });
    let context = context_of(
        [others.dialect("a", &["b"]), others.dialect("b", &[])],
        [others.cost_of("a.op", &["a"]), flaky],
    );
    assert_error(
        context.load_by_name("a"),
        ErrorKind::Other,
        &["while applying extension `flaky`: disk full"],
    );
    assert_error(context.load_all(), ErrorKind::Panicked, &["`flaky`", "index 7 out of range"]);
    assert_eq!(loaded(&context), ["builtin"]);
    assert_eq!((cycles(&context, "a.op"), others.count(), attempts.count()), (Some(1), 3, 3));
}

#[test]
fn a_failed_append_registers_nothing() {
    let context = context_of([toy()], []);
    context.load::<Toy>().unwrap();
    let failing = Extension::by_name("failing", ["toy"], |_| Err(Error::new("no")));
    let more = registry_of([dialect("a")], [Runs::default().cost_of("toy.add", &["toy"]), failing]);
    assert_error(context.append_registry(&more), ErrorKind::Other, &["`failing`"]);
    assert_eq!((context.available_dialects().len(), cycles(&context, "toy.add")), (2, None));
}

#[test]
fn a_missing_dialect_is_reported_with_who_needs_it_and_can_be_supplied() {
    let runs = Runs::default();
    let loads_y = Extension::by_name("loads y", ["a"], |stage| {
        stage.load("y");
        Ok(())
    });
    let context = context_of([runs.dialect("a", &["x"])], [loads_y]);
    assert_error(
        context.load_by_name("a"),
        ErrorKind::UnknownDialect,
        &["dependencies of dialect 'a'", "'x' is not registered"],
    );
    // It is not mistaken for an unregistered dialect.
    assert_error(context.is_registered_operation("a.op"), ErrorKind::UnknownDialect, &["'x'"]);
    context.append_registry(&registry_of([dialect("x")], [])).unwrap();
    assert_error(
        context.find_dialect("a"),
        ErrorKind::UnknownDialect,
        &["extension `loads y`", "'y' is not registered"],
    );
    context.append_registry(&registry_of([dialect("y")], [])).unwrap();
    assert_eq!((context.is_registered_operation("a.op"), runs.count()), (Ok(true), 1));
}

#[test]
fn a_load_from_inside_a_callback_is_its_own_transaction() {
    let door = Backdoor::default();
    let outer = door.dialect("outer", |context| {
        context.load_by_name("toy").and(Err(Error::new("after the nested load")))
    });
    let context = door.open(context_of([outer, toy()], []));
    assert_error(context.load_by_name("outer"), ErrorKind::Other, &["after the nested load"]);
    assert_eq!(loaded(&context), ["builtin", "toy"]);
}

#[test]
fn a_callback_that_waits_for_itself_gets_the_chain_and_the_cure() {
    let door = Backdoor::default();
    let a = door.dialect("a", |context| context.load_by_name("b").map(drop));
    let b = door.dialect("b", |context| context.load_by_name("a").map(drop));
    let context = door.open(context_of([a, b], []));
    assert_error(
        context.load_by_name("a"),
        ErrorKind::LoadCycle,
        &["dialect 'a' -> dialect 'b' -> dialect 'a'", "Stage::load"],
    );
}

#[test]
fn a_query_inside_a_callback_loads_like_any_other() {
    let door = Backdoor::default();
    let curious = door.dialect("curious", |context| {
        assert_eq!(
            (cycles(context, "a.op"), loaded(context)),
            (Some(1), vec!["a", "builtin", "toy"])
        );
        assert_error(
            context.is_registered_operation("curious.op"),
            ErrorKind::LoadCycle,
            &["dialect 'curious' ->"],
        );
        assert!(!context.in_parallel(|parallel| parallel));
        Ok(())
    });
    let context = door.open(context_of(
        [curious, dialect("a"), toy()],
        [Runs::default().cost_of("a.op", &["a", "toy"])],
    ));
    assert_eq!(context.is_registered_operation("curious.op"), Ok(false));
}

#[test]
fn an_extension_that_asks_about_its_own_dialect_gets_an_error_unless_it_is_appended() {
    let (door, runs) = (Backdoor::default(), Runs::default());
    let asking = |key: &'static str, namespace: &'static str| {
        let (door, runs) = (door.clone(), runs.clone());
        Extension::by_name(key, [namespace], move |_| {
            runs.add();
            door.context()
                .is_registered_operation(&format!("{namespace}.op"))
                .map(|is_registered| assert!(is_registered))
        })
    };
    let context = door.open(context_of([dialect("a"), dialect("b")], [asking("early", "a")]));
    assert_error(
        context.load_by_name("a"),
        ErrorKind::LoadCycle,
        &["an extension of dialect 'a' ->"],
    );
    // Its question loads `b`, so the append has to plan again, but not to run it again.
    assert_eq!((context.add_extension(asking("late", "b")), runs.count()), (Ok(true), 2));
}

#[test]
fn an_extension_may_append_to_its_own_dialect() {
    let door = Backdoor::default();
    let context = door.open(context_of([dialect("a")], []));
    let outer = Extension::by_name("outer", ["a"], move |stage| {
        stage.add_operation("a.outer");
        door.context().add_extension(Runs::default().cost_of("a.op", &["a"])).map(drop)
    });
    context.add_extension(outer).unwrap();
    assert_eq!(
        (cycles(&context, "a.op"), context.is_registered_operation("a.outer")),
        (Some(1), Ok(true))
    );
}

#[test]
fn waits_go_through_the_hook() {
    static STARTED: AtomicBool = AtomicBool::new(false);
    static WAITED: AtomicBool = AtomicBool::new(false);
    fn until(flag: &AtomicBool) {
        while !flag.load(Ordering::SeqCst) {
            std::thread::yield_now();
        }
    }
    assert!(set_wait_hook(|block| {
        WAITED.fetch_or(std::thread::current().name() == Some("waiter"), Ordering::SeqCst);
        block();
    }));
    let held = DialectDefinition::dynamic("held", |_| {
        STARTED.store(true, Ordering::SeqCst);
        until(&WAITED);
        Ok(())
    });
    let context = context_of([held], []);
    std::thread::scope(|scope| {
        let wait = || {
            until(&STARTED);
            context.load_by_name("held")
        };
        let waiter =
            std::thread::Builder::new().name("waiter".into()).spawn_scoped(scope, wait).unwrap();
        assert_eq!(context.load_by_name("held"), waiter.join().unwrap());
    });
}
