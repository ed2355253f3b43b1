//! Diagnostics, and the handlers that receive them.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use dialect_registry::{self as lib, Severity};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use pyo3::{PyTraverseError, PyVisit};

use crate::Context;
use crate::callback;
use crate::kept::Weak;
use crate::location::Location;
use crate::objects::{add_classes, holds_context};

#[pyclass(frozen, eq, hash, rename_all = "UPPERCASE", module = "dialect_registry.ir")]
#[derive(PartialEq, Hash)]
enum DiagnosticSeverity {
    Error,
    Warning,
    Note,
    Remark,
}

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
    #[getter]
    fn severity(&self) -> DiagnosticSeverity {
        match self.raw.severity() {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
            Severity::Note => DiagnosticSeverity::Note,
            Severity::Remark => DiagnosticSeverity::Remark,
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
#[pyclass(frozen, module = "dialect_registry.ir")]
pub(crate) struct DiagnosticHandler {
    /// Weak, so that a context with handlers is still freed without the collector.
    context: Weak,
    callback: Py<PyAny>,
    attached: AtomicBool,
    had_error: AtomicBool,
}

/// The one handler of the library's context, which calls the Python ones.
#[derive(Default)]
struct Relay(OnceLock<lib::HandlerId>);

impl DiagnosticHandler {
    pub(crate) fn attach<'py>(context: &Bound<'py, Context>, callback: Py<PyAny>) -> PyResult<Bound<'py, Self>> {
        let (py, raw) = (context.py(), context.get().raw());
        raw.state::<Relay>().0.get_or_init(|| {
            raw.attach_diagnostic_handler(move |diagnostic| {
                callback::call("a diagnostic handler", |py| Self::offer(py, raw, diagnostic)).unwrap_or(false)
            })
        });
        let handler = Self { context: Weak::new(context)?, callback, attached: true.into(), had_error: false.into() };
        let handler = Bound::new(py, handler)?;
        context.get().handlers.bind(py).append(&handler)?;
        Ok(handler)
    }

    /// Calls the handlers, newest first, until one takes the diagnostic.
    fn offer(py: Python<'_>, raw: &lib::Context, diagnostic: &lib::Diagnostic) -> PyResult<bool> {
        let context = Context::of(py, raw.id())?;
        for handler in context.get().handlers.bind(py).to_tuple().iter().rev() {
            let this = handler.cast::<Self>()?.get();
            let answer = this.callback.bind(py).call1((Diagnostic::new(py, &context, diagnostic),));
            match answer.and_then(|answer| answer.is_truthy()) {
                Ok(true) => return Ok(true),
                Ok(false) => {}
                Err(error) => {
                    this.had_error.store(true, Relaxed);
                    error.write_unraisable(py, Some(this.callback.bind(py)));
                }
            }
        }
        Ok(false)
    }
}

#[pymethods]
impl DiagnosticHandler {
    fn detach(slf: &Bound<'_, Self>) -> PyResult<()> {
        if slf.get().attached.swap(false, Relaxed)
            && let Ok(context) = slf.get().context.get(slf.py())
        {
            context.cast::<Context>()?.get().handlers.call_method1(slf.py(), "remove", (slf,))?;
        }
        Ok(())
    }

    #[getter]
    fn attached(&self, py: Python<'_>) -> bool {
        self.attached.load(Relaxed) && self.context.get(py).is_ok()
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

pub(crate) fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    add_classes!(module; Diagnostic, DiagnosticHandler, DiagnosticSeverity);
    Ok(())
}
