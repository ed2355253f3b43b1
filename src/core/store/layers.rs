//! What extensions have put on one dialect, indexed.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::core::collections::{Indexed, Tier};
use crate::core::dialect::{
    Attachment, Extension, Initialized, InterfaceInfo, Kind, Member, Model, Staged, Text, conflict,
    invalid, mnemonic,
};
use crate::core::error::{Error, Result};
use crate::core::registry::Registered;
use crate::core::sync::{hash_number, hash_text};

/// What one extension does to one dialect.
#[derive(Clone)]
pub(super) struct Layer {
    pub(super) source: Registered,
    pub(super) staged: Arc<Staged>,
    /// The dialect's position among those that the extension received.
    pub(super) position: u32,
    /// Whether another extension, and not a registry, brought the extension.
    pub(super) is_nested: bool,
    /// Whether an append put it on a dialect that was there before, and so had to answer for it.
    pub(super) is_appended: bool,
}

/// A dialect that an extension asks to have loaded.
#[derive(Clone)]
pub(super) struct Need {
    pub(super) namespace: Text,
    pub(super) by: Extension,
}

/// Some of a dialect's layers. Nothing in them conflicts, with each other or with the dialect's
/// others.
#[derive(Clone, Default)]
pub(super) struct Layers {
    /// By the identity of the extension.
    list: Indexed<Layer>,
    /// The members that they add, by name.
    added: Indexed<Item>,
    /// What they attach to the dialect and to what it declared, by target, with no repeats.
    targets: Indexed<OnTarget>,
    /// What the extensions on this dialect alone want loaded with it.
    pub(super) needs: Vec<Need>,
}

/// One of a layer's members or attachments.
#[derive(Clone, Copy)]
struct Item {
    layer: u32,
    number: u32,
}

#[derive(Clone)]
struct OnTarget {
    target: u32,
    /// Of interfaces that are Rust types, so there are few.
    typed: SmallVec<[Item; 2]>,
    /// Of interfaces that are [named](Model::named) at run time, by carrier. There can be any
    /// number.
    named: Vec<(TypeId, BTreeMap<&'static str, Item>)>,
}

/// All of a dialect's layers, which may be in several tiers.
#[derive(Clone, Copy)]
pub(super) struct AllLayers<I>(pub(super) I);

impl Layer {
    /// What it attaches to this dialect and to what the dialect declared, each with its number.
    #[inline]
    pub(super) fn attachments(&self) -> impl Iterator<Item = (u32, &Attachment)> {
        (0..)
            .zip(&self.staged.attached)
            .filter(|(_, attachment)| attachment.dialect == self.position)
    }
}

impl Need {
    pub(super) fn all_of<'a>(by: &'a Extension, staged: &'a Staged) -> impl Iterator<Item = Self> {
        staged.loads().iter().map(|namespace| Self { namespace: namespace.clone(), by: by.clone() })
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "extension `{}`", self.source.extension.key())
    }
}

impl Layers {
    pub(super) fn iter(&self) -> impl Iterator<Item = &Layer> {
        self.list.iter()
    }

    #[inline]
    pub(super) fn position_of(&self, extension: &Extension) -> Option<usize> {
        self.list.position(extension.identity_hash(), |layer| layer.source.extension.is(extension))
    }

    #[inline]
    pub(super) fn layer(&self, position: usize) -> &Layer {
        &self.list[position]
    }

    /// Makes room for about `count` layers, whose needs are to be collected anew.
    pub(super) fn restart(&mut self, count: usize) {
        self.list.reserve(count);
        self.needs.clear();
    }

    #[inline]
    pub(super) fn added_members(&self) -> impl Iterator<Item = &Member> {
        self.added.iter().map(|item| self.member(*item))
    }

    #[inline]
    pub(super) fn targets(&self) -> impl Iterator<Item = u32> {
        self.targets.iter().map(|on| on.target)
    }

    /// Adds a layer, unless it conflicts with the dialect, with `older` layers or with these.
    pub(super) fn add<'a>(
        &mut self,
        dialect: Initialized<'_>,
        older: impl Iterator<Item = &'a Self> + Clone,
        layer: Layer,
    ) -> Result<&Layer> {
        let position = self.list.push(layer.source.extension.identity_hash(), layer);
        let layer = &self.list[position];
        let item = |number| Item { layer: position as u32, number };

        for (number, member) in (0..).zip(&layer.staged.added.list) {
            if layer.source.extension.is_joint()
                && mnemonic(&member.name, dialect.namespace()).is_none()
            {
                continue;
            }
            let hash = hash_text(&member.name);
            let first =
                older.clone().find_map(|tier| tier.find_added(hash, member.kind, &member.name));
            if let Some((first, _)) =
                first.or_else(|| self.find_added(hash, member.kind, &member.name))
            {
                return Err(added_twice(member, [first, layer]));
            }
            self.added.push(hash, item(number));
        }
        for (number, Attachment { target, model, .. }) in layer.attachments() {
            let ours = (model, layer as &dyn fmt::Display);
            let tiers = older.clone().map(|tier| -> &Self { tier }).chain([&*self]);
            if AllLayers(tiers).lacks(dialect, *target, ours)? {
                on_target(&mut self.targets, *target).add(model.interface(), item(number));
            }
        }
        Ok(layer)
    }

    #[inline]
    fn member(&self, Item { layer, number }: Item) -> &Member {
        &self.list[layer as usize].staged.added.list[number as usize]
    }

    #[inline]
    fn attachment(&self, Item { layer, number }: Item) -> (&Attachment, &Layer) {
        let layer = &self.list[layer as usize];
        (&layer.staged.attached[number as usize], layer)
    }

    #[inline]
    fn find_added(&self, hash: u64, kind: Kind, name: &str) -> Option<(&Layer, u32)> {
        let item = self.added.find(hash, |item| self.member(*item).is(kind, name))?;
        Some((&self.list[item.layer as usize], item.number))
    }

    #[inline]
    fn on(&self, target: u32) -> Option<&OnTarget> {
        self.targets.find(hash_number(target.into()), |on| on.target == target)
    }
}

