//! The types that have no shape, other than integers.

use dialect_registry::{self as lib, StringAttr, TypeKind as Kind};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::*;
use crate::attributes::Attribute;
use crate::context::defaults;
use crate::objects::{each, list_of, position};
use crate::typeid::{Family, TypeID};
use crate::uniqued::parts;

#[pymethods]
impl FloatType {
    #[getter]
    fn width(slf: &Bound<'_, Self>) -> Option<u32> {
        Self::base(slf).raw.bit_width()
    }
}

#[pymethods]
impl IndexType {
    #[staticmethod]
    #[pyo3(signature = (context=None))]
    fn get(py: Python<'_>, context: Option<Py<Context>>) -> PyResult<Object<'_>> {
        Type::make(py, context, |context| Ok(lib::Type::index(context)))
    }
}

#[pymethods]
impl NoneType {
    #[staticmethod]
    #[pyo3(signature = (context=None))]
    fn get(py: Python<'_>, context: Option<Py<Context>>) -> PyResult<Object<'_>> {
        Type::make(py, context, |context| Ok(lib::Type::none(context)))
    }
}

#[pymethods]
impl ComplexType {
    #[staticmethod]
    fn get<'py>(py: Python<'py>, element_type: &Type) -> PyResult<Object<'py>> {
        let raw = lib::Type::complex(element_type.raw).map_err(|_| {
            PyValueError::new_err(format!(
                "invalid 'Type({})' and expected floating point or integer type.",
                element_type.raw
            ))
        })?;
        Type::wrap_uncast(py, &element_type.context, raw)
    }

    #[getter]
    fn element_type<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        parts!(base, Kind::Complex(element) = slf);
        Type::wrap(slf.py(), &base.context, element)
    }
}

#[pymethods]
impl TupleType {
    #[staticmethod]
    #[pyo3(signature = (elements, context=None))]
    fn get_tuple<'py>(
        py: Python<'py>,
        elements: Object<'py>,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'py>> {
        let context = defaults::context(py, context)?;
        let elements = each(&elements, |element| Type::in_context(&context, &element))?;
        Type::made(py, &context, lib::Type::tuple(context.get().raw(), &elements))
    }

    fn get_type<'py>(slf: &Bound<'py, Self>, pos: isize) -> PyResult<Object<'py>> {
        parts!(base, Kind::Tuple(types) = slf);
        Type::wrap(
            slf.py(),
            &base.context,
            types[position(pos, types.len(), "TupleType index out of range")?],
        )
    }

    #[getter]
    fn num_types(slf: &Bound<'_, Self>) -> PyResult<usize> {
        parts!(base, Kind::Tuple(types) = slf);
        Ok(types.len())
    }
}

#[pymethods]
impl FunctionType {
    #[staticmethod]
    #[pyo3(signature = (inputs, results, context=None))]
    fn get<'py>(
        inputs: Object<'py>,
        results: Object<'py>,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'py>> {
        let context = defaults::context(inputs.py(), context)?;
        let types = |list| each(list, |ty| Type::in_context(&context, &ty));
        let raw = lib::Type::function(context.get().raw(), &types(&inputs)?, &types(&results)?);
        Type::made(inputs.py(), &context, raw)
    }

    #[getter]
    fn inputs<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyList>> {
        parts!(base, Kind::Function { inputs, .. } = slf);
        list_of(slf.py(), inputs, |&ty| Type::wrap(slf.py(), &base.context, ty))
    }

    #[getter]
    fn results<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyList>> {
        parts!(base, Kind::Function { results, .. } = slf);
        list_of(slf.py(), results, |&ty| Type::wrap(slf.py(), &base.context, ty))
    }
}

#[pymethods]
impl OpaqueType {
    #[staticmethod]
    #[pyo3(signature = (dialect_namespace, buffer, context=None))]
    fn get<'py>(
        py: Python<'py>,
        dialect_namespace: &str,
        buffer: &str,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'py>> {
        Type::make(py, context, |context| {
            lib::Type::opaque(StringAttr::new(context, dialect_namespace), buffer.as_bytes(), &[])
        })
    }

    #[getter]
    fn dialect_namespace(slf: &Bound<'_, Self>) -> PyResult<String> {
        parts!(base, Kind::Opaque(text) = slf);
        Ok(text.dialect.to_str_lossy().into_owned())
    }

    #[getter]
    fn data(slf: &Bound<'_, Self>) -> PyResult<String> {
        parts!(base, Kind::Opaque(text) = slf);
        Ok(String::from_utf8_lossy(text.body).into_owned())
    }
}

#[pymethods]
impl DynamicType {
    #[staticmethod]
    #[pyo3(signature = (full_type_name, attributes, context=None))]
    fn get<'py>(
        full_type_name: &str,
        attributes: Object<'py>,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'py>> {
        let context = defaults::context(attributes.py(), context)?;
        let parameters =
            each(&attributes, |parameter| Attribute::in_context(&context, &parameter))?;
        let name = context.get().raw().type_name(full_type_name);
        let raw = lib::Type::dialect(name, &parameters);
        Type::made(attributes.py(), &context, raw)
    }

    #[staticmethod]
    #[pyo3(signature = (full_type_name, context=None))]
    fn lookup_typeid(
        py: Python<'_>,
        full_type_name: &str,
        context: Option<Py<Context>>,
    ) -> PyResult<TypeID> {
        let context = defaults::context(py, context)?;
        TypeID::declared(Family::Type, context.get().raw().type_name(full_type_name))
    }

    #[getter]
    fn type_name<'a>(slf: &'a Bound<'_, Self>) -> &'a str {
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
