//! Many threads on seeded random graphs, against a sequential model.
//!
//! Dependencies and extensions form cycles freely, some extensions arrive by append in mid-run, and
//! some callbacks fail or panic before they succeed. `RANDOM_GRAPHS` sets how many graphs to try.

use std::collections::BTreeSet;

use dialect_registry::{Context, Dependency, DialectDefinition, DialectRegistry, Error, Extension, Result};
use fastrand::Rng;

use crate::support::*;

const CALLS_PER_THREAD: usize = 12;

struct Graph {
    dialects: Vec<DialectNode>,
    extensions: Vec<ExtensionNode>,
}

struct DialectNode {
    dependencies: Vec<usize>,
    faults: Faults,
}

/// It attaches a cost to the operation of its first dialect, and adds `dN.by_M` to its last.
#[derive(Clone)]
struct ExtensionNode {
    requires: Vec<usize>,
    loads: Vec<usize>,
    /// Whether it arrives by an append.
    late: bool,
    faults: Faults,
}

/// Makes a callback go wrong a few times.
#[derive(Clone)]
struct Faults {
    failures: usize,
    runs: Runs,
}

#[derive(Clone, Copy)]
enum Call {
    Load(usize),
    Query(usize),
    Append(usize),
    Fork(usize),
}

impl Faults {
    fn new(rng: &mut Rng) -> Self {
        Self { failures: if rng.u8(..5) == 0 { rng.usize(1..4) } else { 0 }, runs: Runs::default() }
    }

    fn run(&self) -> Result<()> {
        std::thread::yield_now();
        match self.runs.add() {
            run if run >= self.failures => Ok(()),
            run if run % 2 == 0 => std::panic::resume_unwind(Box::new("injected")),
            _ => Err(Error::new("injected")),
        }
    }

    fn successes(&self) -> usize {
        self.runs.count().saturating_sub(self.failures)
    }
}

fn name(dialect: usize) -> String {
    format!("d{dialect:02}")
}

impl Graph {
    fn new(rng: &mut Rng) -> Self {
        let size = rng.usize(2..60);
        let some = |rng: &mut Rng, least: usize, most: usize| {
            let count = rng.usize(least..=most);
            rng.choose_multiple(0..size, count)
        };
        let dialects =
            (0..size).map(|_| DialectNode { dependencies: some(rng, 0, 1), faults: Faults::new(rng) }).collect();
        let extension = |_| {
            let mut requires = some(rng, 1, 3);
            rng.shuffle(&mut requires);
            ExtensionNode { requires, loads: some(rng, 0, 1), late: rng.u8(..4) == 0, faults: Faults::new(rng) }
        };
        Self { dialects, extensions: (0..size).map(extension).collect() }
    }

    fn extension(&self, number: usize) -> Extension {
        let node = self.extensions[number].clone();
        let requires: Vec<_> = node.requires.iter().copied().map(name).collect();
        Extension::by_name(format!("e{number}"), requires, move |stage| {
            stage.operation(&format!("{}.op", name(node.requires[0]))).attach::<dyn Cost>(Cheap);
            stage.add_operation(node.added(number));
            node.loads.iter().for_each(|dialect| stage.load(name(*dialect)));
            node.faults.run()
        })
    }

    fn registry(&self) -> DialectRegistry {
        let registry = DialectRegistry::new();
        for (number, node) in self.dialects.iter().enumerate() {
            let dependencies: Vec<_> = node.dependencies.iter().map(|other| Dependency::from(name(*other))).collect();
            let faults = node.faults.clone();
            let definition = DialectDefinition::new(name(number), "node", dependencies, move |dialect| {
                dialect.operation(format!("{}.op", name(number)));
                faults.run()
            });
            registry.insert_definition(definition).unwrap();
        }
        for number in (0..self.extensions.len()).filter(|number| !self.extensions[*number].late) {
            registry.add_extension(self.extension(number));
        }
        registry
    }

    /// The model: the dialects loaded and the extensions applied after `calls`, in any order.
    fn closure(&self, calls: &[Call]) -> (BTreeSet<usize>, BTreeSet<usize>) {
        let appended = |number| calls.iter().any(|call| matches!(call, Call::Append(other) if *other == number));
        let present: Vec<_> =
            self.extensions.iter().enumerate().filter(|(number, node)| !node.late || appended(*number)).collect();
        let mut dialects = BTreeSet::new();
        for call in calls {
            if let Call::Load(dialect) | Call::Query(dialect) = call {
                dialects.insert(*dialect);
            }
            if let Call::Query(dialect) = call {
                dialects.extend(
                    present
                        .iter()
                        .filter(|(_, node)| node.requires.contains(dialect))
                        .flat_map(|(_, node)| &node.requires),
                );
            }
        }
        loop {
            let applied: BTreeSet<_> = present
                .iter()
                .filter(|(_, node)| node.requires.iter().all(|dialect| dialects.contains(dialect)))
                .map(|(number, _)| *number)
                .collect();
            let mut next = dialects.clone();
            next.extend(dialects.iter().flat_map(|dialect| &self.dialects[*dialect].dependencies));
            next.extend(applied.iter().flat_map(|number| &self.extensions[*number].loads));
            if next == dialects {
                return (dialects, applied);
            }
            dialects = next;
        }
    }

