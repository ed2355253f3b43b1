//! Interned names of operations, types and attributes.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use super::query::Subject;
use super::{Context, LoadedDialect};
use crate::core::dialect::{
    Contributable, Interface, InterfaceInfo, Kind, Membership, Model, Verifier, namespace_of,
};
use crate::core::error::Result;
use crate::core::store::NameEntry;

/// The name of an operation, such as `arith.addi`.
pub type OperationName<'c> = Name<'c, kinds::Operation>;
/// The name of a kind of type, such as `builtin.tensor`.
pub type TypeName<'c> = Name<'c, kinds::Type>;
/// The name of a kind of attribute, such as `arith.fastmath`.
pub type AttributeName<'c> = Name<'c, kinds::Attribute>;

/// A name interned in a context. It is one word, and compares by address.
///
/// Any text can be interned, and that loads nothing. Asking about a name loads its dialect, so the
/// answers depend on what is registered and not on what happened to load before. A name that was
/// interned before its dialect was registered becomes registered with it.
///
/// ```
/// use dialect_registry::{Context, DialectRegistry};
///
/// let context = Context::new();
/// let add = context.operation_name("toy.add");
/// assert!(!add.is_registered()?);
///
/// let registry = DialectRegistry::new();
/// registry.insert_dynamic("toy", |toy| {
///     toy.operation("toy.add");
///     Ok(())
/// })?;
/// context.append_registry(&registry)?;
/// assert!(add.is_registered()?);
/// assert_eq!(add, context.operation_name("toy.add"));
/// # Ok::<(), dialect_registry::Error>(())
/// ```
#[repr(transparent)]
pub struct Name<'c, K> {
    entry: &'c NameEntry,
    kind: PhantomData<K>,
}

/// What a [`Name`] names: one of the types in [`kinds`].
pub trait NameKind: kinds::Sealed {
    /// The same, as a value.
    const KIND: Kind;
}

/// The type parameters of [`Name`].
pub mod kinds {
    pub(super) use private::Sealed;

    mod private {
        pub trait Sealed {}
    }

    macro_rules! kinds {
        ($($kind:ident: $doc:literal,)*) => {$(
            #[doc = $doc]
            pub enum $kind {}
            impl Sealed for $kind {}
            impl super::NameKind for $kind {
                const KIND: super::Kind = super::Kind::$kind;
            }
        )*};
    }
    kinds! {
        Operation: "Marks the name of an operation.",
        Type: "Marks the name of a kind of type.",
        Attribute: "Marks the name of a kind of attribute.",
    }
}

impl Context {
    /// Interns the name of an operation.
    #[inline]
    pub fn operation_name(&self, name: &str) -> OperationName<'_> {
        self.name(name)
    }

    /// Interns the name of a kind of type.
    #[inline]
    pub fn type_name(&self, name: &str) -> TypeName<'_> {
        self.name(name)
    }

    /// Interns the name of a kind of attribute.
    #[inline]
    pub fn attribute_name(&self, name: &str) -> AttributeName<'_> {
        self.name(name)
    }

    /// Whether a registered dialect or extension declares this operation. It loads the dialect.
    ///
    /// It keeps only a few of the other names, so asking about any number takes no more memory.
    #[inline]
    pub fn is_registered_operation(&self, name: &str) -> Result<bool> {
        let entry = match self.store().find_short_name(Kind::Operation, name.as_bytes()) {
            Some(entry) => Some(entry),
            None => self.intern_if_declared(name)?,
        };
        entry.map_or(Ok(false), |entry| OperationName::new(entry).is_registered())
    }

    /// The same answer, if a hit gives it.
    #[inline]
    #[allow(dead_code, reason = "for layers whose full calls cost more than the lookup")]
    pub(crate) fn is_known_to_be_registered(&self, name: &[u8]) -> Option<bool> {
        let entry = self.store().find_short_name(Kind::Operation, name)?;
        let membership = entry.answer_slot.get().membership;
        (membership != Membership::Unknown).then_some(membership == Membership::Declared)
    }

    #[inline(never)]
    fn intern_if_declared(&self, name: &str) -> Result<Option<&NameEntry>> {
        let Some(cell) = self.store().dialect_cell(namespace_of(name)) else { return Ok(None) };
        loop {
            match self.store().intern_if_declared(cell, Kind::Operation, name) {
                Err(Membership::Unknown) => self.settle(cell, Kind::Operation, name)?,
                entry => return Ok(entry.ok()),
            }
        }
    }

    #[inline]
    pub(super) fn name<K: NameKind>(&self, text: &str) -> Name<'_, K> {
        let store = self.store();
        Name::new(
            store
                .find_short_name(K::KIND, text.as_bytes())
                .unwrap_or_else(|| store.intern(K::KIND, text)),
        )
    }
}

