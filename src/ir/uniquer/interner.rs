//! The interning protocol. It names nothing but `sync`, so that `loom-tests` can compile it alone.
//!
//! [`Table`](crate::core::sync::Table) is built for a few thousand names and has one writer at a
//! time. This is built for millions of insertions from every thread, whose cost is the cache lines
//! they touch. So a slot is 4 bytes, part of a hash and an index into a list of nodes, and it is
//! the only thing that two writers share.
//!
//! - **A hit** reads the newest generation and writes nothing.
//! - **After a miss** the caller checks its key with no lock held, because that may load a dialect
//!   or run a dialect's hook.
//! - **To insert**, a thread locks its own *lane*, which has its allocator and a run of indices. It
//!   makes the node, stores it in the list, and claims the first empty slot with a `Release`
//!   compare-and-swap. Slots never change again, so threads that race with one key meet at one
//!   slot. The loser finds the winner's node there, and its own is never seen.
//! - **To grow**, a thread locks every lane, in order, and publishes a larger generation. Older
//!   ones stay readable and lack only newer nodes; an insertion always sees the newest.

use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::null_mut;

use crossbeam_utils::CachePadded;

use crate::core::sync::{AtomicPtr, AtomicU32, AtomicU64, Latest, Mutex, Ordering, lock};

const FIRST_NODES: usize = if cfg!(model_checking) { 2 } else { 32 };
const LONGEST_RUN: u64 = 64;

/// A set of `T`s, each made by and kept in one of `LANES` allocators of type `A`.
pub(crate) struct Interner<T: 'static, A, const LANES: usize> {
    generation: Latest<Generation<T>>,
    lanes: [CachePadded<Mutex<Lane<A>>>; LANES],
    /// The indices that lanes have taken.
    taken: CachePadded<AtomicU64>,
    nodes: PhantomData<&'static T>,
}

#[derive(Default)]
struct Lane<A> {
    allocator: A,
    indices: Range<usize>,
}

struct Generation<T> {
    /// Zero, or the high bits of a hash over one more than an index. The length is a power of two,
    /// and the low bits of a hash are where its search starts.
    slots: Box<[AtomicU32]>,
    /// Half as many as the slots. Null where an index is unused.
    nodes: Box<[AtomicPtr<T>]>,
    /// The hash of each node, for growing.
    hashes: Box<[AtomicU32]>,
}

impl<T, A: Default, const LANES: usize> Default for Interner<T, A, LANES> {
    fn default() -> Self {
        let lanes = std::array::from_fn(|_| CachePadded::new(Mutex::new(Lane::default())));
        Self {
            generation: Latest::new(),
            lanes,
            taken: CachePadded::new(AtomicU64::new(0)),
            nodes: PhantomData,
        }
    }
}

impl<T, A, const LANES: usize> Interner<T, A, LANES> {
    /// The node with this hash that `matches`.
    #[inline]
    pub(crate) fn find(&self, hash: u32, matches: impl Fn(&T) -> bool) -> Option<&T> {
        self.generation.get()?.search(hash, hash, matches).ok()
    }

