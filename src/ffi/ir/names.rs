//! The name of an operation as an identifier.
//!
//! MLIR stores the one as the other, so C code asks for it in its tightest loops. Interning the
//! text each time would be a third of such a loop, so each thread remembers its latest answers.

use std::cell::Cell;

use crate::ffi::{IntoC, MlirIdentifier};
use crate::{OperationName, StringAttr};

const ENTRIES: usize = 256;

/// The id of a name's context, and the address of its text. An id is never used again, so an entry
/// whose context has dropped matches no name.
type NameKey = (u64, usize);

type Entry = Cell<Option<(NameKey, MlirIdentifier)>>;

thread_local! {
    static KNOWN: [Entry; ENTRIES] = const { [const { Cell::new(None) }; ENTRIES] };
}

#[inline]
fn with_entry<R>(name: OperationName<'_>, work: impl FnOnce(NameKey, &Entry) -> R) -> R {
    let address = name.as_str().as_ptr().addr();
    let index = address.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (usize::BITS - ENTRIES.ilog2());
    KNOWN.with(|known| work((name.context().id(), address), &known[index]))
}

#[inline]
pub(super) fn known_identifier(name: OperationName<'static>) -> Option<MlirIdentifier> {
    with_entry(name, |key, entry| entry.get().filter(|known| known.0 == key).map(|known| known.1))
}

pub(super) fn identifier(name: OperationName<'static>) -> MlirIdentifier {
    known_identifier(name).unwrap_or_else(|| {
        let identifier = StringAttr::new(name.context(), name.as_str()).into_c();
        with_entry(name, |key, entry| entry.set(Some((key, identifier))));
        identifier
    })
}
