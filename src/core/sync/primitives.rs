//! The real primitives. `loom-tests/src/stand_ins.rs` has the same names.

pub(crate) use std::sync::atomic::*;
pub(crate) use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, RwLock};
pub(crate) use std::thread_local;

pub(crate) use arc_swap::ArcSwap;
pub(crate) use dashmap::{DashMap, Entry};

/// Declares a process-wide value, which loom must make anew for each schedule.
macro_rules! lazy_static {
    ($(#[$doc:meta])* static ref $name:ident: $data:ty = $value:expr;) => {
        $(#[$doc])*
        static $name: std::sync::LazyLock<$data> = std::sync::LazyLock::new(|| $value);
    };
}
pub(crate) use lazy_static;

/// How many commits can be under way at once in one context.
pub(crate) const LANES: usize = 16;

/// Threads are numbered as they first ask, so those of one pool have consecutive numbers.
#[inline]
pub(crate) fn number_of_this_thread() -> usize {
    static THREADS: AtomicUsize = AtomicUsize::new(0);
    thread_local!(static NUMBER: usize = THREADS.fetch_add(1, Ordering::Relaxed));
    NUMBER.with(|&number| number)
}

/// Spins for a few microseconds, and says whether `is_done` came true meanwhile.
pub(crate) fn spin_until(is_done: impl Fn() -> bool) -> bool {
    let backoff = crossbeam_utils::Backoff::new();
    while !is_done() {
        if backoff.is_completed() {
            return false;
        }
        backoff.snooze();
    }
    true
}
