//! From the library's errors to Python's.

use dialect_registry::Diagnostic;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::{Context, callback, diagnostics};

pyo3::import_exception!(dialect_registry._errors, MLIRError);

pub(crate) trait Raise<T> {
    /// For a failure that the caller's arguments explain.
    fn or_value_error(self) -> PyResult<T>;

    /// For a failure to register or load.
    fn or_runtime_error(self) -> PyResult<T>;
}

impl<T, E: ToString> Raise<T> for Result<T, E> {
    #[inline]
    fn or_value_error(self) -> PyResult<T> {
        self.map_err(|error| raise(error.to_string(), PyValueError::new_err))
    }

    #[inline]
    fn or_runtime_error(self) -> PyResult<T> {
        self.map_err(|error| raise(error.to_string(), PyRuntimeError::new_err))
    }
}

#[cold]
fn raise(message: String, make: fn(String) -> PyErr) -> PyErr {
    callback::with_cause(make(message.clone()), [&*message])
}

#[cold]
pub(crate) fn mlir_error(
    py: Python<'_>,
    context: &Py<Context>,
    message: &str,
    errors: Vec<Diagnostic>,
) -> PyErr {
    let wrapped: Vec<_> =
        errors.iter().map(|raw| diagnostics::Diagnostic::new(py, context, raw)).collect();
    let error = MLIRError::new_err((message.to_owned(), wrapped));
    callback::with_cause(error, errors.iter().map(Diagnostic::message))
}
