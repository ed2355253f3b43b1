//! Finishing a short step that a signal must not cut in two.

/// Runs the last step of the process with the signals that ask it to end ignored, as if they had
/// come just after it. Blocking them would hold only for this thread.
#[cfg(unix)]
pub(super) fn uninterrupted<T>(step: impl FnOnce() -> T) -> T {
    // SAFETY: `sigaction` is plain data, for which zeros are a valid value.
    let mut ignore: libc::sigaction = unsafe { std::mem::zeroed() };
    ignore.sa_sigaction = libc::SIG_IGN;
    let swap = |signal, action: libc::sigaction| {
        let mut previous = action;
        // SAFETY: both pointers are to live values. The action is to ignore, or one that was in
        // place before.
        unsafe { libc::sigaction(signal, &action, &mut previous) };
        (signal, previous)
    };
    let previous = [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM]
        .map(|signal| swap(signal, ignore));
    let outcome = step();
    for (signal, action) in previous {
        swap(signal, action);
    }
    outcome
}

#[cfg(not(unix))]
pub(super) fn uninterrupted<T>(step: impl FnOnce() -> T) -> T {
    step()
}
