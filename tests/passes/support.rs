//! What the tests share.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use dialect_registry::pass::FnPass;
use dialect_registry::*;

/// A registry with the standard dialects, and nothing loaded.
pub(crate) fn standard() -> DialectRegistry {
    let registry = DialectRegistry::new();
    register_all_dialects(&registry).unwrap();
    registry
}

/// A context with a pool of its own, or with threading off if `threads` is 0.
pub(crate) fn context_on(registry: &DialectRegistry, threads: usize) -> Context {
    let context = Context::with_registry(registry).unwrap();
    context.set_parallelism(match threads {
        0 => Parallelism::Off,
        _ => Parallelism::Pool(Arc::new(
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap(),
        )),
    });
    context
}

pub(crate) fn bundled() -> PassRegistry {
    let passes = PassRegistry::new();
    transforms::register_all_passes(&passes).unwrap();
    passes
}

/// A module of empty functions `@f0`, `@f1` and so on, one to a line.
pub(crate) fn functions(context: &Context, count: usize) -> Module<'_> {
    let text: String =
        (0..count).map(|index| format!("func.func @f{index}() {{ return }}\n")).collect();
    parse_module(context, &text).unwrap()
}

/// The number in the name of the function that a pass runs on.
pub(crate) fn number(module: &Module<'_>) -> usize {
    module.root().symbol_name().unwrap().to_str().unwrap()[1..].parse().unwrap()
}

/// `builtin.module(func.func(PASSES))`.
pub(crate) fn on_functions(passes: impl IntoIterator<Item = FnPass>) -> PassManager {
    let mut manager = PassManager::new("builtin.module");
    let nested = manager.nest("func.func").unwrap();
    passes.into_iter().for_each(|pass| _ = nested.add(pass).unwrap());
    manager
}

/// A manager that runs `pass` on any operation.
pub(crate) fn just(pass: FnPass) -> PassManager {
    let mut manager = PassManager::new("any");
    manager.add(pass).unwrap();
    manager
}

/// Puts an operation called `name` at the start of the root.
pub(crate) fn build(module: &mut Module<'_>, name: &str) -> Result<(), Diagnostic> {
    let (start, location) = (InsertPoint::Start(module.body()?), module.root().location());
    Ok(module.builder(start, location).build(name, &[], &[]).map(drop)?)
}

pub(crate) fn building(name: &'static str) -> FnPass {
    pass_fn(format!("build-{name}"), move |module, _| build(module, name))
}

pub(crate) fn count(module: &Module<'_>, name: &str) -> usize {
    module.root().walk().filter(|op| op.name().as_str() == name).count()
}

/// Counts calls from any thread.
#[derive(Clone, Default)]
pub(crate) struct Counter(Arc<AtomicUsize>);

impl Counter {
    pub(crate) fn bump(&self) {
        self.0.fetch_add(1, Ordering::SeqCst);
    }

    pub(crate) fn get(&self) -> usize {
        self.0.load(Ordering::SeqCst)
    }
}

/// A dialect with the one operation `NAME.op`, and a count of the runs of its initializer.
pub(crate) fn counted(name: &str) -> (DialectDefinition, Counter) {
    let (runs, operation) = (Counter::default(), format!("{name}.op"));
    let counter = runs.clone();
    let definition = DialectDefinition::dynamic(name.to_owned(), move |dialect| {
        counter.bump();
        std::thread::yield_now();
        dialect.operation(operation.clone());
        Ok(())
    });
    (definition, runs)
}

/// An interface with nothing in it.
pub(crate) struct Marked;
interface!(Marked);

/// An extension on the dialects `requires` that marks `operation`, and a count of its runs.
pub(crate) fn marking(
    key: &'static str,
    requires: &[&'static str],
    operation: &'static str,
) -> (Extension, Counter) {
    let runs = Counter::default();
    let counter = runs.clone();
    let extension = Extension::by_name(key, requires.iter().copied(), move |stage| {
        counter.bump();
        stage.operation(operation).attach::<Marked>(Marked);
        Ok(())
    });
    (extension, runs)
}

/// The lines of `text` after `pipeline`, without indentation, between `|`.
pub(crate) fn after_in(context: &Context, pipeline: &str, text: &str) -> String {
    let mut module = parse_module(context, text).unwrap();
    PassManager::parse(&format!("builtin.module({pipeline})"), &bundled())
        .unwrap()
        .run(&mut module)
        .unwrap();
    module.to_string().lines().map(str::trim).collect::<Vec<_>>().join(" | ")
}

/// Like [`after_in`], with the standard dialects and unregistered ones.
pub(crate) fn after(pipeline: &str, text: &str) -> String {
    let context = context_on(&standard(), 0);
    context.allow_unregistered_dialects(true);
    after_in(&context, pipeline, text)
}

#[track_caller]
pub(crate) fn assert_has(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in: {text}"));
}
