//! C functions as verifiers, folders, materializers and passes.

use std::ffi::c_void;
use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::Origin;
use crate::ffi::*;
use crate::irdl::VerifyOperation;
use crate::{
    Attribute, Builder, Context, Diagnostic, Error, Fold, FoldResults, Folded, MaterializeConstant,
    Module, Op, OpId, Pass, PassRun, Result, Severity, Type, c_api, c_structs, plain_arguments,
};

c_structs!(
    /// One run of a pass that is written in C.
    pub struct MlirExternalPass {
        pub ptr: *mut c_void,
    }

    /// What one result of an operation equals: a value that is available there, or else a constant.
    pub struct DrFolded {
        pub value: MlirValue,
        pub constant: MlirAttribute,
    }
);

plain_arguments!(MlirExternalPass);

/// Checks an operation, on any thread. It says why it fails with `mlirEmitError`.
pub type DrVerifyCallback =
    Option<unsafe extern "C" fn(op: MlirOperation, userData: *mut c_void) -> MlirLogicalResult>;

/// Folds an operation, on any thread, without changing any IR. `operands` has the value of each
/// operand that is a constant, and null for the others. It fills in one of `results` for each
/// result and returns true, or returns false.
pub type DrFoldCallback = Option<
    unsafe extern "C" fn(
        op: MlirOperation,
        operands: *const MlirAttribute,
        results: *mut DrFolded,
        userData: *mut c_void,
    ) -> bool,
>;

/// Creates a constant-like operation that equals `value` and gives it away, or returns null. Any
/// thread may call it.
pub type DrMaterializeCallback = Option<
    unsafe extern "C" fn(
        value: MlirAttribute,
        r#type: MlirType,
        location: MlirLocation,
        userData: *mut c_void,
    ) -> MlirOperation,
>;

/// Runs a pass on one operation. It fails by calling `mlirExternalPassSignalFailure`.
pub type DrPassCallback =
    Option<unsafe extern "C" fn(op: MlirOperation, pass: MlirExternalPass, userData: *mut c_void)>;

/// The function that a callback type holds when it is not null.
pub type Present<Nullable> = <Nullable as IntoIterator>::Item;

/// A C function with its user data.
#[derive(Clone)]
pub(super) struct Callback<Function> {
    function: Function,
    data: UserData,
    pub(super) origin: Arc<Origin>,
}

impl<Function> Callback<Function> {
    /// # Safety
    /// Any thread may call `function` with `data`, for as long as `origin` lives.
    pub(super) unsafe fn new(
        origin: &Arc<Origin>,
        function: Option<Function>,
        data: *mut c_void,
    ) -> Outcome<Self> {
        Ok(Callback {
            function: required(function)?,
            data: UserData(data),
            origin: Arc::clone(origin),
        })
    }

    pub(super) fn call<R>(&self, call: impl FnOnce(&Function, *mut c_void) -> R) -> R {
        call(&self.function, self.data.get())
    }
}

/// Runs C code that fails by emitting an error and giving false, and makes that error the result.
pub fn failing_by_emission(
    context: &Context,
    succeeds: impl FnOnce() -> bool,
    unexplained: impl FnOnce() -> Diagnostic,
) -> Result<(), Diagnostic> {
    let (succeeded, mut emitted) = context.capture_diagnostics(succeeds);
    let last_error =
        emitted.iter().rposition(|diagnostic| diagnostic.severity() == Severity::Error);
    let outcome = match succeeded {
        true => Ok(()),
        false => Err(last_error.map_or_else(unexplained, |index| emitted.remove(index))),
    };
    emitted.into_iter().for_each(|diagnostic| context.emit(diagnostic));
    outcome
}

impl VerifyOperation for Callback<Present<DrVerifyCallback>> {
    fn verify(&self, op: Op<'_, '_>) -> Result<(), Diagnostic> {
        // SAFETY: C code gave the function with its data.
        let verify = || self.call(|verify, data| unsafe { verify(op.into_c(), data) }).succeeded();
        let unexplained =
            || op.error(format_args!("was refused by its verifier from '{}'", self.origin.label));
        failing_by_emission(op.context(), || showing(op.module(), verify), unexplained)
    }
}

