//! Where a context's parallel work runs.

use std::cell::Cell;
use std::sync::Arc;

use rayon::ThreadPool;

use super::{Context, waits};
use crate::sync::{lock, thread_local};

/// Where a context runs work that can be shared out. It starts no threads of its own.
///
/// This decides speed only: the context is safe from any thread under every setting.
#[derive(Clone, Debug, Default)]
pub enum Parallelism {
    /// On the calling thread.
    Off,
    /// On rayon's global pool, or on the pool that the calling thread belongs to.
    #[default]
    GlobalPool,
    /// On this pool.
    Pool(Arc<ThreadPool>),
}

thread_local! {
    #[allow(clippy::missing_const_for_thread_local, reason = "loom's macro has no such form")]
    static SERIAL: Cell<bool> = Cell::new(false);
}

/// Runs `work` with every context's parallel work kept on this thread.
///
/// Use it while holding a lock that another job of the pool may want: a rayon worker that waits for
/// parallel work runs other jobs on its own stack, and would deadlock against itself.
///
/// ```
/// use dialect_registry::{Context, serially};
///
/// let context = Context::new();
/// assert!(!serially(|| context.in_parallel(|parallel| parallel)));
/// assert!(context.in_parallel(|parallel| parallel));
/// ```
pub fn serially<R>(work: impl FnOnce() -> R) -> R {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            SERIAL.with(|serial| serial.set(self.0));
        }
    }
    let _restore = Restore(SERIAL.with(|serial| serial.replace(true)));
    work()
}

impl Context {
    /// Sets where parallel work runs from now on.
    pub fn set_parallelism(&self, parallelism: Parallelism) {
        let previous = std::mem::replace(&mut *lock(&self.shared().loading.parallelism), parallelism);
        drop(previous);
    }

    /// Where parallel work runs.
    pub fn parallelism(&self) -> Parallelism {
        lock(&self.shared().loading.parallelism).clone()
    }

    /// Runs `work` in the context's pool, and tells it whether it may use rayon.
    ///
    /// It may not when parallelism is off, under [`serially`], or inside an initializer or extension.
    ///
    /// ```
    /// use dialect_registry::{Context, Parallelism};
    ///
    /// let context = Context::new();
    /// assert!(context.in_parallel(|parallel| parallel));
    /// context.set_parallelism(Parallelism::Off);
    /// assert!(!context.in_parallel(|parallel| parallel));
    /// ```
    pub fn in_parallel<R: Send>(&self, work: impl FnOnce(bool) -> R + Send) -> R {
        match self.parallelism() {
            _ if SERIAL.with(Cell::get) || waits::in_callback(None) => work(false),
            Parallelism::Off => work(false),
            Parallelism::GlobalPool => work(true),
            Parallelism::Pool(pool) => pool.install(|| work(true)),
        }
    }
}
