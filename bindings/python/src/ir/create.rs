//! `Operation.create` and `OpView.build_generic`.

use std::fmt::Display;

use dialect_registry::OpId;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};

use super::request::{Request, Sizes};
use super::value::Value;
use super::{Handle, OpView, Operation, OperationBase};
use crate::location::Location;
use crate::objects::{Object, each, for_each};
use crate::types::Type;

/// Operands or results, for messages.
struct Role {
    title: &'static str,
    noun: &'static str,
    class: &'static str,
    /// The attribute that has the sizes of the groups.
    sizes: &'static str,
}

const OPERANDS: Role =
    Role { title: "Operand", noun: "operand", class: "Value", sizes: "operandSegmentSizes" };
const RESULTS: Role =
    Role { title: "Result", noun: "result", class: "Type", sizes: "resultSegmentSizes" };

impl Role {
    /// Adds `items` to `request`, and returns how many things each stood for, if there are
    /// `segments`. Those say which items may be `None` (0), or also a sequence (-1).
    #[inline(always)]
    fn add<'a, 'py>(
        &self,
        request: &mut Request<'a, 'py>,
        items: Option<Object<'py>>,
        segments: Object<'py>,
        add: impl Fn(&mut Request<'a, 'py>, Object<'py>) -> PyResult<()>,
    ) -> PyResult<Sizes> {
        let (py, name, mut sizes) = (segments.py(), request.name(), Sizes::new());
        let refuse =
            |index, is_group, cause| self.refuse(py, name.as_str(), index, is_group, cause);
        let mut add_one = |index, is_group, item: Object<'py>| match item.is_none() {
            true => Err(refuse(index, is_group, None)),
            false => add(request, item).map_err(|cause| refuse(index, is_group, Some(cause))),
        };
        if segments.is_none() {
            let mut count = 0;
            let each = |item| add_one(count, false, item).map(|()| count += 1);
            return items.map_or(Ok(()), |items| for_each(&items, each)).map(|()| sizes);
        }
        let arities = each(&segments, |arity| arity.extract::<i32>())?;
        let items = items.map(|items| each(&items, Ok)).transpose()?.unwrap_or_default();
        if items.len() != arities.len() {
            return Err(PyValueError::new_err(format!(
                "Operation \"{name}\" requires {} {} segments but was provided {}",
                arities.len(),
                self.noun,
                items.len()
            )));
        }
        for (index, (item, arity)) in items.into_iter().zip(arities).enumerate() {
            let mut size = 0;
            let mut counted = |item| add_one(index, arity < 0, item).map(|()| size += 1);
            match arity {
                ..=0 if item.is_none() => {}
                ..0 if !is_one(&item) => for_each(&item, counted)?,
                _ => counted(item)?,
            }
            sizes.push(size);
        }
        request.set_sizes(self.sizes, &sizes);
        Ok(sizes)
    }

    /// The error for item `index`. Without a `cause`, it was or held `None`.
    #[cold]
    fn refuse(
        &self,
        py: Python<'_>,
        name: &str,
        index: usize,
        is_group: bool,
        cause: Option<PyErr>,
    ) -> PyErr {
        let Role { title, noun, class, .. } = self;
        let wanted = if is_group { format!("Sequence of {class}s") } else { class.to_string() };
        let message = |cause: &dyn Display| {
            format!("{title} {index} of operation \"{name}\" must be a {wanted} ({cause})")
        };
        match cause {
            None if is_group => PyValueError::new_err(message(&"contained a None item")),
            None => {
                PyValueError::new_err(message(&format_args!("was None and {noun} is not optional")))
            }
            Some(cause) if cause.is_instance_of::<PyTypeError>(py) => {
                PyTypeError::new_err(message(cause.value(py)))
            }
            Some(cause) if cause.is_instance_of::<PyValueError>(py) => {
                PyValueError::new_err(message(cause.value(py)))
            }
            Some(cause) => cause,
        }
    }
}

/// Whether it is given in the place of a sequence that would hold it alone.
fn is_one(item: &Object<'_>) -> bool {
    item.is_instance_of::<Value>()
        || item.is_instance_of::<Type>()
        || item.is_instance_of::<OperationBase>()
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
        if infer_type {
            request.infer(Sizes::new())?;
        }
        Operation::wrap(py, request.create(ip)?)
    }
}

#[pymethods]
impl OpView {
    /// Makes an operation of this class. If that has segments, `results` and `operands` have an item
    /// for each. Without `results`, the types are inferred.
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
        slf.as_super().get().handle.fill(handle, "OpView")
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
    let segments = class.getattr(intern!(py, "_ODS_OPERAND_SEGMENTS"))?;
    let sizes = OPERANDS.add(&mut request, operands, segments, Request::add_operand)?;
    if results.is_some() {
        let segments = class.getattr(intern!(py, "_ODS_RESULT_SEGMENTS"))?;
        RESULTS.add(&mut request, results, segments, Request::add_result)?;
    } else {
        request.infer(sizes)?;
    }
    request.create(ip)
}
