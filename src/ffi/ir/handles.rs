//! Handles to IR. They are numbers, not addresses, so a stale one reaches no freed memory, and the
//! generation in its slot shows that it is stale (see `ir::operation::storage::slots`).
//!
//! | Bits   | Meaning                                                               |
//! |--------|-----------------------------------------------------------------------|
//! | 0..32  | the slot of the node                                                  |
//! | 32..62 | the index of a result or an operand, or all ones for a block argument |
//! | 62     | the node is [scoped](super::store)                                    |
//! | 63     | the node is in the store                                              |
//!
//! One of the last two is set, so a handle is not null, nor an address that a garbage collector
//! would trust.

use std::ffi::c_void;

use super::by_slot::NO_SLOT;
use super::store::{Editor, Home, reader};
use crate::ffi::{Argument, Handle, IntoC, Outcome, absent, report_to};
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

const STORED: usize = 1 << 63;
const SCOPED: usize = 1 << 62;
const ARGUMENT: u32 = (1 << 30) - 1;

/// A handle as a number.
#[derive(Clone, Copy)]
struct Word(usize);

impl Word {
    /// `home` is one of the two top bits.
    #[inline]
    fn new(home: usize, (slot, index): (u32, u32)) -> Self {
        Word(home | ((index as usize) << 32 | slot as usize) & (SCOPED - 1))
    }

    #[inline]
    fn of(module: &Module<'_>, place: (u32, u32)) -> Self {
        Word::new(Home::of(module).bit(), place)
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
}

impl Home {
    #[inline]
    fn of(module: &Module<'_>) -> Self {
        if module.is_store() { Home::Store } else { Home::Scope }
    }

    #[inline]
    fn bit(self) -> usize {
        if self == Home::Store { STORED } else { SCOPED }
    }

    /// The operation in `slot`.
    #[inline]
    pub(super) fn operation(self, slot: u32) -> MlirOperation {
        MlirOperation { ptr: Word::new(self.bit(), (slot, 0)).pointer() }
    }

    /// The pointer of a handle to the operation, block or region in `slot`, or null.
    #[inline]
    pub(super) fn pointer(self, slot: u32) -> *mut c_void {
        if slot == NO_SLOT { std::ptr::null_mut() } else { self.operation(slot).ptr }
    }

