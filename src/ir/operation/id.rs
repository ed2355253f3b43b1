//! Ids: handles that borrow nothing.
//!
//! An id is a slot and a *stamp*. No two nodes of the process ever have the same stamp, so an id
//! cannot come to mean something else when its slot is reused or it meets another module.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::num::NonZeroU64;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use super::storage::links::Target;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct NodeId {
    pub(crate) stamp: NonZeroU64,
    pub(crate) slot: u32,
}

impl Hash for NodeId {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.stamp.get());
    }
}

/// A module's supply of stamps, drawn in batches so that threads do not share a counter.
#[derive(Default)]
pub(crate) struct Stamps(Range<u64>);

impl Stamps {
    #[inline]
    pub(crate) fn next(&mut self) -> NonZeroU64 {
        const BATCH: u64 = 1 << 12;
        static DRAWN: AtomicU64 = AtomicU64::new(0);
        let number = self.0.next().unwrap_or_else(|| {
            let first = DRAWN.fetch_add(BATCH, Ordering::Relaxed);
            self.0 = first + 1..first + BATCH;
            first
        });
        NonZeroU64::MIN.saturating_add(number)
    }
}

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name(pub(crate) NodeId);

        impl $name {
            /// A number that nothing else in the process has, and that
            /// [`Module::absorb`](super::Module::absorb) keeps. Its value varies from run to run.
            pub fn stamp(self) -> u64 {
                self.0.stamp.get()
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({})", stringify!($name), self.0.stamp)
            }
        }
    };
}

id!(
    /// Identifies an operation of a [`Module`](super::Module).
    OpId
);
id!(
    /// Identifies a block of a [`Module`](super::Module).
    BlockId
);
id!(
    /// Identifies a region of a [`Module`](super::Module).
    RegionId
);

/// Identifies a result or a block argument of a [`Module`](super::Module).
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ValueId {
    pub(crate) stamp: NonZeroU64,
    pub(crate) target: Target,
}

impl Hash for ValueId {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.stamp.get() ^ u64::from(self.target.index) << 32);
    }
}

impl OpId {
    /// The id of this operation's result `index`. If it has no such result, using the id is an
    /// error.
    #[inline]
    pub fn result(self, index: usize) -> ValueId {
        let index = index.min(Target::MAX_RESULTS) as u32;
        ValueId { stamp: self.0.stamp, target: Target { slot: self.0.slot, index } }
    }
}

impl ValueId {
    #[inline]
    pub(crate) fn argument(id: NodeId) -> Self {
        ValueId { stamp: id.stamp, target: Target::argument(id.slot) }
    }

    /// The id of the node that holds the value: its operation's, or the argument's own.
    #[inline]
    pub(crate) fn node(self) -> NodeId {
        NodeId { stamp: self.stamp, slot: self.target.slot }
    }

    /// A pair that no other value in the process has, and that
    /// [`Module::absorb`](super::Module::absorb) keeps.
    pub fn stamp(self) -> (u64, u32) {
        (self.stamp.get(), self.target.index)
    }
}

impl fmt::Debug for ValueId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.target.index {
            Target::ARGUMENT => write!(f, "ValueId({})", self.stamp),
            index => write!(f, "ValueId({}#{index})", self.stamp),
        }
    }
}
