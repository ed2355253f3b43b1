//! Waiting for a module without hanging.
//!
//! Whoever holds a module lets go in the end, unless Python code runs below it: a pass, a verifier
//! or an initializer. That code may wait for anything, the waiting thread included, in ways that
//! cannot be seen from here. So long *holds* and running *calls* into Python are listed, and a
//! waiter gives up only if
//!
//! - its own thread holds the module, or
//! - one call that the holder depends on has lasted through a whole [`PATIENCE`] of its wait. The
//!   holder depends on the calls of its own thread and on those that occupy the pool.
//!
//! The verdict stands until the hold ends, or a pass would wait anew for each of its functions.

use std::thread::{self, ThreadId};
use std::time::Duration;

use parking_lot::Mutex;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

const PATIENCE: Duration = Duration::from_secs(5);

struct Entry {
    serial: u64,
    thread: ThreadId,
    activity: Activity,
}

enum Activity {
    Call { is_on_pool: bool },
    Hold { lock: usize, is_stuck: bool },
}

struct Board {
    next_serial: u64,
    entries: Vec<Entry>,
}

static BOARD: Mutex<Board> = Mutex::new(Board { next_serial: 0, entries: Vec::new() });

/// Keeps a call or a hold listed.
pub(crate) struct Listed(u64);

impl Listed {
    fn new(activity: Activity) -> Self {
        let (thread, mut board) = (thread::current().id(), BOARD.lock());
        let serial = board.next_serial;
        board.next_serial += 1;
        board.entries.push(Entry { serial, thread, activity });
        Listed(serial)
    }

    /// This thread may be running Python code below a call into the library.
    pub(crate) fn call() -> Self {
        Self::new(Activity::Call { is_on_pool: rayon::current_thread_index().is_some() })
    }

    /// This thread holds the lock at this address, perhaps for long.
    pub(crate) fn hold(lock: usize) -> Self {
        Self::new(Activity::Hold { lock, is_stuck: false })
    }
}

impl Drop for Listed {
    fn drop(&mut self) {
        BOARD.lock().entries.retain(|entry| entry.serial != self.0);
    }
}

impl Board {
    /// Each hold's thread and verdict.
    fn holds(&mut self, wanted: usize) -> impl Iterator<Item = (ThreadId, &mut bool)> {
        self.entries.iter_mut().filter_map(move |entry| match &mut entry.activity {
            Activity::Hold { lock, is_stuck } if *lock == wanted => Some((entry.thread, is_stuck)),
            _ => None,
        })
    }

    /// Whether a call from before `serial` is still running on the pool, or on a thread that `holds`.
    fn has_call_since(&self, serial: u64, holds: impl Fn(ThreadId) -> bool) -> bool {
        self.entries.iter().filter(|entry| entry.serial < serial).any(|entry| match entry.activity {
            Activity::Call { is_on_pool } => is_on_pool || holds(entry.thread),
            Activity::Hold { .. } => false,
        })
    }
}

/// Takes the lock at the address `lock` through `try_for`, or fails if that may never succeed.
pub(crate) fn wait<G>(lock: usize, try_for: impl Fn(Duration) -> Option<G>) -> PyResult<G> {
    let (mut time, mut since, mut was_unlisted) = (Duration::ZERO, 0, false);
    loop {
        if let Some(guard) = try_for(time) {
            return Ok(guard);
        }
        let (this_thread, mut board) = (thread::current().id(), BOARD.lock());
        let holders: Vec<_> = board.holds(lock).map(|(thread, _)| thread).collect();
        if holders.contains(&this_thread) {
            return Err(in_use("by the call that led to this callback"));
        }
        // Short holds are not listed. If one lasts, any call may be the reason.
        let is_unlisted = holders.is_empty();
        if board.holds(lock).any(|(_, is_stuck)| *is_stuck)
            || board.has_call_since(since, |thread| was_unlisted && is_unlisted || holders.contains(&thread))
        {
            board.holds(lock).for_each(|(_, is_stuck)| *is_stuck = true);
            return Err(in_use(&format!(
                "by a call whose callback has not returned for {} seconds and may be waiting for this thread",
                PATIENCE.as_secs()
            )));
        }
        (time, since, was_unlisted) = (PATIENCE, board.next_serial, is_unlisted);
    }
}

#[cold]
fn in_use(by: &str) -> PyErr {
    PyRuntimeError::new_err(format!(
        "the module is in use {by}; in a pass or verifier, reach the IR only through the operation that it is given"
    ))
}
