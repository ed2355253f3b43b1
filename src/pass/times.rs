//! Adding up the time of work that recurs, on any thread.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// The total time under each title, in order of first use. The default measures nothing.
#[derive(Default)]
pub(crate) struct Times(Option<Mutex<Vec<(String, Duration)>>>);

impl Times {
    pub(crate) fn enabled() -> Self {
        Times(Some(Mutex::default()))
    }

    /// Runs `work` and counts its time under `title`.
    #[inline]
    pub(crate) fn time<R>(&self, title: &str, work: impl FnOnce() -> R) -> R {
        let started = self.0.as_ref().map(|totals| (totals, Instant::now()));
        let result = work();
        if let Some((totals, start)) = started {
            let (elapsed, mut totals) =
                (start.elapsed(), totals.lock().unwrap_or_else(PoisonError::into_inner));
            match totals.iter_mut().find(|(known, _)| known == title) {
                Some((_, total)) => *total += elapsed,
                None => totals.push((title.to_owned(), elapsed)),
            }
        }
        result
    }

    pub(crate) fn totals(&self) -> Vec<(String, Duration)> {
        self.0.as_ref().map_or_else(Vec::new, |totals| {
            totals.lock().unwrap_or_else(PoisonError::into_inner).clone()
        })
    }
}
