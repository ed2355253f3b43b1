//! Which call may use rayon's pool.
//!
//! A Python callback can keep a worker for any time, and wait there for anything. A second call
//! that shared the pool would stall behind it, or deadlock with it, in ways that rayon does not
//! show. So once the process has such callbacks, one call at a time has the pool, and the others
//! work on their own threads. A callback on a worker then belongs to that call.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use dialect_registry::serially;

use crate::callback;
use crate::deadlock::{Activity, Listed};

static IS_EXCLUSIVE: AtomicBool = AtomicBool::new(false);

/// How many calls may be using the pool.
static USERS: AtomicUsize = AtomicUsize::new(0);

struct User;

impl Drop for User {
    fn drop(&mut self) {
        USERS.fetch_sub(1, SeqCst);
    }
}

/// Must be called before the library is given a Python function.
pub(crate) fn expect_callbacks() {
    IS_EXCLUSIVE.store(true, SeqCst);
}

/// Runs `work` with the pool if it may have that, and else on this thread alone.
pub(crate) fn share<R>(work: impl FnOnce() -> R) -> R {
    if callback::is_running() {
        return serially(work);
    }
    let (others, user) = (USERS.fetch_add(1, SeqCst), User);
    if !IS_EXCLUSIVE.load(SeqCst) {
        return work();
    }
    if others > 0 {
        drop(user);
        return serially(work);
    }
    let _listed = Listed::new(Activity::HasPool);
    let outcome = work();
    callback::take_failures_of_workers();
    outcome
}
