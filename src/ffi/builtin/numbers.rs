//! C's numbers as the elements of dense attributes.

use crate::Type;
use crate::ir::spare_bits;
pub(super) use crate::ir::{Number, check_layout, stored_bytes};

/// C's `int` booleans as the bytes that the IR stores.
pub(super) fn flags(values: &[i32]) -> Vec<u8> {
    values.iter().map(|&value| u8::from(value != 0)).collect()
}

/// The number at `index` among the stored `bytes`, whose layout has been checked.
#[inline]
pub(super) fn number_at<N: Number>(element: Type<'_>, bytes: &[u8], index: usize) -> Option<N> {
    Some(N::read(bytes.chunks_exact(size_of::<N>()).nth(index)?, spare_bits::<N>(element)))
}
