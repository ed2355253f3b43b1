//! A value that threads wait on. Every wait for another thread's callback is one of these.

use super::{Condvar, Mutex, lock, unpoisoned};

static HOOK: std::sync::OnceLock<WaitHook> = std::sync::OnceLock::new();

/// A function that is given a blocking call to make; see [`set_wait_hook`].
pub type WaitHook = fn(block: &(dyn Fn() + Sync));

/// Routes every wait for another thread's initializer or extension through `hook`.
///
/// A language runtime uses this to let go of its global lock while it waits. The hook serves the
/// whole process and can be set once; the result says whether this call set it.
pub fn set_wait_hook(hook: WaitHook) -> bool {
    HOOK.set(hook).is_ok()
}

#[derive(Default)]
pub(crate) struct Monitor<T> {
    state: Mutex<State<T>>,
    changed: Condvar,
}

#[derive(Default)]
struct State<T> {
    value: T,
    /// Notifying is a system call even if nobody waits.
    is_awaited: bool,
}

impl<T: Send> Monitor<T> {
    /// Makes a change that nobody waits for.
    #[inline]
    pub(crate) fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        change(&mut lock(&self.state).value)
    }

    /// Makes a change, and wakes those who wait.
    #[inline]
    pub(crate) fn signal(&self, change: impl FnOnce(&mut T)) {
        let mut state = lock(&self.state);
        change(&mut state.value);
        if std::mem::take(&mut state.is_awaited) {
            self.changed.notify_all();
        }
    }

    #[cold]
    pub(crate) fn wait_while(&self, is_blocked: impl Fn(&T) -> bool + Sync) {
        let block = || {
            let mut state = lock(&self.state);
            while is_blocked(&state.value) {
                state.is_awaited = true;
                state = unpoisoned(self.changed.wait(state));
            }
        };
        match HOOK.get() {
            Some(hook) => hook(&block),
            None => block(),
        }
    }
}
