//! Diagnostic handlers, and what they can ask of a diagnostic.

use std::ffi::c_void;
use std::io::Write;

use dialect_registry::ffi::*;
use dialect_registry::{Context, Diagnostic, HandlerId, Severity, c_api, c_structs, plain_arguments};

c_structs!(
    /// A diagnostic. It is good until the handler that was given it returns.
    pub struct MlirDiagnostic {
        pub ptr: *mut c_void,
    }
);

/// How serious a diagnostic is.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs)]
pub enum MlirDiagnosticSeverity {
    #[default]
    MlirDiagnosticError,
    MlirDiagnosticWarning,
    MlirDiagnosticNote,
    MlirDiagnosticRemark,
}

/// Identifies an attached handler.
pub type MlirDiagnosticHandlerID = u64;

/// Receives a diagnostic, and gives success if no older handler should.
pub type MlirDiagnosticHandler = Option<unsafe extern "C" fn(MlirDiagnostic, *mut c_void) -> MlirLogicalResult>;

/// What an [`MlirDiagnostic`] points at.
pub struct Shown {
    context: MlirContext,
    diagnostic: Diagnostic,
    notes: Vec<Shown>,
}

crate::boxed_handle!(MlirDiagnostic, Shown, "diagnostic");
plain_arguments!(MlirDiagnostic);

impl Shown {
    fn new(context: MlirContext, diagnostic: &Diagnostic) -> Self {
        let notes = diagnostic.notes().iter().map(|note| Shown::new(context, note)).collect();
        Shown { context, diagnostic: diagnostic.clone(), notes }
    }

    fn handle(&self) -> MlirDiagnostic {
        MlirDiagnostic { ptr: std::ptr::from_ref(self).cast_mut().cast() }
    }
}

/// Has a context print what no handler takes in the one line that MLIR's C API does.
pub(crate) fn for_c(context: Context) -> MlirContext {
    let handle: MlirContext = (&context).into_c();
    let owner = UserData(handle.ptr);
    context.attach_diagnostic_handler(move |diagnostic| {
        let handle = MlirContext { ptr: owner.get() };
        // SAFETY: a context calls its handlers only while it lives.
        let location = unsafe { handle.get() }.ok().map(|context| diagnostic.location(context));
        let place = location.filter(|location| !location.is_unknown()).map(|location| format!("{location}: "));
        let line = format!("{}{}: {}\n", place.unwrap_or_default(), diagnostic.severity(), diagnostic.message());
        std::io::stderr().write_all(line.as_bytes()).is_ok()
    });
    context.into_c()
}

c_api!(
    /// Prints the message of a diagnostic, without its place, severity or notes.
    fn mlirDiagnosticPrint(diagnostic: MlirDiagnostic, callback: MlirStringCallback, userData: *mut c_void) {
        Sink::new(callback, userData)?.send(diagnostic.get()?.diagnostic.message())
    }

    /// Where a diagnostic points.
    fn mlirDiagnosticGetLocation(diagnostic: MlirDiagnostic) -> MlirLocation {
        let shown = diagnostic.get()?;
        shown.diagnostic.location(shown.context.get()?)
    }

    /// How serious a diagnostic is.
    fn mlirDiagnosticGetSeverity(diagnostic: MlirDiagnostic) -> MlirDiagnosticSeverity {
        match diagnostic.get()?.diagnostic.severity() {
            Severity::Error => MlirDiagnosticSeverity::MlirDiagnosticError,
            Severity::Warning => MlirDiagnosticSeverity::MlirDiagnosticWarning,
            Severity::Note => MlirDiagnosticSeverity::MlirDiagnosticNote,
            Severity::Remark => MlirDiagnosticSeverity::MlirDiagnosticRemark,
        }
    }

    /// How many notes a diagnostic has.
    fn mlirDiagnosticGetNumNotes(diagnostic: MlirDiagnostic) -> isize {
        diagnostic.get()?.notes.len()
    }

    /// One of the notes of a diagnostic.
    fn mlirDiagnosticGetNote(diagnostic: MlirDiagnostic, pos: isize) -> MlirDiagnostic {
        let notes = &diagnostic.get()?.notes;
        nth(pos, notes.len(), |index| notes.get(index))?.handle()
    }

    /// Adds a handler. Handlers run newest first until one succeeds, and what none takes goes to
    /// standard error. As in MLIR, a context calls them on one thread at a time. `deleteUserData`,
    /// unless it or `userData` is null, is called once the handler is detached or the context is destroyed.
    fn mlirContextAttachDiagnosticHandler(
        context: MlirContext,
        handler: MlirDiagnosticHandler,
        userData: *mut c_void,
        deleteUserData: Option<unsafe extern "C" fn(*mut c_void)>,
    ) -> MlirDiagnosticHandlerID {
        let delete = deleteUserData.filter(|_| !userData.is_null());
        let (data, owner) = (OwnedData(UserData(userData), delete), UserData(context.ptr));
        let handler = required(handler)?;
        let handle = move |diagnostic: &Diagnostic| {
            let (context, data) = (MlirContext { ptr: owner.get() }, &data);
            let _turn = context.get().map(|context| context.state::<Turns>().0.lock());
            handler(Shown::new(context, diagnostic).handle(), data.0.get()).succeeded()
        };
        context.get()?.attach_diagnostic_handler(handle).0
    }

    /// Removes a handler.
    fn mlirContextDetachDiagnosticHandler(context: MlirContext, id: MlirDiagnosticHandlerID) {
        context.get()?.detach_diagnostic_handler(HandlerId(id));
    }
);

/// Handlers that were written for MLIR count on its lock, which a handler that emits takes again.
#[derive(Default)]
struct Turns(parking_lot::ReentrantMutex<()>);
