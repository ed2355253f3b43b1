//! The models, and what they share.

mod caches;
mod callbacks;
mod extensions;
mod interning;
mod loading;
mod registry;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Context, Dependency, DialectDefinition, DialectRegistry, Extension, interface};

/// Loom's default stack is too small to unwind a panic on.
const STACK: usize = 1 << 16;
/// Overridden by `LOOM_MAX_PREEMPTIONS`.
const PREEMPTIONS: usize = 3;

/// Runs `body` under every schedule.
fn check(body: fn()) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound.get_or_insert(PREEMPTIONS);
    model.max_branches = 100_000;
    model.check(move || spawn(body).join().unwrap());
}

fn spawn<T: Send + 'static>(body: impl FnOnce() -> T + Send + 'static) -> loom::thread::JoinHandle<T> {
    loom::thread::Builder::new().stack_size(STACK).spawn(body).unwrap()
}

/// Runs the two at once.
fn race<S: Send + Sync + 'static, A: Send + 'static, B>(
    shared: &Arc<S>,
    first: impl FnOnce(&S) -> A + Send + 'static,
    second: impl FnOnce(&S) -> B,
) -> (A, B) {
    let theirs = Arc::clone(shared);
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
