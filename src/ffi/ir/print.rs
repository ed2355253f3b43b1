//! Printing IR.

use std::ffi::c_void;
use std::io::{Write, stderr};

use crate::ffi::*;
use crate::ir::PrintState;
use crate::{PrintOptions, c_api, c_structs, plain_arguments};

c_structs!(
    /// How to print operations. Its holder owns it.
    pub struct MlirOpPrintingFlags {
        pub ptr: *mut c_void,
    }

    /// The names that values and blocks had when it was made, and how to print. Its holder owns it.
    pub struct MlirAsmState {
        pub ptr: *mut c_void,
    }
);

plain_arguments!(MlirOpPrintingFlags, MlirAsmState);

impl MlirAsmState {
    fn new(state: PrintState) -> Self {
        MlirAsmState { ptr: Box::into_raw(Box::new(state)).cast() }
    }

    unsafe fn get<'a>(self) -> Outcome<&'a PrintState> {
        // SAFETY: it came from `new`.
        unsafe { self.ptr.cast::<PrintState>().as_ref() }.ok_or_else(|| absent("printing state"))
    }
}

impl Handle for MlirOpPrintingFlags {
    type Target = PrintOptions;
    const WHAT: &str = "set of printing flags";

    unsafe fn optional(self) -> Option<PrintOptions> {
        // SAFETY: it came from `mlirOpPrintingFlagsCreate`.
        unsafe { self.ptr.cast::<PrintOptions>().as_ref() }.copied()
    }
}

impl MlirOpPrintingFlags {
    unsafe fn change<'a>(self) -> Outcome<&'a mut PrintOptions> {
        // SAFETY: it came from `mlirOpPrintingFlagsCreate`.
        unsafe { self.ptr.cast::<PrintOptions>().as_mut() }.ok_or_else(|| absent(Self::WHAT))
    }
}

unsafe fn write_op(op: MlirOperation, options: PrintOptions, out: &mut dyn Write) -> Outcome {
    // SAFETY: the C API's contract.
    unsafe { op.inspect(|op| Ok(op.write_to(out, &options)?)) }
}

unsafe fn write_value(value: MlirValue, out: &mut dyn Write) -> Outcome {
    // SAFETY: the C API's contract.
    unsafe {
        let value = value.get()?;
        match value.defining_op() {
            Some(op) => write_op(op.into_c(), PrintOptions::default(), out),
            None => Ok(out.write_all(value.to_string().as_bytes())?),
        }
    }
}

