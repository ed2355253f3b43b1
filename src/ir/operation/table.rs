//! Numbered storage for the nodes of one kind.
//!
//! The table is paged, so that one which holds a single function of a large module stays small.
//! Modules that exchange nodes draw their slots from one [`SlotPool`] and so never collide.

use std::ops::{Index, IndexMut};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::id::Key;
use super::node::{Ends, NONE, Node};
#[cfg(feature = "plugins")]
use super::pages::Directory;
use super::pages::{PAGE, Page, Pages};

/// Nodes on their way from one table to another. The slot is repeated beside the box so that
/// moving a node does not have to touch it.
pub(super) type Parcel<T> = Vec<(u32, Box<Node<T>>)>;

/// The slots that no table has claimed.
#[derive(Default)]
pub(super) struct SlotPool(Mutex<Unclaimed>);

#[derive(Default)]
struct Unclaimed {
    returned: Vec<u32>,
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

pub(super) struct Table<T> {
    pages: Pages<T>,
    /// The numbers of the pages that exist.
    present: Vec<u32>,
    /// Slots that are this table's to fill.
    free: Vec<u32>,
    /// Rises whenever a node may have changed.
    pub(super) edits: u64,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table { pages: Pages::default(), present: Vec::new(), free: Vec::new(), edits: 0 }
    }
}

impl<T> Table<T> {
    /// The node in `slot`. There is none in [`NONE`].
    #[inline]
    pub(super) fn get(&self, slot: u32) -> Option<&Node<T>> {
        self.pages.get(slot)?.as_deref()
    }

    #[inline]
    pub(super) fn get_mut(&mut self, slot: u32) -> Option<&mut Node<T>> {
        self.edits += 1;
        self.pages.get_mut(slot)?.as_deref_mut()
    }

    /// The node that `key` was made for, if it is still here.
    #[inline]
    pub(super) fn find(&self, key: Key) -> Option<&Node<T>> {
        self.get(key.slot).filter(|node| node.stamp == key.stamp)
    }

    /// Claims an empty slot.
    #[inline]
    pub(super) fn claim(&mut self, pool: &SlotPool) -> u32 {
        self.free.pop().unwrap_or_else(|| self.claim_slow(pool))
    }

    #[cold]
    fn claim_slow(&mut self, pool: &SlotPool) -> u32 {
        let mut pool = pool.lock();
        if let Some(slot) = pool.returned.pop() {
            let keep = pool.returned.len().saturating_sub(PAGE);
            self.free.extend(pool.returned.drain(keep..));
            return slot;
        }
        let first = pool.from;
        #[cfg(feature = "plugins")]
        if let Some(directory) = pool.directory {
            // SAFETY: the slots of this page are handed out below, under the lock.
            unsafe { directory.add_page(first as usize / PAGE) };
        }
        // Memory runs out long before 2^32 nodes exist.
        pool.from = first.checked_add(PAGE as u32).expect("a module has fewer than 2^32 nodes");
        self.free.extend((first + 1..pool.from).rev());
        first
    }

    /// Lets other tables have the slots that this one has claimed and does not use.
    pub(super) fn return_free_slots(&mut self, pool: &SlotPool) {
        pool.lock().returned.append(&mut self.free);
    }

    #[inline]
    pub(super) fn put(&mut self, slot: u32, node: Box<Node<T>>) {
        self.edits += 1;
        if let Some(place) = self.pages.get_mut(slot) {
            *place = Some(node);
        } else {
            self.present.push(slot / PAGE as u32);
            self.pages.add(slot as usize / PAGE)[slot as usize % PAGE] = Some(node);
        }
    }

    /// Moves a node out, leaving its slot reserved for it.
    #[inline]
    fn take(&mut self, slot: u32) -> Option<Box<Node<T>>> {
        self.edits += 1;
        self.pages.get_mut(slot)?.take()
    }

    /// Drops a node and frees its slot.
    #[inline]
    pub(super) fn remove(&mut self, slot: u32) {
        if self.take(slot).is_some() {
            self.free.push(slot);
        }
    }

    pub(super) fn pack(&mut self, slots: &[u32]) -> Parcel<T> {
        let mut parcel = Vec::with_capacity(slots.len());
        parcel.extend(slots.iter().filter_map(|&slot| Some((slot, self.take(slot)?))));
        parcel
    }

