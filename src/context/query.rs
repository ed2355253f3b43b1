//! Answering questions about a target so that scheduling changes no answer.
//!
//! A yes stays a yes, because nothing is ever removed. Before it says no, a query loads whatever
//! registered dialect could make it a yes: the target's own, the others that extensions on it wait
//! for, and the interface's owner. Inside an initializer or extension it loads nothing, and reads
//! only what is published.

use std::sync::LazyLock;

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

    pub(super) fn is_declared(self) -> Result<bool> {
        Ok(self.current()?.standing == Standing::Declared || self.settled()?.standing == Standing::Declared)
    }

    /// Answers that are final as far as `interface` goes.
    pub(super) fn resolved_for(self, interface: &InterfaceInfo) -> Result<&'c Resolved> {
        let resolved = self.current()?;
        if resolved.model(interface).is_some() {
            return Ok(resolved);
        }
        // An owner attaches only to what a dialect declares.
        if let Some(owner) = interface.owner
            && resolved.standing == Standing::Declared
            && self.may_load()
        {
            self.context.find_dialect_because(owner, format_args!("it owns interface `{}`", interface.name))?;
        }
        self.settled()
    }

    /// Answers that no extension can add to.
    pub(super) fn settled(self) -> Result<&'c Resolved> {
        loop {
            let resolved = self.current()?;
            if resolved.settled || !self.may_load() {
                return Ok(resolved);
            }
            self.context.settle(namespace_of(self.name))?;
        }
    }

    /// What the current snapshot says, with the target's dialect loaded if it is registered.
    fn current(self) -> Result<&'c Resolved> {
        static UNPUBLISHED: LazyLock<Resolved> = LazyLock::new(Resolved::without_dialect);
        let (context, namespace) = (self.context, namespace_of(self.name));
        loop {
            if let Some(resolved) = self.answers.resolved() {
                return Ok(resolved);
            }
            {
                let _commit = context.lock_commit();
                let snapshot = context.snapshot();
                if snapshot.dialect(namespace).is_some() || snapshot.available.dialect(namespace).is_none() {
                    return Ok(self.answers.remember(Resolved::read(&snapshot, namespace, self.kind, self.name)));
                }
            }
            if !self.may_load() {
                return Ok(&UNPUBLISHED);
            }
            context.find_dialect_because(namespace, format_args!("{} '{}' was used", self.kind, self.name))?;
        }
    }

    fn may_load(self) -> bool {
        !waits::in_callback(Some(self.context.id()))
    }
}

impl Context {
    /// Loads what the extensions on a loaded dialect are waiting for, where all of it is registered.
    pub(super) fn settle(&self, namespace: &str) -> Result<()> {
        let snapshot = self.snapshot();
        let needed = snapshot.needed_to_settle(namespace);
        if needed.is_empty() || waits::in_callback(Some(self.id())) {
            return Ok(());
        }
        let why = format_args!("an extension of dialect '{namespace}' requires it");
        self.transact(&Request { bring: None, load: Load::Names(&needed), why })
    }
}
