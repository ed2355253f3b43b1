//! What an initializer made.

use std::any::Any;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::members::{Attachments, Members, NO_ANSWER, check_distinct};
use super::{
    Answer, Attachment, BUILTIN, DIALECT_ITSELF, DialectDefinition, InterfaceInfo, Kind, Member,
    Membership, Model, Text, conflict, invalid, namespace_of,
};
use crate::core::collections::Indexed;
use crate::core::error::Result;
use crate::core::suggest::did_you_mean;
use crate::core::sync::{hash_text, same_text};

/// So many members are quicker to search than to index.
const FEW: usize = 4;

/// An initialized dialect. It never changes and belongs to no context.
///
/// It does not hold its definition, because it may be kept for only as long as that lives.
pub(crate) struct Built {
    members: Vec<Member>,
    /// Positions in `members` by name, if there are more than [`FEW`].
    index: HashTable<u32>,
    /// For each member that has attachments, and then for the dialect if it has. They point into
    /// `_attachments`.
    answers: Vec<Answer>,
    dialect_answer: u32,
    _attachments: Vec<Attachment>,
    pub(crate) value: Box<dyn Any + Send + Sync>,
    /// By the hash of the target's name.
    owned_models: Indexed<OwnedModel>,
    /// Indexed by [`Kind`].
    allows_unknown: [bool; 4],
}

/// A model that the owner of an interface puts on one of its dependencies.
pub(crate) struct OwnedModel {
    pub(crate) kind: Kind,
    pub(crate) name: Text,
    pub(crate) model: Model,
}

/// What an initializer declared, before it is checked.
#[derive(Default)]
pub(super) struct Declarations {
    pub(super) members: Members,
    pub(super) on_dialect: Attachments,
    pub(super) on_dependencies: Members,
    pub(super) allows_unknown: [bool; 4],
}

/// A dialect's definition, with what its initializer made.
#[derive(Clone, Copy)]
pub(crate) struct Initialized<'a> {
    pub(crate) definition: &'a DialectDefinition,
    pub(crate) built: &'a Built,
}

impl Built {
    pub(super) fn new(
        definition: &DialectDefinition,
        Declarations { members, on_dialect, on_dependencies, allows_unknown }: Declarations,
        value: Box<dyn Any + Send + Sync>,
    ) -> Result<Self> {
        members.check(|_| definition.namespace())?;
        check_distinct(&on_dialect, Kind::Dialect, definition.namespace())?;
        let index = index_by_name(&members.list)?;
        let owned_models = owned_models(definition, &on_dependencies)?;

        let (mut members, mut attachments) =
            (members.list.into_vec(), members.attachments.into_vec());
        attachments.extend_from_slice(&on_dialect);
        let mut answers =
            Vec::with_capacity(attachments.chunk_by(|a, b| a.target == b.target).count());
        let mut dialect_answer = NO_ANSWER;
        for run in attachments.chunk_by(|a, b| a.target == b.target) {
            let position = members
                .get_mut(run[0].target as usize)
                .map_or(&mut dialect_answer, |it| &mut it.answer);
            *position = answers.len() as u32;
            // SAFETY: both go into one `Built`, which never changes, and a vector's items do not
            // move with it.
            answers.push(unsafe { Answer::over(run) });
        }
        Ok(Self {
            members,
            index,
            answers,
            dialect_answer,
            _attachments: attachments,
            value,
            owned_models,
            allows_unknown,
        })
    }

    pub(crate) fn allows_unknown(&self, kind: Kind) -> bool {
        self.allows_unknown[kind as usize]
    }

    /// The target number of a member, or of the dialect if that is the kind. `name` has its
    /// namespace.
    #[inline]
    pub(crate) fn find(&self, kind: Kind, name: &str) -> Option<u32> {
        self.find_with_hash(hash_text(name), kind, name)
    }

    #[inline]
    pub(crate) fn find_with_hash(&self, hash: u64, kind: Kind, name: &str) -> Option<u32> {
        if kind == Kind::Dialect {
            return Some(DIALECT_ITSELF);
        }
        let is_it = |number: &u32| self.members[*number as usize].is(kind, name);
        match self.members.len() {
            count @ ..=FEW => (0..count as u32).find(is_it),
            _ => self.index.find(hash, is_it).copied(),
        }
    }

    #[inline]
    pub(crate) fn members(&self) -> &[Member] {
        &self.members
    }

    /// The answer about a target that no extension has touched.
    #[inline]
    pub(crate) fn answer(&self, target: u32) -> &Answer {
        let position =
            self.members.get(target as usize).map_or(self.dialect_answer, |member| member.answer);
        self.answers.get(position as usize).unwrap_or(Answer::bare(Membership::Declared))
    }

