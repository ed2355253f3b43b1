//! Hash maps keyed by operations, blocks or values of one module.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

/// A hash map for keeping something for each operation, block or value. Its keys are their ids or
/// views, and nothing else.
///
/// Neighbours in the IR mostly stay together in its memory too, so a walk of a huge function does
/// not miss the cache at every step. Its order varies from run to run, so let no output follow it.
///
/// ```
/// use dialect_registry::ir::SideTable;
/// use dialect_registry::{Context, Module};
///
/// let context = Context::new();
/// let module = Module::new(&context)?;
/// let depths: SideTable<_, _> =
///     module.root().walk().map(|op| (op.id(), op.ancestors().count())).collect();
/// assert_eq!(depths[&module.root().id()], 0);
/// # Ok::<(), dialect_registry::Error>(())
/// ```
pub type SideTable<K, V> = HashMap<K, V, BuildHasherDefault<SlotHasher>>;

/// Views hash as their slot and ids as their stamp. Input chooses neither, so this needs no key.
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
