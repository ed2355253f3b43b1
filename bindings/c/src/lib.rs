//! MLIR's C API over `dialect-registry`. `docs/c-api.md` is its manual.
//!
//! The functions that plugins share (IR, types, attributes, bundles) are in the `ffi` folder of the
//! main crate. Here are those that only an embedder needs. Rust code depends on this package to
//! build the library with dialects and passes of its own: see [`dialect_handle!`] and [`passes`].

#![allow(
    non_snake_case,
    clippy::missing_safety_doc,
    reason = "MLIR's names, and one contract for all"
)]

mod context;
mod diagnostics;
mod dialect_handle;
mod dialects;
mod external_pass;
mod loading;
mod pass_manager;
#[cfg(unix)]
mod resident;
mod symbols;

use std::sync::LazyLock;

use dialect_registry::PassRegistry;

#[doc(hidden)]
pub use {
    context::*, diagnostics::*, dialect_handle::*, dialects::*, external_pass::*, loading::*,
    pass_manager::*, symbols::*,
};

// IR is many small nodes, which the system allocator is slow to hand out and take back.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The passes that pipeline text can name. As in MLIR's C API, there is one set in the process.
pub fn passes() -> &'static PassRegistry {
    static PASSES: LazyLock<PassRegistry> = LazyLock::new(PassRegistry::new);
    &PASSES
}

/// Makes a handle point at a boxed value, which C code owns until it destroys it.
macro_rules! boxed_handle {
    ($handle:ident, $target:ty, $what:literal) => {
        impl Handle for $handle {
            type Target = &'static $target;
            const WHAT: &str = $what;

            unsafe fn optional(self) -> Option<Self::Target> {
                // SAFETY: the C API's contract.
                unsafe { self.ptr.cast::<$target>().as_ref() }
            }
        }

        #[allow(dead_code)]
        impl $handle {
            pub(crate) fn new(target: $target) -> Self {
                $handle { ptr: Box::into_raw(Box::new(target)).cast() }
            }

            unsafe fn get_mut(self) -> Outcome<&'static mut $target> {
                // SAFETY: the C API's contract.
                unsafe { self.ptr.cast::<$target>().as_mut() }.ok_or_else(|| absent($what))
            }

            pub(crate) unsafe fn into_owned(self) -> Option<Box<$target>> {
                // SAFETY: it came from `new`, and C code gives it up.
                (!self.ptr.is_null()).then(|| unsafe { Box::from_raw(self.ptr.cast()) })
            }
        }
    };
}
use boxed_handle;
