//! Choosing, naming and ordering aliases.
//!
//! MLIR gives an alias to every affine map, integer set and location, to distinct attributes that
//! refer to something, to long tuples and to whatever a dialect asks for. It defines them by depth
//! of nesting, types before attributes, then by name, then in the order met. We do the same, and
//! add two kinds of our own:
//!
//! - What an opaque body mentions by an alias keeps one, since we cannot tell whether that body
//!   would read the same with the definition pasted in.
//! - If sharing would make the file vastly larger than the IR, as aliases of aliases do, every
//!   large part that occurs twice gets one. The file is then *compact*.
//!
//! Nodes know whether they contain anything of these kinds, so visiting the rest costs one test.

use std::borrow::Cow;
use std::collections::hash_map;
use std::ops::Range;
use std::sync::Mutex;

use foldhash::{HashMap, HashSet};

use super::attributes::Elide;
use super::{LONGEST_INLINE_TUPLE, Numbering, Printer};
use crate::ir::parametric::chosen_alias;
use crate::ir::uniquer::{Child, HEAVY, Kind, MAY_ALIAS, NODE_WEIGHT};
use crate::ir::{Attribute, AttributeKind, Location, LocationKind, Mention, Opaque, Type, TypeKind};

/// A file is compact if it would otherwise exceed this many bytes, plus a multiple of its distinct parts.
const MOST_EXPANSION: (u64, u64) = (64 << 20, 16);

/// Something that can have an alias. A location is never an `Attribute` here.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Item<'c> {
    Type(Type<'c>),
    Attribute(Attribute<'c>),
    Location(Location<'c>),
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

    fn is_type(self) -> bool {
        matches!(self, Self::Type(_))
    }

    fn opaque(self) -> Option<Opaque<'c>> {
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
    fn list_parts(self, parts: &mut Vec<Self>) -> u64 {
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
                LocationKind::Name { name, child } if child.is_unknown() => visit(Child::Attribute(name.into())),
                kind => AttributeKind::Location(kind).for_each_child(visit),
            },
        }
        size
    }

    /// The name that MLIR gives to aliases of this item.
    fn own_name(self) -> Option<Cow<'static, str>> {
        let chosen = match self {
            Self::Location(_) => return Some("loc".into()),
            Self::Type(ty) => match ty.kind() {
                TypeKind::Tuple(types) if types.len() > LONGEST_INLINE_TUPLE => return Some("tuple".into()),
                TypeKind::Dialect { name, parameters } => chosen_alias(name, parameters),
                _ => return None,
            },
            Self::Attribute(attribute) => match attribute.kind() {
                AttributeKind::AffineMap(_) => return Some("map".into()),
                AttributeKind::IntegerSet(_) => return Some("set".into()),
                AttributeKind::Distinct { referenced, .. } if !referenced.is_unit() => return Some("distinct".into()),
                AttributeKind::Dialect { name, parameters, .. } => chosen_alias(name, parameters),
                _ => return None,
            },
        };
        Some(sanitize(chosen?.as_bytes()).into())
    }
}

/// A name that is valid after `#` or `!`. A dot would make it a dialect's attribute.
fn sanitize(name: &[u8]) -> String {
    let mut valid = String::from(if name.first().is_none_or(u8::is_ascii_digit) { "_" } else { "" });
    for &byte in name {
        match byte {
            b' ' => valid.push('_'),
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'$' | b'_' | b'-' => valid.push(byte.into()),
            _ => valid += &format!("{byte:X}"),
        }
    }
    valid
}

impl Type<'_> {
    /// False if nothing in this type has an alias, so that collecting it can be skipped.
    #[inline]
    pub(crate) fn may_alias(self) -> bool {
        self.0.has(MAY_ALIAS)
    }
}

impl Attribute<'_> {
    /// False if nothing in this attribute has an alias, so that collecting it can be skipped.
    #[inline]
    pub(crate) fn may_alias(self) -> bool {
        self.0.has(MAY_ALIAS)
    }
}

struct Entry<'c> {
    item: Item<'c>,
    name: Option<Cow<'static, str>>,
    /// Whether its definition can follow the module, as it can if only locations of operations use it.
    deferred: bool,
    /// The entries that it contains: a range of `AliasCollector::children`.
    children: Range<u32>,
    /// About how many bytes it prints besides those.
    own_size: u64,
    /// How often it is printed other than as part of another entry.
    top_level_uses: u32,
    /// How often it is referred to at all.
    uses: u32,
}

/// Gathers the types, attributes and locations of a file, in the order that decides their aliases.
#[derive(Default)]
pub struct AliasCollector<'c> {
    /// In the order met.
    entries: Vec<Entry<'c>>,
    indices: HashMap<Item<'c>, u32>,
    children: Vec<u32>,
    /// Two stacks for the entries that are being visited: their parts, and the indices found so far.
    parts: Vec<Item<'c>>,
    pending: Vec<u32>,
    /// Entries, each after all that it contains.
    bottom_up: Vec<u32>,
    numbered: bool,
}

