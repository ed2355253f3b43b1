//! The interning protocol. It names nothing but `sync`, so that `loom-tests` can compile it alone.
//!
//! A hit reads one table and writes nothing. After a miss the caller checks its key with no lock
//! held, because that may load a dialect or run a dialect's hook, and then calls
//! [`Interner::insert`]. That looks again under the lock of the key's shard, so of threads that
//! race with one key, one makes the node and all get it.

use crate::sync::{Pointer, Table};

const SHARD_BITS: u32 = 4;

pub(crate) struct Interner<P: Pointer> {
    shards: [Table<P>; 1 << SHARD_BITS],
}

impl<P: Pointer> Default for Interner<P> {
    fn default() -> Self {
        Self { shards: Default::default() }
    }
}

impl<P: Pointer> Interner<P> {
    #[inline(always)]
    pub(crate) fn find(&self, hash: u64, matches: impl Fn(&P::Target) -> bool) -> Option<&P::Target> {
        self.shard(hash).find(hash, matches)
    }

    /// The node that `matches`, made now unless another thread was first.
    pub(crate) fn insert(
        &self,
        hash: u64,
        matches: impl Fn(&P::Target) -> bool,
        make: impl FnOnce() -> P,
    ) -> &P::Target {
        self.shard(hash).find_or_insert(hash, matches, make)
    }

    /// A table uses the low bits of the hash, so the high ones choose the table.
    #[inline(always)]
    fn shard(&self, hash: u64) -> &Table<P> {
        &self.shards[(hash >> (64 - SHARD_BITS)) as usize]
    }
}
