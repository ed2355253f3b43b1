//! What is stored for each operation, block, region and block argument.

use std::num::NonZeroU64;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicBool, AtomicU32};

use smallvec::SmallVec;

use super::id::Key;
use crate::OperationName;
use crate::ir::{Attribute, Dictionary, Location, Type};

/// The slot that holds nothing.
pub(super) const NONE: u32 = u32::MAX;

/// The part that all kinds share. `parent` is a slot of the enclosing kind's table.
pub(super) struct Node<T> {
    pub(super) stamp: NonZeroU64,
    pub(super) slot: u32,
    pub(super) parent: u32,
    pub(super) previous: u32,
    pub(super) next: u32,
    data: T,
}

impl<T> Node<T> {
    #[inline(always)]
    pub(super) fn unlinked(Key { stamp, slot }: Key, data: T) -> Self {
        Node { stamp, slot, parent: NONE, previous: NONE, next: NONE, data }
    }

    #[inline]
    pub(super) fn key(&self) -> Key {
        Key { stamp: self.stamp, slot: self.slot }
    }
}

impl<T> Deref for Node<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.data
    }
}

impl<T> DerefMut for Node<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.data
    }
}

/// The two ends of a doubly linked list of nodes.
#[derive(Clone, Copy)]
pub(super) struct Ends {
    pub(super) first: u32,
    pub(super) last: u32,
}

impl Ends {
    pub(super) const EMPTY: Ends = Ends { first: NONE, last: NONE };
}

/// Something that can be used: result `index` of an operation, a block argument or a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Target {
    pub(super) slot: u32,
    pub(super) index: u32,
}

impl Target {
    pub(super) const ARGUMENT: u32 = u32::MAX;
    pub(super) const BLOCK: u32 = u32::MAX - 1;
    pub(super) const MAX_RESULTS: usize = u32::MAX as usize - 2;

    #[inline]
    pub(super) fn argument(slot: u32) -> Self {
        Target { slot, index: Self::ARGUMENT }
    }

    #[inline]
    pub(super) fn block(slot: u32) -> Self {
        Target { slot, index: Self::BLOCK }
    }
}

/// Where a use is stored: entry `index` in the `uses` of operation `op`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Site {
    pub(super) op: u32,
    pub(super) index: u32,
}

impl Site {
    pub(super) const NONE: Site = Site { op: NONE, index: 0 };
}

/// An operand or a successor. The uses of one target form a doubly linked list, newest first.
#[derive(Clone, Copy)]
pub(super) struct UseData {
    pub(super) target: Target,
    pub(super) previous: Site,
    pub(super) next: Site,
}

#[derive(Clone, Copy)]
pub(super) struct ValueData<'c> {
    pub(super) ty: Type<'c>,
    pub(super) first_use: Site,
}

impl<'c> ValueData<'c> {
    #[inline]
    pub(super) fn unused(ty: Type<'c>) -> Self {
        ValueData { ty, first_use: Site::NONE }
    }
}

/// A `SmallVec` would do, but would make every view invariant in `'c`.
pub(super) enum Results<'c> {
    One([ValueData<'c>; 1]),
    Other(Box<[ValueData<'c>]>),
}

impl<'c> Results<'c> {
    #[inline]
    pub(super) fn unused(mut types: impl ExactSizeIterator<Item = Type<'c>>) -> Self {
        if types.len() == 1
            && let Some(ty) = types.next()
        {
            return Results::One([ValueData::unused(ty)]);
        }
        Results::Other(types.map(ValueData::unused).collect())
    }
}

impl<'c> Deref for Results<'c> {
    type Target = [ValueData<'c>];

    #[inline]
    fn deref(&self) -> &[ValueData<'c>] {
        match self {
            Results::One(one) => one,
            Results::Other(all) => all,
        }
    }
}

impl DerefMut for Results<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Results::One(one) => one,
            Results::Other(all) => all,
        }
    }
}

/// The inline sizes make a binary operation a single allocation.
pub(super) struct OpData<'c> {
    pub(super) name: OperationName<'c>,
    pub(super) location: Location<'c>,
    pub(super) properties: Option<Attribute<'c>>,
    /// Never empty.
    pub(super) attributes: Option<Dictionary<'c>>,
    /// The operands, then the successors.
    pub(super) uses: SmallVec<[UseData; 2]>,
    pub(super) operand_count: u32,
    /// Rises along the block, if the block says that it is `ordered`.
    pub(super) order: AtomicU32,
    pub(super) results: Results<'c>,
    pub(super) regions: Option<Box<SmallVec<[u32; 4]>>>,
}

impl OpData<'_> {
    #[inline]
    pub(super) fn regions(&self) -> &[u32] {
        self.regions.as_deref().map_or(&[], |regions| regions)
    }

    #[inline]
    pub(super) fn operands(&self) -> &[UseData] {
        &self.uses[..self.operand_count as usize]
    }

    #[inline]
    pub(super) fn successors(&self) -> &[UseData] {
        &self.uses[self.operand_count as usize..]
    }
}

pub(super) struct BlockData {
    pub(super) ops: Ends,
    pub(super) arguments: SmallVec<[u32; 4]>,
    pub(super) first_use: Site,
    /// Cleared by an insertion that finds no gap in the orders; set by the next reader, who
    /// renumbers. Readers that race to do so write the same numbers.
    pub(super) ordered: AtomicBool,
}

pub(super) struct RegionData {
    pub(super) blocks: Ends,
    /// Its position among the regions of its operation.
    pub(super) index: u32,
}

/// A block argument or, with no parent, a placeholder. Arguments have nodes of their own so that
/// their ids survive the insertion and removal of their neighbours.
pub(super) struct ArgumentData<'c> {
    pub(super) value: ValueData<'c>,
    pub(super) location: Location<'c>,
    pub(super) index: u32,
}
