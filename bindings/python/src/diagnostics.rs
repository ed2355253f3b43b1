//! Diagnostics, and the handlers that receive them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{self, Arc};

use dialect_registry::{self as lib, Severity};
use parking_lot::Mutex;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use pyo3::{PyTraverseError, PyVisit};

use crate::Context;
use crate::callback;
use crate::kept::Weak;
use crate::location::Location;
use crate::objects::{add_classes, enumeration, holds_context};

enumeration!(DiagnosticSeverity in "dialect_registry.ir": ERROR, WARNING, NOTE, REMARK);

/// A message about the IR. It stays valid after its handler has returned.
#[pyclass(frozen, module = "dialect_registry.ir")]
pub(crate) struct Diagnostic {
    context: Py<Context>,
    raw: lib::Diagnostic,
}
holds_context!(Diagnostic, |this| &this.context);

impl Diagnostic {
    pub(crate) fn new(py: Python<'_>, context: &Py<Context>, raw: &lib::Diagnostic) -> Self {
        Diagnostic { context: context.clone_ref(py), raw: raw.clone() }
    }
}

#[pymethods]
impl Diagnostic {
    /// A copy. Code for MLIR makes one, as a `DiagnosticInfo`, to keep a diagnostic.
    #[new]
    fn copy(py: Python<'_>, diag: &Self) -> Self {
        Self::new(py, &diag.context, &diag.raw)
    }

    #[getter]
    fn severity(&self) -> DiagnosticSeverity {
        match self.raw.severity() {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Note => DiagnosticSeverity::NOTE,
            Severity::Remark => DiagnosticSeverity::REMARK,
        }
    }

    #[getter]
    fn location(&self, py: Python<'_>) -> PyResult<Location> {
        Location::new(self.context.clone_ref(py), self.raw.location(self.context.get().raw()))
    }

    #[getter]
    fn message(&self) -> &str {
        self.raw.message()
    }

    #[getter]
    fn notes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.raw.notes().iter().map(|note| Self::new(py, &self.context, note)))
    }

    fn __str__(&self) -> &str {
        self.raw.message()
    }
}

/// An attached callback. As a context manager, it detaches on exit.
#[pyclass(frozen, weakref, module = "dialect_registry.ir")]
pub(crate) struct DiagnosticHandler {
    /// Weak, so that a context with handlers is still freed without the collector.
    context: Weak,
    callback: Py<PyAny>,
    /// Its id in that context until it is detached, and what the library keeps while it may call
    /// it.
    attachment: Mutex<Option<(lib::ir::HandlerId, sync::Weak<Weak>)>>,
    had_error: AtomicBool,
}

impl DiagnosticHandler {
    pub(crate) fn attach<'py>(
        context: &Bound<'py, Context>,
        callback: Py<PyAny>,
    ) -> PyResult<Bound<'py, Self>> {
        let (py, attachment, had_error) = (context.py(), Mutex::default(), false.into());
        let handler =
            Bound::new(py, Self { context: Weak::new(context)?, callback, attachment, had_error })?;
        context.get().handlers.bind(py).append(&handler)?;
        let target = Arc::new(Weak::new(&handler)?);
        let (kept, mut attachment) = (Arc::downgrade(&target), handler.get().attachment.lock());
        let id = context.get().raw().attach_diagnostic_handler_with_context(
            move |context, diagnostic| {
                let offer = |py: Python<'_>| {
                    target.get(py)?.cast::<Self>()?.get().offer(py, context, diagnostic)
                };
                callback::call("a diagnostic handler", offer).unwrap_or(false)
            },
        );
        *attachment = Some((id, kept));
        drop(attachment);
        Ok(handler)
    }

    /// Says whether the callback takes the diagnostic.
    fn offer(
        &self,
        py: Python<'_>,
        context: &lib::Context,
        diagnostic: &lib::Diagnostic,
    ) -> PyResult<bool> {
        // A fork has no other way to be rid of it.
        if !self.attached() {
            return Ok(false);
        }
        let answer = self.callback.bind(py).call1((Diagnostic::new(
            py,
            &Context::of(py, context.id())?,
            diagnostic,
        ),));
        answer.and_then(|answer| answer.is_truthy()).or_else(|error| {
            self.had_error.store(true, Relaxed);
            error.write_unraisable(py, Some(self.callback.bind(py)));
            Ok(false)
        })
    }
}

