//! `Operation.create` and `OpView.build_generic`.

use dialect_registry::OpId;
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};

use super::request::{Request, Sizes};
use super::value::Value;
use super::{Handle, OpView, Operation, OperationBase};
use crate::location::Location;
use crate::objects::{Object, for_each};
use crate::types::Type;

/// Visits a list whose items are each one thing, a sequence of things or `None`, and says how many
/// each stood for.
fn flatten<'py>(
    groups: Option<Object<'py>>,
    is_one: impl Fn(&Object<'py>) -> bool,
    mut add: impl FnMut(Object<'py>) -> PyResult<()>,
) -> PyResult<Sizes> {
    let mut sizes = Sizes::new();
    let Some(groups) = groups else { return Ok(sizes) };
    for_each(&groups, |group| {
        let mut size = 0;
        let mut counted = |item| add(item).map(|()| size += 1);
        match group {
            _ if is_one(&group) => counted(group)?,
            _ if group.is_none() => {}
            _ => for_each(&group, counted)?,
        }
        sizes.push(size);
        Ok(())
    })?;
    Ok(sizes)
}

#[pymethods]
impl Operation {
    /// Makes an operation at `ip`, or else at the thread's insertion point, or else detached.
    #[staticmethod]
    #[pyo3(signature = (
        name, results=None, operands=None, attributes=None, successors=None, regions=0, loc=None, ip=None,
        infer_type=false
    ))]
    #[allow(clippy::too_many_arguments, reason = "MLIR's signature")]
    fn create<'py>(
        py: Python<'py>,
        name: &str,
        results: Option<Object<'py>>,
        operands: Option<Object<'py>>,
        attributes: Option<Bound<'py, PyDict>>,
        successors: Option<Object<'py>>,
        regions: isize,
        loc: Option<Py<Location>>,
        ip: Option<Object<'py>>,
        infer_type: bool,
    ) -> PyResult<Object<'py>> {
        let location = Location::chosen(py, loc)?;
        let mut request = Request::new(name, &location);
        request.add_structure(attributes, successors, regions)?;
        if let Some(results) = results {
            for_each(&results, |ty| request.add_result(ty))?;
        }
        if let Some(operands) = operands {
            for_each(&operands, |operand| request.add_operand(operand))?;
        }
        if infer_type && !request.infer(Sizes::new())? {
            let message =
                format!("the result types of '{name}' cannot be inferred; pass them as 'results'");
            return Err(PyValueError::new_err(message));
        }
        OpView::wrap_named(py, request.create(ip)?, request.name())
    }
}

#[pymethods]
impl OpView {
    /// Makes an operation of this class. `results` and `operands` have an item for each group.
    /// Without `results`, the types are inferred where the definition allows it.
    #[classmethod]
    #[pyo3(signature = (results=None, operands=None, attributes=None, successors=None, regions=None, loc=None, ip=None))]
    #[allow(clippy::too_many_arguments, reason = "MLIR's signature")]
    fn build_generic<'py>(
        class: &Bound<'py, PyType>,
        results: Option<Object<'py>>,
        operands: Option<Object<'py>>,
        attributes: Option<Bound<'py, PyDict>>,
        successors: Option<Object<'py>>,
        regions: Option<isize>,
        loc: Option<Py<Location>>,
        ip: Option<Object<'py>>,
    ) -> PyResult<Object<'py>> {
        Operation::wrap(
            class.py(),
            build(class, results, operands, attributes, successors, regions, loc, ip)?,
        )
    }

    /// `build_generic` and `__init__` in one call, for generated constructors.
    #[pyo3(signature = (results, operands, attributes, successors, regions, loc, ip, /))]
    #[allow(clippy::too_many_arguments, reason = "those of `build_generic`")]
    fn _construct<'py>(
        slf: &Bound<'py, Self>,
        results: Option<Object<'py>>,
        operands: Option<Object<'py>>,
        attributes: Option<Bound<'py, PyDict>>,
        successors: Option<Object<'py>>,
        regions: Option<isize>,
        loc: Option<Py<Location>>,
        ip: Option<Object<'py>>,
    ) -> PyResult<()> {
        let handle =
            build(&slf.get_type(), results, operands, attributes, successors, regions, loc, ip)?;
        slf.as_super().get().0.fill(handle, "OpView")
    }
}

#[allow(clippy::too_many_arguments, reason = "those of `build_generic`")]
fn build<'py>(
    class: &Bound<'py, PyType>,
    results: Option<Object<'py>>,
    operands: Option<Object<'py>>,
    attributes: Option<Bound<'py, PyDict>>,
    successors: Option<Object<'py>>,
    regions: Option<isize>,
    loc: Option<Py<Location>>,
    ip: Option<Object<'py>>,
) -> PyResult<Handle<OpId>> {
    let py = class.py();
    let name = class.getattr(intern!(py, "OPERATION_NAME"))?;
    let (least, is_exact): (isize, bool) = class.getattr(intern!(py, "_ODS_REGIONS"))?.extract()?;
    let regions = regions.unwrap_or(least);
    if regions < least || is_exact && regions > least {
        let bound = if regions < least { "minimum" } else { "maximum" };
        return Err(PyValueError::new_err(format!(
            "Operation \"{name}\" requires a {bound} of {least} regions but was built with \
             regions={regions}"
        )));
    }
    let location = Location::chosen(py, loc)?;
    let mut request = Request::new(name.extract()?, &location);
    request.add_structure(attributes, successors, regions)?;
    let is_value = |item: &Object<'_>| {
        item.is_instance_of::<Value>() || item.is_instance_of::<OperationBase>()
    };
    let sizes = flatten(operands, is_value, |operand| request.add_operand(operand))?;
    request.add_segments(
        "operandSegmentSizes",
        class.getattr(intern!(py, "_ODS_OPERAND_SEGMENTS"))?,
        &sizes,
    )?;
    if results.is_some() {
        let sizes =
            flatten(results, |item| item.is_instance_of::<Type>(), |ty| request.add_result(ty))?;
        request.add_segments(
            "resultSegmentSizes",
            class.getattr(intern!(py, "_ODS_RESULT_SEGMENTS"))?,
            &sizes,
        )?;
    } else {
        request.infer(sizes)?;
    }
    request.create(ip)
}
