//! Interning of types, attributes and affine expressions.
//!
//! A handle is one word: the address of a [`Node`] in its context. `interner` has the protocol,
//! `storage` the memory and `node` the checks that every new node passes.

mod interner;
mod key;
mod node;
mod storage;

pub(super) use key::{Field, Probe, Variant, key};
pub(super) use node::{
    Child, HAS_DIM, HAS_REFERENCE, HEAVY, MAY_ALIAS, NODE_WEIGHT, Node, NodeKind,
};
pub(super) use storage::{Arena, Detached, fresh_id, intern, own};

use crate::Context;

/// How deeply types, attributes, locations and affine expressions may nest in one another. The
/// constructors refuse more. An affine sum is one level however many terms follow its first, and so
/// are call sites directly inside one another: walk those in a loop, and no walk can overflow the
/// stack.
pub const MAX_NESTING: usize = 512;

/// [`intern`] for a kind that cannot be refused: its children are known to be shallow and of
/// `context`.
#[inline]
pub(super) fn intern_leaf<'c, 'k, K: storage::Stored<'k>>(
    context: &'c Context,
    key: impl Probe<K>,
) -> &'c Node<K::At<'c>> {
    intern(context, key, || Ok(())).expect("the children are shallow and of this context")
}

/// Returns an error with the formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Error::new(format_args!($($message)+)));
        }
    };
}
pub(super) use ensure;

/// What all handles have in common. `$print` is the method of `Printer` that prints one.
macro_rules! handle {
    ($handle:ident, $kind:ident, $owned:ident, $print:ident, $what:literal) => {
        handle!($handle, $kind, $print, $what);

        #[doc = concat!("A [`", stringify!($handle), "`] without the lifetime, to keep in a dialect's")]
        /// [state](crate::Context::state) or anywhere else. It does not keep its context alive, and
        /// is of use only to someone who shows that context.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $owned($crate::ir::uniquer::Detached<$kind<'static>>);

        impl $owned {
            /// The handle, or an error if it belongs to another context, living or dropped.
            #[inline]
            pub fn get(self, context: &$crate::Context) -> $crate::Result<$handle<'_>> {
                self.0.get(context, $what).map($handle)
            }
        }

        impl From<$handle<'_>> for $owned {
            fn from(handle: $handle<'_>) -> Self {
                Self($crate::ir::uniquer::Detached::new(handle.0))
            }
        }
    };
    ($handle:ident, $kind:ident, $print:ident, $what:literal) => {
        impl<'c> $handle<'c> {
            #[doc = concat!("What this ", $what, " is made of.")]
            #[inline]
            pub fn kind(self) -> $kind<'c> {
                self.0.kind
            }

            #[doc = concat!("The context that owns this ", $what, ".")]
            #[inline]
            pub fn context(self) -> &'c $crate::Context {
                self.0.context()
            }

            #[doc = concat!("An error unless `context` owns this ", $what, ".")]
            #[inline]
            pub fn check_context(self, context: &$crate::Context) -> $crate::Result<()> {
                self.0.check_context(context, $what)
            }

            /// The levels of nesting, from 1 to [`MAX_NESTING`](crate::MAX_NESTING).
            #[inline]
            pub fn depth(self) -> usize {
                self.0.depth()
            }
        }

        impl PartialEq for $handle<'_> {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self.0, other.0)
            }
        }

        impl Eq for $handle<'_> {}

        impl std::hash::Hash for $handle<'_> {
            #[inline]
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                state.write_usize(self.0.address());
            }
        }

        impl std::fmt::Display for $handle<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                $crate::ir::Printer::display(f, |printer| printer.$print(*self))
            }
        }

        impl std::fmt::Debug for $handle<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    };
}
pub(super) use handle;
