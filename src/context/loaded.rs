//! One dialect in a snapshot: what it declared, and the layers that others put on it.

use std::fmt::Display;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::dialect::{
    Built, DIALECT_ITSELF, Effects, Extension, InterfaceInfo, Kind, Members, Model, Origin, Staged, conflict,
};
use crate::error::{Error, ErrorKind, Result};

pub(super) struct Loaded {
    pub(super) built: Arc<Built>,
    layers: Layers,
    /// The layers' models on what the dialect declared, sorted by target and then interface.
    attached: Vec<Attached>,
    /// The layers' own members, sorted by kind and name.
    added: Vec<Added>,
}

pub(super) type Layers = SmallVec<[Layer; 4]>;

/// What one extension or owner does to this dialect.
#[derive(Clone)]
pub(super) struct Layer {
    pub(super) staged: Arc<Staged>,
    /// This dialect's position among those that the extension received.
    pub(super) position: u32,
    /// Whether another extension, and not the registry, brought the extension.
    pub(super) nested: bool,
}

#[derive(Clone, Copy)]
struct Attached {
    /// The target in the high half, and half of the interface's hash in the low.
    order: u64,
    layer: u32,
    model: u32,
}

#[derive(Clone, Copy)]
struct Added {
    layer: u32,
    member: u32,
}

/// The models and promises on one target. A model may repeat.
#[derive(Default)]
pub(super) struct Attachments<'a> {
    /// Each with whether it is listed, which a model put there by the interface's owner is not.
    pub(super) models: Vec<(&'a Model, bool)>,
    pub(super) promises: Vec<&'static InterfaceInfo>,
}

impl Layer {
    fn effects(&self) -> &Effects {
        &self.staged.effects[self.position as usize]
    }
}

impl Loaded {
    /// `built` with the layers of `previous` and some more, unless they conflict.
    pub(super) fn new(built: Arc<Built>, previous: Option<&Self>, more: Layers) -> Result<Self> {
        let mut loaded = match previous {
            Some(Self { layers, attached, added, .. }) => {
                let layers = layers.iter().cloned().chain(more).collect();
                Self { built, layers, attached: attached.clone(), added: added.clone() }
            }
            None => Self { built, layers: more, attached: Vec::new(), added: Vec::new() },
        };
        let first_new = previous.map_or(0, |previous| previous.layers.len());
        loaded.index_attached(first_new)?;
        loaded.index_added(first_new)?;
        Ok(loaded)
    }

    fn index_attached(&mut self, first_new: usize) -> Result<()> {
        let new_layers = &self.layers[first_new..];
        let count = new_layers.iter().map(|layer| layer.effects().attached.models.len()).sum();
        if count == 0 {
            return Ok(());
        }
        self.attached.reserve_exact(count);
        for (number, layer) in (first_new as u32..).zip(new_layers) {
            for (position, (target, model)) in (0..).zip(&layer.effects().attached.models) {
                let mut declared = self.built.models_of(*target).iter().map(|(_, other)| other);
                if let Some(other) = declared.find(|other| other.conflicts_with(model)) {
                    return Err(self.conflict(*target, [(other, &"its declaration"), (model, &layer.staged.origin)]));
                }
                let order = u64::from(*target) << 32 | model.interface().hash_value() >> 32;
                self.attached.push(Attached { order, layer: number, model: position });
            }
        }
        // A stable sort merges the sorted runs that it finds.
        self.attached.sort_by_key(|attached| attached.order);
        for run in self.attached.chunk_by(|a, b| a.order == b.order) {
            for (position, later) in
                run.iter().enumerate().skip(1).filter(|(_, later)| later.layer as usize >= first_new)
            {
                let (model, origin) = self.model(later);
                // The earlier models of an interface agree, so the first stands for all.
                let mut earlier = run[..position].iter().map(|earlier| self.model(earlier));
                if let Some((other, other_origin)) = earlier.find(|(other, _)| other.interface().is(model.interface()))
                    && other != model
                {
                    return Err(self.conflict((later.order >> 32) as u32, [(other, other_origin), (model, origin)]));
                }
            }
        }
        Ok(())
    }

