//! The `is` alternatives of a wide `any_of`, which each context gathers into a set once.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashSet;

use super::literal;
use crate::sync::Table;
use crate::{Attribute, OwnedAttribute, Result};

/// An entry holds on to its texts, so no others can take their address.
type Entry = (Arc<[String]>, HashSet<OwnedAttribute>);

#[derive(Default)]
struct LiteralSets(Table<Box<Entry>>);

/// Whether one of `texts` spells `value`.
pub(super) fn is_among(texts: &Arc<[String]>, value: Attribute<'_>) -> Result<bool> {
    let (context, hash) = (value.context(), foldhash::quality::FixedState::default().hash_one(texts.as_ptr()));
    let (LiteralSets(known), matches) = (context.state(), |(own, _): &Entry| Arc::ptr_eq(own, texts));
    if let Some((_, set)) = known.find(hash, matches) {
        return Ok(set.contains(&value.into()));
    }
    let set: HashSet<_> = texts.iter().map(|text| Ok(literal(context, text)?.into())).collect::<Result<_>>()?;
    let is_found = set.contains(&value.into());
    known.find_or_insert(hash, matches, || Box::new((Arc::clone(texts), set)));
    Ok(is_found)
}
