//! Working out what follows from a request, with no lock held.
//!
//! A plan has a [`Draft`] of each cell that it reads. It runs the callbacks that it needs, and
//! publishes nothing. [`load`](super::load), [`apply`](super::apply) and [`append`](super::append)
//! fill it, and this module has what they share.
//!
//! A call must succeed or fail as it would in a fresh context. But some work comes up only because
//! of what else is loaded or registered, such as a joint extension whose other dialect happens to
//! be there. That work is *optional*: if it fails, the plan starts again without it, and the
//! failure is left for the call that does need it.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::sync::Arc;

use smallvec::SmallVec;

use super::Store;
use super::draft::Draft;
use super::events::Events;
use super::instance::KnownDialect;
use super::load::Task;
use crate::core::collections::Indexed;
use crate::core::dialect::{Extension, Staged};
use crate::core::error::Result;
use crate::core::registry::Registered;
use crate::core::sync::hash_number;

/// A draft's position in its plan.
pub(super) type DraftId = usize;

pub(crate) struct Plan<'a> {
    pub(super) store: &'a Store,
    pub(super) drafts: Indexed<Draft<'a>>,
    pub(super) tasks: SmallVec<[Task; 4]>,
    /// Joint extensions on the dialects being loaded, to apply if their other dialects are there
    /// too.
    pub(super) joint: VecDeque<Registered>,
    /// Whether to settle every dialect that gets loaded.
    pub(crate) settles_all: bool,
    pub(super) private: Option<&'a Private<'a>>,
    pub(super) events: Events,
    /// The optional work that has failed in this transaction, by hash.
    given_up: Indexed<()>,
}

/// An extension on one dialect that nobody else has a handle to. No other append or fork can meet
/// it, so its product need not be left with the family, which would take longer than making it.
pub(super) struct Private<'a> {
    pub(super) extension: &'a Extension,
    /// Kept here in case the transaction has to plan again.
    pub(super) staged: OnceCell<Arc<Staged>>,
}

impl Store {
    /// Plans with `request` and commits, as many times as other threads get in between.
    #[inline]
    pub(crate) fn transact<'a, T>(
        &'a self,
        request: impl Fn(&mut Plan<'a>) -> Result<T>,
    ) -> Result<T> {
        let mut given_up = Indexed::default();
        loop {
            let count = given_up.len();
            let (drafts, tasks, joint, events) = Default::default();
            let mut plan = Plan {
                store: self,
                drafts,
                tasks,
                joint,
                settles_all: false,
                private: None,
                events,
                given_up,
            };
            match request(&mut plan).and_then(|outcome| plan.finish_loading().map(|()| outcome)) {
                Ok(outcome) if plan.commit() => {
                    plan.events.announce(self.id);
                    return Ok(outcome);
                }
                // An error stands unless it came from optional work, or from a torn view.
                Err(error) if plan.given_up.len() == count && !plan.has_met_an_append() => {
                    return Err(error);
                }
                _ => given_up = plan.given_up,
            }
        }
    }
}

impl Plan<'_> {
    #[inline]
    pub(super) fn draft(&mut self, namespace: &str) -> DraftId {
        let cell = self.store.cell(namespace);
        let found = self.drafts.position(cell.hash, |draft| std::ptr::eq(draft.cell, cell));
        found.unwrap_or_else(|| self.drafts.push(cell.hash, Draft::new(cell)))
    }

    /// Whether the plan may have read some cells from before an append and others from after it.
    /// An error from such a view need not be true of either.
    fn has_met_an_append(&self) -> bool {
        self.drafts
            .iter()
            .any(|draft| draft.cell.record().status.appends != draft.before.status.appends)
    }

    /// Does optional work on a dialect or an extension, and says whether it is done.
    ///
    /// An error from this must end the plan, since the work may be half done.
    #[inline]
    pub(super) fn optionally(
        &mut self,
        (at, extension): (DraftId, Option<&Extension>),
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<bool> {
        let hash =
            hash_number(self.drafts[at].cell.hash) ^ extension.map_or(0, Extension::identity_hash);
        if self.given_up.find(hash, |()| true).is_some() {
            return Ok(false);
        }
        work(self).inspect_err(|_| _ = self.given_up.push(hash, ())).map(|()| true)
    }

    /// The dialect of a draft that has one, initialized.
    #[inline]
    pub(super) fn initialize(&self, at: DraftId) -> Result<&Arc<KnownDialect>> {
        let known = self.drafts[at].dialect().expect("the caller has seen that it has one");
        known.initialize(self.store.id).map(|()| known)
    }
}
