//! Where emitted diagnostics go.
//!
//! A diagnostic goes to the innermost *capture* that the emitting thread has open on the context.
//! With none open it goes to the context's handlers, newest first, and to standard error if none
//! takes it. Parallel work captures around each item and emits the lists in order afterwards, so
//! what handlers see never depends on scheduling. Captures nest, which also keeps apart the items
//! that a waiting rayon worker runs on its own stack.

use std::cell::RefCell;
use std::io::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::Diagnostic;
use crate::Context;
use crate::context::Running;

/// Identifies an attached handler, for [`Context::detach_diagnostic_handler`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HandlerId(pub u64);

type Handler = Arc<dyn Fn(&Diagnostic) -> bool + Send + Sync>;

#[derive(Default)]
struct Handlers {
    /// Oldest first.
    attached: Vec<(HandlerId, Handler)>,
    last_id: u64,
}

struct Capture {
    context: u64,
    diagnostics: Vec<Diagnostic>,
}

thread_local! {
    static CAPTURES: RefCell<Vec<Capture>> = const { RefCell::new(Vec::new()) };
}

/// Closes the innermost capture, also when the work panics.
struct OpenCapture;

impl Drop for OpenCapture {
    fn drop(&mut self) {
        drop(CAPTURES.with_borrow_mut(Vec::pop));
    }
}

impl Context {
    fn diagnostic_handlers(&self) -> MutexGuard<'_, Handlers> {
        self.state::<Mutex<Handlers>>().lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds a handler, which returns whether it has dealt with the diagnostic. Handlers run newest
    /// first, on the emitting thread and under no lock. Forks do not inherit them.
    ///
    /// ```
    /// use dialect_registry::{Context, Diagnostic};
    ///
    /// let context = Context::new();
    /// let (sender, seen) = std::sync::mpsc::channel();
    /// context.attach_diagnostic_handler(move |d| sender.send(d.message().to_owned()).is_ok());
    /// context.emit(Diagnostic::warning("unused value"));
    /// assert_eq!(seen.recv().unwrap(), "unused value");
    /// ```
    pub fn attach_diagnostic_handler(
        &self,
        handler: impl Fn(&Diagnostic) -> bool + Send + Sync + 'static,
    ) -> HandlerId {
        let mut handlers = self.diagnostic_handlers();
        handlers.last_id += 1;
        let id = HandlerId(handlers.last_id);
        handlers.attached.push((id, Arc::new(handler)));
        id
    }

    /// Removes a handler, and says whether it was attached. It is dropped once the calls to it
    /// that are in progress have returned.
    pub fn detach_diagnostic_handler(&self, id: HandlerId) -> bool {
        let mut handlers = self.diagnostic_handlers();
        let index = handlers.attached.iter().position(|(attached, _)| *attached == id);
        let removed = index.map(|index| handlers.attached.remove(index));
        // The handler's destructor is user code, so it must not run under the lock.
        drop(handlers);
        removed.is_some()
    }

    /// Reports a diagnostic: to this thread's [capture](Self::capture_diagnostics), or else to the
    /// handlers, or else to standard error.
    pub fn emit(&self, diagnostic: Diagnostic) {
        let mut pending = Some(diagnostic);
        // A destructor may emit while the thread is ending, when no capture can be open.
        let _ = CAPTURES.try_with(|captures| {
            let mut captures = captures.borrow_mut();
            if let Some(capture) = captures.iter_mut().rfind(|open| open.context == self.id()) {
                capture.diagnostics.extend(pending.take());
            }
        });
        let Some(diagnostic) = pending else { return };
        let handlers = self.diagnostic_handlers().attached.clone();
        if !handlers.iter().rev().any(|(_, handler)| handler(&diagnostic)) {
            // With standard error closed there is nowhere left to report to.
            let _ = std::io::stderr().write_all(format!("{diagnostic}\n").as_bytes());
        }
    }

    /// Runs `work` and returns what this thread emitted on this context meanwhile, which no handler
    /// sees. That keeps apart the diagnostics of jobs that share a context.
    pub fn capture_diagnostics<R>(&self, work: impl FnOnce() -> R) -> (R, Vec<Diagnostic>) {
        let capture = Capture { context: self.id(), diagnostics: Vec::new() };
        CAPTURES.with_borrow_mut(|captures| captures.push(capture));
        let _open = OpenCapture;
        let result = work();
        let diagnostics = CAPTURES
            .with_borrow_mut(|captures| captures.last_mut().map(|capture| std::mem::take(&mut capture.diagnostics)));
        (result, diagnostics.unwrap_or_default())
    }

    /// Runs `work` on every item, in parallel unless threading is off. The results, and whatever
    /// the work emits, come in the order of the items at any thread count.
    ///
    /// ```
    /// use dialect_registry::{Context, Diagnostic};
    ///
    /// let context = Context::new();
    /// let (_, emitted) = context.capture_diagnostics(|| {
    ///     context.map_in_order(vec!["a", "b"], |name| context.emit(Diagnostic::remark(name)))
    /// });
    /// assert_eq!(emitted.iter().map(Diagnostic::message).collect::<Vec<_>>(), ["a", "b"]);
    /// ```
    pub fn map_in_order<T: Send, R: Send>(&self, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
        if items.len() < 2 {
            return items.into_iter().map(work).collect();
        }
        let outcomes: Vec<_> = Running::mark(None, |run| {
            let captured = |item| Running::mark(run, |_| self.capture_diagnostics(|| work(item)));
            self.in_parallel(|parallel| match parallel {
                true => items.into_par_iter().map(captured).collect(),
                false => items.into_iter().map(captured).collect(),
            })
        });
        let report = |(result, diagnostics): (R, Vec<Diagnostic>)| {
            diagnostics.into_iter().for_each(|diagnostic| self.emit(diagnostic));
            result
        };
        outcomes.into_iter().map(report).collect()
    }
}
