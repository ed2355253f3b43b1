//! Where nodes live. All the unsafe code of the uniquer is here.
//!
//! A context cannot name its own lifetime, so it stores nodes as `NodeKind<'static>` and lends them
//! out as `NodeKind<'c>`. That is sound because a stored node points only at memory of its context:
//! [`Summary::of`] refuses a handle from any other, and [`NodeKind::copy_into`] moves slices into
//! the arenas. Nothing is freed before the context drops, and nodes have no destructors, so freeing
//! is a few calls however deep they nest.

use std::any::Any;
use std::hash::{BuildHasher, Hasher};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use bumpalo::Bump;

use super::interner::Interner;
use super::key::Probe;
use super::node::ContextRef;
use super::node::{Node, NodeKind, Summary, foreign};
use crate::core::sync::number_of_this_thread;
use crate::ir::{AffineKind, AttributeKind, TypeKind};
use crate::{Context, Result};

/// Up to this many threads insert without meeting. Each lane has an arena, so a thread's nodes lie
/// together.
const LANES: usize = 16;

#[derive(Default)]
pub(in crate::ir) struct Uniquer {
    hasher: foldhash::fast::RandomState,
    types: Nodes<TypeKind<'static>>,
    attributes: Nodes<AttributeKind<'static>>,
    affine: Nodes<AffineKind<'static>>,
    /// What has a destructor and so cannot live in an arena.
    owned: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
    ids: AtomicU64,
}

/// The `'static` of the nodes stands for the life of the context.
type Nodes<K> = Interner<Node<K>, Bump, LANES>;

/// A [`NodeKind`] that has a table.
///
/// # Safety
///
/// `At<'c>` must be `Self` with `'c` for its lifetime, and covariant in it. `copy_into` must move
/// every slice, and `for_each_child` must visit every handle.
pub(in crate::ir) unsafe trait Stored<'k>: NodeKind<'k> {
    type At<'c>: 'c;

    fn nodes(uniquer: &Uniquer) -> &Nodes<Self::At<'static>>;
}

macro_rules! stored {
    ($($kind:ident in $field:ident),*) => {$(
        // SAFETY: covariance is checked below; both methods match every variant by name.
        unsafe impl<'k> Stored<'k> for $kind<'k> {
            type At<'c> = $kind<'c>;

            #[inline]
            fn nodes(uniquer: &Uniquer) -> &Nodes<$kind<'static>> {
                &uniquer.$field
            }
        }
        const _: for<'c> fn(&'c $kind<'static>) -> $kind<'c> = |kind| *kind;
    )*};
}
stored!(TypeKind in types, AttributeKind in attributes, AffineKind in affine);

/// # Safety
///
/// `A` and `B` must differ only in lifetime, and the node's context must outlive `'c`.
#[inline]
unsafe fn relabel<'c, A, B>(node: &Node<A>) -> &'c Node<B> {
    // SAFETY: the caller's promise.
    unsafe { NonNull::from(node).cast().as_ref() }
}

/// The node of `context` that `key` describes. If there is none yet, `check` runs first, under no
/// lock.
#[inline]
pub(in crate::ir) fn intern<'c, 'k, K: Stored<'k>>(
    context: &'c Context,
    key: impl Probe<K>,
    check: impl FnOnce() -> Result<()>,
) -> Result<&'c Node<K::At<'c>>> {
    let uniquer = context.state::<Uniquer>();
    let mut hasher = uniquer.hasher.build_hasher();
    key.hash_into(&mut hasher);
    let hash = hasher.finish() as u32;
    let node = match K::nodes(uniquer).find(
        hash,
        #[inline]
        |node| key.matches(kind_of(node)),
    ) {
        Some(node) => node,
        None => insert(context, uniquer, hash, key.kind(), check)?,
    };
    // SAFETY: `context` owns the node and is borrowed for `'c`.
    Ok(unsafe { relabel(node) })
}

/// A stored kind, to compare with a key.
#[inline]
fn kind_of<'n, 'k, K: Stored<'k>>(node: &'n Node<K::At<'static>>) -> &'n K {
    // SAFETY: it is only compared, and no handle is copied out of it.
    &unsafe { relabel(node) }.kind
}