impl<'c> AliasCollector<'c> {
    /// Notes one use of a type.
    #[inline]
    pub fn ty(&mut self, ty: Type<'c>) {
        if ty.may_alias() {
            self.top_level(Item::Type(ty), false);
        }
    }

    /// Notes one use of an attribute.
    #[inline]
    pub fn attribute(&mut self, attribute: Attribute<'c>) {
        if attribute.may_alias() {
            self.top_level(attribute.into(), false);
        }
    }

    /// Notes one use of a location. That of an operation is `deferred`: it may be defined after the module.
    pub fn location(&mut self, location: Location<'c>, deferred: bool) {
        self.top_level(Item::Location(location), deferred);
    }

    pub(super) fn top_level(&mut self, item: Item<'c>, deferred: bool) {
        let index = self.visit(item, deferred);
        let uses = &mut self.entries[index as usize].top_level_uses;
        *uses = uses.saturating_add(1);
    }

    fn visit(&mut self, item: Item<'c>, deferred: bool) -> u32 {
        let index = match self.indices.entry(item) {
            hash_map::Entry::Occupied(known) => *known.get(),
            hash_map::Entry::Vacant(slot) => {
                let index = *slot.insert(self.entries.len() as u32);
                self.add(item, deferred);
                index
            }
        };
        let entry = &mut self.entries[index as usize];
        entry.uses = entry.uses.saturating_add(1);
        if entry.deferred && !deferred {
            self.define_early(index);
        }
        index
    }

    fn add(&mut self, item: Item<'c>, deferred: bool) {
        let (index, first_child) = (self.entries.len(), self.pending.len());
        self.entries.push(Entry {
            item,
            name: item.own_name(),
            deferred,
            children: 0..0,
            own_size: 0,
            top_level_uses: 0,
            uses: 0,
        });
        if let Item::Attribute(attribute) = item {
            self.numbered |=
                matches!(attribute.kind(), AttributeKind::Distinct { .. } | AttributeKind::DenseResource { .. });
        }
        if let Some(text) = item.opaque() {
            for mention in text.mentions {
                self.mention(text, mention, deferred);
            }
        }
        // The parts wait on the heap, so that deep nesting takes little stack.
        let first_part = self.parts.len();
        let own_size = item.list_parts(&mut self.parts);
        for part in first_part..self.parts.len() {
            let child = self.visit(self.parts[part], deferred);
            self.pending.push(child);
        }
        self.parts.truncate(first_part);
        let start = self.children.len() as u32;
        self.children.extend(self.pending.drain(first_child..));
        let entry = &mut self.entries[index];
        (entry.children, entry.own_size) = (start..self.children.len() as u32, own_size);
        self.bottom_up.push(index as u32);
    }

    fn mention(&mut self, text: Opaque<'c>, mention: &Mention<'c>, deferred: bool) {
        let index = self.visit(Item::mentioned(text, mention), deferred);
        self.pending.push(index);
        if let [b'#' | b'!', name @ ..] = &text.body[mention.start..mention.end] {
            let stem = name.iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |last| last + 1);
            self.entries[index as usize].name.get_or_insert_with(|| sanitize(&name[..stem]).into());
        }
    }

    fn define_early(&mut self, index: u32) {
        let entry = &mut self.entries[index as usize];
        if std::mem::take(&mut entry.deferred) {
            for child in entry.children.clone() {
                self.define_early(self.children[child as usize]);
            }
        }
    }

    /// A value for each entry, made from the entry and the values of its children.
    fn fold<T: Copy + Default>(&self, combine: impl Fn(&Entry<'c>, &mut dyn Iterator<Item = T>) -> T) -> Vec<T> {
        let mut values = vec![T::default(); self.entries.len()];
        for &index in &self.bottom_up {
            let entry = &self.entries[index as usize];
            let mut children = entry.children.clone().map(|child| values[self.children[child as usize] as usize]);
            values[index as usize] = combine(entry, &mut children);
        }
        values
    }

    fn expands_too_far(&self) -> bool {
        // The size of an entry in full, and at a use.
        let sizes = self.fold(|entry, children: &mut dyn Iterator<Item = (u64, u64)>| {
            let full = children.fold(entry.own_size, |sum, (_, used)| sum.saturating_add(used));
            (full, if entry.name.is_some() { NODE_WEIGHT.into() } else { full })
        });
        let (mut printed, mut distinct) = (0u64, 0u64);
        for (entry, (full, used)) in self.entries.iter().zip(sizes).filter(|(entry, _)| entry.item.is_heavy()) {
            // The location of a block's argument prints in full despite its alias.
            let each = if matches!(entry.item, Item::Location(_)) && !entry.deferred { full } else { used };
            let definition = if entry.name.is_some() { full } else { 0 };
            printed =
                printed.saturating_add(each.saturating_mul(entry.top_level_uses.into())).saturating_add(definition);
            distinct += entry.own_size;
        }
        printed > MOST_EXPANSION.0 + MOST_EXPANSION.1 * distinct
    }

    /// Names and orders the aliases.
    pub fn finish(mut self) -> Aliases<'c> {
        let compact = self.expands_too_far();
        for entry in self.entries.iter_mut().filter(|entry| compact && entry.uses > 1 && entry.item.is_heavy()) {
            entry.name.get_or_insert(if entry.item.is_type() { "type" } else { "attr" }.into());
        }
        let depths = self.fold(|entry, children: &mut dyn Iterator<Item = u32>| match children.max() {
            Some(deepest @ 1..) => deepest + 1,
            _ => entry.name.is_some().into(),
        });
        let named =
            self.entries.iter().enumerate().filter_map(|(index, entry)| Some((index, entry, entry.name.as_deref()?)));
        let mut named: Vec<_> = named.collect();
        named.sort_by_key(|&(index, entry, name)| (depths[index], !entry.item.is_type(), name));

        let mut namer = Namer::new(named.iter().map(|&(_, _, name)| name));
        let mut spellings = vec![0..0; self.entries.len()];
        let mut definitions = Vec::with_capacity(named.len());
        for (index, entry, name) in named {
            spellings[index] = namer.spell(if entry.item.is_type() { b'!' } else { b'#' }, name);
            definitions.push((entry.item, index as u32, entry.deferred));
        }
        let indices = if definitions.is_empty() { HashMap::default() } else { self.indices };
        Aliases {
            indices,
            spellings,
            text: namer.text,
            definitions,
            compact,
            numbered: self.numbered,
            numbering: Mutex::default(),
        }
    }
}

