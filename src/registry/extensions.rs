//! The extensions of an [immutable registry](super::Available), indexed.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::{Tier, Tiers};
use crate::dialect::Extension;
use crate::sync::hash_text;

/// In the order added.
#[derive(Default)]
pub(crate) struct Extensions(Tiers<Indexed>);

#[derive(Default)]
struct Indexed {
    /// The other fields hold positions in it.
    list: Vec<Extension>,
    by_identity: HashTable<u32>,
    /// For each required namespace, its hash and the extensions that require it.
    by_dialect: HashTable<(u64, Vec<u32>)>,
    on_every_dialect: Vec<u32>,
    /// Whether any requires several dialects. That is rare.
    any_joint: bool,
}

impl Extensions {
    /// These and then `more`, which are distinct and new.
    pub(super) fn with(&self, more: Vec<Extension>) -> Self {
        Self(self.0.with(Indexed::new(more)))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Extension> {
        self.0.iter().flat_map(|tier| &tier.list)
    }

    /// Those that were added after the ones of `earlier`, which this list has grown from.
    pub(crate) fn since<'a>(&'a self, earlier: &Self) -> impl Iterator<Item = &'a Extension> + use<'a> {
        let mut old: usize = earlier.0.iter().map(Tier::size).sum();
        self.0.iter().flat_map(move |tier| {
            let skipped = old.min(tier.size());
            old -= skipped;
            &tier.list[skipped..]
        })
    }

    pub(crate) fn contains(&self, extension: &Extension) -> bool {
        let hash = extension.hash_value();
        self.0.iter().any(|tier| tier.by_identity.find(hash, |&at| tier.list[at as usize] == *extension).is_some())
    }

    /// Those that require `namespace`.
    pub(crate) fn on(&self, namespace: &str) -> impl Iterator<Item = &Extension> {
        self.0.iter().flat_map(move |tier| tier.on(namespace))
    }

    /// Those that require `namespace` and some other dialect.
    pub(crate) fn joint_on(&self, namespace: &str) -> impl Iterator<Item = &Extension> {
        let all = self.0.iter().filter(|tier| tier.any_joint).flat_map(move |tier| tier.on(namespace));
        all.filter(|extension| extension.requires().len() > 1)
    }

    pub(crate) fn on_every_dialect(&self) -> impl Iterator<Item = &Extension> {
        self.0.iter().flat_map(|tier| tier.at(&tier.on_every_dialect))
    }
}

impl Indexed {
    fn new(list: Vec<Extension>) -> Self {
        let mut tier = Self { by_identity: HashTable::with_capacity(list.len()), ..Self::default() };
        for (position, extension) in (0..).zip(&list) {
            for hash in extension.requires().map(hash_text) {
                match tier.by_dialect.entry(hash, |(other, _)| *other == hash, |(other, _)| *other) {
                    Entry::Occupied(entry) => entry.into_mut().1.push(position),
                    Entry::Vacant(entry) => drop(entry.insert((hash, vec![position]))),
                }
            }
            if extension.requires().len() == 0 {
                tier.on_every_dialect.push(position);
            }
            tier.any_joint |= extension.requires().len() > 1;
            tier.by_identity.insert_unique(extension.hash_value(), position, |&at| list[at as usize].hash_value());
        }
        Self { list, ..tier }
    }

    fn on(&self, namespace: &str) -> impl Iterator<Item = &Extension> {
        let hash = hash_text(namespace);
        let found = self.by_dialect.find(hash, |(other, _)| *other == hash);
        // Two namespaces could share a hash, and so a list.
        let candidates = self.at(found.map_or(&[], |(_, positions)| positions));
        candidates.filter(move |extension| extension.requires().any(|required| required == namespace))
    }

    fn at<'a>(&'a self, positions: &'a [u32]) -> impl Iterator<Item = &'a Extension> {
        positions.iter().map(|&position| &self.list[position as usize])
    }
}

impl Tier for Indexed {
    fn size(&self) -> usize {
        self.list.len()
    }

    fn merge<'a>(tiers: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let mut list = Vec::with_capacity(tiers.clone().map(Tier::size).sum());
        tiers.for_each(|tier| list.extend_from_slice(&tier.list));
        Self::new(list)
    }
}
