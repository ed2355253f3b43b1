//! What extensions and owners of interfaces put on one dialect, indexed.

use std::ops::RangeInclusive;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::dialect::{Effects, Extension, InterfaceInfo, Kind, Members, Model, Origin, Staged};
use crate::registry::Tier;
use crate::sync::hash_text;

/// What one extension or owner does to one dialect.
#[derive(Clone)]
pub(super) struct Layer {
    pub(super) staged: Arc<Staged>,
    /// The dialect's position among those that the extension received.
    pub(super) position: u32,
    /// Whether another extension, and not the registry, brought the extension.
    pub(super) nested: bool,
}

pub(super) type Layers = SmallVec<[Layer; 4]>;

#[derive(Default)]
pub(super) struct IndexedLayers {
    layers: Layers,
    /// Models on what the dialect declared, by target in the high half and interface in the low.
    attached: Index,
    /// Promises for what the dialect declared, by target.
    promised: Index,
    /// The layers' own members, by the hash of their name.
    added: Index,
    /// Nested extensions, by their hash.
    nested: Index,
}

/// Sorted by key, and then by layer.
#[derive(Default)]
struct Index(Vec<Entry>);

#[derive(Clone, Copy)]
struct Entry {
    key: u64,
    layer: u32,
    /// Which of that layer's models, promises or members it is.
    item: u32,
}

/// A model that a layer attaches to the dialect or to something that it declares.
#[derive(Clone, Copy)]
pub(super) struct Attached<'a> {
    pub(super) target: u32,
    pub(super) model: &'a Model,
    pub(super) origin: &'a Origin,
}

/// An operation, type or attribute that a layer adds.
#[derive(Clone, Copy)]
pub(super) struct Added<'a> {
    pub(super) members: &'a Members,
    pub(super) number: u32,
    pub(super) origin: &'a Origin,
}

impl Layer {
    fn effects(&self) -> &Effects {
        &self.staged.effects[self.position as usize]
    }

    fn nested_extension(&self) -> Option<&Extension> {
        match &self.staged.origin {
            Origin::Extension(extension) if self.nested => Some(extension),
            _ => None,
        }
    }
}

impl<'a> Added<'a> {
    pub(super) fn name(self) -> (Kind, &'a str) {
        let member = &self.members.list[self.number as usize];
        (member.kind, &member.name)
    }
}

impl Index {
    fn extend(&mut self, layer: u32, keys: impl Iterator<Item = u64>) {
        self.0.extend((0..).zip(keys).map(|(item, key)| Entry { key, layer, item }));
    }

    fn range(&self, keys: RangeInclusive<u64>) -> impl Iterator<Item = &Entry> {
        let rest = &self.0[self.0.partition_point(|entry| entry.key < *keys.start())..];
        rest.iter().take_while(move |entry| entry.key <= *keys.end())
    }

    /// Each entry that has an earlier one with its key, with those earlier ones.
    fn repeats(&self) -> impl Iterator<Item = (&[Entry], &Entry)> {
        let runs = self.0.chunk_by(|a, b| a.key == b.key);
        runs.flat_map(|run| (1..run.len()).map(|position| (&run[..position], &run[position])))
    }
}

fn model_key(target: u32, model: &Model) -> u64 {
    u64::from(target) << 32 | model.interface().hash_value() >> 32
}

impl IndexedLayers {
    pub(super) fn new(layers: Layers) -> Self {
        let mut tier = Self::default();
        tier.attached.0.reserve_exact(layers.iter().map(|layer| layer.effects().attached.models.len()).sum());
        for (number, layer) in (0..).zip(&layers) {
            let Effects { added, attached } = layer.effects();
            tier.attached.extend(number, attached.models.iter().map(|(target, model)| model_key(*target, model)));
            tier.promised.extend(number, attached.promises.iter().map(|&(target, _)| target.into()));
            tier.added.extend(number, added.list.iter().map(|member| hash_text(&member.name)));
            tier.nested.extend(number, layer.nested_extension().map(Extension::hash_value).into_iter());
        }
        Self { layers, ..tier }.sorted()
    }

    fn sorted(mut self) -> Self {
        // A stable sort merges the sorted runs that it finds.
        self.indexes_mut().into_iter().for_each(|index| index.0.sort_by_key(|entry| entry.key));
        self
    }

    fn indexes(&self) -> [&Index; 4] {
        [&self.attached, &self.promised, &self.added, &self.nested]
    }

    fn indexes_mut(&mut self) -> [&mut Index; 4] {
        [&mut self.attached, &mut self.promised, &mut self.added, &mut self.nested]
    }

