//! An insert-only hash table whose readers write nothing, and whose writers lock only to grow it.
//!
//! It is open addressing with linear probing, at most half full. A slot changes once, by a
//! compare-and-swap, from empty to an entry or to *sealed*. Two writers of one key probe the same
//! slots, so the loser of a slot meets the winner's entry there.
//!
//! To grow, a writer takes the mutex, seals every empty slot, copies the entries to a larger array
//! and publishes that. A writer that meets a seal waits for the mutex and starts again. A reader
//! takes a seal for an empty slot: whatever is only in the new array came after its lookup began.
//! Old arrays live until the table drops.

use std::marker::PhantomData;
use std::ptr::{null_mut, without_provenance_mut};
use std::sync::Arc;

use super::{AtomicPtr, AtomicUsize, Latest, Mutex, MutexGuard, Ordering, lock};

/// The address in a sealed slot.
const SEALED: usize = 1;
/// The bits of [`Table::shortcut`] that alignment leaves free.
const LEVEL_BITS: usize = 15;

/// A pointer that a table can hold in one word.
///
/// # Safety
///
/// `into_raw` must give a pointer that is valid for shared reads until it is passed to `release`.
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

// SAFETY: it is valid for ever.
unsafe impl<T> Pointer for &'static T {
    type Target = T;

    fn into_raw(self) -> *mut T {
        std::ptr::from_ref(self).cast_mut()
    }

    unsafe fn release(_: *mut T) {}
}

pub(crate) struct Table<P: Pointer> {
    /// The newest array's slots, with its level in the low bits, so that a hit needs one load for
    /// both.
    shortcut: AtomicPtr<Group<P::Target>>,
    array: Latest<Array<P::Target>>,
    growing: Mutex<()>,
    /// Entries are shared between threads and dropped by any of them, as in an `Arc`.
    owns: PhantomData<Arc<P>>,
}

struct Array<T> {
    groups: Vec<Group<T>>,
    level: usize,
    /// The entries, and the insertions under way.
    reserved: AtomicUsize,
}

#[repr(C, align(16))]
struct Group<T>([AtomicPtr<T>; 4]);

/// Arrays grow fourfold, which keeps probes short and levels within [`LEVEL_BITS`].
#[inline]
fn capacity(level: usize) -> usize {
    8 << (2 * level)
}

impl<P: Pointer> Default for Table<P> {
    fn default() -> Self {
        Self {
            shortcut: AtomicPtr::new(null_mut()),
            array: Latest::new(),
            growing: Mutex::new(()),
            owns: PhantomData,
        }
    }
}

impl<P: Pointer> Table<P> {
    /// The entry that `matches`, among those near `hash`.
    #[inline(always)]
    pub(crate) fn find(
        &self,
        hash: u64,
        matches: impl Fn(&P::Target) -> bool,
    ) -> Option<&P::Target> {
        let shortcut = self.shortcut.load(Ordering::Acquire);
        if shortcut.is_null() {
            return None;
        }
        let slots =
            shortcut.map_addr(|address| address & !LEVEL_BITS).cast::<AtomicPtr<P::Target>>();
        let (mut position, mask) = (hash as usize, capacity(shortcut.addr() & LEVEL_BITS) - 1);
        loop {
            // SAFETY: the array has `mask + 1` slots with no padding, and lives as long as the
            // table.
            let entry =
                self.entry(unsafe { &*slots.add(position & mask) }.load(Ordering::Acquire))?;
            if matches(entry) {
                return Some(entry);
            }
            position = position.wrapping_add(1);
        }
    }

    /// Adds `entry`, unless one that `matches` is there. Gives whichever the table then has.
    pub(crate) fn insert(
        &self,
        entry: P,
        hash_of: impl Fn(&P::Target) -> u64,
        matches: impl Fn(&P::Target) -> bool,
    ) -> &P::Target {
        self.insert_noting_growth(entry, hash_of, matches, || ())
    }

    /// Like [`insert`](Self::insert). What `note` gives lives for as long as the call needs the
    /// mutex.
    pub(crate) fn insert_noting_growth<Note>(
        &self,
        entry: P,
        hash_of: impl Fn(&P::Target) -> u64,
        matches: impl Fn(&P::Target) -> bool,
        note: impl Fn() -> Note,
    ) -> &P::Target {
        let raw = entry.into_raw();
        loop {
            let array = self.array.get();
            // SAFETY: `raw` is from `into_raw`, and is not used again once it is taken.
            if let Some(entry) = unsafe { self.put(array, raw, &hash_of, &matches) } {
                return entry;
            }
            // Before the lock, since the allocator may take longer than all the rest.
            let larger = Array::after(array);
            let _note = note();
            self.grow(lock(&self.growing), array, larger, &hash_of);
        }
    }