c_api!(
    /// The default flags: the custom form, without locations.
    fn mlirOpPrintingFlagsCreate() -> MlirOpPrintingFlags {
        MlirOpPrintingFlags { ptr: Box::into_raw(Box::<PrintOptions>::default()).cast() }
    }

    /// Frees flags.
    fn mlirOpPrintingFlagsDestroy(flags: MlirOpPrintingFlags) {
        if !flags.ptr.is_null() {
            drop(Box::from_raw(flags.ptr.cast::<PrintOptions>()));
        }
    }

    /// Prints `dense_resource<__elided__>` for a constant that stores more elements than this.
    fn mlirOpPrintingFlagsElideLargeElementsAttrs(
        flags: MlirOpPrintingFlags,
        largeElementLimit: isize,
    ) {
        flags.change()?.elide_elements_over = Some(largeElementLimit.max(0) as u64);
    }

    /// Leaves out each resource whose value takes more characters than this. A negative limit is
    /// none.
    fn mlirOpPrintingFlagsElideLargeResourceString(
        flags: MlirOpPrintingFlags,
        largeResourceLimit: isize,
    ) {
        flags.change()?.elide_resources_over = largeResourceLimit.try_into().ok();
    }

    /// Calls a value by the first name in its location.
    fn mlirOpPrintingFlagsPrintNameLocAsPrefix(flags: MlirOpPrintingFlags) {
        flags.change()?.names_from_locations = true;
    }

    /// Sets whether locations are printed. The pretty form is for people, and does not parse.
    fn mlirOpPrintingFlagsEnableDebugInfo(
        flags: MlirOpPrintingFlags,
        enable: bool,
        prettyForm: bool,
    ) {
        let options = flags.change()?;
        (options.debug_info, options.pretty_debug_info) = (enable, prettyForm);
    }

    /// Prints every operation in the generic form.
    fn mlirOpPrintingFlagsPrintGenericOpForm(flags: MlirOpPrintingFlags) {
        flags.change()?.generic = true;
    }

    /// Prints without aliases, and numbers values from the nearest isolated operation.
    fn mlirOpPrintingFlagsUseLocalScope(flags: MlirOpPrintingFlags) {
        flags.change()?.local_scope = true;
    }

    /// Does not verify first. Otherwise IR that does not verify prints in the generic form.
    fn mlirOpPrintingFlagsAssumeVerified(flags: MlirOpPrintingFlags) {
        flags.change()?.assume_verified = true;
    }

    /// Prints `{...}` for regions.
    fn mlirOpPrintingFlagsSkipRegions(flags: MlirOpPrintingFlags) {
        flags.change()?.skip_regions = true;
    }

    /// Prints an operation. `callback` is called on this thread only.
    fn mlirOperationPrint(op: MlirOperation, callback: MlirStringCallback, userData: *mut c_void) {
        write_op(op, PrintOptions::default(), &mut Sink::new(callback, userData)?)?
    }

    /// Prints an operation as `flags` say.
    fn mlirOperationPrintWithFlags(
        op: MlirOperation,
        flags: MlirOpPrintingFlags,
        callback: MlirStringCallback,
        userData: *mut c_void,
    ) {
        write_op(op, flags.get()?, &mut Sink::new(callback, userData)?)?
    }

    /// Names all that is in the nearest isolated operation at or around `op`.
    fn mlirAsmStateCreateForOperation(
        op: MlirOperation,
        flags: MlirOpPrintingFlags,
    ) -> MlirAsmState {
        let options = flags.get()?;
        op.inspect(|op| Ok(MlirAsmState::new(PrintState::new(op, &options))))?
    }

    /// Names all that is in the outermost operation around `value`, or in local scope, in the
    /// nearest isolated one.
    fn mlirAsmStateCreateForValue(value: MlirValue, flags: MlirOpPrintingFlags) -> MlirAsmState {
        let (options, value) = (flags.get()?, value.get()?);
        let state = value.nearest_op().map(|owner| {
            MlirOperation::inspect(owner.into_c(), |owner| {
                Ok(PrintState::around(owner.module().value(value.id())?, &options))
            })
        });
        let detached = || misuse("the value is in no operation; insert its block first");
        MlirAsmState::new(state.transpose()?.flatten().ok_or_else(detached)?)
    }

    /// Frees a state.
    fn mlirAsmStateDestroy(state: MlirAsmState) {
        if !state.ptr.is_null() {
            drop(Box::from_raw(state.ptr.cast::<PrintState>()));
        }
    }

    /// Prints an operation with the names and flags of `state`, or if that is null, as usual.
    fn mlirOperationPrintWithState(
        op: MlirOperation,
        state: MlirAsmState,
        callback: MlirStringCallback,
        userData: *mut c_void,
    ) {
        let mut sink = Sink::new(callback, userData)?;
        match state.ptr.is_null() {
            true => write_op(op, PrintOptions::default(), &mut sink)?,
            false => op.inspect(|op| Ok(state.get()?.write_op(op, &mut sink)?))?,
        }
    }

    /// Prints the name that a value has in `state`, such as `%0`.
    fn mlirValuePrintAsOperand(
        value: MlirValue,
        state: MlirAsmState,
        callback: MlirStringCallback,
        userData: *mut c_void,
    ) {
        Sink::new(callback, userData)?.send(state.get()?.value_name(value.get()?))
    }

    /// Prints an operation and a newline to standard error, in its local scope.
    fn mlirOperationDump(op: MlirOperation) {
        write_op(op, PrintOptions { local_scope: true, ..PrintOptions::default() }, &mut stderr())?;
        writeln!(stderr())?
    }

    /// Prints a block.
    fn mlirBlockPrint(block: MlirBlock, callback: MlirStringCallback, userData: *mut c_void) {
        let (mut sink, block) = (Sink::new(callback, userData)?, block.get()?);
        match block.parent_op() {
            Some(parent) => MlirOperation::inspect(parent.into_c(), |parent| {
                Ok(parent
                    .module()
                    .block(block.id())?
                    .write_to(&mut sink, &PrintOptions::default())?)
            })?,
            None => sink.send("<<UNLINKED BLOCK>>\n"),
        }
    }

    /// Prints the operation of a result, or describes an argument.
    fn mlirValuePrint(value: MlirValue, callback: MlirStringCallback, userData: *mut c_void) {
        write_value(value, &mut Sink::new(callback, userData)?)?
    }

    /// Prints a value and a newline to standard error.
    fn mlirValueDump(value: MlirValue) {
        write_value(value, &mut stderr())?;
        writeln!(stderr())?
    }
);
