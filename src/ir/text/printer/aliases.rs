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

use std::ops::Range;
use std::sync::Mutex;

use smallvec::SmallVec;

use super::attributes::Elide;
use super::item::ByItem;
use super::names::{Namer, Stem, Stems};
use super::{Item, Numbering, Printer};
use crate::ir::uniquer::NODE_WEIGHT;
use crate::ir::{Allowance, AttributeKind, Location, Mention, Opaque};

/// A file is compact if it would otherwise exceed its allowance plus this multiple of its distinct
/// parts.
const MOST_EXPANSION: u64 = 16;

struct Entry<'c> {
    item: Item<'c>,
    name: Option<Stem>,
    /// Whether its definition can follow the module, as it can if only locations of operations use
    /// it.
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

/// An entry whose parts are being visited.
struct Open {
    index: u32,
    /// Its parts in `AliasCollector::parts`, and the next to visit.
    parts: Range<usize>,
    next: usize,
    /// Where its children start in `AliasCollector::pending`.
    first_child: usize,
}

/// Gathers the types, attributes and locations of a file, in the order that decides their aliases.
#[derive(Default)]
pub(super) struct AliasCollector<'c> {
    /// In the order met.
    entries: Vec<Entry<'c>>,
    /// The index of each entry. The second half is room for [`Aliases::spellings`], which this map
    /// becomes.
    indices: ByItem<'c, [u32; 2]>,
    stems: Stems,
    children: Vec<u32>,
    /// Two stacks for the entries that are being visited: their parts, and the indices found so
    /// far.
    parts: Vec<Item<'c>>,
    pending: Vec<u32>,
    /// Entries, each after all that it contains.
    bottom_up: Vec<u32>,
    numbered: bool,
    /// Whether uses are [incidental](Printer::set_incidental) at the moment.
    pub(super) is_incidental: bool,
    /// Such uses, which are visited last so that they change neither the names nor their order.
    incidental: Vec<Item<'c>>,
    is_nameless: bool,
}

impl<'c> AliasCollector<'c> {
    /// Notes one use of a location. That of an operation is `deferred`: it may be defined after the
    /// module.
    pub(super) fn location(&mut self, location: Location<'c>, deferred: bool) {
        self.top_level(Item::Location(location), deferred);
    }

    pub(super) fn top_level(&mut self, item: Item<'c>, deferred: bool) {
        if self.is_incidental {
            return self.incidental.push(item);
        }
        let index = self.visit(item, deferred);
        let uses = &mut self.entries[index as usize].top_level_uses;
        *uses = uses.saturating_add(1);
    }

    /// Unfinished entries wait in a list, since a chain of call sites may be of any length.
    fn visit(&mut self, item: Item<'c>, deferred: bool) -> u32 {
        let mut open = SmallVec::<[Open; 4]>::new();
        let index = self.meet(item, deferred, &mut open);
        while let Some(entry) = open.last_mut() {
            if entry.next < entry.parts.end {
                entry.next += 1;
                self.meet(self.parts[entry.next - 1], deferred, &mut open);
            } else if let Some(entry) = open.pop() {
                self.close(entry);
            }
        }
        self.pending.pop();
        index
    }

    /// Counts a use of `item` and leaves its index pending. If it is new, it is opened.
    #[inline]
    fn meet(&mut self, item: Item<'c>, deferred: bool, open: &mut SmallVec<[Open; 4]>) -> u32 {
        let next = self.entries.len() as u32;
        let index = self.indices.entry(item).or_insert([next, 0])[0];
        self.pending.push(index);
        if index == next {
            open.push(self.open(item, deferred));
        }
        let entry = &mut self.entries[index as usize];
        entry.uses = entry.uses.saturating_add(1);
        if entry.deferred && !deferred {
            self.define_early(index);
        }
        index
    }

    fn open(&mut self, item: Item<'c>, deferred: bool) -> Open {
        let (index, first_child) = (self.entries.len(), self.pending.len());
        self.entries.push(Entry {
            item,
            name: item.own_name(&mut self.stems).filter(|_| !self.is_nameless),
            deferred,
            children: 0..0,
            own_size: 0,
            top_level_uses: 0,
            uses: 0,
        });
        if let Item::Attribute(attribute) = item {
            self.numbered |= matches!(
                attribute.kind(),
                AttributeKind::Distinct { .. } | AttributeKind::DenseResource { .. }
            );
        }
        if let Some(text) = item.opaque() {
            for mention in text.mentions {
                self.mention(text, mention, deferred);
            }
        }
        let next = self.parts.len();
        self.entries[index].own_size = item.list_parts(&mut self.parts);
        Open { index: index as u32, parts: next..self.parts.len(), next, first_child }
    }

    fn close(&mut self, Open { index, parts, first_child, .. }: Open) {
        self.parts.truncate(parts.start);
        let start = self.children.len() as u32;
        self.children.extend(self.pending.drain(first_child..));
        self.entries[index as usize].children = start..self.children.len() as u32;
        self.bottom_up.push(index);
    }

