//! Where the IR behind a handle lives.
//!
//! IR that C code owns is in the process-wide store (`ir::operation::shared`), and each thread edits
//! it through a view of its own. The exception is a callback on a module that Rust owns, as when a
//! plugin serves a Rust host. Its handles are marked as *scoped*: they name nodes of the module that
//! the calling thread's scope holds, and are good until the callback returns.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::LazyLock;

use crate::ffi::{Outcome, misuse};
use crate::{Context, Module};

/// The context of a view that works on blocks and regions alone, which belong to none.
static NO_CONTEXT: LazyLock<Context> = LazyLock::new(Context::new);

/// The view through which all threads read. Its operations must be asked for their context by
/// [name](crate::Name::context).
// SAFETY: it changes nothing, and C code promises not to change what it is reading.
static READER: LazyLock<Module<'static>> = LazyLock::new(|| unsafe { Module::shared(&NO_CONTEXT) });

thread_local! {
    /// Empty while the view is at work, so that a callback which comes back in gets another.
    static IDLE_VIEW: Cell<Option<Box<View>>> = const { Cell::new(None) };
    static SCOPE: Cell<Option<Scope>> = const { Cell::new(None) };
}

#[derive(Clone, Copy)]
struct Scope {
    module: NonNull<Module<'static>>,
    is_editable: bool,
}

struct View(Module<'static>);

impl Drop for View {
    fn drop(&mut self) {
        self.0.return_free_slots();
    }
}

/// Which module the nodes of a handle are in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    /// The process-wide store.
    Store,
    /// The module of the callback that this thread is in.
    Scope,
}

impl Home {
    /// Where new IR goes: into the module that a callback may edit, if there is one.
    #[inline]
    pub fn of_new() -> Self {
        if SCOPE.get().is_some_and(|scope| scope.is_editable) { Home::Scope } else { Home::Store }
    }

    /// The module, for following links.
    #[inline]
    pub unsafe fn read(self) -> Option<&'static Module<'static>> {
        match self {
            Home::Store => Some(&READER),
            // SAFETY: the C API's contract.
            Home::Scope => unsafe { scoped_module() },
        }
    }

    /// The module, for work on IR of `context`, which outlives the result.
    #[inline]
    pub unsafe fn edit(self, context: Option<&Context>) -> Outcome<Editor> {
        if self == Home::Scope {
            let scope = SCOPE.get().filter(|scope| scope.is_editable);
            let scope = scope.ok_or_else(|| misuse("a verifier or folder must not change the IR that it is shown"))?;
            return Ok(Editor { module: scope.module, view: None });
        }
        // The view is gone once the thread has begun to end.
        let idle = IDLE_VIEW.try_with(Cell::take).ok().flatten();
        let mut view = NonNull::from(Box::leak(idle.unwrap_or_else(new_view)));
        // SAFETY: the editor owns the view, and is the last to use the context through it.
        let module = unsafe {
            let module = &mut view.as_mut().0;
            module.aim(&*std::ptr::from_ref(context.unwrap_or_else(|| &NO_CONTEXT)));
            NonNull::from(module)
        };
        Ok(Editor { module, view: Some(view) })
    }
}

#[cold]
unsafe fn scoped_module() -> Option<&'static Module<'static>> {
    // SAFETY: a scope lasts no longer than the borrow that it was made from.
    SCOPE.get().map(|scope| unsafe { scope.module.as_ref() })
}

#[cold]
fn new_view() -> Box<View> {
    // SAFETY: C code promises that no thread changes IR which another is using.
    Box::new(View(unsafe { Module::shared(&NO_CONTEXT) }))
}

/// A module for the length of one call.
pub struct Editor {
    module: NonNull<Module<'static>>,
    /// The box that holds it, if it is a view of the store.
    view: Option<NonNull<View>>,
}

impl Deref for Editor {
    type Target = Module<'static>;

    #[inline]
    fn deref(&self) -> &Module<'static> {
        // SAFETY: the editor owns the module, or is within the scope that borrows it.
        unsafe { self.module.as_ref() }
    }
}

impl DerefMut for Editor {
    #[inline]
    fn deref_mut(&mut self) -> &mut Module<'static> {
        // SAFETY: as for `deref`, and the scope's borrow is exclusive.
        unsafe { self.module.as_mut() }
    }
}

impl Drop for Editor {
    #[inline]
    fn drop(&mut self) {
        if let Some(view) = self.view {
            // SAFETY: it came from `Box::leak`.
            let view = unsafe { Box::from_raw(view.as_ptr()) };
            let _ = IDLE_VIEW.try_with(|idle| idle.set(Some(view)));
        }
    }
}

/// Runs C code that gets handles into `module`, and may only read it.
pub fn showing<R>(module: &Module<'_>, callback: impl FnOnce() -> R) -> R {
    let scope = Scope { module: NonNull::from(module).cast(), is_editable: false };
    within((!module.is_shared()).then_some(scope), callback)
}

/// Runs C code that gets handles into `module`, and may change it.
pub fn lending<R>(module: &mut Module<'_>, callback: impl FnOnce() -> R) -> R {
    let is_shared = module.is_shared();
    let scope = Scope { module: NonNull::from(module).cast(), is_editable: true };
    within((!is_shared).then_some(scope), callback)
}

fn within<R>(scope: Option<Scope>, callback: impl FnOnce() -> R) -> R {
    struct Restore(Option<Scope>);
    impl Drop for Restore {
        fn drop(&mut self) {
            SCOPE.set(self.0);
        }
    }
    let _outer = Restore(SCOPE.replace(scope));
    callback()
}
