//! `Location`.

use dialect_registry::{self as lib, LocationKind, StringAttr};
use pyo3::exceptions::{PyAttributeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::Context;
use crate::attributes::Attribute;
use crate::context::defaults::{self, Current, Frame};
use crate::error::Raise;
use crate::objects::{Object, capsule, each, hash_of, holds_context};
use crate::tracebacks;

/// Where a piece of IR comes from. As a context manager, it is the default for what is built.
#[pyclass(frozen, module = "dialect_registry.ir")]
pub(crate) struct Location {
    #[pyo3(get)]
    pub(crate) context: Py<Context>,
    pub(crate) raw: lib::Location<'static>,
}
capsule!(Location, c"dialect_registry.ir.Location._CAPIPtr");
holds_context!(Location, |this| &this.context);

impl Location {
    /// The location that was given, or else the call stack's if that is asked for, or the thread's.
    #[inline]
    pub(crate) fn chosen(py: Python<'_>, given: Option<Py<Self>>) -> PyResult<Bound<'_, Self>> {
        if let Some(given) = given {
            return Ok(given.into_bound(py));
        }
        if tracebacks::loc_tracebacks_enabled() {
            let context = defaults::context(py, None)?;
            let raw = tracebacks::location(py, context.get().raw())?;
            return Bound::new(py, Location { context, raw });
        }
        let current = defaults::current_location(py);
        let current = current.ok_or_else(|| defaults::not_provided("Location", "loc"))?;
        Ok(current.into_bound(py).cast_into()?)
    }

    pub(crate) fn new(context: Py<Context>, raw: lib::Location<'static>) -> PyResult<Self> {
        context.get().check(raw.context(), "location")?;
        Ok(Location { context, raw })
    }

    /// The location in `object`, which must be of `context`: then it outlives `object`.
    pub(crate) fn in_context(
        context: &Py<Context>,
        object: &Object<'_>,
    ) -> PyResult<lib::Location<'static>> {
        let raw = object.cast::<Self>()?.get().raw;
        context.get().check(raw.context(), "location").map(|()| raw)
    }

    fn make(
        py: Python<'_>,
        context: Option<Py<Context>>,
        make: impl FnOnce(&'static lib::Context) -> lib::Result<lib::Location<'static>>,
    ) -> PyResult<Self> {
        let context = defaults::context(py, context)?;
        let raw = make(context.get().raw()).or_value_error()?;
        Self::new(context, raw)
    }

    /// The file, and the start and end of the range.
    fn range(&self) -> PyResult<(StringAttr<'static>, [u32; 4])> {
        match self.raw.kind() {
            LocationKind::File { file, line, column, end_line, end_column } => {
                Ok((file, [line, column, end_line, end_column]))
            }
            _ => Err(self.is_not("file")),
        }
    }

    fn name_and_child(&self) -> PyResult<(StringAttr<'static>, lib::Location<'static>)> {
        match self.raw.kind() {
            LocationKind::Name { name, child } => Ok((name, child)),
            _ => Err(self.is_not("name")),
        }
    }

    fn callee_and_caller(&self) -> PyResult<[lib::Location<'static>; 2]> {
        match self.raw.kind() {
            LocationKind::CallSite { callee, caller } => Ok([callee, caller]),
            _ => Err(self.is_not("call site")),
        }
    }

    fn is_not(&self, kind: &str) -> PyErr {
        PyAttributeError::new_err(format!("{} is not a {kind} location", self.raw))
    }

    fn part(&self, py: Python<'_>, raw: lib::Location<'static>) -> Self {
        Location { context: self.context.clone_ref(py), raw }
    }
}

#[pymethods]
impl Location {
    #[staticmethod]
    #[pyo3(signature = (context=None))]
    fn unknown(py: Python<'_>, context: Option<Py<Context>>) -> PyResult<Self> {
        Self::make(py, context, |context| Ok(lib::Location::unknown(context)))
    }

    /// A place in a file, or with `end_line` and `end_col` a range.
    #[staticmethod]
    #[pyo3(signature = (filename, line, col, end_line=None, end_col=None, context=None))]
    fn file(
        py: Python<'_>,
        filename: &str,
        line: u32,
        col: u32,
        end_line: Option<Object<'_>>,
        end_col: Option<u32>,
        context: Option<Py<Context>>,
    ) -> PyResult<Self> {
        let (end, context) = match (end_line, end_col) {
            (None, None) => (None, context),
            (Some(end_line), Some(end_col)) => (Some((end_line.extract()?, end_col)), context),
            // The short form takes its context in the fourth place.
            (Some(fourth), None) if fourth.is_instance_of::<Context>() => {
                (None, Some(fourth.extract()?))
            }
            _ => return Err(PyTypeError::new_err("a range needs both end_line and end_col")),
        };
        Self::make(py, context, |context| {
            let file = StringAttr::new(context, filename);
            Ok(end.map_or(lib::Location::file(file, line, col), |end| {
                lib::Location::range(file, (line, col), end)
            }))
        })
    }

    #[staticmethod]
    #[pyo3(signature = (name, childLoc=None, context=None))]
    #[allow(non_snake_case, reason = "MLIR's keyword")]
    fn name(
        py: Python<'_>,
        name: &str,
        childLoc: Option<&Self>,
        context: Option<Py<Context>>,
    ) -> PyResult<Self> {
        Self::make(py, context, |context| {
            let child = childLoc.map_or(lib::Location::unknown(context), |child| child.raw);
            lib::Location::named(StringAttr::new(context, name), child)
        })
    }

    #[staticmethod]
    #[pyo3(signature = (callee, frames, context=None))]
    fn callsite(
        py: Python<'_>,
        callee: &Self,
        frames: Object<'_>,
        context: Option<Py<Context>>,
    ) -> PyResult<Self> {
        let context = defaults::context(py, context)?;
        let frames = each(&frames, |frame| Self::in_context(&context, &frame))?;
        let (&outermost, inner) = frames
            .split_last()
            .ok_or_else(|| PyValueError::new_err("No caller frames provided"))?;
        let mut callees = inner.iter().rev().chain([&callee.raw]);
        let raw =
            callees.try_fold(outermost, |caller, &callee| lib::Location::call_site(callee, caller));
        Self::new(context, raw.or_value_error()?)
    }

    #[staticmethod]
    #[pyo3(signature = (locations, metadata=None, context=None))]
    fn fused(
        py: Python<'_>,
        locations: Object<'_>,
        metadata: Option<&Attribute>,
        context: Option<Py<Context>>,
    ) -> PyResult<Self> {
        let context = defaults::context(py, context)?;
        let locations = each(&locations, |location| Self::in_context(&context, &location))?;
        let raw = lib::Location::fused(
            context.get().raw(),
            &locations,
            metadata.map(|metadata| metadata.raw),
        );
        Self::new(context, raw.or_value_error()?)
    }

    #[staticmethod]
    #[pyo3(signature = (attribute, context=None))]
    fn from_attr(
        py: Python<'_>,
        attribute: &Attribute,
        context: Option<Py<Context>>,
    ) -> PyResult<Self> {
        let raw = attribute.raw.as_location();
        let raw = raw
            .ok_or_else(|| PyValueError::new_err(format!("{} is not a location", attribute.raw)))?;
        Self::new(context.unwrap_or_else(|| attribute.context.clone_ref(py)), raw)
    }

    #[getter]
    fn attr<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        Attribute::wrap(py, &self.context, self.raw.to_attribute())
    }

    fn is_a_file(&self) -> bool {
        matches!(self.raw.kind(), LocationKind::File { .. })
    }

    fn is_a_name(&self) -> bool {
        matches!(self.raw.kind(), LocationKind::Name { .. })
    }

    fn is_a_callsite(&self) -> bool {
        matches!(self.raw.kind(), LocationKind::CallSite { .. })
    }

    fn is_a_fused(&self) -> bool {
        matches!(self.raw.kind(), LocationKind::Fused { .. })
    }

    #[getter]
    fn name_str(&self) -> PyResult<String> {
        Ok(self.name_and_child()?.0.to_str_lossy().into_owned())
    }

    #[getter]
    fn child_loc(&self, py: Python<'_>) -> PyResult<Self> {
        Ok(self.part(py, self.name_and_child()?.1))
    }

    #[getter]
    fn callee(&self, py: Python<'_>) -> PyResult<Self> {
        Ok(self.part(py, self.callee_and_caller()?[0]))
    }

    #[getter]
    fn caller(&self, py: Python<'_>) -> PyResult<Self> {
        Ok(self.part(py, self.callee_and_caller()?[1]))
    }

    /// The parts of a fused location. Any other has none.
    #[getter]
    fn locations(&self, py: Python<'_>) -> Vec<Self> {
        let LocationKind::Fused { locations, .. } = self.raw.kind() else { return Vec::new() };
        locations.iter().map(|&raw| self.part(py, raw)).collect()
    }

    #[getter]
    fn metadata<'py>(&self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        let LocationKind::Fused { metadata, .. } = self.raw.kind() else { return Ok(None) };
        metadata.map(|raw| Attribute::wrap(py, &self.context, raw)).transpose()
    }

    #[getter]
    fn filename(&self) -> PyResult<String> {
        Ok(self.range()?.0.to_str_lossy().into_owned())
    }

    #[getter]
    fn start_line(&self) -> PyResult<u32> {
        Ok(self.range()?.1[0])
    }

    #[getter]
    fn start_col(&self) -> PyResult<u32> {
        Ok(self.range()?.1[1])
    }

    #[getter]
    fn end_line(&self) -> PyResult<u32> {
        Ok(self.range()?.1[2])
    }

    #[getter]
    fn end_col(&self) -> PyResult<u32> {
        Ok(self.range()?.1[3])
    }

    fn emit_error(&self, message: &str) {
        self.raw.context().emit(lib::Diagnostic::error(message).at_location(self.raw));
    }

    fn emit_warning(&self, message: &str) {
        self.raw.context().emit(lib::Diagnostic::warning(message).at_location(self.raw));
    }

    #[classattr]
    fn current() -> Current {
        Current::Location
    }

    fn __enter__(slf: Bound<'_, Self>) -> Bound<'_, Self> {
        let mut frame = Frame::entering(&slf, &slf.get().context);
        frame.location = Some(slf.clone().into_any().unbind());
        frame.push(slf.py());
        slf
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(slf: &Bound<'_, Self>, _exception: &Bound<'_, PyTuple>) -> PyResult<()> {
        defaults::pop(slf, "Location")
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.raw == other.raw
    }

    fn __hash__(&self) -> u64 {
        hash_of(self.raw)
    }

    fn __repr__(&self) -> String {
        self.raw.to_string()
    }
}
