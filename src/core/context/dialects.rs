//! Handles to loaded dialects.

use std::any::TypeId;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::Deref;

use super::query::Subject;
use super::{AttributeName, Context, Name, NameKind, OperationName, TypeName};
use crate::core::dialect::{
    Contributable, Dialect, DialectDefinition, Initialized, Interface, InterfaceInfo, Kind, Model,
};
use crate::core::error::Result;
use crate::core::store::{Cell, Record};
use crate::core::sync::hash_type;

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
/// assert_eq!(dialect.namespace(), "builtin");
/// # Ok::<(), dialect_registry::Error>(())
/// ```
#[repr(transparent)]
pub struct LoadedDialect<'c, D = AnyDialect> {
    cell: &'c Cell,
    dialect: PhantomData<fn() -> D>,
}

/// The type parameter of a [`LoadedDialect`] whose type is not known.
pub enum AnyDialect {}

impl Context {
    /// The dialect `D`, if it has been [remembered](Self::remember_type).
    #[inline]
    pub(super) fn cached<D: Dialect>(&self) -> Option<LoadedDialect<'_, D>> {
        let id = TypeId::of::<D>();
        let (_, cell) =
            self.shared().dialects_by_type.find(hash_type(id), |(other, _)| *other == id)?;
        Some(LoadedDialect::new(cell))
    }

    /// Gives `dialect` back, and makes the next lookup by its type a hit.
    #[cold]
    pub(super) fn remember_type<'c, D: Dialect>(
        &'c self,
        dialect: LoadedDialect<'c, D>,
    ) -> LoadedDialect<'c, D> {
        let id = TypeId::of::<D>();
        // SAFETY: it goes into the table of the cell's own context, whose `drop` does not follow
        // it.
        let entry = Box::new((id, unsafe { Cell::keep(dialect.cell) }));
        self.shared().dialects_by_type.insert(
            entry,
            |(id, _)| hash_type(*id),
            |(other, _)| *other == id,
        );
        dialect
    }
}

impl<'c, D> LoadedDialect<'c, D> {
    /// The cell's dialect is loaded.
    #[inline]
    pub(super) fn new(cell: &'c Cell) -> Self {
        debug_assert!(cell.loaded().is_some());
        Self { cell, dialect: PhantomData }
    }

    #[inline]
    pub(super) fn initialized(self) -> Initialized<'c> {
        self.cell.loaded().expect("a handle is made only once the dialect is loaded").dialect()
    }

    /// The prefix of the dialect's names.
    #[inline]
    pub fn namespace(self) -> &'c str {
        self.cell.namespace()
    }

    /// The context that loaded the dialect.
    #[inline]
    pub fn context(self) -> &'c Context {
        Context::from_owner(&self.cell.owner)
    }

    /// What the dialect was loaded from.
    pub fn definition(self) -> &'c DialectDefinition {
        self.initialized().definition
    }

    /// Whether this is the dialect `T`.
    #[inline]
    pub fn is<T: Dialect>(self) -> bool {
        self.cell.loaded().is_some_and(|loaded| loaded.type_id == TypeId::of::<T>())
    }

    /// The handle with its type, if this is the dialect `T`.
    pub fn downcast<T: Dialect>(self) -> Option<LoadedDialect<'c, T>> {
        self.is::<T>().then(|| LoadedDialect::new(self.cell))
    }

    /// The handle without its type.
    #[inline]
    pub fn untyped(self) -> LoadedDialect<'c> {
        LoadedDialect::new(self.cell)
    }

    /// Whether undeclared operations may have this namespace.
    pub fn allows_unknown_operations(self) -> bool {
        self.initialized().built.allows_unknown(Kind::Operation)
    }

    /// Whether undeclared types may have this namespace.
    pub fn allows_unknown_types(self) -> bool {
        self.initialized().built.allows_unknown(Kind::Type)
    }

    /// Whether undeclared attributes may have this namespace.
    pub fn allows_unknown_attributes(self) -> bool {
        self.initialized().built.allows_unknown(Kind::Attribute)
    }

    /// The dialect's model of `I`, if one is attached. It is an error if one was promised and none
    /// is.
    #[inline]
    pub fn interface<I: Interface + ?Sized>(self) -> Result<Option<&'c I>> {
        match self.cell.answer_slot.get().lookup::<I>() {
            Some(answer) => Ok(answer),
            None => self.interface_slow::<I>(),
        }
    }

    #[cold]
    #[inline(never)]
    fn interface_slow<I: Interface + ?Sized>(self) -> Result<Option<&'c I>> {
        self.subject().interface::<I>()
    }

    /// Every model of `I`: the one that is attached, and then those that are
    /// [contributed](crate::Target::contribute), by name. [`interface`](Self::interface) gives the
    /// first of them.
    #[inline]
    pub fn contributions<I: Contributable + ?Sized>(
        self,
    ) -> Result<impl Iterator<Item = &'c I> + Clone + use<'c, I, D>> {
        let models = if self.interface::<I>()?.is_some() { self.models()? } else { &[] };
        Ok(models.iter().filter_map(Model::get::<I>))
    }

    /// Whether `I` is attached to the dialect or promised for it.
    pub fn promises_or_has_interface<I: Interface + ?Sized>(self) -> Result<bool> {
        self.subject().promises_or_has(InterfaceInfo::of::<I>())
    }

    /// The dialect's own models, as [`Name::models`] lists them.
    pub fn models(self) -> Result<&'c [Model]> {
        Ok(self.subject().whole_answer()?.models())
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
        self.subject().answer()?;
        // An append may come in between, but it gives a settled dialect all of its new members at
        // once.
        Ok(self.context().names_in(&self.cell.record()).collect())
    }

    #[inline]
    pub(super) fn subject(self) -> Subject<'c> {
        Subject {
            context: self.context(),
            kind: Kind::Dialect,
            name: self.namespace(),
            answer_slot: &self.cell.answer_slot,
        }
    }
}

impl Context {
    /// The members of one kind that a settled dialect has, in ascending order.
    pub(super) fn names_in<K: NameKind>(
        &self,
        record: &Record,
    ) -> impl Iterator<Item = Name<'_, K>> {
        record.names(K::KIND).into_iter().map(|name| self.name(name))
    }
}

impl<D: Dialect> Deref for LoadedDialect<'_, D> {
    type Target = D;

    fn deref(&self) -> &D {
        self.initialized()
            .built
            .value
            .downcast_ref()
            .expect("a typed handle is made only after checking the type")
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
        std::ptr::eq(self.cell, other.cell)
    }
}

impl<D> Eq for LoadedDialect<'_, D> {}

impl<D> Hash for LoadedDialect<'_, D> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.cell, state);
    }
}

impl<D> fmt::Debug for LoadedDialect<'_, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.definition(), f)
    }
}
