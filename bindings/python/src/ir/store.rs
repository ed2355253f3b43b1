//! Who owns IR, and how threads share it.
//!
//! A *store* holds one of the library's modules behind a lock. Parsing makes a store, and so does
//! creating an operation that is tied to nothing. When pieces of two stores get tied, one store
//! absorbs the other, which from then on *forwards* to it and says how its ids changed. A detached
//! operation that is made inside a store gets a forwarding store too: when Python drops the last
//! handle on that, the operation is erased, as in MLIR. One that is taken out of its block later
//! has no store to itself, and is left to [`orphans`].
//!
//! A pass or verifier in Python gets a store that only borrows its module, and is emptied when the
//! callback returns. A handle that outlives the callback is then an error.
//!
//! A thread waits for a lock without the interpreter, and through [`deadlock::wait`].

use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use dialect_registry::{self as lib, OpId, Renumbering};
use parking_lot::{Mutex, RwLock, RwLockWriteGuard};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use smallvec::SmallVec;

use super::handle::locate;
use super::orphans;
use crate::deadlock::{self, Listed};
use crate::error::Raise;
use crate::{Context, callback};

pub(crate) type Ir = lib::Module<'static>;

/// One page of operations.
const MAX_SPARE_CAPACITY: usize = 128;

pub(crate) struct Store {
    contents: RwLock<Contents>,
    /// Set once, under the write lock.
    forward: OnceLock<(Arc<Store>, Box<Renumbering>)>,
    /// The operation that it was made for.
    top: OpId,
    /// Whether `top` goes when this store does.
    owns_top: AtomicBool,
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
    Lent(Loan),
    /// It forwards, or the loan has ended.
    Nothing,
}

struct Loan {
    ir: NonNull<Ir>,
    is_writable: bool,
}

// SAFETY: it stands for a `&Ir` or `&mut Ir`, and `Ir` is `Send` and `Sync`.
unsafe impl Send for Loan {}
// SAFETY: as for `Send`.
unsafe impl Sync for Loan {}

impl Contents {
    #[inline]
    fn get(&self) -> PyResult<&Ir> {
        match self {
            Contents::Owned(ir) => Ok(ir),
            // SAFETY: `lend` takes the loan out, under the write lock, before the borrow ends.
            Contents::Lent(loan) => Ok(unsafe { loan.ir.as_ref() }),
            Contents::Nothing => Err(PyRuntimeError::new_err(
                "the operation has been invalidated: it was lent to a pass or verifier that has returned",
            )),
        }
    }

    #[inline]
    fn get_mut(&mut self) -> PyResult<&mut Ir> {
        self.get()?;
        match self {
            Contents::Owned(ir) => Ok(ir),
            // SAFETY: as in `get`, and a writable loan comes from a `&mut`.
            Contents::Lent(loan) if loan.is_writable => Ok(unsafe { loan.ir.as_mut() }),
            _ => Err(PyRuntimeError::new_err("a verifier cannot change the IR")),
        }
    }

    /// Of two stores, the heavier absorbs the lighter.
    fn weight(&self) -> usize {
        match self {
            Contents::Owned(ir) => ir.capacity(),
            _ => usize::MAX,
        }
    }
}

/// A small module whose store has been dropped. Setting one up costs more than making an operation.
#[derive(Default)]
struct Spare(Mutex<Option<Box<Ir>>>);

impl Spare {
    /// Keeps `ir`, which must hold nothing, if it is small.
    fn offer(ir: Box<Ir>) {
        if ir.capacity() <= MAX_SPARE_CAPACITY
            && let Some(mut spare) = ir.context().state::<Spare>().0.try_lock()
        {
            *spare = Some(ir);
        }
    }
}

impl Store {
    #[inline]
    fn with(context: Arc<lib::Context>, contents: Contents, top: OpId) -> Self {
        let (contents, forward) = (RwLock::new(contents), OnceLock::new());
        let (absorbed, shape) = Default::default();
        Store { contents, forward, top, owns_top: AtomicBool::new(true), absorbed, shape, context }
    }

    /// A module to make a detached operation in.
    #[inline]
    pub(super) fn blank(context: &'static lib::Context) -> Box<Ir> {
        let spare = context.state::<Spare>().0.try_lock().and_then(|mut spare| spare.take());
        spare.unwrap_or_else(|| Box::new(Ir::without_root(context)))
    }

