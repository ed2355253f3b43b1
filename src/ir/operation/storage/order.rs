//! Which of two operations comes first in their block, in constant time.
//!
//! Each operation has a number that rises along its block. An insertion takes one from the gap
//! between its neighbours. If there is none, it spreads out the fewest operations behind it that
//! leave room, which takes logarithmic time on average (Dietz and Sleator's rule).
//!
//! Code that only inserts should not pay even that. So spreading uses up the block's *credit*, and
//! with none left the numbers are let go. The next question renumbers the whole block, and gives it
//! credit in proportion to that work.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::siblings::Place;
use crate::ir::operation::{Block, Change, Module, Op};

/// The gap that an append or a renumbering leaves.
const STRIDE: u64 = 1 << 32;

/// The most that an insertion takes of a gap, since the next one mostly goes right behind it.
const STEP: u64 = 1 << 16;

/// Spreading `n` operations leaves gaps of at least `n` times this.
const ROOM: u64 = 1 << 6;

/// How many operations of a block may still be spread out, plus one. Zero if its numbers mean
/// nothing.
pub(crate) struct Credit(AtomicU32);

impl Credit {
    /// For a block whose numbers are right, or else are not.
    pub(crate) fn none(is_ordered: bool) -> Self {
        Credit(AtomicU32::new(is_ordered.into()))
    }

    #[inline]
    pub(crate) fn is_ordered(&self) -> bool {
        self.0.load(Acquire) != 0
    }
}

impl<'a, 'c> Op<'a, 'c> {
    /// Whether both are in one block, with this one in front. It takes constant time on average,
    /// whatever is inserted between the calls.
    #[inline]
    pub fn is_before(self, other: Op<'a, 'c>) -> bool {
        let are_neighbours =
            self.node.parent == other.node.parent && std::ptr::eq(self.module, other.module);
        let Some(block) = self.block().filter(|_| are_neighbours) else { return false };
        if !block.node.credit.is_ordered() {
            renumber(block);
        }
        self.node.order.load(Relaxed) < other.node.order.load(Relaxed)
    }
}

/// Readers that race to do this write the same numbers.
#[cold]
fn renumber(block: Block<'_, '_>) {
    let mut count = 0u32;
    for op in block.ops() {
        count += 1;
        op.node.order.store(u64::from(count) * STRIDE, Relaxed);
    }
    block.node.credit.0.store(4 * count + 1, Release);
}

impl Module<'_> {
    /// Takes an operation from wherever it is to `place`, which it is not beside.
    #[inline(always)]
    pub(crate) fn move_op(&mut self, op: u32, place: Place) {
        let order = |slot| self.ops.get(slot).map(|near| near.order.load(Relaxed));
        let (low, high) = (order(place.previous).unwrap_or(0), order(place.next));
        let step = high.map_or(STRIDE.min(!low), |high| STEP.min(high.saturating_sub(low) / 2));
        self.ops.relink(&mut self.blocks, op, place).order = AtomicU64::new(low + step);
        if step == 0 && self.blocks[place.parent].credit.is_ordered() {
            self.spread(op, place.parent, low);
        }
        self.record(Change::Placed, op);
    }

    /// Gives `op` and some operations behind it numbers above `low`, if `block` has the credit.
    #[cold]
    fn spread(&mut self, op: u32, block: u32, low: u64) {
        let credit = self.blocks[block].credit.0.get_mut();
        let mut behind = self.ops.list(op).skip(1).map(|node| node.order.load(Relaxed));
        let mut count = 0;
        let stride = loop {
            *credit -= 1;
            count += 1;
            match behind.next() {
                _ if *credit == 0 => return,
                Some(high) if (high - low) / (count + 1) >= count * ROOM => {
                    break (high - low) / (count + 1);
                }
                Some(_) => {}
                None if low.checked_add(count * STRIDE).is_some() => break STRIDE,
                None => return *credit = 0,
            }
        };
        for (node, number) in self.ops.list(op).zip(1..=count) {
            node.order.store(low + number * stride, Relaxed);
        }
    }
}
