//! From the library's errors to Python's.

use pyo3::exceptions::{PyRuntimeError, PyValueError};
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
