//! A replaceable value that is read with one load.
//!
//! Every value a [`Latest`] ever held lives until the cell drops, so a reader needs no guard and
//! no reference count. That suits values that are replaced a bounded number of times. An
//! `ArcSwap` frees them sooner, but its `load` costs ten times as much.

use std::marker::PhantomData;
use std::ptr::null_mut;

use super::{AtomicPtr, Ordering};

pub(crate) struct Latest<T> {
    /// What readers see: null, or a node of the `newest` list.
    current: AtomicPtr<Node<T>>,
    /// Every node, newest first.
    newest: AtomicPtr<Node<T>>,
    /// Values come and go through `&self`, so sharing the cell takes `T: Send + Sync`, as for `Arc`.
    owns: PhantomData<std::sync::Arc<T>>,
    invariant: PhantomData<fn(T) -> T>,
}

struct Node<T> {
    value: T,
    older: std::sync::atomic::AtomicPtr<Node<T>>,
}

impl<T> Latest<T> {
    pub(crate) fn new() -> Self {
        Self {
            current: AtomicPtr::new(null_mut()),
            newest: AtomicPtr::new(null_mut()),
            owns: PhantomData,
            invariant: PhantomData,
        }
    }

    #[inline]
    pub(crate) fn get(&self) -> Option<&T> {
        // SAFETY: the pointer is null or a node that was whole when it was stored with `Release`,
        // and nodes are freed only when `self` drops.
        unsafe { self.current.load(Ordering::Acquire).as_ref() }.map(|node| &node.value)
    }

    pub(crate) fn set(&self, value: T) -> &T {
        Kept { cell: self, node: self.push(value) }.show()
    }

    /// Keeps `value`, without showing it, unless the newest value is the `same`. That spares a cell
    /// that is cleared and refilled again and again from keeping a copy each time.
    pub(crate) fn keep(&self, value: T, same: impl FnOnce(&T, &T) -> bool) -> Kept<'_, T> {
        let newest = Kept { cell: self, node: self.newest.load(Ordering::Acquire) };
        if !newest.node.is_null() && same(newest.get(), &value) {
            newest
        } else {
            Kept { cell: self, node: self.push(value) }
        }
    }

    fn push(&self, value: T) -> *mut Node<T> {
        let node = Box::into_raw(Box::new(Node { value, older: Default::default() }));
        // SAFETY: just allocated, and freed only when `self` drops.
        unsafe { &*node }.older.store(self.newest.swap(node, Ordering::AcqRel), Ordering::Relaxed);
        node
    }

    /// Hides the value from later readers.
    pub(crate) fn clear(&self) {
        self.current.store(null_mut(), Ordering::Release);
    }
}

/// A value that a [`Latest`] keeps.
pub(crate) struct Kept<'a, T> {
    cell: &'a Latest<T>,
    node: *mut Node<T>,
}

impl<'a, T> Kept<'a, T> {
    pub(crate) fn get(&self) -> &'a T {
        // SAFETY: the node is on the cell's list, and lives as long as the cell.
        unsafe { &(*self.node).value }
    }

    /// Makes it the value that readers see.
    pub(crate) fn show(self) -> &'a T {
        self.cell.current.store(self.node, Ordering::Release);
        self.get()
    }
}

impl<T> Drop for Latest<T> {
    fn drop(&mut self) {
        let mut next = self.newest.load(Ordering::Relaxed);
        while !next.is_null() {
            // SAFETY: each node came from `Box::into_raw` and is on the list once; `&mut self`
            // shows that no reader is left.
            let node = unsafe { Box::from_raw(next) };
            next = node.older.load(Ordering::Relaxed);
        }
    }
}