    /// Makes a call, retrying injected faults, and checks what must hold at once.
    fn call(&self, context: &Context, call: Call) {
        let attempt = || match call {
            Call::Load(dialect) => context.load_by_name(&name(dialect)).map(|_| self.check_complete(context, dialect)),
            Call::Query(dialect) => {
                context.operation_name(&format!("{}.op", name(dialect))).has_interface::<dyn Cost>().map(|has| {
                    let attaches =
                        |late| self.extensions.iter().any(|node| node.requires[0] == dialect && node.late == late);
                    assert!(has == attaches(false) || (has && attaches(true)));
                })
            }
            Call::Append(number) => context.append_registry(&registry_of([], [self.extension(number)])),
            Call::Fork(dialect) => {
                let fork = context.fork();
                fork.loaded_by_name(&name(dialect)).inspect(|_| self.check_complete(&fork, dialect));
                Ok(())
            }
        };
        while let Err(error) = attempt() {
            assert!(error.to_string().ends_with("injected"), "{error}");
        }
    }

    fn check_complete(&self, context: &Context, dialect: usize) {
        let (dialects, extensions) = self.closure(&[Call::Load(dialect)]);
        assert!(dialects.iter().all(|dialect| context.loaded_by_name(&name(*dialect)).is_some()));
        assert!(extensions.iter().all(|number| self.extensions[*number].faults.successes() == 1));
    }
}

impl ExtensionNode {
    fn added(&self, number: usize) -> String {
        format!("{}.by_{number}", name(self.requires[self.requires.len() - 1]))
    }
}

fn check_seed(seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let graph = Graph::new(&mut rng);
    let size = graph.dialects.len();
    let threads = rng.usize(8..=24);
    // Drawing from a few dialects leaves others unloaded, so that loading too much shows.
    let few = rng.usize(1..=size.div_ceil(4));
    let call = |_| match rng.u8(..4) {
        0 => Call::Load(rng.usize(..few)),
        1 => Call::Query(rng.usize(..few)),
        2 => Call::Append(rng.usize(..size)),
        _ => Call::Fork(rng.usize(..size)),
    };
    let calls: Vec<_> = (0..threads * CALLS_PER_THREAD).map(call).collect();
    let context = Context::with_registry(&graph.registry()).unwrap();
    on_threads(threads, |thread| {
        calls.iter().skip(thread).step_by(threads).for_each(|call| graph.call(&context, *call))
    });
    // A query that came before an append has yet to load what the append makes it need.
    calls.iter().filter(|call| matches!(call, Call::Query(_))).for_each(|call| graph.call(&context, *call));

    let (dialects, extensions) = graph.closure(&calls);
    assert_eq!(loaded(&context)[1..], dialects.iter().copied().map(name).collect::<Vec<_>>(), "seed {seed}");
    for (number, node) in graph.dialects.iter().enumerate() {
        assert_eq!(node.faults.successes(), usize::from(dialects.contains(&number)), "seed {seed}, dialect {number}");
    }
    for (number, node) in graph.extensions.iter().enumerate() {
        assert_eq!(
            node.faults.successes(),
            usize::from(extensions.contains(&number)),
            "seed {seed}, extension {number}"
        );
    }

    // With everything registered and loaded, every extension's effects show.
    (0..size).for_each(|number| {
        [Call::Append(number), Call::Load(number)].into_iter().for_each(|call| graph.call(&context, call))
    });
    for (number, node) in graph.extensions.iter().enumerate() {
        assert_eq!(context.is_registered_operation(&node.added(number)), Ok(true), "seed {seed}");
        let attached = graph.extensions.iter().any(|other| other.requires[0] == number);
        assert_eq!(cycles(&context, &format!("{}.op", name(number))).is_some(), attached, "seed {seed}");
    }
}

#[test]
fn threads_on_random_graphs_agree_with_the_sequential_model() {
    let graphs = std::env::var("RANDOM_GRAPHS").map_or(100, |count| count.parse().unwrap());
    (0..graphs).for_each(check_seed);
}
