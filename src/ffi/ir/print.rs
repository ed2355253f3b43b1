//! Printing IR.

use std::ffi::c_void;
use std::io::{Write, stderr};

use crate::ffi::*;
use crate::{PrintOptions, c_api, c_structs, plain_arguments};

c_structs!(
    /// How to print operations. Its holder owns it.
    pub struct MlirOpPrintingFlags {
        pub ptr: *mut c_void,
    }
);

plain_arguments!(MlirOpPrintingFlags);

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

    /// Sets whether locations are printed. They print in the form that parses: `prettyForm` is
    /// reported.
    fn mlirOpPrintingFlagsEnableDebugInfo(
        flags: MlirOpPrintingFlags,
        enable: bool,
        prettyForm: bool,
    ) {
        flags.change()?.debug_info = enable;
        if enable && prettyForm {
            return Err(misuse(
                "there is no pretty form, so locations print in the form that parses; pass false",
            ));
        }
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
