//! Operations as text.

use std::io;

use dialect_registry::ir::PrintState;
use dialect_registry::{self as lib, OpId, PrintOptions};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

use super::{Handle, OperationBase, Value};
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

/// What `write` writes about `op`, as `bytes` or as a `str`.
fn written<'py>(
    py: Python<'py>,
    op: &Handle<OpId>,
    binary: bool,
    write: impl FnOnce(lib::Op<'_, '_>, &mut dyn io::Write) -> io::Result<()> + Send,
) -> PyResult<Object<'py>> {
    if !binary {
        return op.read_long(py, |op| collect(|out| write(op, out)))??.into_bound_py_any(py);
    }
    let mut bytes = Vec::new();
    op.read_long(py, |op| write(op, &mut bytes))?.or_value_error()?;
    Ok(PyBytes::new(py, &bytes).into_any())
}

/// The names that values and blocks have now, for printing many of them in linear time.
#[pyclass(frozen, module = "dialect_registry.ir")]
pub(super) struct AsmState(pub(super) PrintState);

#[pymethods]
impl AsmState {
    /// For all that is in an operation, or all that is around a value.
    #[new]
    #[pyo3(signature = (op=None, use_local_scope=false, *, value=None))]
    fn new(
        py: Python<'_>,
        op: Option<Object<'_>>,
        use_local_scope: bool,
        value: Option<Object<'_>>,
    ) -> PyResult<Self> {
        let wrong = || PyTypeError::new_err("AsmState takes either an operation or a value");
        let given = op.xor(value).ok_or_else(wrong)?;
        let options = PrintOptions { local_scope: use_local_scope, ..Default::default() };
        let state = match given.cast::<Value>() {
            Ok(value) => value.get().0.read_long(py, |it| PrintState::around(it, &options))?,
            Err(_) => {
                let op = given.cast::<OperationBase>()?.get().handle()?;
                Some(op.read_long(py, |op| PrintState::new(op, &options))?)
            }
        };
        state.map(AsmState).ok_or_else(|| PyValueError::new_err("the value is in no operation"))
    }
}

#[pymethods]
impl OperationBase {
    /// It as text. IR that does not verify prints in the generic form.
    #[pyo3(signature = (
        binary=false, large_elements_limit=None, large_resource_limit=None, enable_debug_info=false,
        pretty_debug_info=false, print_generic_op_form=false, use_local_scope=false,
        use_name_loc_as_prefix=false, assume_verified=false, skip_regions=false
    ))]
    #[allow(clippy::too_many_arguments, reason = "MLIR's signature")]
    fn get_asm<'py>(
        &self,
        py: Python<'py>,
        binary: bool,
        large_elements_limit: Option<u64>,
        large_resource_limit: Option<u64>,
        enable_debug_info: bool,
        pretty_debug_info: bool,
        print_generic_op_form: bool,
        use_local_scope: bool,
        use_name_loc_as_prefix: bool,
        assume_verified: bool,
        skip_regions: bool,
    ) -> PyResult<Object<'py>> {
        let options = PrintOptions {
            generic: print_generic_op_form,
            debug_info: enable_debug_info,
            assume_verified,
            local_scope: use_local_scope,
            skip_regions,
            pretty_debug_info,
            names_from_locations: use_name_loc_as_prefix,
            elide_elements_over: large_elements_limit,
            elide_resources_over: large_resource_limit,
        };
        written(py, self.handle()?, binary, |op, out| op.write_to(out, &options))
    }

    /// Writes it to `file`, by default `sys.stdout`, with a `state` or the options of `get_asm`.
    #[pyo3(signature = (state=None, file=None, binary=false, **options))]
    fn print(
        slf: &Bound<'_, Self>,
        state: Option<&AsmState>,
        file: Option<Object<'_>>,
        binary: bool,
        options: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<()> {
        let py = slf.py();
        let text = match (state, options) {
            (None, _) => slf.call_method("get_asm", (binary,), options)?,
            (Some(state), None) => {
                written(py, slf.get().handle()?, binary, |op, out| state.0.write_op(op, out))?
            }
            _ => return Err(PyTypeError::new_err("print takes either a state or options")),
        };
        let file = file.map_or_else(|| py.import("sys")?.getattr("stdout"), Ok)?;
        file.call_method1("write", (text,)).map(drop)
    }

    fn dump(slf: &Bound<'_, Self>) -> PyResult<()> {
        dump(slf)
    }

    fn __str__(&self, py: Python<'_>) -> PyResult<String> {
        text(py, self.handle()?, PrintOptions::default())
    }
}

#[pymethods]
impl Value {
    /// What it is called in the text, such as `%0`. An `AsmState` may be given in the place of the
    /// options, and saves naming all that is around it.
    #[pyo3(signature = (use_local_scope=None, use_name_loc_as_prefix=false, *, state=None))]
    fn get_name(
        &self,
        py: Python<'_>,
        use_local_scope: Option<Object<'_>>,
        use_name_loc_as_prefix: bool,
        state: Option<&AsmState>,
    ) -> PyResult<String> {
        let first = use_local_scope.as_ref();
        let (state, local_scope) = match first.and_then(|first| first.cast::<AsmState>().ok()) {
            Some(first) if state.is_none() => (Some(first.get()), false),
            _ => (state, first.map_or(Ok(false), |first| first.extract())?),
        };
        let names_from_locations = use_name_loc_as_prefix;
        let options = PrintOptions { local_scope, names_from_locations, ..Default::default() };
        match state {
            None => self.0.read_long(py, |value| value.name(&options)),
            Some(state) if options == PrintOptions::default() => {
                self.0.read(py, |value| state.0.value_name(value))
            }
            Some(_) => Err(PyTypeError::new_err("get_name takes either a state or options")),
        }
    }
}
