//! Attributes: constant data, as one-word handles to nodes that the context interns.

mod builtin;
mod dictionary;
mod elements;
mod hooks;
mod integer;
mod location;
pub(super) mod numbers;
mod references;
mod resource;
mod string;

pub use dictionary::{Dictionary, NamedAttribute};
pub(crate) use elements::MAX_LISTED_RANK;
pub use elements::{DenseArray, DenseElements};
pub use hooks::ConstantHooks;
pub(crate) use integer::IntegerRange;
pub use integer::IntegerValue;
pub use location::{Location, LocationKind};
pub use numbers::Number;
pub use resource::{Blob, Resource};
pub use string::StringAttr;
pub(super) use {elements::read_bits, elements::read_signed, integer::wrap};

use super::parametric::may_alias;
use super::uniquer::{
    Arena, Child, HAS_REFERENCE, MAY_ALIAS, Node, NodeKind, Probe, handle, intern, intern_leaf,
};
use super::{AffineMap, FloatValue, IntegerSet, Opaque, Type};
use crate::{AttributeName, Context, Result};

/// An attribute. It is interned: equal attributes of one context are the same address.
///
/// ```
/// use dialect_registry::{Attribute, Context, Type};
///
/// let context = Context::new();
/// let seven = Attribute::integer(Type::i32(&context), 7)?;
/// let list = Attribute::array(&context, &[seven, Attribute::string(&context, "up")])?;
/// assert_eq!(list.to_string(), r#"[7 : i32, "up"]"#);
/// assert_eq!(seven.as_i64(), Some(7));
/// # Ok::<(), dialect_registry::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Attribute<'c>(pub(super) &'c Node<AttributeKind<'c>>);

handle!(Attribute, AttributeKind, OwnedAttribute, attribute, "attribute");

