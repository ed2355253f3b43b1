//! A replaceable value that is read with one load.
//!
//! Every value a [`Latest`] ever held lives until the cell drops, so a reader needs no guard and
//! no reference count. That suits values that are replaced a bounded number of times. An
//! `ArcSwap` frees them sooner, but its `load` costs ten times as much.

use std::marker::PhantomData;
use std::ptr::null_mut;

use super::{AtomicPtr, Ordering};

pub(crate) struct Latest<T> {
    /// Null, or the newest node.
    newest: AtomicPtr<Node<T>>,
    /// Values come and go through `&self`, so sharing the cell takes `T: Send + Sync`, as for
    /// `Arc`.
    owns: PhantomData<std::sync::Arc<T>>,
    invariant: PhantomData<fn(T) -> T>,
}

struct Node<T> {
    value: T,
    older: std::sync::atomic::AtomicPtr<Node<T>>,
}

impl<T> Latest<T> {
    pub(crate) fn new() -> Self {
        Self { newest: AtomicPtr::new(null_mut()), owns: PhantomData, invariant: PhantomData }
    }

    #[inline]
    pub(crate) fn get(&self) -> Option<&T> {
        // SAFETY: the pointer is null or a node whose value was whole when it was stored with
        // `Release`, and nodes are freed only when `self` drops.
        unsafe { self.newest.load(Ordering::Acquire).as_ref() }.map(|node| &node.value)
    }

    pub(crate) fn set(&self, value: T) -> &T {
        let pointer = Box::into_raw(Box::new(Node { value, older: Default::default() }));
        // SAFETY: just allocated, and freed only when `self` drops.
        let node = unsafe { &*pointer };
        node.older.store(self.newest.swap(pointer, Ordering::AcqRel), Ordering::Relaxed);
        &node.value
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
