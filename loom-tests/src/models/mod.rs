//! The models, and what they share.

mod appending;
mod caches;
mod callbacks;
mod extensions;
mod interning;
mod loading;
mod registry;
mod table;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Context, Dependency, DialectDefinition, DialectRegistry, Extension, interface};

/// Loom's default stack is too small to unwind a panic on.
const STACK: usize = 1 << 16;
/// Overridden by `LOOM_MAX_PREEMPTIONS`.
const PREEMPTIONS: usize = 3;

thread_local! {
    /// Which side of a [`race`] starts. Loom's threads share one real thread, and so this.
    static SWAPPED: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// Runs `body` under every schedule.
///
/// Loom remembers only the last access to an atomic, so a writer's own load hides an earlier
/// reader's, and their race goes unexplored. Letting each side start in turn makes up for that.
fn check(body: fn()) {
    check_within(PREEMPTIONS, body);
}

fn check_within(preemptions: usize, body: fn()) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound.get_or_insert(preemptions);
    model.max_branches = 100_000;
    for swapped in [false, true] {
        SWAPPED.set(swapped);
        model.check(move || spawn(body).join().unwrap());
    }
}

fn spawn<T: Send + 'static>(
    body: impl FnOnce() -> T + Send + 'static,
) -> loom::thread::JoinHandle<T> {
    loom::thread::Builder::new().stack_size(STACK).spawn(body).unwrap()
}

/// Runs the two at once.
fn race<S: Send + Sync + 'static, A: Send + 'static, B: Send + 'static>(
    shared: &Arc<S>,
    first: impl FnOnce(&S) -> A + Send + 'static,
    second: impl FnOnce(&S) -> B + Send + 'static,
) -> (A, B) {
    let theirs = Arc::clone(shared);
    if SWAPPED.get() {
        let second = spawn(move || second(&theirs));
        return (first(shared), second.join().unwrap());
    }
    let first = spawn(move || first(&theirs));
    let second = second(shared);
    (first.join().unwrap(), second)
}

/// Counts a callback's runs, out of loom's sight so that counting orders nothing.
#[derive(Clone, Default)]
struct Runs(Arc<AtomicUsize>);

impl Runs {
    /// Gives the number of earlier runs.
    fn add(&self) -> usize {
        self.0.fetch_add(1, Ordering::Relaxed)
    }

    fn count(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }
}

struct Marked;
interface!(Marked);

/// A dialect with the one operation `NAME.op`.
fn dialect(name: &'static str, dependencies: &[&'static str], runs: &Runs) -> DialectDefinition {
    let dependencies: Vec<_> = dependencies.iter().map(|name| Dependency::named(name)).collect();
    let runs = runs.clone();
    DialectDefinition::new(name, name, dependencies, move |dialect| {
        runs.add();
        dialect.operation(format!("{name}.op"));
        Ok(())
    })
}

/// An extension that attaches `Marked` to `a.op`.
fn marker(requires: &[&'static str], runs: &Runs) -> Extension {
    let runs = runs.clone();
    Extension::by_name("marker", requires.iter().copied(), move |stage| {
        runs.add();
        stage.operation("a.op").attach::<Marked>(Marked);
        Ok(())
    })
}

fn registry_of(dialects: &[DialectDefinition], extensions: &[Extension]) -> DialectRegistry {
    let registry = DialectRegistry::new();
    registry.insert_all(dialects.iter().cloned()).unwrap();
    for extension in extensions {
        registry.add_extension(extension.clone());
    }
    registry
}

fn context_of(dialects: &[DialectDefinition], extensions: &[Extension]) -> Arc<Context> {
    Arc::new(Context::with_registry(&registry_of(dialects, extensions)).unwrap())
}

fn load(context: &Context, name: &str) {
    context.load_by_name(name).unwrap();
}

fn is_marked(context: &Context) -> bool {
    context.operation_name("a.op").has_interface::<Marked>().unwrap()
}

/// The loaded dialects other than `builtin`, with spaces between.
fn loaded(context: &Context) -> String {
    let names = context.loaded_dialects().into_iter().map(|dialect| dialect.namespace());
    names.filter(|name| *name != "builtin").collect::<Vec<_>>().join(" ")
}
