//! Calls from the library into Python: initializers, extensions, verifiers, passes and handlers.
//!
//! They come on any thread, attached to the interpreter or not.

use std::cell::{Cell, RefCell};
use std::fmt::Display;

use dialect_registry::{Error, loading_context};
use parking_lot::Mutex;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

use crate::deadlock::{Activity, Listed, Prolonged};
use crate::interpreter;

/// How deep callbacks may nest on a thread. Python's own limit does not count Rust's frames.
const MAX_DEPTH: usize = 24;

/// Exceptions that callbacks have raised, under the messages that the library carries for them.
type Failures = Vec<(String, PyErr)>;

/// Those that belong to the call which has the [pool](crate::pool).
static FAILURES_OF_WORKERS: Mutex<Failures> = Mutex::new(Vec::new());

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    /// Those of this thread's innermost call into the library.
    static FAILURES: RefCell<Failures> = const { RefCell::new(Vec::new()) };
}

fn with_failures<R: Default>(change: impl FnOnce(&mut Failures) -> R) -> R {
    // A destructor may get here while the thread is ending.
    FAILURES.try_with(|failures| change(&mut failures.borrow_mut())).unwrap_or_default()
}

/// Whether this thread is in a callback.
pub(crate) fn is_running() -> bool {
    DEPTH.get() > 0
}

/// Python code may be running below a call into the library.
struct Running {
    _hold: Prolonged,
    /// Set on a worker of the pool.
    on_pool: Option<Listed>,
    /// The failures of that call, out of reach of the calls that the code makes.
    outer: Failures,
}

impl Running {
    fn start() -> Self {
        let is_on_pool =
            DEPTH.replace(DEPTH.get() + 1) == 0 && rayon::current_thread_index().is_some();
        let on_pool = is_on_pool.then(|| Listed::new(Activity::CallsOnPool));
        Running { _hold: Prolonged::new(), on_pool, outer: with_failures(std::mem::take) }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        forget_failures();
        with_failures(|failures| std::mem::swap(failures, &mut self.outer));
        DEPTH.set(DEPTH.get() - 1);
    }
}

/// Runs `body` attached to the interpreter. An exception becomes an error that names `what`.
pub(crate) fn call<R>(
    what: impl Display,
    body: impl FnOnce(Python<'_>) -> PyResult<R>,
) -> Result<R, Error> {
    if DEPTH.get() >= MAX_DEPTH {
        return Err(Error::new(format!(
            "{what} is nested in {MAX_DEPTH} other callbacks; does it call itself?"
        )));
    }
    let _loads = loading_context().map(|_| Listed::new(Activity::Loads));
    let mut running = Running::start();
    let attached = |py: Python<'_>| {
        body(py).map_err(|cause| {
            let error = Error::new(format_args!("{what} raised {cause}"));
            match running.on_pool.is_some() {
                true => FAILURES_OF_WORKERS.lock().push((error.to_string(), cause)),
                false => running.outer.push((error.to_string(), cause)),
            }
            error
        })
    };
    // A worker that waited for parallel work here would run other jobs, and their callbacks could
    // want a lock that this one holds.
    dialect_registry::serially(|| interpreter::attach(attached)).unwrap_or_else(|| {
        Err(Error::new(format!("{what} cannot run: the interpreter is shutting down")))
    })
}

/// For the call that has the pool, when its work is done.
pub(crate) fn take_failures_of_workers() {
    let mut theirs = std::mem::take(&mut *FAILURES_OF_WORKERS.lock());
    with_failures(|failures| failures.append(&mut theirs));
}

/// For a call that raises nothing for them. Their tracebacks would keep its context alive.
pub(crate) fn forget_failures() {
    drop(with_failures(std::mem::take));
}

/// Chains to `error` the exception behind the first of its `messages` that has one.
/// `KeyboardInterrupt` and its like take the place of `error`.
pub(crate) fn with_cause<'a>(error: PyErr, messages: impl IntoIterator<Item = &'a str>) -> PyErr {
    let mut failures = with_failures(std::mem::take);
    if failures.is_empty() {
        return error;
    }
    // One message may be the start of another.
    let behind = |message: &str| {
        let mentioned = (0..failures.len()).filter(|&index| message.contains(&failures[index].0));
        mentioned.max_by_key(|&index| failures[index].0.len())
    };
    let found = messages.into_iter().find_map(behind);
    let _running = Running::start();
    let chain = |py: Python<'_>| {
        if let Some(index) =
            failures.iter().position(|(_, cause)| !cause.is_instance_of::<PyException>(py))
        {
            return Some(failures.swap_remove(index).1);
        }
        error.set_cause(py, Some(failures.swap_remove(found?).1));
        None
    };
    interpreter::attach(chain).flatten().unwrap_or(error)
}

/// Runs `block`, which waits as `activity` says, without the interpreter.
pub(crate) fn wait_detached(activity: Activity, block: &(dyn Fn() + Sync)) {
    // Attaching again may run finalizers.
    let _running = Running::start();
    let block = || {
        let _listed = Listed::new(activity);
        block();
    };
    if !interpreter::is_attached() || interpreter::attach(|py| py.detach(block)).is_none() {
        block();
    }
}