#[inline]
fn on_target(targets: &mut Indexed<OnTarget>, target: u32) -> &mut OnTarget {
    let hash = hash_number(target.into());
    let position = targets.position(hash, |on| on.target == target);
    let new = || OnTarget { target, typed: SmallVec::new(), named: Vec::new() };
    let position = position.unwrap_or_else(|| targets.push(hash, new()));
    &mut targets[position]
}

impl OnTarget {
    #[inline]
    fn add(&mut self, interface: &'static InterfaceInfo, item: Item) {
        if !interface.is_named {
            self.typed.push(item);
        } else if let Some((_, by_name)) =
            self.named.iter_mut().find(|(carrier, _)| *carrier == interface.id)
        {
            by_name.insert(interface.name, item);
        } else {
            self.named.push((interface.id, BTreeMap::from([(interface.name, item)])));
        }
    }

    /// With the first `most` by name of each carrier.
    #[inline]
    fn items(&self, most: usize) -> impl Iterator<Item = Item> {
        self.typed
            .iter()
            .chain(self.named.iter().flat_map(move |(_, by_name)| by_name.values().take(most)))
            .copied()
    }
}

impl<'a, I: Iterator<Item = &'a Layers>> AllLayers<I> {
    #[inline]
    pub(super) fn layer_of(mut self, extension: &Extension) -> Option<&'a Layer> {
        self.0.find_map(|tier| tier.position_of(extension).map(|position| tier.layer(position)))
    }

    /// The attachments of a member that a layer adds. `hash` is that of the name.
    #[inline]
    pub(super) fn added(mut self, hash: u64, kind: Kind, name: &str) -> Option<&'a [Attachment]> {
        let (layer, number) = self.0.find_map(|tier| tier.find_added(hash, kind, name))?;
        Some(layer.staged.added.attached_to(number))
    }

    /// Adds to `list` what is attached to a declared target, and says whether that is all of it.
    ///
    /// Of named models it takes the first of each carrier unless `wants_all`, so that a target with
    /// thousands is not copied again for each one that arrives.
    #[inline]
    pub(super) fn collect(
        self,
        target: u32,
        wants_all: bool,
        list: &mut impl Extend<Attachment>,
    ) -> bool {
        let mut is_all = true;
        for (tier, on) in self.0.filter_map(|tier| Some((tier, tier.on(target)?))) {
            list.extend(
                on.items(if wants_all { usize::MAX } else { 1 })
                    .map(|item| tier.attachment(item).0.clone()),
            );
            is_all &= wants_all || on.named.iter().all(|(_, by_name)| by_name.len() == 1);
        }
        is_all
    }

    /// What is attached to a declared target, with the first named model of each carrier.
    pub(super) fn attached_to(
        self,
        target: u32,
    ) -> impl Iterator<Item = (&'a Attachment, &'a Layer)> {
        self.0.flat_map(move |tier| {
            tier.on(target).into_iter().flat_map(|on| on.items(1)).map(|item| tier.attachment(item))
        })
    }

    /// Whether a target lacks the model, which comes with its origin. A different one is an error.
    pub(super) fn lacks(
        self,
        dialect: Initialized<'_>,
        target: u32,
        ours: (&Model, &dyn fmt::Display),
    ) -> Result<bool> {
        let mut is_new = true;
        let mut compare = |other: &Model, origin: &dyn fmt::Display| {
            if other.conflicts_with(ours.0) {
                let (kind, name) = dialect.describe(target);
                return Err(conflict(kind, name, [(other, origin), ours]));
            }
            is_new &= other != ours.0;
            Ok(())
        };
        for declared in dialect.built.attached_to(target) {
            compare(&declared.model, &"its declaration")?;
        }
        let interface = ours.0.interface();
        for (tier, on) in self.0.filter_map(|tier| Some((tier, tier.on(target)?))) {
            let namesakes = on.named.iter().filter_map(|(_, by_name)| by_name.get(interface.name));
            for (attachment, layer) in
                on.typed.iter().chain(namesakes).map(|item| tier.attachment(*item))
            {
                compare(&attachment.model, layer)?;
            }
        }
        Ok(is_new)
    }
}

impl Tier for Layers {
    #[inline]
    fn size(&self) -> usize {
        self.list.len() + self.added.len() + self.targets.len() + self.needs.len()
    }

    fn append(&mut self, more: &mut Self) {
        let earlier = self.list.len() as u32;
        let moved = |item: Item| Item { layer: earlier + item.layer, ..item };
        for on in more.targets.iter() {
            let ours = on_target(&mut self.targets, on.target);
            on.items(usize::MAX)
                .for_each(|item| ours.add(more.attachment(item).0.model.interface(), moved(item)));
        }
        more.added.drain().for_each(|(hash, item)| _ = self.added.push(hash, moved(item)));
        self.list.append(&mut more.list);
        self.needs.append(&mut more.needs);
    }
}

#[cold]
fn added_twice(member: &Member, layers: [&Layer; 2]) -> Error {
    if std::ptr::eq(layers[0], layers[1]) {
        return member.declared_twice().during(format_args!("while applying {}", layers[0]));
    }
    // Sorted, so that the message is the same whichever came first.
    let mut origins = layers.map(Layer::to_string);
    origins.sort();
    let ([first, second], Member { kind, name, .. }) = (origins, member);
    invalid(format_args!(
        "{kind} '{name}' is added by both {first} and {second}; remove or rename one"
    ))
}
