//! A list that is also searched by hash.

use std::ops::{Index, IndexMut};

use hashbrown::HashTable;
use smallvec::SmallVec;

use super::Tier;

/// So many items are quicker to scan than to index.
const FEW: usize = 8;

/// Items in the order added. Most lists have one, and then allocate nothing.
#[derive(Clone)]
pub(crate) struct Indexed<T> {
    items: SmallVec<[(u64, T); 1]>,
    /// Positions in `items`, once there are more than [`FEW`].
    index: Option<Box<HashTable<u32>>>,
}

impl<T> Default for Indexed<T> {
    #[inline]
    fn default() -> Self {
        Self { items: SmallVec::new(), index: None }
    }
}

impl<T> Indexed<T> {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.items.len()
    }

    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        self.items.iter().map(|(_, item)| item)
    }

    /// Takes the items out, each with its hash.
    #[inline]
    pub(crate) fn drain(&mut self) -> impl Iterator<Item = (u64, T)> {
        self.index = None;
        self.items.drain(..)
    }

    #[inline]
    pub(crate) fn position(&self, hash: u64, matches: impl Fn(&T) -> bool) -> Option<usize> {
        let is_it = |(other, item): &(u64, T)| *other == hash && matches(item);
        match &self.index {
            None => self.items.iter().position(is_it),
            Some(index) => {
                index.find(hash, |&at| is_it(&self.items[at as usize])).map(|&at| at as usize)
            }
        }
    }

    #[inline]
    pub(crate) fn find(&self, hash: u64, matches: impl Fn(&T) -> bool) -> Option<&T> {
        self.position(hash, matches).map(|position| &self[position])
    }

    /// Gives the new item's position.
    #[inline]
    pub(crate) fn push(&mut self, hash: u64, item: T) -> usize {
        self.items.push((hash, item));
        if self.items.len() > FEW {
            self.update_index();
        }
        self.items.len() - 1
    }

    /// Makes room for `count` items in all.
    pub(crate) fn reserve(&mut self, count: usize) {
        self.items.reserve(count.saturating_sub(self.len()));
    }

    fn update_index(&mut self) {
        let (items, capacity) = (&self.items[..], self.items.capacity());
        let index = self.index.get_or_insert_with(|| Box::new(HashTable::with_capacity(capacity)));
        for position in index.len()..items.len() {
            index.insert_unique(items[position].0, position as u32, |&at| items[at as usize].0);
        }
    }
}

impl<T> Index<usize> for Indexed<T> {
    type Output = T;

    #[inline]
    fn index(&self, position: usize) -> &T {
        &self.items[position].1
    }
}

impl<T> IndexMut<usize> for Indexed<T> {
    #[inline]
    fn index_mut(&mut self, position: usize) -> &mut T {
        &mut self.items[position].1
    }
}

impl<T: Clone> Tier for Indexed<T> {
    fn size(&self) -> usize {
        self.len()
    }

    fn append(&mut self, more: &mut Self) {
        more.drain().for_each(|(hash, item)| _ = self.push(hash, item));
    }
}
