//! Answering questions about a target so that scheduling changes no answer.
//!
//! Before it answers, a query loads whatever registered dialect could change the answer: the
//! target's own, the others that extensions on it wait for, and before a no the interface's owner.
//! It loads the first two before a yes as well, or what ends up loaded would depend on whether
//! another thread had got there first. Inside an initializer or extension a query loads nothing,
//! and reads only what is published.

use super::answers::{Answers, Resolved, Standing};
use super::inspect::OpenPromise;
use super::plan::{Load, Request};
use super::{Context, waits};
use crate::dialect::{Interface, InterfaceInfo, Kind, Model, namespace_of};
use crate::error::Result;

/// An operation, type, attribute or dialect to ask about.
#[derive(Clone, Copy)]
pub(super) struct Subject<'c> {
    pub(super) context: &'c Context,
    pub(super) kind: Kind,
    pub(super) name: &'c str,
    pub(super) answers: &'c Answers,
}

impl<'c> Subject<'c> {
    /// The slow path of an interface query.
    #[inline]
    pub(super) fn interface<I: Interface + ?Sized>(self) -> Result<Option<&'c I>> {
        Ok(self.model(InterfaceInfo::of::<I>())?.and_then(Model::get::<I>))
    }

    fn model(self, interface: &'static InterfaceInfo) -> Result<Option<&'c Model>> {
        let resolved = self.resolved_for(interface)?;
        if resolved.is_open_promise(interface) {
            return Err(OpenPromise::new(self.kind, self.name, interface).into());
        }
        Ok(resolved.model(interface))
    }

    pub(super) fn promises_or_has(self, interface: &InterfaceInfo) -> Result<bool> {
        let resolved = self.resolved_for(interface)?;
        Ok(resolved.model(interface).is_some() || resolved.is_open_promise(interface))
    }

    /// Answers that are final as far as `interface` goes.
    pub(super) fn resolved_for(self, interface: &InterfaceInfo) -> Result<&'c Resolved> {
        let resolved = self.resolved()?;
        // An owner attaches only to what a dialect declares.
        if let Some(owner) = interface.owner
            && resolved.standing == Standing::Declared
            && resolved.model(interface).is_none()
            && self.may_load()
        {
            self.context.find_dialect_because(owner, format_args!("it owns interface `{}`", interface.name))?;
            return self.resolved();
        }
        Ok(resolved)
    }

    /// Answers that no registered extension can add to.
    #[inline]
    pub(super) fn resolved(self) -> Result<&'c Resolved> {
        self.answers.resolved().map_or_else(|| self.resolve(), Ok)
    }

    #[cold]
    fn resolve(self) -> Result<&'c Resolved> {
        let (context, namespace) = (self.context, namespace_of(self.name));
        if self.kind == Kind::Dialect {
            // A commit looks for it by name, and it is in that table a moment later than in the other.
            context.loaded_by_name(namespace);
        }
        loop {
            {
                let mut remembered = context.lock_commit();
                let snapshot = context.snapshot();
                let read = || Resolved::read(&snapshot, self.kind, self.name);
                if snapshot.needed_to_settle(namespace).is_empty() {
                    remembered.note(self.kind, self.name);
                    return Ok(self.answers.remember(read()));
                } else if !self.may_load() {
                    return Ok(self.answers.keep_aside(read()));
                }
            }
            context.settle(namespace, format_args!("{} '{}' was asked about", self.kind, self.name))?;
        }
    }

    fn may_load(self) -> bool {
        !waits::in_callback(Some(self.context.id()))
    }
}

impl Context {
    /// Takes one step toward final answers about `namespace`.
    pub(super) fn settle(&self, namespace: &str, why: std::fmt::Arguments<'_>) -> Result<()> {
        let snapshot = self.snapshot();
        let needed = snapshot.needed_to_settle(namespace);
        if needed.is_empty() || waits::in_callback(Some(self.id())) {
            return Ok(());
        }
        self.transact(&Request { bring: None, load: Load::Names(&needed), why })
    }
}
