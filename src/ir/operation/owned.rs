//! A module that keeps its context alive.

use std::fmt;
use std::sync::Arc;

use super::Module;
use crate::Context;

self_cell::self_cell!(
    struct Pair {
        owner: Arc<Context>,
        #[covariant]
        dependent: Module,
    }
);

/// A [`Module`] together with its context. It borrows nothing, so it can be stored, returned, or
/// sent to another thread or task. Several may share one context, by clones of an `Arc`.
///
/// ```
/// use dialect_registry::{Attribute, Context, OwnedModule, parse_module};
///
/// let warm = Context::new();
/// let mut job = OwnedModule::new(warm.fork(), |context| parse_module(context, "module @job {}"))?;
///
/// let worker = std::thread::spawn(move || {
///     job.edit(|module| {
///         module.set_attribute(module.root().id(), "my.done", Attribute::unit(module.context()))
///     })?;
///     Ok::<_, dialect_registry::Error>(job)
/// });
/// assert!(worker.join().unwrap()?.module().root().attribute("my.done").is_some());
/// # Ok::<(), dialect_registry::Error>(())
/// ```
///
/// No handle outlives it:
///
/// ```compile_fail,E0505
/// # use dialect_registry::*;
/// let job = OwnedModule::new(Context::new(), |context| Module::new(context)).unwrap();
/// let location = job.module().root().location();
/// drop(job);
/// drop(location);
/// ```
pub struct OwnedModule(Pair);

impl OwnedModule {
    /// Keeps `context`, and the module that `make` parses, builds or
    /// [copies](crate::Op::copy_to) in it.
    pub fn new<E>(
        context: impl Into<Arc<Context>>,
        make: impl for<'c> FnOnce(&'c Context) -> Result<Module<'c>, E>,
    ) -> Result<Self, E> {
        Pair::try_new(context.into(), |context| make(context)).map(OwnedModule)
    }

    /// The module, to read, verify or print.
    pub fn module(&self) -> &Module<'_> {
        self.0.borrow_dependent()
    }

    /// Lends the module to `edit`, which may also run passes on it. Ids stay valid from call to
    /// call.
    pub fn edit<R>(&mut self, edit: impl for<'c> FnOnce(&mut Module<'c>) -> R) -> R {
        self.0.with_dependent_mut(|_, module| edit(module))
    }

    /// The context that it keeps.
    pub fn context(&self) -> &Arc<Context> {
        self.0.borrow_owner()
    }
}

impl fmt::Display for OwnedModule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.module(), f)
    }
}

impl fmt::Debug for OwnedModule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