impl<'c, K: NameKind> Name<'c, K> {
    #[inline]
    fn new(entry: &'c NameEntry) -> Self {
        Self { entry, kind: PhantomData }
    }

    /// The whole name.
    #[inline]
    pub fn as_str(self) -> &'c str {
        self.entry.text()
    }

    /// What comes before the first dot.
    #[inline]
    pub fn namespace(self) -> &'c str {
        namespace_of(self.as_str())
    }

    /// The context that interned the name.
    #[inline]
    pub fn context(self) -> &'c Context {
        Context::from_owner(&self.entry.owner)
    }

    /// The dialect of the name's namespace, if one is registered.
    #[inline]
    pub fn dialect(self) -> Result<Option<LoadedDialect<'c>>> {
        match self.entry.answer_slot.get().membership {
            Membership::NoDialect => Ok(None),
            _ => self.context().find_dialect(self.namespace()),
        }
    }

    /// Whether a registered dialect or extension declares this name.
    #[inline]
    pub fn is_registered(self) -> Result<bool> {
        Ok(self.subject().answer()?.membership == Membership::Declared)
    }

    /// The model of `I`, if one is attached. It is an error if one was promised and none is.
    #[inline]
    pub fn interface<I: Interface + ?Sized>(self) -> Result<Option<&'c I>> {
        match self.entry.answer_slot.get().lookup::<I>() {
            Some(answer) => Ok(answer),
            None => self.interface_slow::<I>(),
        }
    }

    #[cold]
    #[inline(never)]
    fn interface_slow<I: Interface + ?Sized>(self) -> Result<Option<&'c I>> {
        self.subject().interface::<I>()
    }

    /// Whether [`interface`](Self::interface) finds a model.
    #[inline]
    pub fn has_interface<I: Interface + ?Sized>(self) -> Result<bool> {
        Ok(self.interface::<I>()?.is_some())
    }

    /// Every model of `I`: the one that is attached, and then those that are
    /// [contributed](crate::Target::contribute), by name. [`interface`](Self::interface) gives the
    /// first of them.
    #[inline]
    pub fn contributions<I: Contributable + ?Sized>(
        self,
    ) -> Result<impl Iterator<Item = &'c I> + Clone + use<'c, I, K>> {
        let models = if self.interface::<I>()?.is_some() { self.models()? } else { &[] };
        Ok(models.iter().filter_map(Model::get::<I>))
    }

    /// Whether `I` is attached or promised.
    pub fn promises_or_has_interface<I: Interface + ?Sized>(self) -> Result<bool> {
        self.subject().promises_or_has(InterfaceInfo::of::<I>())
    }

    /// The attached models, by interface name, except those that an interface's owner attached.
    pub fn models(self) -> Result<&'c [Model]> {
        Ok(self.subject().whole_answer()?.models())
    }

    /// The [verifiers](Interface::VERIFIER) of the interfaces in [`models`](Self::models).
    #[inline]
    pub fn verifiers(self) -> Result<&'c [&'static dyn Verifier]> {
        Ok(self.subject().whole_answer()?.verifiers())
    }

    #[inline]
    pub(super) fn subject(self) -> Subject<'c> {
        Subject {
            context: self.context(),
            kind: K::KIND,
            name: self.as_str(),
            answer_slot: &self.entry.answer_slot,
        }
    }
}

impl<K> Clone for Name<'_, K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K> Copy for Name<'_, K> {}

impl<K> PartialEq for Name<'_, K> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.entry, other.entry)
    }
}

impl<K> Eq for Name<'_, K> {}

impl<K> Hash for Name<'_, K> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.entry, state);
    }
}

impl<K> fmt::Display for Name<'_, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.entry.text(), f)
    }
}

impl<K> fmt::Debug for Name<'_, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.entry.text(), f)
    }
}