    /// A store for `ir`, which has no root, and in which `top` is detached.
    #[inline]
    pub(super) fn new(context: &Context, ir: Box<Ir>, top: OpId) -> Arc<Self> {
        Arc::new(Self::with(context.shared(), Contents::Owned(ir), top))
    }

    /// The owner of `top`, a detached operation that has just been made in this store.
    pub(super) fn owner_of(self: &Arc<Self>, top: OpId) -> Arc<Self> {
        let mut owner = Self::with(Arc::clone(&self.context), Contents::Nothing, top);
        owner.forward = OnceLock::from((Arc::clone(self.root()), Box::default()));
        Arc::new(owner)
    }

    /// Lets Python read `op` during `callback`.
    pub(crate) fn lend<R>(op: lib::Op<'_, '_>, context: &Context, callback: impl FnOnce(Arc<Self>) -> R) -> R {
        Self::lend_as(Loan { ir: NonNull::from(op.module()).cast(), is_writable: false }, op.id(), context, callback)
    }

    /// Lets Python change `module` during `callback`.
    pub(crate) fn lend_mut<R>(
        module: &mut lib::Module<'_>,
        context: &Context,
        callback: impl FnOnce(Arc<Self>) -> R,
    ) -> R {
        let top = module.root().id();
        Self::lend_as(Loan { ir: NonNull::from(module).cast(), is_writable: true }, top, context, callback)
    }

