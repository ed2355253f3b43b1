//! The one-word [`Context`], and the pointer back to it from the things it owns.
//!
//! With the back pointer a name, type or attribute is one word and still finds its context. What
//! the word points to never moves, so a layer above may keep a copy of it that it never drops.

use std::mem::MaybeUninit;
use std::ptr::NonNull;

use super::Shared;
use crate::core::store::Owner;

/// The dialects that a compiler has loaded, and the names, types and attributes it has interned.
///
/// Every method takes `&self` and is safe from any thread at any time. A dialect loads when it is
/// first needed, together with its dependencies and extensions.
///
/// ```
/// use dialect_registry::{Context, DialectRegistry};
///
/// let registry = DialectRegistry::new();
/// registry.insert_dynamic("toy", |toy| {
///     toy.operation("toy.add");
///     Ok(())
/// })?;
/// let context = Context::with_registry(&registry)?;
/// assert!(context.loaded_by_name("toy").is_none());
/// std::thread::scope(|scope| {
///     for _ in 0..4 {
///         scope.spawn(|| assert_eq!(context.is_registered_operation("toy.add"), Ok(true)));
///     }
/// });
/// assert!(context.loaded_by_name("toy").is_some());
/// # Ok::<(), dialect_registry::Error>(())
/// ```
///
/// # Lifetimes
///
/// Handles, and the models and text that they lend, borrow the context. This compiles:
///
/// ```
/// # use dialect_registry::*;
/// # struct Cost; interface!(Cost);
/// let context = Context::new();
/// let name = context.operation_name("builtin.module");
/// let (dialect, text) = (context.load::<Builtin>().unwrap(), name.as_str());
/// let (model, models) = (name.interface::<Cost>().unwrap(), name.models().unwrap());
/// let _ = (name, dialect, text, model, models);
/// drop(context);
/// ```
///
/// None of these does:
///
/// ```compile_fail,E0505
/// # use dialect_registry::*;
/// # struct Cost; interface!(Cost);
/// let context = Context::new();
/// let name = context.operation_name("builtin.module");
/// drop(context);
/// drop(name);
/// ```
///
/// ```compile_fail,E0505
/// # use dialect_registry::*;
/// # struct Cost; interface!(Cost);
/// let context = Context::new();
/// let dialect = context.load::<Builtin>().unwrap();
/// drop(context);
/// drop(dialect);
/// ```
///
/// ```compile_fail,E0505
/// # use dialect_registry::*;
/// # struct Cost; interface!(Cost);
/// let context = Context::new();
/// let text = context.operation_name("builtin.module").as_str();
/// drop(context);
/// drop(text);
/// ```
///
/// ```compile_fail,E0505
/// # use dialect_registry::*;
/// # struct Cost; interface!(Cost);
/// let context = Context::new();
/// let model = context.operation_name("builtin.module").interface::<Cost>().unwrap();
/// drop(context);
/// drop(model);
/// ```
///
/// ```compile_fail,E0505
/// # use dialect_registry::*;
/// # struct Cost; interface!(Cost);
/// let context = Context::new();
/// let models = context.load::<Builtin>().unwrap().models().unwrap();
/// drop(context);
/// drop(models);
/// ```
///
/// A fork shares models with its parent, but what it lends still ends with the fork:
///
/// ```compile_fail,E0716
/// # use dialect_registry::*;
/// let parent = Context::new();
/// let models = parent.fork().operation_name("builtin.module").models().unwrap();
/// drop(models);
/// ```
#[repr(transparent)]
pub struct Context(NonNull<Shared>);

// SAFETY: a `Context` is a `Box<Shared>` that others may point into, and the bound is checked
// below.
unsafe impl Send for Context {}
// SAFETY: as for `Send`.
unsafe impl Sync for Context {}
const _: fn(&Shared) -> &(dyn Send + Sync) = |shared| shared;

/// A panic leaves a context whole: a failed load publishes nothing.
impl std::panic::UnwindSafe for Context {}
impl std::panic::RefUnwindSafe for Context {}

impl Context {
    /// `make` gets the address that the context will have.
    #[inline]
    pub(super) fn own(make: impl FnOnce(Owner) -> Shared) -> Self {
        let place =
            NonNull::from(Box::leak(Box::new(MaybeUninit::<Shared>::uninit()))).cast::<Shared>();
        // SAFETY: just allocated for a `Shared`.
        unsafe { place.write(make(Owner(place.cast()))) };
        Self(place)
    }

    /// The context that has the cell or the name in which `owner` is.
    #[inline]
    pub(super) fn from_owner(owner: &Owner) -> &Self {
        // SAFETY: both are transparent over the address of the `Shared`, which outlives its cells
        // and names.
        unsafe { &*std::ptr::from_ref(owner).cast::<Self>() }
    }

    #[inline]
    pub(super) fn shared(&self) -> &Shared {
        // SAFETY: the allocation lives until the owning `Context` drops.
        unsafe { self.0.as_ref() }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: it came from `Box::leak`, and only the owning `Context` is ever dropped.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}
