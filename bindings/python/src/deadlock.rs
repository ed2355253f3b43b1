//! Waiting for a module without hanging.
//!
//! Whoever holds a module lets go in the end, unless Python code runs below it: a pass, a verifier
//! or an initializer. That code may wait in its turn. So each thread lists on one *board* what it
//! holds and what it waits for, and a waiter gives up only if the waits lead back to itself:
//!
//! | A thread that | Waits for |
//! |---|---|
//! | wants a module | those that hold it |
//! | has the [pool](crate::pool) | the workers that are in callbacks |
//! | needs a dialect that is loading | those in initializers and extensions |
//! | is in `Thread.join` or `Future.result` | the thread that `_waits.py` finds |
//!
//! A *brief* hold is too frequent to list. Its thread only notes it, and lists it if a callback or
//! a wait follows.

use std::cell::Cell;
use std::ffi::c_ulong;
use std::time::Duration;

use foldhash::HashSet;
use parking_lot::Mutex;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::interpreter;

/// When a waiter looks again, since the last wait of a cycle may be one that cannot give up. This
/// doubles each time: a writer loses its place behind the readers whenever it looks.
const FIRST_LOOK: Duration = Duration::from_millis(10);

/// What `threading.get_ident` gives.
type Thread = c_ulong;

/// Stands for the threads that the child of a `fork()` does not have.
const LEFT_BEHIND: Thread = 0;

/// Access to the lock of a module: its address, plus one for writing.
#[derive(Clone, Copy)]
pub(crate) struct Access(usize);

impl Access {
    const NONE: Self = Access(0);

    #[inline]
    pub(crate) fn new<T>(lock: &parking_lot::RwLock<T>, writes: bool) -> Self {
        Access(std::ptr::from_ref(lock).addr() + usize::from(writes))
    }

