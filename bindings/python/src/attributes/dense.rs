//! Dense arrays and dense elements.

use dialect_registry::{self as lib, AttributeKind as Kind};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyList, PyTuple};

use super::buffer::{Items, with_bytes};
use super::containers::elements_of;
use super::numbers::Numbers;
use super::*;
use crate::context::defaults;
use crate::error::Raise;
use crate::objects::{each, for_each, position};
use crate::uniqued::parts;

macro_rules! dense_arrays {
    ($($class:ident: |$context:ident| $element:expr, |$item:ident, $ty:ident| $bytes:expr;)*) => {$(
        #[pymethods]
        impl $class {
            #[staticmethod]
            #[pyo3(signature = (values, context=None))]
            fn get<'py>(values: Object<'py>, context: Option<Py<Context>>) -> PyResult<Object<'py>> {
                let (context, mut bytes) = (defaults::context(values.py(), context)?, Vec::new());
                let $context = context.get().raw();
                let $ty = $element;
                for_each(&values, #[inline(always)] |$item| Ok(bytes.extend_from_slice(&$bytes)))?;
                Attribute::made(values.py(), &context, lib::Attribute::dense_array($ty, &bytes))
            }
        }
    )*};
}

/// An item as an element of the signless type `$ty`, which holds every `$signed` and more.
macro_rules! integer {
    ($item:ident, $ty:ident, $signed:ty) => {
        match $item.extract::<$signed>() {
            Ok(value) => value,
            Err(_) => fitting(&$item, $ty)? as $signed,
        }
    };
}

dense_arrays! {
    DenseBoolArrayAttr: |context| lib::Type::i1(context), |item, ty| [u8::from(item.is_truthy()?)];
    DenseI8ArrayAttr: |context| signless(context, 8)?, |item, ty| integer!(item, ty, i8).to_le_bytes();
    DenseI16ArrayAttr: |context| signless(context, 16)?, |item, ty| integer!(item, ty, i16).to_le_bytes();
    DenseI32ArrayAttr: |context| signless(context, 32)?, |item, ty| integer!(item, ty, i32).to_le_bytes();
    DenseI64ArrayAttr: |context| signless(context, 64)?, |item, ty| integer!(item, ty, i64).to_le_bytes();
    DenseF32ArrayAttr: |context| lib::Type::f32(context), |item, ty| item.extract::<f32>()?.to_le_bytes();
    DenseF64ArrayAttr: |context| lib::Type::f64(context), |item, ty| item.extract::<f64>()?.to_le_bytes();
}

fn signless(context: &lib::Context, width: u32) -> PyResult<lib::Type<'_>> {
    lib::Type::integer(context, width).or_value_error()
}

/// An integer that `ty` holds.
#[cold]
fn fitting(item: &Object<'_>, ty: lib::Type<'_>) -> PyResult<i128> {
    let value = item.extract()?;
    ty.check_integer(value).map(|()| value).or_value_error()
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
        Numbers::new(array.element_type(), array.bytes())?.get(slf.py(), index)
    }

    fn __iter__<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyIterator>> {
        parts!(base, Kind::DenseArray(array) = slf);
        Numbers::new(array.element_type(), array.bytes())?.all(slf.py())
    }

    fn __add__<'py>(slf: &Bound<'py, Self>, more: Object<'py>) -> PyResult<Object<'py>> {
        let all = slf.try_iter()?.chain(more.try_iter()?).collect::<PyResult<Vec<_>>>()?;
        slf.get_type().call_method1("get", (all, &Self::base(slf).context))
    }
}

/// The element type of `ty`, which must have a static shape.
fn static_element(ty: lib::Type<'_>) -> PyResult<lib::Type<'_>> {
    let shaped = ty.as_shaped().filter(|shaped| shaped.static_shape().is_some());
    shaped.map(|shaped| shaped.element).ok_or_else(|| {
        PyValueError::new_err(format!(
            "Expected a static ShapedType for the shaped_type parameter: Type({ty})"
        ))
    })
}

/// Whether `value` is a number of another type than `element`.
fn is_other_number(value: lib::Attribute<'_>, element: lib::Type<'_>) -> bool {
    matches!(value.kind(), Kind::Integer { ty, .. } | Kind::Float { ty, .. } if ty != element)
}

impl DenseElementsAttr {
    fn from_attributes<'py>(
        list: &Object<'py>,
        ty: Option<&Type>,
        context: &Py<Context>,
    ) -> PyResult<Object<'py>> {
        let values = elements_of(context, list)?;
        let element = match (values.first(), ty) {
            (Some(_), Some(ty)) => Some(static_element(ty.of(Some(context.get()))?.raw)?),
            (first, _) => first.and_then(|first| first.ty()),
        };
        let element = element
            .ok_or_else(|| PyValueError::new_err("Attributes list must be non-empty and typed."))?;
        if let Some(value) = values.iter().find(|&&value| is_other_number(value, element)) {
            return Err(PyValueError::new_err(format!(
                "All attributes must be of the same type and match the type parameter: expected \
                 '{element}', but got {value}"
            )));
        }
        let ty = ty.map_or_else(
            || lib::Type::tensor(&[values.len() as i64], element),
            |given| Ok(given.raw),
        );
        Attribute::made(list.py(), context, ty.and_then(|ty| lib::Attribute::dense(ty, &values)))
    }

    fn number<'py>(slf: &Bound<'py, Self>, index: isize) -> PyResult<Object<'py>> {
        parts!(base, Kind::Dense(dense) = slf);
        let index =
            position(index, dense.len() as usize, "attempt to access out of bounds element")?;
        Numbers::without_bools(dense.element_type(), dense.bytes())?
            .get(slf.py(), if dense.is_splat() { 0 } else { index })
    }

    fn numbers<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyIterator>> {
        parts!(base, Kind::Dense(dense) = slf);
        let (py, numbers) =
            (slf.py(), Numbers::without_bools(dense.element_type(), dense.bytes())?);
        match dense.is_splat() {
            true => py
                .import("itertools")?
                .call_method1("repeat", (numbers.get(py, 0)?, dense.len()))?
                .try_iter(),
            false => numbers.all(py),
        }
    }
}

