//! `get_unchecked` of the shaped types. In MLIR it skips the checks and so needs no location. Here
//! `get` needs none either, and the two are the same.

use pyo3::prelude::*;

use super::*;
use crate::attributes::Attribute;

#[pymethods]
impl VectorType {
    #[staticmethod]
    #[pyo3(signature = (shape, element_type, *, scalable=None, scalable_dims=None, context=None))]
    fn get_unchecked<'py>(
        shape: Object<'py>,
        element_type: &Type,
        scalable: Option<Object<'py>>,
        scalable_dims: Option<Object<'py>>,
        context: Option<&Context>,
    ) -> PyResult<Object<'py>> {
        Self::get(shape, element_type.of(context)?, scalable, scalable_dims, None)
    }
}

#[pymethods]
impl RankedTensorType {
    #[staticmethod]
    #[pyo3(signature = (shape, element_type, encoding=None, context=None))]
    fn get_unchecked<'py>(
        shape: Object<'py>,
        element_type: &Type,
        encoding: Option<&Attribute>,
        context: Option<&Context>,
    ) -> PyResult<Object<'py>> {
        Self::get(shape, element_type.of(context)?, encoding, None)
    }
}

#[pymethods]
impl UnrankedTensorType {
    #[staticmethod]
    #[pyo3(signature = (element_type, context=None))]
    fn get_unchecked<'py>(
        py: Python<'py>,
        element_type: &Type,
        context: Option<&Context>,
    ) -> PyResult<Object<'py>> {
        Self::get(py, element_type.of(context)?, None)
    }
}

#[pymethods]
impl MemRefType {
    #[staticmethod]
    #[pyo3(signature = (shape, element_type, layout=None, memory_space=None, context=None))]
    fn get_unchecked<'py>(
        shape: Object<'py>,
        element_type: &Type,
        layout: Option<&Attribute>,
        memory_space: Option<&Attribute>,
        context: Option<&Context>,
    ) -> PyResult<Object<'py>> {
        Self::get(shape, element_type.of(context)?, layout, memory_space, None)
    }
}

#[pymethods]
impl UnrankedMemRefType {
    #[staticmethod]
    #[pyo3(signature = (element_type, memory_space, context=None))]
    fn get_unchecked<'py>(
        py: Python<'py>,
        element_type: &Type,
        memory_space: Option<&Attribute>,
        context: Option<&Context>,
    ) -> PyResult<Object<'py>> {
        Self::get(py, element_type.of(context)?, memory_space, None)
    }
}
