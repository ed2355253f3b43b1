//! Constraints on the types of operands and results.

use crate::{Context, Result, Type, TypeKind};

/// A set of types.
///
/// ```
/// use dialect_registry::define::TypeConstraint;
/// use dialect_registry::{Context, Type};
///
/// const BYTE: TypeConstraint =
///     TypeConstraint::new("8-bit integer", |ty| ty.signless_width() == Some(8)).built_by(|cx| Type::integer(cx, 8));
///
/// assert!(!BYTE.accepts(Type::i32(&Context::new())));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct TypeConstraint {
    summary: &'static str,
    test: fn(Type<'_>) -> bool,
    pub(super) build: Option<BuildType>,
}

pub(super) type BuildType = for<'c> fn(&'c Context) -> Result<Type<'c>>;

impl TypeConstraint {
    /// The types that pass `test`. `summary` completes the message `operand #0 must be …`.
    pub const fn new(summary: &'static str, test: fn(Type<'_>) -> bool) -> Self {
        TypeConstraint { summary, test, build: None }
    }

    /// Says that there is only one such type, so that formats and builders need not state it.
    #[must_use]
    pub const fn built_by(self, build: BuildType) -> Self {
        TypeConstraint { build: Some(build), ..self }
    }

    /// What it asks for, as messages put it.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// Whether `ty` is in the set.
    #[inline]
    pub fn accepts(&self, ty: Type<'_>) -> bool {
        (self.test)(ty)
    }
}

/// The element type of a vector or tensor, and any other type as it is. Operations that work
/// element by element constrain this.
#[inline]
pub fn scalar_of(ty: Type<'_>) -> Type<'_> {
    match ty.kind() {
        TypeKind::Vector { element, .. }
        | TypeKind::Tensor { element, .. }
        | TypeKind::UnrankedTensor { element } => element,
        _ => ty,
    }
}

/// Any type.
pub const ANY: TypeConstraint = TypeConstraint::new("any type", |_| true);
/// `index`.
pub const INDEX: TypeConstraint =
    TypeConstraint::new("index", |ty| ty.is_index()).built_by(|cx| Ok(Type::index(cx)));
/// `i1`.
pub const I1: TypeConstraint =
    TypeConstraint::new("1-bit signless integer", |ty| ty.is_i1()).built_by(|cx| Ok(Type::i1(cx)));
/// `i32`.
pub const I32: TypeConstraint =
    TypeConstraint::new("32-bit signless integer", |ty| ty.signless_width() == Some(32))
        .built_by(|cx| Ok(Type::i32(cx)));
/// `i64`.
pub const I64: TypeConstraint =
    TypeConstraint::new("64-bit signless integer", |ty| ty.signless_width() == Some(64))
        .built_by(|cx| Ok(Type::i64(cx)));
/// An integer of any width and signedness.
pub const ANY_INTEGER: TypeConstraint = TypeConstraint::new("integer", |ty| ty.is_integer());
/// A signless integer of any width.
pub const SIGNLESS_INTEGER: TypeConstraint =
    TypeConstraint::new("signless integer", |ty| ty.signless_width().is_some());
/// A signless integer or `index`.
pub const SIGNLESS_INTEGER_OR_INDEX: TypeConstraint =
    TypeConstraint::new("signless integer or index", |ty| {
        ty.is_index() || ty.signless_width().is_some()
    });
/// A floating-point type.
pub const ANY_FLOAT: TypeConstraint = TypeConstraint::new("floating-point", |ty| ty.is_float());
/// A function type.
pub const FUNCTION: TypeConstraint =
    TypeConstraint::new("function type", |ty| ty.as_function().is_some());
/// `i1`, or a vector or tensor of it.
pub const BOOL_LIKE: TypeConstraint = TypeConstraint::new("bool-like", |ty| scalar_of(ty).is_i1());
/// A floating-point type, or a vector or tensor of one.
pub const FLOAT_LIKE: TypeConstraint =
    TypeConstraint::new("floating-point-like", |ty| scalar_of(ty).is_float());
/// A signless integer or `index`, or a vector or tensor of one.
pub const SIGNLESS_INTEGER_OR_INDEX_LIKE: TypeConstraint =
    TypeConstraint::new("signless-integer-like", |ty| {
        SIGNLESS_INTEGER_OR_INDEX.accepts(scalar_of(ty))
    });

/// The first position at which two lists have different types, and those types. It ends with the
/// shorter list.
#[inline]
pub fn first_mismatch<'c>(
    a: impl IntoIterator<Item = Type<'c>>,
    b: impl IntoIterator<Item = Type<'c>>,
) -> Option<(usize, Type<'c>, Type<'c>)> {
    a.into_iter().zip(b).enumerate().find(|(_, (a, b))| a != b).map(|(index, (a, b))| (index, a, b))
}
