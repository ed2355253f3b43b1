//! Concurrency primitives.
//!
//! Everything that synchronizes comes through this module, so that `loom-tests` can compile the
//! same source files against stand-ins that loom can schedule.

mod hash;
mod latest;
mod monitor;
#[cfg(not(model_checking))]
mod primitives;
mod table;

#[cfg(model_checking)]
use crate::stand_ins as primitives;

pub(crate) use hash::{
    Prehashed, hash_bytes, hash_number, hash_text, hash_type, same_bytes, same_text,
};
pub(crate) use latest::Latest;
pub(crate) use monitor::Monitor;
pub use monitor::{WaitHook, set_wait_hook};
pub(crate) use primitives::*;
pub(crate) use table::Table;

/// Locks `mutex`. No user code runs under our locks, so poison can only follow a failed
/// allocation, which leaves the data whole.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    unpoisoned(mutex.lock())
}

/// The guard of a lock, poisoned or not; see [`lock`].
pub(crate) fn unpoisoned<G>(result: std::sync::LockResult<G>) -> G {
    result.unwrap_or_else(std::sync::PoisonError::into_inner)
}
