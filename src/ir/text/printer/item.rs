//! One view of the three kinds of thing that can have an alias.

use std::hash::{BuildHasher, Hash, Hasher};

use super::LONGEST_INLINE_TUPLE;
use super::names::{Stem, Stems};
use crate::ir::parametric::chosen_alias;
use crate::ir::uniquer::{Child, HEAVY, MAY_ALIAS, NODE_WEIGHT, NodeKind};
use crate::ir::{
    Attribute, AttributeKind, Location, LocationKind, Mention, Opaque, Type, TypeKind,
};

/// Something that can have an alias. A location is never an `Attribute` here.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Item<'c> {
    Type(Type<'c>),
    Attribute(Attribute<'c>),
    Location(Location<'c>),
}

/// For maps whose keys are items, whose hashes are final.
pub(super) type ByItem<'c, V> =
    std::collections::HashMap<Item<'c>, V, crate::core::sync::Prehashed>;

/// Items are printed in about the order that they were made, and each lookup in a large map would
/// miss the cache. So neighbours, in memory or in a file, hash to neighbouring buckets.
impl Hash for Item<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let node = |address: usize| (0, 0, address / 64);
        let (file, column, place) = match *self {
            Self::Type(ty) => node(ty.0.address()),
            Self::Attribute(attribute) => node(attribute.0.address()),
            Self::Location(location) => match location.kind() {
                LocationKind::File { line, column, .. } => {
                    (location.anchor().0.address(), column, line as usize)
                }
                _ => node(location.anchor().0.address()),
            },
        };
        let (block, offset) = (place / 16, place as u64 % 16);
        let start = foldhash::fast::FixedState::default().hash_one((file, column, block));
        // A map takes the bucket from the low bits, and tells entries apart by the high ones.
        state.write_u64(start.wrapping_add(offset | offset << 60));
    }
}

impl<'c> From<Attribute<'c>> for Item<'c> {
    #[inline]
    fn from(attribute: Attribute<'c>) -> Self {
        attribute.as_location().map_or(Self::Attribute(attribute), Self::Location)
    }
}

impl<'c> Item<'c> {
    pub(super) fn mentioned(text: Opaque<'c>, mention: &Mention<'c>) -> Self {
        match mention.value.as_type() {
            Some(ty) if text.body[mention.start] == b'!' => Self::Type(ty),
            _ => mention.value.into(),
        }
    }

    pub(super) fn weight(self) -> u32 {
        match self {
            Self::Type(ty) => ty.0.weight(),
            Self::Attribute(attribute) => attribute.0.weight(),
            Self::Location(location) => location.anchor().0.weight(),
        }
    }

    pub(super) fn is_heavy(self) -> bool {
        self.weight() > HEAVY
    }

    pub(super) fn is_type(self) -> bool {
        matches!(self, Self::Type(_))
    }

    pub(super) fn opaque(self) -> Option<Opaque<'c>> {
        match self {
            Self::Type(ty) => match ty.kind() {
                TypeKind::Opaque(text) => Some(text),
                _ => None,
            },
            Self::Attribute(attribute) => match attribute.kind() {
                AttributeKind::Opaque { text, .. } => Some(text),
                _ => None,
            },
            Self::Location(_) => None,
        }
    }

    /// Appends the parts that may have aliases, other than mentions. Returns the size of the rest.
    pub(super) fn list_parts(self, parts: &mut Vec<Self>) -> u64 {
        let (mut size, opaque) = (u64::from(NODE_WEIGHT), self.opaque().is_some());
        let mut visit = |child: Child<'c>| match child {
            Child::Attribute(_) if opaque => {}
            Child::Type(ty) if ty.may_alias() => parts.push(Self::Type(ty)),
            Child::Attribute(attribute) if attribute.may_alias() => parts.push(attribute.into()),
            Child::Location(location) => parts.push(Self::Location(location)),
            _ => size += u64::from(child.weight()),
        };
        match self {
            Self::Type(ty) => ty.kind().for_each_child(visit),
            Self::Attribute(attribute) => attribute.kind().for_each_child(visit),
            Self::Location(location) => match location.kind() {
                LocationKind::Name { name, child } if child.is_unknown() => {
                    visit(Child::Attribute(name.into()))
                }
                kind => AttributeKind::Location(kind).for_each_child(visit),
            },
        }
        size
    }

    /// The name that MLIR gives to aliases of this item.
    pub(super) fn own_name(self, stems: &mut Stems) -> Option<Stem> {
        let chosen = match self {
            Self::Location(_) => return Some(Stem::LOC),
            Self::Type(ty) => match ty.kind() {
                TypeKind::Tuple(types) if types.len() > LONGEST_INLINE_TUPLE => {
                    return Some(Stem::TUPLE);
                }
                TypeKind::Dialect { name, parameters } => chosen_alias(name, parameters),
                _ => return None,
            },
            Self::Attribute(attribute) => match attribute.kind() {
                AttributeKind::AffineMap(_) => return Some(Stem::MAP),
                AttributeKind::IntegerSet(_) => return Some(Stem::SET),
                AttributeKind::Distinct { referenced, .. } if !referenced.is_unit() => {
                    return Some(Stem::DISTINCT);
                }
                AttributeKind::Dialect { name, parameters, .. } => chosen_alias(name, parameters),
                _ => return None,
            },
        };
        Some(stems.get(chosen?.as_bytes()))
    }
}

impl Type<'_> {
    /// Whether it takes more than about a kilobyte to spell out.
    #[inline]
    pub(crate) fn is_large(self) -> bool {
        Item::Type(self).is_heavy()
    }

    /// False if nothing in this type has an alias, so that collecting it can be skipped.
    #[inline]
    pub(crate) fn may_alias(self) -> bool {
        self.0.has(MAY_ALIAS)
    }
}

impl Attribute<'_> {
    /// Whether it takes more than about a kilobyte to spell out.
    #[inline]
    pub(crate) fn is_large(self) -> bool {
        Item::Attribute(self).is_heavy()
    }

    /// About how many bytes it takes with every shared part spelled out.
    pub(crate) fn expanded_size(self) -> u32 {
        self.0.weight()
    }

    /// False if nothing in this attribute has an alias, so that collecting it can be skipped.
    #[inline]
    pub(crate) fn may_alias(self) -> bool {
        self.0.has(MAY_ALIAS)
    }
}
