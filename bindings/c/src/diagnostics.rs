//! Diagnostic handlers, and what they can ask of a diagnostic.

use std::collections::HashMap;
use std::ffi::c_void;
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use dialect_registry::ffi::*;
use dialect_registry::ir::HandlerId;
use dialect_registry::{Context, Diagnostic, Severity, c_api, c_structs, plain_arguments};
use parking_lot::{Mutex, ReentrantMutex};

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
pub type MlirDiagnosticHandler =
    Option<unsafe extern "C" fn(MlirDiagnostic, *mut c_void) -> MlirLogicalResult>;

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
    // A linker takes from the static library only what is referred to.
    #[cfg(unix)]
    std::hint::black_box(&crate::resident::ON_LOAD);
    context.quote_operations(true);
    context.attach_diagnostic_handler_with_context(|context, diagnostic| {
        let location = Some(diagnostic.location(context)).filter(|location| !location.is_unknown());
        let place = location.map(|location| format!("{location}: ")).unwrap_or_default();
        let line = format!("{place}{}: {}\n", diagnostic.severity(), diagnostic.message());
        std::io::stderr().write_all(line.as_bytes()).is_ok()
    });
    context.into_c()
}

c_api!(
    /// Prints the message of a diagnostic, without its place, severity or notes.
    fn mlirDiagnosticPrint(
        diagnostic: MlirDiagnostic,
        callback: MlirStringCallback,
        userData: *mut c_void,
    ) {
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

    /// Adds a handler, which later forks inherit. Handlers run newest first until one succeeds, and
    /// what none takes goes to standard error. They are called on one thread at a time.
    /// `deleteUserData`, unless it or `userData` is null, is called once neither the context nor a
    /// fork has the handler.
    fn mlirContextAttachDiagnosticHandler(
        context: MlirContext,
        handler: MlirDiagnosticHandler,
        userData: *mut c_void,
        deleteUserData: Option<unsafe extern "C" fn(*mut c_void)>,
    ) -> MlirDiagnosticHandlerID {
        let data = OwnedData::new(userData, deleteUserData.filter(|_| !userData.is_null()));
        let (context, handler) = (context.get()?, required(handler)?);
        let (turns, is_recalled) =
            (context.inherited_state::<Turns>().clone(), Arc::<AtomicBool>::default());
        let recall = Arc::clone(&is_recalled);
        let id = context.attach_diagnostic_handler_with_context(move |context, diagnostic| {
            let _turn = turns.0.lock();
            !is_recalled.load(Relaxed)
                && handler(Shown::new(context.into_c(), diagnostic).handle(), data.get())
                    .succeeded()
        });
        if !userData.is_null() && deleteUserData.is_none() {
            context.state::<Borrowers>().0.lock().insert(id, recall);
        }
        id.0
    }

    /// Removes a handler. Forks keep it, unless it was attached to this context with user data and
    /// no `deleteUserData`: that data is not used again, so the caller may free it.
    fn mlirContextDetachDiagnosticHandler(context: MlirContext, id: MlirDiagnosticHandlerID) {
        let (context, id) = (context.get()?, HandlerId(id));
        context.detach_diagnostic_handler(id);
        let recall = context.state::<Borrowers>().0.lock().remove(&id);
        if let Some(recall) = recall {
            // Another thread may be in the handler, or about to call it.
            let _turn = context.inherited_state::<Turns>().0.lock();
            recall.store(true, Relaxed);
        }
    }
);

/// Handlers that were written for MLIR count on its lock, which a handler that emits takes again.
/// Forks that share a handler share this too.
#[derive(Clone, Default)]
struct Turns(Arc<ReentrantMutex<()>>);

/// The handlers of a context whose user data the caller still owns, each with the flag that ends
/// its calls.
#[derive(Default)]
struct Borrowers(Mutex<HashMap<HandlerId, Arc<AtomicBool>>>);
