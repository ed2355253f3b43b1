//! Listing what a context has, and what it lacks.

use std::sync::Arc;

use super::{Context, LoadedDialect, OpenPromise, OperationName, kinds};
use crate::core::dialect::{Interface, Key};
use crate::core::error::Result;
use crate::core::registry::Registered;
use crate::core::store::{Progress, Record, Snapshot};

/// A registered extension that is waiting for dialects to load.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PendingExtension {
    /// The extension's identity.
    pub key: Key,
    /// The dialects that it requires and that are not loaded.
    pub waiting_for: Vec<String>,
}

impl Context {
    /// The dialects loaded at this moment, in ascending order.
    pub fn loaded_dialects(&self) -> Vec<LoadedDialect<'_>> {
        self.store().snapshot().loaded().map(|(namespace, _)| self.handle_of(namespace)).collect()
    }

    /// The registered namespaces, in ascending order.
    ///
    /// A dialect that came only as a dependency, or through [`load`](Self::load), is not listed,
    /// though it too can be loaded by name.
    pub fn available_dialects(&self) -> Vec<String> {
        self.store().snapshot().registered().map(str::to_owned).collect()
    }

    /// The operations of the loaded dialects, by dialect and then by name.
    pub fn loaded_operations(&self) -> Result<Vec<OperationName<'_>>> {
        Ok(self
            .settled_snapshot()?
            .loaded()
            .flat_map(|(_, record)| self.names_in(record))
            .collect())
    }

    /// The loaded dialects that have `I`, with their models. An open promise of `I` is an error.
    pub fn loaded_dialects_with<I: Interface + ?Sized>(
        &self,
    ) -> Result<Vec<(LoadedDialect<'_>, &I)>> {
        if let Some(owner) = I::OWNER {
            self.find_dialect_because(owner, format_args!("it owns interface `{}`", I::NAME))?;
        }
        self.ask_each_dialect(|dialect, _, found| {
            found.extend(dialect.interface::<I>()?.map(|model| (dialect, model)));
            Ok(())
        })
    }

    /// The promises of the loaded dialects that nothing registered keeps.
    pub fn open_promises(&self) -> Result<Vec<OpenPromise>> {
        self.ask_each_dialect(|dialect, record, open| {
            let mut subjects = vec![dialect.subject()];
            subjects.extend(self.names_in::<kinds::Operation>(record).map(|name| name.subject()));
            subjects.extend(self.names_in::<kinds::Type>(record).map(|name| name.subject()));
            subjects.extend(self.names_in::<kinds::Attribute>(record).map(|name| name.subject()));
            subjects
                .into_iter()
                .try_for_each(|subject| subject.open_promises().map(|more| open.extend(more)))
        })
    }

    /// The extensions that are waiting for dialects, in the order they were registered.
    pub fn pending_extensions(&self) -> Vec<PendingExtension> {
        let snapshot = self.store().snapshot();
        let in_base = (0..).zip(&snapshot.family.base.extensions);
        let unfinished = snapshot.records().flat_map(|(_, record)| record.unfinished());
        let mut all: Vec<_> = in_base
            .chain(unfinished.map(|Registered { order, extension }| (*order, extension)))
            .collect();
        all.sort_by_key(|(order, _)| *order);
        all.dedup_by_key(|(order, _)| *order);
        let all = all.into_iter().map(|(_, extension)| PendingExtension {
            key: extension.key().clone(),
            waiting_for: extension
                .requires()
                .filter(|name| !snapshot.is_loaded(name))
                .map(str::to_owned)
                .collect(),
        });
        all.filter(|extension| !extension.waiting_for.is_empty()).collect()
    }

    /// A dialect that a snapshot of this context shows as loaded.
    fn handle_of(&self, namespace: &str) -> LoadedDialect<'_> {
        LoadedDialect::new(self.store().cell(namespace))
    }

    /// A snapshot in which every loaded dialect is settled.
    fn settled_snapshot(&self) -> Result<Arc<Snapshot>> {
        loop {
            let snapshot = self.store().snapshot();
            let unsettled =
                || snapshot.loaded().filter(|(_, record)| record.progress() < Progress::Settled);
            if unsettled().next().is_none() {
                return Ok(snapshot);
            }
            self.store().transact(|plan| {
                plan.settles_all = true;
                let why = format_args!("the loaded dialects were listed");
                unsettled()
                    .try_for_each(|(namespace, _)| plan.want(namespace, Progress::Settled, why))
            })?;
        }
    }

    /// Collects what `ask` finds out about the loaded dialects, all from one side of any append.
    fn ask_each_dialect<'c, T>(
        &'c self,
        ask: impl Fn(LoadedDialect<'c>, &Record, &mut Vec<T>) -> Result<()>,
    ) -> Result<Vec<T>> {
        loop {
            let (snapshot, mut found) = (self.settled_snapshot()?, Vec::new());
            let outcome = snapshot
                .loaded()
                .try_for_each(|(name, record)| ask(self.handle_of(name), record, &mut found));
            // The answers come from the cells, so they match the snapshot only if no record
            // changed.
            let is_current =
                |(name, record)| Arc::ptr_eq(record, &self.store().cell(name).record());
            if snapshot.loaded().all(is_current) {
                return outcome.map(|()| found);
            }
        }
    }
}