    fn excludes(self, other: Self) -> bool {
        self.0 >> 1 == other.0 >> 1 && (self.0 | other.0) & 1 == 1
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Activity {
    Holds(Access),
    Wants(Access),
    HasPool,
    CallsOnPool,
    Loads,
    AwaitsLoad,
}

struct Entry {
    serial: u64,
    thread: Thread,
    activity: Activity,
}

struct Board {
    next_serial: u64,
    entries: Vec<Entry>,
}

static BOARD: Mutex<Board> = Mutex::new(Board { next_serial: 0, entries: Vec::new() });

thread_local! {
    static BRIEF: Cell<Access> = const { Cell::new(Access::NONE) };
}

fn this_thread() -> Thread {
    // SAFETY: it may be called on any thread, attached or not.
    unsafe { pyo3::ffi::PyThread_get_thread_ident() }
}

/// Keeps an activity of this thread listed.
pub(crate) struct Listed(u64);

impl Listed {
    pub(crate) fn new(activity: Activity) -> Self {
        let (thread, mut board) = (this_thread(), BOARD.lock());
        let serial = board.next_serial;
        board.next_serial += 1;
        board.entries.push(Entry { serial, thread, activity });
        Listed(serial)
    }
}

impl Drop for Listed {
    fn drop(&mut self) {
        BOARD.lock().entries.retain(|entry| entry.serial != self.0);
    }
}

/// Keeps a brief hold noted.
pub(crate) struct Noted(());

impl Noted {
    #[inline(always)]
    pub(crate) fn new(access: Access) -> Self {
        BRIEF.set(access);
        Noted(())
    }
}

impl Drop for Noted {
    #[inline(always)]
    fn drop(&mut self) {
        BRIEF.set(Access::NONE);
    }
}

/// Keeps this thread's brief hold listed, if it has one.
pub(crate) struct Prolonged(Access, Option<Listed>);

impl Prolonged {
    pub(crate) fn new() -> Self {
        let access = BRIEF.replace(Access::NONE);
        Prolonged(access, (access.0 != 0).then(|| Listed::new(Activity::Holds(access))))
    }
}

impl Drop for Prolonged {
    fn drop(&mut self) {
        self.1 = None;
        BRIEF.set(self.0);
    }
}

impl Board {
    fn threads(&self, chosen: impl Fn(Activity) -> bool) -> impl Iterator<Item = Thread> {
        self.entries.iter().filter(move |entry| chosen(entry.activity)).map(|entry| entry.thread)
    }

    fn holders(&self, wanted: Access) -> impl Iterator<Item = Thread> {
        self.threads(
            move |activity| matches!(activity, Activity::Holds(held) if held.excludes(wanted)),
        )
    }

    /// The threads that `waiter` cannot go on without.
    fn awaited_by(&self, waiter: Thread, joins: &[(Thread, Thread)]) -> Vec<Thread> {
        let mut awaited: Vec<_> =
            joins.iter().filter(|join| join.0 == waiter).map(|join| join.1).collect();
        for entry in self.entries.iter().filter(|entry| entry.thread == waiter) {
            match entry.activity {
                Activity::Wants(access) => awaited.extend(self.holders(access)),
                Activity::HasPool => {
                    awaited.extend(self.threads(|it| matches!(it, Activity::CallsOnPool)))
                }
                Activity::AwaitsLoad => {
                    // The library does not say whose load it is. It may end while any of them is at
                    // work.
                    let loaders = || {
                        self.threads(|it| matches!(it, Activity::Loads)).filter(|&it| it != waiter)
                    };
                    let waiting = || {
                        self.threads(|it| matches!(it, Activity::Wants(_) | Activity::AwaitsLoad))
                    };
                    if loaders().all(|loader| {
                        waiting().chain(joins.iter().map(|it| it.0)).any(|it| it == loader)
                    }) {
                        awaited.extend(loaders());
                    }
                }
                Activity::Holds(_) | Activity::CallsOnPool | Activity::Loads => {}
            }
        }
        awaited
    }

    /// Why this thread will never get `wanted`, if that is so.
    fn obstacle(&self, wanted: Access, joins: &[(Thread, Thread)]) -> Option<&'static str> {
        let (mut pending, mut seen): (Vec<_>, _) =
            (self.holders(wanted).collect(), HashSet::default());
        if pending.contains(&LEFT_BEHIND) {
            return Some(
                "the module was in use by another thread when the process forked; parse it again",
            );
        }
        while let Some(thread) = pending.pop() {
            if thread == this_thread() {
                return Some(
                    "the module is in use by a call that is waiting for this thread; in a pass or \
                     verifier, reach the IR only through the operation that it is given",
                );
            }
            if seen.insert(thread) {
                pending.extend(self.awaited_by(thread, joins));
            }
        }
        None
    }
}

/// Gets `access` through `try_for`, or fails if that can never succeed.
pub(crate) fn wait<G>(access: Access, try_for: impl Fn(Duration) -> Option<G>) -> PyResult<G> {
    if let Some(guard) = try_for(Duration::ZERO) {
        return Ok(guard);
    }
    let (mut time, mut joins) = (FIRST_LOOK, Vec::new());
    let listed = Listed::new(Activity::Wants(access));
    loop {
        let mut board = BOARD.lock();
        if let Some(obstacle) = board.obstacle(access, &joins) {
            // In the same step, so that the others in the cycle go on waiting.
            board.entries.retain(|entry| entry.serial != listed.0);
            drop(board);
            return Err(PyRuntimeError::new_err(obstacle));
        }
        drop(board);
        if let Some(guard) = try_for(time) {
            return Ok(guard);
        }
        time = time.saturating_mul(2);
        joins = interpreter::attach(|py| {
            py.check_signals()?;
            py.import("dialect_registry._waits")?.call_method0("joins")?.extract()
        })
        .unwrap_or_else(|| Ok(Vec::new()))?;
    }
}

/// Called in the child of `os.fork()`.
#[pyfunction]
pub(crate) fn after_fork() {
    // Waiting for the board would be for a thread that is gone.
    let Some(mut board) = BOARD.try_lock() else { return };
    let others = board.entries.iter_mut().filter(|entry| entry.thread != this_thread());
    others.for_each(|entry| entry.thread = LEFT_BEHIND);
}
