//! The `is` alternatives of a wide `any_of`, which each context gathers into a set once.

use std::sync::Arc;

use foldhash::HashSet;

use super::literal;
use crate::core::sync::{Table, hash_number};
use crate::{Attribute, OwnedAttribute, Result};

/// An entry holds on to its texts, so no others can take their address.
type Entry = (Arc<[String]>, HashSet<OwnedAttribute>);

#[derive(Default)]
struct LiteralSets(Table<Box<Entry>>);

/// Whether one of `texts` spells `value`.
pub(super) fn is_among(texts: &Arc<[String]>, value: Attribute<'_>) -> Result<bool> {
    let hash_of = |texts: &Arc<[String]>| hash_number(texts.as_ptr().addr() as u64);
    let (context, hash) = (value.context(), hash_of(texts));
    let (LiteralSets(known), matches) =
        (context.state(), |(own, _): &Entry| Arc::ptr_eq(own, texts));
    if let Some((_, set)) = known.find(hash, matches) {
        return Ok(set.contains(&value.into()));
    }
    let set: HashSet<_> =
        texts.iter().map(|text| Ok(literal(context, text)?.into())).collect::<Result<_>>()?;
    let is_found = set.contains(&value.into());
    known.insert(Box::new((Arc::clone(texts), set)), |(texts, _)| hash_of(texts), matches);
    Ok(is_found)
}
