//! Forks share the work of callbacks, and nothing that one of them registers.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use dialect_registry::{
    Context, Dialect, DialectBuilder, DialectDefinition, Extension, Result, Stage,
};

use crate::support::*;

#[test]
fn a_callback_runs_once_for_all_forks_however_it_was_registered() {
    let runs = Runs::default();
    let registry = |name, operation| {
        registry_of(
            [runs.dialect(name, &[])],
            [runs.cost_of(operation, &[name]), runs.cost_of("a.op", &[name, "a"])],
        )
    };
    let base = registry("early", "early.op");
    base.insert_definition(dialect("a")).unwrap();
    let parent = Context::with_registry(&base).unwrap();
    parent.append_registry(&registry("appended", "appended.op")).unwrap();
    let plugin = registry("plugin", "plugin.op");
    on_threads(8, |_| {
        let fork = parent.fork().fork();
        fork.append_registry(&plugin).unwrap();
        assert_eq!(
            ["early.op", "appended.op", "plugin.op"].map(|operation| cycles(&fork, operation)),
            [Some(1); 3]
        );
    });
    assert_eq!((runs.count(), loaded(&parent)), (9, vec!["builtin"]));
    parent.append_registry(&plugin).unwrap();
    parent.load_all().unwrap();
    assert_eq!(runs.count(), 9);

    // Another context is another family.
    assert_eq!(
        (cycles(&Context::with_registry(&base).unwrap(), "early.op"), runs.count()),
        (Some(1), 12)
    );
}

#[test]
fn a_type_and_a_function_run_once_for_all_forks() {
    static RUNS: AtomicUsize = AtomicUsize::new(0);
    struct Counted;
    impl Dialect for Counted {
        const NAMESPACE: &'static str = "counted";
        fn initialize(_: &mut DialectBuilder) -> Result<Self> {
            RUNS.fetch_add(1, Ordering::SeqCst);
            Ok(Self)
        }
    }
    let parent = Context::new();
    for fork in (0..3).map(|_| parent.fork()) {
        fork.load::<Counted>().unwrap();
        let extension =
            Extension::new(
                |_: &mut Stage, _: &Counted| Ok(_ = RUNS.fetch_add(1, Ordering::SeqCst)),
            );
        assert_eq!(fork.add_extension(extension), Ok(true));
    }
    assert_eq!(RUNS.load(Ordering::SeqCst), 2);
}

#[test]
fn forks_may_give_one_key_and_one_namespace_different_meanings() {
    let parent = context_of([dialect("a")], [Runs::default().cost_of("a.op", &["a", "absent"])]);
    let counts = Extension::by_name("counts", ["toy"], |stage| {
        let version = stage.received::<Toy>()?.version;
        Ok(_ = stage.dialect("toy").attach::<dyn Cost>(Takes(version)))
    });
    parent.add_extension(counts).unwrap();
    let forks = [1, 2].map(|number| {
        let (fork, toy) = (
            parent.fork(),
            DialectDefinition::with_constructor(move |_| Ok(Toy { version: number })),
        );
        fork.append_registry(&registry_of([toy], [takes(number, "a.op", &["a"])])).unwrap();
        fork
    });
    let answers = |fork: &Context| {
        (
            cycles(fork, "a.op"),
            fork.load::<Toy>().unwrap().interface::<dyn Cost>().unwrap().map(Cost::cycles),
        )
    };
    assert_eq!(forks.each_ref().map(answers), [(Some(1), Some(1)), (Some(2), Some(2))]);
    assert_eq!((cycles(&parent, "a.op"), parent.find_dialect("toy")), (None, Ok(None)));
}

#[test]
fn products_drop_with_the_last_fork_although_their_registry_lives() {
    struct Holds(#[expect(dead_code)] Arc<()>);
    dialect_registry::interface!(Holds);
    let token = Arc::new(());
    let (for_dialect, for_extension) = (Arc::downgrade(&token), Arc::downgrade(&token));
    let plugin = registry_of(
        [DialectDefinition::dynamic("d", move |d| {
            Ok(_ = d.attach::<Holds>(Holds(for_dialect.upgrade().unwrap())))
        })],
        [Extension::by_name("holds", ["builtin"], move |stage| {
            Ok(_ =
                stage.dialect("builtin").attach::<Holds>(Holds(for_extension.upgrade().unwrap())))
        })],
    );
    let parent = Context::new();
    let fork = parent.fork();
    fork.append_registry(&plugin).unwrap();
    fork.load_all().unwrap();
    drop(fork);
    assert_eq!(Arc::strong_count(&token), 3);
    drop(parent);
    assert_eq!(Arc::strong_count(&token), 1);
}