impl Fold for Callback<Present<DrFoldCallback>> {
    fn fold<'c>(
        &self,
        op: Op<'_, 'c>,
        operands: &[Option<Attribute<'c>>],
    ) -> Result<FoldResults<'c>> {
        let mut known: SmallVec<[MlirAttribute; 4]> =
            operands.iter().map(|&operand| operand.into_c()).collect();
        known.resize(op.num_operands(), MlirAttribute::default());
        let mut results: SmallVec<[DrFolded; 2]> = smallvec![DrFolded::default(); op.num_results()];
        // SAFETY: C code gave the function with its data, and each list has the length it expects.
        // What it returns is of the context of `op`, which whoever uses the results checks.
        showing(op.module(), || unsafe {
            if !self
                .call(|fold, data| fold(op.into_c(), known.as_ptr(), results.as_mut_ptr(), data))
            {
                return Ok(FoldResults::new());
            }
            let folded = |result: &DrFolded| {
                let folded = result
                    .value
                    .optional()
                    .map(Folded::from)
                    .or(result.constant.optional().map(Folded::from));
                let (name, origin) = (op.name(), &self.origin.label);
                folded.ok_or_else(|| {
                    Error::new(format_args!(
                        "the folder of '{name}' from '{origin}' left a result null; fill in all, \
                         or return false"
                    ))
                })
            };
            results.iter().map(folded).collect()
        })
    }
}

impl MaterializeConstant for Callback<Present<DrMaterializeCallback>> {
    fn materialize<'c>(
        &self,
        builder: &mut Builder<'_, 'c>,
        value: Attribute<'c>,
        ty: Type<'c>,
    ) -> Result<Option<OpId>> {
        let location = builder.location.into_c();
        // SAFETY: C code gave the function with its data.
        let created = lending(builder, || unsafe {
            self.call(|materialize, data| materialize(value.into_c(), ty.into_c(), location, data))
                .optional()
                .map(Op::id)
        });
        created.map(|op| builder.place(op)).transpose()
    }
}

/// What a pass is called, and what it runs on.
#[derive(Clone)]
pub struct PassNames {
    /// Its name in pipeline text.
    pub argument: String,
    /// What it does.
    pub description: String,
    /// The only operation that it runs on.
    pub anchor: Option<String>,
}

impl PassNames {
    /// An empty `anchor` means any operation.
    pub unsafe fn new(
        argument: MlirStringRef,
        description: MlirStringRef,
        anchor: MlirStringRef,
    ) -> Outcome<Self> {
        // SAFETY: the C API's contract.
        let (argument, description, anchor) =
            unsafe { (argument.text()?, description.text()?, anchor.text()?) };
        let anchor = (!anchor.is_empty()).then(|| anchor.to_owned());
        Ok(PassNames { argument: argument.to_owned(), description: description.to_owned(), anchor })
    }
}

/// Runs the body of a pass that is written in C on the root of `module`.
pub fn run_pass_body(
    module: &mut Module<'_>,
    body: impl FnOnce(MlirOperation, MlirExternalPass),
) -> Result<(), Diagnostic> {
    with_root_in_store(module, |module| {
        let (context, root) = (module.context(), module.root().into_c());
        let succeeds = || {
            let mut has_failed = false;
            lending(module, || body(root, MlirExternalPass { ptr: (&raw mut has_failed).cast() }));
            !has_failed
        };
        failing_by_emission(context, succeeds, || {
            Diagnostic::error("it signalled failure and reported no error")
        })
    })
}

/// A pass of a bundle.
#[derive(Clone)]
pub(super) struct CallbackPass {
    pub(super) names: PassNames,
    pub(super) run: Callback<Present<DrPassCallback>>,
}

impl Pass for CallbackPass {
    fn name(&self) -> &str {
        &self.names.argument
    }

    fn description(&self) -> &str {
        &self.names.description
    }

    fn anchor(&self) -> Option<&str> {
        self.names.anchor.as_deref()
    }

    fn run<'c>(&self, module: &mut Module<'c>, _: &PassRun<'_, 'c>) -> Result<(), Diagnostic> {
        // SAFETY: C code gave the function with its data.
        run_pass_body(module, |op, pass| self.run.call(|run, data| unsafe { run(op, pass, data) }))
    }
}

c_api!(
    /// Makes this run of a pass fail. Say why with `mlirEmitError`.
    fn mlirExternalPassSignalFailure(pass: MlirExternalPass) {
        *pass.ptr.cast::<bool>().as_mut().ok_or_else(|| absent("pass"))? = true
    }
);
