//! The attributes that hold one value.

use dialect_registry::ir::IntegerValue;
use dialect_registry::{self as lib, AttributeKind as Kind, BigInt, DYNAMIC};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt, PyString};

use super::*;
use crate::context::defaults;
use crate::location::Location;
use crate::objects::{bytes_of, each};
use crate::uniqued::{parts, wrong_class};

fn integer<'py>(py: Python<'py>, value: IntegerValue<'_>) -> PyResult<Object<'py>> {
    match value {
        IntegerValue::Small(small) => small.into_bound_py_any(py),
        big => py.get_type::<PyInt>().call1((big.to_big().to_str_radix(16), 16)),
    }
}

/// `value : ty`, for an integer of any size.
#[inline]
fn make_integer(
    ty: lib::Type<'static>,
    value: &Object<'_>,
) -> PyResult<lib::Result<lib::Attribute<'static>>> {
    if let Ok(small) = value.extract() {
        return Ok(lib::Attribute::integer(ty, small));
    }
    let digits = value
        .py()
        .import("operator")?
        .call_method1("index", (value,))?
        .call_method1("__format__", ("x",))?;
    Ok(lib::Attribute::big_integer(
        ty,
        &BigInt::parse_bytes(bytes_of(&digits)?, 16).ok_or_else(wrong_class)?,
    ))
}

/// A number of type `ty`. If that is of the right kind, an error is the fault of the value.
#[inline(always)]
fn number<'py>(
    py: Python<'py>,
    ty: &Type,
    is_of_kind: fn(lib::Type<'static>) -> bool,
    raw: lib::Result<lib::Attribute<'static>>,
) -> PyResult<Object<'py>> {
    match raw {
        Err(error) if is_of_kind(ty.raw) => Err(PyValueError::new_err(error.to_string())),
        raw => Attribute::made(py, &ty.context, raw),
    }
}

#[pymethods]
impl StringAttr {
    #[staticmethod]
    #[pyo3(signature = (value, context=None))]
    fn get<'py>(value: &Object<'py>, context: Option<Py<Context>>) -> PyResult<Object<'py>> {
        let bytes = bytes_of(value)?;
        Attribute::make(value.py(), context, |context| Ok(lib::Attribute::string(context, bytes)))
    }

    #[staticmethod]
    fn get_typed<'py>(r#type: &Type, value: &Object<'py>) -> PyResult<Object<'py>> {
        Attribute::made(
            value.py(),
            &r#type.context,
            lib::Attribute::typed_string(bytes_of(value)?, r#type.raw),
        )
    }

    #[getter]
    fn value<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyString>> {
        parts!(base, Kind::String { bytes, .. } = slf);
        PyString::from_bytes(slf.py(), bytes)
    }

    #[getter]
    fn value_bytes<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyBytes>> {
        parts!(base, Kind::String { bytes, .. } = slf);
        Ok(PyBytes::new(slf.py(), bytes))
    }
}

#[pymethods]
impl BoolAttr {
    #[staticmethod]
    #[pyo3(signature = (value, context=None))]
    fn get<'py>(value: &Object<'py>, context: Option<Py<Context>>) -> PyResult<Object<'py>> {
        let truth = value.is_truthy()?;
        Attribute::make(value.py(), context, |context| Ok(lib::Attribute::bool(context, truth)))
    }

    #[getter]
    fn value(slf: &Bound<'_, Self>) -> bool {
        Self::base(slf).raw.as_bool() == Some(true)
    }

    fn __bool__(slf: &Bound<'_, Self>) -> bool {
        Self::value(slf)
    }
}

#[pymethods]
impl IntegerAttr {
    #[staticmethod]
    fn get<'py>(r#type: &Type, value: &Object<'py>) -> PyResult<Object<'py>> {
        let is_integer = |ty: lib::Type<'_>| ty.is_integer() || ty.is_index();
        let made = number(value.py(), r#type, is_integer, make_integer(r#type.raw, value)?)?;
        if r#type.raw.is_i1() { value.py().get_type::<Self>().call1((made,)) } else { Ok(made) }
    }

    #[getter]
    fn value<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        parts!(base, Kind::Integer { value, .. } = slf);
        integer(slf.py(), value)
    }

    fn __index__<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        Self::value(slf)
    }

    fn __int__<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        Self::value(slf)
    }
}

#[pymethods]
impl FloatAttr {
    #[staticmethod]
    #[pyo3(signature = (r#type, value, loc=None))]
    fn get<'py>(
        py: Python<'py>,
        r#type: &Type,
        value: f64,
        #[allow(unused_variables)] loc: Option<&Location>,
    ) -> PyResult<Object<'py>> {
        number(py, r#type, lib::Type::is_float, lib::Attribute::float(r#type.raw, value))
    }

    /// The same as `get`.
    #[staticmethod]
    #[pyo3(signature = (r#type, value, context=None))]
    fn get_unchecked<'py>(
        py: Python<'py>,
        r#type: &Type,
        value: f64,
        context: Option<&Context>,
    ) -> PyResult<Object<'py>> {
        Self::get(py, r#type.of(context)?, value, None)
    }

    #[staticmethod]
    #[pyo3(signature = (value, context=None))]
    fn get_f32(py: Python<'_>, value: f64, context: Option<Py<Context>>) -> PyResult<Object<'_>> {
        Attribute::make(py, context, |context| {
            lib::Attribute::float(lib::Type::f32(context), value)
        })
    }

    #[staticmethod]
    #[pyo3(signature = (value, context=None))]
    fn get_f64(py: Python<'_>, value: f64, context: Option<Py<Context>>) -> PyResult<Object<'_>> {
        Attribute::make(py, context, |context| {
            lib::Attribute::float(lib::Type::f64(context), value)
        })
    }

    #[getter]
    fn value<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        parts!(base, Kind::Float { value, .. } = slf);
        value.to_f64().into_bound_py_any(slf.py())
    }

    fn __float__<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        Self::value(slf)
    }
}

