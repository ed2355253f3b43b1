//! The public face of a [store](crate::core::store): contexts, and the handles that they give out.

mod checkpoint;
mod dialects;
mod handle;
mod inspect;
mod loading;
mod names;
mod parallel;
mod query;
mod state;

use std::any::TypeId;
use std::fmt;
use std::sync::Arc;

pub use checkpoint::Checkpoint;
pub use dialects::{AnyDialect, LoadedDialect};
pub use handle::Context;
pub use inspect::PendingExtension;
pub use names::{AttributeName, Name, NameKind, OperationName, TypeName, kinds};
pub use parallel::{Parallelism, serially};
pub use query::OpenPromise;

use crate::core::dialect::{BUILTIN, Built};
use crate::core::error::Result;
use crate::core::registry::Frozen;
use crate::core::store::{Cell, Family, Snapshot, Store, context_wide};
use crate::core::sync::{AtomicBool, Mutex, Ordering, Table};

/// What a [`Context`] points to.
struct Shared {
    /// Cells of `store`, which have been asked for by type.
    dialects_by_type: Table<Box<(TypeId, &'static Cell)>>,
    states: Table<Box<state::StateEntry>>,
    store: Store,
    allows_unregistered: AtomicBool,
    /// Kept off the lines that hits read, because locking it writes.
    parallelism: crossbeam_utils::CachePadded<Mutex<Parallelism>>,
}

impl Context {
    /// The first context of a family, with `builtin` loaded.
    pub(crate) fn first(registry: Arc<Frozen>, builtin: &Arc<Built>) -> Result<Self> {
        let snapshot = Snapshot::first(Family::new(registry, builtin));
        let base = &snapshot.family.base;
        if let Some(hook) = base.hook_without_dialect {
            return Err(snapshot.hook_without_dialect(&base.extensions[hook]));
        }
        let context = Self::from_snapshot(snapshot, Parallelism::GlobalPool);
        context.load_cell(BUILTIN, format_args!("every context has it"))?;
        Ok(context)
    }

    fn from_snapshot(snapshot: Arc<Snapshot>, parallelism: Parallelism) -> Self {
        Self::own(|owner| Shared {
            dialects_by_type: Table::default(),
            states: Table::default(),
            store: Store::new(snapshot, owner),
            allows_unregistered: AtomicBool::new(false),
            parallelism: crossbeam_utils::CachePadded::new(Mutex::new(parallelism)),
        })
    }

    /// A new context with the same registry, loaded dialects, settings and diagnostic handlers, at
    /// almost no cost.
    ///
    /// From here on, what one of the two loads or appends does not show in the other, though they
    /// still share the work: a callback that has succeeded in one does not run in the other. The
    /// fork has its own names, types, attributes and [state](Context::state), and frees them when
    /// it drops, so a service can warm one context and fork it for each job.
    pub fn fork(&self) -> Self {
        let parallelism = {
            let _span = context_wide("reading the settings");
            self.parallelism()
        };
        let fork = Self::from_snapshot(self.store().snapshot(), parallelism);
        fork.allow_unregistered_dialects(self.allows_unregistered_dialects());
        fork.inherit_state(self);
        fork
    }

    /// A number that no other context in this process has or will have.
    #[inline]
    pub fn id(&self) -> u64 {
        self.store().id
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

    #[inline]
    fn store(&self) -> &Store {
        &self.shared().store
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
        let snapshot = self.store().snapshot();
        let loaded: Vec<_> = snapshot.loaded().map(|(namespace, _)| namespace).collect();
        f.debug_struct("Context").field("id", &self.id()).field("loaded", &loaded).finish()
    }
}
