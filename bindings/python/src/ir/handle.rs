//! What a Python object holds of a piece of IR: a context, a store and an id.

use std::sync::Arc;

use dialect_registry::{self as lib, OpId};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use super::store::{Change, Id, Ir, Store, locate, orphans};
use crate::{Context, callback};

/// It is made and dropped only while attached to the interpreter.
pub(crate) struct Handle<I: Id> {
    pub(crate) context: Py<Context>,
    pub(crate) store: Arc<Store>,
    pub(super) id: I,
    /// Makes everyone go through [`Handle::new`].
    _counted: (),
}

#[cold]
pub(super) fn invalidated(noun: &str) -> PyErr {
    PyRuntimeError::new_err(format!("the {noun} has been invalidated"))
}

impl<I: Id> Drop for Handle<I> {
    #[inline]
    fn drop(&mut self) {
        orphans::uncount_handle(self.id);
    }
}

impl Handle<OpId> {
    /// The first handle on a module that the library made. Its root becomes an ordinary operation.
    pub(super) fn owning(context: Py<Context>, mut ir: Ir) -> Self {
        let id = ir.root().id();
        ir.set_root(None).expect("the module is not on loan");
        let store = Store::new(context.get(), Box::new(ir), id);
        Handle::new(context, store, id)
    }

    /// Runs long `work` that changes the IR, and raises its errors as an `MLIRError`.
    pub(crate) fn transform<R: Send>(
        &self,
        py: Python<'_>,
        message: &str,
        work: impl FnOnce(&mut Ir, OpId) -> Result<R, lib::Diagnostic> + Send,
    ) -> PyResult<R> {
        let locked = |ir: &mut Ir| self.id_in(ir).map(|id| work(ir, id));
        Context::diagnosed(&self.context, py, message, || self.store.write_detached(locked))
    }

    /// Runs long `work` that reads the IR, and raises its errors as an `MLIRError`.
    pub(crate) fn examine<R: Send>(
        &self,
        py: Python<'_>,
        message: &str,
        work: impl FnOnce(lib::Op<'_, 'static>) -> Result<R, lib::Diagnostic> + Send,
    ) -> PyResult<R> {
        Context::diagnosed(&self.context, py, message, || {
            self.store.read_detached(|ir| self.view(ir).map(work))
        })
    }
}

impl<I: Id> Handle<I> {
    #[inline]
    pub(crate) fn new(context: Py<Context>, store: Arc<Store>, id: I) -> Self {
        orphans::count_handle(id);
        Handle { context, store, id, _counted: () }
    }

    /// A handle on something that was reached from this one.
    #[inline]
    pub(crate) fn to<J: Id>(&self, py: Python<'_>, id: J) -> Handle<J> {
        Handle::new(self.context.clone_ref(py), Arc::clone(&self.store), id)
    }

    #[inline]
    pub(crate) fn copy(&self, py: Python<'_>) -> Self {
        self.to(py, self.id)
    }

    #[inline(always)]
    pub(crate) fn view<'a>(&self, ir: &'a Ir) -> PyResult<I::View<'a>> {
        locate(self.id, &self.store, ir).ok_or_else(|| invalidated(I::NOUN))
    }

    #[inline(always)]
    pub(crate) fn id_in(&self, ir: &Ir) -> PyResult<I> {
        self.view(ir).map(I::of)
    }

    /// See [`Store::read`].
    #[inline(always)]
    pub(crate) fn read<R: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(I::View<'_>) -> R + Send,
    ) -> PyResult<R> {
        self.store.read(py, |ir| self.view(ir).map(work))
    }

    /// Like [`read`](Self::read), for work that is long or may use rayon.
    pub(super) fn read_long<R: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(I::View<'_>) -> R + Send,
    ) -> PyResult<R> {
        let outcome =
            Context::detached(py, || self.store.read_detached(|ir| self.view(ir).map(work)));
        callback::forget_failures();
        outcome
    }

    /// See [`Store::write`].
    #[inline]
    pub(crate) fn write<R: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Ir, I) -> PyResult<R> + Send,
    ) -> PyResult<R> {
        self.store.write(py, Change::Shape, |ir| work(ir, self.id_in(ir)?))
    }

    /// Like [`write`](Self::write), for a change of [details](Change::Details) alone.
    #[inline]
    pub(super) fn amend<R: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Ir, I) -> PyResult<R> + Send,
    ) -> PyResult<R> {
        self.store.write(py, Change::Details, |ir| work(ir, self.id_in(ir)?))
    }

    /// Brings `other` into the same store, so that a [write](Self::write) can use both.
    #[inline]
    pub(crate) fn join<J: Id>(&self, py: Python<'_>, other: &Handle<J>) -> PyResult<()> {
        self.context.get().check(other.context.get().raw(), J::NOUN)?;
        self.store.join(py, &other.store)
    }
}
