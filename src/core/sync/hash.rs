//! The hashes that tables are probed with.

use std::any::TypeId;
use std::hash::{BuildHasher, BuildHasherDefault, Hasher};

#[inline]
pub(crate) fn hash_text(text: &str) -> u64 {
    hash_bytes(text.as_bytes())
}

#[inline(always)]
pub(crate) fn hash_bytes(text: &[u8]) -> u64 {
    #[inline]
    fn ends<const N: usize>(text: &[u8]) -> Option<([u8; N], [u8; N])> {
        Some((*text.first_chunk()?, *text.last_chunk()?))
    }
    // Nearly every name fits in two loads that may overlap, where `write` would make a call.
    let mut hasher = foldhash::fast::FixedState::default().build_hasher();
    let len = text.len() as u32;
    if let Some((first, last)) = ends(text).filter(|_| len <= 32) {
        hasher.write_u128(u128::from_le_bytes(first));
        hasher.write_u128(u128::from_le_bytes(last).rotate_left(len));
    } else if let Some((first, last)) = ends(text).filter(|_| len <= 16) {
        hasher.write_u64(u64::from_le_bytes(first));
        hasher.write_u64(u64::from_le_bytes(last).rotate_left(len));
    } else if let Some((first, last)) = ends(text).filter(|_| len <= 8) {
        hasher.write_u64(
            u64::from(u32::from_le_bytes(first)) << 32 | u64::from(u32::from_le_bytes(last)),
        );
        hasher.write_u64(len.into());
    } else {
        hasher.write(text);
    }
    hasher.finish()
}

#[inline]
pub(crate) fn hash_number(number: u64) -> u64 {
    foldhash::fast::FixedState::default().hash_one(number)
}

/// A `TypeId` is a hash already, so for a type known at compile time this is a constant.
#[inline]
pub(crate) fn hash_type(id: TypeId) -> u64 {
    Prehashed::default().hash_one(id)
}

/// Builds hashers for keys that write one well-mixed `u64`, or one text.
pub(crate) type Prehashed = BuildHasherDefault<PassThrough>;

#[derive(Default)]
pub(crate) struct PassThrough(u64);

impl Hasher for PassThrough {
    #[inline]
    fn write_u64(&mut self, hash: u64) {
        self.0 ^= hash;
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0 = self.0.rotate_left(7) ^ hash_bytes(bytes);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

/// `a == b`. Names are short, and for them a call to `memcmp` costs more than the comparison.
#[inline]
pub(crate) fn same_text(a: &str, b: &str) -> bool {
    same_bytes(a.as_bytes(), b.as_bytes())
}

/// [`same_text`] for any bytes.
#[inline(always)]
pub(crate) fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    #[inline]
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk::<N>() && a.last_chunk::<N>() == b.last_chunk::<N>()
    }
    a.len() == b.len()
        && match a.len() {
            2..4 => same_ends::<2>(a, b),
            4..8 => same_ends::<4>(a, b),
            8..16 => same_ends::<8>(a, b),
            16..=32 => same_ends::<16>(a, b),
            _ => a == b,
        }
}
