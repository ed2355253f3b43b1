//! Answering questions about a target so that scheduling changes no answer.
//!
//! A question first settles the target's dialect, so that no later load could change the answer. An
//! interface with an owner may also have a model in that dialect, which is loaded and asked before
//! a no.

use std::fmt;

use super::Context;
use crate::core::dialect::{
    Answer, Interface, InterfaceInfo, Kind, Membership, Model, namespace_of,
};
use crate::core::error::{Error, ErrorKind, Result};
use crate::core::store::{AnswerSlot, Cell, Progress};

/// An interface that was promised and that nothing provides.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenPromise {
    /// What kind of thing it was promised for.
    pub kind: Kind,
    /// The name of that thing.
    pub target: String,
    /// The interface's [name](Interface::NAME).
    pub interface: &'static str,
    /// How to [provide](Interface::PROVIDED_BY) it.
    pub provided_by: Option<&'static str>,
}

/// An operation, type, attribute or dialect to ask about.
#[derive(Clone, Copy)]
pub(super) struct Subject<'c> {
    pub(super) context: &'c Context,
    pub(super) kind: Kind,
    pub(super) name: &'c str,
    pub(super) answer_slot: &'c AnswerSlot,
}

impl<'c> Subject<'c> {
    /// The slow path of an interface query.
    #[inline]
    pub(super) fn interface<I: Interface + ?Sized>(self) -> Result<Option<&'c I>> {
        Ok(self.model(InterfaceInfo::of::<I>())?.and_then(Model::get::<I>))
    }

    fn model(self, interface: &InterfaceInfo) -> Result<Option<&'c Model>> {
        match self.model_or_promise(interface)? {
            Some(promise) if promise.is_promise() => Err(self.open_promise(interface).into()),
            model => Ok(model),
        }
    }

    pub(super) fn promises_or_has(self, interface: &InterfaceInfo) -> Result<bool> {
        Ok(self.model_or_promise(interface)?.is_some())
    }

    pub(super) fn open_promises(self) -> Result<Vec<OpenPromise>> {
        let mut open = Vec::new();
        for interface in self.answer()?.open_promises() {
            let is_open = self.model_or_promise(interface)?.is_some_and(Model::is_promise);
            open.extend(is_open.then(|| self.open_promise(interface)));
        }
        Ok(open)
    }

    fn model_or_promise(self, interface: &InterfaceInfo) -> Result<Option<&'c Model>> {
        loop {
            let answer = self.answer()?;
            let found = answer.search(interface);
            // An owner attaches only to what a dialect declares.
            let may_have_it =
                answer.membership == Membership::Declared && found.is_none_or(Model::is_promise);
            let Some(owner) = interface.owner.filter(|_| may_have_it) else { return Ok(found) };
            let owner = self.context.find_dialect_because(
                owner,
                format_args!("it owns interface `{}`", interface.name),
            );
            // Or else an append came in between, and the two may be from different sides of it.
            if std::ptr::eq(answer, self.answer_slot.get()) {
                let owned = owner?.and_then(|owner| {
                    owner.initialized().built.owned_model(self.kind, self.name, interface)
                });
                return Ok(owned.or(found));
            }
        }
    }

    #[inline]
    pub(super) fn answer(self) -> Result<&'c Answer> {
        let answer = self.answer_slot.get();
        if answer.membership == Membership::Unknown { self.resolve(false) } else { Ok(answer) }
    }

    /// An answer that has every model.
    #[inline]
    pub(super) fn whole_answer(self) -> Result<&'c Answer> {
        let answer = self.answer_slot.get();
        if answer.membership == Membership::Unknown || !answer.has_all_models {
            self.resolve(true)
        } else {
            Ok(answer)
        }
    }

    #[inline(never)]
    fn resolve(self, wants_all: bool) -> Result<&'c Answer> {
        loop {
            match self.context.store().resolve(self.answer_slot, self.kind, self.name, wants_all) {
                Ok(answer) => return Ok(answer),
                Err(unsettled) => self.context.settle(unsettled, self.kind, self.name)?,
            }
        }
    }

    fn open_promise(self, interface: &InterfaceInfo) -> OpenPromise {
        let InterfaceInfo { name, provided_by, .. } = *interface;
        OpenPromise { kind: self.kind, target: self.name.to_owned(), interface: name, provided_by }
    }
}

impl Context {
    /// Settles a dialect, because of a question about one of its targets.
    #[inline(never)]
    pub(super) fn settle(&self, cell: &Cell, kind: Kind, name: &str) -> Result<()> {
        let why = format_args!("{kind} '{name}' was asked about");
        self.store().transact(|plan| plan.want(cell.namespace(), Progress::Settled, why))
    }
}

impl fmt::Display for OpenPromise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, target, interface, provided_by } = self;
        write!(f, "interface `{interface}` was promised by dialect '{}'", namespace_of(target))?;
        if *kind != Kind::Dialect {
            write!(f, " for {kind} '{target}'")?;
        }
        write!(
            f,
            " but never implemented; {}",
            provided_by.unwrap_or("register the extension that attaches it")
        )
    }
}

impl From<OpenPromise> for Error {
    fn from(promise: OpenPromise) -> Self {
        Error::with_kind(ErrorKind::OpenPromise, promise)
    }
}
