//! What is stored for each operation, block, region and block argument.

use std::hint::black_box;
use std::num::NonZeroU64;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use smallvec::SmallVec;

use super::links::{Site, Uses};
use super::order::Credit;
use crate::OperationName;
use crate::ir::operation::id::NodeId;
use crate::ir::{Attribute, Dictionary, Location, ResourceGroup, Type};

/// The slot that holds nothing.
pub(crate) const NONE: u32 = u32::MAX;

/// How many bytes from a node to prefetch: about what a walk covers while memory answers.
const AHEAD: isize = 8000;

/// Marks a branch as the rare one, so that the other needs no jump.
#[cold]
#[inline(always)]
pub(crate) fn rarely() {}

/// The part that all kinds share. `parent` is a slot of the enclosing kind's table.
#[repr(C)]
pub(crate) struct Node<T> {
    pub(crate) stamp: NonZeroU64,
    pub(crate) slot: u32,
    pub(crate) parent: u32,
    pub(crate) previous: u32,
    pub(crate) next: u32,
    data: T,
}

impl<T> Node<T> {
    #[inline]
    pub(crate) fn unlinked(NodeId { stamp, slot }: NodeId, data: T) -> Self {
        Node { stamp, slot, parent: NONE, previous: NONE, next: NONE, data }
    }

    #[inline]
    pub(crate) fn id(&self) -> NodeId {
        NodeId { stamp: self.stamp, slot: self.slot }
    }

    /// `next`, for a walk that came here by `slot`.
    ///
    /// The next node mostly has the next slot. As a branch, that lets the processor go on without
    /// waiting for the three loads that lead to the link. The black box keeps it a branch.
    #[inline]
    pub(crate) fn next_after(&self, slot: u32) -> u32 {
        self.prefetch_ahead();
        let guess = slot.wrapping_add(1);
        if self.next == guess {
            return guess;
        }
        rarely();
        black_box(self.next)
    }

    /// Neighbours were mostly allocated one after another, so work in the order of the text can ask
    /// for their memory long before it knows them. In a function that outgrows the cache, that
    /// takes a fifth to a third off walking, moving and replacing.
    #[inline]
    pub(crate) fn prefetch_ahead(&self) {
        self.prefetch(AHEAD);
    }

    #[inline]
    pub(crate) fn prefetch_behind(&self) {
        self.prefetch(-AHEAD);
    }

    #[inline]
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
    fn prefetch(&self, distance: isize) {
        #[cfg(target_arch = "x86_64")]
        for line in 0..size_of::<Self>().div_ceil(64) {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            let address = std::ptr::from_ref(self)
                .cast::<i8>()
                .wrapping_offset(distance)
                .wrapping_add(64 * line);
            // SAFETY: a prefetch reads nothing, whatever its address.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(address) };
        }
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
pub(crate) struct Ends {
    pub(crate) first: u32,
    pub(crate) last: u32,
}

impl Ends {
    pub(crate) const EMPTY: Ends = Ends { first: NONE, last: NONE };
}

#[derive(Clone, Copy)]
pub(crate) struct ValueData<'c> {
    pub(crate) ty: Type<'c>,
    pub(crate) first_use: Site,
}

impl<'c> ValueData<'c> {
    #[inline]
    pub(crate) fn unused(ty: Type<'c>) -> Self {
        ValueData { ty, first_use: Site::NONE }
    }
}

/// A `SmallVec` would do, but would make every view invariant in `'c`.
pub(crate) enum Results<'c> {
    One([ValueData<'c>; 1]),
    /// Boxed twice, to fit beside the type of `One`.
    Other(Option<Box<Box<[ValueData<'c>]>>>),
}

impl<'c> Results<'c> {
    #[inline]
    pub(crate) fn unused(mut types: impl ExactSizeIterator<Item = Type<'c>>) -> Self {
        if types.len() == 1
            && let Some(ty) = types.next()
        {
            return Results::One([ValueData::unused(ty)]);
        }
        Results::Other((types.len() > 0).then(|| Box::new(types.map(ValueData::unused).collect())))
    }

    /// `get`, but quicker for an only result.
    #[inline]
    pub(crate) fn at(&self, index: u32) -> Option<&ValueData<'c>> {
        if let (Results::One([only]), 0) = (self, index) {
            return Some(only);
        }
        rarely();
        self.get(index as usize)
    }

    #[inline]
    pub(crate) fn at_mut(&mut self, index: u32) -> Option<&mut ValueData<'c>> {
        match (self, index) {
            (Results::One([only]), 0) => Some(only),
            (all, _) => {
                rarely();
                all.get_mut(index as usize)
            }
        }
    }
}

impl<'c> Deref for Results<'c> {
    type Target = [ValueData<'c>];

    #[inline]
    fn deref(&self) -> &[ValueData<'c>] {
        match self {
            Results::One(one) => one,
            Results::Other(Some(all)) => all,
            Results::Other(None) => &[],
        }
    }
}

impl DerefMut for Results<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Results::One(one) => one,
            Results::Other(Some(all)) => all,
            Results::Other(None) => &mut [],
        }
    }
}

/// The inline sizes make a binary operation a single allocation. What a walk reads comes first.
#[repr(C)]
pub(crate) struct OpData<'c> {
    pub(crate) extra: Option<Box<Extra>>,
    /// Rises along the block; see `order`.
    pub(crate) order: AtomicU64,
    pub(crate) name: OperationName<'c>,
    pub(crate) results: Results<'c>,
    pub(crate) uses: Uses,
    pub(crate) location: Location<'c>,
    pub(crate) properties: Option<Attribute<'c>>,
    /// Never empty.
    pub(crate) attributes: Option<Dictionary<'c>>,
}

/// What most operations do without.
#[derive(Default)]
pub(crate) struct Extra {
    pub(crate) regions: SmallVec<[u32; 4]>,
    /// That of the file which the operation comes from; see `metadata`.
    pub(crate) metadata: Option<Arc<[ResourceGroup]>>,
}

const _: () = assert!(size_of::<Node<OpData>>() <= 160, "the next size of allocation is 192 bytes");

impl OpData<'_> {
    #[inline]
    pub(crate) fn regions(&self) -> &[u32] {
        let Some(extra) = &self.extra else { return &[] };
        rarely();
        &extra.regions
    }

    #[inline]
    pub(crate) fn has_regions(&self) -> bool {
        self.extra.as_ref().is_some_and(|extra| !extra.regions.is_empty())
    }
}

pub(crate) struct BlockData {
    pub(crate) ops: Ends,
    pub(crate) arguments: SmallVec<[u32; 4]>,
    pub(crate) first_use: Site,
    pub(crate) credit: Credit,
}

impl BlockData {
    #[inline]
    pub(crate) fn empty() -> Self {
        let (arguments, credit) = (SmallVec::new(), Credit::none(true));
        BlockData { ops: Ends::EMPTY, arguments, first_use: Site::NONE, credit }
    }
}

pub(crate) struct RegionData {
    pub(crate) blocks: Ends,
    /// Its position among the regions of its operation.
    pub(crate) index: u32,
}

/// A block argument or, with no parent, a placeholder. Arguments have nodes of their own so that
/// their ids survive the insertion and removal of their neighbours.
pub(crate) struct ArgumentData<'c> {
    pub(crate) value: ValueData<'c>,
    pub(crate) location: Location<'c>,
    pub(crate) index: u32,
}