/// What an [`Attribute`] is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum AttributeKind<'c> {
    /// `unit`.
    Unit,
    /// `7 : i32`; also `true` and `false`, whose type is `i1`.
    Integer { ty: Type<'c>, value: IntegerValue<'c> },
    /// `1.5 : f32`.
    Float { ty: Type<'c>, value: FloatValue },
    /// `"text"` or `"text" : type`. It may hold any bytes.
    String { bytes: &'c [u8], ty: Option<Type<'c>> },
    /// A type used as an attribute.
    Type(Type<'c>),
    /// `[a, b]`.
    Array(&'c [Attribute<'c>]),
    /// `{a = 1, b}`, sorted by name.
    Dictionary(&'c [NamedAttribute<'c>]),
    /// `@root::@nested`.
    SymbolRef { root: StringAttr<'c>, nested: &'c [StringAttr<'c>] },
    /// `affine_map<(d0) -> (d0 + 1)>`.
    AffineMap(AffineMap<'c>),
    /// `affine_set<(d0) : (d0 >= 0)>`.
    IntegerSet(IntegerSet<'c>),
    /// `strided<[4, 1], offset: ?>`, where `?` is [`DYNAMIC`](super::DYNAMIC).
    Strided { offset: i64, strides: &'c [i64] },
    /// `array<i32: 1, 2>`.
    DenseArray(DenseArray<'c>),
    /// `dense<[1, 2]> : tensor<2xi32>`.
    Dense(DenseElements<'c>),
    /// `dense<["a", "b"]> : tensor<2x!d.string>`. A single string stands for every element.
    DenseStrings { ty: Type<'c>, strings: &'c [&'c [u8]] },
    /// `dense_resource<name> : tensor<2xi32>`.
    DenseResource { ty: Type<'c>, resource: Resource<'c> },
    /// `sparse<indices, values> : tensor<4xi32>`. Both parts are dense attributes.
    Sparse { ty: Type<'c>, indices: Attribute<'c>, values: Attribute<'c> },
    /// `distinct[0]<referenced>`. `id` tells it from all others of its context; it is not the
    /// printed number.
    Distinct { id: u64, referenced: Attribute<'c> },
    /// `loc(..)`.
    Location(LocationKind<'c>),
    /// An attribute that no registered dialect declares, kept as its text. So is `dense<..>` or
    /// `sparse<..>` of another dialect's type: its dialect is `builtin`, and its body is the whole
    /// literal.
    Opaque { text: Opaque<'c>, ty: Option<Type<'c>> },
    /// An attribute that a dialect declares. See [`Parametric`](super::Parametric).
    Dialect { name: AttributeName<'c>, parameters: &'c [Attribute<'c>], ty: Option<Type<'c>> },
}

impl<'c> Attribute<'c> {
    /// `check` runs only for an attribute that is not interned yet.
    #[inline]
    pub(super) fn intern<'k>(
        context: &'c Context,
        key: impl Probe<AttributeKind<'k>>,
        check: impl FnOnce() -> Result<()>,
    ) -> Result<Self> {
        intern(context, key, check).map(Self)
    }

    #[inline]
    fn leaf<'k>(context: &'c Context, key: impl Probe<AttributeKind<'k>>) -> Self {
        Self(intern_leaf(context, key))
    }

    /// The type of the value that this attribute stands for: what follows its colon.
    #[inline]
    pub fn ty(self) -> Option<Type<'c>> {
        match self.kind() {
            AttributeKind::Integer { ty, .. }
            | AttributeKind::Float { ty, .. }
            | AttributeKind::DenseStrings { ty, .. }
            | AttributeKind::DenseResource { ty, .. }
            | AttributeKind::Sparse { ty, .. } => Some(ty),
            AttributeKind::Dense(dense) => Some(dense.ty()),
            AttributeKind::String { ty, .. }
            | AttributeKind::Opaque { ty, .. }
            | AttributeKind::Dialect { ty, .. } => ty,
            _ => None,
        }
    }

    /// The name that this attribute is declared under, such as `builtin.array`. Extensions attach
    /// models to it.
    pub fn name(self) -> AttributeName<'c> {
        let name = match self.kind() {
            AttributeKind::Unit => "builtin.unit",
            AttributeKind::Integer { .. } => "builtin.integer",
            AttributeKind::Float { .. } => "builtin.float",
            AttributeKind::String { .. } => "builtin.string",
            AttributeKind::Type(_) => "builtin.type",
            AttributeKind::Array(_) => "builtin.array",
            AttributeKind::Dictionary(_) => "builtin.dictionary",
            AttributeKind::SymbolRef { .. } => "builtin.symbol_ref",
            AttributeKind::AffineMap(_) => "builtin.affine_map",
            AttributeKind::IntegerSet(_) => "builtin.integer_set",
            AttributeKind::Strided { .. } => "builtin.strided_layout",
            AttributeKind::DenseArray(_) => "builtin.dense_array",
            AttributeKind::Dense(_) => "builtin.dense_int_or_fp_elements",
            AttributeKind::DenseStrings { .. } => "builtin.dense_string_elements",
            AttributeKind::DenseResource { .. } => "builtin.dense_resource_elements",
            AttributeKind::Sparse { .. } => "builtin.sparse_elements",
            AttributeKind::Distinct { .. } => "builtin.distinct",
            AttributeKind::Location(LocationKind::Unknown) => "builtin.unknown_loc",
            AttributeKind::Location(LocationKind::File { .. }) => "builtin.file_line_range",
            AttributeKind::Location(LocationKind::Name { .. }) => "builtin.name_loc",
            AttributeKind::Location(LocationKind::CallSite { .. }) => "builtin.call_site_loc",
            AttributeKind::Location(LocationKind::Fused { .. }) => "builtin.fused_loc",
            AttributeKind::Opaque { .. } => "builtin.opaque",
            AttributeKind::Dialect { name, .. } => return name,
        };
        self.context().attribute_name(name)
    }

    /// This attribute's model of an interface: its dialect's own, or one that an extension
    /// attached.
    pub fn interface<I: crate::Interface + ?Sized>(self) -> Result<Option<&'c I>> {
        self.name().interface::<I>()
    }
}

impl<'k> NodeKind<'k> for AttributeKind<'k> {
    #[inline]
    fn copy_into(&mut self, arena: &Arena<'k>) {
        match self {
            Self::String { bytes, .. } => arena.keep_terminated(bytes),
            Self::Integer { value: IntegerValue::Big(bytes), .. }
            | Self::DenseArray(DenseArray { bytes, .. })
            | Self::Dense(DenseElements { bytes, .. }) => arena.keep(bytes),
            Self::Array(elements) | Self::Dialect { parameters: elements, .. } => {
                arena.keep(elements)
            }
            Self::Dictionary(entries) => arena.keep(entries),
            Self::SymbolRef { nested, .. } => arena.keep(nested),
            Self::DenseStrings { strings, .. } => arena.keep_each(strings),
            Self::AffineMap(map) => arena.keep(&mut map.results),
            Self::IntegerSet(set) => arena.keep(&mut set.constraints),
            Self::Strided { strides, .. } => arena.keep(strides),
            Self::Location(LocationKind::Fused { locations, .. }) => arena.keep(locations),
            Self::Opaque { text, .. } => text.copy_into(arena),
            Self::Unit
            | Self::Integer { value: IntegerValue::Small(_), .. }
            | Self::Float { .. }
            | Self::Type(_)
            | Self::DenseResource { .. }
            | Self::Sparse { .. }
            | Self::Distinct { .. }
            | Self::Location(
                LocationKind::Unknown
                | LocationKind::File { .. }
                | LocationKind::Name { .. }
                | LocationKind::CallSite { .. },
            ) => {}
        }
    }

    #[inline]
    fn for_each_child(self, mut visit: impl FnMut(Child<'k>)) {
        let mut attribute = |attribute: Attribute<'k>| visit(Child::Attribute(attribute));
        let (text, ty) = match self {
            Self::Unit => (0, None),
            Self::Integer { ty, value: IntegerValue::Big(bytes) } => (3 * bytes.len(), Some(ty)),
            Self::Integer { ty, .. } | Self::Float { ty, .. } | Self::Type(ty) => (0, Some(ty)),
            Self::String { bytes, ty } => (bytes.len(), ty),
            Self::Array(elements) => return elements.iter().copied().for_each(attribute),
            Self::Dictionary(entries) => {
                return entries
                    .iter()
                    .flat_map(|entry| [entry.name.into(), entry.value])
                    .for_each(attribute);
            }
            Self::SymbolRef { root, nested } => {
                return [root].iter().chain(nested).for_each(|&name| attribute(name.into()));
            }
            Self::AffineMap(map) => {
                map.results.iter().for_each(|&result| visit(Child::Affine(result)));
                (4 * (map.dims as usize + map.symbols as usize), None)
            }
            Self::IntegerSet(set) => {
                set.constraints.iter().for_each(|constraint| visit(Child::Affine(constraint.expr)));
                (4 * (set.dims as usize + set.symbols as usize), None)
            }
            Self::Strided { strides, .. } => (3 * strides.len(), None),
            Self::DenseArray(array) => (2 * array.bytes.len(), Some(array.element_type())),
            Self::Dense(dense) => (2 * dense.bytes.len(), Some(dense.ty())),
            Self::DenseStrings { ty, strings } => {
                (strings.iter().map(|string| string.len() + 4).sum(), Some(ty))
            }
            Self::DenseResource { ty, resource } => {
                visit(Child::Owner(resource.context()));
                (resource.name().len(), Some(ty))
            }
            Self::Sparse { ty, indices, values } => {
                [indices, values].into_iter().for_each(attribute);
                (0, Some(ty))
            }
            Self::Distinct { referenced, .. } => return attribute(referenced),
            Self::Location(location) => return location.for_each_child(visit),
            Self::Opaque { text, ty } => {
                text.for_each_child(&mut visit);
                (0, ty)
            }
            Self::Dialect { name, parameters, ty } => {
                parameters.iter().copied().for_each(attribute);
                visit(Child::Owner(name.context()));
                (0, ty)
            }
        };
        visit(Child::Text(text));
        if let Some(ty) = ty {
            visit(Child::Type(ty));
        }
    }

    #[inline]
    fn continues_in(self, child: Child<'k>) -> bool {
        matches!((self, child), (Self::Location(LocationKind::CallSite { .. }), Child::Location(inner)) if inner.is_call_site())
    }

    fn flags(self) -> u8 {
        match self {
            Self::AffineMap(_)
            | Self::IntegerSet(_)
            | Self::DenseResource { .. }
            | Self::Distinct { .. }
            | Self::Location(_) => MAY_ALIAS,
            Self::SymbolRef { .. } => HAS_REFERENCE,
            Self::Opaque { text, .. } => text.flags(),
            Self::Dialect { name, parameters, .. } if may_alias(name, parameters) => MAY_ALIAS,
            _ => 0,
        }
    }
}
