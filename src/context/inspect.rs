//! Listing what a context has, and what it lacks.

use std::fmt;

use super::{Context, LoadedDialect, OperationName};
use crate::dialect::{Interface, InterfaceInfo, Key, Kind};
use crate::error::{Error, ErrorKind, Result};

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

/// A registered extension that has not run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PendingExtension {
    /// The extension's identity.
    pub key: Key,
    /// The dialects that it requires and that are not loaded.
    pub waiting_for: Vec<String>,
}

impl Context {
    /// The dialects loaded at this moment, in ascending order.
    pub fn loaded_dialects(&self) -> Vec<LoadedDialect<'_>> {
        self.snapshot().dialects.iter().map(|loaded| self.handle_of(&loaded.built)).collect()
    }

    /// The registered namespaces, in ascending order.
    ///
    /// A dialect that came only as a dependency, or through [`load`](Self::load), is not listed,
    /// though it too can be loaded by name.
    pub fn available_dialects(&self) -> Vec<String> {
        self.snapshot().available.registered().map(|dialect| dialect.namespace().to_owned()).collect()
    }

    /// The operations of the loaded dialects, by dialect and then by name.
    pub fn loaded_operations(&self) -> Result<Vec<OperationName<'_>>> {
        let mut operations = Vec::new();
        for dialect in self.settled_dialects()? {
            operations.extend(dialect.operations()?);
        }
        Ok(operations)
    }

    /// The loaded dialects that have `I`, with their models. An open promise of `I` is an error.
    pub fn loaded_dialects_with<I: Interface + ?Sized>(&self) -> Result<Vec<(LoadedDialect<'_>, &I)>> {
        if let Some(owner) = I::OWNER {
            self.find_dialect_because(owner, format_args!("it owns interface `{}`", I::NAME))?;
        }
        let mut found = Vec::new();
        for dialect in self.settled_dialects()? {
            found.extend(dialect.interface::<I>()?.map(|model| (dialect, model)));
        }
        Ok(found)
    }

    /// The promises of the loaded dialects that nothing registered keeps.
    pub fn open_promises(&self) -> Result<Vec<OpenPromise>> {
        let mut open = Vec::new();
        for dialect in self.settled_dialects()? {
            let mut subjects = vec![dialect.subject()];
            subjects.extend(dialect.operations()?.into_iter().map(|name| name.subject()));
            subjects.extend(dialect.types()?.into_iter().map(|name| name.subject()));
            subjects.extend(dialect.attributes()?.into_iter().map(|name| name.subject()));
            for subject in subjects {
                for interface in subject.resolved()?.open_promises() {
                    if subject.resolved_for(interface)?.is_open_promise(interface) {
                        open.push(OpenPromise::new(subject.kind, subject.name, interface));
                    }
                }
            }
        }
        Ok(open)
    }

    /// The extensions that are waiting for dialects, in the order they were registered.
    pub fn pending_extensions(&self) -> Vec<PendingExtension> {
        let snapshot = self.snapshot();
        let all = snapshot.available.extensions.iter().map(|extension| PendingExtension {
            key: extension.key().clone(),
            waiting_for: snapshot.awaited_by(extension).map(str::to_owned).collect(),
        });
        all.filter(|extension| !extension.waiting_for.is_empty()).collect()
    }

    /// The loaded dialects, after loading whatever their extensions wait for.
    fn settled_dialects(&self) -> Result<Vec<LoadedDialect<'_>>> {
        let mut dialects = Vec::new();
        loop {
            let now = self.loaded_dialects();
            if now.len() == dialects.len() {
                return Ok(dialects);
            }
            dialects = now;
            dialects.iter().try_for_each(|dialect| {
                self.settle(dialect.namespace(), format_args!("the loaded dialects were listed"))
            })?;
        }
    }
}

impl OpenPromise {
    pub(super) fn new(kind: Kind, target: &str, interface: &InterfaceInfo) -> Self {
        Self { kind, target: target.to_owned(), interface: interface.name, provided_by: interface.provided_by }
    }
}

impl fmt::Display for OpenPromise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, target, interface, provided_by } = self;
        write!(f, "interface `{interface}` was promised by dialect '{}'", crate::dialect::namespace_of(target))?;
        if *kind != Kind::Dialect {
            write!(f, " for {kind} '{target}'")?;
        }
        write!(f, " but never implemented; {}", provided_by.unwrap_or("register the extension that attaches it"))
    }
}

impl From<OpenPromise> for Error {
    fn from(promise: OpenPromise) -> Self {
        Error::with_kind(ErrorKind::OpenPromise, promise)
    }
}
