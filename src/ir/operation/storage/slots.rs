//! The numbers by which nodes name each other, and who may use which.
//!
//! A slot is a *position* in a table and, in its top five bits, a *generation*. A position comes
//! back in its next generation each time that it is freed, so a slot that was kept too long can be
//! told from the position's next owner. After its last generation a position *rests* in a queue,
//! for as long as its pool says, and then starts again with the first.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::pages::PAGE;

const POSITIONS: u32 = 1 << 27;

/// How many pages there can be. The one after them would hold `NONE`.
pub(crate) const MOST_PAGES: usize = POSITIONS as usize / PAGE - 1;

/// A slot without its generation.
#[inline]
pub(crate) fn position(slot: u32) -> usize {
    (slot % POSITIONS) as usize
}

/// The slots that no table has claimed. Modules that exchange nodes share one, and so never
/// collide.
#[derive(Default)]
pub(crate) struct SlotPool {
    pub(crate) unclaimed: Mutex<Unclaimed>,
    /// How many positions rest at a time.
    pub(crate) resting: usize,
    /// Is told the number of each page, once, before any slot of that page is handed out.
    pub(crate) on_new_page: Option<Box<dyn Fn(usize) + Send + Sync>>,
}

#[derive(Default)]
pub(crate) struct Unclaimed {
    returned: Vec<u32>,
    resting: VecDeque<u32>,
    /// This page and all after it.
    next_page: usize,
}

impl SlotPool {
    fn lock(&self) -> MutexGuard<'_, Unclaimed> {
        self.unclaimed.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The slots that one table has claimed and does not use.
#[derive(Default)]
pub(crate) struct FreeSlots {
    pub(crate) ready: Vec<u32>,
    /// Those that have been through all generations.
    pub(crate) spent: Vec<u32>,
}

impl FreeSlots {
    #[inline]
    pub(crate) fn claim(&mut self, pool: &SlotPool) -> u32 {
        self.ready.pop().unwrap_or_else(|| self.claim_slow(pool))
    }

    /// Takes up to a page's worth, so that the lock is rare. They are stacked in reverse, so that
    /// nodes that are made one after another get rising slots.
    #[cold]
    fn claim_slow(&mut self, pool: &SlotPool) -> u32 {
        let mut unclaimed = pool.lock();
        unclaimed.resting.extend(self.spent.drain(..));
        let rested = unclaimed.resting.len().saturating_sub(pool.resting);
        if rested >= PAGE {
            self.ready.extend(unclaimed.resting.drain(..PAGE).rev());
        } else if !unclaimed.returned.is_empty() {
            let keep = unclaimed.returned.len().saturating_sub(PAGE);
            self.ready.extend(unclaimed.returned.drain(keep..));
        } else {
            let page = unclaimed.next_page;
            assert!(
                page < MOST_PAGES,
                "a module and its annexes are limited to {} nodes of one kind",
                MOST_PAGES * PAGE
            );
            pool.on_new_page.iter().for_each(|notify| notify(page));
            unclaimed.next_page += 1;
            self.ready.extend((page * PAGE..(page + 1) * PAGE).rev().map(|slot| slot as u32));
        }
        self.ready.pop().expect("each case adds some")
    }

    #[inline]
    pub(crate) fn free(&mut self, slot: u32) {
        match slot.overflowing_add(POSITIONS) {
            (next, false) => self.ready.push(next),
            (first, true) => self.spent.push(first),
        }
    }

    /// Lets other tables have them.
    pub(crate) fn give_back(&mut self, pool: &SlotPool) {
        let mut unclaimed = pool.lock();
        unclaimed.returned.append(&mut self.ready);
        unclaimed.resting.extend(self.spent.drain(..));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_comes_back_only_after_many_others_and_positions_stay_few() {
        for resting in [0, 1 << 16] {
            let pool = SlotPool { resting, ..SlotPool::default() };
            let mut slots = FreeSlots::default();
            let first = slots.claim(&pool);
            slots.free(first);
            let mut others = 0;
            while let slot = slots.claim(&pool)
                && slot != first
            {
                assert!(position(slot) < resting + 2 * PAGE);
                slots.free(slot);
                others += 1;
            }
            assert!(others + 1 >= 32 * (resting + PAGE));
        }
    }
}