#[pymethods]
impl DenseElementsAttr {
    /// Copies a buffer, or takes a list of attributes. With a buffer, `type` is the whole type or
    /// the element's. With a list it is the whole, and may come second.
    #[staticmethod]
    #[pyo3(
        signature = (array, signless=None, r#type=None, shape=None, context=None),
        text_signature = "(array, signless=True, type=None, shape=None, context=None)"
    )]
    fn get<'py>(
        array: Object<'py>,
        signless: Option<Object<'py>>,
        r#type: Option<Object<'py>>,
        shape: Option<Object<'py>>,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'py>> {
        let py = array.py();
        let is_list = array.is_instance_of::<PyList>() || array.is_instance_of::<PyTuple>();
        // With a list the arguments are `(attrs, type, context)`.
        let (ty, context) = match r#type {
            Some(third) if is_list && third.is_instance_of::<Context>() => {
                (None, Some(third.extract()?))
            }
            ty => (ty, context),
        };
        let second = signless.as_ref().filter(|it| is_list && it.is_instance_of::<Type>());
        let ty = ty.as_ref().or(second).map(|ty| ty.cast::<Type>()).transpose()?.map(Bound::get);
        let context = defaults::context(py, context)?;
        if is_list {
            return Self::from_attributes(&array, ty, &context);
        }
        let signless = signless.as_ref().map_or(Ok(true), |flag| flag.extract())?;
        let (view, items) = Items::of(&array)?;
        items.check_byte_order()?;
        let ty = ty.map(|given| given.raw).or_else(|| items.element(context.get().raw(), signless));
        let ty = ty.ok_or_else(|| items.unknown())?;
        let ty = match (ty.as_shaped(), shape) {
            (Some(_), None) => Ok(ty),
            (Some(_), Some(_)) => {
                return Err(PyValueError::new_err("give a shaped type or a shape, not both"));
            }
            (None, shape) => {
                let shape = shape.map_or_else(|| view.getattr("shape"), Ok)?;
                lib::Type::tensor(&each(&shape, |size| size.extract())?, ty)
            }
        };
        let made = match ty {
            Ok(ty) => with_bytes(&view, |bytes| items.to_attribute(ty, bytes))??,
            Err(error) => Err(error),
        };
        Attribute::made(py, &context, made)
    }

    #[staticmethod]
    fn get_splat<'py>(
        py: Python<'py>,
        shaped_type: &Type,
        element_attr: &Attribute,
    ) -> PyResult<Object<'py>> {
        let (ty, value) = (shaped_type.raw, element_attr.raw);
        shaped_type.context.get().check(value.context(), "attribute")?;
        if is_other_number(value, static_element(ty)?) {
            return Err(PyValueError::new_err(format!(
                "Shaped element type and attribute type must be equal: shaped=Type({ty}), \
                 element=Attribute({value})"
            )));
        }
        Attribute::made(py, &shaped_type.context, lib::Attribute::dense(ty, &[value]))
    }

    #[getter]
    fn is_splat(slf: &Bound<'_, Self>) -> PyResult<bool> {
        parts!(base, Kind::Dense(dense) = slf);
        Ok(dense.is_splat())
    }

    fn get_splat_value<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        parts!(base, Kind::Dense(dense) = slf);
        let value = dense.get(0).filter(|_| dense.is_splat());
        let value = value.ok_or_else(|| {
            PyValueError::new_err("get_splat_value called on a non-splat attribute")
        })?;
        Attribute::wrap(slf.py(), &base.context, value)
    }

    fn __len__(slf: &Bound<'_, Self>) -> PyResult<usize> {
        parts!(base, Kind::Dense(dense) = slf);
        Ok(dense.len() as usize)
    }
}

macro_rules! sequences {
    ($($class:ident),*) => {$(
        #[pymethods]
        impl $class {
            fn __getitem__<'py>(slf: &Bound<'py, Self>, index: isize) -> PyResult<Object<'py>> {
                DenseElementsAttr::number(slf.as_super(), index)
            }

            fn __iter__<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyIterator>> {
                DenseElementsAttr::numbers(slf.as_super())
            }
        }
    )*};
}

sequences!(DenseIntElementsAttr, DenseFPElementsAttr);
