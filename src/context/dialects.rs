//! Handles to loaded dialects.

use std::any::TypeId;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use super::answers::Answers;
use super::query::Subject;
use super::{AttributeName, Context, ContextRef, Name, NameKind, OperationName, TypeName};
use crate::dialect::{Built, Dialect, DialectDefinition, Interface, InterfaceInfo, Kind, Model, Text};
use crate::error::Result;
use crate::sync::{hash_text, hash_type, same_text};

/// A dialect that a context has loaded. It is one word, and compares by address.
///
/// When its type `D` is known, it dereferences to the value that the initializer returned.
///
/// ```
/// use dialect_registry::{Builtin, Context};
///
/// let context = Context::new();
/// let dialect = context.load_by_name("builtin")?;
/// assert!(dialect.is::<Builtin>());
/// assert_eq!(dialect.downcast::<Builtin>(), context.loaded::<Builtin>());
/// assert_eq!(dialect.operations()?[0].as_str(), "builtin.module");
/// # Ok::<(), dialect_registry::Error>(())
/// ```
#[repr(transparent)]
pub struct LoadedDialect<'c, D = AnyDialect> {
    entry: &'c DialectEntry,
    dialect: PhantomData<fn() -> D>,
}

/// The type parameter of a [`LoadedDialect`] whose type is not known.
pub enum AnyDialect {}

pub(super) struct DialectEntry {
    pub(super) answers: Answers,
    /// The type of the dialect's value.
    type_id: TypeId,
    namespace: Text,
    built: Arc<Built>,
    context: ContextRef,
}

impl DialectEntry {
    pub(super) fn namespace(&self) -> &str {
        &self.namespace
    }
}

impl Context {
    #[inline]
    pub(super) fn cached<D: Dialect>(&self) -> Option<LoadedDialect<'_, D>> {
        let id = TypeId::of::<D>();
        self.shared().dialects_by_type.find(hash_type(id), |entry| entry.type_id == id).map(LoadedDialect::new)
    }

    #[inline]
    pub(super) fn cached_by_name(&self, namespace: &str) -> Option<LoadedDialect<'_>> {
        let found =
            self.shared().dialects_by_name.find(hash_text(namespace), |entry| same_text(&entry.namespace, namespace));
        found.map(LoadedDialect::new)
    }

    /// The dialect, if it is cached and its name is [short](crate::sync::Table::find_short).
    #[cfg(feature = "plugins")]
    #[inline(always)]
    pub(crate) fn dialect_at_hand(&self, namespace: &[u8]) -> Option<LoadedDialect<'_>> {
        self.shared().dialects_by_name.find_short(namespace, DialectEntry::namespace).map(LoadedDialect::new)
    }

    /// The handle of a dialect that is in a published snapshot.
    pub(super) fn handle_of(&self, built: &Arc<Built>) -> LoadedDialect<'_> {
        let (shared, namespace) = (self.shared(), built.namespace());
        if let Some(dialect) = self.cached_by_name(namespace) {
            return dialect;
        }
        let make = || {
            let entry = Arc::new(DialectEntry {
                answers: Answers::new(),
                type_id: (*built.value).type_id(),
                namespace: built.definition.namespace_text(),
                built: Arc::clone(built),
                // SAFETY: the entry goes into the context's own tables, and has no `drop` of its own.
                context: unsafe { ContextRef::new(self) },
            });
            // First, so that whoever finds it by name finds it by type. Dynamic dialects have no type.
            if entry.type_id != TypeId::of::<()>() {
                shared.dialects_by_type.find_or_insert(hash_type(entry.type_id), |_| false, || Arc::clone(&entry));
            }
            entry
        };
        LoadedDialect::new(shared.dialects_by_name.find_or_insert(
            hash_text(namespace),
            |entry| entry.namespace == namespace,
            make,
        ))
    }
}

impl<'c, D> LoadedDialect<'c, D> {
    #[inline]
    fn new(entry: &'c DialectEntry) -> Self {
        Self { entry, dialect: PhantomData }
    }

