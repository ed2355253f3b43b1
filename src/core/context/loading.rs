//! The calls that load dialects and append registries.

use std::fmt;
use std::slice;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::{Context, LoadedDialect, Parallelism};
use crate::core::dialect::{Dialect, DialectDefinition, Extension, Key};
use crate::core::error::Result;
use crate::core::registry::{DialectRegistry, Frozen, with_dependencies};
use crate::core::store::{Batch, Progress};
use crate::core::sync::Ordering;

/// Initializers that are done sooner than this are not worth waking other threads for.
const WORTH_SHARING: Duration = Duration::from_micros(500);

impl Context {
    /// The dialect `D`, loaded first if need be. It does not have to be registered.
    #[inline]
    pub fn load<D: Dialect>(&self) -> Result<LoadedDialect<'_, D>> {
        match self.cached::<D>() {
            Some(dialect) => Ok(dialect),
            None => self.load_slow::<D>(),
        }
    }

    #[cold]
    fn load_slow<D: Dialect>(&self) -> Result<LoadedDialect<'_, D>> {
        let dialect = self.load_definition(&DialectDefinition::of::<D>())?;
        // A dynamic dialect could have borrowed the type as its key.
        let typed =
            dialect.downcast().ok_or_else(|| dialect.definition().clash_with(&Key::of::<D>()))?;
        Ok(self.remember_type(typed))
    }

    /// Like [`load`](Self::load), for any definition, such as a dynamic dialect's.
    pub fn load_definition(&self, definition: &DialectDefinition) -> Result<LoadedDialect<'_>> {
        let namespace = definition.namespace();
        let why = format_args!("it was asked for by its definition");
        if let Some(cell) = self.store().dialect_cell(namespace) {
            cell.record().definition().map_or(Ok(()), |known| known.check_same(definition))?;
        } else {
            definition.check_namespace()?;
            let batch = Batch {
                dialects: &with_dependencies(vec![definition.clone()], false)?,
                extensions: &[],
                is_owned: true,
            };
            self.store().append(batch, |plan| plan.want(namespace, Progress::Loaded, why))?;
        }
        self.load_cell(namespace, why)
    }

    /// The dialect registered under `namespace`, loaded first if need be.
    #[inline]
    pub fn load_by_name(&self, namespace: &str) -> Result<LoadedDialect<'_>> {
        match self.find_dialect(namespace)? {
            Some(dialect) => Ok(dialect),
            None => self.load_unknown(namespace),
        }
    }

    /// An error, unless an append has brought the dialect since the caller looked.
    #[cold]
    fn load_unknown(&self, namespace: &str) -> Result<LoadedDialect<'_>> {
        let snapshot = self.store().snapshot();
        match snapshot.record(namespace).has_dialect() {
            true => self.load_by_name(namespace),
            false => Err(snapshot.unknown_dialect(namespace)),
        }
    }

    /// Like [`load_by_name`](Self::load_by_name), but an unregistered namespace gives `None`.
    #[inline]
    pub fn find_dialect(&self, namespace: &str) -> Result<Option<LoadedDialect<'_>>> {
        self.find_dialect_because(namespace, format_args!("it was asked for by name"))
    }

    #[inline(always)]
    pub(super) fn find_dialect_because(
        &self,
        namespace: &str,
        why: fmt::Arguments<'_>,
    ) -> Result<Option<LoadedDialect<'_>>> {
        match self.store().dialect_cell(namespace) {
            Some(cell) if cell.loaded().is_some() => Ok(Some(LoadedDialect::new(cell))),
            Some(_) => self.load_cell(namespace, why).map(Some),
            None => Ok(None),
        }
    }

    #[inline(never)]
    pub(super) fn load_cell(
        &self,
        namespace: &str,
        why: fmt::Arguments<'_>,
    ) -> Result<LoadedDialect<'_>> {
        self.store().transact(|plan| plan.want(namespace, Progress::Loaded, why))?;
        Ok(LoadedDialect::new(self.store().cell(namespace)))
    }

    /// The dialect `D`, if it is loaded.
    #[inline]
    pub fn loaded<D: Dialect>(&self) -> Option<LoadedDialect<'_, D>> {
        self.cached::<D>()
            .or_else(|| Some(self.remember_type(self.loaded_by_name(D::NAMESPACE)?.downcast()?)))
    }

    /// The dialect loaded under `namespace`, if there is one.
    #[inline]
    pub fn loaded_by_name(&self, namespace: &str) -> Option<LoadedDialect<'_>> {
        self.store().dialect_cell(namespace).filter(|cell| cell.is_loaded()).map(LoadedDialect::new)
    }

    /// Loads every registered dialect and applies every extension that can be, or on an error none.
    /// Slow initializers run in parallel.
    pub fn load_all(&self) -> Result<()> {
        let snapshot = self.store().snapshot();
        let namespaces: Vec<_> = snapshot.dialects().map(|(namespace, _)| namespace).collect();
        if !matches!(self.parallelism(), Parallelism::Off) {
            self.initialize_ahead(&namespaces)?;
        }
        let why = format_args!("all dialects were asked for");
        self.store().transact(|plan| plan.want_each(&namespaces, Progress::Settled, why))
    }

    /// Runs initializers for a transaction to adopt, on the pool once they prove slow.
    fn initialize_ahead(&self, namespaces: &[&str]) -> Result<()> {
        let initialize =
            |namespace: &&str| self.store().cell(namespace).record().initialize(self.id()).err();
        let start = Instant::now();
        let mut rest = namespaces.iter();
        let mut failure = None;
        while failure.is_none() && start.elapsed() < WORTH_SHARING {
            let Some(namespace) = rest.next() else { return Ok(()) };
            failure = initialize(namespace);
        }
        let failure = failure.or_else(|| {
            self.in_parallel(|parallel| match parallel {
                true => rest.as_slice().par_iter().find_map_first(initialize),
                false => rest.find_map(initialize),
            })
        });
        failure.map_or(Ok(()), Err)
    }

    /// Adds a registry's dialects and extensions.
    ///
    /// Its extensions on dialects that the context already had run now, whether or not those are
    /// loaded. If that would make such a dialect fail to load or to answer, this fails instead. On
    /// an error nothing changes. Appending what the context already has is a cheap no-op.
    #[inline]
    pub fn append_registry(&self, registry: &DialectRegistry) -> Result<()> {
        match registry.lone_extension() {
            Some(extension) => self.append_extension(extension, false).map(drop),
            None => self.append_frozen(&registry.freeze()?),
        }
    }

    fn append_frozen(&self, frozen: &Arc<Frozen>) -> Result<()> {
        let is_base = Arc::ptr_eq(frozen, &self.store().family().base);
        if !is_base && frozen.appended_to.load(Ordering::Acquire) != self.id() {
            self.store().append(Batch::of(frozen), |_| Ok(()))?;
            frozen.appended_to.store(self.id(), Ordering::Release);
        }
        Ok(())
    }

    /// Like [appending](Self::append_registry) a registry with one extension. Says whether it was
    /// new.
    ///
    /// ```
    /// use dialect_registry::{Builtin, Context, Extension, Stage, interface};
    ///
    /// struct Scope;
    /// interface!(Scope);
    ///
    /// let context = Context::new();
    /// context.add_extension(Extension::new(|stage: &mut Stage, _: &Builtin| {
    ///     stage.dialect("builtin").attach::<Scope>(Scope);
    ///     Ok(())
    /// }))?;
    /// assert!(context.load::<Builtin>()?.interface::<Scope>()?.is_some());
    /// # Ok::<(), dialect_registry::Error>(())
    /// ```
    #[inline]
    pub fn add_extension(&self, extension: Extension) -> Result<bool> {
        self.append_extension(&extension, true)
    }

    fn append_extension(&self, extension: &Extension, is_owned: bool) -> Result<bool> {
        self.store().append(
            Batch { dialects: &[], extensions: slice::from_ref(extension), is_owned },
            |_| Ok(()),
        )
    }

    /// Loads the dialects that `registry` lists for [preloading](DialectRegistry::add_preload).
    ///
    /// They must be available in this context. If one is not, the error names it and none loads.
    pub fn preload(&self, registry: &DialectRegistry) -> Result<()> {
        let (names, why) = (registry.preload_names(), format_args!("it is listed for preloading"));
        let loaded = self.store().transact(|plan| plan.want_each(&names, Progress::Loaded, why));
        loaded.map_err(|error| error.during("while preloading"))
    }
}
