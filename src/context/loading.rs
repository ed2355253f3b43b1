//! The calls that load dialects and append registries.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::plan::{Load, Request};
use super::{Context, LoadedDialect, Parallelism};
use crate::dialect::{Dialect, DialectDefinition, Key};
use crate::error::Result;
use crate::registry::{Available, DialectRegistry};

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
        dialect.downcast().ok_or_else(|| dialect.definition().clash_with(&Key::of::<D>()))
    }

    /// Like [`load`](Self::load), for any definition, such as a dynamic dialect's.
    pub fn load_definition(&self, definition: &DialectDefinition) -> Result<LoadedDialect<'_>> {
        let namespace = definition.namespace();
        let implied = match self.snapshot().available.dialect(namespace) {
            Some(known) => known.check_same(definition).map(|()| None)?,
            None => Some(Available::implied_by(definition.clone())?),
        };
        let why = format_args!("it was asked for by its definition");
        self.transact(&Request { bring: implied.as_ref(), load: Load::Names(&[namespace]), why })?;
        self.load_by_name(namespace)
    }

    /// The dialect registered under `namespace`, loaded first if need be.
    #[inline]
    pub fn load_by_name(&self, namespace: &str) -> Result<LoadedDialect<'_>> {
        self.find_dialect(namespace)?.ok_or_else(|| self.unknown_dialect(namespace))
    }

    #[cold]
    fn unknown_dialect(&self, namespace: &str) -> crate::error::Error {
        self.snapshot().available.unknown(namespace)
    }

    /// Like [`load_by_name`](Self::load_by_name), but an unregistered namespace gives `None`.
    #[inline]
    pub fn find_dialect(&self, namespace: &str) -> Result<Option<LoadedDialect<'_>>> {
        self.find_dialect_because(namespace, format_args!("it was asked for by name"))
    }

    #[inline]
    pub(super) fn find_dialect_because(
        &self,
        namespace: &str,
        why: fmt::Arguments<'_>,
    ) -> Result<Option<LoadedDialect<'_>>> {
        match self.cached_by_name(namespace) {
            Some(dialect) => Ok(Some(dialect)),
            None => self.find_dialect_slow(namespace, why),
        }
    }

    #[cold]
    fn find_dialect_slow(&self, namespace: &str, why: fmt::Arguments<'_>) -> Result<Option<LoadedDialect<'_>>> {
        {
            // A guard, unlike an `Arc`, lets threads that keep missing write nothing shared.
            let snapshot = self.shared().loading.snapshot.load();
            if let Some(loaded) = snapshot.dialect(namespace) {
                return Ok(Some(self.handle_of(&loaded.built)));
            }
            if snapshot.available.dialect(namespace).is_none() {
                return Ok(None);
            }
        }
        self.transact(&Request { bring: None, load: Load::Names(&[namespace]), why })?;
        Ok(self.loaded_by_name(namespace))
    }

    /// The dialect `D`, if it is loaded.
    #[inline]
    pub fn loaded<D: Dialect>(&self) -> Option<LoadedDialect<'_, D>> {
        self.cached::<D>().or_else(|| self.loaded_by_name(D::NAMESPACE)?.downcast())
    }

    /// The dialect loaded under `namespace`, if there is one.
    #[inline]
    pub fn loaded_by_name(&self, namespace: &str) -> Option<LoadedDialect<'_>> {
        self.cached_by_name(namespace).or_else(|| {
            let snapshot = self.shared().loading.snapshot.load();
            Some(self.handle_of(&snapshot.dialect(namespace)?.built))
        })
    }

    /// Loads every registered dialect, or on an error none. Slow initializers run in parallel.
    pub fn load_all(&self) -> Result<()> {
        if !matches!(self.parallelism(), Parallelism::Off) {
            self.initialize_ahead()?;
        }
        self.transact(&Request {
            bring: None,
            load: Load::AllRegistered,
            why: format_args!("all dialects were asked for"),
        })
    }

    /// Runs initializers for a transaction to adopt, on the pool once they prove slow.
    fn initialize_ahead(&self) -> Result<()> {
        let snapshot = self.snapshot();
        let unloaded: Vec<_> =
            snapshot.available.registered().filter(|dialect| snapshot.dialect(dialect.namespace()).is_none()).collect();
        let initialize = |definition: &&DialectDefinition| self.initialize(definition).err();
        let start = Instant::now();
        let mut rest = unloaded.iter();
        let mut failure = None;
        while failure.is_none() && start.elapsed() < WORTH_SHARING {
            let Some(definition) = rest.next() else { return Ok(()) };
            failure = initialize(definition);
        }
        let failure = failure.or_else(|| {
            self.in_parallel(|parallel| match parallel {
                true => rest.as_slice().par_iter().find_map_first(initialize),
                false => rest.find_map(initialize),
            })
        });
        failure.map_or(Ok(()), Err)
    }

    /// Adds a registry's dialects and extensions, and applies the extensions to what is loaded.
    ///
    /// On an error nothing changes. Appending what the context already has is a cheap no-op.
    pub fn append_registry(&self, registry: &DialectRegistry) -> Result<()> {
        self.append(&registry.freeze()?)
    }

    pub(super) fn append(&self, more: &Arc<Available>) -> Result<()> {
        if Arc::ptr_eq(&self.shared().loading.snapshot.load().available, more) {
            return Ok(());
        }
        self.transact(&Request { bring: Some(more), load: Load::Names(&[]), why: format_args!("") })
    }

    /// Loads the dialects that `registry` lists for [preloading](DialectRegistry::add_preload).
    ///
    /// They must be available in this context. If one is not, the error names it and none loads.
    pub fn preload(&self, registry: &DialectRegistry) -> Result<()> {
        let names = registry.preload_names();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let request =
            Request { bring: None, load: Load::Names(&names), why: format_args!("it is listed for preloading") };
        self.transact(&request).map_err(|error| error.during("while preloading"))
    }
}
