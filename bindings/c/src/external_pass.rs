//! Passes as C code holds them, and passes that are written in C.
//!
//! MLIR gives each thread a clone of a pass, so its user data needs no lock. Here one instance
//! serves all threads, so an external pass keeps its clones and lends one to each run.

use std::collections::LinkedList;
use std::ffi::c_void;

use dialect_registry::ffi::*;
use dialect_registry::{
    Context, Diagnostic, DialectRegistry, Module, Parallelism, Pass, PassRun, Result, c_api,
    c_structs, plain_arguments,
};
use parking_lot::Mutex;

use crate::{MlirDialectHandle, boxed_handle};

c_structs!(
    /// A pass that is in no pipeline yet. The pipeline that is given it owns it.
    pub struct MlirPass {
        pub ptr: *mut c_void,
    }

    /// An address that identifies something.
    pub struct MlirTypeID {
        pub ptr: *const c_void,
    }

    /// Hands out identities, which last as long as it does. Its holder owns it.
    pub struct MlirTypeIDAllocator {
        pub ptr: *mut c_void,
    }

    /// The life of a pass that is written in C. Only `run` must be given.
    pub struct MlirExternalPassCallbacks {
        /// Called when the pass is created, and for each clone.
        pub construct: Option<unsafe extern "C" fn(userData: *mut c_void)>,
        /// Called when the pass is freed, and for each clone.
        pub destruct: Option<unsafe extern "C" fn(userData: *mut c_void)>,
        /// Called before the first run. If it fails, so does the run.
        pub initialize: Option<
            unsafe extern "C" fn(ctx: MlirContext, userData: *mut c_void) -> MlirLogicalResult,
        >,
        /// Makes user data for one more thread of a nested pipeline. If null, the threads share it.
        pub clone: Option<unsafe extern "C" fn(userData: *mut c_void) -> *mut c_void>,
        /// Does the work. It may read the names, locations and attributes of the operations
        /// around `op`, but not the operations beside it.
        pub run: Option<
            unsafe extern "C" fn(op: MlirOperation, pass: MlirExternalPass, userData: *mut c_void),
        >,
    }
);

boxed_handle!(MlirPass, Box<dyn Pass>, "pass");
boxed_handle!(MlirTypeIDAllocator, Mutex<LinkedList<u64>>, "allocator");
plain_arguments!(MlirPass, MlirTypeID, MlirTypeIDAllocator, MlirExternalPassCallbacks);

impl MlirPass {
    /// A Rust pass, for a C function to return.
    pub fn of(pass: impl Pass) -> Self {
        MlirPass::new(Box::new(pass))
    }
}

/// A pass made by `mlirCreateExternalPass`.
struct External {
    title: String,
    names: PassNames,
    dialects: DialectRegistry,
    callbacks: MlirExternalPassCallbacks,
    is_initialized: Mutex<bool>,
    /// The clones that no thread is running.
    idle: Mutex<Vec<OwnedData>>,
    original: OwnedData,
}

impl MlirExternalPassCallbacks {
    unsafe fn instance(&self, data: *mut c_void) -> OwnedData {
        // SAFETY: C code gave the callbacks with their data.
        unsafe {
            self.construct.inspect(|construct| construct(data));
            OwnedData::new(data, self.destruct)
        }
    }
}

impl Pass for External {
    fn name(&self) -> &str {
        &self.names.argument
    }

    fn title(&self) -> &str {
        &self.title
    }

    fn description(&self) -> &str {
        &self.names.description
    }

    fn anchor(&self) -> Option<&str> {
        self.names.anchor.as_deref()
    }

    fn declare(&self, needs: &DialectRegistry) -> Result<()> {
        self.dialects.append_to(needs)
    }

    fn prepare(&self, context: &Context) -> Result<(), Diagnostic> {
        let mut is_initialized = self.is_initialized.lock();
        if let Some(initialize) = self.callbacks.initialize.filter(|_| !*is_initialized) {
            // SAFETY: C code gave the callback with its data.
            let succeeds =
                || unsafe { initialize(context.into_c(), self.original.get()) }.succeeded();
            failing_by_emission(context, succeeds, || {
                Diagnostic::error("its initialize callback failed")
            })?;
            *is_initialized = true;
        }
        Ok(())
    }

    fn run<'c>(&self, module: &mut Module<'c>, run: &PassRun<'_, 'c>) -> Result<(), Diagnostic> {
        let is_parallel =
            run.is_nested() && !matches!(module.context().parallelism(), Parallelism::Off);
        let clone = self.callbacks.clone.filter(|_| is_parallel).map(|clone| {
            let mut idle = self.idle.lock();
            // SAFETY: C code gave the callback with its data, and the lock lets one thread in.
            idle.pop()
                .unwrap_or_else(|| unsafe { self.callbacks.instance(clone(self.original.get())) })
        });
        let data = clone.as_ref().unwrap_or(&self.original).get();
        let outcome = run_pass_body(module, |op, pass| {
            // SAFETY: C code gave the callback with its data.
            self.callbacks.run.map_or((), |run| unsafe { run(op, pass, data) })
        });
        self.idle.lock().extend(clone);
        outcome
    }
}

c_api!(
    /// A pass that is written in C, for operations called `opName`, or for any if that is empty.
    /// The dependent dialects load before it runs. Registered ones need not be listed: they load
    /// when used.
    fn mlirCreateExternalPass(
        passID: MlirTypeID,
        name: MlirStringRef,
        argument: MlirStringRef,
        description: MlirStringRef,
        opName: MlirStringRef,
        nDependentDialects: isize,
        dependentDialects: *mut MlirDialectHandle,
        callbacks: MlirExternalPassCallbacks,
        userData: *mut c_void,
    ) -> MlirPass {
        let (dialects, _) = (DialectRegistry::new(), required(callbacks.run)?);
        for handle in items(dependentDialects, nDependentDialects)? {
            handle.registry()?.append_to(&dialects)?;
        }
        MlirPass::of(External {
            title: name.text()?.to_owned(),
            names: PassNames::new(
                if argument.length == 0 { name } else { argument },
                description,
                opName,
            )?,
            dialects,
            callbacks,
            is_initialized: Mutex::new(false),
            idle: Mutex::default(),
            original: callbacks.instance(userData),
        })
    }

    /// An address as an identity.
    fn mlirTypeIDCreate(ptr: *const c_void) -> MlirTypeID {
        MlirTypeID { ptr }
    }

    /// Whether two identities are the same.
    fn mlirTypeIDEqual(typeID1: MlirTypeID, typeID2: MlirTypeID) -> bool {
        typeID1.ptr == typeID2.ptr
    }

    /// A hash that agrees with `mlirTypeIDEqual`.
    fn mlirTypeIDHashValue(typeID: MlirTypeID) -> usize {
        typeID.ptr.addr() >> 3
    }

    /// An allocator of identities.
    fn mlirTypeIDAllocatorCreate() -> MlirTypeIDAllocator {
        MlirTypeIDAllocator::new(Mutex::default())
    }

    /// Frees an allocator with its identities.
    fn mlirTypeIDAllocatorDestroy(allocator: MlirTypeIDAllocator) {
        drop(allocator.into_owned())
    }

    /// An identity that differs from all others.
    fn mlirTypeIDAllocatorAllocateTypeID(allocator: MlirTypeIDAllocator) -> MlirTypeID {
        let mut cells = allocator.get()?.lock();
        cells.push_back(0);
        MlirTypeID { ptr: cells.back().map_or(std::ptr::null(), std::ptr::from_ref).cast() }
    }
);
