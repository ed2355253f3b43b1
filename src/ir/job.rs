//! The job that the code on this thread is part of.
//!
//! The mark follows the work, not the thread:
//! [`Context::map_in_order`](crate::Context::map_in_order) hands it to each item, and takes it off
//! a thread that waits, since a waiting rayon worker runs unrelated work on its own stack.

use std::any::Any;
use std::cell::Cell;
use std::sync::Arc;

use super::Cancellations;

/// Whatever the layer that started the work wants to find again inside it.
pub(crate) type Job = Arc<dyn JobState>;

pub(crate) trait JobState: Any + Send + Sync {
    /// What can stop the job.
    fn cancellations(&self) -> &Cancellations;
}

thread_local! {
    static CURRENT: Cell<Option<Job>> = const { Cell::new(None) };
}

/// Runs `work` as part of `job`, or of none. It gets the job that the thread was part of before.
pub(crate) fn within<R>(job: Option<Job>, work: impl FnOnce(Option<&Job>) -> R) -> R {
    /// Puts the earlier mark back, also when the work panics.
    struct Restore(Option<Job>);
    impl Drop for Restore {
        fn drop(&mut self) {
            let _ = CURRENT.try_with(|current| current.set(self.0.take()));
        }
    }
    // A destructor may get here while the thread is ending, when it is part of no job.
    let earlier = Restore(CURRENT.try_with(|current| current.replace(job)).unwrap_or_default());
    work(earlier.0.as_ref())
}
