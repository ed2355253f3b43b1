//! The identity of dialects, extensions and models.

use std::any::{Any, TypeId, type_name};
use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Text;
use crate::core::sync::{hash_number, hash_text, hash_type};

/// Says whether two dialects, extensions or models are the same one.
///
/// Rust types and plain functions identify themselves. A closure that captures data cannot be
/// compared, so it equals only its own clones unless you give it a key.
///
/// ```
/// use dialect_registry::Key;
///
/// assert_eq!(Key::from("tiling v2"), Key::from(String::from("tiling v2")));
/// assert_ne!(Key::of::<u8>(), Key::of::<u16>());
/// ```
#[derive(Clone)]
pub struct Key(Identity);

#[derive(Clone)]
enum Identity {
    /// The name is a function because `type_name` cannot run in a constant.
    Type(TypeId, fn() -> &'static str),
    Declared(Text),
    /// One value of the named type.
    Instance(u64, fn() -> &'static str),
    Structural(Arc<Structure>),
}

/// A value that is compared in full, and what messages call it.
struct Structure {
    label: String,
    hash: u64,
    value: Box<dyn Any + Send + Sync>,
    equal: fn(&dyn Any, &dyn Any) -> bool,
}

impl Key {
    /// The identity of the Rust type `T`.
    pub const fn of<T: ?Sized + 'static>() -> Self {
        Self(Identity::Type(TypeId::of::<T>(), type_name::<T>))
    }

    /// The identity of whatever equals `value`. Equal values come with the same `hash`, but their
    /// labels may differ.
    pub(crate) fn structural<T: Any + Eq + Send + Sync>(
        label: String,
        hash: u64,
        value: T,
    ) -> Self {
        let equal = |a: &dyn Any, b: &dyn Any| a.downcast_ref::<T>() == b.downcast_ref::<T>();
        Self(Identity::Structural(Arc::new(Structure {
            label,
            hash,
            value: Box::new(value),
            equal,
        })))
    }

    /// A `T` without data is identified by its type; any other gets a key of its own.
    pub(crate) fn for_value<T: 'static>() -> Self {
        match size_of::<T>() {
            0 => Self::of::<T>(),
            _ => Self(Identity::Instance(unique_number(), type_name::<T>)),
        }
    }

    #[inline]
    pub(super) fn is_declared(&self) -> bool {
        matches!(self.0, Identity::Declared(_))
    }

    pub(super) fn is_instance(&self) -> bool {
        matches!(self.0, Identity::Instance(..))
    }

    #[inline]
    pub(crate) fn hash_value(&self) -> u64 {
        match &self.0 {
            Identity::Type(id, _) => hash_type(*id),
            Identity::Declared(text) => hash_text(text),
            Identity::Structural(structure) => structure.hash,
            Identity::Instance(number, _) => hash_number(*number),
        }
    }
}

/// A number that no other call gives. Threads take them in blocks, so as not to share a counter.
fn unique_number() -> u64 {
    const BLOCK: u64 = 1 << 16;
    static BLOCKS: AtomicU64 = AtomicU64::new(0);
    thread_local!(static NEXT: Cell<u64> = const { Cell::new(0) });
    let number = match NEXT.get() {
        next if next % BLOCK == 0 => BLOCKS.fetch_add(BLOCK, Ordering::Relaxed),
        next => next,
    };
    NEXT.set(number + 1);
    number
}

impl PartialEq for Key {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Identity::Type(a, _), Identity::Type(b, _)) => a == b,
            (Identity::Declared(a), Identity::Declared(b)) => a == b,
            (Identity::Instance(a, _), Identity::Instance(b, _)) => a == b,
            (Identity::Structural(a), Identity::Structural(b)) => {
                Arc::ptr_eq(a, b) || (a.hash == b.hash && (a.equal)(&*a.value, &*b.value))
            }
            _ => false,
        }
    }
}

impl Eq for Key {}

impl std::hash::Hash for Key {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash_value());
    }
}

impl From<&'static str> for Key {
    fn from(text: &'static str) -> Self {
        Self(Identity::Declared(Cow::Borrowed(text)))
    }
}

impl From<String> for Key {
    fn from(text: String) -> Self {
        Self(Identity::Declared(Cow::Owned(text)))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Identity::Type(_, name) | Identity::Instance(_, name) => f.write_str(name()),
            Identity::Declared(text) => f.write_str(text),
            Identity::Structural(structure) => f.write_str(&structure.label),
        }
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{self}`")
    }
}
