//! Ranked memref types, and the strides that their layouts stand for.

use foldhash::HashMap;
use smallvec::smallvec;

use crate::Result;
use crate::dialects::shared::index_list::{Extents, count_dynamic};
use crate::ir::{
    AffineExpr, AffineKind, AffineOp, Attribute, AttributeKind, DYNAMIC, Type, TypeKind, Value,
};

/// The parts of a ranked memref type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Ranked<'c> {
    pub(super) ty: Type<'c>,
    pub(super) shape: &'c [i64],
    pub(super) element: Type<'c>,
    pub(super) layout: Option<Attribute<'c>>,
    pub(super) space: Option<Attribute<'c>>,
}

/// Where the elements lie: element `i` is at `offset + sum(i[d] * strides[d])`.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Strides {
    pub(super) offset: i64,
    pub(super) strides: Extents,
}

impl<'c> Ranked<'c> {
    #[inline]
    pub(super) fn of(ty: Type<'c>) -> Option<Self> {
        match ty.kind() {
            TypeKind::MemRef { shape, element, layout, memory_space } => {
                Some(Ranked { ty, shape, element, layout, space: memory_space })
            }
            _ => None,
        }
    }

    /// The type of a value that its operation's definition requires to be a ranked memref.
    #[inline]
    pub(super) fn declared(value: Value<'_, 'c>) -> Self {
        Self::of(value.ty()).expect("the declared constraint has been checked")
    }

    #[inline]
    pub(super) fn rank(self) -> usize {
        self.shape.len()
    }

    /// Whether only another dialect knows what the layout means. No rule about layouts applies
    /// then.
    pub(super) fn has_foreign_layout(self) -> bool {
        let is_builtin =
            |kind| matches!(kind, AttributeKind::AffineMap(_) | AttributeKind::Strided { .. });
        self.layout.is_some_and(|layout| !is_builtin(layout.kind()))
    }

    /// Whether the layout is the identity as an affine map, which `strided<[4, 1]>` is not.
    pub(super) fn has_identity_layout(self) -> bool {
        self.layout.is_none_or(|layout| {
            matches!(layout.kind(), AttributeKind::Strided { offset: 0, strides: [1] })
        })
    }

    pub(super) fn may_have_identity_layout(self) -> bool {
        self.has_identity_layout() || self.has_foreign_layout()
    }

    pub(super) fn may_be_strided(self) -> bool {
        self.layout.is_none() || self.has_foreign_layout() || self.strides().is_some()
    }

    /// How many run-time values the layout needs, if that is known.
    pub(super) fn layout_symbols(self) -> Option<usize> {
        match self.layout.map(Attribute::kind) {
            None => Some(0),
            Some(AttributeKind::AffineMap(map)) => Some(map.symbols as usize),
            Some(AttributeKind::Strided { offset, strides }) => {
                Some(count_dynamic(&[offset]) + count_dynamic(strides))
            }
            Some(_) => None,
        }
    }

    /// The layout as strides, unless it is foreign or not linear.
    pub(super) fn strides(self) -> Option<Strides> {
        match self.layout.map(Attribute::kind) {
            None => Some(Strides::row_major(self.shape)),
            Some(AttributeKind::Strided { offset, strides }) => {
                Some(Strides { offset, strides: strides.into() })
            }
            Some(AttributeKind::AffineMap(map)) if map.results.len() == 1 => {
                Terms::strides_of(map.results[0], self.rank())
            }
            Some(_) => None,
        }
    }

    /// The type of a view of the same elements, with the identity layout if `strides` is `None`.
    pub(super) fn view(self, shape: &[i64], strides: Option<&Strides>) -> Result<Type<'c>> {
        let layout = strides
            .map(|layout| Attribute::strided(self.ty.context(), layout.offset, &layout.strides));
        Type::memref_with(shape, self.element, layout, self.space)
    }
}

impl Strides {
    fn row_major(shape: &[i64]) -> Self {
        let mut strides: Extents = smallvec![1; shape.len()];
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

/// The memory space of a ranked or unranked memref.
pub(super) fn memory_space(ty: Type<'_>) -> Option<Attribute<'_>> {
    match ty.kind() {
        TypeKind::MemRef { memory_space, .. } | TypeKind::UnrankedMemRef { memory_space, .. } => {
            memory_space
        }
        _ => None,
    }
}

/// Whether both can be the same number at run time.
pub(super) fn may_equal(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

/// `a + b`, which is unknown if either is. It wraps, as addresses do.
pub(super) fn sum(a: i64, b: i64) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { a.wrapping_add(b) }
}

/// `a * b`, which is unknown if either is, unless the other is zero.
pub(super) fn product(a: i64, b: i64) -> i64 {
    if (a == DYNAMIC || b == DYNAMIC) && a != 0 && b != 0 { DYNAMIC } else { a.wrapping_mul(b) }
}
