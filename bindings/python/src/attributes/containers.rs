//! The attributes that hold other attributes.

use std::ops::Deref;

use dialect_registry::{self as lib, AttributeKind as Kind};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyKeyError, PyTypeError};
use pyo3::prelude::*;
use pyo3::sync::critical_section::with_critical_section;
use pyo3::types::{PyDict, PyIterator, PyList, PyString};
use smallvec::SmallVec;

use super::*;
use crate::context::defaults;
use crate::objects::{each, list_of, position, wrong_item};
use crate::typeid::{Family, TypeID};
use crate::uniqued::{parts, wrong_class};

/// The entries of a `dict` from names to attributes of `context`.
pub(crate) fn entries_of(
    context: &Py<Context>,
    dict: &Bound<'_, PyDict>,
) -> PyResult<SmallVec<[lib::NamedAttribute<'static>; 4]>> {
    let entry = |(key, value): (Object<'_>, Object<'_>)| {
        let name = key
            .cast::<PyString>()
            .map_err(|_| PyTypeError::new_err("Invalid attribute key (not a string)"))?;
        if !value.is_instance_of::<Attribute>() {
            let class = value.get_type().name()?;
            return Err(PyTypeError::new_err(format!(
                "Invalid attribute value for the key \"{name}\": got {class}"
            )));
        }
        Ok(lib::NamedAttribute::new(name.to_str()?, Attribute::in_context(context, &value)?))
    };
    // No Python code runs meanwhile, so nothing changes the `dict`.
    with_critical_section(dict, || dict.iter().map(entry).collect())
}

/// The attributes of `context` in an iterable.
#[inline]
pub(super) fn elements_of(
    context: &Py<Context>,
    items: &Object<'_>,
) -> PyResult<SmallVec<[lib::Attribute<'static>; 4]>> {
    each(items, |item| {
        Attribute::in_context(context, &item).map_err(|error| match item.cast::<Attribute>() {
            Ok(_) => error,
            Err(_) => wrong_item(&item, "attribute", "an ArrayAttribute"),
        })
    })
}

/// `attributes[key]`: an attribute for a name, and a `NamedAttribute` for an index.
#[inline]
pub(crate) fn look_up<'py, Entries: Deref<Target = [lib::NamedAttribute<'static>]>>(
    context: &Py<Context>,
    key: &Object<'py>,
    by_name: impl FnOnce(&str) -> PyResult<Option<lib::Attribute<'static>>>,
    entries: impl FnOnce() -> PyResult<Entries>,
) -> PyResult<Object<'py>> {
    let py = key.py();
    if let Ok(name) = key.cast::<PyString>() {
        let missing = || PyKeyError::new_err("attempt to access a non-existent attribute");
        return Attribute::wrap(py, context, by_name(name.to_str()?)?.ok_or_else(missing)?);
    }
    let entries = entries()?;
    let index =
        position(key.extract()?, entries.len(), "attempt to access out of bounds attribute")?;
    NamedAttribute::new(py, context, entries[index]).into_bound_py_any(py)
}

#[pymethods]
impl ArrayAttr {
    #[staticmethod]
    #[pyo3(signature = (attributes, context=None))]
    fn get<'py>(attributes: Object<'py>, context: Option<Py<Context>>) -> PyResult<Object<'py>> {
        let context = defaults::context(attributes.py(), context)?;
        let elements = elements_of(&context, &attributes)?;
        Attribute::made(
            attributes.py(),
            &context,
            lib::Attribute::array(context.get().raw(), &elements),
        )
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
        list_of(slf.py(), elements, |&element| Attribute::wrap(slf.py(), &base.context, element))?
            .try_iter()
    }

    fn __add__<'py>(slf: &Bound<'py, Self>, more: Object<'py>) -> PyResult<Object<'py>> {
        let all = Self::__iter__(slf)?.chain(more.try_iter()?).collect::<PyResult<Vec<_>>>()?;
        Self::get(
            PyList::new(slf.py(), all)?.into_any(),
            Some(Self::base(slf).context.clone_ref(slf.py())),
        )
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
        let entries =
            value.map(|dict| entries_of(&context, &dict)).transpose()?.unwrap_or_default();
        Attribute::made(
            py,
            &context,
            lib::Dictionary::new(context.get().raw(), &entries).map(Into::into),
        )
    }

    fn __len__(slf: &Bound<'_, Self>) -> PyResult<usize> {
        parts!(base, Kind::Dictionary(entries) = slf);
        Ok(entries.len())
    }

    fn __contains__(slf: &Bound<'_, Self>, name: &str) -> PyResult<bool> {
        Ok(Self::base(slf).raw.as_dictionary().ok_or_else(wrong_class)?.get(name).is_some())
    }

    fn __getitem__<'py>(slf: &Bound<'py, Self>, key: Object<'py>) -> PyResult<Object<'py>> {
        let base = Self::base(slf);
        let dictionary = base.raw.as_dictionary().ok_or_else(wrong_class)?;
        look_up(&base.context, &key, |name| Ok(dictionary.get(name)), || Ok(dictionary.entries()))
    }
}

#[pymethods]
impl DynamicAttr {
    #[staticmethod]
    #[pyo3(signature = (full_attr_name, attributes, context=None))]
    fn get<'py>(
        full_attr_name: &str,
        attributes: Object<'py>,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'py>> {
        let context = defaults::context(attributes.py(), context)?;
        let parameters =
            each(&attributes, |parameter| Attribute::in_context(&context, &parameter))?;
        let name = context.get().raw().attribute_name(full_attr_name);
        let raw = lib::Attribute::dialect(name, &parameters, None);
        Attribute::made(attributes.py(), &context, raw)
    }

    #[staticmethod]
    #[pyo3(signature = (full_attr_name, context=None))]
    fn lookup_typeid(
        py: Python<'_>,
        full_attr_name: &str,
        context: Option<Py<Context>>,
    ) -> PyResult<TypeID> {
        let context = defaults::context(py, context)?;
        TypeID::declared(Family::Attribute, context.get().raw().attribute_name(full_attr_name))
    }

    #[getter]
    fn attr_name<'a>(slf: &'a Bound<'_, Self>) -> &'a str {
        Self::base(slf).raw.name().as_str()
    }

    #[getter]
    fn params<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyList>> {
        parts!(base, Kind::Dialect { parameters, .. } = slf);
        list_of(slf.py(), parameters, |&parameter| {
            Attribute::wrap(slf.py(), &base.context, parameter)
        })
    }
}
