use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier, Mutex};

use dialect_registry::{
    Builtin, Context, Dependency, Dialect, DialectBuilder, DialectDefinition, DialectRegistry,
    Error, ErrorKind, Extension, LoadedDialect, OperationName, Parallelism, Result,
};

use crate::support::*;

#[test]
fn contexts_registries_and_handles_cross_threads() {
    fn shared<T: Send + Sync>() {}
    fn handle<T: Send + Sync + Copy>() {
        assert_eq!(size_of::<T>(), size_of::<usize>());
    }
    shared::<(Context, DialectRegistry, DialectDefinition, Extension, Error)>();
    handle::<LoadedDialect<'_, Toy>>();
    handle::<OperationName<'_>>();
}

#[test]
fn a_context_starts_with_builtin_alone() {
    for context in [Context::new(), context_of([toy()], [])] {
        assert_eq!(loaded(&context), ["builtin"]);
        assert!(context.loaded::<Builtin>().is_some() && context.loaded::<Toy>().is_none());
        assert!(!context.allows_unregistered_dialects());
    }
}

#[test]
fn a_dialect_is_the_same_by_type_and_by_name() -> Result<()> {
    let context = context_of([toy()], []);
    let by_name = context.load_by_name("toy")?;
    assert_eq!(context.load::<Toy>()?.untyped(), by_name);
    assert_eq!(by_name.downcast::<Toy>().map(|toy| toy.version), Some(1));
    assert!(
        by_name.is::<Toy>() && !by_name.is::<Impostor>() && context.loaded::<Impostor>().is_none()
    );
    assert_eq!(by_name.context(), &context);
    assert_ne!(context.fork().load_by_name("toy")?, by_name);
    Ok(())
}

#[test]
fn an_unknown_name_is_an_error_with_a_suggestion() {
    let context = context_of([dialect("arith")], []);
    assert_error(
        context.load_by_name("airth"),
        ErrorKind::UnknownDialect,
        &["did you mean 'arith'", "available dialects: arith, builtin"],
    );
    assert_eq!(context.find_dialect("airth"), Ok(None));
}

#[test]
fn loading_a_second_type_under_one_namespace_is_an_error() {
    for context in [context_of([toy()], []), Context::new()] {
        context.load::<Loops>().unwrap();
        assert_error(context.load::<Impostor>(), ErrorKind::NamespaceClash, &["Toy", "Impostor"]);
    }
    // Also when the first is only registered.
    assert_error(context_of([toy()], []).load::<Impostor>(), ErrorKind::NamespaceClash, &[]);
}

#[test]
fn a_dependency_by_type_loads_by_name_but_is_not_listed() {
    let context = context_of([DialectDefinition::of::<Loops>()], []);
    assert_eq!(context.is_registered_operation("toy.add"), Ok(true));
    assert_eq!(loaded(&context), ["builtin", "toy"]);
    assert_eq!(context.available_dialects(), ["builtin", "loops"]);
    context.append_registry(&registry_of([toy()], [])).unwrap();
    assert_eq!(context.available_dialects(), ["builtin", "loops", "toy"]);
}

#[test]
fn types_may_depend_on_each_other() {
    macro_rules! mutual {
        ($($name:ident $namespace:literal $other:ident),*) => {$(
            struct $name;
            impl Dialect for $name {
                const NAMESPACE: &'static str = $namespace;
                const DEPENDENCIES: &'static [Dependency] = &[Dependency::on::<$other>(), Dependency::on::<Self>()];
                fn initialize(_: &mut DialectBuilder) -> Result<Self> {
                    Ok(Self)
                }
            }
        )*};
    }
    mutual!(Ping "ping" Pong, Pong "pong" Ping);
    let context = Context::new();
    context.load::<Pong>().unwrap();
    assert_eq!(loaded(&context), ["builtin", "ping", "pong"]);
}

#[test]
fn a_long_chain_of_dependencies_needs_no_stack() {
    let registry = DialectRegistry::new();
    let link = |number: usize| {
        let next = vec![Dependency::from(format!("d{}", (number + 1) % 20_000))];
        DialectDefinition::new(format!("d{number}"), "link", next, |_| Ok(()))
    };
    registry.insert_all((0..20_000).map(link)).unwrap();
    let context = Context::with_registry(&registry).unwrap();
    context.load_by_name("d0").unwrap();
    assert_eq!(context.loaded_dialects().len(), 20_001);
}

#[test]
fn a_context_does_not_see_later_changes_to_its_registry() {
    let registry = DialectRegistry::new();
    let before = Context::with_registry(&registry).unwrap();
    registry.insert::<Toy>().unwrap();
    assert_eq!(before.find_dialect("toy"), Ok(None));
    assert!(Context::with_registry(&registry).unwrap().load_by_name("toy").is_ok());
}

