//! Long runs of small steps allocate no faster than they grow, and keep only what they must.

#[path = "core/support.rs"]
#[allow(dead_code, reason = "the core tests use the rest")]
mod support;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use dialect_registry::{Context, DialectDefinition, DialectRegistry, Extension, Model, interface};

use crate::support::*;

thread_local! {
    /// The bytes that this thread has allocated, and those of them that it has freed.
    static HEAP: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

struct Counting;

// SAFETY: it forwards to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP.set((HEAP.get().0 + layout.size(), HEAP.get().1));
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP.set((HEAP.get().0, HEAP.get().1 + layout.size()));
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

struct Mark;
interface!(Mark);

/// What `work` allocates, and how much more is live after it.
fn bytes_of(work: impl FnOnce()) -> (usize, isize) {
    let before = HEAP.get();
    work();
    let (allocated, freed) = (HEAP.get().0 - before.0, HEAP.get().1 - before.1);
    (allocated, allocated as isize - freed as isize)
}

#[track_caller]
fn assert_linear(work: impl Fn(usize)) {
    let [small, large] = [250, 2000].map(|count| bytes_of(|| work(count)).0);
    assert!(large < 16 * small, "eight times the work allocates {} times as much", large / small);
}

#[track_caller]
fn assert_flat(step: impl Fn(usize)) {
    (0..100).for_each(&step);
    let (_, kept) = bytes_of(|| (100..2100).for_each(&step));
    assert!(kept < 2000, "2,000 steps keep {kept} bytes");
}

fn adds(number: usize, requires: &[&str]) -> Extension {
    let requires = requires.iter().map(|name| name.to_string());
    Extension::by_name(number.to_string(), requires, move |stage| {
        Ok(_ = stage.add_operation(format!("a.op{number}")))
    })
}

fn has(context: &Context, number: usize) -> bool {
    context.is_registered_operation(&format!("a.op{number}")).unwrap()
}

#[test]
fn listing_settles_a_chain_of_joint_extensions_in_one_go() {
    assert_linear(|count| {
        let registry = DialectRegistry::new();
        registry.insert_all((0..=count).map(|number| dialect(&number.to_string()))).unwrap();
        for number in 0..count {
            registry.add_extension(Extension::by_name(
                number.to_string(),
                [number, number + 1].map(|it| it.to_string()),
                |_| Ok(()),
            ));
        }
        let context = Context::with_registry(&registry).unwrap();
        context.load_by_name("0").unwrap();
        assert_eq!(
            (context.open_promises(), context.loaded_dialects().len()),
            (Ok(vec![]), count + 2)
        );
    });
}

#[test]
fn extensions_may_come_one_at_a_time_between_questions_and_forks() {
    for (requires, asks, forks) in [
        (&["a"][..], true, false),
        (&["a"], false, false),
        (&["a"], true, true),
        (&["a", "b"], true, false),
        (&["a", "b"], false, false),
        (&["a", "b"], false, true),
    ] {
        assert_linear(|count| {
            let mut context = context_of([dialect("a"), dialect("b")], []);
            for number in 0..count {
                context.add_extension(adds(number, requires)).unwrap();
                assert!(!asks || has(&context, number));
                if forks {
                    context = context.fork();
                }
            }
            assert!((0..count).all(|number| has(&context, number)));
        });
    }
}

#[test]
fn plugins_may_join_one_dialect_one_at_a_time() {
    assert_linear(|count| {
        let context = context_of([dialect("a")], []);
        for (number, name) in (0..count).map(|number| (number, format!("plug{number}"))) {
            context
                .append_registry(&registry_of([dialect(&name)], [adds(number, &["a", &name])]))
                .unwrap();
            assert!(has(&context, number));
        }
    });
}

#[test]
fn one_operation_may_get_the_same_model_or_a_named_one_any_number_of_times() {
    let named = |number| Model::named::<Mark, _>(&format!("interface {number:04}"), "key", Mark);
    for (model, is_distinct) in
        [((|_| Model::new::<Mark>(Mark)) as fn(usize) -> Model, false), (named, true)]
    {
        assert_linear(|count| {
            let context = context_of([dialect("a")], []);
            for number in (0..count).rev() {
                let attach = move |stage: &mut dialect_registry::Stage| {
                    Ok(_ = stage.operation("a.op").attach_model(model(number)))
                };
                context
                    .add_extension(Extension::by_name(number.to_string(), ["a"], attach))
                    .unwrap();
                assert_eq!(context.operation_name("a.op").has_interface::<Mark>(), Ok(true));
            }
            let expected: Vec<_> = (0..if is_distinct { count } else { 1 }).map(model).collect();
            assert_eq!(context.operation_name("a.op").models().unwrap(), expected);
        });
    }
}

#[test]
fn asking_about_unknown_names_keeps_nothing() {
    let context = context_of([dialect("a")], []);
    assert_flat(|number| {
        assert!(
            !has(&context, number)
                && !context.is_registered_operation(&format!("u{number}.op")).unwrap()
        );
        assert!(context.load_by_name(&format!("u{number}")).is_err());
    });
}

#[test]
fn refused_and_repeated_appends_keep_nothing() {
    let context = context_of([dialect("a")], [takes(0, "a.op", &["a"])]);
    assert_flat(|number| {
        let hook = Extension::by_name(number.to_string(), ["a"], |stage| {
            Ok(_ = stage.operation("a.op").attach::<dyn Cost>(Cheap))
        });
        assert!(context.append_registry(&registry_of([dialect("plug")], [hook])).is_err());
        assert_eq!(context.add_extension(adds(0, &["a"])), Ok(number == 0));
    });
}

#[test]
fn jobs_that_append_to_their_forks_keep_nothing() {
    let every = Extension::by_name("every", [""; 0], |_| Ok(()));
    let parent = context_of([dialect("a")], [every, adds(0, &["a", "job"])]);
    let lasting = registry_of([], [takes(1, "a.op", &["a", "job"])]);
    assert_flat(|number| {
        let fork = parent.fork();
        let job = DialectDefinition::dynamic("job", move |job| {
            Ok(_ = job.operation(format!("job.op{number}")))
        });
        fork.append_registry(&registry_of([job], [adds(number + 1, &["a"])])).unwrap();
        fork.append_registry(&lasting).unwrap();
        assert!(has(&fork, 0) && has(&fork, number + 1) && cycles(&fork, "a.op") == Some(1));
    });
}

#[test]
fn a_registry_may_outlive_any_number_of_contexts() {
    let plugin = registry_of([dialect("a")], [adds(0, &["a"])]);
    assert_flat(|_| {
        let context = Context::new();
        context.append_registry(&plugin).unwrap();
        assert!(has(&context, 0));
    });
}
