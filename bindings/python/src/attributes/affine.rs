//! Affine maps and their expressions.

use dialect_registry as lib;
use dialect_registry::ir::AffineOp;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::{AffineMapAttr, Attribute};
use crate::Context;
use crate::context::defaults;
use crate::error::Raise;
use crate::objects::{Object, each, hash_of, holds_context, list_of};
use crate::uniqued::wrong_class;

/// A sum, product or quotient of dimensions, symbols and constants.
#[pyclass(frozen, module = "dialect_registry.ir")]
pub(crate) struct AffineExpr {
    #[pyo3(get)]
    context: Py<Context>,
    raw: lib::AffineExpr<'static>,
}
holds_context!(AffineExpr, |this| &this.context);

impl AffineExpr {
    fn leaf<T>(
        py: Python<'_>,
        context: Option<Py<Context>>,
        make: fn(&'static lib::Context, T) -> lib::AffineExpr<'static>,
        value: T,
    ) -> PyResult<Self> {
        let context = defaults::context(py, context)?;
        Ok(AffineExpr { raw: make(context.get().raw(), value), context })
    }

    /// An expression of `context`, or an integer as one.
    fn operand(context: &Py<Context>, object: &Object<'_>) -> PyResult<lib::AffineExpr<'static>> {
        match object.cast::<Self>() {
            Ok(given) => context
                .get()
                .check(given.get().raw.context(), "expression")
                .map(|()| given.get().raw),
            Err(_) => Ok(lib::AffineExpr::constant(context.get().raw(), object.extract()?)),
        }
    }

    fn combine(
        &self,
        other: &Object<'_>,
        make: impl FnOnce(
            lib::AffineExpr<'static>,
            lib::AffineExpr<'static>,
        ) -> lib::Result<lib::AffineExpr<'static>>,
    ) -> PyResult<Self> {
        let raw = make(self.raw, Self::operand(&self.context, other)?).or_value_error()?;
        Ok(AffineExpr { context: self.context.clone_ref(other.py()), raw })
    }

    fn binary(&self, op: AffineOp, other: &Object<'_>) -> PyResult<Self> {
        self.combine(other, |left, right| lib::AffineExpr::binary(op, left, right))
    }
}

#[pymethods]
impl AffineExpr {
    #[staticmethod]
    #[pyo3(signature = (position, context=None))]
    fn get_dim(py: Python<'_>, position: u32, context: Option<Py<Context>>) -> PyResult<Self> {
        Self::leaf(py, context, lib::AffineExpr::dim, position)
    }

    #[staticmethod]
    #[pyo3(signature = (position, context=None))]
    fn get_symbol(py: Python<'_>, position: u32, context: Option<Py<Context>>) -> PyResult<Self> {
        Self::leaf(py, context, lib::AffineExpr::symbol, position)
    }

    #[staticmethod]
    #[pyo3(signature = (value, context=None))]
    fn get_constant(py: Python<'_>, value: i64, context: Option<Py<Context>>) -> PyResult<Self> {
        Self::leaf(py, context, lib::AffineExpr::constant, value)
    }

    #[staticmethod]
    fn get_floor_div(lhs: &Self, rhs: &Object<'_>) -> PyResult<Self> {
        lhs.binary(AffineOp::FloorDiv, rhs)
    }

    #[staticmethod]
    fn get_ceil_div(lhs: &Self, rhs: &Object<'_>) -> PyResult<Self> {
        lhs.binary(AffineOp::CeilDiv, rhs)
    }

    fn __add__(&self, other: &Object<'_>) -> PyResult<Self> {
        self.binary(AffineOp::Add, other)
    }

    fn __radd__(&self, other: &Object<'_>) -> PyResult<Self> {
        self.binary(AffineOp::Add, other)
    }

    fn __sub__(&self, other: &Object<'_>) -> PyResult<Self> {
        self.combine(other, lib::AffineExpr::minus)
    }

    fn __rsub__(&self, other: &Object<'_>) -> PyResult<Self> {
        self.combine(other, |this, other| other.minus(this))
    }

    fn __mul__(&self, other: &Object<'_>) -> PyResult<Self> {
        self.binary(AffineOp::Mul, other)
    }

    fn __rmul__(&self, other: &Object<'_>) -> PyResult<Self> {
        self.binary(AffineOp::Mul, other)
    }

    fn __mod__(&self, other: &Object<'_>) -> PyResult<Self> {
        self.binary(AffineOp::Mod, other)
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.raw == other.raw
    }

    fn __hash__(&self) -> u64 {
        hash_of(self.raw)
    }

    fn __str__(&self) -> String {
        self.raw.to_string()
    }

    fn __repr__(&self) -> String {
        format!("AffineExpr({})", self.raw)
    }
}

/// A function from dimensions and symbols to a list of expressions.
#[pyclass(frozen, module = "dialect_registry.ir")]
pub(crate) struct AffineMap {
    #[pyo3(get)]
    context: Py<Context>,
    /// The attribute that holds it.
    raw: lib::Attribute<'static>,
}
holds_context!(AffineMap, |this| &this.context);

impl AffineMap {
    fn with(
        context: Py<Context>,
        dims: u32,
        symbols: u32,
        results: &[lib::AffineExpr<'static>],
    ) -> PyResult<Self> {
        let raw = lib::Attribute::affine_map(context.get().raw(), dims, symbols, results)
            .or_value_error()?;
        Ok(AffineMap { context, raw })
    }

    fn of_dims(
        py: Python<'_>,
        count: u32,
        dims: &[u32],
        context: Option<Py<Context>>,
    ) -> PyResult<Self> {
        let context = defaults::context(py, context)?;
        let results: Vec<_> =
            dims.iter().map(|&dim| lib::AffineExpr::dim(context.get().raw(), dim)).collect();
        Self::with(context, count, 0, &results)
    }

    fn parts(&self) -> PyResult<lib::AffineMap<'static>> {
        self.raw.as_affine_map().ok_or_else(wrong_class)
    }
}

#[pymethods]
impl AffineMap {
    #[staticmethod]
    #[pyo3(signature = (dim_count, symbol_count, exprs, context=None))]
    fn get(
        dim_count: u16,
        symbol_count: u16,
        exprs: &Object<'_>,
        context: Option<Py<Context>>,
    ) -> PyResult<Self> {
        let context = defaults::context(exprs.py(), context)?;
        let results = each(exprs, |expr| AffineExpr::operand(&context, &expr))?;
        Self::with(context, dim_count.into(), symbol_count.into(), &results)
    }

    #[staticmethod]
    #[pyo3(signature = (n_dims, context=None))]
    fn get_identity(py: Python<'_>, n_dims: u16, context: Option<Py<Context>>) -> PyResult<Self> {
        Self::get_minor_identity(py, n_dims, n_dims, context)
    }

    /// The map that keeps the last `n_results` dimensions.
    #[staticmethod]
    #[pyo3(signature = (n_dims, n_results, context=None))]
    fn get_minor_identity(
        py: Python<'_>,
        n_dims: u16,
        n_results: u16,
        context: Option<Py<Context>>,
    ) -> PyResult<Self> {
        let first = n_dims.checked_sub(n_results);
        let first =
            first.ok_or_else(|| PyValueError::new_err("n_results must be at most n_dims"))?;
        Self::of_dims(py, n_dims.into(), &Vec::from_iter((first..n_dims).map(u32::from)), context)
    }

    #[staticmethod]
    #[pyo3(signature = (context=None))]
    fn get_empty(py: Python<'_>, context: Option<Py<Context>>) -> PyResult<Self> {
        Self::of_dims(py, 0, &[], context)
    }

    #[staticmethod]
    #[pyo3(signature = (value, context=None))]
    fn get_constant(py: Python<'_>, value: i64, context: Option<Py<Context>>) -> PyResult<Self> {
        let constant = AffineExpr::get_constant(py, value, context)?;
        Self::with(constant.context, 0, 0, &[constant.raw])
    }

    #[staticmethod]
    #[pyo3(signature = (permutation, context=None))]
    fn get_permutation(permutation: &Object<'_>, context: Option<Py<Context>>) -> PyResult<Self> {
        let dims = each(permutation, |dim| dim.extract::<u32>())?;
        let mut sorted = dims.clone();
        sorted.sort_unstable();
        if !sorted.into_iter().eq(0..dims.len() as u32) {
            return Err(PyValueError::new_err(
                "Invalid permutation when attempting to create an AffineMap",
            ));
        }
        Self::of_dims(permutation.py(), dims.len() as u32, &dims, context)
    }

    #[getter]
    fn n_dims(&self) -> PyResult<u32> {
        Ok(self.parts()?.dims)
    }

    #[getter]
    fn n_symbols(&self) -> PyResult<u32> {
        Ok(self.parts()?.symbols)
    }

    #[getter]
    fn n_inputs(&self) -> PyResult<u64> {
        Ok(u64::from(self.n_dims()?) + u64::from(self.n_symbols()?))
    }

    #[getter]
    fn results<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let wrap =
            |&raw| AffineExpr { context: self.context.clone_ref(py), raw }.into_bound_py_any(py);
        list_of(py, self.parts()?.results, wrap)
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.raw == other.raw
    }

    fn __hash__(&self) -> u64 {
        hash_of(self.raw)
    }

    fn __str__(&self) -> String {
        self.raw.to_string().trim_start_matches("affine_map<").trim_end_matches('>').to_owned()
    }

    fn __repr__(&self) -> String {
        format!("AffineMap({})", self.__str__())
    }
}

#[pymethods]
impl AffineMapAttr {
    #[staticmethod]
    fn get<'py>(py: Python<'py>, affine_map: &AffineMap) -> PyResult<Object<'py>> {
        Attribute::wrap(py, &affine_map.context, affine_map.raw)
    }

    #[getter]
    fn value(slf: &Bound<'_, Self>) -> AffineMap {
        let base = Self::base(slf);
        AffineMap { context: base.context.clone_ref(slf.py()), raw: base.raw }
    }
}
