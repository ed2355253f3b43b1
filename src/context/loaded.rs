//! One dialect in a snapshot: what it declared, and the layers that others put on it.

use std::fmt::Display;
use std::sync::Arc;

use super::layers::{Added, Attached, IndexedLayers, Layers};
use crate::dialect::{Built, DIALECT_ITSELF, Extension, InterfaceInfo, Kind, Members, Model, Origin, conflict};
use crate::error::{Error, ErrorKind, Result};
use crate::registry::{HasNamespace, Tiers};

pub(super) struct Loaded {
    pub(super) built: Arc<Built>,
    layers: Tiers<IndexedLayers>,
}

/// The models and promises on one target. A model may repeat.
#[derive(Default)]
pub(super) struct Attachments<'a> {
    /// Each with whether it is listed, which a model put there by the interface's owner is not.
    pub(super) models: Vec<(&'a Model, bool)>,
    pub(super) promises: Vec<&'static InterfaceInfo>,
}

impl HasNamespace for Arc<Loaded> {
    fn namespace(&self) -> &str {
        self.built.namespace()
    }
}

impl Loaded {
    /// `built` with the layers of `previous` and some more, unless they conflict.
    pub(super) fn new(built: Arc<Built>, previous: Option<&Self>, more: Layers) -> Result<Self> {
        let none = Tiers::default();
        let older = previous.map_or(&none, |previous| &previous.layers);
        if previous.is_none() && more.is_empty() {
            return Ok(Self { built, layers: none });
        }
        let more = IndexedLayers::new(more);
        let conflict = |target, models: [(&Model, &dyn Display); 2]| {
            let (kind, name) = built.describe(target);
            Err(conflict(kind, name, models))
        };
        for Attached { target, model, origin } in more.all_attached() {
            if let Some((_, declared)) = built.models_of(target).iter().find(|(_, other)| other.conflicts_with(model)) {
                return conflict(target, [(declared, &"its declaration"), (model, origin)]);
            }
        }
        if let Some(pair) = more.conflict(older.iter()) {
            return conflict(pair[0].target, pair.map(|attached| (attached.model, attached.origin as _)));
        }
        if let Some(pair) = more.namesakes(older.iter()) {
            return Err(added_twice(pair));
        }
        Ok(Self { built, layers: older.with(more) })
    }

    pub(super) fn has_nested(&self, extension: &Extension) -> bool {
        self.layers.iter().any(|tier| tier.has_nested(extension))
    }

    /// The names of the dialect's members of one kind, in no particular order.
    pub(super) fn names(&self, kind: Kind) -> impl Iterator<Item = &str> {
        let added = self.layers.iter().flat_map(IndexedLayers::all_added).map(Added::name);
        self.built.members.names(kind).chain(added.filter_map(move |(other, name)| (other == kind).then_some(name)))
    }

    /// Everything attached to a member or to the dialect, or `None` if there is no such member.
    pub(super) fn attachments(&self, kind: Kind, name: &str) -> Option<Attachments<'_>> {
        let mut found = Attachments::default();
        let Some(target) = self.built.find(kind, name) else {
            let added = self.layers.iter().find_map(|tier| tier.find_added(kind, name))?;
            found.add_declared(added.members, added.number);
            return Some(found);
        };
        if target == DIALECT_ITSELF {
            found.models.extend(self.built.own.models.iter().map(|(_, model)| (model, true)));
            found.promises.extend(self.built.own.promises.iter().map(|(_, interface)| *interface));
        } else {
            found.add_declared(&self.built.members, target);
        }
        for tier in self.layers.iter() {
            let is_listed = |origin| matches!(origin, &Origin::Extension(_));
            found.models.extend(tier.attached_to(target).map(|attached| (attached.model, is_listed(attached.origin))));
            found.promises.extend(tier.promised_for(target));
        }
        Some(found)
    }
}

#[cold]
fn added_twice(pair: [Added<'_>; 2]) -> Error {
    let (kind, name) = pair[0].name();
    // Sorted, so that the message is the same whichever came first.
    let mut origins = pair.map(|added| added.origin.to_string());
    origins.sort();
    let [first, second] = origins;
    let message = format_args!("{kind} '{name}' is added by both {first} and {second}; remove or rename one");
    Error::with_kind(ErrorKind::InvalidDeclaration, message)
}

impl<'a> Attachments<'a> {
    fn add_declared(&mut self, members: &'a Members, member: u32) {
        self.models.extend(members.models_of(member).iter().map(|(_, model)| (model, true)));
        let promises = &members.attachments.promises;
        let rest = &promises[promises.partition_point(|(other, _)| *other < member)..];
        self.promises.extend(rest.iter().take_while(|(other, _)| *other == member).map(|(_, interface)| *interface));
    }
}
