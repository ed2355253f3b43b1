//! Handles to IR. They are numbers, not addresses, so a stale one can name the wrong node but no
//! freed memory.
//!
//! | Bits   | Meaning                                                                       |
//! |--------|-------------------------------------------------------------------------------|
//! | 0..32  | the slot of the node                                                          |
//! | 32..61 | the index of a result or an operand, or all ones for a block argument         |
//! | 61     | the node is [scoped](super::store)                                            |
//! | 62     | always set: not null, and not an address that a garbage collector would trust |

use std::ffi::c_void;
use std::hint::black_box;

use super::store::{Editor, Home, reader};
use crate::ffi::{Argument, Handle, IntoC, Outcome, report_to};
use crate::{Block, Context, Diagnostic, Module, Op, OpId, Region, Type, Value, c_structs};

c_structs!(
    /// A `builtin.module`, which its holder owns.
    pub struct MlirModule {
        pub ptr: *const c_void,
    }

    /// An operation. Its block owns it, or else its holder does.
    pub struct MlirOperation {
        pub ptr: *mut c_void,
    }

    /// A block. Its region owns it, or else its holder does.
    pub struct MlirBlock {
        pub ptr: *mut c_void,
    }

    /// A region. Its operation owns it, or else its holder does.
    pub struct MlirRegion {
        pub ptr: *mut c_void,
    }

    /// The result of an operation or the argument of a block, which owns it.
    pub struct MlirValue {
        pub ptr: *const c_void,
    }

    /// One use of a value by an operation.
    pub struct MlirOpOperand {
        pub ptr: *mut c_void,
    }
);

const PRESENT: usize = 1 << 62;
const SCOPED: usize = 1 << 61;
const ARGUMENT: u32 = (1 << 29) - 1;

/// A handle as a number.
#[derive(Clone, Copy)]
struct Word(usize);

impl Word {
    #[inline]
    fn new(module: &Module<'_>, slot: u32, index: u32) -> Self {
        Word(PRESENT | if module.is_shared() { 0 } else { SCOPED } | (index as usize) << 32 | slot as usize)
    }

    #[inline]
    fn pointer(self) -> *mut c_void {
        std::ptr::without_provenance_mut(self.0)
    }

    #[inline]
    fn slot(self) -> u32 {
        self.0 as u32
    }

    #[inline]
    fn index(self) -> u32 {
        (self.0 >> 32) as u32 & ARGUMENT
    }

    #[inline]
    fn result_index(self) -> Option<u32> {
        Some(self.index()).filter(|&index| index != ARGUMENT)
    }

    #[inline]
    fn home(self) -> Home {
        if self.0 & SCOPED == 0 { Home::Store } else { Home::Scope }
    }

    #[inline]
    unsafe fn module(self) -> Option<&'static Module<'static>> {
        // SAFETY: the C API's contract.
        (self.0 & PRESENT != 0).then(|| unsafe { self.home().read() })?
    }
}

impl Home {
    #[inline(always)]
    fn bits(self) -> usize {
        if self == Home::Store { PRESENT } else { PRESENT | SCOPED }
    }

    /// The operation in `slot`.
    #[inline(always)]
    pub(super) fn operation(self, slot: u32) -> MlirOperation {
        MlirOperation { ptr: Word(self.bits() | slot as usize).pointer() }
    }
}

/// The context of an operation, whichever view it was read through.
#[inline]
pub fn context_of<'c>(op: Op<'_, 'c>) -> &'c Context {
    op.name().context()
}

macro_rules! node_handle {
    ($handle:ident, $target:ty, $what:literal, $find:expr, $context:expr) => {
        impl $handle {
            /// The module that holds it, for changing it.
            #[inline]
            pub unsafe fn edit(self) -> Outcome<Editor> {
                let context: fn(<Self as Handle>::Target) -> Option<&'static Context> = $context;
                // SAFETY: the C API's contract.
                unsafe { self.home().edit(context(self.get()?)) }
            }

            /// What it stands for, if that is in the store.
            #[inline(always)]
            pub unsafe fn stored(self) -> Option<$target> {
                let find: fn(&'static Module<'static>, Word) -> Option<$target> = $find;
                self.stored_slot()?;
                // SAFETY: it is a handle into the store.
                find(unsafe { reader() }, Word(self.ptr.addr()))
            }

            /// The pointer of a handle to another node of its module, or null.
            #[inline(always)]
            pub fn beside(self, slot: Option<u32>) -> *mut c_void {
                let bits = self.ptr.addr() & (PRESENT | SCOPED);
                slot.map(|slot| Word(bits | slot as usize).pointer()).unwrap_or_default()
            }

            /// Its slot, if it is a handle into the store.
            #[inline(always)]
            pub fn stored_slot(self) -> Option<u32> {
                (self.ptr.addr() >> 61 == PRESENT >> 61).then_some(self.ptr.addr() as u32)
            }

            /// Where it lives.
            #[inline]
            pub fn home(self) -> Home {
                Word(self.ptr.addr()).home()
            }
        }

        impl Handle for $handle {
            type Target = $target;
            const WHAT: &str = $what;

            #[inline(always)]
            unsafe fn optional(self) -> Option<$target> {
                let find: fn(&'static Module<'static>, Word) -> Option<$target> = $find;
                let word = Word(self.ptr.addr());
                // SAFETY: the C API's contract.
                find(unsafe { word.module() }?, word)
            }
        }

        impl Argument for $handle {
            unsafe fn report(self, pending: &mut Option<Diagnostic>) {
                let context: fn($target) -> Option<&'static Context> = $context;
                // SAFETY: the C API's contract.
                report_to(unsafe { self.optional() }.and_then(context), pending);
            }
        }
    };
}

