//! `operation.attributes`.

use dialect_registry::{self as lib, OpId};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyList, PyTuple};
use smallvec::SmallVec;

use super::Handle;
use crate::attributes::{Attribute, look_up};
use crate::context::classes;
use crate::error::Raise;
use crate::objects::{Object, holds_context, list_of};

/// The attributes of an operation, inherent or not, by name.
#[pyclass(frozen, mapping, module = "dialect_registry.ir")]
pub(crate) struct OpAttributeMap(pub(super) Handle<OpId>);
holds_context!(OpAttributeMap, |this| &this.0.context);

impl OpAttributeMap {
    /// In ascending order.
    fn entries(&self, py: Python<'_>) -> PyResult<SmallVec<[lib::NamedAttribute<'static>; 8]>> {
        let mut entries: SmallVec<[lib::NamedAttribute<'static>; 8]> =
            self.0.read(py, |op| op.attributes().collect())?;
        entries.sort_by_key(|entry| entry.name.as_bytes());
        Ok(entries)
    }
}

#[pymethods]
impl OpAttributeMap {
    fn __len__(&self, py: Python<'_>) -> PyResult<usize> {
        self.0.read(py, |op| op.attributes().count())
    }

    fn __contains__(&self, py: Python<'_>, name: &str) -> PyResult<bool> {
        self.0.read(py, |op| op.attribute(name).is_some())
    }

    fn __getitem__<'py>(&self, key: &Object<'py>) -> PyResult<Object<'py>> {
        let py = key.py();
        look_up(
            &self.0.context,
            key,
            |name| self.0.read(py, |op| op.attribute(name)),
            || self.entries(py),
        )
    }

    fn __setitem__(&self, py: Python<'_>, name: &str, attr: &Attribute) -> PyResult<()> {
        self.0.amend(py, |ir, id| ir.set_attribute(id, name, attr.raw).or_value_error())
    }

    fn __delitem__(&self, py: Python<'_>, name: &str) -> PyResult<()> {
        let old = self.0.amend(py, |ir, id| ir.remove_attribute(id, name).or_value_error())?;
        old.map(drop)
            .ok_or_else(|| PyKeyError::new_err("attempt to delete a non-existent attribute"))
    }

    #[pyo3(signature = (key, default=None))]
    fn get<'py>(
        &self,
        py: Python<'py>,
        key: &str,
        default: Option<Object<'py>>,
    ) -> PyResult<Option<Object<'py>>> {
        let value = self.0.read(py, |op| op.attribute(key))?;
        Ok(value.map(|value| Attribute::wrap(py, &self.0.context, value)).transpose()?.or(default))
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        let class = classes::wrappers(py)?.getattr("AttributeName")?;
        list_of(py, self.items(py)?, |item| class.call1(item.cast_into::<PyTuple>()?))?.try_iter()
    }

    fn keys<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        list_of(py, self.entries(py)?, |entry| entry.name.to_str_lossy().into_bound_py_any(py))
    }

    fn values<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        list_of(py, self.entries(py)?, |entry| Attribute::wrap(py, &self.0.context, entry.value))
    }

    fn items<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        list_of(py, self.entries(py)?, |entry| {
            (entry.name.to_str_lossy(), Attribute::wrap(py, &self.0.context, entry.value)?)
                .into_bound_py_any(py)
        })
    }
}