    /// What the initializer attached to a target.
    #[inline]
    pub(crate) fn attached_to(&self, target: u32) -> &[Attachment] {
        self.answer(target).attachments()
    }

    pub(crate) fn owned_models(&self) -> impl Iterator<Item = &OwnedModel> {
        self.owned_models.iter()
    }

    /// The model of `interface` that this dialect, as its owner, puts on another's target.
    pub(crate) fn owned_model(
        &self,
        kind: Kind,
        name: &str,
        interface: &InterfaceInfo,
    ) -> Option<&Model> {
        let found =
            self.owned_models.find(hash_text(name), |owned| owned.is(kind, name, interface));
        found.map(|owned| &owned.model)
    }
}

impl OwnedModel {
    fn is(&self, kind: Kind, name: &str, interface: &InterfaceInfo) -> bool {
        self.kind == kind && self.model.interface().is(interface) && same_text(&self.name, name)
    }
}

impl<'a> Initialized<'a> {
    #[inline]
    pub(crate) fn namespace(self) -> &'a str {
        self.definition.namespace()
    }

    /// Like [`Built::find`], for someone about to attach to the target.
    #[inline]
    pub(crate) fn expect(self, kind: Kind, name: &str) -> Result<u32> {
        let namespace = self.namespace();
        let is_ours = kind != Kind::Dialect || name == namespace;
        self.built.find(kind, name).filter(|_| is_ours).ok_or_else(|| {
            let members = self.built.members.iter().filter(|member| member.kind == kind);
            let near = did_you_mean(name, members.map(|member| &member.name));
            invalid(format_args!(
                "dialect '{namespace}' declares no {kind} '{name}'{near}; attach only to what the \
                 dialect itself declares, or chain `attach` on the call that adds it"
            ))
        })
    }

    #[inline]
    pub(crate) fn describe(self, target: u32) -> (Kind, &'a str) {
        match self.built.members.get(target as usize) {
            Some(member) => (member.kind, &member.name),
            None => (Kind::Dialect, self.namespace()),
        }
    }
}

fn index_by_name(members: &[Member]) -> Result<HashTable<u32>> {
    if members.len() <= FEW {
        let is_repeat = |(at, member): &(usize, &Member)| {
            members[..*at].iter().any(|it| it.is(member.kind, &member.name))
        };
        return members
            .iter()
            .enumerate()
            .find(is_repeat)
            .map_or(Ok(HashTable::new()), |(_, it)| Err(it.declared_twice()));
    }
    let mut index = HashTable::with_capacity(members.len());
    for (number, member) in (0..).zip(members) {
        let at = |other: &u32| &members[*other as usize];
        let same = |other: &u32| at(other).is(member.kind, &member.name);
        match index.entry(hash_text(&member.name), same, |other| hash_text(&at(other).name)) {
            Entry::Vacant(slot) => drop(slot.insert(number)),
            Entry::Occupied(_) => return Err(member.declared_twice()),
        }
    }
    Ok(index)
}

fn owned_models(owner: &DialectDefinition, targets: &Members) -> Result<Indexed<OwnedModel>> {
    let (ours, mut models) = (owner.namespace(), Indexed::<OwnedModel>::default());
    for (number, Member { kind, name, .. }) in (0..).zip(&targets.list) {
        let theirs = namespace_of(name);
        if theirs != BUILTIN && owner.dependencies().iter().all(|other| other.namespace() != theirs)
        {
            return Err(invalid(format_args!(
                "it attaches to {kind} '{name}' of a dialect it does not depend on; add '{theirs}' \
                 to its dependencies"
            )));
        }
        for Attachment { model, .. } in targets.attached_to(number) {
            let interface = model.interface_name();
            if model.is_promise() {
                return Err(invalid(format_args!(
                    "it promises `{interface}` for {kind} '{name}' of another dialect; \
                     promise it in an extension of '{theirs}'"
                )));
            }
            if model.interface().owner != Some(ours) {
                return Err(invalid(format_args!(
                    "it attaches `{interface}` to {kind} '{name}' but does not own that interface; \
                     declare the interface with `owner = \"{ours}\"`, or attach it in an extension \
                     of '{theirs}'"
                )));
            }
            match models.find(hash_text(name), |owned| owned.is(*kind, name, model.interface())) {
                None => {
                    _ = models.push(
                        hash_text(name),
                        OwnedModel { kind: *kind, name: name.clone(), model: model.clone() },
                    )
                }
                Some(first) if first.model == *model => {}
                Some(first) => {
                    return Err(conflict(
                        *kind,
                        name,
                        [(&first.model, &"its owner"), (model, &"its owner")],
                    ));
                }
            }
        }
    }
    Ok(models)
}
