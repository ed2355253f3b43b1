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
use std::sync::OnceLock;

use super::slots::Job;
use crate::error::{Error, ErrorKind, Result};
use crate::sync::{Condvar, Mutex, lock, static_mutex, thread_local, unpoisoned};

/// One attempt to run a callback.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Claim(u64);

struct Held {
    context: u64,
    claim: Claim,
    job: Job,
}

struct Wait {
    /// Outermost first, with the names that the error gives them.
    holds: Vec<(Claim, String)>,
    wants: Claim,
}

thread_local! {
    #[allow(clippy::missing_const_for_thread_local, reason = "loom's macro has no such form")]
    static HELD: RefCell<Vec<Held>> = RefCell::new(Vec::new());
}

static_mutex! {
    static WAITS: Mutex<Vec<Wait>> = Vec::new();
}

static HOOK: OnceLock<WaitHook> = OnceLock::new();

/// A function that is given a blocking call to make; see [`set_wait_hook`].
pub type WaitHook = fn(block: &(dyn Fn() + Sync));

/// Routes every wait for another thread's initializer or extension through `hook`.
///
/// A language runtime uses this to let go of its global lock while it waits. The hook serves the
/// whole process and can be set once; the result says whether this call set it.
pub fn set_wait_hook(hook: WaitHook) -> bool {
    HOOK.set(hook).is_ok()
}

impl Claim {
    pub(super) fn new() -> Self {
        static CLAIMS: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
        Self(CLAIMS.fetch_add(1, std::sync::atomic::Ordering::Relaxed))
    }
}

/// Runs `callback`, noting meanwhile that this thread holds `claim`.
pub(super) fn holding<T>(context: u64, claim: Claim, job: &Job, callback: impl FnOnce() -> T) -> T {
    struct Pop;
    impl Drop for Pop {
        fn drop(&mut self) {
            drop(HELD.try_with(|held| held.borrow_mut().pop()));
        }
    }
    // `try_with`, because a load may come from the destructor of another thread-local.
    let _ = HELD.try_with(|held| held.borrow_mut().push(Held { context, claim, job: job.clone() }));
    let _pop = Pop;
    callback()
}

/// Whether this thread is inside a callback of `context`, or of any context if that is `None`.
pub(super) fn in_callback(context: Option<u64>) -> bool {
    let matches = |held: &Held| context.is_none_or(|context| context == held.context);
    HELD.try_with(|held| held.borrow().iter().any(matches)).unwrap_or(false)
}

/// The [id](super::Context::id) of the context whose initializer or extension this thread is running.
///
/// A language runtime uses this to give that context what the callback creates. The callbacks that
/// run while a context is being constructed do not count, since it has no id yet.
#[inline]
pub fn loading_context() -> Option<u64> {
    HELD.try_with(|held| held.borrow().last().map(|held| held.context)).ok().flatten()
}

/// Blocks until `claim` ends, unless it is itself waiting for this thread.
pub(super) fn wait_for(claim: Claim, job: &Job, signal: &Signal) -> Result<()> {
    let describe =
        |held: &RefCell<Vec<Held>>| held.borrow().iter().map(|held| (held.claim, held.job.to_string())).collect();
    let holds: Vec<_> = HELD.try_with(describe).unwrap_or_default();
    let Some(&(innermost, _)) = holds.last() else {
        signal.wait();
        return Ok(());
    };
    {
        let mut waits = lock(&WAITS);
        let ours = Wait { holds, wants: claim };
        if let Some(chain) = find_cycle(&waits, &ours) {
            return Err(Error::with_kind(
                ErrorKind::LoadCycle,
                format_args!(
                    "loading is waiting for itself: {} -> {job}; do not load from inside a callback, \
                     but stage the request with `Stage::load` or declare a dependency",
                    chain.join(" -> ")
                ),
            ));
        }
        waits.push(ours);
    }
    signal.wait();
    lock(&WAITS).retain(|wait| wait.holds.last().is_none_or(|(claim, _)| *claim != innermost));
    Ok(())
}

/// The callbacks from the one that `ours` wants back to this thread's, if they lead there.
fn find_cycle<'a>(waits: &'a [Wait], ours: &'a Wait) -> Option<Vec<&'a str>> {
    let mut chain = Vec::new();
    let mut wanted = ours.wants;
    // This ends: the recorded waits have no cycle among themselves.
    loop {
        let holder_of = |wait: &'a Wait| Some((wait, wait.holds.iter().position(|(claim, _)| *claim == wanted)?));
        let (holder, depth) = waits.iter().chain([ours]).find_map(holder_of)?;
        chain.extend(holder.holds[depth..].iter().map(|(_, name)| name.as_str()));
        if std::ptr::eq(holder, ours) {
            return Some(chain);
        }
        wanted = holder.wants;
    }
}

/// Tells waiters that a claim has ended.
#[derive(Default)]
pub(super) struct Signal {
    raised: Mutex<bool>,
    changed: Condvar,
}

impl Signal {
    pub(super) fn raise(&self) {
        *lock(&self.raised) = true;
        self.changed.notify_all();
    }

    fn wait(&self) {
        let block = || {
            let mut raised = lock(&self.raised);
            while !*raised {
                raised = unpoisoned(self.changed.wait(raised));
            }
        };
        match HOOK.get() {
            Some(hook) => hook(&block),
            None => block(),
        }
    }
}