    /// Moves every node to the end of `parcel`.
    pub(super) fn pack_all(&mut self, parcel: &mut Parcel<T>) {
        self.edits += 1;
        for number in self.present.drain(..) {
            self.pages.take(number as usize).into_iter().for_each(|mut page| empty_page(&mut page, number, parcel));
        }
    }

    /// Moves every node out, and keeps the pages and the slots for new ones.
    #[inline]
    pub(super) fn vacate(&mut self) -> Parcel<T> {
        self.edits += 1;
        let mut parcel = Parcel::new();
        for &number in &self.present {
            self.pages.page(number as usize).into_iter().for_each(|page| empty_page(page, number, &mut parcel));
        }
        self.free.extend(parcel.iter().rev().map(|&(slot, _)| slot));
        parcel
    }

    pub(super) fn unpack(&mut self, parcel: &mut Parcel<T>) {
        parcel.drain(..).for_each(|(slot, node)| self.put(slot, node));
    }

    /// How many slots are backed by memory: a bound on the number of nodes.
    pub(super) fn capacity(&self) -> usize {
        self.present.len() * PAGE
    }

    /// The list that starts at `first`. It fetches no node before it is asked for.
    #[inline]
    pub(super) fn list(&self, mut first: u32) -> impl Iterator<Item = &Node<T>> + Clone {
        std::iter::from_fn(move || self.get(first).inspect(|node| first = node.next))
    }

    /// Adds a node that is in no list to the list `ends` of `parent`, in front of `next`.
    #[inline(always)]
    pub(super) fn link(&mut self, slot: u32, parent: u32, ends: &mut Ends, next: u32) {
        let after = self.get_mut(next).map_or(&mut ends.last, |next| &mut next.previous);
        let previous = std::mem::replace(after, slot);
        *self.get_mut(previous).map_or(&mut ends.first, |previous| &mut previous.next) = slot;
        let node = &mut self[slot];
        (node.parent, node.previous, node.next) = (parent, previous, next);
    }

    /// Takes a node out of the list `ends`.
    #[inline]
    pub(super) fn unlink(&mut self, slot: u32, ends: &mut Ends) {
        let node = &mut self[slot];
        let (previous, next) = (node.previous, node.next);
        (node.parent, node.previous, node.next) = (NONE, NONE, NONE);
        *self.get_mut(next).map_or(&mut ends.last, |next| &mut next.previous) = previous;
        *self.get_mut(previous).map_or(&mut ends.first, |previous| &mut previous.next) = next;
    }
}

#[inline]
fn empty_page<T>(page: &mut Page<T>, number: u32, parcel: &mut Parcel<T>) {
    // Around a small function the page is mostly empty, and testing a run at once is vectorized.
    for (run, first) in page.as_chunks_mut::<8>().0.iter_mut().zip((number * PAGE as u32..).step_by(8)) {
        if run.iter().fold(false, |any, place| any | place.is_some()) {
            parcel.extend((first..).zip(run).filter_map(|(slot, node)| Some((slot, node.take()?))));
        }
    }
}

#[cfg(feature = "plugins")]
impl SlotPool {
    /// A pool that adds the pages of its slots to `directory`.
    pub(super) fn backed_by(directory: Directory) -> Self {
        SlotPool(Mutex::new(Unclaimed { directory: Some(directory), ..Unclaimed::default() }))
    }
}

#[cfg(feature = "plugins")]
impl<T> Table<T> {
    /// A view of the directory that backs `pool`.
    ///
    /// # Safety
    /// As for [`Pages::shared`].
    pub(super) unsafe fn shared(pool: &SlotPool) -> Self {
        let directory = pool.lock().directory.expect("the pool is backed by a directory");
        // SAFETY: the caller's promise.
        Table { pages: unsafe { Pages::shared(directory) }, ..Table::default() }
    }

    pub(super) fn free_slots(&self) -> usize {
        self.free.len()
    }
}

/// For slots read from other nodes or from a checked id, which are always filled.
impl<T> Index<u32> for Table<T> {
    type Output = Node<T>;

    #[inline]
    fn index(&self, slot: u32) -> &Node<T> {
        self.get(slot).expect("nodes link only to live nodes")
    }
}

impl<T> IndexMut<u32> for Table<T> {
    #[inline]
    fn index_mut(&mut self, slot: u32) -> &mut Node<T> {
        self.get_mut(slot).expect("nodes link only to live nodes")
    }
}
