//! Dense arrays and dense elements, and their exchange with buffers such as NumPy's.

use dialect_registry::{self as lib, AttributeKind as Kind, FloatFormat, Signedness, TypeKind};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyIterator, PyList, PyMemoryView};

use super::scalar::number;
use super::*;
use crate::context::defaults;
use crate::objects::{each, for_each, list_of, position};
use crate::uniqued::{parts, wrong_class};

macro_rules! dense_arrays {
    ($($class:ident: |$context:ident| $element:expr, |$item:ident| $bytes:expr;)*) => {$(
        #[pymethods]
        impl $class {
            #[staticmethod]
            #[pyo3(signature = (values, context=None))]
            fn get<'py>(values: Object<'py>, context: Option<Py<Context>>) -> PyResult<Object<'py>> {
                let mut bytes = Vec::new();
                for_each(&values, |$item| Ok(bytes.extend($bytes)))?;
                Attribute::make(values.py(), context, |$context| lib::Attribute::dense_array($element, &bytes))
            }
        }
    )*};
}

dense_arrays! {
    DenseBoolArrayAttr: |context| lib::Type::integer(context, 1)?, |item| [u8::from(item.is_truthy()?)];
    DenseI8ArrayAttr: |context| lib::Type::integer(context, 8)?, |item| item.extract::<i8>()?.to_le_bytes();
    DenseI16ArrayAttr: |context| lib::Type::integer(context, 16)?, |item| item.extract::<i16>()?.to_le_bytes();
    DenseI32ArrayAttr: |context| lib::Type::integer(context, 32)?, |item| item.extract::<i32>()?.to_le_bytes();
    DenseI64ArrayAttr: |context| lib::Type::integer(context, 64)?, |item| item.extract::<i64>()?.to_le_bytes();
    DenseF32ArrayAttr: |context| lib::Type::f32(context), |item| item.extract::<f32>()?.to_le_bytes();
    DenseF64ArrayAttr: |context| lib::Type::f64(context), |item| item.extract::<f64>()?.to_le_bytes();
}

#[pymethods]
impl _DenseArrayAttr {
    fn __len__(slf: &Bound<'_, Self>) -> PyResult<usize> {
        parts!(base, Kind::DenseArray(array) = slf);
        Ok(array.len())
    }

    fn __getitem__<'py>(slf: &Bound<'py, Self>, index: isize) -> PyResult<Object<'py>> {
        parts!(base, Kind::DenseArray(array) = slf);
        let index = position(index, array.len(), "DenseArray index out of range")?;
        number(slf.py(), array.get(index).ok_or_else(wrong_class)?)
    }

    fn __iter__<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyIterator>> {
        list_of(slf.py(), 0..Self::__len__(slf)?, |index| Self::__getitem__(slf, index as isize))?.try_iter()
    }

    fn __add__<'py>(slf: &Bound<'py, Self>, more: Object<'py>) -> PyResult<Object<'py>> {
        let all = slf.try_iter()?.chain(more.try_iter()?).collect::<PyResult<Vec<_>>>()?;
        slf.get_type().call_method1("get", (all, &Self::base(slf).context))
    }
}

/// The element type for a buffer whose items have this `struct` format and size.
fn element_for(context: &'static lib::Context, format: &str, size: u32, signless: bool) -> Option<lib::Type<'static>> {
    let integer = |sign| lib::Type::integer_with(context, size * 8, if signless { Signedness::Signless } else { sign });
    match format.trim_start_matches(['@', '=', '<']) {
        "?" => Some(lib::Type::i1(context)),
        "b" | "h" | "i" | "l" | "q" => integer(Signedness::Signed).ok(),
        "B" | "H" | "I" | "L" | "Q" => integer(Signedness::Unsigned).ok(),
        "e" => Some(lib::Type::float(context, FloatFormat::F16)),
        "f" => Some(lib::Type::f32(context)),
        "d" => Some(lib::Type::f64(context)),
        "Zf" => lib::Type::complex(lib::Type::f32(context)).ok(),
        "Zd" => lib::Type::complex(lib::Type::f64(context)).ok(),
        _ => None,
    }
}

/// NumPy's name for an element type.
fn dtype_of(element: lib::Type<'_>) -> Option<String> {
    let kind = match element.kind() {
        _ if element.is_i1() => "b",
        TypeKind::Integer { width: 8 | 16 | 32 | 64, signedness: Signedness::Unsigned } => "u",
        TypeKind::Integer { width: 8 | 16 | 32 | 64, .. } | TypeKind::Index => "i",
        TypeKind::Float(FloatFormat::F16 | FloatFormat::F32 | FloatFormat::F64) => "f",
        TypeKind::Complex(part) if matches!(part.float_format()?, FloatFormat::F32 | FloatFormat::F64) => "c",
        _ => return None,
    };
    Some(format!("<{kind}{}", element.storage_size()?))
}

impl DenseElementsAttr {
    fn from_attributes<'py>(list: &Object<'py>, ty: Option<&Type>, context: &Py<Context>) -> PyResult<Object<'py>> {
        let elements = each(list, |element| Attribute::in_context(context, &element))?;
        let element = elements.first().and_then(|first| first.ty());
        let element = element.ok_or_else(|| PyValueError::new_err("Attributes list must be non-empty and typed."))?;
        let ty = ty.map_or_else(|| lib::Type::tensor(&[elements.len() as i64], element), |given| Ok(given.raw));
        Attribute::made(list.py(), context, ty.and_then(|ty| lib::Attribute::dense(ty, &elements)))
    }

    fn element<'py>(slf: &Bound<'py, Self>, index: isize) -> PyResult<lib::Attribute<'static>> {
        parts!(base, Kind::Dense(dense) = slf);
        let index = position(index, dense.len() as usize, "attempt to access out of bounds element")?;
        dense.get(index as u64).ok_or_else(wrong_class)
    }
}

