//! Which pipeline the code on this thread runs inside.
//!
//! A pipeline started inside a pass must know that it is one, however the pass starts it. The mark
//! follows the work, not the thread: [`Context::map_in_order`] hands it to each item, and takes it
//! off a thread that waits, since a waiting rayon worker runs unrelated jobs on its own stack.

use std::cell::Cell;
use std::sync::Arc;

use super::{Baseline, Context};

/// One pipeline run, and those around it.
pub(crate) struct Running {
    context: u64,
    baseline: Baseline,
    outer: Option<Arc<Running>>,
}

thread_local! {
    static CURRENT: Cell<Option<Arc<Running>>> = const { Cell::new(None) };
}

/// Puts the earlier mark back, also when the work panics.
struct Restore(Option<Arc<Running>>);

impl Drop for Restore {
    fn drop(&mut self) {
        let _ = CURRENT.try_with(|current| current.set(self.0.take()));
    }
}

impl Running {
    /// A run that begins now, on `context`.
    pub(crate) fn new(context: &Context, outer: Option<Arc<Running>>) -> Arc<Running> {
        Arc::new(Running { context: context.id(), baseline: context.baseline(), outer })
    }

    /// The innermost run that this thread works for.
    pub(crate) fn current() -> Option<Arc<Running>> {
        Self::mark(None, |current| current.cloned())
    }

    /// Runs `work` as part of `run`, or of none. It gets the mark that was there before.
    pub(crate) fn mark<R>(run: Option<&Arc<Running>>, work: impl FnOnce(Option<&Arc<Running>>) -> R) -> R {
        // A destructor may get here while the thread is ending, when nothing is running.
        let earlier = Restore(CURRENT.try_with(|current| current.replace(run.cloned())).unwrap_or_default());
        work(earlier.0.as_ref())
    }

    /// This run and those around it, innermost first.
    fn chain(&self) -> impl Iterator<Item = &Running> {
        std::iter::successors(Some(self), |run| run.outer.as_deref())
    }

    /// How many runs are open, this one included.
    pub(crate) fn depth(&self) -> usize {
        self.chain().count()
    }

    /// What `context` had registered when the outermost run on it began.
    pub(crate) fn baseline_of(&self, context: &Context) -> Option<&Baseline> {
        self.chain().filter(|run| run.context == context.id()).last().map(|run| &run.baseline)
    }
}
