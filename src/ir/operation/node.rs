//! What is stored for each operation, block, region and block argument.

use std::hint::black_box;
use std::num::NonZeroU64;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use smallvec::SmallVec;

use super::id::Key;
use super::links::{Site, Uses};
use super::order::Credit;
use crate::OperationName;
use crate::ir::{Attribute, Dictionary, Location, ResourceGroup, Type};

/// The slot that holds nothing.
pub(super) const NONE: u32 = u32::MAX;

/// How many bytes from a node to prefetch: about what a walk covers while memory answers.
const AHEAD: isize = 8000;

/// Marks a branch as the rare one, so that the other needs no jump.
#[cold]
#[inline(always)]
pub(super) fn rarely() {}

/// The part that all kinds share. `parent` is a slot of the enclosing kind's table.
#[repr(C)]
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

    /// `next`, for a walk that came here by `slot`.
    ///
    /// The next node mostly has the next slot. As a branch, that lets the processor go on without
    /// waiting for the three loads that lead to the link. The black boxes keep it a branch.
    #[inline(always)]
    pub(super) fn next_after(&self, slot: u32) -> u32 {
        self.prefetch_ahead();
        let guess = slot.wrapping_add(1);
        if black_box(self.next == guess) {
            return guess;
        }
        rarely();
        black_box(());
        self.next
    }

    /// Neighbours were mostly allocated one after another, so work in the order of the text can ask
    /// for their memory long before it knows them.
    #[inline(always)]
    pub(super) fn prefetch_ahead(&self) {
        self.prefetch(AHEAD);
    }

    #[inline(always)]
    pub(super) fn prefetch_behind(&self) {
        self.prefetch(-AHEAD);
    }

    #[inline(always)]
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
pub(super) struct Ends {
    pub(super) first: u32,
    pub(super) last: u32,
}

impl Ends {
    pub(super) const EMPTY: Ends = Ends { first: NONE, last: NONE };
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
    /// Boxed twice, to fit beside the type of `One`.
    Other(Option<Box<Box<[ValueData<'c>]>>>),
}

impl<'c> Results<'c> {
    #[inline(always)]
    pub(super) fn unused(mut types: impl ExactSizeIterator<Item = Type<'c>>) -> Self {
        if types.len() == 1
            && let Some(ty) = types.next()
        {
            return Results::One([ValueData::unused(ty)]);
        }
        Results::Other((types.len() > 0).then(|| Box::new(types.map(ValueData::unused).collect())))
    }

    /// `get`, but quicker for an only result.
    #[inline(always)]
    pub(super) fn at(&self, index: u32) -> Option<&ValueData<'c>> {
        if let (Results::One([only]), 0) = (self, index) {
            return Some(only);
        }
        rarely();
        self.get(index as usize)
    }

    #[inline(always)]
    pub(super) fn at_mut(&mut self, index: u32) -> &mut ValueData<'c> {
        match (self, index) {
            (Results::One([only]), 0) => only,
            (all, _) => {
                rarely();
                &mut all[index as usize]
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
pub(super) struct OpData<'c> {
    pub(super) extra: Option<Box<Extra>>,
    /// Rises along the block; see `order`.
    pub(super) order: AtomicU64,
    pub(super) name: OperationName<'c>,
    pub(super) results: Results<'c>,
    pub(super) uses: Uses,
    pub(super) location: Location<'c>,
    pub(super) properties: Option<Attribute<'c>>,
    /// Never empty.
    pub(super) attributes: Option<Dictionary<'c>>,
}

/// What most operations do without.
#[derive(Default)]
pub(super) struct Extra {
    pub(super) regions: SmallVec<[u32; 4]>,
    /// That of the file which the operation comes from; see `metadata`.
    pub(super) metadata: Option<Arc<[ResourceGroup]>>,
}

const _: () = assert!(size_of::<Node<OpData>>() <= 160, "the next size of allocation is 192 bytes");

impl OpData<'_> {
    #[inline]
    pub(super) fn regions(&self) -> &[u32] {
        let Some(extra) = &self.extra else { return &[] };
        rarely();
        &extra.regions
    }

    #[inline]
    pub(super) fn has_regions(&self) -> bool {
        self.extra.as_ref().is_some_and(|extra| !extra.regions.is_empty())
    }
}

pub(super) struct BlockData {
    pub(super) ops: Ends,
    pub(super) arguments: SmallVec<[u32; 4]>,
    pub(super) first_use: Site,
    pub(super) credit: Credit,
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