#[pymethods]
impl DiagnosticHandler {
    /// Detaches it from its context, and from the forks that inherited it.
    fn detach(slf: &Bound<'_, Self>) -> PyResult<()> {
        let attachment = slf.get().attachment.lock().take();
        if let Some((id, _)) = attachment
            && let Ok(context) = slf.get().context.get(slf.py())
        {
            let context = context.cast::<Context>()?.get();
            context.raw().detach_diagnostic_handler(id);
            context.handlers.call_method1(slf.py(), "remove", (slf,))?;
        }
        Ok(())
    }

    #[getter]
    fn attached(&self) -> bool {
        self.attachment.lock().as_ref().is_some_and(|(_, kept)| kept.strong_count() > 0)
    }

    /// Whether the callback has ever raised.
    #[getter]
    fn had_error(&self) -> bool {
        self.had_error.load(Relaxed)
    }

    fn __enter__(slf: Py<Self>) -> Py<Self> {
        slf
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(slf: &Bound<'_, Self>, _exception: &Bound<'_, PyTuple>) -> PyResult<()> {
        Self::detach(slf)
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.callback)
    }
}

#[pymethods]
impl Context {
    fn attach_diagnostic_handler<'py>(
        slf: &Bound<'py, Self>,
        callback: Py<PyAny>,
    ) -> PyResult<Bound<'py, DiagnosticHandler>> {
        DiagnosticHandler::attach(slf, callback)
    }
}

impl Context {
    /// Runs `parse` as [`diagnosed`](Self::diagnosed) does. `what` is for the error.
    pub(crate) fn parsed<R: Send>(
        context: &Py<Self>,
        py: Python<'_>,
        what: &str,
        parse: impl FnOnce(&'static lib::Context) -> Result<R, lib::Diagnostic> + Send,
    ) -> PyResult<R> {
        let raw = context.get().raw();
        Self::diagnosed(context, py, format_args!("Unable to parse {what}"), || Ok(parse(raw)))
    }

    /// Runs `work` [detached](Self::detached). If it fails, its errors make up an `MLIRError` with
    /// `message`. All else that it emits goes to the handlers, once it holds no lock.
    pub(crate) fn diagnosed<R: Send>(
        context: &Py<Self>,
        py: Python<'_>,
        message: impl std::fmt::Display,
        work: impl FnOnce() -> PyResult<Result<R, lib::Diagnostic>> + Send,
    ) -> PyResult<R> {
        let raw = context.get().raw();
        let (outcome, mut emitted) = Self::detached(py, || raw.capture_diagnostics(work));
        let outcome = outcome?.map_err(|last| emitted.push(last));
        let collects = outcome.is_err() && !context.get().emits_errors.load(Relaxed);
        let errors =
            emitted.extract_if(.., |one| collects && one.severity() == Severity::Error).collect();
        let outcome = outcome.map_err(|()| mlir_error(py, context, &message.to_string(), errors));
        callback::forget_failures();
        emitted.into_iter().for_each(|diagnostic| raw.emit(diagnostic));
        outcome
    }
}

pub(crate) fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    add_classes!(module; Diagnostic, DiagnosticHandler, DiagnosticSeverity);
    module.add("DiagnosticInfo", module.py().get_type::<Diagnostic>())
}

pyo3::import_exception!(dialect_registry._errors, MLIRError);

#[cold]
pub(crate) fn mlir_error(
    py: Python<'_>,
    context: &Py<Context>,
    message: &str,
    errors: Vec<lib::Diagnostic>,
) -> PyErr {
    let wrapped: Vec<_> = errors.iter().map(|raw| Diagnostic::new(py, context, raw)).collect();
    let error = MLIRError::new_err((message.to_owned(), wrapped));
    callback::with_cause(error, errors.iter().map(lib::Diagnostic::message))
}