#[inline(never)]
fn insert<'u, 'k, K: Stored<'k>>(
    context: &Context,
    uniquer: &'u Uniquer,
    hash: u32,
    kind: K,
    check: impl FnOnce() -> Result<()>,
) -> Result<&'u Node<K::At<'static>>> {
    let summary = Summary::of(context, kind, check)?;
    let make = |bump: &Bump| {
        // SAFETY: what this arena gives out goes only into the node, which leaves here as
        // `'static`.
        let arena = Arena(unsafe { &*std::ptr::from_ref(bump) });
        // SAFETY: the context owns the node, which has no destructor.
        let node = bump.alloc(Node { context: unsafe { ContextRef::new(context) }, summary, kind });
        node.kind.copy_into(&arena);
        // SAFETY: see the top of the module.
        unsafe { relabel(node) }
    };
    Ok(K::nodes(uniquer).insert(number_of_this_thread(), hash, |node| kind == *kind_of(node), make))
}

/// The memory that a new node's slices go into.
pub(in crate::ir) struct Arena<'k>(&'k Bump);

impl<'k> Arena<'k> {
    /// Points `slice` at a copy of itself.
    #[inline]
    pub(in crate::ir) fn keep<T: Copy>(&self, slice: &mut &'k [T]) {
        *slice = self.0.alloc_slice_copy(slice);
    }

    /// Like [`keep`](Self::keep), with a zero after the copy. MLIR's strings have one, and C
    /// programs count on it.
    #[inline]
    pub(in crate::ir) fn keep_terminated(&self, text: &mut &'k [u8]) {
        let (copy, _zero) =
            self.0.alloc_slice_fill_copy(text.len() + 1, 0).split_at_mut(text.len());
        copy.copy_from_slice(text);
        *text = copy;
    }

    /// Points `slices` at copies of them all.
    pub(in crate::ir) fn keep_each<T: Copy>(&self, slices: &mut &'k [&'k [T]]) {
        let copies = self.0.alloc_slice_copy(slices);
        copies.iter_mut().for_each(|slice| self.keep(slice));
        *slices = copies;
    }
}

/// Gives `value` to `context` without interning it. It is dropped with the context.
pub(in crate::ir) fn own<T: Send + Sync + 'static>(context: &Context, value: T) -> &Node<T> {
    // SAFETY: the context owns the node, and `value` cannot see the rest of it while it drops.
    let owner = unsafe { ContextRef::new(context) };
    let node = Arc::new(Node { context: owner, summary: Summary::default(), kind: value });
    // SAFETY: the context keeps a count until it drops.
    let borrowed = unsafe { relabel(&node) };
    context.state::<Uniquer>().owned.lock().unwrap_or_else(PoisonError::into_inner).push(node);
    borrowed
}

/// A number that `context` has not given before.
pub(in crate::ir) fn fresh_id(context: &Context) -> u64 {
    context.state::<Uniquer>().ids.fetch_add(1, Ordering::Relaxed)
}

/// The address of a node, with the id of the context that must be shown to use it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::ir) struct Detached<K> {
    context: u64,
    node: NonNull<Node<K>>,
}

// SAFETY: it stands for a `&Node<K>`.
unsafe impl<K: Sync> Send for Detached<K> {}
// SAFETY: as for `Send`.
unsafe impl<K: Sync> Sync for Detached<K> {}

impl<K: Stored<'static>> Detached<K> {
    pub(in crate::ir) fn new<'c>(node: &'c Node<K::At<'c>>) -> Self {
        Self { context: node.context().id(), node: NonNull::from(node).cast() }
    }

    #[inline]
    pub(in crate::ir) fn get<'c>(
        self,
        context: &'c Context,
        what: &str,
    ) -> Result<&'c Node<K::At<'c>>> {
        if context.id() != self.context {
            return Err(foreign(what));
        }
        // SAFETY: ids are never reused, so this is the context that owns the node, and it is alive.
        Ok(unsafe { self.node.cast().as_ref() })
    }
}
