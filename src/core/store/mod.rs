//! What one context has registered and loaded, and the protocol that changes it.
//!
//! Each namespace has a [`Cell`], which holds an immutable [`Record`](record::Record) under a small
//! lock, and the names and answers that hits read without one. A change is a transaction: it
//! [plans](plan) from the records it needs with no lock held, running callbacks as it goes, and
//! then [commits](commit) under the locks of those cells alone. So work on different dialects never
//! meets.
//!
//! Callbacks run [once](claims) for a whole [family] of forks. Listings and forks read a
//! [`Snapshot`], which is brought up to date only when one of them asks. `docs/architecture.md` has
//! the lock order.

mod append;
mod apply;
mod cell;
mod claims;
mod commit;
mod draft;
mod events;
mod family;
mod instance;
mod layers;
mod load;
mod names;
mod plan;
mod record;
mod snapshot;
mod waits;

use std::ptr::NonNull;
use std::sync::Arc;

pub(crate) use append::Batch;
pub(crate) use cell::{AnswerSlot, Cell};
pub(crate) use events::context_wide;
pub(crate) use family::Family;
pub(crate) use names::NameEntry;
pub(crate) use record::{Progress, Record};
pub(crate) use snapshot::Snapshot;
pub(crate) use waits::in_callback;
pub use waits::{in_private_pool, loading_context};

use crate::core::sync::{OnceLock, Table, hash_text, same_text};

pub(crate) struct Store {
    cells: Table<Box<Cell>>,
    /// Names of the cells, by [`Kind`](crate::Kind).
    indexes: [Table<&'static NameEntry>; 3],
    /// The record of every namespace that has no cell.
    inherited: Arc<Snapshot>,
    /// Made by the first commit, so that a fork that only reads never pays for it.
    changes: OnceLock<Box<snapshot::Changes>>,
    owner: Owner,
    pub(crate) id: u64,
}

/// The address of the context that has a store. Cells and names carry it, so that a handle is one
/// word.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Owner(pub(crate) NonNull<()>);

// SAFETY: it stands for a `&Context`, which is `Send` and `Sync`.
unsafe impl Send for Owner {}
// SAFETY: as for `Send`.
unsafe impl Sync for Owner {}

impl Store {
    pub(crate) fn new(inherited: Arc<Snapshot>, owner: Owner) -> Self {
        static CONTEXTS: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(1);
        let id = CONTEXTS.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        Self {
            cells: Table::default(),
            indexes: Default::default(),
            inherited,
            changes: OnceLock::new(),
            owner,
            id,
        }
    }

    pub(crate) fn family(&self) -> &Arc<Family> {
        &self.inherited.family
    }

    #[inline]
    fn find_cell(&self, hash: u64, namespace: &str) -> Option<&Cell> {
        self.cells.find(hash, |cell| cell.hash == hash && same_text(cell.namespace(), namespace))
    }

    /// The cell of a namespace, whether or not a dialect has it.
    #[inline]
    pub(crate) fn cell(&self, namespace: &str) -> &Cell {
        let hash = hash_text(namespace);
        self.find_cell(hash, namespace).unwrap_or_else(|| self.add_cell(hash, namespace))
    }

    #[inline(never)]
    fn add_cell(&self, hash: u64, namespace: &str) -> &Cell {
        let cell = Cell::new(
            hash,
            namespace,
            self.inherited.record_with_hash(hash, namespace),
            self.owner,
        );
        let matches = |other: &Cell| other.hash == hash && other.namespace() == namespace;
        self.cells.insert_noting_growth(
            Box::new(cell),
            |cell| cell.hash,
            matches,
            || context_wide("growing the table of cells"),
        )
    }

    /// It takes no lock, so it may miss a dialect whose commit is under way.
    #[inline]
    fn is_known_to_be_loaded(&self, namespace: &str) -> bool {
        self.find_cell(hash_text(namespace), namespace).is_some_and(|cell| cell.loaded().is_some())
    }

    /// The cell of a dialect that is loaded or can be. For any other namespace it makes no cell.
    #[inline(always)]
    pub(crate) fn dialect_cell(&self, namespace: &str) -> Option<&Cell> {
        let hash = hash_text(namespace);
        match self.find_cell(hash, namespace) {
            Some(cell) => cell.has_dialect().then_some(cell),
            // No commit can be under way for it: a transaction makes its cells first.
            None => {
                self.inherited.has_dialect(hash, namespace).then(|| self.add_cell(hash, namespace))
            }
        }
    }
}
