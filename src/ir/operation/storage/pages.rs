//! From a slot to the place that holds its node, through a directory of pages.
//!
//! The directory is reached through a pointer, so that it can also be one that is
//! [kept elsewhere](Pages::over). A lookup is the IR's hottest code, and cannot afford a branch
//! between the two.

use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use super::node::Node;
use super::slots::position;

pub(crate) const PAGE: usize = 128;

const MOST_SPARE: usize = 8;

type Entry<T> = Option<Box<Node<T>>>;
pub(crate) type Page<T> = [Entry<T>; PAGE];

pub(crate) struct Pages<T> {
    /// `len` entries, which are those of `own` unless that is empty.
    start: NonNull<Option<Box<Page<T>>>>,
    len: usize,
    own: Vec<Option<Box<Page<T>>>>,
    /// Emptied pages, for the next that are added. A borrower empties its own after every function.
    #[expect(clippy::vec_box, reason = "a page goes back into the directory as it is")]
    spare: Vec<Box<Page<T>>>,
}

/// The memory of [`Pages`] that have no page. It has no type, and so no lifetime.
pub(crate) struct Blank(Pages<()>);

// SAFETY: it stands for `own`, or for a directory whose users keep to the contract of `over`.
unsafe impl<T: Send> Send for Pages<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for Pages<T> {}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Pages { start: NonNull::dangling(), len: 0, own: Vec::new(), spare: Vec::new() }
    }
}

impl<T> Pages<T> {
    /// Pages that belong to someone else.
    ///
    /// # Safety
    /// `directory` is never freed, and has the page of every slot that is put in it. While one user
    /// changes a slot or its node, no other uses that slot.
    #[cfg(feature = "plugins")]
    pub(crate) unsafe fn over(directory: NonNull<[Option<Box<Page<T>>>]>) -> Self {
        Pages { start: directory.cast(), len: directory.len(), own: Vec::new(), spare: Vec::new() }
    }

    /// Whether they came from [`over`](Self::over).
    #[cfg(feature = "plugins")]
    #[inline]
    pub(crate) fn are_kept_elsewhere(&self) -> bool {
        self.len != self.own.len()
    }

    /// The place of `slot`, if its page exists. It makes no reference to the page, whose other
    /// places may be in use on other threads.
    #[inline]
    fn place(&self, slot: u32) -> Option<NonNull<Entry<T>>> {
        let number = position(slot) / PAGE;
        // SAFETY: the index is in range, an optional box has the layout of an optional pointer, and
        // a page has `PAGE` entries.
        unsafe {
            let page = (number < self.len)
                .then(|| self.start.add(number).cast::<Option<NonNull<Entry<T>>>>().read());
            Some(page??.add(slot as usize % PAGE))
        }
    }

    #[inline]
    pub(crate) fn get(&self, slot: u32) -> Option<&Entry<T>> {
        // SAFETY: the page lives as long as `self`, and nobody changes this place meanwhile.
        self.place(slot).map(|place| unsafe { place.as_ref() })
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, slot: u32) -> Option<&mut Entry<T>> {
        // SAFETY: the page lives as long as `self`, and nobody else uses this place meanwhile.
        self.place(slot).map(|mut place| unsafe { place.as_mut() })
    }

    /// Adds an empty page of its own.
    #[cold]
    pub(crate) fn add(&mut self, number: usize) -> &mut Page<T> {
        if number >= self.own.len() {
            self.own.resize_with(number + 1, || None);
        }
        self.start = NonNull::new(self.own.as_mut_ptr()).expect("a vector's pointer is not null");
        self.len = self.own.len();
        let page = self.spare.pop().unwrap_or_else(|| Box::new([const { None }; PAGE]));
        self.own_page(number).expect("it has room now").insert(page)
    }

    /// Takes out a page of its own, after `empty` has taken every node from it.
    pub(crate) fn remove(&mut self, number: usize, empty: impl FnOnce(&mut Page<T>)) {
        if let Some(mut page) = self.own_page(number).and_then(Option::take) {
            empty(&mut page);
            self.spare.extend((self.spare.len() < MOST_SPARE).then_some(page));
        }
    }

    /// # Safety
    /// It holds no node, in a spare page or any other.
    pub(crate) unsafe fn into_blank(self) -> Blank {
        // SAFETY: the caller's promise.
        Blank(unsafe { self.retyped() })
    }

    pub(crate) fn from_blank(Blank(pages): Blank) -> Self {
        // SAFETY: a blank holds no node.
        unsafe { pages.retyped() }
    }

    /// # Safety
    /// It holds no node.
    unsafe fn retyped<U>(self) -> Pages<U> {
        /// Keeps the pointer, which `start` was made from too.
        unsafe fn cast<A, B>(items: Vec<A>) -> Vec<B> {
            let mut items = ManuallyDrop::new(items);
            // SAFETY: the caller gives types of one layout.
            unsafe { Vec::from_raw_parts(items.as_mut_ptr().cast(), items.len(), items.capacity()) }
        }
        let Pages { start, len, own, spare } = self;
        // SAFETY: with no node, all that is left is thin pointers to arrays of null pointers.
        unsafe { Pages { start: start.cast(), len, own: cast(own), spare: cast(spare) } }
    }

    /// Where its own page `number` is, or would be.
    pub(crate) fn own_page(&mut self, number: usize) -> Option<&mut Option<Box<Page<T>>>> {
        // SAFETY: `start` points at `own`. Indexing that would borrow it anew, and so end `start`.
        (number < self.own.len()).then(|| unsafe { self.start.add(number).as_mut() })
    }
}
