//! Hash maps keyed by operations, blocks or values of one module.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

/// Views hash as their slot and ids as their stamp, in both of which neighbours in the IR are
/// mostly neighbours. This map keeps those together in memory too, so a walk of a huge function
/// does not miss the cache at every step. Input does not choose slots, so the hash needs no key.
pub(crate) type SideTable<K, V> = HashMap<K, V, BuildHasherDefault<SlotHasher>>;

#[derive(Clone, Default)]
#[doc(hidden)]
pub struct SlotHasher(u64);

impl Hasher for SlotHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(self.0 << 8 | u64::from(byte)));
    }

    #[inline]
    fn write_u64(&mut self, number: u64) {
        self.0 = number;
    }

    /// Scatters runs of eight slots. The position in the run also goes into the top bits, by which
    /// the table tells apart the entries of one group.
    #[inline]
    fn finish(&self) -> u64 {
        let product = u128::from(self.0 >> 3) * 0x9E37_79B9_7F4A_7C15;
        let scattered = (product as u64).rotate_left(26) ^ (product >> 64) as u64;
        scattered ^ ((self.0 & 7) * (1 << 57 | 1))
    }
}
