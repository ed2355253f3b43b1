//! The doubly linked lists of operations in a block, and of blocks in a region.
//!
//! Finding a node takes a chain of loads, which is most of the cost of an edit. Chains overlap only
//! if no store comes between them, so a move finds all its five nodes before it changes any. Some
//! may be the same node, which is why it holds pointers.

use std::ptr::NonNull;

use super::node::{BlockData, Ends, NONE, Node, RegionData, rarely};
use super::table::Table;

/// Where a node is, or is to go. A neighbour is [`NONE`] at an end of the list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) parent: u32,
    pub(crate) previous: u32,
    pub(crate) next: u32,
}

impl Place {
    /// That of a detached node.
    pub(crate) const NOWHERE: Place = Place { parent: NONE, previous: NONE, next: NONE };

    /// Whether the node in `slot` is on either side, and so would not move by going here.
    #[inline]
    pub(crate) fn is_beside(self, slot: u32) -> bool {
        self.previous == slot || self.next == slot
    }
}

/// What holds a list.
pub(crate) trait Parent {
    fn children(&mut self) -> &mut Ends;
}

impl Parent for BlockData {
    #[inline]
    fn children(&mut self) -> &mut Ends {
        &mut self.ops
    }
}

impl Parent for RegionData {
    #[inline]
    fn children(&mut self) -> &mut Ends {
        &mut self.blocks
    }
}

impl Ends {
    #[inline]
    pub(crate) fn start_of(self, parent: u32) -> Place {
        Place { parent, previous: NONE, next: self.first }
    }

    #[inline]
    pub(crate) fn end_of(self, parent: u32) -> Place {
        Place { parent, previous: self.last, next: NONE }
    }
}

impl<T> Node<T> {
    #[inline]
    pub(crate) fn place(&self) -> Place {
        Place { parent: self.parent, previous: self.previous, next: self.next }
    }

    #[inline]
    pub(crate) fn place_before(&self) -> Place {
        Place { next: self.slot, ..self.place() }
    }

    #[inline]
    pub(crate) fn place_after(&self) -> Place {
        Place { previous: self.slot, ..self.place() }
    }

    /// Changes its own links and no others, and gives the old ones.
    #[inline]
    pub(crate) fn swap_place(&mut self, Place { parent, previous, next }: Place) -> Place {
        let old = self.place();
        (self.parent, self.previous, self.next) = (parent, previous, next);
        old
    }
}

impl<T> Table<T> {
    /// Takes a node from wherever it is to `place`, which it is not beside.
    #[inline(always)]
    pub(crate) fn relink(
        &mut self,
        parents: &mut Table<impl Parent>,
        slot: u32,
        place: Place,
    ) -> &mut Node<T> {
        let old = self[slot].place();
        let (from, to) = (self.neighbours(old), self.neighbours(place));
        let mut node = self.pointer(slot).expect("it was found above");
        // SAFETY: this has the table to itself, and has moved no node since it found those.
        unsafe {
            from.lead_to(parents, old.next, old.previous);
            to.lead_to(parents, slot, slot);
            node.as_mut().swap_place(place);
            node.as_mut()
        }
    }

    /// Takes a node out of its list, if it is in one.
    #[inline]
    pub(crate) fn unlink(&mut self, parents: &mut Table<impl Parent>, slot: u32) {
        let place = self[slot].swap_place(Place::NOWHERE);
        self.close_gap(parents, place);
    }

    /// Makes the neighbours of `place`, which a node has left, lead to each other.
    #[inline]
    pub(crate) fn close_gap(&mut self, parents: &mut Table<impl Parent>, place: Place) {
        // SAFETY: this has the table to itself.
        unsafe { self.neighbours(place).lead_to(parents, place.next, place.previous) }
    }

    #[inline]
    fn neighbours(&mut self, Place { parent, previous, next }: Place) -> Neighbours<T> {
        Neighbours { parent, previous: self.pointer(previous), next: self.pointer(next) }
    }
}

/// A [`Place`] whose nodes have been found.
struct Neighbours<T> {
    parent: u32,
    previous: Option<NonNull<Node<T>>>,
    next: Option<NonNull<Node<T>>>,
}

impl<T> Neighbours<T> {
    /// Makes the one in front lead to `forward`, and the one behind to `backward`. At an end of the
    /// list the parent does so.
    ///
    /// # Safety
    /// Both are still in their table, and nothing else is using them.
    #[inline(always)]
    unsafe fn lead_to(self, parents: &mut Table<impl Parent>, forward: u32, backward: u32) {
        match self.previous {
            // SAFETY: the caller's promise.
            Some(mut previous) => unsafe { previous.as_mut().next = forward },
            None => {
                rarely();
                if let Some(parent) = parents.get_mut(self.parent) {
                    parent.children().first = forward;
                }
            }
        }
        match self.next {
            // SAFETY: the caller's promise.
            Some(mut next) => unsafe { next.as_mut().previous = backward },
            None => {
                rarely();
                if let Some(parent) = parents.get_mut(self.parent) {
                    parent.children().last = backward;
                }
            }
        }
    }
}
