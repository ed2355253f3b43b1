//! The attributes that hold other attributes.

use dialect_registry::{self as lib, AttributeKind as Kind};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyKeyError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyIterator, PyList, PyString};
use smallvec::SmallVec;

use super::*;
use crate::context::defaults;
use crate::objects::{each, list_of, position};
use crate::uniqued::parts;

/// The entries of a `dict` from names to attributes of `context`.
pub(crate) fn entries_of(
    context: &Py<Context>,
    dict: &Bound<'_, PyDict>,
) -> PyResult<SmallVec<[lib::NamedAttribute<'static>; 4]>> {
    // A copy, because another thread may be changing it.
    let entries = dict.copy()?.into_iter().map(|(key, value)| {
        let name = key.cast::<PyString>().map_err(|_| PyTypeError::new_err("Invalid attribute key (not a string)"))?;
        if !value.is_instance_of::<Attribute>() {
            let class = value.get_type().name()?;
            return Err(PyTypeError::new_err(format!("Invalid attribute value for the key \"{name}\": got {class}")));
        }
        Ok(lib::NamedAttribute::new(name.to_str()?, Attribute::in_context(context, &value)?))
    });
    entries.collect()
}

/// `entries[key]`: an attribute for a name, and a `NamedAttribute` for an index.
pub(crate) fn look_up<'py>(
    context: &Py<Context>,
    entries: &[lib::NamedAttribute<'static>],
    key: &Object<'py>,
) -> PyResult<Object<'py>> {
    let py = key.py();
    if let Ok(name) = key.cast::<PyString>() {
        let name = name.to_str()?;
        let entry = entries.iter().find(|entry| entry.name == name);
        let entry = entry.ok_or_else(|| PyKeyError::new_err("attempt to access a non-existent attribute"))?;
        return Attribute::wrap(py, context, entry.value);
    }
    let index = position(key.extract()?, entries.len(), "attempt to access out of bounds attribute")?;
    NamedAttribute::new(py, context, entries[index]).into_bound_py_any(py)
}

#[pymethods]
impl ArrayAttr {
    #[staticmethod]
    #[pyo3(signature = (attributes, context=None))]
    fn get<'py>(attributes: Object<'py>, context: Option<Py<Context>>) -> PyResult<Object<'py>> {
        let context = defaults::context(attributes.py(), context)?;
        let elements = each(&attributes, |element| Attribute::in_context(&context, &element))?;
        Attribute::made(attributes.py(), &context, lib::Attribute::array(context.get().raw(), &elements))
    }

    fn __len__(slf: &Bound<'_, Self>) -> PyResult<usize> {
        parts!(base, Kind::Array(elements) = slf);
        Ok(elements.len())
    }

    fn __getitem__<'py>(slf: &Bound<'py, Self>, index: isize) -> PyResult<Object<'py>> {
        parts!(base, Kind::Array(elements) = slf);
        let index = position(index, elements.len(), "ArrayAttribute index out of range")?;
        Attribute::wrap(slf.py(), &base.context, elements[index])
    }

    fn __iter__<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyIterator>> {
        parts!(base, Kind::Array(elements) = slf);
        list_of(slf.py(), elements, |&element| Attribute::wrap(slf.py(), &base.context, element))?.try_iter()
    }

    fn __add__<'py>(slf: &Bound<'py, Self>, more: Object<'py>) -> PyResult<Object<'py>> {
        let all = Self::__iter__(slf)?.chain(more.try_iter()?).collect::<PyResult<Vec<_>>>()?;
        Self::get(PyList::new(slf.py(), all)?.into_any(), Some(Self::base(slf).context.clone_ref(slf.py())))
    }
}

#[pymethods]
impl DictAttr {
    #[staticmethod]
    #[pyo3(signature = (value=None, context=None))]
    fn get<'py>(
        py: Python<'py>,
        value: Option<Bound<'py, PyDict>>,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'py>> {
        let context = defaults::context(py, context)?;
        let entries = value.map(|dict| entries_of(&context, &dict)).transpose()?.unwrap_or_default();
        Attribute::made(py, &context, lib::Dictionary::new(context.get().raw(), &entries).map(Into::into))
    }

    fn __len__(slf: &Bound<'_, Self>) -> PyResult<usize> {
        parts!(base, Kind::Dictionary(entries) = slf);
        Ok(entries.len())
    }

    fn __contains__(slf: &Bound<'_, Self>, name: &str) -> PyResult<bool> {
        parts!(base, Kind::Dictionary(entries) = slf);
        Ok(entries.iter().any(|entry| entry.name == name))
    }

    fn __getitem__<'py>(slf: &Bound<'py, Self>, key: Object<'py>) -> PyResult<Object<'py>> {
        parts!(base, Kind::Dictionary(entries) = slf);
        look_up(&base.context, entries, &key)
    }
}

#[pymethods]
impl DynamicAttr {
    #[staticmethod]
    #[pyo3(signature = (full_attr_name, attributes, context=None))]
    fn get<'py>(full_attr_name: &str, attributes: Object<'py>, context: Option<Py<Context>>) -> PyResult<Object<'py>> {
        let context = defaults::context(attributes.py(), context)?;
        let parameters = each(&attributes, |parameter| Attribute::in_context(&context, &parameter))?;
        let raw = lib::Attribute::dialect(context.get().raw().attribute_name(full_attr_name), &parameters, None);
        Attribute::made(attributes.py(), &context, raw)
    }

    #[getter]
    fn attr_name<'a>(slf: &'a Bound<'_, Self>) -> &'a str {
        Self::base(slf).raw.name().as_str()
    }

    #[getter]
    fn params<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyList>> {
        parts!(base, Kind::Dialect { parameters, .. } = slf);
        list_of(slf.py(), parameters, |&parameter| Attribute::wrap(slf.py(), &base.context, parameter))
    }
}
