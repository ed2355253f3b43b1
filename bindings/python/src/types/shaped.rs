//! Vectors, tensors and memrefs. Their constructors take MLIR's `loc`, and have no use for it.

use dialect_registry::{self as lib, DYNAMIC, TypeKind as Kind};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::*;
use crate::affine::AffineMap;
use crate::attributes::Attribute;
use crate::error::Raise;
use crate::location::Location;
use crate::objects::{WrongValueError, each, for_each, position};
use crate::uniqued::parts;

fn dimensions(shape: &Object<'_>) -> PyResult<SmallVec<[i64; 4]>> {
    each(shape, |size| size.extract())
}

fn optional<'py>(
    py: Python<'py>,
    ty: &Type,
    raw: Option<lib::Attribute<'static>>,
) -> PyResult<Option<Object<'py>>> {
    raw.map(|raw| Attribute::wrap(py, &ty.context, raw)).transpose()
}

#[pymethods]
impl ShapedType {
    #[getter]
    fn element_type<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        let base = Self::base(slf);
        Type::wrap(slf.py(), &base.context, base.raw.element_or_self())
    }

    #[getter]
    fn shape(slf: &Bound<'_, Self>) -> PyResult<Vec<i64>> {
        let shape =
            Self::base(slf).raw.as_shaped().and_then(|shaped| shaped.shape).map(<[i64]>::to_vec);
        shape.ok_or_else(|| {
            PyValueError::new_err("calling this method requires that the type has a rank.")
        })
    }

    #[getter]
    fn has_rank(slf: &Bound<'_, Self>) -> bool {
        Self::shape(slf).is_ok()
    }

    #[getter]
    fn rank(slf: &Bound<'_, Self>) -> PyResult<usize> {
        Ok(Self::shape(slf)?.len())
    }

    #[getter]
    fn has_static_shape(slf: &Bound<'_, Self>) -> bool {
        Self::base(slf).raw.as_shaped().and_then(lib::ir::Shaped::static_shape).is_some()
    }

    fn get_dim_size(slf: &Bound<'_, Self>, dim: isize) -> PyResult<i64> {
        let shape = Self::shape(slf)?;
        Ok(shape[position(dim, shape.len(), "dimension out of range")?])
    }

    fn is_dynamic_dim(slf: &Bound<'_, Self>, dim: isize) -> PyResult<bool> {
        Ok(Self::get_dim_size(slf, dim)? == DYNAMIC)
    }

    fn is_static_dim(slf: &Bound<'_, Self>, dim: isize) -> PyResult<bool> {
        Ok(Self::get_dim_size(slf, dim)? != DYNAMIC)
    }

    #[staticmethod]
    fn is_static_size(dim_size: i64) -> bool {
        dim_size != DYNAMIC
    }

    #[staticmethod]
    fn is_static_stride_or_offset(dim_size: i64) -> bool {
        dim_size != DYNAMIC
    }

    #[staticmethod]
    fn is_dynamic_size(dim_size: i64) -> bool {
        dim_size == DYNAMIC
    }

    #[staticmethod]
    fn is_dynamic_stride_or_offset(dim_size: i64) -> bool {
        dim_size == DYNAMIC
    }

    #[staticmethod]
    fn get_dynamic_size() -> i64 {
        DYNAMIC
    }

    #[staticmethod]
    fn get_dynamic_stride_or_offset() -> i64 {
        DYNAMIC
    }
}

#[pymethods]
impl VectorType {
    #[staticmethod]
    #[pyo3(signature = (shape, element_type, *, scalable=None, scalable_dims=None, loc=None))]
    pub(super) fn get<'py>(
        shape: Object<'py>,
        element_type: &Type,
        scalable: Option<Object<'py>>,
        scalable_dims: Option<Object<'py>>,
        #[allow(unused_variables)] loc: Option<&Location>,
    ) -> PyResult<Object<'py>> {
        let sizes = dimensions(&shape)?;
        let mut flags: SmallVec<[bool; 4]> = smallvec![false; sizes.len()];
        match (scalable, scalable_dims) {
            (Some(_), Some(_)) => {
                return Err(PyValueError::new_err(
                    "'scalable' and 'scalable_dims' kwargs are mutually exclusive.",
                ));
            }
            (Some(scalable), None) => flags = each(&scalable, |flag| flag.is_truthy())?,
            (None, Some(dims)) => for_each(&dims, |dim| {
                let flag = flags.get_mut(dim.extract::<usize>()?);
                flag.map(|flag| *flag = true)
                    .ok_or_else(|| PyValueError::new_err("Scalable dimension index out of bounds."))
            })?,
            (None, None) => {}
        }
        if flags.len() != sizes.len() {
            return Err(PyValueError::new_err("Expected len(scalable) == len(shape)."));
        }
        Type::made(
            shape.py(),
            &element_type.context,
            lib::Type::scalable_vector(&sizes, &flags, element_type.raw),
        )
    }

    #[getter]
    fn scalable(slf: &Bound<'_, Self>) -> PyResult<bool> {
        Ok(Self::scalable_dims(slf)?.contains(&true))
    }

    #[getter]
    fn scalable_dims(slf: &Bound<'_, Self>) -> PyResult<Vec<bool>> {
        parts!(base, Kind::Vector { shape, scalable, .. } = slf);
        Ok((0..shape.len()).map(|dim| scalable.get(dim) == Some(&true)).collect())
    }
}

