//! The numbers by which nodes name each other, and who may use which.
//!
//! A slot is a *position* in a table and, in its top five bits, a *generation*. The generation
//! stays zero in a module that Rust owns, whose ids have stamps. A handle of the C API has no room
//! for a stamp, so in the store behind it a position comes back in its next generation each time
//! that it is freed. After its last generation it rests in a queue, before it starts again with the
//! first.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

#[cfg(feature = "plugins")]
use super::pages::Directory;
use super::pages::{PAGE, POSITIONS};

/// How many positions rest at a time. A slot is therefore not used again before this many other
/// nodes have been freed.
const RESTING: usize = 1 << 16;

/// The slots that no table has claimed. Modules that exchange nodes share one, and so never
/// collide.
#[derive(Default)]
pub(crate) struct SlotPool(Mutex<Unclaimed>);

#[derive(Default)]
struct Unclaimed {
    returned: Vec<u32>,
    resting: VecDeque<u32>,
    /// This slot and all above it.
    from: u32,
    /// Where the nodes of these slots live, if their tables share a directory.
    #[cfg(feature = "plugins")]
    directory: Option<Directory>,
}

impl SlotPool {
    fn lock(&self) -> MutexGuard<'_, Unclaimed> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(feature = "plugins")]
impl SlotPool {
    /// A pool that adds the pages of its slots to `directory`.
    pub(crate) fn backed_by(directory: Directory) -> Self {
        SlotPool(Mutex::new(Unclaimed { directory: Some(directory), ..Unclaimed::default() }))
    }

    pub(crate) fn directory(&self) -> Option<Directory> {
        self.lock().directory
    }
}

/// The slots that one table has claimed and does not use.
#[derive(Default)]
pub(crate) struct FreeSlots {
    ready: Vec<u32>,
    /// Those that have been through all generations.
    spent: Vec<u32>,
    /// What freeing adds to a slot.
    aging: u32,
}

impl FreeSlots {
    #[inline]
    pub(crate) fn claim(&mut self, pool: &SlotPool) -> u32 {
        self.ready.pop().unwrap_or_else(|| self.claim_slow(pool))
    }

    #[cold]
    fn claim_slow(&mut self, pool: &SlotPool) -> u32 {
        let mut pool = pool.lock();
        pool.resting.extend(self.spent.drain(..));
        if pool.resting.len() >= RESTING + PAGE {
            self.ready.extend(pool.resting.drain(..PAGE).rev());
        } else if !pool.returned.is_empty() {
            let keep = pool.returned.len().saturating_sub(PAGE);
            self.ready.extend(pool.returned.drain(keep..));
        } else {
            // The last page stays empty, since `NONE` lies in it.
            const MOST: u32 = POSITIONS - PAGE as u32;
            let first = pool.from;
            assert!(
                first < MOST,
                "a module, or all that C code holds, is limited to {MOST} nodes of one kind"
            );
            #[cfg(feature = "plugins")]
            if let Some(directory) = pool.directory {
                // SAFETY: the slots of this page are handed out below, under the lock.
                unsafe { directory.add_page(first as usize / PAGE) };
            }
            pool.from = first + PAGE as u32;
            self.ready.extend((first..pool.from).rev());
        }
        self.ready.pop().expect("each case adds some")
    }

    #[inline]
    pub(crate) fn free(&mut self, slot: u32) {
        match slot.overflowing_add(self.aging) {
            (next, false) => self.ready.push(next),
            (first, true) => self.spent.push(first),
        }
    }

    /// Lets other tables have them.
    pub(crate) fn give_back(&mut self, pool: &SlotPool) {
        let mut pool = pool.lock();
        pool.returned.append(&mut self.ready);
        pool.resting.extend(self.spent.drain(..));
    }
}

#[cfg(feature = "plugins")]
impl FreeSlots {
    pub(crate) fn with_generations() -> Self {
        FreeSlots { aging: POSITIONS, ..FreeSlots::default() }
    }

    #[inline]
    pub(crate) fn count(&self) -> usize {
        self.ready.len() + self.spent.len()
    }
}

#[cfg(all(test, feature = "plugins"))]
mod tests {
    use super::*;

    #[test]
    fn a_slot_comes_back_only_after_many_others_and_positions_stay_few() {
        let (pool, mut slots) = (SlotPool::default(), FreeSlots::with_generations());
        let first = slots.claim(&pool);
        slots.free(first);
        let mut others = 0;
        while let slot = slots.claim(&pool)
            && slot != first
        {
            assert!(((slot % POSITIONS) as usize) < RESTING + 2 * PAGE);
            slots.free(slot);
            others += 1;
        }
        assert!(others >= 32 * RESTING);
    }
}
