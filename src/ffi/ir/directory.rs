//! The process-wide store that holds all IR which C code owns.
//!
//! MLIR's C API names an operation by one word that never changes, makes regions and blocks without
//! a context, moves them between owners freely, and lets threads change different functions of one
//! module with no lock. So those nodes are all of one family, and lie in one directory of pages
//! that never moves. A *view* is a [`Module`] whose tables look through that directory. It owns
//! only some free slots, so threads that work on different IR touch nothing in common.
//!
//! A view can reach every thread's IR, so no pass is given one: see `lending`.

use std::alloc::{GlobalAlloc, Layout, System, handle_alloc_error};
use std::ptr::NonNull;
use std::sync::{Arc, LazyLock};

use crate::ir::operation::module::Family;
use crate::ir::operation::storage::pages::{PAGE, Page, Pages};
use crate::ir::operation::storage::slots::{MOST_PAGES, SlotPool};
use crate::{Context, Module};

/// A slot is not used again before this many other nodes of its kind have been freed.
const RESTING: usize = 1 << 16;

/// A view that has freed more slots than this gives them back, for other threads to fill.
const SPARE_SLOTS: usize = 1 << 12;

struct Store {
    family: Arc<Family>,
    /// For operations, blocks, regions and arguments.
    directories: [Directory; 4],
}

static STORE: LazyLock<Store> = LazyLock::new(|| {
    let directories = std::array::from_fn(|_| Directory::new());
    let [ops, blocks, regions, arguments] = directories.map(Directory::pool);
    let family = Arc::new(Family { ops, blocks, regions, arguments, ..Family::default() });
    Store { family, directories }
});

/// Room for every page, which is never freed. Only the part in use is backed by memory. Its pages
/// have no type until they are read.
#[derive(Clone, Copy)]
struct Directory(NonNull<Option<Box<Page<()>>>>);

// SAFETY: an entry is written once, under the lock of the pool that then hands out its slots.
unsafe impl Send for Directory {}
// SAFETY: as for `Send`.
unsafe impl Sync for Directory {}

impl Directory {
    fn new() -> Self {
        let layout = Layout::new::<[usize; MOST_PAGES]>();
        // SAFETY: the size is not zero. The system's allocator maps zeros without touching them.
        let start = NonNull::new(unsafe { System.alloc_zeroed(layout) });
        Directory(start.unwrap_or_else(|| handle_alloc_error(layout)).cast())
    }

    /// The one pool of its slots. Even a slot that an annex claims gets its page here, since the
    /// node will come here when the loan ends.
    fn pool(self) -> SlotPool {
        let add_page = move |number| {
            let Directory(start) = { self };
            // SAFETY: a pool names each page once, in range, and before anybody can read its entry.
            unsafe { start.add(number).write(Some(Box::new([const { None }; PAGE]))) };
        };
        SlotPool { resting: RESTING, on_new_page: Some(Box::new(add_page)), ..SlotPool::default() }
    }

    /// # Safety
    /// It always serves the same `T`, lifetimes aside. The rest is as for [`Pages::over`].
    unsafe fn pages<T>(self) -> Pages<T> {
        // SAFETY: the caller's promise.
        unsafe { Pages::over(NonNull::slice_from_raw_parts(self.0.cast(), MOST_PAGES)) }
    }
}

impl<'c> Module<'c> {
    /// Dropping a view drops no node, and loses the slots that it has not
    /// [given back](Self::return_free_slots).
    ///
    /// # Safety
    /// While a node is changed through one view, it is used through no other. No node is used once
    /// its context has dropped.
    pub(super) unsafe fn view_of_store(context: &'c Context) -> Self {
        let mut view = Module::in_family(context, Arc::clone(&STORE.family));
        let [ops, blocks, regions, arguments] = STORE.directories;
        // SAFETY: each directory always serves the same table; the caller promises the rest.
        unsafe {
            (view.ops.pages, view.blocks.pages) = (ops.pages(), blocks.pages());
            (view.regions.pages, view.arguments.pages) = (regions.pages(), arguments.pages());
        }
        view
    }

    /// Whether it is a view of the store.
    #[inline]
    pub(super) fn is_store(&self) -> bool {
        self.ops.pages.are_kept_elsewhere()
    }

    /// Whether its nodes can move to the store as they are.
    pub(super) fn is_annex_of_store(&self) -> bool {
        // The first test spares a Rust host from setting the store up.
        self.family.ops.on_new_page.is_some() && Arc::ptr_eq(&self.family, &STORE.family)
    }

    #[inline]
    pub(super) fn return_spare_slots(&mut self) {
        let all = [&self.ops.free, &self.blocks.free, &self.regions.free, &self.arguments.free];
        if all.iter().any(|free| free.ready.len() + free.spent.len() > SPARE_SLOTS) {
            self.return_free_slots();
        }
    }
}
