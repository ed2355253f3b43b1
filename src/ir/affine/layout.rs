//! A memref's layout as an affine map, and as strides.

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

use super::AffineOp::{self, Add, Mul};
use super::{AffineExpr, AffineKind};
use crate::ir::{Attribute, AttributeKind, DYNAMIC, Type, TypeKind};
use crate::{Error, Result};

impl<'c> Type<'c> {
    /// The layout of a ranked memref, as an `affine_map<..>`. Each unknown of a strided layout
    /// becomes a symbol, the offset first. It is an error if only a dialect knows the layout.
    ///
    /// ```
    /// use dialect_registry::{Context, parse_type};
    ///
    /// let context = Context::new();
    /// let map = parse_type(&context, "memref<2x2xf32, strided<[?, 1], offset: 3>>")?.layout_map()?;
    /// assert_eq!(map.to_string(), "affine_map<(d0, d1)[s0] -> (d0 * s0 + d1 + 3)>");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn layout_map(self) -> Result<Attribute<'c>> {
        let unknown = || Error::new(format!("'{self}' has no layout that is an affine map"));
        let TypeKind::MemRef { shape, layout, .. } = self.kind() else { return Err(unknown()) };
        let (context, rank) = (self.context(), shape.len() as u32);
        let Some(layout) = layout else { return Attribute::identity_map(context, rank) };
        let AttributeKind::Strided { offset, strides } = layout.kind() else {
            return layout.as_affine_map().map(|_| layout).ok_or_else(unknown);
        };
        let mut symbols = 0;
        let mut number = |value| match value {
            DYNAMIC => {
                symbols += 1;
                AffineExpr::symbol(context, symbols - 1)
            }
            _ => AffineExpr::constant(context, value),
        };
        let mut sum = number(offset);
        for (dim, &stride) in (0..).zip(strides) {
            let term = AffineExpr::binary(Mul, AffineExpr::dim(context, dim), number(stride))?;
            sum = AffineExpr::binary(Add, sum, term)?;
        }
        Attribute::affine_map(context, rank, symbols, &[sum])
    }

    /// The strides and the offset of a ranked memref whose layout is linear. Those that are known
    /// only at run time are [`DYNAMIC`].
    ///
    /// ```
    /// use dialect_registry::{Context, DYNAMIC, parse_type};
    ///
    /// let context = Context::new();
    /// let ty = parse_type(&context, "memref<2x?x3xf32>")?;
    /// assert_eq!(ty.strides_and_offset(), Some((vec![DYNAMIC, 3, 1], 0)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn strides_and_offset(self) -> Option<(Vec<i64>, i64)> {
        let TypeKind::MemRef { shape, layout, .. } = self.kind() else { return None };
        Strides::of(shape, layout).map(|found| (found.strides.into_vec(), found.offset))
    }
}

/// Where the elements lie: element `i` is at `offset + sum(i[d] * strides[d])`.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Strides {
    pub(crate) offset: i64,
    pub(crate) strides: SmallVec<[i64; 6]>,
}

impl Strides {
    /// Those of a ranked memref, unless its layout is another dialect's or is not linear.
    pub(crate) fn of(shape: &[i64], layout: Option<Attribute<'_>>) -> Option<Self> {
        match layout.map(Attribute::kind) {
            None => Some(Strides::row_major(shape)),
            Some(AttributeKind::Strided { offset, strides }) => {
                Some(Strides { offset, strides: strides.into() })
            }
            Some(AttributeKind::AffineMap(map)) if map.results.len() == 1 => {
                Terms::strides_of(map.results[0], shape.len())
            }
            Some(_) => None,
        }
    }

    fn row_major(shape: &[i64]) -> Self {
        let mut strides: SmallVec<_> = smallvec![1; shape.len()];
        for dim in (1..shape.len()).rev() {
            // MLIR treats a size of zero as unknown here.
            strides[dim - 1] =
                if shape[dim] > 0 { product(strides[dim], shape[dim]) } else { DYNAMIC };
        }
        Strides { offset: 0, strides }
    }
}

/// An affine expression as a sum of multiples of the dimensions, and of quotients.
struct Terms<'c> {
    linear: Strides,
    /// The factor of each `expr floordiv constant`. They may cancel out against remainders.
    quotients: HashMap<(AffineExpr<'c>, i64), i64>,
}

impl<'c> Terms<'c> {
    fn strides_of(expr: AffineExpr<'c>, rank: usize) -> Option<Strides> {
        let mut terms = Terms {
            linear: Strides { offset: 0, strides: smallvec![0; rank] },
            quotients: HashMap::default(),
        };
        terms.add(expr, 1)?;
        terms.quotients.values().all(|&factor| factor == 0).then_some(terms.linear)
    }

    /// Adds `expr * factor`, if it can be written in this way.
    fn add(&mut self, expr: AffineExpr<'c>, factor: i64) -> Option<()> {
        let value = |expr: AffineExpr<'c>| product(expr.as_constant().unwrap_or(DYNAMIC), factor);
        let (total, term) = match expr.kind() {
            AffineKind::Dim(dim) => (self.linear.strides.get_mut(dim as usize)?, factor),
            AffineKind::Symbol(_) | AffineKind::Constant(_) => {
                (&mut self.linear.offset, value(expr))
            }
            AffineKind::Binary(op, left, right) => match op {
                AffineOp::Add => {
                    return expr.terms_reversed().try_for_each(|term| self.add(term, factor));
                }
                AffineOp::Mul if left.is_symbolic_or_constant() => {
                    return self.add(right, value(left));
                }
                AffineOp::Mul => return self.add(left, value(right)),
                AffineOp::FloorDiv => {
                    (self.quotients.entry((left, right.as_constant()?)).or_default(), factor)
                }
                AffineOp::Mod => {
                    self.add(left, factor)?;
                    (
                        self.quotients.entry((left, right.as_constant()?)).or_default(),
                        product(value(right), -1),
                    )
                }
                AffineOp::CeilDiv => return None,
            },
        };
        *total = sum(*total, term);
        Some(())
    }
}

/// `a + b`, which is unknown if either is. It wraps, as addresses do.
pub(crate) fn sum(a: i64, b: i64) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { a.wrapping_add(b) }
}

/// `a * b`, which is unknown if either is, unless the other is zero.
pub(crate) fn product(a: i64, b: i64) -> i64 {
    if (a == DYNAMIC || b == DYNAMIC) && a != 0 && b != 0 { DYNAMIC } else { a.wrapping_mul(b) }
}