#[pymethods]
impl RankedTensorType {
    #[staticmethod]
    #[pyo3(signature = (shape, element_type, encoding=None, loc=None))]
    pub(super) fn get<'py>(
        shape: Object<'py>,
        element_type: &Type,
        encoding: Option<&Attribute>,
        #[allow(unused_variables)] loc: Option<&Location>,
    ) -> PyResult<Object<'py>> {
        let raw = lib::Type::tensor_with(
            &dimensions(&shape)?,
            element_type.raw,
            encoding.map(|given| given.raw),
        );
        Type::made(shape.py(), &element_type.context, raw)
    }

    #[getter]
    fn encoding<'py>(slf: &Bound<'py, Self>) -> PyResult<Option<Object<'py>>> {
        parts!(base, Kind::Tensor { encoding, .. } = slf);
        optional(slf.py(), base, encoding)
    }
}

#[pymethods]
impl UnrankedTensorType {
    #[staticmethod]
    #[pyo3(signature = (element_type, loc=None))]
    pub(super) fn get<'py>(
        py: Python<'py>,
        element_type: &Type,
        #[allow(unused_variables)] loc: Option<&Location>,
    ) -> PyResult<Object<'py>> {
        Type::made(py, &element_type.context, lib::Type::unranked_tensor(element_type.raw))
    }
}

#[pymethods]
impl MemRefType {
    #[staticmethod]
    #[pyo3(signature = (shape, element_type, layout=None, memory_space=None, loc=None))]
    pub(super) fn get<'py>(
        shape: Object<'py>,
        element_type: &Type,
        layout: Option<&Attribute>,
        memory_space: Option<&Attribute>,
        #[allow(unused_variables)] loc: Option<&Location>,
    ) -> PyResult<Object<'py>> {
        let (layout, memory_space) =
            (layout.map(|given| given.raw), memory_space.map(|given| given.raw));
        let raw =
            lib::Type::memref_with(&dimensions(&shape)?, element_type.raw, layout, memory_space);
        Type::made(shape.py(), &element_type.context, raw)
    }

    /// Its layout, which by default is the identity map.
    #[getter]
    fn layout<'py>(slf: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        parts!(base, Kind::MemRef { shape, layout, .. } = slf);
        let identity = || lib::Attribute::identity_map(base.raw.context(), shape.len() as u32);
        Attribute::wrap(slf.py(), &base.context, layout.map_or_else(identity, Ok).or_value_error()?)
    }

    /// Its layout as a map, in which each unknown stride or offset is a symbol.
    #[getter]
    fn affine_map(slf: &Bound<'_, Self>) -> PyResult<AffineMap> {
        let base = Self::base(slf);
        AffineMap::made(base.context.clone_ref(slf.py()), base.raw.layout_map())
    }

    fn get_strides_and_offset(slf: &Bound<'_, Self>) -> PyResult<(Vec<i64>, i64)> {
        let ty = Self::base(slf).raw;
        ty.strides_and_offset().ok_or_else(|| {
            WrongValueError::new_err(format!(
                "Failed to extract strides and offset from memref: '{ty}' is not strided"
            ))
        })
    }

    #[getter]
    fn memory_space<'py>(slf: &Bound<'py, Self>) -> PyResult<Option<Object<'py>>> {
        parts!(base, Kind::MemRef { memory_space, .. } = slf);
        optional(slf.py(), base, memory_space)
    }
}

#[pymethods]
impl UnrankedMemRefType {
    #[staticmethod]
    #[pyo3(signature = (element_type, memory_space, loc=None))]
    pub(super) fn get<'py>(
        py: Python<'py>,
        element_type: &Type,
        memory_space: Option<&Attribute>,
        #[allow(unused_variables)] loc: Option<&Location>,
    ) -> PyResult<Object<'py>> {
        let raw = lib::Type::unranked_memref(element_type.raw, memory_space.map(|given| given.raw));
        Type::made(py, &element_type.context, raw)
    }

    #[getter]
    fn memory_space<'py>(slf: &Bound<'py, Self>) -> PyResult<Option<Object<'py>>> {
        parts!(base, Kind::UnrankedMemRef { memory_space, .. } = slf);
        optional(slf.py(), base, memory_space)
    }
}
