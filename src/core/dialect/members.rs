//! The operations, types and attributes that a dialect or an extension declares.

use std::fmt;

use smallvec::SmallVec;

use super::{Contributable, Interface, Model, ModelOf, Text, mnemonic};
use crate::core::error::{Error, ErrorKind, Result};
use crate::core::sync::same_text;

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

/// The target number of the dialect; any other is a position among its members.
pub(crate) const DIALECT_ITSELF: u32 = u32::MAX;

/// In place of the position of an answer, for a target with no attachments.
pub(super) const NO_ANSWER: u32 = u32::MAX;

/// An operation, type, attribute or dialect that is being given interfaces.
///
/// Mistakes are reported when the initializer or extension returns, so calls chain without `?`.
pub struct Target<'a> {
    /// `None` if naming the target was a mistake.
    attachments: Option<&'a mut Attachments>,
    dialect: u32,
    number: u32,
}

impl<'a> Target<'a> {
    #[inline]
    pub(super) fn new(attachments: &'a mut Attachments, dialect: u32, number: u32) -> Self {
        Self { attachments: Some(attachments), dialect, number }
    }

    /// One that ignores what it is given.
    pub(super) fn mistaken() -> Self {
        Self { attachments: None, dialect: 0, number: 0 }
    }

    /// Attaches `model` as the target's implementation of `I`.
    #[inline]
    pub fn attach<I: Interface + ?Sized>(&mut self, model: impl ModelOf<I>) -> &mut Self {
        self.attach_model(Model::new::<I>(model))
    }

    /// Adds `model` to those that the target has for `I`, beside any from other extensions.
    ///
    /// `name` decides its place among them, so their order does not depend on that of registration.
    /// Two different models with one name are an error. Each distinct name lasts as long as the
    /// process.
    pub fn contribute<I: Contributable + ?Sized>(
        &mut self,
        name: &str,
        model: impl ModelOf<I>,
    ) -> &mut Self {
        self.attach_model(Model::contribution::<I>(name, model))
    }

    /// Attaches a model that is already wrapped.
    #[inline]
    pub fn attach_model(&mut self, model: Model) -> &mut Self {
        if let Some(attachments) = &mut self.attachments {
            attachments.push(Attachment { dialect: self.dialect, target: self.number, model });
        }
        self
    }

    /// Promises that an extension will attach `I`. Until one does, asking for `I` is an error.
    pub fn promise<I: Interface + ?Sized>(&mut self) -> &mut Self {
        self.attach_model(Model::promise::<I>())
    }
}

/// A model or a promise, and what it is for.
#[derive(Clone)]
pub(crate) struct Attachment {
    /// A position among the dialects that an extension received.
    pub(crate) dialect: u32,
    pub(crate) target: u32,
    pub(crate) model: Model,
}

/// Many extensions attach one model, or add one member.
pub(super) type Attachments = SmallVec<[Attachment; 1]>;

pub(crate) struct Member {
    pub(crate) kind: Kind,
    pub(crate) name: Text,
    /// Its attachments end where the next member's start.
    first_attachment: u32,
    /// The position of its answer among its dialect's, once that is built.
    pub(super) answer: u32,
}

/// Members and their attachments, in flat arrays so that declaring one allocates nothing.
#[derive(Default)]
pub(crate) struct Members {
    pub(crate) list: SmallVec<[Member; 1]>,
    pub(super) attachments: Attachments,
}

impl Member {
    #[inline]
    pub(crate) fn is(&self, kind: Kind, name: &str) -> bool {
        self.kind == kind && same_text(&self.name, name)
    }

    #[cold]
    pub(crate) fn declared_twice(&self) -> Error {
        invalid(format_args!(
            "{} '{}' is declared twice; remove or rename one",
            self.kind, self.name
        ))
    }
}

impl Members {
    #[inline]
    pub(super) fn declare(&mut self, kind: Kind, name: Text) -> Target<'_> {
        let number = self.list.len() as u32;
        self.list.push(Member {
            kind,
            name,
            first_attachment: self.attachments.len() as u32,
            answer: NO_ANSWER,
        });
        Target::new(&mut self.attachments, 0, number)
    }

    /// Checks each member by itself, given the namespace that it should have.
    #[inline]
    pub(super) fn check<'a>(&'a self, namespace_for: impl Fn(&'a str) -> &'a str) -> Result<()> {
        for (number, Member { kind, name, .. }) in (0..).zip(&self.list) {
            let namespace = namespace_for(name);
            if mnemonic(name, namespace).is_none_or(str::is_empty) {
                return Err(invalid(format_args!(
                    "{kind} '{name}' is not named after its dialect; call it '{namespace}.NAME'"
                )));
            }
            check_distinct(self.attached_to(number), *kind, name)?;
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn attached_to(&self, number: u32) -> &[Attachment] {
        let next = self.list.get(number as usize + 1);
        let end = next.map_or(self.attachments.len(), |member| member.first_attachment as usize);
        &self.attachments[self.list[number as usize].first_attachment as usize..end]
    }
}

/// Refuses two different models of one interface among those that one target was declared with.
#[inline]
pub(super) fn check_distinct(attachments: &[Attachment], kind: Kind, name: &str) -> Result<()> {
    // One bit for each interface seen, so that models are compared only when bits collide.
    let mut seen = 0u64;
    for (position, Attachment { model, .. }) in attachments.iter().enumerate() {
        let bit = 1 << (model.interface().hash_value() % 64);
        if seen & bit != 0
            && let Some(other) =
                attachments[..position].iter().find(|other| other.model.conflicts_with(model))
        {
            return Err(conflict(
                kind,
                name,
                [(&other.model, &"its declaration"), (model, &"its declaration")],
            ));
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
            "{kind} '{name}' is given two different models of interface `{interface}`: {first} and \
             {second}; remove one, or give both the same key with `Model::keyed` if they are the \
             same"
        ),
    )
}

#[cold]
pub(crate) fn invalid(message: fmt::Arguments<'_>) -> Error {
    Error::with_kind(ErrorKind::InvalidDeclaration, message)
}
