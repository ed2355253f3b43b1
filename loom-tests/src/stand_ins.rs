//! What `src/sync/primitives.rs` exports, on top of loom.
//!
//! None adds ordering that the real type lacks. Their bookkeeping uses `std`, which loom cannot
//! see, so the only synchronization that it models is what each comment names.

use std::borrow::Borrow;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

pub(crate) use loom::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize, Ordering};
pub(crate) use loom::sync::{Condvar, Mutex, MutexGuard, RwLock};
use loom::sync::{RwLockReadGuard, RwLockWriteGuard};
pub(crate) use loom::thread_local;

macro_rules! static_mutex {
    ($(#[$doc:meta])* static $name:ident: Mutex<$data:ty> = $value:expr;) => {
        loom::lazy_static! {
            static ref $name: $crate::sync::Mutex<$data> = $crate::sync::Mutex::new($value);
        }
    };
}
pub(crate) use static_mutex;

/// No synchronization at all.
pub(crate) struct Lazy<T>(T);

impl<T: Default> Lazy<T> {
    pub(crate) fn new() -> Self {
        Self(T::default())
    }

    pub(crate) fn get(&self) -> &T {
        &self.0
    }
}

/// One `Release` store and one `Acquire` load. That is weaker than the real one: a load may be stale.
pub(crate) struct ArcSwap<T> {
    current: AtomicUsize,
    values: boxcar::Vec<Arc<T>>,
}

impl<T> ArcSwap<T> {
    pub(crate) fn new(value: Arc<T>) -> Self {
        Self { current: AtomicUsize::new(0), values: boxcar::vec![value] }
    }

    pub(crate) fn load(&self) -> Arc<T> {
        self.load_full()
    }

    pub(crate) fn load_full(&self) -> Arc<T> {
        Arc::clone(&self.values[self.current.load(Ordering::Acquire)])
    }

    pub(crate) fn store(&self, value: Arc<T>) {
        self.current.store(self.values.push(value), Ordering::Release);
    }
}

/// One lock for each key, as if no two keys ever shared a shard.
pub(crate) struct DashMap<K, V, S>(boxcar::Vec<(K, RwLock<Option<V>>)>, PhantomData<S>);

pub(crate) enum Entry<'a, K, V> {
    Occupied(Occupied<'a, K, V>),
    Vacant(Vacant<'a, V>),
}

pub(crate) struct Occupied<'a, K, V>(K, RwLockWriteGuard<'a, Option<V>>);
pub(crate) struct Vacant<'a, V>(RwLockWriteGuard<'a, Option<V>>);
pub(crate) struct Ref<'a, K, G>(&'a K, G);

impl<K: Clone + Eq, V, S> DashMap<K, V, S> {
    pub(crate) fn with_capacity_and_hasher_and_shard_amount(_: usize, _: S, _: usize) -> Self {
        Self(boxcar::Vec::new(), PhantomData)
    }

    /// Loom switches threads only at its own operations, so finding and adding are one step.
    fn cell<Q: ToOwned<Owned: Into<K>> + Eq + ?Sized>(&self, key: &Q) -> &(K, RwLock<Option<V>>)
    where
        K: Borrow<Q>,
    {
        let found = self.0.iter().map(|(_, cell)| cell).find(|(other, _)| other.borrow() == key);
        found.unwrap_or_else(|| &self.0[self.0.push((key.to_owned().into(), RwLock::new(None)))])
    }

    pub(crate) fn entry(&self, key: K) -> Entry<'_, K, V> {
        let guard = self.cell::<K>(&key).1.write().unwrap();
        if guard.is_some() { Entry::Occupied(Occupied(key, guard)) } else { Entry::Vacant(Vacant(guard)) }
    }

    pub(crate) fn insert(&self, key: K, value: V) {
        *self.cell::<K>(&key).1.write().unwrap() = Some(value);
    }

    pub(crate) fn get<Q: ToOwned<Owned: Into<K>> + Eq + ?Sized>(
        &self,
        key: &Q,
    ) -> Option<Ref<'_, K, RwLockReadGuard<'_, Option<V>>>>
    where
        K: Borrow<Q>,
    {
        let (key, lock) = self.cell(key);
        Ref::filled(key, lock.read().unwrap())
    }

    pub(crate) fn get_mut(&self, key: &K) -> Option<Ref<'_, K, RwLockWriteGuard<'_, Option<V>>>> {
        let (key, lock) = self.cell::<K>(key);
        Ref::filled(key, lock.write().unwrap())
    }

    pub(crate) fn remove<Q: ToOwned<Owned: Into<K>> + Eq + ?Sized>(&self, key: &Q) -> Option<(K, V)>
    where
        K: Borrow<Q>,
    {
        let (key, lock) = self.cell(key);
        lock.write().unwrap().take().map(|value| (key.clone(), value))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Ref<'_, K, RwLockReadGuard<'_, Option<V>>>> {
        let cells = (0..).map_while(|position| self.0.get(position));
        cells.filter_map(|(key, lock)| Ref::filled(key, lock.read().unwrap()))
    }
}

impl<K, V> Occupied<'_, K, V> {
    pub(crate) fn get(&self) -> &V {
        self.1.as_ref().unwrap()
    }

    pub(crate) fn get_mut(&mut self) -> &mut V {
        self.1.as_mut().unwrap()
    }

    pub(crate) fn into_key(self) -> K {
        self.0
    }
}

impl<V> Vacant<'_, V> {
    pub(crate) fn insert(mut self, value: V) {
        *self.0 = Some(value);
    }
}

impl<'a, K, V: 'a, G: Deref<Target = Option<V>>> Ref<'a, K, G> {
    fn filled(key: &'a K, guard: G) -> Option<Self> {
        guard.is_some().then_some(Self(key, guard))
    }

    pub(crate) fn key(&self) -> &K {
        self.0
    }

    pub(crate) fn value(&self) -> &V {
        self.1.as_ref().unwrap()
    }
}

impl<K, V, G: Deref<Target = Option<V>>> Deref for Ref<'_, K, G> {
    type Target = V;

    fn deref(&self) -> &V {
        self.1.as_ref().unwrap()
    }
}

impl<K, V, G: DerefMut<Target = Option<V>>> DerefMut for Ref<'_, K, G> {
    fn deref_mut(&mut self) -> &mut V {
        self.1.as_mut().unwrap()
    }
}
