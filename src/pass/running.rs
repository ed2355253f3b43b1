//! Which pipeline the code on this thread runs inside.
//!
//! A pipeline started inside a pass must know that it is one, however the pass starts it. Other
//! passes are running meanwhile, so it may bring new dialects, but nothing that would change an
//! answer about those that were there when the outermost pipeline began.

use std::any::Any;
use std::sync::Arc;

use crate::ir::job::{self, JobState};
use crate::ir::{Cancellation, Cancellations};
use crate::{Checkpoint, Context};

/// One pipeline run, and those around it.
pub(crate) struct Running {
    context: u64,
    start: Checkpoint,
    /// Its own, and those of the runs around it.
    cancellations: Cancellations,
    outer: Option<Arc<Running>>,
}

impl JobState for Running {
    fn cancellations(&self) -> &Cancellations {
        &self.cancellations
    }
}

/// What a run is started from.
#[derive(Default)]
pub(crate) struct Origin<'a> {
    pub(super) outer: Option<Arc<Running>>,
    pub(super) cancellation: Option<&'a Cancellation>,
}

impl Running {
    /// A run that begins now, on `context`.
    pub(super) fn new(context: &Context, Origin { outer, cancellation }: Origin) -> Arc<Running> {
        let inherited = outer.as_ref().map(|outer| outer.cancellations.clone());
        let cancellations = inherited.unwrap_or_default().and(cancellation);
        Arc::new(Running {
            context: context.id(),
            start: context.checkpoint(),
            cancellations,
            outer,
        })
    }

    /// The innermost run that this thread works for.
    pub(super) fn current() -> Option<Arc<Running>> {
        let job: Arc<dyn Any + Send + Sync> = job::within(None, |job| job.cloned())?;
        job.downcast().ok()
    }

    /// Runs `work` as part of this run.
    pub(super) fn enter<R>(self: &Arc<Self>, work: impl FnOnce() -> R) -> R {
        job::within(Some(Arc::clone(self) as _), |_| work())
    }

    /// This run and those around it, innermost first.
    fn chain(&self) -> impl Iterator<Item = &Running> {
        std::iter::successors(Some(self), |run| run.outer.as_deref())
    }

    /// How many runs are open, this one included.
    pub(super) fn depth(&self) -> usize {
        self.chain().count()
    }

    /// What `context` had registered when the outermost run on it began.
    pub(super) fn start_on(&self, context: &Context) -> Option<&Checkpoint> {
        self.chain().filter(|run| run.context == context.id()).last().map(|run| &run.start)
    }
}
