//! Dense elements whose bytes are in a named resource.

use dialect_registry::ir::{Blob, Resource};
use dialect_registry::{self as lib, AttributeKind as Kind};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::buffer::{Items, with_bytes};
use super::export::to_numpy;
use super::*;
use crate::error::Raise;
use crate::uniqued::parts;

/// How many bytes the elements of `ty` take, unless that is unknown or they may be packed.
fn size_of_elements(ty: lib::Type<'_>) -> Option<u64> {
    let element = ty.element_or_self();
    let size = element.storage_size().filter(|_| element.bit_width().is_none_or(|it| it >= 8))?;
    Some(ty.as_shaped()?.element_count()?.saturating_mul(size as u64))
}

#[pymethods]
impl DenseResourceElementsAttr {
    /// Copies the bytes of a buffer into a new resource. Nothing changes one, so `is_mutable` has
    /// no effect.
    #[staticmethod]
    #[pyo3(signature = (array, name, r#type, alignment=None, is_mutable=false, context=None))]
    fn get_from_buffer<'py>(
        array: &Object<'py>,
        name: &str,
        r#type: &Type,
        alignment: Option<u32>,
        #[allow(unused_variables)] is_mutable: bool,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'py>> {
        let (ty, context) = (r#type.raw, context.as_ref().unwrap_or(&r#type.context));
        context.get().check(ty.context(), "type")?;
        if ty.as_shaped().is_none() {
            return Err(PyValueError::new_err(format!(
                "Constructing a DenseResourceElementsAttr requires a ShapedType, not '{ty}'"
            )));
        }
        let (view, items) = Items::of(array)?;
        items.check_byte_order()?;
        let bytes = with_bytes(&view, <[u8]>::to_vec)?;
        if let Some(needed) = size_of_elements(ty).filter(|&needed| needed > bytes.len() as u64) {
            let message =
                format!("'{ty}' needs {needed} bytes, but the buffer has {}", bytes.len());
            return Err(PyValueError::new_err(message));
        }
        let alignment = alignment.unwrap_or(1 << items.size.max(1).trailing_zeros().min(12));
        let resource = Resource::new(ty.context(), name);
        resource.set_blob(Blob { alignment, bytes }).or_value_error()?;
        Attribute::made(array.py(), context, lib::Attribute::dense_resource(ty, resource))
    }

    /// What `numpy.array(attribute)` calls.
    #[pyo3(signature = (dtype=None, copy=None))]
    fn __array__<'py>(
        slf: &Bound<'py, Self>,
        dtype: Option<Object<'py>>,
        copy: Option<bool>,
    ) -> PyResult<Object<'py>> {
        parts!(base, Kind::DenseResource { ty, resource } = slf);
        let count = ty.as_shaped().and_then(|shaped| shaped.element_count());
        let size = count.zip(ty.element_or_self().storage_size());
        let size = size.and_then(|(count, size)| usize::try_from(count).ok()?.checked_mul(size));
        let bytes = size.and_then(|size| resource.blob()?.bytes.get(..size)).ok_or_else(|| {
            PyValueError::new_err(format!("{resource:?} does not hold the elements of '{ty}'"))
        })?;
        to_numpy(slf.py(), &base.context, ty, bytes, dtype, copy)
    }
}
