//! Ranked memref types, and the strides that their layouts stand for.

use crate::Result;
use crate::dialects::shared::index_list::count_dynamic;
pub(super) use crate::ir::layout::{Strides, product, sum};
use crate::ir::{Attribute, AttributeKind, DYNAMIC, Type, TypeKind, Value};

/// The parts of a ranked memref type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Ranked<'c> {
    pub(super) ty: Type<'c>,
    pub(super) shape: &'c [i64],
    pub(super) element: Type<'c>,
    pub(super) layout: Option<Attribute<'c>>,
    pub(super) space: Option<Attribute<'c>>,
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
        Strides::of(self.shape, self.layout)
    }

    /// The type of a view of the same elements, with the identity layout if `strides` is `None`.
    pub(super) fn view(self, shape: &[i64], strides: Option<&Strides>) -> Result<Type<'c>> {
        let layout = strides
            .map(|layout| Attribute::strided(self.ty.context(), layout.offset, &layout.strides));
        Type::memref_with(shape, self.element, layout, self.space)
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