    fn lend_as<R>(loan: Loan, top: OpId, context: &Context, callback: impl FnOnce(Arc<Self>) -> R) -> R {
        struct Recall(Arc<Store>);
        impl Drop for Recall {
            fn drop(&mut self) {
                let take = || *self.0.contents.write() = Contents::Nothing;
                match self.0.contents.try_write() {
                    Some(mut contents) => *contents = Contents::Nothing,
                    // The callback gave a handle to another thread, which is still at work.
                    None => callback::wait_detached(&take),
                }
            }
        }
        let recall = Recall(Arc::new(Self::with(context.shared(), Contents::Lent(loan), top)));
        callback(Arc::clone(&recall.0))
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
    pub(super) fn renumberings(&self) -> SmallVec<[&Renumbering; 4]> {
        let steps = std::iter::successors(self.forward.get(), |(next, _)| next.forward.get());
        steps.map(|(_, renumbering)| &**renumbering).collect()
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

    /// Notes that `op`, or else a block, has moved to a place that was reached through `destination`.
    pub(super) fn moved(self: &Arc<Self>, op: Option<OpId>, destination: &Arc<Self>) {
        if op.map(OpId::stamp) == Some(self.top.stamp()) {
            self.owns_top.store(false, Relaxed);
        }
        // Handles on what moved do not keep `destination` alive, so its end must not erase that.
        if !Arc::ptr_eq(self, destination) {
            destination.owns_top.store(false, Relaxed);
        }
    }

    /// Runs short `work`, which must not call Python or rayon.
    #[inline]
    pub(super) fn read<R: Send>(
        self: &Arc<Self>,
        py: Python<'_>,
        work: impl FnOnce(&Ir) -> PyResult<R> + Send,
    ) -> PyResult<R> {
        let root = self.root();
        match root.contents.try_read().filter(|_| root.forward.get().is_none()) {
            Some(contents) => work(contents.get()?),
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
            Some(mut contents) => work(contents.get_mut()?),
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
        let contents = root.contents.try_write().filter(|_| root.forward.get().is_none())?;
        if change == Change::Shape {
            root.shape.store(0, Relaxed);
        }
        Some(contents)
    }

    /// For a thread that has let go of the interpreter.
    pub(super) fn read_detached<R>(self: &Arc<Self>, work: impl FnOnce(&Ir) -> PyResult<R>) -> PyResult<R> {
        // A callback must not queue behind a writer that waits for the reader below it.
        let lock = if callback::is_running() { RwLock::try_read_recursive_for } else { RwLock::try_read_for };
        let (root, contents) = self.wait_for_root(lock)?;
        let _listed = Listed::hold(root.address());
        work(contents.get()?)
    }

    /// For a thread that has let go of the interpreter.
    pub(super) fn write_detached<R>(self: &Arc<Self>, work: impl FnOnce(&mut Ir) -> PyResult<R>) -> PyResult<R> {
        let (root, mut contents) = self.wait_for_root(RwLock::try_write_for)?;
        let _listed = Listed::hold(root.address());
        root.shape.store(0, Relaxed);
        work(contents.get_mut()?)
    }

    fn wait_for_root<'a, G>(
        self: &'a Arc<Self>,
        lock: fn(&'a RwLock<Contents>, Duration) -> Option<G>,
    ) -> PyResult<(&'a Arc<Self>, G)> {
        loop {
            let root = self.root();
            let contents = deadlock::wait(root.address(), |time| lock(&root.contents, time))?;
            if root.forward.get().is_none() {
                return Ok((root, contents));
            }
        }
    }

    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    /// Makes the two stores one, so that their IR can be tied together.
    #[inline]
    pub(super) fn join(self: &Arc<Self>, py: Python<'_>, other: &Arc<Self>) -> PyResult<()> {
        match Arc::ptr_eq(self, other) || Arc::ptr_eq(self.root(), other.root()) {
            true => Ok(()),
            false => self.join_apart(py, other),
        }
    }

    fn join_apart(self: &Arc<Self>, py: Python<'_>, other: &Arc<Self>) -> PyResult<()> {
        let stores = [self.root(), other.root()];
        if let [Some(first), Some(second)] = stores.map(|store| store.contents.try_write()) {
            Self::merge(stores, [first, second])?;
        }
        // It waits for each in turn and holds neither meanwhile, so it keeps nobody else waiting.
        let (mut awaited, mut tried) = (self, other);
        while !Arc::ptr_eq(self.root(), other.root()) {
            Context::detached(py, || {
                let ((first, locked), second) = (awaited.wait_for_root(RwLock::try_write_for)?, tried.root());
                second.contents.try_write().map_or(Ok(()), |also| Self::merge([first, second], [locked, also]))
            })?;
            (awaited, tried) = (tried, awaited);
        }
        Ok(())
    }

    /// Does nothing if another thread has merged either meanwhile.
    fn merge(mut stores: [&Arc<Self>; 2], mut locked: [RwLockWriteGuard<'_, Contents>; 2]) -> PyResult<()> {
        if stores.iter().any(|store| store.forward.get().is_some()) {
            return Ok(());
        }
        // Between equals, the one that has absorbed more does so again, which keeps chains short.
        let weight = |index: usize| (locked[index].weight(), stores[index].absorbed.load(Relaxed));
        if weight(0) < weight(1) {
            stores.reverse();
            locked.reverse();
        }
        let ([heavy, light], [mut absorber, mut absorbed]) = (stores, locked);
        let (from, into) = (absorbed.get_mut()?, absorber.get_mut()?);
        if from.try_root().is_some() {
            return Err(PyRuntimeError::new_err("the IR of two running passes cannot be tied together"));
        }
        let renumbering = Box::new(into.absorb(from).or_value_error()?);
        into.metadata_mut().append(from.metadata_mut());
        heavy.absorbed.store(heavy.absorbed.load(Relaxed) + light.absorbed.load(Relaxed) + 1, Relaxed);
        light.forward.get_or_init(|| (Arc::clone(heavy), renumbering));
        if let Contents::Owned(empty) = std::mem::replace(&mut *absorbed, Contents::Nothing) {
            Spare::offer(empty);
        }
        Ok(())
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        let Some((next, _)) = self.forward.get() else {
            // Anything else that it holds would stay in the spare for good.
            if let Contents::Owned(mut ir) = std::mem::replace(self.contents.get_mut(), Contents::Nothing)
                && *self.absorbed.get_mut() == 0
                && ir.op(self.top).is_ok_and(|top| top.num_regions() == 0)
                && ir.metadata().is_empty()
                && ir.erase(self.top).is_ok()
            {
                Spare::offer(ir);
            }
            return;
        };
        if self.owns_top.load(Relaxed) {
            let erase = |ir: &mut Ir| {
                if let Some(top) = locate(self.top, self, ir).filter(|top| top.block().is_none()) {
                    drop(orphans::erase(next, ir, top.id()));
                }
            };
            if !next.write_if_idle(erase) {
                orphans::postpone(next, self.renumberings()[0].op(self.top));
            }
        }
    }
}
