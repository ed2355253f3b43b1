//! Callbacks that always fail, conflicting models, refused appends and forks. Every answer must be
//! that of a fresh context that has the same registry and is asked nothing else.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use dialect_registry::{Context, DialectRegistry};
use fastrand::Rng;

use super::graph::{Faults, Graph, Owned, name};
use crate::support::*;

const ASKERS: usize = 6;
const QUESTIONS_EACH: usize = 20;
const KINDS_OF_QUESTION: usize = 5;

type Question = (usize, usize);

/// `None` for an error. Which of several faults it names may vary.
fn ask(context: &Context, (kind, dialect): Question) -> Option<String> {
    let operation = || context.operation_name(&format!("{}.op", name(dialect)));
    Some(match kind {
        0 => format!("{:?}", context.find_dialect(&name(dialect)).ok()?),
        1 => format!("{:?}", operation().interface::<dyn Cost>().ok()?.map(Cost::cycles)),
        2 => format!("{:?}", operation().has_interface::<Owned>().ok()?),
        3 => {
            format!("{:?}", context.is_registered_operation(&format!("{}.op", name(dialect))).ok()?)
        }
        _ => format!(
            "{:?}",
            context
                .find_dialect(&name(dialect))
                .ok()?
                .map(|it| it.operations())
                .transpose()
                .ok()?
        ),
    })
}

/// What arrives late under this number: the dialect, the extension, both or neither.
fn plugin(graph: &Graph, number: usize) -> DialectRegistry {
    let plugin = DialectRegistry::new();
    graph.dialects[number]
        .is_late
        .then(|| plugin.insert_definition(graph.dialect(number)).unwrap());
    graph.extensions[number].is_late.then(|| plugin.add_extension(graph.extension(number)));
    plugin
}

fn check_seed(seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let size = rng.usize(2..14);
    let graph = Graph::new(&mut rng, size, Faults::Lasting);
    let plugins: Vec<_> = (0..size).map(|number| plugin(&graph, number)).collect();
    let context = Context::with_registry(&graph.registry()).unwrap();

    // One thread appends in order, so a context is always at some *stage*: the number of appends
    // done.
    let (stage, accepted) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let answers = on_threads(1 + ASKERS, |thread| {
        let mut rng = Rng::with_seed(seed * 100 + thread as u64);
        if thread == 0 {
            for plugin in &plugins {
                // The same append on a fork must end the same way.
                let (on_fork, is_ok) = (
                    context.fork().append_registry(plugin).is_ok(),
                    context.append_registry(plugin).is_ok(),
                );
                assert_eq!(on_fork, is_ok, "seed {seed}");
                accepted.lock().unwrap().push(is_ok);
                stage.fetch_add(1, Ordering::SeqCst);
            }
            return Vec::new();
        }
        let ask_one = |_| {
            let (question, first) =
                ((rng.usize(..KINDS_OF_QUESTION), rng.usize(..size)), stage.load(Ordering::SeqCst));
            let answer =
                if rng.bool() { ask(&context.fork(), question) } else { ask(&context, question) };
            (question, first..=size.min(stage.load(Ordering::SeqCst) + 1), answer)
        };
        (0..QUESTIONS_EACH).map(ask_one).collect()
    });

    // The reference has no appends at all: each stage is one registry.
    let (twin, accepted) = (graph.twin(), accepted.into_inner().unwrap());
    let registry_at = |stage: usize| {
        let registry = twin.registry();
        (0..stage)
            .filter(|it| accepted[*it])
            .for_each(|it| plugin(&twin, it).append_to(&registry).unwrap());
        registry
    };
    let registries: Vec<_> = (0..=size).map(registry_at).collect();
    let fresh = |stage: usize, question| {
        ask(&Context::with_registry(&registries[stage]).unwrap(), question)
    };
    for (question, mut stages, answer) in answers.into_iter().flatten() {
        assert!(
            stages.any(|stage| fresh(stage, question) == answer),
            "seed {seed}: {question:?} gave {answer:?}"
        );
    }
    let questions =
        || (0..KINDS_OF_QUESTION).flat_map(|kind| (0..size).map(move |dialect| (kind, dialect)));
    for question in questions() {
        assert_eq!(ask(&context, question), fresh(size, question), "seed {seed}: {question:?}");
    }

    for (stage, is_accepted) in accepted.into_iter().enumerate() {
        let verdict = Context::with_registry(&registries[stage])
            .unwrap()
            .append_registry(&plugin(&twin, stage));
        assert_eq!(verdict.is_ok(), is_accepted, "seed {seed}: append {stage}");
        for question in
            questions().filter(|(_, dialect)| registries[stage].get(&name(*dialect)).is_some())
        {
            let is_lost = fresh(stage, question).is_some() && fresh(stage + 1, question).is_none();
            assert!(!is_lost, "seed {seed}: append {stage} spoils {question:?}");
        }
    }
    let callbacks = graph
        .dialects
        .iter()
        .map(|it| &it.callback)
        .chain(graph.extensions.iter().map(|it| &it.callback));
    assert!(callbacks.into_iter().all(|callback| callback.successes() <= 1), "seed {seed}");
}

#[test]
fn every_answer_is_that_of_a_fresh_context() {
    super::for_each_seed(check_seed);
}
