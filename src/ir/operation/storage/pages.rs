//! From a slot to the place that holds its node, through a directory of pages.
//!
//! A table nearly always owns its directory. The exception is the process-wide store behind the C
//! API (see `shared`), where many tables look through one directory. Both kinds are reached through
//! the same pointer, so that a lookup, which is the IR's hottest code, has no branch between them.

use std::ptr::NonNull;

use super::node::Node;

pub(crate) const PAGE: usize = 128;

/// A slot modulo this is its position. See `slots`.
pub(crate) const POSITIONS: u32 = 1 << 27;

type Entry<T> = Option<Box<Node<T>>>;
pub(crate) type Page<T> = [Entry<T>; PAGE];

pub(crate) struct Pages<T> {
    /// `len` entries: those of `own`, or those of a shared directory.
    start: NonNull<Option<Box<Page<T>>>>,
    len: usize,
    own: Vec<Option<Box<Page<T>>>>,
}

// SAFETY: it stands for `own`, or for a directory whose users keep to `Pages::shared`'s contract.
unsafe impl<T: Send> Send for Pages<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for Pages<T> {}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Pages { start: NonNull::dangling(), len: 0, own: Vec::new() }
    }
}

impl<T> Pages<T> {
    /// The place of `slot`, if its page exists. It borrows no other place of the page.
    #[inline(always)]
    fn place(&self, slot: u32) -> Option<NonNull<Entry<T>>> {
        let number = (slot % POSITIONS) as usize / PAGE;
        // SAFETY: the index is in range, an optional box has the layout of an optional pointer, and
        // a page has `PAGE` entries.
        unsafe {
            let page = (number < self.len)
                .then(|| self.start.add(number).cast::<Option<NonNull<Entry<T>>>>().read());
            Some(page??.add(slot as usize % PAGE))
        }
    }

    #[inline(always)]
    pub(crate) fn get(&self, slot: u32) -> Option<&Entry<T>> {
        // SAFETY: the page lives as long as `self`, and nobody changes this place meanwhile.
        self.place(slot).map(|place| unsafe { place.as_ref() })
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self, slot: u32) -> Option<&mut Entry<T>> {
        // SAFETY: the page lives as long as `self`, and nobody else uses this place meanwhile.
        self.place(slot).map(|mut place| unsafe { place.as_mut() })
    }

    /// Adds an empty page. A shared directory has the page of every slot that can be claimed.
    #[cold]
    pub(crate) fn add(&mut self, number: usize) -> &mut Page<T> {
        if number >= self.own.len() {
            self.own.resize_with(number + 1, || None);
        }
        self.start = NonNull::new(self.own.as_mut_ptr()).expect("a vector's pointer is not null");
        self.len = self.own.len();
        // SAFETY: in range, as just ensured. Indexing would borrow the whole directory anew.
        unsafe { self.start.add(number).as_mut() }.insert(Box::new([const { None }; PAGE]))
    }

    /// A page of its own.
    pub(crate) fn page(&mut self, number: usize) -> Option<&mut Page<T>> {
        // SAFETY: with pages of its own, `start` points at `own`.
        (number < self.own.len())
            .then(|| unsafe { self.start.add(number).as_mut() })?
            .as_deref_mut()
    }

    /// Takes out a page of its own.
    pub(crate) fn take(&mut self, number: usize) -> Option<Box<Page<T>>> {
        // SAFETY: with pages of its own, `start` points at `own`.
        (number < self.own.len()).then(|| unsafe { self.start.add(number).replace(None) })?
    }
}

#[cfg(feature = "plugins")]
pub(crate) use directory::Directory;

#[cfg(feature = "plugins")]
mod directory {
    use std::alloc::{GlobalAlloc, Layout, System, handle_alloc_error};

    use super::*;

    /// All pages but the one that `NONE` lies in. Only the part in use is backed by memory.
    const LEN: usize = POSITIONS as usize / PAGE - 1;

    /// A directory that never moves and is never freed. Its pages have no type until they are read.
    #[derive(Clone, Copy)]
    pub(crate) struct Directory(NonNull<Option<Box<Page<()>>>>);

    // SAFETY: an entry is written once, under the lock of the pool that then hands out its slots.
    unsafe impl Send for Directory {}
    // SAFETY: as for `Send`.
    unsafe impl Sync for Directory {}

    impl Directory {
        pub(crate) fn new() -> Self {
            let layout = Layout::new::<[usize; LEN]>();
            // SAFETY: the size is not zero. The system's allocator maps zeros without touching
            // them.
            let start = NonNull::new(unsafe { System.alloc_zeroed(layout) });
            Directory(start.unwrap_or_else(|| handle_alloc_error(layout)).cast())
        }

        /// # Safety
        /// No slot of the page has been handed out, and no other thread adds the same page.
        pub(crate) unsafe fn add_page(self, number: usize) {
            assert!(number < LEN);
            // SAFETY: in range, and nobody reads the entry yet.
            unsafe { self.0.add(number).write(Some(Box::new([const { None }; PAGE]))) };
        }
    }

    impl<T> Pages<T> {
        /// # Safety
        /// All tables over `directory` have the same `T`, lifetimes aside. While one of them
        /// changes a slot or its node, no other uses that slot.
        pub(crate) unsafe fn shared(directory: Directory) -> Self {
            Pages { start: directory.0.cast(), len: LEN, own: Vec::new() }
        }
    }
}
