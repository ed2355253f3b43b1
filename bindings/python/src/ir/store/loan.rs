//! A pass or verifier in Python gets a store that only borrows its module, and is emptied when the
//! callback returns. A handle that outlives the callback is then an error.
//!
//! To take an operation from another module, a pass absorbs all of that module's store. What it has
//! not used of these *guests* stays in its store afterwards, where their handles find it.

use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use dialect_registry::{self as lib, OpId};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use super::{Contents, Ir, Store};
use crate::deadlock::Activity;
use crate::{Context, callback};

pub(super) struct Loan {
    ir: NonNull<Ir>,
    is_writable: bool,
    pub(super) guests: Vec<OpId>,
}

// SAFETY: it stands for a `&Ir` or `&mut Ir`, and `Ir` is `Send` and `Sync`.
unsafe impl Send for Loan {}
// SAFETY: as for `Send`.
unsafe impl Sync for Loan {}

impl Loan {
    fn new(ir: NonNull<lib::Module<'_>>, is_writable: bool) -> Self {
        Loan { ir: ir.cast(), is_writable, guests: Vec::new() }
    }

    /// What the store holds once the loan has ended.
    fn leftovers(&mut self) -> Contents {
        let guests = std::mem::take(&mut self.guests);
        let Some(ir) = (!guests.is_empty()).then(|| self.get_mut().ok()).flatten() else {
            return Contents::Nothing;
        };
        let mut annex = Box::new(ir.annex());
        // It refuses those that have become a part of the lent IR.
        let count =
            guests.into_iter().filter(|&guest| ir.give_to(&mut annex, guest).is_ok()).count();
        if count > 0 { Contents::Owned(annex) } else { Contents::Nothing }
    }

    pub(super) fn get(&self) -> &Ir {
        // SAFETY: `lend_as` and `Lock::reenter` take the loan out, under the write lock, before the
        // borrow ends.
        unsafe { self.ir.as_ref() }
    }

    pub(super) fn get_mut(&mut self) -> PyResult<&mut Ir> {
        match self.is_writable {
            // SAFETY: as in `get`, and a writable loan comes from a `&mut`.
            true => Ok(unsafe { self.ir.as_mut() }),
            false => Err(PyRuntimeError::new_err("a verifier cannot change the IR")),
        }
    }
}

#[cold]
pub(super) fn ended() -> PyErr {
    PyRuntimeError::new_err(
        "the operation has been invalidated: it was lent to a pass or verifier that has returned",
    )
}

impl Store {
    /// Lets Python read `op` during `callback`.
    pub(crate) fn lend<R>(
        op: lib::Op<'_, '_>,
        context: &Context,
        callback: impl FnOnce(Arc<Self>) -> R,
    ) -> R {
        Self::lend_as(Loan::new(op.module().into(), false), op.id(), context, callback)
    }

    /// Lets Python change `module` during `callback`.
    pub(crate) fn lend_mut<R>(
        module: &mut lib::Module<'_>,
        context: &Context,
        callback: impl FnOnce(Arc<Self>) -> R,
    ) -> R {
        let top = module.root().id();
        Self::lend_as(Loan::new(module.into(), true), top, context, callback)
    }

    /// Lets Python reach `module` through this store during `callback`. The caller must have got
    /// it from [`write_detached`](Self::write_detached).
    pub(crate) fn reenter<R>(
        self: &Arc<Self>,
        module: &mut lib::Module<'_>,
        callback: impl FnOnce() -> R,
    ) -> R {
        let root = self.root();
        let outcome = root.lock.current().reenter(Loan::new(module.into(), true), callback);
        root.shape.store(0, Relaxed);
        outcome
    }

    fn lend_as<R>(
        loan: Loan,
        top: OpId,
        context: &Context,
        callback: impl FnOnce(Arc<Self>) -> R,
    ) -> R {
        struct Recall(Arc<Store>);
        impl Drop for Recall {
            fn drop(&mut self) {
                let end = |contents: &mut Contents| {
                    self.0.shape.store(0, Relaxed);
                    if let Contents::Lent(loan) = contents {
                        *contents = loan.leftovers();
                    }
                };
                let take = || end(&mut self.0.contents().write());
                match self.0.contents().try_write() {
                    Some(mut contents) => end(&mut contents),
                    // The callback gave a handle to another thread, which is still at work.
                    None => callback::wait_detached(Activity::Wants(self.0.access(true)), &take),
                }
            }
        }
        let recall = Recall(Arc::new(Self::with(context.shared(), Contents::Lent(loan), top)));
        callback(Arc::clone(&recall.0))
    }
}
