//! `IntegerSet`, its constraints and its attribute.

use dialect_registry::ir::AffineConstraint;
use dialect_registry::{self as lib, AttributeKind};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::expr::AffineExpr;
use super::held_in_attribute;
use crate::Context;
use crate::attributes::{Attribute, IntegerSetAttr};
use crate::context::defaults;
use crate::error::Raise;
use crate::objects::{Object, capsule, each, hash_of, holds_context};
use crate::uniqued::wrong_class;

/// The points at which some expressions are zero and others are not negative.
#[pyclass(frozen, module = "dialect_registry.ir")]
pub(crate) struct IntegerSet {
    #[pyo3(get)]
    context: Py<Context>,
    /// The attribute that holds it.
    raw: lib::Attribute<'static>,
}
capsule!(IntegerSet, c"dialect_registry.ir.IntegerSet._CAPIPtr");
held_in_attribute!(IntegerSet, IntegerSetAttr, integer_set, "affine_set");

/// `1 == 0`.
fn never(context: &lib::Context) -> [AffineConstraint<'_>; 1] {
    [AffineConstraint { expr: lib::AffineExpr::constant(context, 1), is_equality: true }]
}

impl IntegerSet {
    fn with(
        context: Py<Context>,
        dims: u32,
        symbols: u32,
        constraints: &[AffineConstraint<'static>],
    ) -> PyResult<Self> {
        let raw = lib::Attribute::integer_set(context.get().raw(), dims, symbols, constraints);
        Ok(IntegerSet { raw: raw.or_value_error()?, context })
    }

    fn parts(&self) -> PyResult<lib::ir::IntegerSet<'static>> {
        match self.raw.kind() {
            AttributeKind::IntegerSet(set) => Ok(set),
            _ => Err(wrong_class()),
        }
    }
}

#[pymethods]
impl IntegerSet {
    /// Each expression must be zero if its flag is set, and otherwise not negative.
    #[staticmethod]
    #[pyo3(signature = (num_dims, num_symbols, exprs, eq_flags, context=None))]
    fn get(
        num_dims: u32,
        num_symbols: u32,
        exprs: &Object<'_>,
        eq_flags: &Object<'_>,
        context: Option<Py<Context>>,
    ) -> PyResult<Self> {
        let context = defaults::context(exprs.py(), context)?;
        let exprs = AffineExpr::all_in(&context, exprs, "an IntegerSet")?;
        let flags = each(eq_flags, |flag| flag.is_truthy())?;
        if exprs.len() != flags.len() {
            return Err(PyValueError::new_err(
                "Expected the number of constraints to match that of equality flags",
            ));
        }
        if exprs.is_empty() {
            return Err(PyValueError::new_err("Expected non-empty list of constraints"));
        }
        let pairs = exprs.into_iter().zip(flags);
        let constraints: Vec<_> =
            pairs.map(|(expr, is_equality)| AffineConstraint { expr, is_equality }).collect();
        Self::with(context, num_dims, num_symbols, &constraints)
    }

    #[staticmethod]
    #[pyo3(signature = (num_dims, num_symbols, context=None))]
    fn get_empty(
        py: Python<'_>,
        num_dims: u32,
        num_symbols: u32,
        context: Option<Py<Context>>,
    ) -> PyResult<Self> {
        let context = defaults::context(py, context)?;
        let constraints = never(context.get().raw());
        Self::with(context, num_dims, num_symbols, &constraints)
    }

    /// The set with an expression in place of each input, and with these many inputs.
    fn get_replaced(
        &self,
        dim_exprs: &Object<'_>,
        symbol_exprs: &Object<'_>,
        num_result_dims: u32,
        num_result_symbols: u32,
    ) -> PyResult<Self> {
        let set = self.parts()?;
        let replacements = |items, noun, count: u32| {
            let purpose = format!("an IntegerSet by replacing {noun}s");
            let exprs = AffineExpr::all_in(&self.context, items, &purpose)?;
            match exprs.len() == count as usize {
                true => Ok(exprs),
                false => Err(PyValueError::new_err(format!(
                    "Expected the number of {noun} replacement expressions to match that of \
                     {noun}s, which is {count}"
                ))),
            }
        };
        let dims = replacements(dim_exprs, "dimension", set.dims)?;
        let symbols = replacements(symbol_exprs, "symbol", set.symbols)?;
        let mut constraints = set.constraints.to_vec();
        for constraint in &mut constraints {
            constraint.expr = constraint.expr.replace_inputs(&dims, &symbols).or_value_error()?;
        }
        let context = self.context.clone_ref(dim_exprs.py());
        Self::with(context, num_result_dims, num_result_symbols, &constraints)
    }

    /// Whether it is what `get_empty` makes. Other sets may have no points either.
    #[getter]
    fn is_canonical_empty(&self) -> PyResult<bool> {
        Ok(self.parts()?.constraints == never(self.raw.context()))
    }

    #[getter]
    fn n_equalities(&self) -> PyResult<usize> {
        Ok(self.parts()?.constraints.iter().filter(|constraint| constraint.is_equality).count())
    }

    #[getter]
    fn n_inequalities(&self) -> PyResult<usize> {
        Ok(self.parts()?.constraints.len() - self.n_equalities()?)
    }

    #[getter]
    fn constraints(&self, py: Python<'_>) -> PyResult<Vec<IntegerSetConstraint>> {
        let wrap = |&raw| IntegerSetConstraint { context: self.context.clone_ref(py), raw };
        Ok(self.parts()?.constraints.iter().map(wrap).collect())
    }
}

/// `expr == 0` or `expr >= 0`.
#[pyclass(frozen, module = "dialect_registry.ir")]
pub(crate) struct IntegerSetConstraint {
    context: Py<Context>,
    raw: AffineConstraint<'static>,
}
holds_context!(IntegerSetConstraint, |this| &this.context);

#[pymethods]
impl IntegerSetConstraint {
    #[getter]
    fn expr<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        AffineExpr::wrap(py, &self.context, self.raw.expr)
    }

    #[getter]
    fn is_eq(&self) -> bool {
        self.raw.is_equality
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.raw == other.raw
    }

    fn __hash__(&self) -> u64 {
        hash_of(self.raw)
    }

    fn __repr__(&self) -> String {
        let relation = if self.raw.is_equality { "==" } else { ">=" };
        format!("IntegerSetConstraint({} {relation} 0)", self.raw.expr)
    }
}
