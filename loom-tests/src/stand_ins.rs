//! What `src/core/sync/primitives.rs` exports, on top of loom.
//!
//! None adds ordering that the real type lacks. Their bookkeeping uses `std`, which loom cannot
//! see, so the only synchronization that it models is what each comment names.

use std::borrow::Borrow;
use std::marker::PhantomData;
use std::sync::Arc;

pub(crate) use loom::sync::atomic::{
    AtomicBool, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize, Ordering,
};
pub(crate) use loom::sync::{Condvar, Mutex, MutexGuard, RwLock};
use loom::sync::{RwLockReadGuard, RwLockWriteGuard};
pub(crate) use loom::{lazy_static, thread_local};

/// Two are enough for commits to pass each other.
pub(crate) const LANES: usize = 2;

pub(crate) fn number_of_this_thread() -> usize {
    0
}

/// Spinning only saves time.
pub(crate) fn spin_until(_: impl Fn() -> bool) -> bool {
    false
}

/// One `Release` store and one `Acquire` load, and a lock among those who would fill it.
pub(crate) struct OnceLock<T> {
    is_set: AtomicBool,
    filling: Mutex<()>,
    value: std::sync::OnceLock<T>,
}

impl<T> OnceLock<T> {
    pub(crate) fn new() -> Self {
        Self {
            is_set: AtomicBool::new(false),
            filling: Mutex::new(()),
            value: std::sync::OnceLock::new(),
        }
    }

    pub(crate) fn get(&self) -> Option<&T> {
        self.is_set.load(Ordering::Acquire).then(|| self.value.get().unwrap())
    }

    pub(crate) fn set(&self, value: T) -> Result<(), T> {
        let mut value = Some(value);
        self.get_or_init(|| value.take().unwrap());
        value.map_or(Ok(()), Err)
    }

    pub(crate) fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        self.get().unwrap_or_else(|| {
            let _alone = self.filling.lock().unwrap();
            if self.value.get().is_none() {
                let value = make();
                self.value.get_or_init(|| value);
                self.is_set.store(true, Ordering::Release);
            }
            self.value.get().unwrap()
        })
    }
}

impl<T> From<T> for OnceLock<T> {
    fn from(value: T) -> Self {
        Self { is_set: AtomicBool::new(true), filling: Mutex::new(()), value: value.into() }
    }
}

/// Makes loom try both orders of any two accesses, and orders nothing.
///
/// Loom remembers only the last access to an atomic. So a writer that loads before it stores hides
/// another thread's earlier load, and the schedule in which that load comes later is never tried.
struct Conflict(AtomicUsize);

impl Conflict {
    fn new() -> Self {
        Self(AtomicUsize::new(0))
    }

    fn access(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}

/// One `Release` store and one `Acquire` load. That is weaker than the real one: a load may be
/// stale.
pub(crate) struct ArcSwap<T> {
    current: AtomicUsize,
    conflict: Conflict,
    values: boxcar::Vec<Arc<T>>,
}

impl<T> ArcSwap<T> {
    pub(crate) fn new(value: Arc<T>) -> Self {
        Self {
            current: AtomicUsize::new(0),
            conflict: Conflict::new(),
            values: boxcar::vec![value],
        }
    }

    pub(crate) fn load_full(&self) -> Arc<T> {
        self.conflict.access();
        Arc::clone(&self.values[self.current.load(Ordering::Acquire)])
    }

    pub(crate) fn store(&self, value: Arc<T>) {
        self.conflict.access();
        self.current.store(self.values.push(value), Ordering::Release);
    }
}

/// One lock for each key, as if no two keys ever shared a shard.
pub(crate) struct DashMap<K, V, S> {
    cells: boxcar::Vec<(K, Slot<K, V>)>,
    /// For the race between adding a cell and not finding it.
    conflict: Conflict,
    hasher: PhantomData<S>,
}

type Slot<K, V> = RwLock<Option<(K, V)>>;

pub(crate) enum Entry<'a, K, V> {
    Occupied(Place<'a, K, V>),
    Vacant(Place<'a, K, V>),
}

pub(crate) struct Place<'a, K, V>(K, RwLockWriteGuard<'a, Option<(K, V)>>);
pub(crate) struct Ref<'a, K, V>(RwLockReadGuard<'a, Option<(K, V)>>);

impl<K: Clone + Eq, V, S> DashMap<K, V, S> {
    pub(crate) fn with_capacity_and_hasher_and_shard_amount(_: usize, _: S, _: usize) -> Self {
        Self { cells: boxcar::Vec::new(), conflict: Conflict::new(), hasher: PhantomData }
    }

    fn find<Q: Eq + ?Sized>(&self, key: &Q) -> Option<&Slot<K, V>>
    where
        K: Borrow<Q>,
    {
        self.conflict.access();
        self.cells
            .iter()
            .map(|(_, cell)| cell)
            .find(|(other, _)| other.borrow() == key)
            .map(|(_, lock)| lock)
    }

    /// Loom switches threads only at its own operations, so not finding a cell and adding it are
    /// one step.
    pub(crate) fn entry(&self, key: K) -> Entry<'_, K, V> {
        let add = || &self.cells[self.cells.push((key.clone(), RwLock::new(None)))].1;
        let guard = self.find::<K>(&key).unwrap_or_else(add).write().unwrap();
        if guard.is_some() {
            Entry::Occupied(Place(key, guard))
        } else {
            Entry::Vacant(Place(key, guard))
        }
    }

    pub(crate) fn insert(&self, key: K, value: V) {
        let (Entry::Occupied(place) | Entry::Vacant(place)) = self.entry(key);
        place.insert(value);
    }

    pub(crate) fn get<Q: Eq + ?Sized>(&self, key: &Q) -> Option<Ref<'_, K, V>>
    where
        K: Borrow<Q>,
    {
        self.find(key).and_then(Ref::filled)
    }

    pub(crate) fn remove<Q: Eq + ?Sized>(&self, key: &Q) -> Option<(K, V)>
    where
        K: Borrow<Q>,
    {
        self.find(key)?.write().unwrap().take()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Ref<'_, K, V>> {
        self.conflict.access();
        (0..)
            .map_while(|position| self.cells.get(position))
            .filter_map(|(_, lock)| Ref::filled(lock))
    }
}

impl<K, V> Place<'_, K, V> {
    pub(crate) fn key(&self) -> &K {
        &self.1.as_ref().unwrap().0
    }

    pub(crate) fn get(&self) -> &V {
        &self.1.as_ref().unwrap().1
    }

    pub(crate) fn into_key(self) -> K {
        self.0
    }

    pub(crate) fn insert(mut self, value: V) {
        *self.1 = Some((self.0, value));
    }
}

impl<'a, K, V> Ref<'a, K, V> {
    fn filled(lock: &'a RwLock<Option<(K, V)>>) -> Option<Self> {
        Some(lock.read().unwrap()).filter(|guard| guard.is_some()).map(Self)
    }

    pub(crate) fn key(&self) -> &K {
        &self.0.as_ref().unwrap().0
    }

    pub(crate) fn value(&self) -> &V {
        &self.0.as_ref().unwrap().1
    }
}