    fn layer(&self, entry: &Entry) -> &Layer {
        &self.layers[entry.layer as usize]
    }

    fn attached(&self, entry: &Entry) -> Attached<'_> {
        let layer = self.layer(entry);
        let (target, model) = &layer.effects().attached.models[entry.item as usize];
        Attached { target: *target, model, origin: &layer.staged.origin }
    }

    fn added(&self, entry: &Entry) -> Added<'_> {
        let layer = self.layer(entry);
        Added { members: &layer.effects().added, number: entry.item, origin: &layer.staged.origin }
    }

    pub(super) fn all_attached(&self) -> impl Iterator<Item = Attached<'_>> {
        self.attached.0.iter().map(|entry| self.attached(entry))
    }

    pub(super) fn attached_to(&self, target: u32) -> impl Iterator<Item = Attached<'_>> {
        let first = u64::from(target) << 32;
        self.attached.range(first..=first | u64::from(u32::MAX)).map(|entry| self.attached(entry))
    }

    pub(super) fn promised_for(&self, target: u32) -> impl Iterator<Item = &'static InterfaceInfo> {
        let entries = self.promised.range(target.into()..=target.into());
        entries.map(|entry| self.layer(entry).effects().attached.promises[entry.item as usize].1)
    }

    pub(super) fn all_added(&self) -> impl Iterator<Item = Added<'_>> {
        self.added.0.iter().map(|entry| self.added(entry))
    }

    pub(super) fn find_added(&self, kind: Kind, name: &str) -> Option<Added<'_>> {
        let key = hash_text(name);
        self.added.range(key..=key).map(|entry| self.added(entry)).find(|added| added.name() == (kind, name))
    }

    pub(super) fn has_nested(&self, extension: &Extension) -> bool {
        let key = extension.hash_value();
        self.nested.range(key..=key).any(|entry| self.layer(entry).nested_extension() == Some(extension))
    }

    /// Two different models of one interface on one target: both from here, or the first from `older`.
    pub(super) fn conflict<'a>(&'a self, older: impl Iterator<Item = &'a Self>) -> Option<[Attached<'a>; 2]> {
        // The earlier models of an interface agree, so the first stands for all.
        let against = |tier: &'a Self, earlier: &mut dyn Iterator<Item = &Entry>, later| {
            let later = self.attached(later);
            let mut earlier = earlier.map(|entry| tier.attached(entry));
            let first = earlier.find(|earlier| earlier.model.interface().is(later.model.interface()))?;
            (first.model != later.model).then_some([first, later])
        };
        let mut across = older.flat_map(|tier| self.attached.0.iter().map(move |later| (tier, later)));
        across
            .find_map(|(tier, later)| against(tier, &mut tier.attached.range(later.key..=later.key), later))
            .or_else(|| self.attached.repeats().find_map(|(earlier, later)| against(self, &mut earlier.iter(), later)))
    }

    /// Two added members with one name: both from here, or the first from `older`.
    pub(super) fn namesakes<'a>(&'a self, older: impl Iterator<Item = &'a Self>) -> Option<[Added<'a>; 2]> {
        let against = |tier: &'a Self, later| {
            let later = self.added(later);
            let (kind, name) = later.name();
            let first = tier.find_added(kind, name)?;
            (!std::ptr::eq(first.members, later.members)).then_some([first, later])
        };
        let across = older.flat_map(|tier| self.added.0.iter().map(move |later| (tier, later)));
        across
            .chain(self.added.repeats().map(|(_, later)| (self, later)))
            .find_map(|(tier, later)| against(tier, later))
    }
}

impl Tier for IndexedLayers {
    fn size(&self) -> usize {
        self.layers.len() + self.indexes().iter().map(|index| index.0.len()).sum::<usize>()
    }

    fn merge<'a>(tiers: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let mut merged = Self::default();
        merged.layers.reserve_exact(tiers.clone().map(|tier| tier.layers.len()).sum());
        for (number, index) in merged.indexes_mut().into_iter().enumerate() {
            index.0.reserve_exact(tiers.clone().map(|tier| tier.indexes()[number].0.len()).sum());
        }
        for tier in tiers {
            let before = merged.layers.len() as u32;
            for (all, index) in merged.indexes_mut().into_iter().zip(tier.indexes()) {
                all.0.extend(index.0.iter().map(|&entry| Entry { layer: before + entry.layer, ..entry }));
            }
            merged.layers.extend(tier.layers.iter().cloned());
        }
        merged.sorted()
    }
}
