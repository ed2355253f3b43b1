//! `Operation` and `OpView`.

use dialect_registry::{self as lib, OpId, Source};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple, PyType};

use super::{Handle, OperationBase};
use crate::Context;
use crate::context::{classes, defaults};
use crate::diagnostics::mlir_error;
use crate::objects::{Late, Object, bytes_of, instantiate};

/// An operation of any kind.
#[pyclass(frozen, extends = OperationBase, module = "dialect_registry.ir")]
pub(crate) struct Operation;

/// An operation, as the class that is registered for its name.
#[pyclass(frozen, subclass, extends = OperationBase, module = "dialect_registry.ir")]
pub(crate) struct OpView;

#[inline]
fn around(handle: Handle<OpId>) -> PyClassInitializer<OperationBase> {
    OperationBase::new(Late::Ready(handle)).into()
}

fn parse(source: &Object<'_>, name: &str, context: Option<Py<Context>>) -> PyResult<Handle<OpId>> {
    let (py, source) =
        (source.py(), Source::new(if name.is_empty() { "-" } else { name }, bytes_of(source)?));
    let context = defaults::context(py, context)?;
    let ir = Context::parsed(&context, py, "operation assembly", |raw| {
        lib::parse_operation(raw, source)
    })?;
    Ok(Handle::owning(context, ir))
}

impl Operation {
    #[inline]
    pub(crate) fn wrap(py: Python<'_>, handle: Handle<OpId>) -> PyResult<Object<'_>> {
        Ok(Bound::new(py, around(handle).add_subclass(Operation))?.into_any())
    }
}

#[pymethods]
impl Operation {
    #[staticmethod]
    #[pyo3(signature = (source, *, source_name="", context=None))]
    fn parse<'py>(
        source: &Object<'py>,
        source_name: &str,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'py>> {
        OpView::wrap(source.py(), parse(source, source_name, context)?)
    }
}

impl OpView {
    pub(crate) fn wrap(py: Python<'_>, handle: Handle<OpId>) -> PyResult<Object<'_>> {
        let name = handle.read(py, |op| op.name())?;
        Self::wrap_named(py, handle, name)
    }

    #[inline]
    pub(crate) fn wrap_named<'py>(
        py: Python<'py>,
        handle: Handle<OpId>,
        name: lib::OperationName<'_>,
    ) -> PyResult<Object<'py>> {
        instantiate(
            classes::of_operation(py, name)?.object.bind(py),
            around(handle).add_subclass(OpView),
        )
    }
}

#[pymethods]
impl OpView {
    /// The arguments are for `__init__`, which subclasses replace.
    #[new]
    #[pyo3(signature = (*_args, **_kwargs))]
    fn new(
        _args: &Bound<'_, PyTuple>,
        _kwargs: Option<&Bound<'_, PyDict>>,
    ) -> PyClassInitializer<Self> {
        PyClassInitializer::from(OperationBase::new(Late::empty())).add_subclass(OpView)
    }

    /// Views an operation. The classes that `mlir-tblgen` writes pass their name and `_ODS`
    /// attributes instead, and by keyword the arguments of `build_generic`.
    #[pyo3(signature = (operation, *layout, **parts))]
    fn __init__<'py>(
        slf: &Bound<'py, Self>,
        mut operation: Object<'py>,
        layout: &Bound<'py, PyTuple>,
        parts: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<()> {
        if !layout.is_empty() || parts.is_some() {
            let (py, class) = (slf.py(), slf.get_type());
            if layout.len() > 3 || !operation.eq(class.getattr(intern!(py, "OPERATION_NAME"))?)? {
                return Err(PyTypeError::new_err(
                    "expected an operation, or OPERATION_NAME and the parts by keyword",
                ));
            }
            operation = class.call_method(intern!(py, "build_generic"), (), parts)?;
        }
        let operation = operation.cast::<OperationBase>()?.get();
        slf.as_super().get().handle.fill(operation.handle()?.copy(slf.py()), "OpView")
    }

    /// The least number of regions, and whether there can be no more.
    #[classattr]
    #[pyo3(name = "_ODS_REGIONS")]
    fn regions_by_default() -> (usize, bool) {
        (0, true)
    }

    /// If operands need `operandSegmentSizes`: 1, 0 or -1 for each single, optional or variadic
    /// group.
    #[classattr]
    #[pyo3(name = "_ODS_OPERAND_SEGMENTS")]
    fn operand_segments() -> Option<bool> {
        None
    }

    #[classattr]
    #[pyo3(name = "_ODS_RESULT_SEGMENTS")]
    fn result_segments() -> Option<bool> {
        None
    }

    /// Parses an operation that must be of this class.
    #[classmethod]
    #[pyo3(signature = (source, *, source_name="", context=None))]
    fn parse<'py>(
        class: &Bound<'py, PyType>,
        source: &Object<'py>,
        source_name: &str,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'py>> {
        let (py, handle) = (class.py(), parse(source, source_name, context)?);
        let (wanted, found) = (
            class.getattr(intern!(py, "OPERATION_NAME"))?,
            handle.read(py, |op| op.name().as_str())?,
        );
        if !wanted.eq(found)? {
            return Err(mlir_error(
                py,
                &handle.context,
                &format!("Expected a '{wanted}' op, got: '{found}'"),
                vec![],
            ));
        }
        instantiate(class, around(handle).add_subclass(OpView))
    }
}
