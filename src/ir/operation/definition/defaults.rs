//! The properties of an operation that is given no attributes, made once in each context.
//!
//! Most `arith` operations are like that, and making their dictionary anew takes five lookups.

use std::hash::BuildHasher;

use crate::core::sync::Table;
use crate::ir::operation::InherentAttribute;
use crate::ir::{Attribute, OwnedAttribute};
use crate::{Context, Result};

#[derive(Default)]
struct Defaults(Table<Box<Entry>>);

struct Entry {
    /// The address and length of a definition's list, which lives as long as the context.
    key: (usize, usize),
    properties: Option<OwnedAttribute>,
}

/// What `make` gave, or now gives, for the definition that has the attributes `inherent`.
#[inline]
pub(crate) fn remembered<'c>(
    context: &'c Context,
    inherent: &'c [InherentAttribute],
    make: impl FnOnce() -> Result<Option<Attribute<'c>>>,
) -> Result<Option<Attribute<'c>>> {
    let key = (inherent.as_ptr().addr(), inherent.len());
    let (table, hash) =
        (&context.state::<Defaults>().0, |key| foldhash::fast::FixedState::default().hash_one(key));
    let entry = match table.find(hash(key), |entry| entry.key == key) {
        Some(entry) => entry,
        None => {
            let properties = make()?.map(OwnedAttribute::from);
            table.insert(
                Box::new(Entry { key, properties }),
                |entry| hash(entry.key),
                |entry| entry.key == key,
            )
        }
    };
    entry.properties.map(|properties| properties.get(context)).transpose()
}
