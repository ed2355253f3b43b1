//! Operations as text.

use std::io;

use dialect_registry::{OpId, PrintOptions};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

use super::{Handle, OperationBase};
use crate::error::Raise;
use crate::objects::{Object, dump};

/// What `write` writes.
pub(super) fn collect(
    write: impl FnOnce(&mut dyn io::Write) -> io::Result<()>,
) -> PyResult<String> {
    let mut bytes = Vec::new();
    write(&mut bytes).or_value_error()?;
    // The bodies of unregistered types and attributes are kept as they came.
    Ok(String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}

pub(super) fn text(py: Python<'_>, op: &Handle<OpId>, options: PrintOptions) -> PyResult<String> {
    op.read_long(py, |op| collect(|out| op.write_to(out, &options)))?
}

#[pymethods]
impl OperationBase {
    /// It as text. IR that does not verify prints in the generic form.
    #[pyo3(signature = (
        binary=false, *, enable_debug_info=false, print_generic_op_form=false, use_local_scope=false,
        assume_verified=false, skip_regions=false
    ))]
    #[allow(clippy::too_many_arguments, reason = "MLIR's signature")]
    fn get_asm<'py>(
        &self,
        py: Python<'py>,
        binary: bool,
        enable_debug_info: bool,
        print_generic_op_form: bool,
        use_local_scope: bool,
        assume_verified: bool,
        skip_regions: bool,
    ) -> PyResult<Object<'py>> {
        let (generic, debug_info, local_scope) =
            (print_generic_op_form, enable_debug_info, use_local_scope);
        let options = PrintOptions {
            generic,
            debug_info,
            assume_verified,
            local_scope,
            skip_regions,
            ..PrintOptions::default()
        };
        if !binary {
            return text(py, self.handle()?, options)?.into_bound_py_any(py);
        }
        let mut bytes = Vec::new();
        self.handle()?.read_long(py, |op| op.write_to(&mut bytes, &options))?.or_value_error()?;
        Ok(PyBytes::new(py, &bytes).into_any())
    }

    /// Writes what `get_asm` gives to `file`, by default `sys.stdout`.
    #[pyo3(signature = (*, file=None, **options))]
    fn print(
        slf: &Bound<'_, Self>,
        file: Option<Object<'_>>,
        options: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<()> {
        let text = slf.call_method("get_asm", (), options)?;
        match file {
            Some(file) => file.call_method1("write", (text,)).map(drop),
            None => {
                slf.py().import("sys")?.getattr("stdout")?.call_method1("write", (text,)).map(drop)
            }
        }
    }

    fn dump(slf: &Bound<'_, Self>) -> PyResult<()> {
        dump(slf)
    }

    fn __str__(&self, py: Python<'_>) -> PyResult<String> {
        text(py, self.handle()?, PrintOptions::default())
    }
}
