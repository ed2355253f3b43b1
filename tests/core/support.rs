//! Small dialects and interfaces that the tests share.

use std::fmt::Debug;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use dialect_registry::{
    Context, Dependency, Dialect, DialectBuilder, DialectDefinition, DialectRegistry, Error,
    ErrorKind, Extension, Result, interface,
};

pub(crate) trait Cost: Send + Sync {
    fn cycles(&self) -> u32 {
        1
    }
}
interface!(dyn Cost, provided_by = "add the extension `costs`");

pub(crate) struct Cheap;
impl Cost for Cheap {}

pub(crate) struct Takes(pub(crate) u32);
impl Cost for Takes {
    fn cycles(&self) -> u32 {
        self.0
    }
}

pub(crate) struct Toy {
    pub(crate) version: u32,
}

impl Dialect for Toy {
    const NAMESPACE: &'static str = "toy";

    fn initialize(dialect: &mut DialectBuilder) -> Result<Self> {
        dialect.operation("toy.add");
        dialect.operation("toy.mul");
        dialect.ty("toy.matrix");
        dialect.attribute("toy.matrix");
        Ok(Self { version: 1 })
    }
}

/// Another dialect with `Toy`'s namespace.
pub(crate) struct Impostor;

impl Dialect for Impostor {
    const NAMESPACE: &'static str = "toy";

    fn initialize(_: &mut DialectBuilder) -> Result<Self> {
        Ok(Self)
    }
}

pub(crate) struct Loops;

impl Dialect for Loops {
    const NAMESPACE: &'static str = "loops";
    const DEPENDENCIES: &'static [Dependency] = &[Dependency::on::<Toy>()];

    fn initialize(dialect: &mut DialectBuilder) -> Result<Self> {
        dialect.operation("loops.for");
        Ok(Self)
    }
}

/// Counts the runs of callbacks.
#[derive(Clone, Default)]
pub(crate) struct Runs(Arc<AtomicUsize>);

impl Runs {
    /// Gives the number of earlier runs.
    pub(crate) fn add(&self) -> usize {
        self.0.fetch_add(1, Ordering::SeqCst)
    }

    pub(crate) fn count(&self) -> usize {
        self.0.load(Ordering::SeqCst)
    }

    /// A dialect with the one operation `NAME.op`.
    pub(crate) fn dialect(&self, name: &str, dependencies: &[&'static str]) -> DialectDefinition {
        let dependencies: Vec<_> =
            dependencies.iter().map(|name| Dependency::named(name)).collect();
        let runs = self.clone();
        DialectDefinition::new(name.to_owned(), name.to_owned(), dependencies, move |dialect| {
            runs.add();
            dialect.operation(format!("{}.op", dialect.namespace()));
            Ok(())
        })
    }

    /// An extension that attaches `Cheap` to `operation`.
    pub(crate) fn cost_of(&self, operation: &'static str, requires: &[&'static str]) -> Extension {
        let runs = self.clone();
        Extension::by_name(format!("cost of {operation}"), requires.iter().copied(), move |stage| {
            runs.add();
            stage.operation(operation).attach::<dyn Cost>(Cheap);
            Ok(())
        })
    }
}

/// Lets callbacks reach the context that runs them.
#[derive(Clone, Default)]
pub(crate) struct Backdoor(Arc<OnceLock<Weak<Context>>>);

impl Backdoor {
    pub(crate) fn open(&self, context: Context) -> Arc<Context> {
        let context = Arc::new(context);
        self.0.set(Arc::downgrade(&context)).unwrap();
        context
    }

    pub(crate) fn context(&self) -> Arc<Context> {
        self.0.get().and_then(Weak::upgrade).unwrap()
    }

    pub(crate) fn dialect(
        &self,
        name: &'static str,
        initialize: fn(&Context) -> Result<()>,
    ) -> DialectDefinition {
        let door = self.clone();
        DialectDefinition::dynamic(name, move |_| initialize(&door.context()))
    }
}

/// An extension that attaches a model to `operation`, different from any other's.
pub(crate) fn takes(cycles: u32, operation: &'static str, requires: &[&'static str]) -> Extension {
    Extension::by_name("takes", requires.iter().copied(), move |stage| {
        Ok(_ = stage.operation(operation).attach::<dyn Cost>(Takes(cycles)))
    })
}

pub(crate) fn failing(requires: &[&'static str]) -> Extension {
    Extension::by_name("failing", requires.iter().copied(), |_| Err(Error::new("no")))
}

pub(crate) fn loads(needed: &'static str, requires: &[&'static str]) -> Extension {
    Extension::by_name(format!("loads {needed}"), requires.iter().copied(), move |stage| {
        stage.load(needed);
        Ok(())
    })
}

pub(crate) fn broken(name: &'static str) -> DialectDefinition {
    DialectDefinition::dynamic(name, |_| Err(Error::new("broken")))
}

pub(crate) fn dialect(name: &str) -> DialectDefinition {
    Runs::default().dialect(name, &[])
}

pub(crate) fn toy() -> DialectDefinition {
    DialectDefinition::of::<Toy>()
}

pub(crate) fn registry_of<const D: usize, const E: usize>(
    dialects: [DialectDefinition; D],
    extensions: [Extension; E],
) -> DialectRegistry {
    let registry = DialectRegistry::new();
    registry.insert_all(dialects).unwrap();
    for extension in extensions {
        registry.add_extension(extension);
    }
    registry
}

pub(crate) fn context_of<const D: usize, const E: usize>(
    dialects: [DialectDefinition; D],
    extensions: [Extension; E],
) -> Context {
    Context::with_registry(&registry_of(dialects, extensions)).unwrap()
}

pub(crate) fn loaded(context: &Context) -> Vec<&str> {
    context.loaded_dialects().into_iter().map(|dialect| dialect.namespace()).collect()
}

pub(crate) fn cycles(context: &Context, operation: &str) -> Option<u32> {
    context.operation_name(operation).interface::<dyn Cost>().unwrap().map(Cost::cycles)
}

#[track_caller]
pub(crate) fn assert_error<T: Debug>(result: Result<T>, kind: ErrorKind, phrases: &[&str]) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    for phrase in phrases {
        assert!(error.to_string().contains(phrase), "`{phrase}` is not in: {error}");
    }
}

/// Runs `work` on `count` threads that start together.
pub(crate) fn on_threads<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let start = std::sync::Barrier::new(count);
    let run = |thread| {
        start.wait();
        work(thread)
    };
    crossbeam::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|thread| scope.spawn(move |_| run(thread))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
    .unwrap()
}