    /// The node that `matches`: the one from `make`, unless another thread is first. Both closures
    /// run under the lock of the lane that `thread` picks.
    #[inline]
    pub(crate) fn insert(
        &self,
        thread: usize,
        hash: u32,
        matches: impl Fn(&T) -> bool,
        make: impl FnOnce(&A) -> &'static T,
    ) -> &T {
        // Growing takes every lane, so the generation seen under this one stays the newest.
        let (mut lane, generation) = loop {
            let mut lane = lock(&self.lanes[thread % LANES]);
            if lane.indices.is_empty() {
                // Runs start short, so that a small context stays small.
                let length = (lane.indices.end as u64 / 32).clamp(1, LONGEST_RUN);
                let start = self.taken.fetch_add(length, Ordering::Relaxed);
                lane.indices = start as usize..(start + length) as usize;
            }
            let index = lane.indices.start;
            match self.generation.get() {
                Some(generation) if index < generation.nodes.len() => break (lane, generation),
                _ => drop(lane),
            }
            self.grow_to_hold(index);
        };
        // Another thread may have inserted it since the caller missed, with no lock held.
        let mut position = match generation.search(hash, hash, &matches) {
            Ok(node) => return node,
            Err(empty) => empty,
        };
        let (node, index) = (make(&lane.allocator), lane.indices.start);
        let slot = generation.list(index, hash, std::ptr::from_ref(node).cast_mut());
        while generation
            .slot(position)
            .compare_exchange(0, slot, Ordering::Release, Ordering::Relaxed)
            .is_err()
        {
            // The slot went to a racing thread, with this key or another. Earlier slots are known
            // not to match, so the search goes on from here.
            match generation.search(hash, position, &matches) {
                Ok(winner) => {
                    // Growing lists whatever is not null, and would bring the loser to light.
                    generation.nodes[index].store(null_mut(), Ordering::Relaxed);
                    return winner;
                }
                Err(empty) => position = empty,
            }
        }
        lane.indices.start += 1;
        node
    }

    #[cold]
    fn grow_to_hold(&self, index: usize) {
        let _no_insertions = self.lanes.each_ref().map(|lane| lock(lane));
        let old = self.generation.get();
        // Another thread may have grown it while this one waited for the lanes.
        if old.is_some_and(|old| index < old.nodes.len()) {
            return;
        }
        let nodes = (index + 1).next_power_of_two().max(FIRST_NODES);
        assert!(nodes <= 1 << 31, "a context holds at most 2^31 types, and as many attributes");
        let zeros = |length| (0..length).map(|_| AtomicU32::new(0)).collect();
        let new = Generation {
            slots: zeros(2 * nodes),
            nodes: (0..nodes).map(|_| AtomicPtr::new(null_mut())).collect(),
            hashes: zeros(nodes),
        };
        for (index, (node, hash)) in
            old.into_iter().flat_map(|old| old.nodes.iter().zip(&old.hashes)).enumerate()
        {
            let (node, hash) = (node.load(Ordering::Relaxed), hash.load(Ordering::Relaxed));
            if !node.is_null()
                && let Err(empty) = new.search(hash, hash, |_| false)
            {
                new.slot(empty).store(new.list(index, hash, node), Ordering::Relaxed);
            }
        }
        self.generation.set(new);
    }
}

impl<T> Generation<T> {
    #[inline]
    fn mask(&self) -> u32 {
        (self.slots.len() - 1) as u32
    }

    #[inline]
    fn slot(&self, position: u32) -> &AtomicU32 {
        &self.slots[(position & self.mask()) as usize]
    }

    /// The node that `matches`, or else the first empty slot, from `position` on.
    #[inline]
    fn search(
        &self,
        hash: u32,
        mut position: u32,
        matches: impl Fn(&T) -> bool,
    ) -> Result<&T, u32> {
        loop {
            let slot = self.slot(position).load(Ordering::Acquire);
            let index = (slot & self.mask()).checked_sub(1).ok_or(position)?;
            // The high bits of the hashes agree, so the node is worth a cache miss.
            if slot ^ hash <= self.mask() {
                // SAFETY: a `&'static T` was listed here before the slot was set, and stays.
                let node = unsafe { &*self.nodes[index as usize].load(Ordering::Relaxed) };
                if matches(node) {
                    return Ok(node);
                }
            }
            position = position.wrapping_add(1);
        }
    }

    /// Puts `node` in the list, and gives the value of a slot that refers to it.
    #[inline]
    fn list(&self, index: usize, hash: u32, node: *mut T) -> u32 {
        self.nodes[index].store(node, Ordering::Relaxed);
        self.hashes[index].store(hash, Ordering::Relaxed);
        hash & !self.mask() | (index as u32 + 1)
    }
}
