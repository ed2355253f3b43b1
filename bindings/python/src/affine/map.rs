//! `AffineMap`, and its attribute.

use dialect_registry as lib;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::expr::AffineExpr;
use super::held_in_attribute;
use crate::Context;
use crate::attributes::{AffineMapAttr, Attribute};
use crate::context::defaults;
use crate::error::Raise;
use crate::objects::{Object, WrongValueError, capsule, each, list_of};
use crate::uniqued::wrong_class;

/// A function from dimensions and symbols to a list of expressions.
#[pyclass(frozen, module = "dialect_registry.ir")]
pub(crate) struct AffineMap {
    #[pyo3(get)]
    context: Py<Context>,
    /// The attribute that holds it.
    raw: lib::Attribute<'static>,
}
capsule!(AffineMap, c"dialect_registry.ir.AffineMap._CAPIPtr");
held_in_attribute!(AffineMap, AffineMapAttr, affine_map, "affine_map");

impl AffineMap {
    /// `raw` must be of `context`.
    pub(crate) fn made(
        context: Py<Context>,
        raw: lib::Result<lib::Attribute<'static>>,
    ) -> PyResult<Self> {
        Ok(AffineMap { context, raw: raw.or_value_error()? })
    }

    fn with(
        context: Py<Context>,
        dims: u32,
        symbols: u32,
        results: &[lib::AffineExpr<'static>],
    ) -> PyResult<Self> {
        let raw = lib::Attribute::affine_map(context.get().raw(), dims, symbols, results);
        Self::made(context, raw)
    }

    fn of_dims(
        py: Python<'_>,
        count: u32,
        dims: impl IntoIterator<Item = u32>,
        context: Option<Py<Context>>,
    ) -> PyResult<Self> {
        let context = defaults::context(py, context)?;
        let results: Vec<_> =
            dims.into_iter().map(|dim| lib::AffineExpr::dim(context.get().raw(), dim)).collect();
        Self::with(context, count, 0, &results)
    }

    /// A map with the same inputs, and some of the results unless they are out of bounds.
    fn submap(
        &self,
        py: Python<'_>,
        results: Option<&[lib::AffineExpr<'static>]>,
    ) -> PyResult<Self> {
        let results =
            results.ok_or_else(|| PyValueError::new_err("number of results out of bounds"))?;
        Self::with(self.context.clone_ref(py), self.n_dims()?, self.n_symbols()?, results)
    }

    fn parts(&self) -> PyResult<lib::AffineMap<'static>> {
        self.raw.as_affine_map().ok_or_else(wrong_class)
    }

    pub(super) fn parts_in(&self, context: &Py<Context>) -> PyResult<lib::AffineMap<'static>> {
        context.get().check(self.raw.context(), "affine map")?;
        self.parts()
    }
}

#[pymethods]
impl AffineMap {
    #[staticmethod]
    #[pyo3(signature = (dim_count, symbol_count, exprs, context=None))]
    fn get(
        dim_count: u32,
        symbol_count: u32,
        exprs: &Object<'_>,
        context: Option<Py<Context>>,
    ) -> PyResult<Self> {
        let context = defaults::context(exprs.py(), context)?;
        let results = AffineExpr::all_in(&context, exprs, "an AffineMap")?;
        Self::with(context, dim_count, symbol_count, &results)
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
        Self::of_dims(py, n_dims.into(), (first..n_dims).map(u32::from), context)
    }

    #[staticmethod]
    #[pyo3(signature = (context=None))]
    fn get_empty(py: Python<'_>, context: Option<Py<Context>>) -> PyResult<Self> {
        Self::of_dims(py, 0, [], context)
    }

    #[staticmethod]
    #[pyo3(signature = (value, context=None))]
    fn get_constant(py: Python<'_>, value: i64, context: Option<Py<Context>>) -> PyResult<Self> {
        let context = defaults::context(py, context)?;
        let constant = lib::AffineExpr::constant(context.get().raw(), value);
        Self::with(context, 0, 0, &[constant])
    }

    #[staticmethod]
    #[pyo3(signature = (permutation, context=None))]
    fn get_permutation(permutation: &Object<'_>, context: Option<Py<Context>>) -> PyResult<Self> {
        let dims = each(permutation, |dim| dim.extract::<u32>())?;
        let mut sorted = dims.clone();
        sorted.sort_unstable();
        if !sorted.into_iter().eq(0..dims.len() as u32) {
            return Err(WrongValueError::new_err(
                "Invalid permutation when attempting to create an AffineMap",
            ));
        }
        Self::of_dims(permutation.py(), dims.len() as u32, dims, context)
    }

    /// The maps without the symbols that none of them uses.
    #[staticmethod]
    #[pyo3(signature = (affine_maps, context=None))]
    fn compress_unused_symbols(
        affine_maps: &Object<'_>,
        context: Option<Py<Context>>,
    ) -> PyResult<Vec<Self>> {
        let (py, context) = (affine_maps.py(), defaults::context(affine_maps.py(), context)?);
        let maps = each(affine_maps, |map| map.cast::<Self>()?.get().parts_in(&context))?;
        let maps = lib::AffineMap::compress_unused_symbols(context.get().raw(), &maps);
        let wrap = |raw| AffineMap { context: context.clone_ref(py), raw };
        Ok(maps.or_value_error()?.into_iter().map(wrap).collect())
    }

    fn get_submap(&self, result_positions: &Object<'_>) -> PyResult<Self> {
        let all = self.parts()?.results;
        let results = each(result_positions, |position| {
            let result =
                usize::try_from(position.extract::<isize>()?).ok().and_then(|it| all.get(it));
            result.copied().ok_or_else(|| PyValueError::new_err("result position out of bounds"))
        })?;
        self.submap(result_positions.py(), Some(&results))
    }

    /// The map with only the first `n_results` results.
    fn get_major_submap(&self, py: Python<'_>, n_results: usize) -> PyResult<Self> {
        self.submap(py, self.parts()?.results.get(..n_results))
    }

    /// The map with only the last `n_results` results.
    fn get_minor_submap(&self, py: Python<'_>, n_results: usize) -> PyResult<Self> {
        let all = self.parts()?.results;
        self.submap(py, all.len().checked_sub(n_results).map(|first| &all[first..]))
    }

    /// The map with `replacement` wherever `expr` was, and with these many inputs.
    fn replace(
        &self,
        py: Python<'_>,
        expr: &AffineExpr,
        replacement: &AffineExpr,
        n_result_dims: u32,
        n_result_syms: u32,
    ) -> PyResult<Self> {
        let (old, new) = (expr.raw_in(&self.context)?, replacement.raw_in(&self.context)?);
        let results = self.parts()?.results.iter();
        let results =
            results.map(|result| result.replace(&mut |part| (part == old).then_some(new)));
        let results = results.collect::<lib::Result<Vec<_>>>().or_value_error()?;
        Self::with(self.context.clone_ref(py), n_result_dims, n_result_syms, &results)
    }

    #[getter]
    fn is_permutation(&self) -> PyResult<bool> {
        Ok(self.parts()?.is_permutation())
    }

    #[getter]
    fn is_projected_permutation(&self) -> PyResult<bool> {
        Ok(self.parts()?.is_projected_permutation())
    }

    #[getter]
    fn results<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        list_of(py, self.parts()?.results, |&raw| AffineExpr::wrap(py, &self.context, raw))
    }
}
