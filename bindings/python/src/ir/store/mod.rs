//! Who owns IR, and how threads share it.
//!
//! A *store* holds one of the library's modules behind a lock. Parsing makes a store, and so does
//! creating an operation that is tied to nothing. When pieces of two stores get tied, one store
//! absorbs the other, which from then on *forwards* to it and says how its ids changed. A detached
//! operation that is made inside a store gets a forwarding store too: when Python drops the last
//! handle on that, the operation is erased, as in MLIR. One that is taken out of its block later
//! has no store to itself, and is left to [`orphans`].
//!
//! A thread waits for a lock without the interpreter, and through [`deadlock::wait`].

mod id;
mod loan;
mod lock;
mod merge;
pub(super) mod orphans;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crossbeam_utils::atomic::AtomicCell;
use dialect_registry::ir::Renumbering;
use dialect_registry::{self as lib, OpId};
use parking_lot::{RwLock, RwLockWriteGuard};
use pyo3::prelude::*;

pub(crate) use self::id::Id;
pub(super) use self::id::locate;
use self::lock::Lock;
use crate::deadlock::{self, Access, Activity, Listed, Noted};
use crate::{Context, callback};

pub(crate) type Ir = lib::Module<'static>;

/// One page of operations.
const MAX_SPARE_CAPACITY: usize = 128;

pub(crate) struct Store {
    lock: Lock,
    /// Set once, under the write lock.
    forward: OnceLock<(Arc<Store>, Box<Renumbering>)>,
    /// The operation that it was made for.
    top: OpId,
    /// Whether `top` goes when this store does.
    owns_top: AtomicBool,
    /// Whether something has moved into `top`, with handles that do not keep this store alive.
    has_guests: AtomicBool,
    /// How many stores forward to it. It changes under the write lock.
    absorbed: AtomicU64,
    /// See [`Store::shape`]. Zero until that is asked for.
    shape: AtomicU64,
    /// Last, because the contents borrow it.
    context: Arc<lib::Context>,
}

/// What an edit may change.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    /// Anything.
    Shape,
    /// Attributes, operands and the like, but not which operations and blocks are where.
    Details,
}

enum Contents {
    Owned(Box<Ir>),
    Lent(loan::Loan),
    /// It forwards, or the loan has ended.
    Nothing,
}

impl Contents {
    #[inline]
    fn get(&self) -> PyResult<&Ir> {
        match self {
            Contents::Owned(ir) => Ok(ir),
            Contents::Lent(loan) => Ok(loan.get()),
            Contents::Nothing => Err(loan::ended()),
        }
    }

    #[inline]
    fn get_mut(&mut self) -> PyResult<&mut Ir> {
        match self {
            Contents::Owned(ir) => Ok(ir),
            Contents::Lent(loan) => loan.get_mut(),
            Contents::Nothing => Err(loan::ended()),
        }
    }
}

/// A small module whose store has been dropped. Setting one up costs more than making an operation.
#[derive(Default)]
struct Spare(AtomicCell<Option<Box<Ir>>>);

impl Spare {
    /// Keeps `ir`, which must hold nothing, if it is small.
    fn offer(ir: Box<Ir>) {
        if ir.capacity() <= MAX_SPARE_CAPACITY {
            ir.context().state::<Spare>().0.store(Some(ir));
        }
    }
}

impl Store {
    #[inline(always)]
    fn with(context: Arc<lib::Context>, contents: Contents, top: OpId) -> Self {
        let (lock, forward) = (Lock::new(contents), OnceLock::new());
        let (has_guests, absorbed, shape) = Default::default();
        Store {
            lock,
            forward,
            top,
            owns_top: AtomicBool::new(true),
            has_guests,
            absorbed,
            shape,
            context,
        }
    }

    /// A module to make a detached operation in.
    #[inline]
    pub(super) fn blank(context: &'static lib::Context) -> Box<Ir> {
        context.state::<Spare>().0.take().unwrap_or_else(|| Box::new(Ir::without_root(context)))
    }

    /// A store for `ir`, which has no root, and in which `top` is detached.
    #[inline(always)]
    pub(super) fn new(context: &Context, ir: Box<Ir>, top: OpId) -> Arc<Self> {
        Arc::new(Self::with(context.shared(), Contents::Owned(ir), top))
    }

    /// The owner of `top`, a detached operation that has just been made in this store.
    pub(super) fn owner_of(self: &Arc<Self>, top: OpId) -> Arc<Self> {
        let mut owner = Self::with(Arc::clone(&self.context), Contents::Nothing, top);
        owner.forward = OnceLock::from((Arc::clone(self.root()), Box::default()));
        Arc::new(owner)
    }

    /// The store that holds the IR by now.
    #[inline]
    pub(super) fn root(self: &Arc<Self>) -> &Arc<Self> {
        let mut store = self;
        while let Some((next, _)) = store.forward.get() {
            store = next;
        }
        store
    }

    /// What each absorption since this store was made has done to ids, oldest first.
    #[inline]
    pub(super) fn renumberings(&self) -> impl Iterator<Item = &Renumbering> + Clone {
        let steps = std::iter::successors(self.forward.get(), |(next, _)| next.forward.get());
        steps.map(|(_, renumbering)| &**renumbering)
    }

    /// Whether `op` is what it was made for, and has not been inserted since.
    #[inline]
    pub(super) fn owns(&self, op: OpId) -> bool {
        op.stamp() == self.top.stamp() && self.owns_top.load(Relaxed)
    }