macro_rules! into_handle {
    ($handle:ident, $view:ty, |$name:pat_param| $word:expr) => {
        impl IntoC<$handle> for $view {
            #[inline]
            fn into_c(self) -> $handle {
                let $name = self;
                $handle { ptr: $word.pointer() }
            }
        }

        impl IntoC<$handle> for Option<$view> {
            #[inline]
            fn into_c(self) -> $handle {
                self.map(IntoC::into_c).unwrap_or_default()
            }
        }
    };
}

node_handle!(MlirModule, Op<'static, 'static>, "module", |all, at| all.op_in(at.slot()), |op| Some(context_of(op)));
node_handle!(MlirOperation, Op<'static, 'static>, "operation", |all, at| all.op_in(at.slot()), |op| Some(context_of(
    op
)));
node_handle!(MlirBlock, Block<'static, 'static>, "block", |all, at| all.block_in(at.slot()), |block| block
    .parent_op()
    .map(context_of));
node_handle!(MlirRegion, Region<'static, 'static>, "region", |all, at| all.region_in(at.slot()), |region| region
    .parent_op()
    .map(context_of));
node_handle!(
    MlirValue,
    Value<'static, 'static>,
    "value",
    |all, at| all.value_in(at.slot(), at.result_index()),
    |value| Some(value.ty().context())
);
node_handle!(
    MlirOpOperand,
    (Op<'static, 'static>, usize),
    "operand",
    |all, at| all.op_in(at.slot()).map(|op| (op, at.index() as usize)),
    |(op, _)| Some(context_of(op))
);

into_handle!(MlirModule, Op<'_, '_>, |op| Word::new(op.module(), op.slot(), 0));
into_handle!(MlirOperation, Op<'_, '_>, |op| Word::new(op.module(), op.slot(), 0));
into_handle!(MlirBlock, Block<'_, '_>, |block| Word::new(block.module(), block.slot(), 0));
into_handle!(MlirRegion, Region<'_, '_>, |region| Word::new(region.module(), region.slot(), 0));
into_handle!(MlirValue, Value<'_, '_>, |value| {
    let (slot, index) = value.slot();
    Word::new(value.module(), slot, index.unwrap_or(ARGUMENT))
});
into_handle!(MlirOpOperand, (Op<'_, '_>, usize), |(op, index)| Word::new(op.module(), op.slot(), index as u32));

impl MlirValue {
    /// Whether it can name a value in `home`.
    #[inline(always)]
    pub(super) fn is_of(self, home: Home) -> bool {
        self.ptr.addr() & (PRESENT | SCOPED) == home.bits()
    }

    #[inline(always)]
    pub(super) fn slot(self) -> (u32, Option<u32>) {
        (self.ptr.addr() as u32, Word(self.ptr.addr()).result_index())
    }

    /// Its type, if it is in the store.
    #[inline(always)]
    pub(super) unsafe fn stored_type(self) -> Option<Type<'static>> {
        let slot = self.stored_slot()?;
        // SAFETY: it is a handle into the store.
        unsafe { reader() }.type_in(slot, Word(self.ptr.addr()).result_index())
    }
}

impl MlirOperation {
    /// The operation after this one, which is `view`. It is not fetched.
    #[inline(always)]
    pub(super) fn following(self, view: Op<'_, '_>) -> Self {
        view.prefetch_ahead();
        // The next operation mostly has the next slot. As a branch, that lets the processor go on
        // without waiting for the three loads that lead to the link.
        let guess = self.ptr.wrapping_byte_add(1);
        if black_box(view.next_slot() == Some(guess.addr() as u32)) {
            return MlirOperation { ptr: guess };
        }
        // This keeps it from becoming a conditional move.
        black_box(());
        MlirOperation { ptr: self.beside(view.next_slot()) }
    }

    /// The module that holds it and its id there, for work on all that it holds.
    pub unsafe fn focus(self) -> Outcome<(Editor, OpId)> {
        // SAFETY: the C API's contract.
        let (mut module, id) = unsafe { (self.edit()?, self.get()?.id()) };
        module.focus(id)?;
        Ok((module, id))
    }

    /// Runs `work`, which only reads, on a view of it that knows its context.
    pub unsafe fn inspect<R>(self, work: impl FnOnce(Op<'_, 'static>) -> Outcome<R>) -> Outcome<R> {
        // SAFETY: the C API's contract.
        unsafe {
            if self.home() == Home::Scope {
                return work(self.get()?);
            }
            let (module, id) = self.focus()?;
            work(module.op(id)?)
        }
    }
}
