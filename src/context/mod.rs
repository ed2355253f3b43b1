//! What is loaded.
//!
//! A context is an immutable [`Snapshot`] that [transactions](transaction) replace, the [slots] in
//! which racing threads agree on who runs a callback, and caches of what the snapshot says.
//! `docs/architecture.md` describes the protocol as a whole.

mod answers;
mod baseline;
mod dialects;
mod events;
mod handle;
mod inspect;
mod layers;
mod loaded;
mod loading;
mod names;
mod parallel;
mod plan;
mod query;
mod remembered;
mod running;
mod slots;
mod snapshot;
mod state;
mod transaction;
mod waits;

use std::fmt;
use std::sync::Arc;

use baseline::Baseline;
pub use dialects::{AnyDialect, LoadedDialect};
pub use handle::Context;
pub(crate) use handle::ContextRef;
pub use inspect::{OpenPromise, PendingExtension};
pub use names::{AttributeName, Name, NameKind, OperationName, TypeName, kinds};
pub use parallel::{Parallelism, serially};
use remembered::Remembered;
pub(crate) use running::Running;
pub(crate) use snapshot::Snapshot;
pub use waits::{WaitHook, loading_context, set_wait_hook};

use crate::sync::{ArcSwap, AtomicBool, Lazy, Mutex, Ordering, Table, lock};

/// What a [`Context`] points to.
struct Shared {
    // The caches come first: they are all that a hit reads.
    dialects_by_type: Table<Arc<dialects::DialectEntry>>,
    dialects_by_name: Table<Arc<dialects::DialectEntry>>,
    /// Operation, type and attribute names, indexed by [`Kind`](crate::Kind).
    names: [Table<Box<names::NameEntry>>; 3],
    states: Table<Box<state::StateEntry>>,
    id: u64,
    allows_unregistered: AtomicBool,
    /// Kept off the lines that hits read, because every load writes here.
    loading: crossbeam_utils::CachePadded<Loading>,
}

struct Loading {
    /// The source of truth. Storing to it is the only publication.
    snapshot: ArcSwap<Snapshot>,
    /// Held to store a snapshot, and to cache an answer read from one.
    commit: Mutex<Remembered>,
    slots: Lazy<slots::Slots>,
    parallelism: Mutex<Parallelism>,
}

impl Context {
    pub(crate) fn from_snapshot(snapshot: Arc<Snapshot>) -> Self {
        static CONTEXTS: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(1);
        Self::own(Box::new(Shared {
            dialects_by_type: Table::default(),
            dialects_by_name: Table::default(),
            names: Default::default(),
            states: Table::default(),
            id: CONTEXTS.fetch_add(1, Ordering::Relaxed),
            allows_unregistered: AtomicBool::new(false),
            loading: crossbeam_utils::CachePadded::new(Loading {
                snapshot: ArcSwap::new(snapshot),
                commit: Mutex::new(Remembered::default()),
                slots: Lazy::new(),
                parallelism: Mutex::new(Parallelism::GlobalPool),
            }),
        }))
    }

    /// A new context with the same registry, loaded dialects and settings, at almost no cost.
    ///
    /// From here on the two are independent. The fork has its own names, types, attributes and
    /// [state](Context::state), and frees them when it drops, so a service can warm one context
    /// and fork it for each job.
    pub fn fork(&self) -> Self {
        let fork = Self::from_snapshot(self.snapshot());
        fork.allow_unregistered_dialects(self.allows_unregistered_dialects());
        fork.set_parallelism(self.parallelism());
        fork.inherit_state(self);
        fork
    }

    /// A number that no other context in this process has or will have.
    #[inline]
    pub fn id(&self) -> u64 {
        self.shared().id
    }

    /// Sets whether the IR may name dialects that are not registered. By default it may not.
    pub fn allow_unregistered_dialects(&self, allow: bool) {
        self.shared().allows_unregistered.store(allow, Ordering::Relaxed);
    }

    /// Whether the IR may name dialects that are not registered.
    #[inline]
    pub fn allows_unregistered_dialects(&self) -> bool {
        self.shared().allows_unregistered.load(Ordering::Relaxed)
    }

    fn snapshot(&self) -> Arc<Snapshot> {
        self.shared().loading.snapshot.load_full()
    }

    fn lock_commit(&self) -> crate::sync::MutexGuard<'_, Remembered> {
        lock(&self.shared().loading.commit)
    }
}

impl PartialEq for Context {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.shared(), other.shared())
    }
}

impl Eq for Context {}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let snapshot = self.snapshot();
        let loaded: Vec<_> = snapshot.dialects.iter().map(|dialect| dialect.built.namespace()).collect();
        f.debug_struct("Context").field("id", &self.id()).field("loaded", &loaded).finish()
    }
}
