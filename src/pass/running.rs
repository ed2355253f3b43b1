//! Which pipeline the code on this thread runs inside.
//!
//! A pipeline started inside a pass must know that it is one, however the pass starts it. Other
//! passes are running meanwhile, so it may bring new dialects, but nothing that would change an
//! answer about those that were there when the outermost pipeline began.

use std::sync::Arc;

use crate::ir::job;
use crate::{Checkpoint, Context};

/// One pipeline run, and those around it.
pub(crate) struct Running {
    context: u64,
    start: Checkpoint,
    outer: Option<Arc<Running>>,
}

impl Running {
    /// A run that begins now, on `context`.
    pub(super) fn new(context: &Context, outer: Option<Arc<Running>>) -> Arc<Running> {
        Arc::new(Running { context: context.id(), start: context.checkpoint(), outer })
    }

    /// The innermost run that this thread works for.
    pub(super) fn current() -> Option<Arc<Running>> {
        job::within(None, |job| job.cloned())?.downcast().ok()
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
