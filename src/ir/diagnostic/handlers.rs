//! Where emitted diagnostics go.
//!
//! A diagnostic goes to the innermost *capture* that the emitting thread has open on the context.
//! With none open it goes to the context's handlers, newest first, and to standard error if none
//! takes it. Parallel work captures around each item and emits the lists in order afterwards, so
//! what handlers see never depends on scheduling. Captures nest, which also keeps apart the items
//! that a waiting rayon worker runs on its own stack.
//!
//! A handler that is attached inside a capture, as in a pass, is newer than that capture and may be
//! gone before it closes. So it is offered what the capture would get, at once.

use std::cell::RefCell;
use std::io::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::Diagnostic;
use crate::Context;
use crate::ir::job;

/// Identifies an attached handler, for [`Context::detach_diagnostic_handler`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HandlerId(pub u64);

type Handler = Arc<dyn Fn(&Context, &Diagnostic) -> bool + Send + Sync>;

#[derive(Clone, Default)]
struct Handlers {
    /// Oldest first.
    attached: Vec<(HandlerId, Handler)>,
    last_id: u64,
}

#[derive(Default)]
struct LockedHandlers(Mutex<Handlers>);

impl LockedHandlers {
    fn lock(&self) -> MutexGuard<'_, Handlers> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for LockedHandlers {
    fn clone(&self) -> Self {
        LockedHandlers(Mutex::new(self.lock().clone()))
    }
}

struct Capture {
    context: u64,
    diagnostics: Vec<Diagnostic>,
    /// The handlers that this thread has attached since it opened.
    handlers: Vec<HandlerId>,
}

thread_local! {
    static CAPTURES: RefCell<Vec<Capture>> = const { RefCell::new(Vec::new()) };
}

/// Closes the innermost capture, also when the work panics.
struct OpenCapture;

impl Drop for OpenCapture {
    fn drop(&mut self) {
        let Some(mut closed) = CAPTURES.with_borrow_mut(Vec::pop) else { return };
        if !closed.handlers.is_empty() {
            with_capture(closed.context, |outer| outer.handlers.append(&mut closed.handlers));
        }
    }
}

/// Calls `change` with this thread's innermost capture on a context, if it has one.
fn with_capture<R>(context: u64, change: impl FnOnce(&mut Capture) -> R) -> Option<R> {
    // A destructor may emit while the thread is ending, when no capture can be open.
    let innermost = |captures: &RefCell<Vec<Capture>>| {
        captures.borrow_mut().iter_mut().rfind(|open| open.context == context).map(change)
    };
    CAPTURES.try_with(innermost).ok().flatten()
}

impl Context {
    fn diagnostic_handlers(&self) -> MutexGuard<'_, Handlers> {
        self.inherited_state::<LockedHandlers>().lock()
    }

    /// Adds a handler, which returns whether it has dealt with the diagnostic. Handlers run newest
    /// first, on the emitting thread and under no lock. One that is attached in a pass gets what
    /// that run of the pass emits, at once. A [fork](Self::fork) starts with the same handlers and
    /// ids.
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
        self.attach_diagnostic_handler_with_context(move |_, diagnostic| handler(diagnostic))
    }

    /// Like [`attach_diagnostic_handler`](Self::attach_diagnostic_handler), for a handler that
    /// needs the emitting context, which may be a fork, as [`Diagnostic::location`] does.
    pub fn attach_diagnostic_handler_with_context(
        &self,
        handler: impl Fn(&Context, &Diagnostic) -> bool + Send + Sync + 'static,
    ) -> HandlerId {
        let mut handlers = self.diagnostic_handlers();
        handlers.last_id += 1;
        let id = HandlerId(handlers.last_id);
        handlers.attached.push((id, Arc::new(handler)));
        with_capture(self.id(), |capture| capture.handlers.push(id));
        id
    }

    /// Removes a handler from this context, and says whether it was attached. It is dropped once no
    /// fork has it and the calls to it that are in progress have returned.
    pub fn detach_diagnostic_handler(&self, id: HandlerId) -> bool {
        let mut handlers = self.diagnostic_handlers();
        let index = handlers.attached.iter().position(|(attached, _)| *attached == id);
        let removed = index.map(|index| handlers.attached.remove(index));
        // The handler's destructor is user code, so it must not run under the lock.
        drop(handlers);
        with_capture(self.id(), |capture| capture.handlers.retain(|&attached| attached != id));
        removed.is_some()
    }

    /// Reports a diagnostic: to this thread's [capture](Self::capture_diagnostics), or else to the
    /// handlers, or else to standard error.
    pub fn emit(&self, mut diagnostic: Diagnostic) {
        match with_capture(self.id(), |capture| capture.handlers.clone()) {
            Some(newer) => {
                let is_offered = !newer.is_empty() && diagnostic.report_text().is_none();
                if !(is_offered && self.offer(&mut diagnostic, |id| newer.contains(id))) {
                    with_capture(self.id(), |capture| capture.diagnostics.push(diagnostic));
                }
            }
            None if self.offer(&mut diagnostic, |_| true) => {}
            // With standard error closed there is nowhere left to report to.
            None => drop(std::io::stderr().write_all(format!("{diagnostic}\n").as_bytes())),
        }
    }

    /// Says whether one of the handlers that are `chosen` takes `diagnostic`. None gets it twice.
    fn offer(&self, diagnostic: &mut Diagnostic, chosen: impl Fn(&HandlerId) -> bool) -> bool {
        let handlers: Vec<_> = self
            .diagnostic_handlers()
            .attached
            .iter()
            .filter(|(id, _)| chosen(id))
            .cloned()
            .collect();
        let mut declined_by = std::mem::take(&mut diagnostic.0.declined_by);
        for (id, handler) in handlers.iter().rev() {
            if !declined_by.contains(&(self.id(), *id)) {
                if handler(self, diagnostic) {
                    return true;
                }
                declined_by.push((self.id(), *id));
            }
        }
        diagnostic.0.declined_by = declined_by;
        false
    }

    /// Runs `work` and returns what this thread emitted on this context meanwhile, which no earlier
    /// handler sees. That keeps apart the diagnostics of jobs that share a context.
    pub fn capture_diagnostics<R>(&self, work: impl FnOnce() -> R) -> (R, Vec<Diagnostic>) {
        let capture = Capture { context: self.id(), diagnostics: Vec::new(), handlers: Vec::new() };
        CAPTURES.with_borrow_mut(|captures| captures.push(capture));
        let _open = OpenCapture;
        let result = work();
        let diagnostics = CAPTURES.with_borrow_mut(|captures| {
            captures.last_mut().map(|capture| std::mem::take(&mut capture.diagnostics))
        });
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
    pub fn map_in_order<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        if items.len() < 2 {
            return items.into_iter().map(work).collect();
        }
        let outcomes: Vec<_> = job::within(None, |ours| {
            let captured =
                |item| job::within(ours.cloned(), |_| self.capture_diagnostics(|| work(item)));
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
