//! Values that a definition holds as text, since it belongs to no context. Each context parses
//! one once.

use std::cell::Cell;

use crate::core::sync::{Table, hash_text, same_text};
use crate::{Attribute, Context, Error, OwnedAttribute, Result, parse_attribute};

/// Parsing a literal checks the types in it, which may have literals of their own.
const MAX_DEPTH: usize = 16;

#[derive(Default)]
struct Literals(Table<Box<(Box<str>, OwnedAttribute)>>);

/// The attribute, or the type as an attribute, that `text` spells.
#[inline]
pub(crate) fn literal<'c>(context: &'c Context, text: &str) -> Result<Attribute<'c>> {
    let (Literals(known), hash) = (context.state(), hash_text(text));
    let matches = |(spelling, _): &(Box<str>, OwnedAttribute)| same_text(spelling, text);
    if let Some((_, value)) = known.find(hash, matches) {
        return value.get(context);
    }
    let value = parse(context, text)?;
    known.insert(
        Box::new((text.into(), value.into())),
        |(spelling, _)| hash_text(spelling),
        matches,
    );
    Ok(value)
}

#[cold]
fn parse<'c>(context: &'c Context, text: &str) -> Result<Attribute<'c>> {
    thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });
    /// Restores the depth even if a host's predicate panics.
    struct Leave(usize);
    impl Drop for Leave {
        fn drop(&mut self) {
            DEPTH.set(self.0);
        }
    }

    let outer = Leave(DEPTH.replace(DEPTH.get() + 1));
    if outer.0 == MAX_DEPTH {
        return Err(Error::new(format_args!(
            "the constraint `is {text}` refers to itself, or through more than {MAX_DEPTH} others; \
             use `parametric`"
        )));
    }
    parse_attribute(context, text).map_err(|error| match outer.0 {
        0 => Error::new(format_args!("invalid constraint `is {text}`: {}", error.message())),
        _ => Error::new(error.message()),
    })
}
