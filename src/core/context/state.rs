//! Values that a context keeps for dialects and for the layers above it.

use std::any::{Any, TypeId};

use super::{Context, LoadedDialect};
use crate::core::error::Result;
use crate::core::sync::hash_type;

pub(super) struct StateEntry {
    /// The type of `value`. Comparing this saves the uniquer a virtual call on every hit.
    type_id: TypeId,
    /// The address of the owning dialect's definition, or [`CONTEXT`] or [`INHERITED`].
    owner: usize,
    value: Value,
    /// Makes a fork's copy, if forks inherit the value.
    copy: Option<fn(&Value) -> Value>,
}

type Value = Box<dyn Any + Send + Sync>;

/// In place of a dialect's address, for a value of the context itself.
const CONTEXT: usize = 0;
/// The same, for one that forks inherit.
const INHERITED: usize = 1 << 4;

impl StateEntry {
    fn hash(&self) -> u64 {
        hash(self.type_id, self.owner)
    }
}

impl Context {
    /// The context's one `T`, made on first use. It drops with the context, and forks start without
    /// it.
    ///
    /// Threads that race may each make a value; all get the one that is kept.
    #[inline]
    pub fn state<T: Default + Send + Sync + 'static>(&self) -> &T {
        #[cold]
        fn make<T: Default + Send + Sync + 'static>(context: &Context) -> &T {
            context.keep_state(CONTEXT, T::default(), None)
        }
        self.find_state(CONTEXT).unwrap_or_else(|| make(self))
    }

    /// Like [`state`](Self::state), but a fork starts with a clone of the value.
    ///
    /// ```
    /// use std::sync::{Arc, OnceLock};
    /// use dialect_registry::Context;
    ///
    /// let context = Context::new();
    /// context.inherited_state::<Arc<OnceLock<u32>>>().get_or_init(|| 7);
    /// assert_eq!(context.fork().inherited_state::<Arc<OnceLock<u32>>>().get(), Some(&7));
    /// ```
    pub fn inherited_state<T: Clone + Default + Send + Sync + 'static>(&self) -> &T {
        let copy = |value: &Value| {
            Box::new(value.downcast_ref::<T>().expect("kept as a `T`").clone()) as Value
        };
        self.find_state(INHERITED)
            .unwrap_or_else(|| self.keep_state(INHERITED, T::default(), Some(copy)))
    }

    pub(super) fn inherit_state(&self, parent: &Self) {
        for entry in parent.shared().states.iter() {
            if let Some(copy) = entry.copy {
                let entry = StateEntry { value: copy(&entry.value), ..*entry };
                self.shared().states.insert(Box::new(entry), StateEntry::hash, |_| false);
            }
        }
    }

    #[inline]
    fn find_state<T: 'static>(&self, owner: usize) -> Option<&T> {
        let id = TypeId::of::<T>();
        let entry = self
            .shared()
            .states
            .find(hash(id, owner), |entry| entry.type_id == id && entry.owner == owner)?;
        // SAFETY: `keep_state` sets `type_id` to the type of `value`, and it is `T`'s.
        Some(unsafe { &*std::ptr::from_ref(&*entry.value).cast::<T>() })
    }

    fn keep_state<T: Send + Sync + 'static>(
        &self,
        owner: usize,
        value: T,
        copy: Option<fn(&Value) -> Value>,
    ) -> &T {
        let type_id = TypeId::of::<T>();
        let ours = StateEntry { type_id, owner, value: Box::new(value), copy };
        let matches = |entry: &StateEntry| entry.type_id == type_id && entry.owner == owner;
        let kept = self.shared().states.insert(Box::new(ours), StateEntry::hash, matches);
        kept.value.downcast_ref().expect("matched by type")
    }
}

impl<'c, D> LoadedDialect<'c, D> {
    /// This dialect's one `T` in this context, from `make` on first use. Forks start without it.
    ///
    /// `make` runs under no lock and may use the context. Threads that race may each run it; all
    /// get the one value that is kept.
    ///
    /// ```
    /// use std::sync::atomic::{AtomicU32, Ordering};
    /// use dialect_registry::{Builtin, Context};
    ///
    /// let context = Context::new();
    /// let counter = || context.load::<Builtin>()?.state(|_| Ok(AtomicU32::new(0)));
    /// counter()?.fetch_add(1, Ordering::Relaxed);
    /// assert_eq!(counter()?.load(Ordering::Relaxed), 1);
    /// # Ok::<(), dialect_registry::Error>(())
    /// ```
    #[inline]
    pub fn state<T: Send + Sync + 'static>(
        self,
        make: impl FnOnce(&'c Context) -> Result<T>,
    ) -> Result<&'c T> {
        let (context, owner) = (self.context(), std::ptr::from_ref(self.definition()).addr());
        match context.find_state(owner) {
            Some(state) => Ok(state),
            None => Ok(context.keep_state(owner, make(context)?, None)),
        }
    }
}

#[inline]
fn hash(type_id: TypeId, owner: usize) -> u64 {
    // The low bits of an address are zeros.
    hash_type(type_id) ^ (owner as u64 >> 4)
}
