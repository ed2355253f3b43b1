//! Where a context's parallel work runs.

use std::cell::Cell;
use std::error::Error;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Once, OnceLock};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::Context;
use crate::core::store::in_callback;
use crate::core::sync::{lock, thread_local};

/// Where a context runs work that can be shared out. It starts no threads of its own.
///
/// This decides speed only: the context is safe from any thread under every setting. Work stays on
/// the calling thread if the pool's threads cannot start, or were left behind by a `fork()`.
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

/// Set in the child of a `fork()`, which has its parent's pools without their threads.
static IS_FORKED: AtomicBool = AtomicBool::new(false);

/// Must be called before a pool is relied on. A child that is forked earlier starts its own.
fn watch_for_forks() {
    #[cfg(unix)]
    {
        type Handler = Option<extern "C" fn()>;
        unsafe extern "C" {
            fn pthread_atfork(prepare: Handler, parent: Handler, child: Handler)
            -> std::ffi::c_int;
        }
        extern "C" fn in_child() {
            IS_FORKED.store(true, Ordering::Relaxed);
        }
        static WATCHING: Once = Once::new();
        // SAFETY: this is its signature in POSIX, and a store is allowed in any child.
        WATCHING.call_once(|| _ = unsafe { pthread_atfork(None, None, Some(in_child)) });
    }
}

/// Whether rayon has threads for this one's work. Left to start them itself, it panics if it
/// cannot.
fn has_workers() -> bool {
    static HAS_GLOBAL_POOL: OnceLock<bool> = OnceLock::new();
    // The error for a pool that is running already is the one without a source.
    let start = || {
        ThreadPoolBuilder::new().build_global().err().is_none_or(|error| error.source().is_none())
    };
    watch_for_forks();
    rayon::current_thread_index().is_some() || *HAS_GLOBAL_POOL.get_or_init(start)
}

impl Context {
    /// Sets where parallel work runs from now on.
    pub fn set_parallelism(&self, parallelism: Parallelism) {
        if matches!(parallelism, Parallelism::Pool(_)) {
            watch_for_forks();
        }
        let previous = std::mem::replace(&mut *lock(&self.shared().parallelism), parallelism);
        drop(previous);
    }

    /// Where parallel work runs.
    pub fn parallelism(&self) -> Parallelism {
        lock(&self.shared().parallelism).clone()
    }

    /// Runs `work` in the context's pool, and tells it whether it may use rayon.
    ///
    /// It may not when parallelism is off, under [`serially`], inside an initializer or extension,
    /// or when the pool has no threads.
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
            _ if SERIAL.with(Cell::get) || in_callback() || IS_FORKED.load(Ordering::Relaxed) => {
                work(false)
            }
            Parallelism::Off => work(false),
            Parallelism::GlobalPool => work(has_workers()),
            Parallelism::Pool(pool) => pool.install(|| work(true)),
        }
    }
}
