//! Every record of a context at one moment, which is what listings and forks read.
//!
//! Making a snapshot in each commit would make all commits meet. Instead a commit notes its cells
//! in a *lane*, and holds that lane until it is done. There are enough lanes for commits to find
//! one free. Whoever wants a snapshot and finds it stale takes every lane, so that no commit is
//! half done, and merges the noted records into the sorted vector. Otherwise it is one arc-swap
//! load.

use std::sync::Arc;

use crossbeam_utils::CachePadded;

use super::{Cell, Family, Progress, Record, Store, context_wide};
use crate::core::collections::{HasNamespace, Sorted};
use crate::core::dialect::Extension;
use crate::core::error::{Error, ErrorKind};
use crate::core::registry::home_of;
use crate::core::suggest::did_you_mean;
use crate::core::sync::{
    ArcSwap, AtomicBool, LANES, Mutex, MutexGuard, Ordering, hash_text, lock, number_of_this_thread,
};

/// The most dialects that an error lists.
const LISTED_IN_ERRORS: usize = 64;

pub(crate) struct Snapshot {
    pub(crate) family: Arc<Family>,
    /// The records that commits have touched. The family has the first record of any other.
    records: Sorted<Entry>,
    /// Whether a dialect in `records` is not in the family's base.
    has_appended_dialects: bool,
}

/// A context's latest snapshot, and what has changed since.
pub(super) struct Changes {
    latest: ArcSwap<Snapshot>,
    /// Written only when it flips, so that commits do not pass its cache line around.
    is_stale: AtomicBool,
    lanes: [CachePadded<Mutex<Lane>>; LANES],
}

/// A namespace and its record.
type Entry = (Arc<str>, Arc<Record>);

/// Cells of this context.
type Lane = Vec<&'static Cell>;

impl HasNamespace for Entry {
    fn namespace(&self) -> &str {
        &self.0
    }
}

impl Store {
    #[inline]
    pub(super) fn changes(&self) -> &Changes {
        self.changes.get_or_init(|| {
            let lanes = std::array::from_fn(|_| CachePadded::new(Mutex::new(Lane::new())));
            Box::new(Changes {
                latest: ArcSwap::new(Arc::clone(&self.inherited)),
                is_stale: AtomicBool::new(false),
                lanes,
            })
        })
    }

    /// It has every commit that this thread has seen any part of.
    pub(crate) fn snapshot(&self) -> Arc<Snapshot> {
        let Some(changes) = self.changes.get() else { return Arc::clone(&self.inherited) };
        if changes.is_stale.load(Ordering::Acquire) {
            changes.refresh();
        }
        changes.latest.load_full()
    }
}

impl Changes {
    /// Takes a lane for a commit.
    #[inline]
    pub(super) fn enter(&self) -> MutexGuard<'_, Lane> {
        let first = number_of_this_thread();
        let lane = |offset| &self.lanes[(first + offset) % LANES];
        (0..LANES).find_map(|offset| lane(offset).try_lock().ok()).unwrap_or_else(|| lock(lane(0)))
    }

    /// Call this before the change to `cell` shows.
    #[inline]
    pub(super) fn note(&self, lane: &mut Lane, cell: &Cell) {
        // SAFETY: the lanes belong to the cell's own context.
        lane.push(unsafe { Cell::keep(cell) });
        if !self.is_stale.load(Ordering::Relaxed) {
            self.is_stale.store(true, Ordering::Relaxed);
        }
    }

    #[cold]
    fn refresh(&self) {
        let _span = context_wide("refreshing the snapshot");
        // Declared before the guards so as to drop after them: it may have the last hold on a
        // user's closure.
        let old;
        let mut lanes = self.lanes.each_ref().map(|lane| lock(lane));
        let take = |cell: &Cell| {
            let mut state = cell.lock();
            state.is_changed = false;
            (Arc::clone(&cell.namespace), Arc::clone(&state.record))
        };
        let mut changed: Vec<_> =
            lanes.iter_mut().flat_map(|lane| lane.drain(..)).map(take).collect();
        if changed.is_empty() {
            return;
        }
        changed.sort_unstable_by(|a, b| a.namespace().cmp(b.namespace()));
        old = self.latest.load_full();
        let is_appended =
            |entry: &Entry| entry.1.has_dialect() && old.family.base.position(&entry.0).is_none();
        self.latest.store(Arc::new(Snapshot {
            family: Arc::clone(&old.family),
            has_appended_dialects: old.has_appended_dialects || changed.iter().any(is_appended),
            records: old.records.with(changed),
        }));
        self.is_stale.store(false, Ordering::Release);
    }
}