    /// A value that lives here.
    #[inline]
    pub(super) fn value(self, value: Value<'_, '_>) -> MlirValue {
        MlirValue { ptr: Word::new(self.bit(), value.slot()).pointer() }
    }
}

/// The context of an operation, whichever view it was read through.
#[inline]
pub fn context_of<'c>(op: Op<'_, 'c>) -> &'c Context {
    op.name().context()
}

macro_rules! node_handle {
    ($handle:ident, $view:ident, $what:literal, |$module:ident, $word:ident| $find:expr, $context:expr) => {
        impl $handle {
            /// The module that holds it, for changing it.
            #[inline]
            pub unsafe fn edit(self) -> Outcome<Editor> {
                let context: fn(<Self as Handle>::Target) -> Option<&'static Context> = $context;
                // SAFETY: the C API's contract.
                unsafe { self.home().edit(context(self.get()?)) }
            }

            /// What it stands for in `module`, where an edit then finds it without looking again.
            #[inline]
            #[allow(dead_code, reason = "not every kind is edited this way")]
            pub(in crate::ffi) fn within<'a>(
                self,
                module: &'a Module<'static>,
            ) -> Outcome<$view<'a, 'static>> {
                let found = self.is_of(Home::of(module)).then(|| self.find(module));
                found.flatten().ok_or_else(|| absent($what))
            }

            /// What it stands for, if that is in the store.
            #[inline]
            pub unsafe fn stored<'a>(self) -> Option<$view<'a, 'static>> {
                // SAFETY: it is a handle into the store.
                self.is_of(Home::Store).then(|| self.find(unsafe { reader() }))?
            }

            /// Where it lives.
            #[inline]
            pub fn home(self) -> Home {
                if self.is_of(Home::Scope) { Home::Scope } else { Home::Store }
            }

            /// Whether it can name a node in `home`.
            #[inline]
            pub fn is_of(self, home: Home) -> bool {
                self.ptr.addr() & home.bit() != 0
            }

            #[inline]
            fn find<'a>(self, $module: &'a Module<'static>) -> Option<$view<'a, 'static>> {
                let $word = Word(self.ptr.addr());
                $find
            }
        }

        impl Handle for $handle {
            type Target = $view<'static, 'static>;
            const WHAT: &str = $what;

            #[inline]
            unsafe fn optional(self) -> Option<Self::Target> {
                // SAFETY: the C API's contract.
                unsafe {
                    match self.is_of(Home::Store) {
                        true => self.stored(),
                        false => self
                            .is_of(Home::Scope)
                            .then(|| self.find(Home::Scope.module()?.as_ref()))?,
                    }
                }
            }
        }

        impl Argument for $handle {
            unsafe fn report(self, pending: &mut Option<Diagnostic>) {
                let context: fn(<Self as Handle>::Target) -> Option<&'static Context> = $context;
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

/// An operation, and the index of one of its operands.
type Operand<'a, 'c> = (Op<'a, 'c>, usize);

node_handle!(MlirModule, Op, "module", |all, at| all.op_in(at.slot()), |op| Some(context_of(op)));
node_handle!(MlirOperation, Op, "operation", |all, at| all.op_in(at.slot()), |op| Some(
    context_of(op)
));
node_handle!(MlirBlock, Block, "block", |all, at| all.block_in(at.slot()), |it| it
    .parent_op()
    .map(context_of));
node_handle!(MlirRegion, Region, "region", |all, at| all.region_in(at.slot()), |it| it
    .parent_op()
    .map(context_of));
node_handle!(
    MlirValue,
    Value,
    "value",
    |all, at| all.value_in(at.slot(), at.result_index()),
    |it| Some(it.ty().context())
);
node_handle!(
    MlirOpOperand,
    Operand,
    "operand",
    |all, at| all.op_in(at.slot()).map(|op| (op, at.index() as usize)),
    |(op, _)| Some(context_of(op))
);

into_handle!(MlirModule, Op<'_, '_>, |op| Word::of(op.module(), (op.slot(), 0)));
into_handle!(MlirOperation, Op<'_, '_>, |op| Word::of(op.module(), (op.slot(), 0)));
into_handle!(MlirBlock, Block<'_, '_>, |block| Word::of(block.module(), (block.slot(), 0)));
into_handle!(MlirRegion, Region<'_, '_>, |region| Word::of(region.module(), (region.slot(), 0)));
into_handle!(MlirValue, Value<'_, '_>, |value| Word::of(value.module(), value.slot()));
into_handle!(MlirOpOperand, Operand<'_, '_>, |(op, index)| Word::of(
    op.module(),
    (op.slot(), index as u32)
));

impl MlirValue {
    #[inline]
    pub(super) fn slot(self) -> (u32, Option<u32>) {
        (self.ptr.addr() as u32, Word(self.ptr.addr()).result_index())
    }

    /// Its type, if it is in the store.
    #[inline]
    pub(super) unsafe fn stored_type(self) -> Option<Type<'static>> {
        let (slot, index) = self.slot();
        // SAFETY: it is a handle into the store.
        self.is_of(Home::Store).then(|| unsafe { reader() }.type_in(slot, index))?
    }
}

impl MlirOperation {
    #[inline]
    pub(super) fn slot(self) -> u32 {
        self.ptr.addr() as u32
    }

    /// The handle of another operation of its module. Whether that exists is not checked.
    #[inline]
    pub fn beside(self, op: OpId) -> Self {
        self.home().operation(op.slot())
    }

    /// Runs `work`, which only reads, on a view of it that knows its context.
    pub unsafe fn inspect<R>(self, work: impl FnOnce(Op<'_, 'static>) -> Outcome<R>) -> Outcome<R> {
        // SAFETY: the C API's contract.
        unsafe {
            if self.home() == Home::Scope {
                return work(self.get()?);
            }
            let module = self.edit()?;
            work(self.within(&module)?)
        }
    }
}
