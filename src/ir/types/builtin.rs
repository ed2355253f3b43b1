//! Constructors and accessors of the builtin types that have no shape.

use super::{Signedness, Type, TypeKind};
use crate::ir::FloatFormat;
use crate::ir::uniquer::{Probe, ensure, intern_leaf, key};
use crate::{Context, Result};

impl<'c> Type<'c> {
    /// The widest integer type, as in MLIR.
    pub const MAX_INTEGER_WIDTH: u32 = (1 << 24) - 1;

    #[inline]
    fn leaf<'k>(context: &'c Context, key: impl Probe<TypeKind<'k>>) -> Self {
        Self(intern_leaf(context, key))
    }

    #[inline]
    fn signless(context: &'c Context, width: u32) -> Self {
        let signedness = Signedness::Signless;
        Self::leaf(context, key!(TypeKind::Integer { width, signedness }))
    }

    /// The signless integer type `iN`.
    #[inline]
    pub fn integer(context: &'c Context, width: u32) -> Result<Self> {
        Self::integer_with(context, width, Signedness::Signless)
    }

    /// `iN`, `siN` or `uiN`.
    pub fn integer_with(context: &'c Context, width: u32, signedness: Signedness) -> Result<Self> {
        ensure!(
            width <= Self::MAX_INTEGER_WIDTH,
            "integer bitwidth is limited to {} bits",
            Self::MAX_INTEGER_WIDTH
        );
        Ok(Self::leaf(context, key!(TypeKind::Integer { width, signedness })))
    }

    /// `i1`, the type of `true` and `false`.
    pub fn i1(context: &'c Context) -> Self {
        Self::signless(context, 1)
    }

    /// `i32`.
    pub fn i32(context: &'c Context) -> Self {
        Self::signless(context, 32)
    }

    /// `i64`.
    pub fn i64(context: &'c Context) -> Self {
        Self::signless(context, 64)
    }

    /// `index`.
    pub fn index(context: &'c Context) -> Self {
        Self::leaf(context, key!(TypeKind::Index {}))
    }

    /// The floating-point type of a format.
    pub fn float(context: &'c Context, format: FloatFormat) -> Self {
        Self::leaf(context, key!(TypeKind::Float(format)))
    }

    /// `f32`.
    pub fn f32(context: &'c Context) -> Self {
        Self::float(context, FloatFormat::F32)
    }

    /// `f64`.
    pub fn f64(context: &'c Context) -> Self {
        Self::float(context, FloatFormat::F64)
    }

    /// `none`.
    pub fn none(context: &'c Context) -> Self {
        Self::leaf(context, TypeKind::None)
    }

    /// `complex<element>`, of an integer or floating-point type.
    pub fn complex(element: Self) -> Result<Self> {
        Self::intern(element.context(), TypeKind::Complex(element), || {
            ensure!(
                element.is_integer() || element.is_float(),
                "invalid element type for complex: '{element}' is not an integer or floating-point \
                 type"
            );
            Ok(())
        })
    }

    /// `tuple<types>`.
    pub fn tuple(context: &'c Context, types: &[Self]) -> Result<Self> {
        Self::intern(context, TypeKind::Tuple(types), || Ok(()))
    }

    /// `(inputs) -> results`.
    pub fn function(context: &'c Context, inputs: &[Self], results: &[Self]) -> Result<Self> {
        Self::intern(context, key!(TypeKind::Function { inputs, results }), || Ok(()))
    }

    /// The signature of a graph.
    pub fn graph(context: &'c Context, inputs: &[Self], results: &[Self]) -> Result<Self> {
        Self::intern(context, TypeKind::Graph { inputs, results }, || Ok(()))
    }

    /// Whether this is an integer type of any signedness. `index` is not one.
    #[inline]
    pub fn is_integer(self) -> bool {
        matches!(self.kind(), TypeKind::Integer { .. })
    }

    /// The `N` of a signless `iN`.
    #[inline]
    pub fn signless_width(self) -> Option<u32> {
        match self.kind() {
            TypeKind::Integer { width, signedness: Signedness::Signless } => Some(width),
            _ => None,
        }
    }

    /// Whether this is `i1`.
    #[inline]
    pub fn is_i1(self) -> bool {
        self.signless_width() == Some(1)
    }

    /// Whether this is `index`.
    #[inline]
    pub fn is_index(self) -> bool {
        matches!(self.kind(), TypeKind::Index)
    }

    /// Whether this is a floating-point type.
    #[inline]
    pub fn is_float(self) -> bool {
        self.float_format().is_some()
    }

    /// The format of a floating-point type.
    #[inline]
    pub fn float_format(self) -> Option<FloatFormat> {
        match self.kind() {
            TypeKind::Float(format) => Some(format),
            _ => None,
        }
    }

    /// The bits in a value of an integer, floating-point or index type. Constants of `index` have 64.
    #[inline]
    pub fn bit_width(self) -> Option<u32> {
        match self.kind() {
            TypeKind::Integer { width, .. } => Some(width),
            TypeKind::Index => Some(64),
            TypeKind::Float(format) => Some(format.width()),
            _ => None,
        }
    }

    /// The inputs and results of a function type.
    #[inline]
    pub fn as_function(self) -> Option<(&'c [Self], &'c [Self])> {
        match self.kind() {
            TypeKind::Function { inputs, results } => Some((inputs, results)),
            _ => None,
        }
    }

    /// Its members, if it is a tuple.
    pub fn as_tuple(self) -> Option<&'c [Self]> {
        match self.kind() {
            TypeKind::Tuple(members) => Some(members),
            _ => None,
        }
    }

    /// The width of an integer or index type, and whether its values read as unsigned.
    #[inline]
    pub(crate) fn integer_layout(self) -> Option<(u32, bool)> {
        match self.kind() {
            TypeKind::Integer { width, signedness } => {
                Some((width, signedness == Signedness::Unsigned))
            }
            TypeKind::Index => Some((64, false)),
            _ => None,
        }
    }
}
