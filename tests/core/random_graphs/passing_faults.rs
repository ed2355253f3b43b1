//! Callbacks that fail a few times, against a sequential model of what ends up loaded.

use dialect_registry::Context;
use fastrand::Rng;

use super::graph::{Faults, Graph, name};
use crate::support::*;

const CALLS_PER_THREAD: usize = 12;

#[derive(Clone, Copy, PartialEq)]
enum Call {
    Load,
    Query,
    Append,
    Fork,
}

/// Makes a call, retrying injected faults, and checks what must hold at once.
fn call(graph: &Graph, context: &Context, (call, number): (Call, usize)) {
    let attempt = || match call {
        Call::Load => {
            context.load_by_name(&name(number)).map(|_| check_dependencies(graph, context, number))
        }
        Call::Query => context
            .operation_name(&format!("{}.op", name(number)))
            .has_interface::<dyn Cost>()
            .map(|has| {
                let attaches = |is_late| {
                    graph
                        .extensions
                        .iter()
                        .any(|it| it.requires[0] == number && it.is_late == is_late)
                };
                assert!(has == attaches(false) || (has && attaches(true)));
            }),
        // A new closure each time, with the same key.
        Call::Append => context.append_registry(&registry_of([], [graph.extension(number)])),
        Call::Fork => {
            let fork = context.fork();
            fork.loaded_by_name(&name(number))
                .inspect(|_| check_dependencies(graph, &fork, number));
            Ok(())
        }
    };
    while let Err(error) = attempt() {
        assert!(error.to_string().ends_with("injected"), "{error}");
    }
}

fn check_dependencies(graph: &Graph, context: &Context, dialect: usize) {
    let definition = graph.dialect(dialect);
    assert!(
        definition.dependencies().iter().all(|it| context.loaded_by_name(it.namespace()).is_some())
    );
    let mut own =
        graph.extensions.iter().filter(|node| !node.is_late && node.requires == [dialect]);
    assert!(own.all(|node| node.callback.successes() == 1));
}

fn check_seed(seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let (size, threads) = (rng.usize(2..60), rng.usize(8..=24));
    let graph = Graph::new(&mut rng, size, Faults::Passing);
    // Drawing from a few dialects leaves others unloaded, so that loading too much shows.
    let few = rng.usize(1..=size.div_ceil(4));
    let draw = |_| {
        let (call, among) =
            [(Call::Load, few), (Call::Query, few), (Call::Append, size), (Call::Fork, size)]
                [rng.usize(..4)];
        (call, rng.usize(..among))
    };
    let calls: Vec<_> = (0..threads * CALLS_PER_THREAD).map(draw).collect();
    let context = Context::with_registry(&graph.registry()).unwrap();
    on_threads(threads, |thread| {
        calls.iter().skip(thread).step_by(threads).for_each(|it| call(&graph, &context, *it))
    });

    let numbers =
        |wanted| calls.iter().filter(|it| it.0 == wanted).map(|it| it.1).collect::<Vec<_>>();
    let (appended, asked) = (numbers(Call::Append), numbers(Call::Query));
    let [at_most, _] = graph.closure(&appended, &numbers(Call::Load), &asked);
    assert!(
        loaded(&context)[1..].iter().all(|it| at_most.iter().any(|number| name(*number) == *it)),
        "seed {seed}"
    );
    // A query that came before an append has yet to load what the append makes it need.
    for dialect in asked {
        call(&graph, &context, (Call::Query, dialect));
        let joint = graph
            .extensions
            .iter()
            .enumerate()
            .filter(|(_, node)| node.requires.contains(&dialect));
        for (_, node) in joint.filter(|(number, node)| !node.is_late || appended.contains(number)) {
            assert!(
                node.requires.iter().all(|it| context.loaded_by_name(&name(*it)).is_some()),
                "seed {seed}"
            );
        }
    }

    // With everything registered and loaded, every extension's effects show.
    for number in 0..size {
        [Call::Append, Call::Load].into_iter().for_each(|it| call(&graph, &context, (it, number)));
    }
    (0..size).for_each(|number| call(&graph, &context, (Call::Query, number)));
    for (number, node) in graph.extensions.iter().enumerate() {
        assert_eq!(context.is_registered_operation(&node.added(number)), Ok(true), "seed {seed}");
        let attached = graph.extensions.iter().any(|other| other.requires[0] == number);
        assert_eq!(
            cycles(&context, &format!("{}.op", name(number))).is_some(),
            attached,
            "seed {seed}"
        );
        // The success of a refused closure is not the success of the next one with its key.
        assert!(node.callback.successes() == 1 || node.is_late, "seed {seed}, extension {number}");
        assert_eq!(graph.dialects[number].callback.successes(), 1, "seed {seed}, dialect {number}");
    }
}

#[test]
fn threads_retry_until_they_have_what_the_model_says() {
    super::for_each_seed(check_seed);
}

/// With no appends and no failures left, what is loaded is exactly the model's.
fn check_loaded_set(seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let size = rng.usize(2..60);
    let mut graph = Graph::new(&mut rng, size, Faults::Passing);
    graph.forget_faults();
    let calls: Vec<_> = (0..size.div_ceil(6))
        .map(|_| ([Call::Load, Call::Query][rng.usize(..2)], rng.usize(..size)))
        .collect();
    let context = Context::with_registry(&graph.registry()).unwrap();
    on_threads(calls.len(), |thread| call(&graph, &context, calls[thread]));

    let numbers =
        |wanted| calls.iter().filter(|it| it.0 == wanted).map(|it| it.1).collect::<Vec<_>>();
    let [dialects, extensions] = graph.closure(&[], &numbers(Call::Load), &numbers(Call::Query));
    assert_eq!(
        loaded(&context)[1..],
        dialects.iter().copied().map(name).collect::<Vec<_>>(),
        "seed {seed}"
    );
    for number in 0..size {
        let runs = [&graph.dialects[number].callback, &graph.extensions[number].callback]
            .map(|it| it.successes());
        assert_eq!(
            runs,
            [&dialects, &extensions].map(|set| usize::from(set.contains(&number))),
            "seed {seed}, {number}"
        );
    }
}

#[test]
fn threads_load_and_run_exactly_what_the_model_says() {
    super::for_each_seed(check_loaded_set);
}
