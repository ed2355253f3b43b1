//! Numbered storage for the nodes of one kind.
//!
//! The table is paged, so that one which holds a single function of a large module stays small.

use std::mem::replace;
use std::ops::{Index, IndexMut};

use super::node::{Ends, NONE, Node};
use super::pages::{Blank, PAGE, Page, Pages};
use super::slots::{FreeSlots, SlotPool, position};
use crate::ir::operation::id::NodeId;

/// Nodes on their way from one table to another. The slot, or just its position, is repeated
/// beside the box so that moving a node does not have to touch it.
pub(crate) type Loose<T> = Vec<(u32, Box<Node<T>>)>;

pub(crate) struct Table<T> {
    pub(crate) pages: Pages<T>,
    /// The numbers of the pages that exist.
    present: Vec<u32>,
    pub(crate) free: FreeSlots,
    /// Rises whenever a node may have changed.
    pub(crate) edits: u64,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table { pages: Pages::default(), present: Vec::new(), free: FreeSlots::default(), edits: 0 }
    }
}

impl<T> Table<T> {
    pub(crate) fn from_blank(blank: Blank) -> Self {
        Table { pages: Pages::from_blank(blank), ..Table::default() }
    }

    /// Its memory, for a table of any type. Any nodes that it has are dropped.
    pub(crate) fn into_blank(mut self) -> Blank {
        self.take_all(&mut Loose::new());
        // SAFETY: that has emptied and removed every page.
        unsafe { self.pages.into_blank() }
    }

    /// The node in `slot`. There is none in [`NONE`].
    #[inline(always)]
    pub(crate) fn get(&self, slot: u32) -> Option<&Node<T>> {
        self.pages.get(slot)?.as_deref()
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self, slot: u32) -> Option<&mut Node<T>> {
        self.edits += 1;
        self.pages.get_mut(slot)?.as_deref_mut()
    }

    /// The node that `id` was made for, if it is still here.
    #[inline(always)]
    pub(crate) fn find(&self, id: NodeId) -> Option<&Node<T>> {
        self.get(id.slot).filter(|node| node.stamp == id.stamp)
    }

    /// Claims an empty slot.
    #[inline]
    pub(crate) fn claim(&mut self, pool: &SlotPool) -> u32 {
        self.free.claim(pool)
    }

    #[inline(always)]
    pub(crate) fn put(&mut self, slot: u32, node: Box<Node<T>>) {
        self.edits += 1;
        match self.pages.get_mut(slot) {
            // The place is empty, and this spares the code that would drop what it held.
            Some(place) => std::mem::forget(place.replace(node)),
            None => self.put_in_new_page(slot, node),
        }
    }

    #[cold]
    fn put_in_new_page(&mut self, slot: u32, node: Box<Node<T>>) {
        let number = position(slot) / PAGE;
        self.present.push(number as u32);
        self.pages.add(number)[slot as usize % PAGE] = Some(node);
    }

    /// Moves a node out, leaving its slot reserved for it.
    #[inline(always)]
    fn take(&mut self, slot: u32) -> Option<Box<Node<T>>> {
        self.edits += 1;
        self.pages.get_mut(slot)?.take()
    }

    /// Drops a node and frees its slot.
    #[inline(always)]
    pub(crate) fn remove(&mut self, slot: u32) {
        if self.take(slot).is_some() {
            self.free.free(slot);
        }
    }

    /// Drops the last first, so that the slots are filled again in their old order.
    pub(crate) fn remove_all(&mut self, slots: &[u32]) {
        slots.iter().rev().for_each(|&slot| self.remove(slot));
    }

    pub(crate) fn take_each(&mut self, slots: &[u32]) -> Loose<T> {
        let mut loose = Vec::with_capacity(slots.len());
        loose.extend(slots.iter().filter_map(|&slot| Some((slot, self.take(slot)?))));
        loose
    }

    /// Moves every node to the end of `loose`.
    pub(crate) fn take_all(&mut self, loose: &mut Loose<T>) {
        self.edits += 1;
        for number in self.present.drain(..) {
            self.pages.remove(number as usize, |page| empty_page(page, number, loose));
        }
    }

