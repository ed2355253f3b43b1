//! Affine expressions, maps and sets.

mod flatten;
pub(crate) mod layout;
mod map;
mod replace;
mod simplify;

pub use map::{AffineConstraint, AffineMap, IntegerSet};
pub(crate) use simplify::Simplifier;

use super::uniquer::{
    Arena, Child, HAS_DIM, Node, NodeKind, ensure, handle, intern, intern_leaf, key,
};
use crate::{Context, Result};

/// An interned expression over dimensions and symbols, simplified as it is built just as in MLIR.
///
/// ```
/// use dialect_registry::ir::AffineOp;
/// use dialect_registry::{AffineExpr, Attribute, Context};
///
/// let context = Context::new();
/// let d0 = AffineExpr::dim(&context, 0);
/// let twice = AffineExpr::binary(AffineOp::Add, d0, d0)?;
/// let map = Attribute::affine_map(&context, 1, 0, &[twice])?;
/// assert_eq!(map.to_string(), "affine_map<(d0) -> (d0 * 2)>");
/// # Ok::<(), dialect_registry::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct AffineExpr<'c>(pub(super) &'c Node<AffineKind<'c>>);

handle!(AffineExpr, AffineKind, affine_expr, "affine expression");

/// What an [`AffineExpr`] is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineKind<'c> {
    /// `d0`.
    Dim(u32),
    /// `s0`.
    Symbol(u32),
    /// `7`.
    Constant(i64),
    /// An operator with its left and right operands.
    Binary(AffineOp, AffineExpr<'c>, AffineExpr<'c>),
}

/// An operator of affine expressions. `a - b` is `a + b * -1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineOp {
    /// `+`.
    Add,
    /// `*`.
    Mul,
    /// `mod`, whose result is never negative.
    Mod,
    /// `floordiv`.
    FloorDiv,
    /// `ceildiv`.
    CeilDiv,
}

/// About a million terms. Sharing lets a few calls build an expression of any size, which nothing
/// could simplify or print.
const MAX_WEIGHT: u32 = 1 << 24;

impl<'c> AffineExpr<'c> {
    /// The dimension at `position`.
    pub fn dim(context: &'c Context, position: u32) -> Self {
        Self(intern_leaf(context, AffineKind::Dim(position)))
    }

    /// The symbol at `position`.
    pub fn symbol(context: &'c Context, position: u32) -> Self {
        Self(intern_leaf(context, AffineKind::Symbol(position)))
    }

    /// A constant.
    pub fn constant(context: &'c Context, value: i64) -> Self {
        Self(intern_leaf(context, AffineKind::Constant(value)))
    }

    /// `left op right`, simplified.
    pub fn binary(op: AffineOp, left: Self, right: Self) -> Result<Self> {
        right.check_context(left.context())?;
        Simplifier::default().apply(op, left, right)
    }

    /// Whether `left op right`, which is no sum, neither multiplies two dimensions nor divides by
    /// one.
    #[inline]
    pub(crate) fn is_affine_product(op: AffineOp, left: Self, right: Self) -> bool {
        right.is_symbolic_or_constant() || op == AffineOp::Mul && left.is_symbolic_or_constant()
    }

    /// `left op right` as it is, but for the order of bare operands.
    pub(super) fn unsimplified(op: AffineOp, left: Self, right: Self) -> Result<Self> {
        let (left, right) =
            if simplify::swaps(op, left, right) { (right, left) } else { (left, right) };
        let check = || {
            ensure!(
                left.0.weight() + right.0.weight() < MAX_WEIGHT,
                "affine expression has more than a million terms"
            );
            Ok(())
        };
        intern(left.context(), key!(AffineKind::Binary(op, left, right)), check).map(Self)
    }

    /// `-self`.
    pub fn negated(self) -> Result<Self> {
        Self::binary(AffineOp::Mul, self, Self::constant(self.context(), -1))
    }

    /// `self - other`.
    pub fn minus(self, other: Self) -> Result<Self> {
        Self::binary(AffineOp::Add, self, other.negated()?)
    }

    /// The terms of a sum from the last to the first; of any other expression, itself.
    pub(crate) fn terms_reversed(self) -> impl Iterator<Item = Self> {
        let sums = std::iter::successors(Some(self), |sum| Some(sum.operands(AffineOp::Add)?.0));
        sums.map(|sum| sum.operands(AffineOp::Add).map_or(sum, |(_, last)| last))
    }

    /// The value of a constant.
    #[inline]
    pub fn as_constant(self) -> Option<i64> {
        match self.kind() {
            AffineKind::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// Whether no dimension occurs in this expression.
    #[inline]
    pub fn is_symbolic_or_constant(self) -> bool {
        !self.0.has(HAS_DIM)
    }
}

impl<'k> NodeKind<'k> for AffineKind<'k> {
    fn copy_into(&mut self, _: &Arena<'k>) {}

    #[inline]
    fn for_each_child(self, mut visit: impl FnMut(Child<'k>)) {
        if let Self::Binary(_, left, right) = self {
            visit(Child::Affine(left));
            visit(Child::Affine(right));
        }
    }

    #[inline]
    fn continues_in(self, child: Child<'k>) -> bool {
        matches!((self, child), (Self::Binary(AffineOp::Add, left, right), Child::Affine(child))
            if child == left && left != right && left.operands(AffineOp::Add).is_some())
    }

    fn flags(self) -> u8 {
        if matches!(self, Self::Dim(_)) { HAS_DIM } else { 0 }
    }
}