#[test]
fn a_name_seen_before_its_dialect_stays_valid_and_becomes_registered() {
    let context = Context::new();
    let (by_append, by_type) = (context.operation_name("a.op"), context.operation_name("toy.add"));
    assert_eq!(
        (by_append.is_registered(), by_type.is_registered(), by_type.dialect()),
        (Ok(false), Ok(false), Ok(None))
    );
    on_threads(4, |thread| match thread {
        0 => context
            .append_registry(&registry_of(
                [dialect("a")],
                [Runs::default().cost_of("a.op", &["a"])],
            ))
            .unwrap(),
        1 => _ = context.load::<Toy>().unwrap(),
        _ => {
            while !(by_append.is_registered().unwrap() && by_type.is_registered().unwrap()) {
                std::thread::yield_now();
            }
            assert_eq!(by_append.has_interface::<dyn Cost>(), Ok(true));
        }
    });
    assert_eq!(
        (by_append, by_type.dialect()),
        (context.operation_name("a.op"), context.find_dialect("toy"))
    );
}

#[test]
fn a_slow_initializer_delays_only_the_threads_that_need_it() {
    let meeting = Arc::new(Barrier::new(2));
    let inside = Arc::clone(&meeting);
    let slow = DialectDefinition::dynamic("slow", move |_| {
        (0..2).for_each(|_| _ = inside.wait());
        Ok(())
    });
    let context = context_of([slow, toy()], []);
    on_threads(2, |thread| {
        if thread == 0 {
            context.load_by_name("slow").unwrap();
            return;
        }
        meeting.wait();
        assert_eq!(context.is_registered_operation("toy.add"), Ok(true));
        assert_eq!(loaded(&context), ["builtin", "toy"]);
        meeting.wait();
    });
    assert_eq!(loaded(&context), ["builtin", "slow", "toy"]);
}

#[test]
fn load_all_shares_slow_initializers_with_the_chosen_pool_only() {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(2)
        .thread_name(|_| "chosen".into())
        .build()
        .unwrap();
    for (parallelism, uses_pool) in
        [(Parallelism::Pool(Arc::new(pool)), true), (Parallelism::Off, false)]
    {
        let threads = Arc::new(Mutex::new(Vec::new()));
        let slow = |name| {
            let threads = Arc::clone(&threads);
            DialectDefinition::dynamic(name, move |_| {
                std::thread::sleep(std::time::Duration::from_millis(2));
                threads.lock().unwrap().push(std::thread::current());
                Ok(())
            })
        };
        let context = context_of(["a", "b", "c", "d"].map(slow), []);
        context.set_parallelism(parallelism);
        context.load_all().unwrap();
        let threads = threads.lock().unwrap();
        assert_eq!((threads.len(), loaded(&context).len()), (4, 5));
        assert_eq!(threads.iter().any(|thread| thread.name() == Some("chosen")), uses_pool);
        assert!(
            threads.iter().all(|thread| thread.name() == Some("chosen")
                || thread.id() == std::thread::current().id())
        );
    }
}

#[test]
fn a_fork_inherits_dialects_and_settings_and_then_goes_its_own_way() {
    let runs = Runs::default();
    let parent = context_of([runs.dialect("a", &[]), runs.dialect("b", &[])], []);
    parent.load_by_name("a").unwrap();
    parent.allow_unregistered_dialects(true);
    let fork = parent.fork();
    fork.append_registry(&registry_of([], [Runs::default().cost_of("a.op", &["a"])])).unwrap();
    fork.load_by_name("b").unwrap();
    assert_eq!((cycles(&fork, "a.op"), cycles(&parent, "a.op")), (Some(1), None));
    assert_eq!((loaded(&parent).len(), runs.count()), (2, 2));
    drop(parent);
    assert!(fork.allows_unregistered_dialects() && fork.is_registered_operation("a.op").unwrap());
}

#[test]
fn state_belongs_to_one_dialect_in_one_context() -> Result<()> {
    let context = context_of([dialect("a"), dialect("b")], []);
    let bump = |context: &Context, name| {
        let counter = context.load_by_name(name)?.state(|_| Ok(AtomicUsize::new(0)))?;
        Ok::<_, Error>(counter.fetch_add(1, Ordering::SeqCst))
    };
    assert!(
        context.load_by_name("a")?.state::<AtomicUsize>(|_| Err(Error::new("not yet"))).is_err()
    );
    on_threads(8, |_| bump(&context, "a").unwrap());
    assert_eq!(
        (bump(&context, "a")?, bump(&context, "b")?, bump(&context.fork(), "a")?),
        (8, 0, 0)
    );
    assert_eq!(context.state::<AtomicUsize>().load(Ordering::SeqCst), 0);
    Ok(())
}

#[test]
fn dropping_a_context_drops_what_it_holds() {
    struct Holds(#[expect(dead_code)] Arc<()>);
    dialect_registry::interface!(Holds);
    let token = Arc::new(());
    let held = Arc::clone(&token);
    let context = Context::new();
    let definition = DialectDefinition::dynamic("d", move |d| {
        d.operation("d.op").attach::<Holds>(Holds(Arc::clone(&held)));
        Ok(())
    });
    context.load_definition(&definition).unwrap().state(|_| Ok(Arc::clone(&token))).unwrap();
    assert_eq!(context.operation_name("d.op").has_interface::<Holds>(), Ok(true));
    assert_eq!(Arc::strong_count(&token), 4);
    drop((context, definition));
    assert_eq!(Arc::strong_count(&token), 1);
}