    /// Like [`insert`](Self::insert), but gives up rather than wait for a thread that is growing
    /// the table.
    pub(crate) fn offer(
        &self,
        entry: P,
        hash_of: impl Fn(&P::Target) -> u64,
        matches: impl Fn(&P::Target) -> bool,
    ) where
        P: Copy,
    {
        loop {
            let array = self.array.get();
            // SAFETY: it is from `into_raw`.
            if unsafe { self.put(array, entry.into_raw(), &hash_of, &matches) }.is_some() {
                return;
            }
            let Ok(alone) = self.growing.try_lock() else { return };
            self.grow(alone, array, Array::after(array), &hash_of);
        }
    }

    /// Takes `raw` and gives the entry that the table then has, unless `array` is full or sealed.
    ///
    /// # Safety
    ///
    /// `raw` must come from `into_raw`, and must not be used again if it is taken.
    #[inline]
    unsafe fn put(
        &self,
        array: Option<&Array<P::Target>>,
        raw: *mut P::Target,
        hash_of: impl Fn(&P::Target) -> u64,
        matches: impl Fn(&P::Target) -> bool,
    ) -> Option<&P::Target> {
        const { assert!(size_of::<P::Target>() > 0, "its address could look like a seal") };
        // SAFETY: valid until it is released, below or when the table drops.
        let ours = unsafe { &*raw };
        for slot in array.filter(|array| array.reserve())?.probe(hash_of(ours)) {
            let Err(taken) =
                slot.compare_exchange(null_mut(), raw, Ordering::Release, Ordering::Acquire)
            else {
                return Some(ours);
            };
            let theirs = self.entry(taken)?;
            if matches(theirs) {
                // SAFETY: it was never published.
                unsafe { P::release(raw) };
                return Some(theirs);
            }
        }
        None
    }

    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        capacity(self.shortcut.load(Ordering::Relaxed).addr() & LEVEL_BITS)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &P::Target> {
        let slots = self.array.get().into_iter().flat_map(Array::slots);
        slots.filter_map(|slot| self.entry(slot.load(Ordering::Acquire)))
    }

    #[inline]
    fn entry(&self, raw: *mut P::Target) -> Option<&P::Target> {
        // SAFETY: it was read from a slot with `Acquire`, and an entry is valid until the table
        // drops.
        (raw.addr() > SEALED).then(|| unsafe { &*raw })
    }

    /// Replaces `full`, unless another thread has.
    #[cold]
    fn grow(
        &self,
        _alone: MutexGuard<'_, ()>,
        full: Option<&Array<P::Target>>,
        new: Array<P::Target>,
        hash_of: impl Fn(&P::Target) -> u64,
    ) {
        if self.array.get().map(std::ptr::from_ref) != full.map(std::ptr::from_ref) {
            return;
        }
        let mut count = 0;
        for slot in full.into_iter().flat_map(Array::slots) {
            let seal = without_provenance_mut(SEALED);
            let Err(raw) =
                slot.compare_exchange(null_mut(), seal, Ordering::Acquire, Ordering::Acquire)
            else {
                continue;
            };
            let hash = hash_of(self.entry(raw).expect("an array is sealed once"));
            let free = new.probe(hash).find(|slot| slot.load(Ordering::Relaxed).is_null());
            free.expect("it is mostly empty").store(raw, Ordering::Relaxed);
            count += 1;
        }
        new.reserved.store(count, Ordering::Relaxed);
        // Readers first, so that they cannot miss what a writer goes on to put in the new array.
        let shortcut = new.groups.as_ptr().cast_mut().map_addr(|address| address | new.level);
        self.shortcut.store(shortcut, Ordering::Release);
        self.array.set(new);
    }
}

impl<T> Array<T> {
    /// An empty array of the next size.
    fn after(full: Option<&Self>) -> Self {
        let level = full.map_or(0, |full| full.level + 1);
        const { assert!(size_of::<Group<T>>() == 4 * size_of::<AtomicPtr<T>>()) };
        assert!(level <= LEVEL_BITS, "a table holds at most 2^32 entries");
        let empty = |_| Group(std::array::from_fn(|_| AtomicPtr::new(null_mut())));
        Self {
            groups: (0..capacity(level) / 4).map(empty).collect(),
            level,
            reserved: AtomicUsize::new(0),
        }
    }

    /// Whether there is room for one more.
    fn reserve(&self) -> bool {
        self.reserved.fetch_add(1, Ordering::Relaxed) < capacity(self.level) / 2
    }

    fn slots(&self) -> impl Iterator<Item = &AtomicPtr<T>> {
        self.groups.iter().flat_map(|group| &group.0)
    }

    fn probe(&self, hash: u64) -> impl Iterator<Item = &AtomicPtr<T>> {
        let mask = capacity(self.level) - 1;
        (hash as usize & mask..)
            .map(move |position| &self.groups[(position & mask) / 4].0[position % 4])
    }
}

impl<P: Pointer> Drop for Table<P> {
    fn drop(&mut self) {
        for slot in self.array.get().into_iter().flat_map(Array::slots) {
            let raw = slot.load(Ordering::Relaxed);
            if !raw.is_null() {
                // SAFETY: the newest array has no seals and holds each entry once, and no reader is
                // left.
                unsafe { P::release(raw) };
            }
        }
    }
}
