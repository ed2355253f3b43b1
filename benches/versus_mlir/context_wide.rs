//! Measuring the time in the library's `context-wide` spans, which enclose every section that keeps
//! the other threads of a context out.

use std::cell::Cell;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

static TOTAL: Mutex<Duration> = Mutex::new(Duration::ZERO);

thread_local!(static ENTERED: Cell<Option<Instant>> = const { Cell::new(None) });

/// The time that the threads [counted](count_this_thread) during `work` spend in those spans.
/// It includes one reading of the clock for each.
pub(crate) fn time_in(work: impl FnOnce()) -> Duration {
    IS_WANTED.store(true, std::sync::atomic::Ordering::Relaxed);
    work();
    std::mem::take(&mut TOTAL.lock().unwrap())
}

static IS_WANTED: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);

/// Counts until the result drops, once [`time_in`] has been called.
pub(crate) fn count_this_thread() -> impl Sized {
    IS_WANTED
        .load(std::sync::atomic::Ordering::Relaxed)
        .then(|| tracing::subscriber::set_default(Stopwatch))
}

struct Stopwatch;

impl Subscriber for Stopwatch {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.name() == "context-wide"
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn enter(&self, _: &Id) {
        ENTERED.set(Some(Instant::now()));
    }

    fn exit(&self, _: &Id) {
        let spent = ENTERED.take().map_or(Duration::ZERO, |entered| entered.elapsed());
        *TOTAL.lock().unwrap() += spent;
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &Event<'_>) {}
}
