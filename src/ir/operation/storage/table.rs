//! Numbered storage for the nodes of one kind.
//!
//! The table is paged, so that one which holds a single function of a large module stays small.

use std::mem::MaybeUninit;
use std::ops::{Index, IndexMut};
use std::ptr::NonNull;

use super::node::Node;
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
    /// The memory of nodes that were removed singly, for the next that are made: a rewrite mostly
    /// erases one operation and makes another. There is never more of it than there were free slots.
    pub(crate) spare: Vec<Box<MaybeUninit<Node<T>>>>,
    /// Set whenever a node may have changed. A count would make each lookup wait for the last.
    pub(crate) is_edited: bool,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        let (pages, present, free, spare) = Default::default();
        Table { pages, present, free, spare, is_edited: false }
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

    /// The node in `slot`. There is none in [`NONE`](super::node::NONE).
    #[inline]
    pub(crate) fn get(&self, slot: u32) -> Option<&Node<T>> {
        self.pages.get(slot)?.as_deref()
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, slot: u32) -> Option<&mut Node<T>> {
        self.is_edited = true;
        self.pages.get_mut(slot)?.as_deref_mut()
    }

    /// Like [`get_mut`](Self::get_mut), but it stays good when the node is found again.
    #[inline]
    pub(super) fn pointer(&mut self, slot: u32) -> Option<NonNull<Node<T>>> {
        self.is_edited = true;
        NonNull::new(&raw mut **self.pages.get_mut(slot)?.as_mut()?)
    }

    /// The node that `id` was made for, if it is still here.
    #[inline]
    pub(crate) fn find(&self, id: NodeId) -> Option<&Node<T>> {
        self.get(id.slot).filter(|node| node.stamp == id.stamp)
    }

    #[inline]
    pub(crate) fn find_mut(&mut self, id: NodeId) -> Option<&mut Node<T>> {
        self.get_mut(id.slot).filter(|node| node.stamp == id.stamp)
    }

    /// Memory for a new node. Getting it first lets the node be written in place.
    #[inline]
    pub(crate) fn allocate(&mut self) -> Box<MaybeUninit<Node<T>>> {
        self.spare.pop().unwrap_or_else(Box::new_uninit)
    }

    /// Lets other tables have its free slots, and the allocator its spare memory.
    pub(crate) fn give_back(&mut self, pool: &SlotPool) {
        self.free.give_back(pool);
        self.spare.clear();
    }

    /// Claims an empty slot.
    #[inline]
    pub(crate) fn claim(&mut self, pool: &SlotPool) -> u32 {
        self.free.claim(pool)
    }

    #[inline]
    pub(crate) fn put(&mut self, slot: u32, node: Box<Node<T>>) {
        self.is_edited = true;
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
    #[inline]
    fn take(&mut self, slot: u32) -> Option<Box<Node<T>>> {
        self.is_edited = true;
        self.pages.get_mut(slot)?.take()
    }

    /// Drops a node and frees its slot.
    #[inline]
    pub(crate) fn remove(&mut self, slot: u32) {
        let Some(node) = self.take(slot) else { return };
        self.free.free(slot);
        if self.spare.len() < self.free.ready.len() {
            // Growing from nothing in small steps would cost as much as it saves.
            self.spare.reserve(PAGE);
            self.spare.push(drop_contents(node));
        }
    }

    /// Drops the last first, so that the slots are filled again in their old order. The memory goes
    /// back to the allocator, since a whole tree is seldom made again.
    pub(crate) fn remove_all(&mut self, slots: &[u32]) {
        for &slot in slots.iter().rev() {
            if self.take(slot).is_some() {
                self.free.free(slot);
            }
        }
    }

    pub(crate) fn take_each(&mut self, slots: &[u32]) -> Loose<T> {
        let mut loose = Vec::with_capacity(slots.len());
        loose.extend(slots.iter().filter_map(|&slot| Some((slot, self.take(slot)?))));
        loose
    }

    /// Moves every node to the end of `loose`.
    pub(crate) fn take_all(&mut self, loose: &mut Loose<T>) {
        self.is_edited = true;
        for number in self.present.drain(..) {
            self.pages.remove(number as usize, |page| empty_page(page, number, loose));
        }
    }

    /// Moves every node out, and keeps the pages and the slots for new ones.
    #[inline]
    pub(crate) fn vacate(&mut self) -> Loose<T> {
        self.is_edited = true;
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

    /// Visits every node, in no order.
    pub(crate) fn for_each_mut(&mut self, mut visit: impl FnMut(&mut Node<T>)) {
        self.is_edited = true;
        for slot in self.present.iter().flat_map(|&number| (number * PAGE as u32..).take(PAGE)) {
            if let Some(Some(node)) = self.pages.get_mut(slot) {
                visit(node);
            }
        }
    }

    /// The nodes in `slots`.
    #[inline]
    pub(crate) fn each(&self, slots: &[u32]) -> impl Iterator<Item = &Node<T>> {
        slots.iter().map(|&slot| &self[slot]).inspect(|node| node.prefetch_ahead())
    }
}

/// Drops what a box holds, and keeps its memory.
#[inline]
fn drop_contents<T>(full: Box<T>) -> Box<MaybeUninit<T>> {
    let memory = Box::into_raw(full);
    // SAFETY: this owns the value, and drops it once. `MaybeUninit<T>` has the layout of `T`.
    unsafe {
        memory.drop_in_place();
        Box::from_raw(memory.cast())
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
