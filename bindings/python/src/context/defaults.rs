//! The context, location and insertion point that `with` blocks set for a thread.

use std::cell::RefCell;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use super::Context;
use crate::objects::Object;
use crate::tracebacks;

pub(crate) struct Frame {
    /// The object whose `with` block this is.
    entered: Py<PyAny>,
    context: Py<Context>,
    /// A `Location` and an `InsertionPoint`, which are classes of the layers above.
    pub(crate) location: Option<Py<PyAny>>,
    pub(crate) point: Option<Py<PyAny>>,
}

thread_local! {
    // No Python object is created or dropped while this is borrowed, so it cannot be re-entered.
    static FRAMES: RefCell<Vec<Frame>> = const { RefCell::new(Vec::new()) };
}

#[inline]
fn innermost<T>(get: impl FnOnce(&Frame) -> Option<T>) -> Option<T> {
    FRAMES.try_with(|frames| frames.borrow().last().and_then(get)).ok().flatten()
}

impl Frame {
    pub(crate) fn of(py: Python<'_>, context: &Py<Context>) -> Self {
        Self::entering(context.bind(py), context)
    }

    pub(crate) fn entering(object: &Object<'_>, context: &Py<Context>) -> Self {
        Frame {
            entered: object.clone().unbind(),
            context: context.clone_ref(object.py()),
            location: None,
            point: None,
        }
    }

    /// What it does not set, it takes from the enclosing block, if that has the same context.
    pub(crate) fn push(mut self, py: Python<'_>) {
        if innermost(|outer| Some(outer.context.is(&self.context))) == Some(true) {
            self.location = self.location.or_else(|| current_location(py));
            self.point = self.point.or_else(|| current_point(py));
        }
        FRAMES.with_borrow_mut(|frames| frames.push(self));
    }

    /// Runs a callback under this frame alone, so that it sees the same on every thread.
    pub(crate) fn isolate<R>(self, callback: impl FnOnce() -> R) -> R {
        struct Restore(Vec<Frame>, Option<tracebacks::Settings>);
        impl Drop for Restore {
            fn drop(&mut self) {
                tracebacks::swap_thread_tracebacks(self.1);
                drop(FRAMES.replace(std::mem::take(&mut self.0)));
            }
        }
        let _restore =
            Restore(FRAMES.replace(vec![self]), tracebacks::swap_thread_tracebacks(None));
        callback()
    }
}

pub(crate) fn pop(entered: &Object<'_>, class: &str) -> PyResult<()> {
    let frame = FRAMES.with_borrow_mut(|frames| frames.pop_if(|frame| frame.entered.is(entered)));
    frame.map(drop).ok_or_else(|| PyRuntimeError::new_err(format!("Unbalanced {class} enter/exit")))
}

#[inline]
fn current_context(py: Python<'_>) -> Option<Py<Context>> {
    innermost(|frame| Some(frame.context.clone_ref(py)))
}

#[inline]
pub(crate) fn current_location(py: Python<'_>) -> Option<Py<PyAny>> {
    innermost(|frame| Some(frame.location.as_ref()?.clone_ref(py)))
}

#[inline]
pub(crate) fn current_point(py: Python<'_>) -> Option<Py<PyAny>> {
    innermost(|frame| Some(frame.point.as_ref()?.clone_ref(py)))
}

#[cold]
pub(crate) fn not_provided(class: &str, keyword: &str) -> PyErr {
    PyRuntimeError::new_err(format!(
        "An MLIR function requires a {class} but none was provided in the call or from the \
         surrounding environment; pass '{keyword}=', or call it inside 'with {keyword}:'"
    ))
}

/// The context that was given, or else the thread's.
#[inline]
pub(crate) fn context(py: Python<'_>, given: Option<Py<Context>>) -> PyResult<Py<Context>> {
    given.or_else(|| current_context(py)).ok_or_else(|| not_provided("Context", "context"))
}

/// The class property `current`.
#[pyclass(frozen, module = "dialect_registry._native")]
pub(crate) enum Current {
    Context,
    Location,
    InsertionPoint,
}

#[pymethods]
impl Current {
    fn __get__(
        &self,
        py: Python<'_>,
        _instance: Object<'_>,
        _class: Object<'_>,
    ) -> PyResult<Option<Py<PyAny>>> {
        let none = || PyValueError::new_err("No current InsertionPoint");
        Ok(match self {
            Current::Context => current_context(py).map(Py::into_any),
            Current::Location => current_location(py),
            Current::InsertionPoint => Some(current_point(py).ok_or_else(none)?),
        })
    }
}
