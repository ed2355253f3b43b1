//! Waiting for another thread's callback without deadlock.
//!
//! The library holds a claim only while the callback runs, so a thread that waits while holding one
//! is inside a callback that reached a context by itself. Only such threads can form a cycle. Each
//! looks for one and records its wait under the same lock, so the thread that would close a cycle
//! always finds it and gets an error.
//!
//! Waits point at claims, not at threads: once a claim ends nobody holds it, so the record of a
//! thread that has yet to wake leads nowhere. The records are process-wide because a callback in
//! one context may load in another.

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use crate::core::dialect::{DialectDefinition, Extension};
use crate::core::error::{Error, ErrorKind, Result};
use crate::core::sync::{Mutex, lazy_static, lock, thread_local};

/// The right to run one callback, known by the address of a set of claims and a hash in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Claim(usize, u64);

/// A callback to run.
#[derive(Clone)]
pub(super) enum Job {
    Initialize(DialectDefinition),
    /// Apply the base's extensions on this dialect alone.
    Extend(DialectDefinition),
    Apply(Extension),
}

#[derive(Clone)]
struct Held {
    context: u64,
    claim: Claim,
    job: Job,
}

struct Wait {
    /// Outermost first. The threads of a [private pool](in_private_pool) share their callback's.
    holds: Vec<Held>,
    wants: Claim,
}

thread_local! {
    #[allow(clippy::missing_const_for_thread_local, reason = "loom's macro has no such form")]
    static HELD: RefCell<Vec<Held>> = RefCell::new(Vec::new());
}

lazy_static! {
    static ref WAITS: Mutex<Vec<Arc<Wait>>> = Mutex::new(Vec::new());
}

impl Claim {
    pub(super) fn new<T>(claims: &T, hash: u64) -> Self {
        Self(std::ptr::from_ref(claims).addr(), hash)
    }
}

/// Runs `callback`, noting meanwhile that this thread holds `claim`.
#[inline]
pub(super) fn holding<T>(context: u64, claim: Claim, job: Job, callback: impl FnOnce() -> T) -> T {
    struct Pop;
    impl Drop for Pop {
        fn drop(&mut self) {
            drop(HELD.try_with(|held| held.borrow_mut().pop()));
        }
    }
    // `try_with`, because a load may come from the destructor of another thread-local.
    let _ = HELD.try_with(|held| held.borrow_mut().push(Held { context, claim, job }));
    let _pop = Pop;
    callback()
}

fn held_by_this_thread() -> Vec<Held> {
    HELD.try_with(|held| held.borrow().clone()).unwrap_or_default()
}

/// Whether an initializer or extension is on this thread's stack.
///
/// The caller need not be part of it: a rayon worker that waits inside a callback runs unrelated
/// jobs. So this may decide how work is done, but never an answer.
pub(crate) fn in_callback() -> bool {
    loading_context().is_some()
}

/// The [id](crate::Context::id) of the context whose initializer or extension this thread is
/// running.
///
/// A language runtime uses this to give that context what the callback creates. Its forks and its
/// parent may go on to share the result.
#[inline]
pub fn loading_context() -> Option<u64> {
    HELD.try_with(|held| held.borrow().last().map(|held| held.context)).ok().flatten()
}

/// Runs `work` in a rayon pool of its own, which is how an initializer or extension works in
/// parallel.
///
/// Using rayon directly from a callback can hang: while it waits, the pool's workers take other
/// jobs, and those may need the dialect that the callback is making. This pool has no other jobs,
/// and the calling thread takes none. It starts a thread for each core, and fails if it cannot.
///
/// ```
/// use dialect_registry::{Context, DialectRegistry, in_private_pool};
/// use rayon::prelude::*;
///
/// let registry = DialectRegistry::new();
/// registry.insert_dynamic("big", |big| {
///     let name = |number| format!("big.op{number}");
///     let names: Vec<_> = in_private_pool(|| (0..100).into_par_iter().map(name).collect())?;
///     names.into_iter().for_each(|name| drop(big.operation(name)));
///     Ok(())
/// })?;
/// assert!(Context::with_registry(&registry)?.is_registered_operation("big.op99")?);
/// # Ok::<(), dialect_registry::Error>(())
/// ```
pub fn in_private_pool<R: Send>(work: impl FnOnce() -> R + Send) -> Result<R> {
    let cannot_start = |cause: &dyn fmt::Display| {
        Error::new(format_args!(
            "cannot start the threads of a private pool: {cause}; do the work serially"
        ))
    };
    // With these, a job that asks for the callback's own dialect gets an error and does not hang.
    let holds = held_by_this_thread();
    let run_worker = |worker: rayon::ThreadBuilder| {
        HELD.with(|held| held.borrow_mut().clone_from(&holds));
        worker.run();
        drop(HELD.with(RefCell::take));
    };
    let run_pool =
        || rayon::ThreadPoolBuilder::new().build_scoped(run_worker, |pool| pool.install(work));
    // From another thread, because a rayon worker that calls `install` takes its own pool's jobs
    // meanwhile.
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .spawn_scoped(scope, run_pool)
            .map_err(|error| cannot_start(&error))?;
        thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            .map_err(|error| cannot_start(&error))
    })
}

/// Calls `block`, which returns when `claim` has ended, unless that is itself waiting for this
/// thread.
#[cold]
pub(super) fn wait_for(claim: Claim, job: &Job, block: impl FnOnce()) -> Result<()> {
    let ours = Arc::new(Wait { holds: held_by_this_thread(), wants: claim });
    if ours.holds.is_empty() {
        block();
        return Ok(());
    }
    {
        let mut waits = lock(&WAITS);
        if let Some(chain) =
            find_cycle(&ours, claim, &mut waits.iter().map(|wait| &**wait).collect())
        {
            return Err(Error::with_kind(
                ErrorKind::LoadCycle,
                format_args!(
                    "loading is waiting for itself: {chain}{job}; a callback cannot load or ask \
                     about what it is still making, so stage a load with `Stage::load` or declare \
                     a dependency, and use rayon only through `in_private_pool`"
                ),
            ));
        }
        waits.push(Arc::clone(&ours));
    }
    block();
    lock(&WAITS).retain(|wait| !Arc::ptr_eq(wait, &ours));
    Ok(())
}

/// The callbacks from the holder of `wanted` back to this thread's, if the `unvisited` waits lead
/// there.
fn find_cycle(ours: &Wait, wanted: Claim, unvisited: &mut Vec<&Wait>) -> Option<String> {
    let depth_in = |wait: &Wait| wait.holds.iter().position(|held| held.claim == wanted);
    let describe =
        |holds: &[Held]| holds.iter().map(|held| format!("{} -> ", held.job)).collect::<String>();
    if let Some(depth) = depth_in(ours) {
        return Some(describe(&ours.holds[depth..]));
    }
    while let Some((position, depth)) =
        (0..).zip(&*unvisited).find_map(|(at, wait)| Some((at, depth_in(wait)?)))
    {
        let holder = unvisited.swap_remove(position);
        if let Some(rest) = find_cycle(ours, holder.wants, unvisited) {
            return Some(describe(&holder.holds[depth..]) + &rest);
        }
    }
    None
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Job::Initialize(definition) => write!(f, "dialect '{}'", definition.namespace()),
            Job::Extend(definition) => {
                write!(f, "an extension of dialect '{}'", definition.namespace())
            }
            Job::Apply(extension) => write!(f, "extension `{}`", extension.key()),
        }
    }
}
