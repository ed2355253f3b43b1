//! Pass managers.

use std::ffi::c_void;

use dialect_registry::ffi::*;
use dialect_registry::{
    Diagnostic, IrPrinting, PassManager, PassSelection, Pipeline, c_api, c_structs,
};

use crate::{MlirPass, boxed_handle, passes};

c_structs!(
    /// A pipeline with the settings to run it by. Its holder owns it.
    pub struct MlirPassManager {
        pub ptr: *mut c_void,
    }

    /// A pipeline in a pass manager, which owns it.
    pub struct MlirOpPassManager {
        pub ptr: *mut c_void,
    }
);

/// What an [`MlirPassManager`] points at.
pub struct Manager {
    context: MlirContext,
    /// Boxed, since `places` point into it.
    manager: *mut PassManager,
    /// The first is the outermost pipeline.
    places: Vec<MlirOpPassManager>,
    /// Set when a call that returns nothing has failed, so that a run cannot quietly skip a pass.
    mistake: Option<Diagnostic>,
}

/// What an [`MlirOpPassManager`] points at.
pub struct Place {
    owner: MlirPassManager,
    /// Null once the pipeline around it has been replaced.
    pipeline: *mut Pipeline,
    outer: MlirOpPassManager,
}

boxed_handle!(MlirPassManager, Manager, "pass manager");
boxed_handle!(MlirOpPassManager, Place, "pipeline");

impl Drop for Manager {
    fn drop(&mut self) {
        // SAFETY: it owns them all.
        unsafe {
            self.places.drain(..).for_each(|place| drop(place.into_owned()));
            drop(Box::from_raw(self.manager));
        }
    }
}

impl Argument for MlirPassManager {
    unsafe fn report(self, pending: &mut Option<Diagnostic>) {
        // SAFETY: the C API's contract.
        unsafe { self.optional().map_or((), |manager| manager.context.report(pending)) }
    }
}

impl Argument for MlirOpPassManager {
    unsafe fn report(self, pending: &mut Option<Diagnostic>) {
        // SAFETY: the C API's contract.
        if let Ok(manager) = unsafe { self.get().and_then(|place| place.owner.get_mut()) } {
            manager.mistake = manager.mistake.take().or_else(|| pending.clone());
            // SAFETY: as above.
            unsafe { manager.context.report(pending) };
        }
    }
}

impl MlirPassManager {
    unsafe fn settings(self) -> Outcome<&'static mut PassManager> {
        // SAFETY: the C API's contract.
        unsafe { Ok(&mut *self.get()?.manager) }
    }

    unsafe fn add_place(
        self,
        pipeline: &mut Pipeline,
        outer: MlirOpPassManager,
    ) -> Outcome<MlirOpPassManager> {
        let place = MlirOpPassManager::new(Place { owner: self, pipeline, outer });
        // SAFETY: the C API's contract.
        unsafe { self.get_mut() }?.places.push(place);
        Ok(place)
    }
}

impl MlirOpPassManager {
    unsafe fn pipeline(self) -> Outcome<&'static mut Pipeline> {
        // SAFETY: the C API's contract, and a pipeline stays where it is until it is replaced.
        unsafe { self.get()?.pipeline.as_mut() }.ok_or_else(|| absent(Self::WHAT))
    }

    unsafe fn replace(self, pipeline: Pipeline) -> Outcome {
        // SAFETY: the C API's contract. A place comes after the one around it.
        unsafe {
            *self.pipeline()? = pipeline;
            for place in &self.get()?.owner.get()?.places {
                let outer = place.get()?.outer;
                if outer.ptr == self.ptr
                    || outer.optional().is_some_and(|outer| outer.pipeline.is_null())
                {
                    place.get_mut()?.pipeline = std::ptr::null_mut();
                }
            }
        }
        Ok(())
    }
}

/// As in MLIR, a fault in pipeline text goes to the caller's callback and not to the handlers.
fn or_send<T>(outcome: Result<T, Diagnostic>, errors: &Sink) -> Option<T> {
    outcome.map_err(|error| errors.send(format!("{error}\n"))).ok()
}