    /// A number that no other store has, and that changes with the [shape](Change::Shape) of the
    /// IR. The caller must be reading that.
    pub(super) fn shape(self: &Arc<Self>) -> u64 {
        static DRAWN: AtomicU64 = AtomicU64::new(1);
        let shape = &self.root().shape;
        if shape.load(Relaxed) == 0 {
            shape.store(DRAWN.fetch_add(1, Relaxed), Relaxed);
        }
        shape.load(Relaxed)
    }

    /// Notes that `op`, or else a block, has moved to a place that was reached through
    /// `destination`.
    pub(super) fn moved(self: &Arc<Self>, op: Option<OpId>, destination: &Arc<Self>) {
        op.into_iter().for_each(orphans::unwatch);
        if op.map(OpId::stamp) == Some(self.top.stamp()) {
            self.owns_top.store(false, Relaxed);
        }
        if !Arc::ptr_eq(self, destination) {
            destination.has_guests.store(true, Relaxed);
        }
    }

    /// Runs short `work`, which must not call Python or rayon.
    #[inline(always)]
    pub(super) fn read<R: Send>(
        self: &Arc<Self>,
        py: Python<'_>,
        work: impl FnOnce(&Ir) -> PyResult<R> + Send,
    ) -> PyResult<R> {
        let root = self.root();
        let lock = root.lock.current();
        match lock.contents.try_read().filter(|_| root.forward.get().is_none()) {
            Some(contents) => {
                let _noted = Noted::new(lock.access(false));
                work(contents.get()?)
            }
            None => Context::detached(py, || self.read_detached(work)),
        }
    }

    /// Like [`read`](Self::read), for changes.
    #[inline]
    pub(super) fn write<R: Send>(
        self: &Arc<Self>,
        py: Python<'_>,
        change: Change,
        work: impl FnOnce(&mut Ir) -> PyResult<R> + Send,
    ) -> PyResult<R> {
        match self.try_write(change) {
            Some(mut contents) => {
                let _noted = Noted::new(Access::new(RwLockWriteGuard::rwlock(&contents), true));
                work(contents.get_mut()?)
            }
            None => Context::detached(py, || self.write_detached(work)),
        }
    }

    /// Like [`write`](Self::write), but says whether it could do so without waiting.
    pub(super) fn write_if_idle(self: &Arc<Self>, work: impl FnOnce(&mut Ir)) -> bool {
        self.try_write(Change::Shape).map(|mut contents| contents.get_mut().map(work)).is_some()
    }

    #[inline]
    fn try_write(self: &Arc<Self>, change: Change) -> Option<RwLockWriteGuard<'_, Contents>> {
        let root = self.root();
        let contents = root.contents().try_write().filter(|_| root.forward.get().is_none())?;
        if change == Change::Shape {
            root.shape.store(0, Relaxed);
        }
        Some(contents)
    }

    /// For a thread that has let go of the interpreter.
    pub(super) fn read_detached<R>(
        self: &Arc<Self>,
        work: impl FnOnce(&Ir) -> PyResult<R>,
    ) -> PyResult<R> {
        // A callback must not queue behind a writer that waits for the reader below it.
        let lock = if callback::is_running() {
            RwLock::try_read_recursive_for
        } else {
            RwLock::try_read_for
        };
        let (root, contents) = self.wait_for_root(false, lock)?;
        let _listed = Listed::new(Activity::Holds(root.access(false)));
        work(contents.get()?)
    }

    /// For a thread that has let go of the interpreter.
    pub(super) fn write_detached<R>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut Ir) -> PyResult<R>,
    ) -> PyResult<R> {
        let (root, mut contents) = self.wait_for_root(true, RwLock::try_write_for)?;
        let _listed = Listed::new(Activity::Holds(root.access(true)));
        root.shape.store(0, Relaxed);
        let outcome = work(contents.get_mut()?);
        root.lock.current().settle_guests(&mut contents);
        outcome
    }

    fn wait_for_root<'a, G>(
        self: &'a Arc<Self>,
        writes: bool,
        lock: fn(&'a RwLock<Contents>, Duration) -> Option<G>,
    ) -> PyResult<(&'a Arc<Self>, G)> {
        loop {
            let root = self.root();
            let contents = deadlock::wait(root.access(writes), |time| lock(root.contents(), time))?;
            if root.forward.get().is_none() {
                return Ok((root, contents));
            }
        }
    }

    #[inline]
    fn contents(&self) -> &RwLock<Contents> {
        &self.lock.current().contents
    }

    #[inline]
    fn access(&self, writes: bool) -> Access {
        self.lock.current().access(writes)
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        let Some((next, renumbering)) = self.forward.get() else {
            // Anything else that it holds would stay in the spare for good.
            if let Contents::Owned(mut ir) =
                std::mem::replace(self.lock.contents.get_mut(), Contents::Nothing)
                && *self.absorbed.get_mut() == 0
                && ir.op(self.top).is_ok_and(|top| top.num_regions() == 0)
                && ir.erase(self.top).is_ok()
            {
                Spare::offer(ir);
            }
            return;
        };
        if self.owns_top.load(Relaxed) {
            let erase = |ir: &mut Ir| {
                if let Some(top) = locate(self.top, self, ir).filter(|top| top.block().is_none())
                    && (!self.has_guests.load(Relaxed) || orphans::is_abandoned(next, top))
                {
                    drop(orphans::erase(next, ir, top.id()));
                }
            };
            if !next.write_if_idle(erase) {
                orphans::postpone(next, renumbering.op(self.top));
            }
        }
    }
}
