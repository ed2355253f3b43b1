//! A memref's layout as an affine map, and as strides.

use super::AffineOp::{Add, Mul};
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
        let (mut strides, mut offset) = (vec![0; shape.len()], 0);
        match layout.map(Attribute::kind) {
            None => {
                let mut stride = 1;
                for (place, &size) in strides.iter_mut().zip(shape).rev() {
                    *place = stride;
                    // MLIR treats a size of zero as unknown here.
                    stride = if size > 0 { known(stride, size, i64::checked_mul) } else { DYNAMIC };
                }
            }
            Some(AttributeKind::Strided { offset, strides }) => {
                return Some((strides.to_vec(), offset));
            }
            Some(AttributeKind::AffineMap(map)) if map.results.len() == 1 => {
                add_terms(map.results[0].flattened(), 1, &mut strides, &mut offset)?;
            }
            Some(_) => return None,
        }
        Some((strides, offset))
    }
}

/// Adds `expr * factor` to the strides and the offset, if it is linear in the dimensions.
fn add_terms(
    expr: AffineExpr<'_>,
    factor: i64,
    strides: &mut [i64],
    offset: &mut i64,
) -> Option<()> {
    let scaled =
        |by: AffineExpr<'_>| known(factor, by.as_constant().unwrap_or(DYNAMIC), i64::checked_mul);
    for term in expr.terms_reversed() {
        match term.kind() {
            _ if term.is_symbolic_or_constant() => {
                *offset = known(*offset, scaled(term), i64::checked_add);
            }
            AffineKind::Dim(dim) => {
                let stride = strides.get_mut(dim as usize)?;
                *stride = known(*stride, factor, i64::checked_add);
            }
            AffineKind::Binary(Mul, left, right) if right.is_symbolic_or_constant() => {
                add_terms(left, scaled(right), strides, offset)?;
            }
            _ => return None,
        }
    }
    Some(())
}

/// What `op` makes of two numbers, which is unknown if either is or it overflows.
fn known(a: i64, b: i64, op: fn(i64, i64) -> Option<i64>) -> i64 {
    op(a, b).filter(|_| a != DYNAMIC && b != DYNAMIC).unwrap_or(DYNAMIC)
}
