//! Who owns IR, and how threads share it.
//!
//! A *store* holds one of the library's modules behind a lock. Parsing makes a store, and so does
//! creating an operation that is tied to nothing. When pieces of two stores get tied, one store
//! absorbs the other, which from then on *forwards* to it and says how its ids changed. A detached
//! operation that is made inside a store gets a forwarding store too: when Python drops the last
//! handle on that, the operation is erased, as in MLIR.
//!
//! A pass or verifier in Python gets a store that only borrows its module, and is emptied when the
//! callback returns. A handle that outlives the callback is then an error.
//!
//! A thread waits for a lock without the interpreter, and only while no callback is running: a
//! callback below the holder could be waiting for this very thread. It raises instead.

use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use dialect_registry::{self as lib, OpId, Renumbering};
use parking_lot::{Mutex, RwLock, RwLockWriteGuard};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use smallvec::SmallVec;

use crate::error::Raise;
use crate::{Context, callback};

pub(crate) type Ir = lib::Module<'static>;

/// How long a thread waits before it looks again for callbacks.
const PATIENCE: Duration = Duration::from_millis(5);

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
    /// Last, because the contents borrow it.
    context: Arc<lib::Context>,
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
    fn keep(ir: Box<Ir>) {
        if let Some(mut spare) = ir.context().state::<Spare>().0.try_lock() {
            *spare = Some(ir);
        }
    }
}

#[derive(Default)]
struct LiveModules(AtomicUsize);

/// How many `Module` objects of a context exist.
pub(crate) fn live_modules(context: &lib::Context) -> &AtomicUsize {
    &context.state::<LiveModules>().0
}

/// Tries to lock until it succeeds, or a callback might be what holds the lock up.
fn wait<G>(lock: impl Fn(Duration) -> Option<G>) -> PyResult<G> {
    loop {
        if let Some(guard) = lock(PATIENCE) {
            return Ok(guard);
        }
        if callback::any_running() {
            return Err(PyRuntimeError::new_err(
                "the module is in use, by another thread or by the call that led to this callback; \
                 in a pass or verifier, reach the IR only through the operation that it is given",
            ));
        }
    }
}

impl Store {
    #[inline]
    fn with(context: Arc<lib::Context>, contents: Contents, top: OpId) -> Self {
        let (contents, forward) = (RwLock::new(contents), OnceLock::new());
        Store { contents, forward, top, owns_top: AtomicBool::new(true), context }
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
    fn root(self: &Arc<Self>) -> &Arc<Self> {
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
        work: impl FnOnce(&mut Ir) -> PyResult<R> + Send,
    ) -> PyResult<R> {
        let root = self.root();
        match root.contents.try_write().filter(|_| root.forward.get().is_none()) {
            Some(mut contents) => work(contents.get_mut()?),
            None => Context::detached(py, || self.write_detached(work)),
        }
    }

    /// For a thread that has let go of the interpreter.
    pub(super) fn read_detached<R>(self: &Arc<Self>, work: impl FnOnce(&Ir) -> PyResult<R>) -> PyResult<R> {
        loop {
            let root = self.root();
            let contents = wait(|time| root.contents.try_read_for(time))?;
            if root.forward.get().is_none() {
                return work(contents.get()?);
            }
        }
    }

    /// For a thread that has let go of the interpreter.
    pub(super) fn write_detached<R>(self: &Arc<Self>, work: impl FnOnce(&mut Ir) -> PyResult<R>) -> PyResult<R> {
        loop {
            let root = self.root();
            let mut contents = wait(|time| root.contents.try_write_for(time))?;
            if root.forward.get().is_none() {
                return work(contents.get_mut()?);
            }
        }
    }

    /// Makes the two stores one, so that their IR can be tied together.
    #[inline]
    pub(super) fn join(self: &Arc<Self>, py: Python<'_>, other: &Arc<Self>) -> PyResult<()> {
        if Arc::ptr_eq(self.root(), other.root()) {
            return Ok(());
        }
        let stores = [self.root(), other.root()];
        if let [Some(first), Some(second)] = stores.map(|store| store.contents.try_write()) {
            Self::merge(stores, [first, second])?;
        }
        while let mut stores = [self.root(), other.root()]
            && !Arc::ptr_eq(stores[0], stores[1])
        {
            // Threads that wait must agree on the order.
            stores.sort_by_key(|store| Arc::as_ptr(store));
            let lock = |index: usize| wait(|time| stores[index].contents.try_write_for(time));
            Context::detached(py, || Self::merge(stores, [lock(0)?, lock(1)?]))?;
        }
        Ok(())
    }

    /// Does nothing if another thread has merged either meanwhile.
    fn merge(mut stores: [&Arc<Self>; 2], mut locked: [RwLockWriteGuard<'_, Contents>; 2]) -> PyResult<()> {
        if stores.iter().any(|store| store.forward.get().is_some()) {
            return Ok(());
        }
        if locked[0].weight() < locked[1].weight() {
            stores.reverse();
            locked.reverse();
        }
        let ([heavy, light], [mut absorber, mut absorbed]) = (stores, locked);
        let (from, into) = (absorbed.get_mut()?, absorber.get_mut()?);
        if from.try_root().is_some() {
            return Err(PyRuntimeError::new_err("the IR of two running passes cannot be tied together"));
        }
        let renumbering = into.absorb(from).or_value_error()?;
        into.metadata_mut().append(from.metadata_mut());
        *absorbed = Contents::Nothing;
        light.forward.get_or_init(|| (Arc::clone(heavy), Box::new(renumbering)));
        Ok(())
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        let Some((next, _)) = self.forward.get() else {
            if let Contents::Owned(mut ir) = std::mem::replace(self.contents.get_mut(), Contents::Nothing)
                && ir.capacity() <= MAX_SPARE_CAPACITY
                && ir.metadata().is_empty()
                && ir.erase(self.top).is_ok()
            {
                Spare::keep(ir);
            }
            return;
        };
        // If the store is busy, or something uses the operation, that stays until the store goes.
        if self.owns_top.load(Relaxed)
            && let Some(mut contents) = next.root().contents.try_write()
            && let Ok(ir) = contents.get_mut()
            && let Some(top) = super::handle::locate(self.top, self, ir)
            && top.block().is_none()
        {
            drop(ir.erase(top.id()));
        }
    }
}