    fn index_added(&mut self, first_new: usize) -> Result<()> {
        let mut added = std::mem::take(&mut self.added);
        let before = added.len();
        for (number, layer) in (first_new as u32..).zip(&self.layers[first_new..]) {
            added.extend((0..layer.effects().added.list.len() as u32).map(|member| Added { layer: number, member }));
        }
        if added.len() > before {
            added.sort_by(|a, b| self.name(a).cmp(&self.name(b)));
            if let Some(pair) = added.windows(2).find(|pair| self.name(&pair[0]) == self.name(&pair[1])) {
                let (kind, name) = self.name(&pair[0]);
                let mut origins =
                    [&pair[0], &pair[1]].map(|added| self.layers[added.layer as usize].staged.origin.to_string());
                origins.sort();
                let [first, second] = origins;
                let message =
                    format_args!("{kind} '{name}' is added by both {first} and {second}; remove or rename one");
                return Err(Error::with_kind(ErrorKind::InvalidDeclaration, message));
            }
        }
        self.added = added;
        Ok(())
    }

    fn conflict(&self, target: u32, models: [(&Model, &dyn Display); 2]) -> Error {
        let (kind, name) = self.built.describe(target);
        conflict(kind, name, models)
    }

    fn model(&self, attached: &Attached) -> (&Model, &Origin) {
        let layer = &self.layers[attached.layer as usize];
        (&layer.effects().attached.models[attached.model as usize].1, &layer.staged.origin)
    }

    fn members(&self, added: &Added) -> &Members {
        &self.layers[added.layer as usize].effects().added
    }

    fn name(&self, added: &Added) -> (Kind, &str) {
        let member = &self.members(added).list[added.member as usize];
        (member.kind, &member.name)
    }

    pub(super) fn namespace(&self) -> &str {
        self.built.namespace()
    }

    pub(super) fn has_nested(&self, extension: &Extension) -> bool {
        self.layers
            .iter()
            .filter(|layer| layer.nested)
            .any(|layer| matches!(&layer.staged.origin, Origin::Extension(applied) if applied == extension))
    }

    /// The names of the dialect's members of one kind, in no particular order.
    pub(super) fn names(&self, kind: Kind) -> impl Iterator<Item = &str> {
        let added = self.added.iter().map(|added| self.name(added)).filter(move |(other, _)| *other == kind);
        self.built.members.names(kind).chain(added.map(|(_, name)| name))
    }

    /// Everything attached to a member or to the dialect, or `None` if there is no such member.
    pub(super) fn attachments(&self, kind: Kind, name: &str) -> Option<Attachments<'_>> {
        let mut found = Attachments::default();
        let Some(target) = self.built.find(kind, name) else {
            let added = &self.added[self.added.binary_search_by(|added| self.name(added).cmp(&(kind, name))).ok()?];
            found.add_declared(self.members(added), added.member);
            return Some(found);
        };
        if target == DIALECT_ITSELF {
            found.models.extend(self.built.own.models.iter().map(|(_, model)| (model, true)));
            found.add_promises(&self.built.own.promises, target);
        } else {
            found.add_declared(&self.built.members, target);
        }
        let first = self.attached.partition_point(|attached| attached.order >> 32 < u64::from(target));
        for attached in self.attached[first..].iter().take_while(|attached| attached.order >> 32 == u64::from(target)) {
            let (model, origin) = self.model(attached);
            found.models.push((model, matches!(origin, Origin::Extension(_))));
        }
        for layer in &self.layers {
            found.add_promises(&layer.effects().attached.promises, target);
        }
        Some(found)
    }
}

impl<'a> Attachments<'a> {
    fn add_declared(&mut self, members: &'a Members, member: u32) {
        self.models.extend(members.models_of(member).iter().map(|(_, model)| (model, true)));
        self.add_promises(&members.attachments.promises, member);
    }

    fn add_promises(&mut self, promises: &[(u32, &'static InterfaceInfo)], target: u32) {
        let rest = &promises[promises.partition_point(|(other, _)| *other < target)..];
        self.promises.extend(rest.iter().take_while(|(other, _)| *other == target).map(|(_, interface)| *interface));
    }
}
