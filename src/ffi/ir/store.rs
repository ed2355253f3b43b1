//! Where the IR behind a handle lives.
//!
//! IR that C code owns is in the process-wide store (see `directory`), and each thread edits it
//! through a view of its own. The exception is a callback on an ordinary module, as when a plugin
//! serves a Rust host or folds for a pass. Its handles are marked as *scoped*: they name nodes of
//! the module that the calling thread's scope holds, and are good until the callback returns.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::{LazyLock, OnceLock};

use super::lists::Spares;
use crate::ffi::{Outcome, misuse};
use crate::{Context, Module};

/// The context of a view that works on blocks and regions alone, which belong to none.
static NO_CONTEXT: LazyLock<Context> = LazyLock::new(Context::new);

/// The view through which all threads read. Its operations must be asked for their context by
/// [name](crate::Name::context).
static READER: OnceLock<Module<'static>> = OnceLock::new();

/// All that a thread keeps, together, since in a shared library each thread-local costs a call. It
/// has no destructor, which each use would have to check for.
struct Thread {
    /// Empty while the view is at work, so that a callback which comes back in gets another.
    idle_view: Cell<Option<NonNull<View>>>,
    scope: Cell<Option<Scope>>,
}

thread_local! {
    static THREAD: Thread = const { Thread { idle_view: Cell::new(None), scope: Cell::new(None) } };
    static FAREWELL: Farewell = const { Farewell };
}

#[inline]
fn thread() -> &'static Thread {
    // SAFETY: it is not `Sync`, so the reference stays on this thread, and it has no destructor.
    THREAD.with(|thread| unsafe { &*std::ptr::from_ref(thread) })
}

/// Frees a thread's view when the thread ends.
struct Farewell;

impl Drop for Farewell {
    fn drop(&mut self) {
        if let Some(view) = thread().idle_view.take() {
            // SAFETY: the cell owned it.
            unsafe { View::free(view) };
        }
    }
}

#[derive(Clone, Copy)]
struct Scope {
    module: NonNull<Module<'static>>,
    is_editable: bool,
}

struct View {
    module: Module<'static>,
    spares: Spares,
    /// False once the thread has begun to end, when nothing would free it.
    may_idle: bool,
}

impl View {
    #[cold]
    #[inline(never)]
    fn allocate() -> NonNull<View> {
        // SAFETY: C code promises that no thread changes IR which another is using.
        let view = || unsafe { Module::view_of_store(&NO_CONTEXT) };
        READER.get_or_init(view);
        let may_idle = FAREWELL.try_with(|_| ()).is_ok();
        NonNull::from(Box::leak(Box::new(View {
            module: view(),
            spares: Spares::default(),
            may_idle,
        })))
    }

    #[cold]
    #[inline(never)]
    unsafe fn free(view: NonNull<View>) {
        // SAFETY: it came from `allocate`, and the caller owns it.
        unsafe { Box::from_raw(view.as_ptr()) }.module.return_free_slots();
    }
}

/// The store, for someone who holds a handle into it.
#[inline]
pub(super) unsafe fn reader() -> &'static Module<'static> {
    // SAFETY: a handle is made through a view, and the first view sets the reader.
    unsafe { READER.get().unwrap_unchecked() }
}

#[inline]
pub(super) fn with_spares<R>(work: impl FnOnce(&Spares) -> Option<R>) -> Option<R> {
    // SAFETY: the view lives at least until its thread ends or uses it for other work.
    work(thread().idle_view.get().map(|view| unsafe { &(*view.as_ptr()).spares })?)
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
        if thread().scope.get().is_some_and(|scope| scope.is_editable) {
            Home::Scope
        } else {
            Home::Store
        }
    }

    /// The module, for following links.
    #[inline]
    pub(super) fn module(self) -> Option<NonNull<Module<'static>>> {
        match self {
            Home::Store => READER.get().map(NonNull::from),
            Home::Scope => scoped_module(),
        }
    }

    /// The module, for a change that asks it for no context and calls no code of others.
    #[inline]
    pub unsafe fn relink(self) -> Outcome<Editor> {
        #[cold]
        #[inline(never)]
        unsafe fn in_full(home: Home) -> Outcome<Editor> {
            // SAFETY: the C API's contract.
            unsafe { home.edit(None) }
        }
        // SAFETY: nothing else uses an idle view, and the caller is done before anything could.
        unsafe {
            match thread().idle_view.get().filter(|_| self == Home::Store) {
                Some(mut view) => {
                    Ok(Editor { module: NonNull::from(&mut view.as_mut().module), view: None })
                }
                None => in_full(self),
            }
        }
    }

    /// The module, for work on IR of `context`, which outlives the result.
    #[inline]
    pub unsafe fn edit(self, context: Option<&Context>) -> Outcome<Editor> {
        if self == Home::Scope {
            let scope = thread().scope.get().filter(|scope| scope.is_editable);
            let scope = scope.ok_or_else(|| {
                misuse("a verifier or folder must not change the IR that it is shown")
            })?;
            return Ok(Editor { module: scope.module, view: None });
        }
        let view = thread().idle_view.take().unwrap_or_else(View::allocate);
        // SAFETY: the editor owns the view, and is the last to use the context through it.
        let module = unsafe {
            let module = &mut (*view.as_ptr()).module;
            module.context = &*std::ptr::from_ref(context.unwrap_or_else(|| &NO_CONTEXT));
            NonNull::from(module)
        };
        Ok(Editor { module, view: Some(view) })
    }
}

#[cold]
fn scoped_module() -> Option<NonNull<Module<'static>>> {
    thread().scope.get().map(|scope| scope.module)
}

/// A module for the length of one call.
pub struct Editor {
    module: NonNull<Module<'static>>,
    /// What holds it, if it is a view of the store that has been taken from the thread.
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
        let Some(view) = self.view else { return };
        // SAFETY: the editor owns its view, and the cell owns the one that it holds.
        unsafe {
            let unwanted = if view.as_ref().may_idle {
                thread().idle_view.replace(Some(view))
            } else {
                Some(view)
            };
            if let Some(view) = unwanted {
                View::free(view);
            }
        }
    }
}

/// Runs C code that gets handles into `module`, and may only read it.
pub(in crate::ffi) fn showing<R>(module: &Module<'_>, callback: impl FnOnce() -> R) -> R {
    let scope = Scope { module: NonNull::from(module).cast(), is_editable: false };
    within((!module.is_store()).then_some(scope), callback)
}

/// Runs C code that gets handles into `module`, and may change it.
pub(in crate::ffi) fn lending<R>(module: &mut Module<'_>, callback: impl FnOnce() -> R) -> R {
    let is_store = module.is_store();
    let scope = Scope { module: NonNull::from(module).cast(), is_editable: true };
    within((!is_store).then_some(scope), callback)
}

fn within<R>(scope: Option<Scope>, callback: impl FnOnce() -> R) -> R {
    struct Restore(Option<Scope>);
    impl Drop for Restore {
        fn drop(&mut self) {
            thread().scope.set(self.0);
        }
    }
    let _outer = Restore(thread().scope.replace(scope));
    callback()
}
