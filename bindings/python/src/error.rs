//! From the library's errors to Python's.

use pyo3::exceptions::{PyException, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::callback;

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

/// What a walk raises, as in MLIR, if its callback has raised `cause`.
#[cold]
pub(crate) fn in_callback(py: Python<'_>, cause: PyErr) -> PyErr {
    if !cause.is_instance_of::<PyException>(py) {
        return cause;
    }
    let error = PyRuntimeError::new_err(format!("Exception raised in callback: {cause}"));
    error.set_cause(py, Some(cause));
    error
}
