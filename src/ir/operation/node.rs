//! What is stored for each operation, block, region and block argument.

use std::hint::black_box;
use std::num::NonZeroU64;
use std::ops::{Deref, DerefMut, Index, IndexMut, Range};
use std::sync::atomic::AtomicU64;

use smallvec::SmallVec;

use super::id::Key;
use super::order::Credit;
use crate::OperationName;
use crate::ir::{Attribute, Dictionary, Location, Type};

/// The slot that holds nothing.
pub(super) const NONE: u32 = u32::MAX;

/// How many bytes ahead of a node to prefetch.
#[cfg(target_arch = "x86_64")]
const AHEAD: usize = 2560;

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
        black_box(());
        self.next
    }

    /// Neighbours were mostly allocated one after another, so work in the order of the text can ask
    /// for their memory long before it knows them.
    #[inline(always)]
    pub(super) fn prefetch_ahead(&self) {
        #[cfg(target_arch = "x86_64")]
        for line in 0..size_of::<Self>().div_ceil(64) {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            let address = std::ptr::from_ref(self).cast::<i8>().wrapping_add(AHEAD + 64 * line);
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

/// Something that can be used: result `index` of an operation, a block argument or a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C)]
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

    #[inline]
    pub(super) fn is_result_of(self, op: u32) -> bool {
        self.slot == op && self.index < Self::BLOCK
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

impl UseData {
    /// A use that is in no list yet.
    #[inline]
    pub(super) fn unlinked(target: Target) -> Self {
        UseData { target, previous: Site::NONE, next: Site::NONE }
    }
}

/// The operands of an operation, then its successors.
///
/// The first two are always in the node. So mending a link to one of them only stores to that node,
/// and the processor does not wait for its memory.
#[repr(C)]
pub(super) struct Uses {
    pub(super) operand_count: u32,
    len: u32,
    first: [UseData; 2],
    rest: Option<Box<SmallVec<[UseData; 2]>>>,
}

impl Uses {
    /// None yet. The first `operand_count` to be pushed are operands.
    #[inline(always)]
    pub(super) fn new(operand_count: u32) -> Self {
        Uses { operand_count, len: 0, first: [UseData::unlinked(Target::block(NONE)); 2], rest: None }
    }

    #[inline(always)]
    pub(super) fn len(&self) -> u32 {
        self.len
    }

    #[inline(always)]
    pub(super) fn push(&mut self, used: UseData) {
        #[inline(never)]
        fn push_to_rest(uses: &mut Uses, used: UseData) {
            let room = uses.operand_count.saturating_sub(2) as usize;
            uses.rest.get_or_insert_with(|| Box::new(SmallVec::with_capacity(room))).push(used);
        }
        match self.first.get_mut(self.len as usize) {
            Some(place) => *place = used,
            None => push_to_rest(self, used),
        }
        self.len += 1;
    }

    #[inline(always)]
    pub(super) fn operand(&self, index: usize) -> Option<&UseData> {
        (index < self.operand_count as usize).then(|| self.at(index))?
    }

    #[inline(always)]
    fn at(&self, index: usize) -> Option<&UseData> {
        self.first.get(index).or_else(|| self.rest.as_ref()?.get(index - 2))
    }

    #[inline(always)]
    pub(super) fn range(
        &self,
        all: Range<u32>,
    ) -> impl ExactSizeIterator<Item = &UseData> + DoubleEndedIterator + Clone {
        all.map(|index| &self[index])
    }

    #[inline(always)]
    pub(super) fn iter(&self) -> impl Iterator<Item = &UseData> {
        self.range(0..self.len)
    }

    #[inline]
    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut UseData> {
        self.first.iter_mut().take(self.len as usize).chain(self.rest.iter_mut().flat_map(|rest| rest.iter_mut()))
    }

    #[inline(always)]
    pub(super) fn successors(&self) -> impl ExactSizeIterator<Item = &UseData> + DoubleEndedIterator + Clone {
        self.range(self.operand_count..self.len)
    }
}

/// For an index that is known to be in use.
impl Index<u32> for Uses {
    type Output = UseData;

    #[inline(always)]
    fn index(&self, index: u32) -> &UseData {
        self.at(index as usize).expect("links name only uses that exist")
    }
}

impl IndexMut<u32> for Uses {
    #[inline(always)]
    fn index_mut(&mut self, index: u32) -> &mut UseData {
        let used = self.first.get_mut(index as usize).or_else(|| self.rest.as_mut()?.get_mut(index as usize - 2));
        used.expect("links name only uses that exist")
    }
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
    /// Never empty.
    pub(super) regions: Option<Box<SmallVec<[u32; 4]>>>,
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

const _: () = assert!(size_of::<Node<OpData>>() <= 160, "the next size of allocation is 192 bytes");

impl OpData<'_> {
    #[inline]
    pub(super) fn regions(&self) -> &[u32] {
        self.regions.as_deref().map_or(&[], |regions| regions)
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
