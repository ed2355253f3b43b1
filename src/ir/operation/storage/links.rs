//! How uses are stored: in their operations, each linked into the list of what it uses.

use std::ops::{Index, IndexMut, Range};

use smallvec::SmallVec;

use super::node::{NONE, rarely};

/// Something that can be used: result `index` of an operation, a block argument or a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C)]
pub(crate) struct Target {
    pub(crate) slot: u32,
    pub(crate) index: u32,
}

impl Target {
    pub(crate) const ARGUMENT: u32 = u32::MAX;
    pub(crate) const BLOCK: u32 = u32::MAX - 1;
    pub(crate) const MAX_RESULTS: usize = u32::MAX as usize - 2;

    #[inline]
    pub(crate) fn argument(slot: u32) -> Self {
        Target { slot, index: Self::ARGUMENT }
    }

    #[inline]
    pub(crate) fn block(slot: u32) -> Self {
        Target { slot, index: Self::BLOCK }
    }

    #[inline]
    pub(crate) fn is_result_of(self, op: u32) -> bool {
        self.slot == op && self.index < Self::BLOCK
    }
}

/// Where a use is stored: entry `index` in the `uses` of operation `op`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Site {
    pub(crate) op: u32,
    pub(crate) index: u32,
}

impl Site {
    pub(crate) const NONE: Site = Site { op: NONE, index: 0 };
}

/// An operand or a successor. The uses of one target form a doubly linked list, newest first.
#[derive(Clone, Copy)]
pub(crate) struct UseData {
    pub(crate) target: Target,
    pub(crate) previous: Site,
    pub(crate) next: Site,
}

impl UseData {
    /// A use that is in no list yet.
    #[inline]
    pub(crate) fn unlinked(target: Target) -> Self {
        UseData { target, previous: Site::NONE, next: Site::NONE }
    }
}

/// The operands of an operation, then its successors.
///
/// The first two are always in the node. So mending a link to one of them only stores to that node,
/// and the processor does not wait for its memory.
#[repr(C)]
pub(crate) struct Uses {
    pub(crate) operand_count: u32,
    len: u32,
    first: [UseData; 2],
    rest: Option<Box<SmallVec<[UseData; 2]>>>,
}

impl Uses {
    /// None yet. The first `operand_count` to be pushed are operands.
    #[inline]
    pub(crate) fn new(operand_count: u32) -> Self {
        Uses {
            operand_count,
            len: 0,
            first: [UseData::unlinked(Target::block(NONE)); 2],
            rest: None,
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> u32 {
        self.len
    }

    #[inline]
    pub(crate) fn push(&mut self, used: UseData) {
        #[cold]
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

    #[inline]
    pub(crate) fn operand(&self, index: usize) -> Option<&UseData> {
        (index < self.operand_count as usize).then(|| self.at(index))?
    }

    #[inline]
    fn at(&self, index: usize) -> Option<&UseData> {
        if index < 2 {
            return Some(&self.first[index]);
        }
        rarely();
        self.rest.as_ref()?.get(index - 2)
    }

    #[inline]
    pub(crate) fn range(
        &self,
        all: Range<u32>,
    ) -> impl ExactSizeIterator<Item = &UseData> + DoubleEndedIterator + Clone {
        all.map(|index| &self[index])
    }

    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = &UseData> {
        self.range(0..self.len)
    }

    #[inline]
    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut UseData> {
        self.first
            .iter_mut()
            .take(self.len as usize)
            .chain(self.rest.iter_mut().flat_map(|rest| rest.iter_mut()))
    }

    #[inline]
    pub(crate) fn successors(
        &self,
    ) -> impl ExactSizeIterator<Item = &UseData> + DoubleEndedIterator + Clone {
        self.range(self.operand_count..self.len)
    }
}

/// For an index that is known to be in use.
impl Index<u32> for Uses {
    type Output = UseData;

    #[inline]
    fn index(&self, index: u32) -> &UseData {
        self.at(index as usize).expect("links name only uses that exist")
    }
}

impl IndexMut<u32> for Uses {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut UseData {
        if index < 2 {
            return &mut self.first[index as usize];
        }
        rarely();
        &mut self.rest.as_mut().expect("links name only uses that exist")[index as usize - 2]
    }
}