    /// The prefix of the dialect's names.
    #[inline]
    pub fn namespace(self) -> &'c str {
        self.entry.namespace()
    }

    /// The context that loaded the dialect.
    #[inline]
    pub fn context(self) -> &'c Context {
        self.entry.context.get()
    }

    /// What the dialect was loaded from.
    pub fn definition(self) -> &'c DialectDefinition {
        &self.entry.built.definition
    }

    /// Whether this is the dialect `T`.
    #[inline]
    pub fn is<T: Dialect>(self) -> bool {
        self.entry.type_id == TypeId::of::<T>()
    }

    /// The handle with its type, if this is the dialect `T`.
    pub fn downcast<T: Dialect>(self) -> Option<LoadedDialect<'c, T>> {
        self.is::<T>().then(|| LoadedDialect::new(self.entry))
    }

    /// The handle without its type.
    #[inline]
    pub fn untyped(self) -> LoadedDialect<'c> {
        LoadedDialect::new(self.entry)
    }

    /// Whether undeclared operations may have this namespace.
    pub fn allows_unknown_operations(self) -> bool {
        self.entry.built.allows_unknown(Kind::Operation)
    }

    /// Whether undeclared types may have this namespace.
    pub fn allows_unknown_types(self) -> bool {
        self.entry.built.allows_unknown(Kind::Type)
    }

    /// Whether undeclared attributes may have this namespace.
    pub fn allows_unknown_attributes(self) -> bool {
        self.entry.built.allows_unknown(Kind::Attribute)
    }

    /// The dialect's model of `I`, if one is attached. It is an error if one was promised and none is.
    #[inline(always)]
    pub fn interface<I: Interface + ?Sized>(self) -> Result<Option<&'c I>> {
        match self.entry.answers.lookup::<I>() {
            Some(answer) => Ok(answer),
            None => self.interface_slow::<I>(),
        }
    }

    #[cold]
    #[inline(never)]
    fn interface_slow<I: Interface + ?Sized>(self) -> Result<Option<&'c I>> {
        self.subject().interface::<I>()
    }

    /// Whether `I` is attached to the dialect or promised for it.
    pub fn promises_or_has_interface<I: Interface + ?Sized>(self) -> Result<bool> {
        self.subject().promises_or_has(InterfaceInfo::of::<I>())
    }

    /// The dialect's own models, as [`Name::models`] lists them.
    pub fn models(self) -> Result<&'c [Model]> {
        Ok(self.subject().resolved()?.listed_models())
    }

    /// The operations that the dialect and its extensions declare, in ascending order.
    pub fn operations(self) -> Result<Vec<OperationName<'c>>> {
        self.members()
    }

    /// The kinds of type that the dialect and its extensions declare, in ascending order.
    pub fn types(self) -> Result<Vec<TypeName<'c>>> {
        self.members()
    }

    /// The kinds of attribute that the dialect and its extensions declare, in ascending order.
    pub fn attributes(self) -> Result<Vec<AttributeName<'c>>> {
        self.members()
    }

    fn members<K: NameKind>(self) -> Result<Vec<Name<'c, K>>> {
        self.subject().resolved()?;
        let snapshot = self.context().snapshot();
        let mut names: Vec<_> =
            snapshot.dialect(self.namespace()).into_iter().flat_map(|loaded| loaded.names(K::KIND)).collect();
        names.sort_unstable();
        Ok(names.into_iter().map(|name| self.context().name(name)).collect())
    }

    #[inline]
    pub(super) fn subject(self) -> Subject<'c> {
        Subject { context: self.context(), kind: Kind::Dialect, name: self.namespace(), answers: &self.entry.answers }
    }
}

impl<D: Dialect> Deref for LoadedDialect<'_, D> {
    type Target = D;

    fn deref(&self) -> &D {
        self.entry.built.value.downcast_ref().expect("a typed handle is made only after checking the type")
    }
}

impl<D> Clone for LoadedDialect<'_, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D> Copy for LoadedDialect<'_, D> {}

impl<D> PartialEq for LoadedDialect<'_, D> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.entry, other.entry)
    }
}

impl<D> Eq for LoadedDialect<'_, D> {}

impl<D> Hash for LoadedDialect<'_, D> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.entry, state);
    }
}

impl<D> fmt::Debug for LoadedDialect<'_, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.definition(), f)
    }
}
