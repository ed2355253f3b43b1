//! Types: one-word handles to nodes that the context interns.

mod builtin;
mod shaped;

pub use shaped::{DYNAMIC, MemRefElement, MemRefLayout, Shaped, VectorElement};

use super::parametric::may_alias;
use super::uniquer::{Arena, Child, MAY_ALIAS, Node, NodeKind, Probe, handle, intern};
use super::{Attribute, FloatFormat, Opaque};
use crate::{Context, Result, TypeName};

/// A type. It is interned: equal types of one context are the same address.
///
/// ```
/// use dialect_registry::{Context, DYNAMIC, Type, TypeKind};
///
/// let context = Context::new();
/// let matrix = Type::tensor(&[4, DYNAMIC], Type::f32(&context))?;
/// assert_eq!(matrix.to_string(), "tensor<4x?xf32>");
/// assert!(matches!(matrix.kind(), TypeKind::Tensor { shape: [4, _], .. }));
/// # Ok::<(), dialect_registry::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Type<'c>(pub(super) &'c Node<TypeKind<'c>>);

handle!(Type, TypeKind, OwnedType, ty, "type");

/// What a [`Type`] is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum TypeKind<'c> {
    /// `i32`, `si8`, `ui1`.
    Integer { width: u32, signedness: Signedness },
    /// `index`.
    Index,
    /// `f32`, `bf16`, `f8E4M3FN` and the other formats.
    Float(FloatFormat),
    /// `none`.
    None,
    /// `complex<f32>`.
    Complex(Type<'c>),
    /// `tuple<i32, f32>`.
    Tuple(&'c [Type<'c>]),
    /// `(i32, i32) -> f32`.
    Function { inputs: &'c [Type<'c>], results: &'c [Type<'c>] },
    /// The signature of a graph. It prints like a function and has no syntax of its own.
    Graph { inputs: &'c [Type<'c>], results: &'c [Type<'c>] },
    /// `vector<4x[8]xf32>`. `scalable` has one flag for each dimension, or is empty if none is set.
    Vector { shape: &'c [i64], scalable: &'c [bool], element: Type<'c> },
    /// `tensor<4x?xf32>`, where `?` is [`DYNAMIC`].
    Tensor { shape: &'c [i64], element: Type<'c>, encoding: Option<Attribute<'c>> },
    /// `tensor<*xf32>`.
    UnrankedTensor { element: Type<'c> },
    /// `memref<4x?xf32, strided<[?, 1]>, 3>`. The identity layout and memory space 0 are `None`.
    MemRef {
        shape: &'c [i64],
        element: Type<'c>,
        layout: Option<Attribute<'c>>,
        memory_space: Option<Attribute<'c>>,
    },
    /// `memref<*xf32>`.
    UnrankedMemRef { element: Type<'c>, memory_space: Option<Attribute<'c>> },
    /// A type that no registered dialect declares, kept as its text.
    Opaque(Opaque<'c>),
    /// A type that a dialect declares. See [`Parametric`](super::Parametric).
    Dialect { name: TypeName<'c>, parameters: &'c [Attribute<'c>] },
}

/// Whether an integer type says how to read its top bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `i32`: each operation decides.
    Signless,
    /// `si32`.
    Signed,
    /// `ui32`.
    Unsigned,
}

impl<'c> Type<'c> {
    /// `check` runs only for a type that is not interned yet.
    #[inline]
    pub(super) fn intern<'k>(
        context: &'c Context,
        key: impl Probe<TypeKind<'k>>,
        check: impl FnOnce() -> Result<()>,
    ) -> Result<Self> {
        intern(context, key, check).map(Self)
    }

    /// The name that this type is declared under, such as `builtin.tensor`. Extensions attach
    /// models to it.
    pub fn name(self) -> TypeName<'c> {
        let name = match self.kind() {
            TypeKind::Integer { .. } => "builtin.integer",
            TypeKind::Index => "builtin.index",
            TypeKind::Float(format) => format.type_name(),
            TypeKind::None => "builtin.none",
            TypeKind::Complex(_) => "builtin.complex",
            TypeKind::Tuple(_) => "builtin.tuple",
            TypeKind::Function { .. } => "builtin.function",
            TypeKind::Graph { .. } => "builtin.graph",
            TypeKind::Vector { .. } => "builtin.vector",
            TypeKind::Tensor { .. } => "builtin.tensor",
            TypeKind::UnrankedTensor { .. } => "builtin.unranked_tensor",
            TypeKind::MemRef { .. } => "builtin.memref",
            TypeKind::UnrankedMemRef { .. } => "builtin.unranked_memref",
            TypeKind::Opaque(_) => "builtin.opaque",
            TypeKind::Dialect { name, .. } => return name,
        };
        self.context().type_name(name)
    }

    /// This type's model of an interface: its dialect's own, or one that an extension attached.
    pub fn interface<I: crate::Interface + ?Sized>(self) -> Result<Option<&'c I>> {
        self.name().interface::<I>()
    }
}

impl<'k> NodeKind<'k> for TypeKind<'k> {
    #[inline]
    fn copy_into(&mut self, arena: &Arena<'k>) {
        match self {
            Self::Tuple(types) => arena.keep(types),
            Self::Function { inputs, results } | Self::Graph { inputs, results } => {
                arena.keep(inputs);
                arena.keep(results);
            }
            Self::Vector { shape, scalable, .. } => {
                arena.keep(shape);
                arena.keep(scalable);
            }
            Self::Tensor { shape, .. } | Self::MemRef { shape, .. } => arena.keep(shape),
            Self::Opaque(opaque) => opaque.copy_into(arena),
            Self::Dialect { parameters, .. } => arena.keep(parameters),
            Self::Integer { .. }
            | Self::Index
            | Self::Float(_)
            | Self::None
            | Self::Complex(_)
            | Self::UnrankedTensor { .. }
            | Self::UnrankedMemRef { .. } => {}
        }
    }

    #[inline]
    fn for_each_child(self, mut visit: impl FnMut(Child<'k>)) {
        let mut shaped = |rank: usize, element, attributes: [Option<Attribute<'k>>; 2]| {
            visit(Child::Text(2 * rank));
            visit(Child::Type(element));
            attributes
                .into_iter()
                .flatten()
                .for_each(|attribute| visit(Child::Attribute(attribute)));
        };
        match self {
            Self::Integer { .. } | Self::Index | Self::Float(_) | Self::None => {}
            Self::Complex(element) | Self::UnrankedTensor { element } => {
                shaped(0, element, [None; 2])
            }
            Self::Vector { shape, element, .. } => shaped(shape.len(), element, [None; 2]),
            Self::Tensor { shape, element, encoding } => {
                shaped(shape.len(), element, [encoding, None])
            }
            Self::MemRef { shape, element, layout, memory_space } => {
                shaped(shape.len(), element, [layout, memory_space])
            }
            Self::UnrankedMemRef { element, memory_space } => {
                shaped(0, element, [memory_space, None])
            }
            Self::Tuple(types) => types.iter().for_each(|&ty| visit(Child::Type(ty))),
            Self::Function { inputs, results } | Self::Graph { inputs, results } => {
                inputs.iter().chain(results).for_each(|&ty| visit(Child::Type(ty)));
            }
            Self::Opaque(opaque) => opaque.for_each_child(visit),
            Self::Dialect { name, parameters } => {
                visit(Child::Owner(name.context()));
                parameters.iter().for_each(|&parameter| visit(Child::Attribute(parameter)));
            }
        }
    }

    fn flags(self) -> u8 {
        match self {
            Self::Tuple(types) if types.len() > super::text::printer::LONGEST_INLINE_TUPLE => {
                MAY_ALIAS
            }
            Self::Opaque(text) => text.flags(),
            Self::Dialect { name, parameters } if may_alias(name, parameters) => MAY_ALIAS,
            _ => 0,
        }
    }
}