    /// Moves every node out, and keeps the pages and the slots for new ones.
    #[inline]
    pub(crate) fn vacate(&mut self) -> Loose<T> {
        self.edits += 1;
        let mut loose = Loose::new();
        for &number in &self.present {
            if let Some(Some(page)) = self.pages.own_page(number as usize) {
                empty_page(page, number, &mut loose);
            }
        }
        loose.iter().rev().for_each(|(_, node)| self.free.free(node.slot));
        loose
    }

    pub(crate) fn put_all(&mut self, loose: &mut Loose<T>) {
        loose.drain(..).for_each(|(slot, node)| self.put(slot, node));
    }

    /// How many slots are backed by memory: a bound on the number of nodes.
    pub(crate) fn capacity(&self) -> usize {
        self.present.len() * PAGE
    }

    /// The list that starts at `first`. It fetches no node before it is asked for.
    #[inline]
    pub(crate) fn list(&self, mut first: u32) -> impl Iterator<Item = &Node<T>> + Clone {
        std::iter::from_fn(move || self.get(first).inspect(|node| first = node.next_after(first)))
    }

    /// Every node, in no order.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Node<T>> {
        let slots = self.present.iter().flat_map(|&number| (number * PAGE as u32..).take(PAGE));
        slots.filter_map(|slot| self.get(slot))
    }

    /// The nodes in `slots`.
    #[inline]
    pub(crate) fn each(&self, slots: &[u32]) -> impl Iterator<Item = &Node<T>> {
        slots.iter().map(|&slot| &self[slot]).inspect(|node| node.prefetch_ahead())
    }

    /// Adds a node that is in no list to the list `ends` of `parent`, in front of `next`. Gives the
    /// node, between what `read` finds in its neighbours.
    #[inline(always)]
    pub(crate) fn link<R>(
        &mut self,
        slot: u32,
        parent: u32,
        ends: &mut Ends,
        next: u32,
        read: impl Fn(&mut T) -> R,
    ) -> (Option<R>, &mut Node<T>, Option<R>) {
        let (previous, behind) = match self.get_mut(next) {
            Some(next) => (replace(&mut next.previous, slot), Some(read(next))),
            None => (replace(&mut ends.last, slot), None),
        };
        let (_, in_front) = match self.get_mut(previous) {
            Some(previous) => (replace(&mut previous.next, slot), Some(read(previous))),
            None => (replace(&mut ends.first, slot), None),
        };
        let node = &mut self[slot];
        (node.parent, node.previous, node.next) = (parent, previous, next);
        (in_front, node, behind)
    }

    /// Takes a node out of the list `ends`.
    #[inline(always)]
    pub(crate) fn unlink(&mut self, slot: u32, ends: &mut Ends) {
        let node = &mut self[slot];
        let (previous, next) = (node.previous, node.next);
        (node.parent, node.previous, node.next) = (NONE, NONE, NONE);
        self.close_gap(previous, next, ends);
    }

    /// Makes neighbours of two nodes of the list `ends`, either of which may be [`NONE`].
    #[inline(always)]
    pub(crate) fn close_gap(&mut self, previous: u32, next: u32, ends: &mut Ends) {
        *self.get_mut(next).map_or(&mut ends.last, |next| &mut next.previous) = previous;
        *self.get_mut(previous).map_or(&mut ends.first, |previous| &mut previous.next) = next;
    }
}

#[inline]
fn empty_page<T>(page: &mut Page<T>, number: u32, loose: &mut Loose<T>) {
    // Around a small function the page is mostly empty, and testing a run at once is vectorized.
    for (run, first) in
        page.as_chunks_mut::<8>().0.iter_mut().zip((number * PAGE as u32..).step_by(8))
    {
        if run.iter().fold(false, |any, place| any | place.is_some()) {
            loose.extend((first..).zip(run).filter_map(|(slot, node)| Some((slot, node.take()?))));
        }
    }
}

/// For slots read from other nodes or from a checked id, which are always filled.
impl<T> Index<u32> for Table<T> {
    type Output = Node<T>;

    #[inline(always)]
    fn index(&self, slot: u32) -> &Node<T> {
        self.get(slot).expect("nodes link only to live nodes")
    }
}

impl<T> IndexMut<u32> for Table<T> {
    #[inline(always)]
    fn index_mut(&mut self, slot: u32) -> &mut Node<T> {
        self.get_mut(slot).expect("nodes link only to live nodes")
    }
}
