//! Attaching a thread to an interpreter that may be about to end.
//!
//! PyO3 checks that Python is not finalizing and then attaches. If finalizing starts between the
//! two, the process may crash. So a thread holds [`EXIT`] for reading across both, and the
//! main thread writes it after the last `atexit` function, which is just before it finalizes.
//! Threads that come later wait until PyO3's check refuses them.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::sleep;
use std::time::{Duration, Instant};

use parking_lot::RwLock;
use pyo3::prelude::*;

/// When the `atexit` functions were done.
static EXIT: RwLock<Option<Instant>> = RwLock::new(None);

/// Bounds both waits. `fork()` may have left a reader behind, and a program may run the `atexit`
/// functions and go on.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

pub(crate) fn is_attached() -> bool {
    // SAFETY: it may be called at any time, on any thread.
    unsafe { pyo3::ffi::PyGILState_Check() != 0 }
}

fn is_alive() -> bool {
    // SAFETY: it may be called at any time, on any thread.
    unsafe { pyo3::ffi::Py_IsInitialized() != 0 }
}

/// Runs `body` attached, or gives `None` if the interpreter is shutting down.
pub(crate) fn attach<R>(body: impl FnOnce(Python<'_>) -> R) -> Option<R> {
    if is_attached() {
        return Python::try_attach(body);
    }
    let exit = EXIT.read();
    while exit.is_some_and(|exit| exit.elapsed() < LONGEST_WAIT) && is_alive() {
        sleep(Duration::from_millis(1));
    }
    Python::try_attach(|py| {
        drop(exit);
        body(py)
    })
}

/// Writes [`EXIT`] when `atexit` lets go of it. Being called is too early: functions that were
/// registered before it run after it, and they may run passes.
#[pyclass(frozen)]
#[derive(Default)]
struct ExitWatch {
    /// `multiprocessing` drops the functions uncalled when a child starts.
    was_called: AtomicBool,
}

#[pymethods]
impl ExitWatch {
    fn __call__(&self) {
        self.was_called.store(true, Relaxed);
    }
}

impl Drop for ExitWatch {
    fn drop(&mut self) {
        let write = || EXIT.try_write_for(LONGEST_WAIT).map(|mut it| *it = Some(Instant::now()));
        if *self.was_called.get_mut() {
            // The readers may be waiting for the GIL.
            Python::try_attach(|py| py.detach(write));
        }
    }
}

/// Must be called once, before any [`attach`].
pub(crate) fn watch_exit(py: Python<'_>) -> PyResult<()> {
    py.import("atexit")?.call_method1("register", (ExitWatch::default(),)).map(drop)
}