#[pymethods]
impl DenseElementsAttr {
    /// Copies a buffer, or takes a list of attributes. `type` is the whole type or the element's.
    #[staticmethod]
    #[pyo3(signature = (array, signless=true, r#type=None, shape=None, context=None))]
    fn get<'py>(
        array: Object<'py>,
        signless: bool,
        r#type: Option<&Type>,
        shape: Option<Object<'py>>,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'py>> {
        let (py, context) = (array.py(), defaults::context(array.py(), context)?);
        if array.is_instance_of::<PyList>() {
            return Self::from_attributes(&array, r#type, &context);
        }
        let view = PyMemoryView::from(&array)?;
        let format: String = view.getattr("format")?.extract()?;
        let own = element_for(context.get().raw(), &format, view.getattr("itemsize")?.extract()?, signless);
        let given = r#type.map(|given| given.raw).filter(|_| !format.starts_with(['>', '!']));
        let ty = given.or(own).ok_or_else(|| {
            PyValueError::new_err(format!("unimplemented array format conversion from format: {format}"))
        })?;
        let ty = match (ty.as_shaped(), shape) {
            (Some(_), None) => Ok(ty),
            (Some(_), Some(_)) => return Err(PyValueError::new_err("give a shaped type or a shape, not both")),
            (None, shape) => {
                let shape = shape.map_or_else(|| view.getattr("shape"), Ok)?;
                lib::Type::tensor(&each(&shape, |size| size.extract())?, ty)
            }
        };
        let bytes = view.call_method0("tobytes")?.cast_into::<PyBytes>()?;
        // MLIR's users give `i1` as packed bits, unless the buffer has an item for each element.
        let is_itemized = |ty: lib::Type<'_>| {
            let shape = ty.as_shaped().and_then(|shaped| shaped.shape).unwrap_or_default();
            let count = shape.iter().try_fold(1_i64, |count, &size| count.checked_mul(size));
            format == "?" || count == Some(bytes.as_bytes().len() as i64)
        };
        let make = |ty| match is_itemized(ty) {
            true => lib::Attribute::dense_from_bytes(ty, bytes.as_bytes()),
            false => lib::Attribute::dense_from_packed_bytes(ty, bytes.as_bytes()),
        };
        Attribute::made(py, &context, ty.and_then(make))
    }

    #[staticmethod]
    fn get_splat<'py>(py: Python<'py>, shaped_type: &Type, element_attr: &Attribute) -> PyResult<Object<'py>> {
        Attribute::made(py, &shaped_type.context, lib::Attribute::dense(shaped_type.raw, &[element_attr.raw]))
    }

    #[getter]
    fn is_splat(slf: &Bound<'_, Self>) -> PyResult<bool> {
        parts!(base, Kind::Dense(dense) = slf);
        Ok(dense.is_splat())
    }

    fn get_splat_value<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        if !Self::is_splat(slf)? {
            return Err(PyValueError::new_err("get_splat_value called on a non-splat attribute"));
        }
        Attribute::wrap(slf.py(), &Self::base(slf).context, Self::element(slf, 0)?)
    }

    fn __len__(slf: &Bound<'_, Self>) -> PyResult<usize> {
        parts!(base, Kind::Dense(dense) = slf);
        Ok(dense.len() as usize)
    }

    /// What `numpy.array(attribute)` calls.
    #[pyo3(signature = (dtype=None, copy=None))]
    fn __array__<'py>(slf: &Bound<'py, Self>, dtype: Option<Object<'py>>, copy: Option<bool>) -> PyResult<Object<'py>> {
        parts!(base, Kind::Dense(dense) = slf);
        let (py, element) = (slf.py(), dense.element_type());
        let own = dtype_of(element).ok_or_else(|| PyTypeError::new_err(format!("NumPy has no type for {element}")))?;
        let (numpy, shape) = (py.import("numpy")?, dense.ty().as_shaped().and_then(|shaped| shaped.shape));
        let stored = numpy.call_method1("frombuffer", (PyBytes::new(py, dense.bytes()), own))?;
        let whole = numpy.call_method1("broadcast_to", (stored, dense.len()))?.call_method1("reshape", (shape,))?;
        numpy.call_method1(if copy == Some(true) { "array" } else { "asarray" }, (whole, dtype))
    }
}

#[pymethods]
impl DenseIntElementsAttr {
    fn __getitem__<'py>(slf: &Bound<'py, Self>, index: isize) -> PyResult<Object<'py>> {
        number(slf.py(), DenseElementsAttr::element(slf.as_super(), index)?)
    }
}

#[pymethods]
impl DenseFPElementsAttr {
    fn __getitem__<'py>(slf: &Bound<'py, Self>, index: isize) -> PyResult<Object<'py>> {
        number(slf.py(), DenseElementsAttr::element(slf.as_super(), index)?)
    }
}