/// Spells `#map`, `#map1`, `#map2` and so on into one buffer.
struct Namer<'n> {
    text: Vec<u8>,
    counts: HashMap<&'n str, usize>,
    /// Names that another name with a number after it could be mistaken for.
    reserved: HashSet<&'n [u8]>,
}

impl<'n> Namer<'n> {
    fn new(names: impl Iterator<Item = &'n str>) -> Self {
        let reserved = names.filter(|name| name.ends_with(|last: char| last.is_ascii_digit() || last == '_'));
        Self { text: Vec::new(), counts: HashMap::default(), reserved: reserved.map(str::as_bytes).collect() }
    }

    fn spell(&mut self, sigil: u8, name: &'n str) -> Range<usize> {
        let (start, count) = (self.text.len(), self.counts.entry(name).or_default());
        loop {
            let number = std::mem::replace(count, *count + 1);
            self.text.push(sigil);
            self.text.extend_from_slice(name.as_bytes());
            if number == 0 {
                return start..self.text.len();
            }
            if name.ends_with(|last: char| last.is_ascii_digit()) {
                self.text.push(b'_');
                // `a1` and `a1_` would both go on to `a1_1`. The first gives way.
                if self.reserved.contains(&self.text[start + 1..]) {
                    self.text.push(b'0');
                }
            }
            self.text.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
            if !self.reserved.contains(&self.text[start + 1..]) {
                return start..self.text.len();
            }
            self.text.truncate(start);
        }
    }
}

/// The aliases of one file. Threads may share them.
#[derive(Default)]
pub struct Aliases<'c> {
    indices: HashMap<Item<'c>, u32>,
    /// For each index, a range of `text` that is empty if there is no alias.
    spellings: Vec<Range<usize>>,
    text: Vec<u8>,
    /// In order: each item with its index, and whether it is deferred.
    definitions: Vec<(Item<'c>, u32, bool)>,
    compact: bool,
    numbered: bool,
    pub(super) numbering: Mutex<Numbering<'c>>,
}

impl<'c> Aliases<'c> {
    /// Whether the file has distinct attributes or resources. These are numbered as they are first
    /// printed, so its parts must then be printed in order.
    pub fn needs_serial_printing(&self) -> bool {
        self.numbered
    }

    pub(super) fn is_compact(&self) -> bool {
        self.compact
    }

    #[inline]
    pub(super) fn get(&self, item: Item<'c>) -> Option<&[u8]> {
        Some(self.spelling(*self.indices.get(&item)?)).filter(|alias| !alias.is_empty())
    }

    fn spelling(&self, index: u32) -> &[u8] {
        &self.text[self.spellings[index as usize].clone()]
    }
}

impl<'c> Printer<'_, 'c> {
    /// The definitions that go before the module, one to a line.
    pub fn alias_definitions(&mut self) {
        self.definitions(false);
    }

    /// The definitions that go after the module, one to a line.
    pub fn deferred_alias_definitions(&mut self) {
        self.definitions(true);
    }

    fn definitions(&mut self, deferred: bool) {
        let Some(aliases) = self.aliases else { return };
        for &(item, index, _) in aliases.definitions.iter().filter(|definition| definition.2 == deferred) {
            self.out.extend_from_slice(aliases.spelling(index));
            self.text(" = ");
            self.in_place(item);
            self.out.push(b'\n');
        }
    }

    pub(super) fn in_place(&mut self, item: Item<'c>) {
        match item {
            Item::Type(ty) => self.type_in_place(ty),
            Item::Attribute(attribute) => self.attribute_in_place(attribute, Elide::Never),
            Item::Location(location) => self.location_in_place(location.kind()),
        }
    }
}