    fn mention(&mut self, text: Opaque<'c>, mention: &Mention<'c>, deferred: bool) {
        let index = self.visit(Item::mentioned(text, mention), deferred);
        self.pending.push(index);
        if let [b'#' | b'!', name @ ..] = &text.body[mention.start..mention.end] {
            let stem =
                name.iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |last| last + 1);
            self.entries[index as usize].name.get_or_insert_with(|| self.stems.get(&name[..stem]));
        }
    }

    fn define_early(&mut self, index: u32) {
        let mut pending = vec![index];
        while let Some(index) = pending.pop() {
            let entry = &mut self.entries[index as usize];
            if std::mem::take(&mut entry.deferred) {
                pending.extend(entry.children.clone().map(|child| self.children[child as usize]));
            }
        }
    }

    /// A value for each entry, made from the entry and the values of its children.
    fn fold<T: Copy + Default>(
        &self,
        combine: impl Fn(&Entry<'c>, &mut dyn Iterator<Item = T>) -> T,
    ) -> Vec<T> {
        let mut values = vec![T::default(); self.entries.len()];
        for &index in &self.bottom_up {
            let entry = &self.entries[index as usize];
            let mut children =
                entry.children.clone().map(|child| values[self.children[child as usize] as usize]);
            values[index as usize] = combine(entry, &mut children);
        }
        values
    }

    fn expands_too_far(&self, allowance: Allowance) -> bool {
        // The size of an entry in full, and at a use.
        let sizes = self.fold(|entry, children: &mut dyn Iterator<Item = (u64, u64)>| {
            let full = children.fold(entry.own_size, |sum, (_, used)| sum.saturating_add(used));
            (full, if entry.name.is_some() { NODE_WEIGHT.into() } else { full })
        });
        let (mut printed, mut distinct) = (0u64, 0u64);
        for (entry, (full, used)) in
            self.entries.iter().zip(sizes).filter(|(entry, _)| entry.item.is_heavy())
        {
            // The location of a block's argument prints in full despite its alias.
            let each = if matches!(entry.item, Item::Location(_)) && !entry.deferred {
                full
            } else {
                used
            };
            let definition = if entry.name.is_some() { full } else { 0 };
            printed = printed
                .saturating_add(each.saturating_mul(entry.top_level_uses.into()))
                .saturating_add(definition);
            distinct += entry.own_size;
        }
        printed > allowance.bytes() as u64 + MOST_EXPANSION * distinct
    }

    /// What only incidental uses reach has no name, unless an opaque body needs it to.
    fn visit_incidental(&mut self) {
        self.is_nameless = true;
        for item in std::mem::take(&mut self.incidental) {
            self.top_level(item, false);
        }
    }

    /// Names and orders the aliases.
    pub(super) fn finish(mut self, allowance: Allowance) -> Aliases<'c> {
        self.visit_incidental();
        let compact = self.expands_too_far(allowance);
        for entry in self
            .entries
            .iter_mut()
            .filter(|entry| compact && entry.uses > 1 && entry.item.is_heavy())
        {
            entry.name.get_or_insert(if entry.item.is_type() { Stem::TYPE } else { Stem::ATTR });
        }
        let depths =
            self.fold(|entry, children: &mut dyn Iterator<Item = u32>| match children.max() {
                Some(deepest @ 1..) => deepest + 1,
                _ => entry.name.is_some().into(),
            });
        let mut namer = Namer::new(&self.stems);
        let mut order = Vec::new();
        for (index, (entry, depth)) in self.entries.iter().zip(depths).enumerate() {
            order.extend(entry.name.map(|stem| {
                ((depth, !entry.item.is_type(), namer.rank(stem)), index as u32, stem)
            }));
        }
        order.sort_by_key(|&(key, ..)| key);

        let mut aliases = Aliases { compact, numbered: self.numbered, ..Aliases::default() };
        let mut spellings = vec![[0; 2]; self.entries.len()];
        for (_, index, stem) in order {
            let (Entry { item, deferred, .. }, start) =
                (&self.entries[index as usize], aliases.text.len());
            aliases.text.push(if item.is_type() { '!' } else { '#' });
            namer.spell(stem, &mut aliases.text);
            let spelling = [start, aliases.text.len()]
                .map(|at| u32::try_from(at).expect("the names of aliases fit in 4 GiB"));
            spellings[index as usize] = spelling;
            aliases.definitions.push((*item, spelling, *deferred));
        }
        self.indices.values_mut().for_each(|slot| *slot = spellings[slot[0] as usize]);
        Aliases { spellings: self.indices, ..aliases }
    }
}

/// The aliases of one file. Threads may share them.
#[derive(Default)]
pub(in crate::ir) struct Aliases<'c> {
    /// The start and end of an item's name in `text`, which are equal if it has none.
    spellings: ByItem<'c, [u32; 2]>,
    text: String,
    /// In order: each item with its spelling, and whether it is deferred.
    definitions: Vec<(Item<'c>, [u32; 2], bool)>,
    compact: bool,
    numbered: bool,
    pub(super) numbering: Mutex<Numbering<'c>>,
}

impl<'c> Aliases<'c> {
    /// Whether the file has distinct attributes or resources. These are numbered as they are first
    /// printed, so its parts must then be printed in order.
    pub(in crate::ir) fn needs_serial_printing(&self) -> bool {
        self.numbered
    }

    pub(super) fn is_compact(&self) -> bool {
        self.compact
    }

    #[inline]
    pub(super) fn get(&self, item: Item<'c>) -> Option<&[u8]> {
        Some(self.spelling(*self.spellings.get(&item)?)).filter(|alias| !alias.is_empty())
    }

    fn spelling(&self, [start, end]: [u32; 2]) -> &[u8] {
        &self.text.as_bytes()[start as usize..end as usize]
    }
}

impl<'c> Printer<'_, 'c> {
    /// The definitions that go before the module, one to a line.
    pub(in crate::ir) fn alias_definitions(&mut self) {
        self.definitions(false);
    }

    /// The definitions that go after the module, one to a line.
    pub(in crate::ir) fn deferred_alias_definitions(&mut self) {
        self.definitions(true);
    }

    fn definitions(&mut self, deferred: bool) {
        let Some(aliases) = self.aliases else { return };
        for &(item, spelling, _) in
            aliases.definitions.iter().filter(|definition| definition.2 == deferred)
        {
            self.out.extend_from_slice(aliases.spelling(spelling));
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
