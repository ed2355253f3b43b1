//! Dictionaries: attributes by name.

use std::fmt;

use smallvec::SmallVec;

use super::{Attribute, AttributeKind, StringAttr};
use crate::core::sync::same_bytes;
use crate::ir::uniquer::{ensure, key};
use crate::{Context, Result};

/// One entry of a [`Dictionary`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NamedAttribute<'c> {
    /// The key.
    pub name: StringAttr<'c>,
    /// The value.
    pub value: Attribute<'c>,
}

impl<'c> NamedAttribute<'c> {
    /// Interns `name` in the context of `value`.
    pub fn new(name: impl AsRef<[u8]>, value: Attribute<'c>) -> Self {
        Self { name: StringAttr::new(value.context(), name), value }
    }
}

/// An [`Attribute`] that is known to be a dictionary. Its entries are sorted by name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Dictionary<'c>(Attribute<'c>);

type Entries<'c> = SmallVec<[NamedAttribute<'c>; 8]>;

impl<'c> Dictionary<'c> {
    /// A dictionary of `entries`, in any order. An empty or repeated name is an error.
    pub fn new(context: &'c Context, entries: &[NamedAttribute<'c>]) -> Result<Self> {
        let mut sorted;
        let entries = if entries.is_sorted_by_key(|entry| entry.name.as_bytes()) {
            entries
        } else {
            sorted = Entries::from_slice(entries);
            sorted.sort_unstable_by_key(|entry| entry.name.as_bytes());
            &sorted
        };
        Attribute::intern(context, key!(AttributeKind::Dictionary(entries)), || {
            check_names(entries)
        })
        .map(Self)
    }

    /// `{}`.
    pub fn empty(context: &'c Context) -> Self {
        Self::of_valid(context, &[])
    }

    fn of_valid(context: &'c Context, entries: &[NamedAttribute<'c>]) -> Self {
        Self(Attribute::leaf(context, key!(AttributeKind::Dictionary(entries))))
    }

    /// The context that owns this dictionary.
    #[inline]
    pub fn context(self) -> &'c Context {
        self.0.context()
    }

    /// The entries, in ascending order of name.
    #[inline]
    pub fn entries(self) -> &'c [NamedAttribute<'c>] {
        match self.0.kind() {
            AttributeKind::Dictionary(entries) => entries,
            _ => unreachable!("only dictionaries are wrapped"),
        }
    }

    /// Whether there are no entries.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.entries().is_empty()
    }

    /// The value under `name`.
    #[inline]
    pub fn get(self, name: impl AsRef<[u8]>) -> Option<Attribute<'c>> {
        let (name, entries) = (name.as_ref(), self.entries());
        // Most dictionaries are tiny, and a test of equality mostly ends at the length.
        if entries.len() <= 8 {
            return entries
                .iter()
                .find(|entry| same_bytes(entry.name.as_bytes(), name))
                .map(|entry| entry.value);
        }
        self.search(name).ok().map(|index| entries[index].value)
    }

    /// This dictionary with `name` set to `value`.
    pub fn with(self, name: impl AsRef<[u8]>, value: Attribute<'c>) -> Result<Self> {
        let mut entries = Entries::from_slice(self.entries());
        match self.search(name.as_ref()) {
            Ok(index) => entries[index].value = value,
            Err(index) => entries.insert(index, NamedAttribute::new(name, value)),
        }
        Self::new(self.context(), &entries)
    }

    /// This dictionary without `name`.
    pub fn without(self, name: impl AsRef<[u8]>) -> Self {
        let Ok(index) = self.search(name.as_ref()) else { return self };
        let mut entries = Entries::from_slice(self.entries());
        entries.remove(index);
        Self::of_valid(self.context(), &entries)
    }

    fn search(self, name: &[u8]) -> Result<usize, usize> {
        self.entries().binary_search_by(|entry| entry.name.as_bytes().cmp(name))
    }
}

fn check_names(sorted: &[NamedAttribute<'_>]) -> Result<()> {
    for entry in sorted {
        ensure!(
            !entry.name.as_bytes().is_empty(),
            "expected valid attribute name: it must not be empty"
        );
        ensure!(
            Attribute::from(entry.name).ty().is_none(),
            "the attribute name '{}' must not have a type",
            entry.name
        );
    }
    for pair in sorted.windows(2) {
        ensure!(
            pair[0].name != pair[1].name,
            "duplicate key '{}' in dictionary attribute",
            pair[0].name
        );
    }
    Ok(())
}

impl<'c> Attribute<'c> {
    /// This attribute as a dictionary, if it is one.
    #[inline]
    pub fn as_dictionary(self) -> Option<Dictionary<'c>> {
        matches!(self.kind(), AttributeKind::Dictionary(_)).then_some(Dictionary(self))
    }
}

impl<'c> From<Dictionary<'c>> for Attribute<'c> {
    #[inline]
    fn from(dictionary: Dictionary<'c>) -> Self {
        dictionary.0
    }
}

impl fmt::Display for Dictionary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for Dictionary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}
