//! Affine maps and integer sets.

use foldhash::HashSet;

use super::{AffineExpr, AffineKind, AffineOp};
use crate::ir::uniquer::ensure;
use crate::ir::{Attribute, AttributeKind};
use crate::{Context, Result};

/// Every dimension and symbol is printed, used or not.
const MAX_INPUTS: u32 = 1 << 20;

/// The contents of `affine_map<(d0)[s0] -> (d0 + s0)>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AffineMap<'c> {
    /// The number of dimensions.
    pub dims: u32,
    /// The number of symbols.
    pub symbols: u32,
    /// The expressions after the arrow.
    pub results: &'c [AffineExpr<'c>],
}

impl AffineMap<'_> {
    /// Whether the results are the dimensions, in order.
    pub fn is_identity(self) -> bool {
        self.results.iter().map(|result| result.kind()).eq((0..self.dims).map(AffineKind::Dim))
    }

    /// Whether the results are the dimensions, in any order, and there are no symbols.
    pub fn is_permutation(self) -> bool {
        self.results.len() == self.dims as usize && self.is_projected_permutation()
    }

    /// Whether each result is a different dimension, and there are no symbols.
    ///
    /// ```
    /// use dialect_registry::{Context, parse_attribute};
    ///
    /// let context = Context::new();
    /// let map = parse_attribute(&context, "affine_map<(i, j, k) -> (k, i)>")?;
    /// let map = map.as_affine_map().unwrap();
    /// assert!(map.is_projected_permutation() && !map.is_permutation());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn is_projected_permutation(self) -> bool {
        let mut seen = HashSet::default();
        let is_new_dim = |&result: &AffineExpr<'_>| match result.kind() {
            AffineKind::Dim(position) => seen.insert(position),
            _ => false,
        };
        self.symbols == 0 && self.results.iter().all(is_new_dim)
    }
}

/// The contents of `affine_set<(d0)[s0] : (s0 - d0 >= 0)>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntegerSet<'c> {
    /// The number of dimensions.
    pub dims: u32,
    /// The number of symbols.
    pub symbols: u32,
    /// What holds for every point of the set.
    pub constraints: &'c [AffineConstraint<'c>],
}

/// `expr == 0` or `expr >= 0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AffineConstraint<'c> {
    /// What is compared with zero.
    pub expr: AffineExpr<'c>,
    /// Whether it must equal zero, and not merely reach it.
    pub is_equality: bool,
}

impl<'c> Attribute<'c> {
    /// `affine_map<(dims)[symbols] -> (results)>`. No result may multiply or divide by a dimension.
    pub fn affine_map(
        context: &'c Context,
        dims: u32,
        symbols: u32,
        results: &[AffineExpr<'c>],
    ) -> Result<Self> {
        let kind = AttributeKind::AffineMap(AffineMap { dims, symbols, results });
        Self::intern(context, kind, || check_inputs(dims, symbols, results.iter().copied()))
    }

    /// `affine_map<(d0, d1) -> (d0, d1)>` for `dims` dimensions: the layout of a memref that names
    /// none.
    pub fn identity_map(context: &'c Context, dims: u32) -> Result<Self> {
        let results: Vec<_> =
            (0..dims).map(|position| AffineExpr::dim(context, position)).collect();
        Self::affine_map(context, dims, 0, &results)
    }

    /// `affine_set<(dims)[symbols] : (constraints)>`. No constraints is `0 == 0`, as MLIR reads it.
    pub fn integer_set(
        context: &'c Context,
        dims: u32,
        symbols: u32,
        constraints: &[AffineConstraint<'c>],
    ) -> Result<Self> {
        if constraints.is_empty() {
            let always =
                AffineConstraint { expr: AffineExpr::constant(context, 0), is_equality: true };
            return Self::integer_set(context, dims, symbols, &[always]);
        }
        let kind = AttributeKind::IntegerSet(IntegerSet { dims, symbols, constraints });
        Self::intern(context, kind, || {
            check_inputs(dims, symbols, constraints.iter().map(|constraint| constraint.expr))
        })
    }

    /// The contents of `affine_map<..>`.
    #[inline]
    pub fn as_affine_map(self) -> Option<AffineMap<'c>> {
        match self.kind() {
            AttributeKind::AffineMap(map) => Some(map),
            _ => None,
        }
    }
}

fn check_inputs<'c>(
    dims: u32,
    symbols: u32,
    mut exprs: impl Iterator<Item = AffineExpr<'c>>,
) -> Result<()> {
    ensure!(
        dims.max(symbols) <= MAX_INPUTS,
        "an affine map or set is limited to {MAX_INPUTS} dimensions and symbols"
    );
    exprs.try_for_each(|expr| check_uses(expr, dims, symbols))
}

fn check_uses(expr: AffineExpr<'_>, dims: u32, symbols: u32) -> Result<()> {
    match expr.kind() {
        AffineKind::Dim(position) => {
            ensure!(position < dims, "use of {expr} with only {dims} dimensions declared")
        }
        AffineKind::Symbol(position) => {
            ensure!(position < symbols, "use of {expr} with only {symbols} symbols declared")
        }
        AffineKind::Constant(_) => {}
        AffineKind::Binary(AffineOp::Add, ..) => {
            expr.terms_reversed().try_for_each(|term| check_uses(term, dims, symbols))?;
        }
        AffineKind::Binary(op, left, right) => {
            // The parser refuses any other, so its text could not be read back.
            ensure!(
                AffineExpr::is_affine_product(op, left, right),
                "{expr} is not affine; use a symbol or a constant as the factor or divisor"
            );
            check_uses(left, dims, symbols)?;
            check_uses(right, dims, symbols)?;
        }
    }
    Ok(())
}