c_api!(
    /// A pass manager for any operation, which the caller owns.
    fn mlirPassManagerCreate(ctx: MlirContext) -> MlirPassManager {
        mlirPassManagerCreateOnOperation(ctx, "any".into_c())
    }

    /// A pass manager for the operations called `anchorOp`, which the caller owns.
    fn mlirPassManagerCreateOnOperation(
        ctx: MlirContext,
        anchorOp: MlirStringRef,
    ) -> MlirPassManager {
        let (_, anchor) = (ctx.get()?, anchorOp.text()?);
        let manager = Box::into_raw(Box::new(PassManager::new(anchor)));
        let handle = MlirPassManager::new(Manager {
            context: ctx,
            manager,
            places: Vec::new(),
            mistake: None,
        });
        handle.add_place(&mut *manager, MlirOpPassManager::default())?;
        handle
    }

    /// Frees a pass manager with its pipelines and passes.
    fn mlirPassManagerDestroy(passManager: MlirPassManager) {
        drop(passManager.into_owned())
    }

    /// The outermost pipeline of a pass manager.
    fn mlirPassManagerGetAsOpPassManager(passManager: MlirPassManager) -> MlirOpPassManager {
        passManager.get()?.places[0]
    }

    /// Runs the pipeline on an operation. Nested pipelines run on their operations in parallel, and
    /// diagnostics come in source order. It fails if an earlier call failed to add to the pipeline.
    fn mlirPassManagerRunOnOp(
        passManager: MlirPassManager,
        op: MlirOperation,
    ) -> MlirLogicalResult {
        let Manager { manager, mistake, .. } = passManager.get()?;
        if let Some(mistake) = mistake {
            return Err(misuse(format_args!(
                "the pipeline is incomplete after {}",
                mistake.message()
            )));
        }
        op.run_passes(&**manager)?
    }

    /// Sets whether an operation is verified after each pass on it. It is, by default.
    fn mlirPassManagerEnableVerifier(passManager: MlirPassManager, enable: bool) {
        passManager.settings()?.verify_each(enable);
    }

    /// Prints the operation of each pass to standard error, before or after it. `flags` may be
    /// null. With `printModuleScope`, it prints all of the operation that the manager is run on.
    /// `treePrintingPath` is not supported, and is reported if given.
    fn mlirPassManagerEnableIRPrinting(
        passManager: MlirPassManager,
        printBeforeAll: bool,
        printAfterAll: bool,
        printModuleScope: bool,
        printAfterOnlyOnChange: bool,
        printAfterOnlyOnFailure: bool,
        flags: MlirOpPrintingFlags,
        treePrintingPath: MlirStringRef,
    ) {
        let all_if = |all| if all { PassSelection::All } else { PassSelection::None };
        passManager.settings()?.print_ir(IrPrinting {
            before: all_if(printBeforeAll),
            after: all_if(printAfterAll && !printAfterOnlyOnFailure),
            only_after_change: printAfterOnlyOnChange,
            after_failure: printAfterAll,
            module_scope: printModuleScope,
            options: flags.optional().unwrap_or_default(),
        });
        if treePrintingPath.length > 0 {
            return Err(misuse("IR is printed to standard error only; pass an empty path"));
        }
    }

    /// Adds an empty pipeline for the operations of a name directly inside the outermost one.
    fn mlirPassManagerGetNestedUnder(
        passManager: MlirPassManager,
        operationName: MlirStringRef,
    ) -> MlirOpPassManager {
        mlirOpPassManagerGetNestedUnder(passManager.get()?.places[0], operationName)
    }

    /// Adds an empty pipeline for the operations of a name directly inside those of this pipeline.
    fn mlirOpPassManagerGetNestedUnder(
        passManager: MlirOpPassManager,
        operationName: MlirStringRef,
    ) -> MlirOpPassManager {
        passManager
            .get()?
            .owner
            .add_place(passManager.pipeline()?.nest(operationName.text()?)?, passManager)?
    }

    /// Gives a pass to the outermost pipeline. It is nested there if it is for other operations
    /// than the one that the manager runs on.
    fn mlirPassManagerAddOwnedPass(passManager: MlirPassManager, pass: MlirPass) {
        mlirOpPassManagerAddOwnedPass(
            passManager.optional().map(|manager| manager.places[0]).unwrap_or_default(),
            pass,
        )
    }

    /// Gives a pass to a pipeline, or to a new one in it if the two are for different operations.
    fn mlirOpPassManagerAddOwnedPass(passManager: MlirOpPassManager, pass: MlirPass) {
        let pass = pass.into_owned().ok_or_else(|| absent("pass"))?;
        passManager.pipeline()?.add_or_nest(*pass)?;
    }

    /// Adds a list such as `cse,func.func(canonicalize)` to a pipeline. An error goes to
    /// `callback`.
    fn mlirOpPassManagerAddPipeline(
        passManager: MlirOpPassManager,
        pipelineElements: MlirStringRef,
        callback: MlirStringCallback,
        userData: *mut c_void,
    ) -> MlirLogicalResult {
        let errors = Sink::or_standard_error(callback, userData);
        or_send(passManager.pipeline()?.add_text(pipelineElements.text()?, passes()), &errors)
            .is_some()
    }

    /// Replaces a pipeline by one such as `builtin.module(cse)`. An error goes to `callback`.
    fn mlirParsePassPipeline(
        passManager: MlirOpPassManager,
        pipeline: MlirStringRef,
        callback: MlirStringCallback,
        userData: *mut c_void,
    ) -> MlirLogicalResult {
        let parsed = or_send(
            Pipeline::parse(pipeline.text()?, passes()),
            &Sink::or_standard_error(callback, userData),
        );
        parsed.map(|parsed| passManager.replace(parsed)).transpose()?.is_some()
    }

    /// Prints a pipeline as text that `mlirParsePassPipeline` reads.
    fn mlirPrintPassPipeline(
        passManager: MlirOpPassManager,
        callback: MlirStringCallback,
        userData: *mut c_void,
    ) {
        Sink::new(callback, userData)?.send(passManager.pipeline()?.to_string())
    }
);
