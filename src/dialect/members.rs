//! The operations, types and attributes that a dialect or an extension declares.

use std::fmt;

use hashbrown::HashTable;

use super::{Interface, InterfaceInfo, Model, ModelOf, Text};
use crate::error::{Error, ErrorKind, Result};
use crate::sync::hash_text;

/// What an interface can be attached to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// An operation, such as `arith.addi`.
    Operation,
    /// A kind of type, such as `builtin.tensor`.
    Type,
    /// A kind of attribute, such as `arith.fastmath`.
    Attribute,
    /// A dialect itself.
    Dialect,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Kind::Operation => "operation",
            Kind::Type => "type",
            Kind::Attribute => "attribute",
            Kind::Dialect => "dialect",
        })
    }
}

/// The target number of the dialect; any other is a position in its [`Members`].
pub(crate) const DIALECT_ITSELF: u32 = u32::MAX;

/// An operation, type, attribute or dialect that is being given interfaces.
///
/// Mistakes are reported when the initializer or extension returns, so calls chain without `?`.
pub struct Target<'a> {
    /// `None` if naming the target was a mistake.
    pub(super) attachments: Option<&'a mut Attachments>,
    pub(super) number: u32,
}

impl Target<'_> {
    /// Attaches `model` as the target's implementation of `I`.
    #[inline]
    pub fn attach<I: Interface + ?Sized>(&mut self, model: impl ModelOf<I>) -> &mut Self {
        self.attach_model(Model::new::<I>(model))
    }

    /// Attaches a model that is already wrapped.
    #[inline]
    pub fn attach_model(&mut self, model: Model) -> &mut Self {
        if let Some(attachments) = &mut self.attachments {
            attachments.models.push((self.number, model));
        }
        self
    }

    /// Promises that an extension will attach `I`. Until one does, asking for `I` is an error.
    pub fn promise<I: Interface + ?Sized>(&mut self) -> &mut Self {
        if let Some(attachments) = &mut self.attachments {
            attachments.promises.push((self.number, InterfaceInfo::of::<I>()));
        }
        self
    }
}

/// Models and promises, each with the number of its target.
#[derive(Default)]
pub(crate) struct Attachments {
    pub(crate) models: Vec<(u32, Model)>,
    pub(crate) promises: Vec<(u32, &'static InterfaceInfo)>,
}

impl Attachments {
    #[inline]
    pub(super) fn on(&mut self, number: u32) -> Target<'_> {
        Target { attachments: Some(self), number }
    }
}

pub(crate) struct Member {
    pub(crate) kind: Kind,
    pub(crate) name: Text,
    /// Where this member's models start. They end where the next member's start.
    first_model: u32,
}

/// Members and their attachments, in flat arrays so that declaring one allocates nothing. The
/// attachments are in the order of the members.
#[derive(Default)]
pub(crate) struct Members {
    pub(crate) list: Vec<Member>,
    pub(crate) attachments: Attachments,
    /// Positions in `list` by name, filled by `seal` if there are more than a few.
    index: HashTable<u32>,
}

/// So many members are quicker to search than to index. Most extensions add no more.
const FEW: usize = 4;

impl Members {
    #[inline]
    pub(super) fn declare(&mut self, kind: Kind, name: Text) -> Target<'_> {
        let number = self.list.len() as u32;
        let first_model = self.attachments.models.len() as u32;
        self.list.push(Member { kind, name, first_model });
        self.attachments.on(number)
    }

    /// Checks the declarations and indexes them.
    pub(super) fn seal(&mut self, namespace: &str) -> Result<()> {
        let is_indexed = self.list.len() > FEW;
        let mut index = HashTable::with_capacity(if is_indexed { self.list.len() } else { 0 });
        let at = |number: &u32| &self.list[*number as usize];
        for (number, Member { kind, name, .. }) in (0..).zip(&self.list) {
            let mnemonic = name.strip_prefix(namespace).and_then(|rest| rest.strip_prefix('.'));
            if mnemonic.is_none_or(str::is_empty) {
                return Err(invalid(format_args!(
                    "{kind} '{name}' is not named after its dialect; call it '{namespace}.NAME'"
                )));
            }
            let same = |other: &u32| at(other).kind == *kind && at(other).name == *name;
            let first = match is_indexed {
                true => *index.entry(hash_text(name), same, |other| hash_text(&at(other).name)).or_insert(number).get(),
                false => (0..number).find(same).unwrap_or(number),
            };
            if first != number {
                return Err(invalid(format_args!("{kind} '{name}' is declared twice; remove or rename one")));
            }
            check_distinct(self.models_of(number), *kind, name)?;
        }
        self.index = index;
        Ok(())
    }

    pub(crate) fn find(&self, kind: Kind, name: &str) -> Option<u32> {
        let same = |number: &u32| {
            let member = &self.list[*number as usize];
            member.kind == kind && member.name == name
        };
        match self.list.len() {
            count @ ..=FEW => (0..count as u32).find(same),
            _ => self.index.find(hash_text(name), same).copied(),
        }
    }

    pub(crate) fn models_of(&self, number: u32) -> &[(u32, Model)] {
        let models = &self.attachments.models;
        let next = self.list.get(number as usize + 1);
        let end = next.map_or(models.len(), |member| member.first_model as usize);
        &models[self.list[number as usize].first_model as usize..end]
    }

    pub(crate) fn names(&self, kind: Kind) -> impl Iterator<Item = &str> {
        self.list.iter().filter(move |member| member.kind == kind).map(|member| &*member.name)
    }
}

/// Refuses two different models of one interface among those that one target was declared with.
pub(super) fn check_distinct(models: &[(u32, Model)], kind: Kind, name: &str) -> Result<()> {
    // One bit for each interface seen, so that models are compared only when bits collide.
    let mut seen = 0u64;
    for (position, (_, model)) in models.iter().enumerate() {
        let bit = 1 << (model.interface().hash_value() % 64);
        if seen & bit != 0
            && let Some((_, other)) = models[..position].iter().find(|(_, other)| other.conflicts_with(model))
        {
            return Err(conflict(kind, name, [(other, &"its declaration"), (model, &"its declaration")]));
        }
        seen |= bit;
    }
    Ok(())
}

/// The error for two models, each given with where it came from.
#[cold]
pub(crate) fn conflict(kind: Kind, name: &str, models: [(&Model, &dyn fmt::Display); 2]) -> Error {
    let interface = models[0].0.interface_name();
    // Sorted, so that the message is the same whichever came first.
    let mut sides = models.map(|(model, origin)| format!("`{model:?}` from {origin}"));
    sides.sort();
    let [first, second] = sides;
    Error::with_kind(
        ErrorKind::ConflictingModels,
        format_args!(
            "{kind} '{name}' is given two different models of interface `{interface}`: {first} and {second}; \
             remove one, or give both the same key with `Model::keyed` if they are the same"
        ),
    )
}

#[cold]
pub(super) fn invalid(message: fmt::Arguments<'_>) -> Error {
    Error::with_kind(ErrorKind::InvalidDeclaration, message)
}
