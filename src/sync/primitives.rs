//! The real primitives. `loom-tests/src/stand_ins.rs` has the same names.

pub(crate) use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, Ordering};
pub(crate) use std::sync::{Condvar, Mutex, MutexGuard, RwLock};
pub(crate) use std::thread_local;

pub(crate) use arc_swap::ArcSwap;
pub(crate) use dashmap::{DashMap, Entry};

/// A value made on first use. Making it runs none of the user's code.
pub(crate) struct Lazy<T>(std::sync::OnceLock<T>);

impl<T: Default> Lazy<T> {
    pub(crate) fn new() -> Self {
        Self(std::sync::OnceLock::new())
    }

    pub(crate) fn get(&self) -> &T {
        self.0.get_or_init(T::default)
    }
}

/// Declares a process-wide mutex, which loom must make anew for each schedule.
macro_rules! static_mutex {
    ($(#[$doc:meta])* static $name:ident: Mutex<$data:ty> = $value:expr;) => {
        $(#[$doc])*
        static $name: $crate::sync::Mutex<$data> = $crate::sync::Mutex::new($value);
    };
}
pub(crate) use static_mutex;