#[pymethods]
impl TypeAttr {
    #[staticmethod]
    #[pyo3(signature = (value, context=None))]
    fn get<'py>(
        py: Python<'py>,
        value: &Type,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'py>> {
        Attribute::made(
            py,
            context.as_ref().unwrap_or(&value.context),
            lib::Attribute::from_type(value.raw),
        )
    }

    #[getter]
    fn value<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        parts!(base, Kind::Type(ty) = slf);
        Type::wrap(slf.py(), &base.context, ty)
    }
}

#[pymethods]
impl UnitAttr {
    #[staticmethod]
    #[pyo3(signature = (context=None))]
    fn get(py: Python<'_>, context: Option<Py<Context>>) -> PyResult<Object<'_>> {
        Attribute::make(py, context, |context| Ok(lib::Attribute::unit(context)))
    }
}

#[pymethods]
impl FlatSymbolRefAttr {
    #[staticmethod]
    #[pyo3(signature = (value, context=None))]
    fn get<'py>(
        py: Python<'py>,
        value: &str,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'py>> {
        Attribute::make(py, context, |context| {
            lib::Attribute::symbol_ref(lib::StringAttr::new(context, value), &[])
        })
    }

    #[getter]
    fn value<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyString>> {
        parts!(base, Kind::SymbolRef { root, .. } = slf);
        PyString::from_bytes(slf.py(), root.as_bytes())
    }
}

#[pymethods]
impl SymbolRefAttr {
    #[staticmethod]
    #[pyo3(signature = (symbols, context=None))]
    fn get<'py>(symbols: Object<'py>, context: Option<Py<Context>>) -> PyResult<Object<'py>> {
        let context = defaults::context(symbols.py(), context)?;
        let names =
            each(&symbols, |name| Ok(lib::StringAttr::new(context.get().raw(), bytes_of(&name)?)))?;
        let empty =
            || PyValueError::new_err("SymbolRefAttr must be composed of at least one symbol.");
        let (&root, nested) = names.split_first().ok_or_else(empty)?;
        Attribute::made(symbols.py(), &context, lib::Attribute::symbol_ref(root, nested))
    }

    #[getter]
    fn value<'py>(slf: &Bound<'py, Self>) -> PyResult<Vec<Bound<'py, PyString>>> {
        parts!(base, Kind::SymbolRef { root, nested } = slf);
        [root]
            .iter()
            .chain(nested)
            .map(|name| PyString::from_bytes(slf.py(), name.as_bytes()))
            .collect()
    }
}

#[pymethods]
impl StridedLayoutAttr {
    #[staticmethod]
    #[pyo3(signature = (offset, strides, context=None))]
    fn get<'py>(
        offset: i64,
        strides: Object<'py>,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'py>> {
        let values = each(&strides, |stride| stride.extract())?;
        Attribute::make(strides.py(), context, |context| {
            Ok(lib::Attribute::strided(context, offset, &values))
        })
    }

    #[staticmethod]
    #[pyo3(signature = (rank, context=None))]
    fn get_fully_dynamic(
        py: Python<'_>,
        rank: u16,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'_>> {
        let strides = vec![DYNAMIC; rank.into()];
        Attribute::make(py, context, |context| {
            Ok(lib::Attribute::strided(context, DYNAMIC, &strides))
        })
    }

    #[getter]
    fn offset(slf: &Bound<'_, Self>) -> PyResult<i64> {
        parts!(base, Kind::Strided { offset, .. } = slf);
        Ok(offset)
    }

    #[getter]
    fn strides(slf: &Bound<'_, Self>) -> PyResult<Vec<i64>> {
        parts!(base, Kind::Strided { strides, .. } = slf);
        Ok(strides.to_vec())
    }
}

#[pymethods]
impl OpaqueAttr {
    #[staticmethod]
    #[pyo3(signature = (dialect_namespace, buffer, r#type, context=None))]
    fn get<'py>(
        dialect_namespace: &str,
        buffer: &Object<'py>,
        r#type: &Type,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'py>> {
        let (body, ty) =
            (bytes_of(buffer)?, Some(r#type.raw).filter(|ty| !matches!(ty.kind(), TypeKind::None)));
        Attribute::make(buffer.py(), context, |context| {
            lib::Attribute::opaque(lib::StringAttr::new(context, dialect_namespace), body, &[], ty)
        })
    }

    #[getter]
    fn dialect_namespace<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyString>> {
        parts!(base, Kind::Opaque { text, .. } = slf);
        PyString::from_bytes(slf.py(), text.dialect.as_bytes())
    }

    #[getter]
    fn data<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyBytes>> {
        parts!(base, Kind::Opaque { text, .. } = slf);
        Ok(PyBytes::new(slf.py(), text.body))
    }
}
