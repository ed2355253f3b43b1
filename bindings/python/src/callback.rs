//! Calls from the library into Python: initializers, extensions, verifiers, passes and handlers.
//!
//! They come on any thread, attached to the interpreter or not. The library refers to the Python
//! function weakly. The registries, contexts and pass managers that may call it hold it strongly,
//! where the collector can see it, so a function that captures its context does not leak it.

use std::cell::Cell;
use std::fmt::Display;
use std::sync::atomic::{AtomicUsize, Ordering};

use dialect_registry::Error;
use parking_lot::Mutex;
use pyo3::exceptions::{PyException, PyReferenceError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PySet, PyWeakrefReference};

use crate::objects::{Object, holds_context};

/// How deep callbacks may nest on a thread. Python's own limit does not count Rust's frames.
const MAX_DEPTH: usize = 24;

static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// The last exception that a callback raised, under the message that the library carries for it.
static FAILURE: Mutex<Option<(String, PyErr)>> = Mutex::new(None);

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// Whether Python code may be running below a call into the library, on any thread.
pub(crate) fn any_running() -> bool {
    RUNNING.load(Ordering::Relaxed) > 0
}

struct Running;

impl Running {
    fn start() -> Self {
        RUNNING.fetch_add(1, Ordering::Relaxed);
        DEPTH.set(DEPTH.get() + 1);
        Running
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
        RUNNING.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Runs `body` attached to the interpreter. An exception becomes an error that names `what`.
pub(crate) fn call<R>(what: impl Display, body: impl FnOnce(Python<'_>) -> PyResult<R>) -> Result<R, Error> {
    if DEPTH.get() >= MAX_DEPTH {
        return Err(Error::new(format!("{what} is nested in {MAX_DEPTH} other callbacks; does it call itself?")));
    }
    let _running = Running::start();
    let attached = |py: Python<'_>| {
        body(py).map_err(|error| {
            let message = format!("{what} raised {error}");
            let previous = FAILURE.lock().replace((message.clone(), error));
            drop(previous);
            Error::new(message)
        })
    };
    // A worker that waited for parallel work here would run other jobs, and their callbacks could
    // want a lock that this one holds.
    dialect_registry::serially(|| Python::try_attach(attached))
        .unwrap_or_else(|| Err(Error::new(format!("{what} cannot run: the interpreter is shutting down"))))
}

/// Chains to `error` the exception behind it, if `mentions` the last failure of a callback.
/// `KeyboardInterrupt` and its like take the place of `error`.
pub(crate) fn with_cause(error: PyErr, mentions: impl Fn(&str) -> bool) -> PyErr {
    let Some((_, cause)) = FAILURE.lock().take_if(|(message, _)| mentions(message)) else { return error };
    let _running = Running::start();
    let chain = |py: Python<'_>| match cause.is_instance_of::<PyException>(py) {
        true => {
            error.set_cause(py, Some(cause));
            None
        }
        false => Some(cause),
    };
    Python::try_attach(chain).flatten().unwrap_or(error)
}

/// The library's wait hook.
pub(crate) fn wait_detached(block: &(dyn Fn() + Sync)) {
    // SAFETY: it may be called at any time, on any thread.
    if unsafe { pyo3::ffi::PyGILState_Check() } == 0 {
        return block();
    }
    // Attaching again may run finalizers.
    let _running = Running::start();
    if Python::try_attach(|py| py.detach(block)).is_none() {
        block();
    }
}

/// A reference that does not keep its object alive.
pub(crate) struct Weak(Py<PyWeakrefReference>);

impl Weak {
    pub(crate) fn new(object: &Object<'_>) -> PyResult<Self> {
        Ok(Weak(PyWeakrefReference::new(object)?.unbind()))
    }

    pub(crate) fn get<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.0.bind(py).upgrade().ok_or_else(|| PyReferenceError::new_err("its owner has been garbage-collected"))
    }
}

/// What keeps a function alive, in the set of each of its owners.
#[pyclass(frozen, weakref, module = "dialect_registry._native")]
struct Kept(Py<PyAny>);
holds_context!(Kept, |this| &this.0);

/// A Python function that the library holds.
pub(crate) enum Function {
    /// A reference to a [`Kept`].
    Weak(Weak),
    Strong(Py<PyAny>),
}

impl Function {
    /// Refers to `function`, which `owner` keeps alive. Without an owner, this does.
    pub(crate) fn new(function: &Object<'_>, owner: Option<&Py<PySet>>) -> PyResult<Self> {
        if !function.is_callable() {
            return Err(PyTypeError::new_err(format!("expected a function, got {}", function.get_type().name()?)));
        }
        let (py, function) = (function.py(), function.clone().unbind());
        let Some(owner) = owner else { return Ok(Function::Strong(function)) };
        let kept = Bound::new(py, Kept(function))?;
        owner.bind(py).add(&kept)?;
        Ok(Function::Weak(Weak::new(&kept)?))
    }

    pub(crate) fn get<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        match self {
            Function::Weak(kept) => Ok(kept.get(py)?.cast::<Kept>()?.get().0.bind(py).clone()),
            Function::Strong(function) => Ok(function.bind(py).clone()),
        }
    }
}

/// A key that is the same for the same object, as long as that lives.
pub(crate) fn key_of(object: &Object<'_>) -> PyResult<String> {
    let name = object.getattr("__qualname__").or_else(|_| object.get_type().getattr("__qualname__"))?;
    Ok(format!("{name} at {:p}", object.as_ptr()))
}
