//! Asking work to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::job;
use crate::{Error, ErrorKind, Result};

/// A request to stop, which any thread can make at any time. Clones share it.
///
/// Give one to [`PassManager::run_until`](crate::PassManager::run_until).
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// One that has not been cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the request, for good. It does not wait for the work to stop.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Fails with [`ErrorKind::Cancelled`] once the request has been made.
    #[inline]
    pub fn check(&self) -> Result<()> {
        match self.0.load(Ordering::Relaxed) {
            true => Err(Error::with_kind(ErrorKind::Cancelled, "the run was cancelled")),
            false => Ok(()),
        }
    }

    /// Those that can stop the job which this thread works for.
    pub(crate) fn of_current_job() -> Cancellations {
        job::within(None, |job| job.map(|job| job.cancellations().clone())).unwrap_or_default()
    }
}

/// The requests of a run and of those around it. There is mostly none or one.
#[derive(Clone, Default)]
pub(crate) struct Cancellations(smallvec::SmallVec<[Cancellation; 1]>);

impl Cancellations {
    pub(crate) fn and(mut self, another: Option<&Cancellation>) -> Self {
        self.0.extend(another.cloned());
        self
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        self.0.iter().try_for_each(Cancellation::check)
    }
}
