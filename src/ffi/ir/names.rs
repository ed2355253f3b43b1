//! The name of an operation as an identifier.
//!
//! MLIR stores the one as the other, so C code asks for it in its tightest loops. Interning the
//! text each time would be a third of such a loop, so a context remembers the answers.

use std::sync::OnceLock;

use crate::{OperationName, StringAttr};

/// How many names are remembered. Any more are interned at each call.
const ENTRIES: usize = 1 << 10;

/// How many entries in a row a name may be in.
const PROBES: usize = 8;

/// The address of a name's text, and its identifier, which is of the same context.
type Entry = OnceLock<(usize, StringAttr<'static>)>;

struct Identifiers([Entry; ENTRIES + PROBES]);

impl Default for Identifiers {
    fn default() -> Self {
        Identifiers([const { OnceLock::new() }; ENTRIES + PROBES])
    }
}

/// What tells `name` from others, and the entries that it may be in.
#[inline]
fn entries(name: OperationName<'static>) -> (usize, &'static [Entry]) {
    let address = name.as_str().as_ptr().addr();
    let first = address.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (usize::BITS - ENTRIES.ilog2());
    (address, &name.context().state::<Identifiers>().0[first..first + PROBES])
}

#[inline]
pub(super) fn known_identifier(name: OperationName<'static>) -> Option<StringAttr<'static>> {
    let (address, entries) = entries(name);
    entries.iter().map_while(OnceLock::get).find(|entry| entry.0 == address).map(|entry| entry.1)
}

pub(super) fn identifier(name: OperationName<'static>) -> StringAttr<'static> {
    let intern = || StringAttr::new(name.context(), name.as_str());
    let (address, entries) = entries(name);
    let mut filled = entries.iter().map(|entry| entry.get_or_init(|| (address, intern())));
    filled.find(|entry| entry.0 == address).map_or_else(intern, |entry| entry.1)
}
