//! Changing what a context has published.
//!
//! A transaction plans against the current snapshot with no lock held, running callbacks as it
//! goes, and then takes the commit lock. If the snapshot is still current it stores its own. If not,
//! it plans again under the lock from the products that it and others have made, which runs no
//! callback. Should that need one more callback, because the other commit made an extension
//! applicable, it lets go of the lock and starts over.

use std::sync::Arc;

use super::Context;
use super::plan::{Change, Request};
use super::slots::{Source, Stop};
use crate::dialect::{Built, DialectDefinition};
use crate::error::Result;

impl Context {
    fn claiming(&self) -> Source<'_> {
        Source::Claim { slots: self.shared().loading.slots.get(), context: self.id() }
    }

    /// Initializes a dialect without publishing it, for a later transaction to adopt.
    pub(super) fn initialize(&self, definition: &DialectDefinition) -> Result<Arc<Built>> {
        self.claiming().dialect(definition).map_err(|stop| match stop {
            Stop::Failed(error) => error,
            Stop::NotRun => unreachable!("claiming runs the callback or waits for it"),
        })
    }

    pub(super) fn transact(&self, request: &Request<'_>) -> Result<()> {
        loop {
            match self.attempt(request) {
                Ok(()) => return Ok(()),
                Err(Stop::Failed(error)) => return Err(error),
                Err(Stop::NotRun) => {}
            }
        }
    }

    fn attempt(&self, request: &Request<'_>) -> Result<(), Stop> {
        let base = self.snapshot();
        let Some(planned) = Change::plan(&base, request, self.claiming())? else { return Ok(()) };

        // Declared before the guard, so that they drop after it: they may hold the user's values.
        let (current, replanned);
        let mut remembered = self.lock_commit();
        current = self.snapshot();
        let change = if Arc::ptr_eq(&base, &current) {
            &planned
        } else {
            replanned = Change::plan(&current, request, Source::Finished(self.shared().loading.slots.get()))?;
            let Some(change) = &replanned else { return Ok(()) };
            change
        };
        // Before the store, so that whoever sees the new snapshot finds no answer from the old one.
        change.outdated.iter().for_each(|&namespace| remembered.forget(self, namespace));
        self.shared().loading.snapshot.store(Arc::clone(&change.snapshot));
        drop(remembered);

        change.events.announce(Some(self.id()));
        Ok(())
    }
}
