//! An insert-only hash table whose readers write nothing.
//!
//! It is open addressing with linear probing, at most half full. A writer holds the mutex, stores
//! the hash, and then publishes the entry's pointer with `Release`; a slot never changes again. To
//! grow, the writer copies the pointers to a larger array and publishes that. Old arrays live until
//! the table drops, so a reader may finish its probe in one. It can then miss a newer entry, which
//! is why a miss goes to [`Table::find_or_insert`] and looks again under the mutex.

use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::Arc;

use crossbeam_utils::CachePadded;

use super::hash::{hash_bytes, same_bytes};
use super::{AtomicPtr, AtomicU64, Latest, Mutex, Ordering, lock};

const FIRST_CAPACITY: usize = 16;

/// An owning pointer that a table can hold in one word.
///
/// # Safety
///
/// `into_raw` must give a non-null pointer that is valid for shared reads until it is passed to
/// `release`.
pub(crate) unsafe trait Pointer {
    type Target;

    fn into_raw(self) -> *mut Self::Target;

    /// # Safety
    ///
    /// `raw` must come from `into_raw`, and must not be used again.
    unsafe fn release(raw: *mut Self::Target);
}

// SAFETY: a leaked box stays valid until it is rebuilt.
unsafe impl<T> Pointer for Box<T> {
    type Target = T;

    fn into_raw(self) -> *mut T {
        Box::into_raw(self)
    }

    unsafe fn release(raw: *mut T) {
        // SAFETY: the caller's promise.
        drop(unsafe { Box::from_raw(raw) });
    }
}

// SAFETY: a leaked reference count keeps the value until it is rebuilt.
unsafe impl<T> Pointer for Arc<T> {
    type Target = T;

    fn into_raw(self) -> *mut T {
        Arc::into_raw(self).cast_mut()
    }

    unsafe fn release(raw: *mut T) {
        // SAFETY: the caller's promise.
        drop(unsafe { Arc::from_raw(raw) });
    }
}

pub(crate) struct Table<P: Pointer> {
    /// The length is a power of two.
    slots: Latest<Box<[Slot<P::Target>]>>,
    /// The writers' lock, on a cache line of its own so that taking it does not disturb readers.
    len: CachePadded<Mutex<usize>>,
    /// Entries are shared between threads and dropped by any of them, as in an `Arc`.
    owns: PhantomData<Arc<P>>,
}

struct Slot<T> {
    hash: AtomicU64,
    entry: AtomicPtr<T>,
}

impl<P: Pointer> Default for Table<P> {
    fn default() -> Self {
        Self { slots: Latest::new(), len: CachePadded::new(Mutex::new(0)), owns: PhantomData }
    }
}

impl<P: Pointer> Table<P> {
    /// The entry with this hash that `matches`.
    #[inline(always)]
    pub(crate) fn find(&self, hash: u64, matches: impl Fn(&P::Target) -> bool) -> Option<&P::Target> {
        let slots: &[_] = self.slots.get()?;
        let mut position = hash as usize;
        loop {
            // SAFETY: the length is a power of two, so the masked position is in range.
            let slot = unsafe { slots.get_unchecked(position & (slots.len() - 1)) };
            let entry = self.entry_of(slot)?;
            if slot.hash.load(Ordering::Relaxed) == hash && matches(entry) {
                return Some(entry);
            }
            position = position.wrapping_add(1);
        }
    }

    /// [`find`](Self::find) by a name of 2 to 32 bytes, which need not be UTF-8; others are not looked
    /// for. It branches on the length once, which makes it quicker and larger.
    #[inline(always)]
    pub(crate) fn find_short(&self, name: &[u8], name_of: impl Fn(&P::Target) -> &str) -> Option<&P::Target> {
        #[inline(always)]
        fn within<'a, const LEAST: usize, const MOST: usize, P: Pointer>(
            table: &'a Table<P>,
            name: &[u8],
            name_of: impl Fn(&P::Target) -> &str,
        ) -> Option<&'a P::Target> {
            let name = (LEAST..=MOST).contains(&name.len()).then_some(name)?;
            table.find(
                hash_bytes(name),
                #[inline(always)]
                |entry| same_bytes(name, name_of(entry).as_bytes()),
            )
        }
        match name.len() {
            ..4 => within::<2, 3, P>(self, name, name_of),
            4..8 => within::<4, 7, P>(self, name, name_of),
            8..16 => within::<8, 15, P>(self, name, name_of),
            16.. => within::<16, 32, P>(self, name, name_of),
        }
    }

    /// The entry that `matches`, inserted from `make` if there is none. Both run under the lock.
    pub(crate) fn find_or_insert(
        &self,
        hash: u64,
        matches: impl Fn(&P::Target) -> bool,
        make: impl FnOnce() -> P,
    ) -> &P::Target {
        let mut len = lock(&self.len);
        if let Some(entry) = self.find(hash, matches) {
            return entry;
        }
        let slots = match self.slots.get() {
            Some(slots) if *len < slots.len() / 2 => slots,
            _ => self.grow(),
        };
        let entry = make().into_raw();
        place(slots, hash, entry);
        *len += 1;
        // SAFETY: valid until the table drops, by `Pointer`'s contract.
        unsafe { &*entry }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &P::Target> {
        self.current_slots().iter().filter_map(|slot| self.entry_of(slot))
    }

    /// Visits every entry with this hash.
    pub(crate) fn for_each_with(&self, hash: u64, visit: impl Fn(&P::Target)) {
        self.find(hash, |entry| {
            visit(entry);
            false
        });
    }

    #[inline]
    fn entry_of(&self, slot: &Slot<P::Target>) -> Option<&P::Target> {
        // SAFETY: null, or published with `Release` and valid until the table drops.
        unsafe { slot.entry.load(Ordering::Acquire).as_ref() }
    }

    fn current_slots(&self) -> &[Slot<P::Target>] {
        self.slots.get().map_or(&[], |slots| slots)
    }

    #[cold]
    fn grow(&self) -> &[Slot<P::Target>] {
        let old = self.current_slots();
        let empty = |_| Slot { hash: AtomicU64::new(0), entry: AtomicPtr::new(null_mut()) };
        let new: Box<[_]> = (0..FIRST_CAPACITY.max(old.len() * 2)).map(empty).collect();
        for slot in old {
            let entry = slot.entry.load(Ordering::Relaxed);
            if !entry.is_null() {
                place(&new, slot.hash.load(Ordering::Relaxed), entry);
            }
        }
        self.slots.set(new)
    }
}

/// Publishes `entry` in the first free slot of its probe sequence. The caller holds the lock.
fn place<T>(slots: &[Slot<T>], hash: u64, entry: *mut T) {
    let mask = slots.len() - 1;
    let mut position = hash as usize & mask;
    while !slots[position].entry.load(Ordering::Relaxed).is_null() {
        position = (position + 1) & mask;
    }
    slots[position].hash.store(hash, Ordering::Relaxed);
    slots[position].entry.store(entry, Ordering::Release);
}

impl<P: Pointer> Drop for Table<P> {
    fn drop(&mut self) {
        for slot in self.current_slots() {
            let entry = slot.entry.load(Ordering::Relaxed);
            if !entry.is_null() {
                // SAFETY: the newest array holds each entry once, and no reader is left.
                unsafe { P::release(entry) };
            }
        }
    }
}
