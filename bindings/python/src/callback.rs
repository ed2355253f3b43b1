//! Calls from the library into Python: initializers, extensions, verifiers, passes and handlers.
//!
//! They come on any thread, attached to the interpreter or not.

use std::cell::Cell;
use std::fmt::Display;

use dialect_registry::Error;
use parking_lot::Mutex;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

use crate::deadlock::Listed;

/// How deep callbacks may nest on a thread. Python's own limit does not count Rust's frames.
const MAX_DEPTH: usize = 24;

/// The last exception that a callback raised, under the message that the library carries for it.
static FAILURE: Mutex<Option<(String, PyErr)>> = Mutex::new(None);

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// Whether this thread is in a callback.
pub(crate) fn is_running() -> bool {
    DEPTH.get() > 0
}

struct Running {
    _listed: Listed,
}

impl Running {
    fn start() -> Self {
        DEPTH.set(DEPTH.get() + 1);
        Running { _listed: Listed::call() }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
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