impl Snapshot {
    /// That of a family's first context, in which nothing is loaded.
    pub(crate) fn first(family: Family) -> Arc<Self> {
        Arc::new(Self {
            family: Arc::new(family),
            records: Sorted::default(),
            has_appended_dialects: false,
        })
    }

    pub(crate) fn record(&self, namespace: &str) -> Arc<Record> {
        self.record_with_hash(hash_text(namespace), namespace)
    }

    #[inline]
    pub(super) fn record_with_hash(&self, hash: u64, namespace: &str) -> Arc<Record> {
        let touched = self.records.get(namespace).map(|entry| Arc::clone(&entry.1));
        touched.unwrap_or_else(|| Arc::new(self.family.first_record(hash, namespace)))
    }

    /// `hash` is that of the namespace.
    #[inline]
    pub(super) fn has_dialect(&self, hash: u64, namespace: &str) -> bool {
        self.family.base.position_with_hash(hash, namespace).is_some()
            || (self.has_appended_dialects && self.has_appended_dialect(namespace))
    }

    #[inline(never)]
    fn has_appended_dialect(&self, namespace: &str) -> bool {
        self.records.get(namespace).is_some_and(|entry| entry.1.has_dialect())
    }

    /// The records that commits have touched, in ascending order.
    pub(crate) fn records(&self) -> impl Iterator<Item = (&str, &Arc<Record>)> {
        self.records.iter().map(|entry| (&*entry.0, &entry.1))
    }

    /// In ascending order.
    pub(crate) fn loaded(&self) -> impl Iterator<Item = (&str, &Arc<Record>)> {
        self.records().filter(|(_, record)| record.progress() >= Progress::Loaded)
    }

    pub(crate) fn is_loaded(&self, namespace: &str) -> bool {
        self.records.get(namespace).is_some_and(|entry| entry.1.progress() >= Progress::Loaded)
    }

    /// Every dialect that can be loaded, in ascending order, with whether it is registered.
    pub(crate) fn dialects(&self) -> impl Iterator<Item = (&str, bool)> {
        let touched = self.records().filter(|(_, record)| record.has_dialect());
        let mut all: Vec<_> =
            touched.map(|(namespace, record)| (namespace, record.status.is_registered)).collect();
        all.extend(
            self.family
                .base
                .dialects
                .iter()
                .map(|it| (it.definition.namespace(), it.is_registered)),
        );
        // A stable sort merges the two runs, and keeps the newer of two namesakes first.
        all.sort_by_key(|(namespace, _)| *namespace);
        all.dedup_by_key(|(namespace, _)| *namespace);
        all.into_iter()
    }

    /// In ascending order.
    pub(crate) fn registered(&self) -> impl Iterator<Item = &str> {
        self.dialects().filter_map(|(namespace, is_registered)| is_registered.then_some(namespace))
    }

    /// The error for a namespace that no dialect has.
    #[cold]
    pub(crate) fn unknown_dialect(&self, namespace: &str) -> Error {
        let near = did_you_mean(namespace, self.dialects().map(|(namespace, _)| namespace));
        let mut names: Vec<_> = self.registered().take(LISTED_IN_ERRORS + 1).collect();
        if let Some(last) = names.get_mut(LISTED_IN_ERRORS) {
            *last = "…";
        }
        let names = names.join(", ");
        Error::with_kind(
            ErrorKind::UnknownDialect,
            format_args!(
                "dialect '{namespace}' is not registered{near}; insert it into a registry and give \
                 that to the context (available dialects: {names})"
            ),
        )
    }

    #[cold]
    pub(crate) fn hook_without_dialect(&self, hook: &Extension) -> Error {
        self.unknown_dialect(home_of(hook))
            .during(format_args!("while registering hook `{}`", hook.key()))
    }
}
