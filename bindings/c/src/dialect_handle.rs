//! Dialect handles: how a library names a dialect to C code.
//!
//! A handle points at MLIR's three functions, and then at what says whose they are. The functions
//! of MLIR itself, or of another copy of this library, would misread our registries and contexts,
//! so such a handle is refused before any of them is called.

use std::ffi::c_void;

use dialect_registry::ffi::*;
use dialect_registry::{Dialect, DialectRegistry, c_api, c_structs, plain_arguments};

use crate::MlirDialectRegistry;

/// Marks the handles that are made for this library.
pub const DR_HANDLE_MAGIC: u32 = 0x4852_4944;

c_structs!(
    /// Names a dialect that is linked in. It is valid for the whole process.
    pub struct MlirDialectHandle {
        pub ptr: *const c_void,
    }

    /// What a dialect handle points at. `DR_DEFINE_DIALECT_HANDLE` fills it in.
    pub struct DrDialectHooks {
        pub insert: Option<unsafe extern "C" fn(MlirDialectRegistry)>,
        pub load: Option<unsafe extern "C" fn(MlirContext) -> MlirDialect>,
        pub getNamespace: Option<unsafe extern "C" fn() -> MlirStringRef>,
        /// `DR_HANDLE_MAGIC`.
        pub magic: u32,
        /// The `DR_ABI_VERSION` that the functions were built with.
        pub abiVersion: u32,
        /// The `drLibraryIdentity` that the functions are linked to.
        pub libraryIdentity: Option<unsafe extern "C" fn() -> *const c_void>,
    }
);

plain_arguments!(MlirDialectHandle);

/// Gives a Rust dialect its `mlirGetDialectHandle__NS__`, in a library that depends on this
/// package.
///
/// ```
/// use dialect_registry::{Dialect, DialectBuilder, Result};
///
/// struct Toy;
///
/// impl Dialect for Toy {
///     const NAMESPACE: &str = "toy";
///
///     fn initialize(dialect: &mut DialectBuilder) -> Result<Self> {
///         dialect.operation("toy.add");
///         Ok(Toy)
///     }
/// }
///
/// dialect_registry_c::dialect_handle!(toy, Toy);
/// ```
#[macro_export]
macro_rules! dialect_handle {
    ($namespace:ident, $dialect:ty) => {
        const _: () = {
            #[unsafe(export_name = concat!("mlirGetDialectHandle__", stringify!($namespace), "__"))]
            extern "C" fn handle() -> $crate::MlirDialectHandle {
                $crate::MlirDialectHandle::of::<$dialect>()
            }
        };
    };
}

/// Not exported, so that the dynamic linker cannot put another copy's in its place.
extern "C" fn this_copy() -> *const c_void {
    static MARK: std::sync::atomic::AtomicU8 = std::sync::atomic::AtomicU8::new(0);
    MARK.as_ptr().cast()
}

unsafe extern "C" fn insert<D: Dialect>(registry: MlirDialectRegistry) {
    // SAFETY: the C API's contract.
    guarded(
        "mlirDialectHandleInsertDialect",
        || Ok(unsafe { registry.get() }?.insert::<D>()?),
        |_| (),
    )
}

unsafe extern "C" fn load<D: Dialect>(context: MlirContext) -> MlirDialect {
    // SAFETY: the C API's contract.
    unsafe {
        let load = || Ok(context.get()?.load::<D>()?.untyped().into_c());
        guarded("mlirDialectHandleLoadDialect", load, |pending| context.report(pending))
    }
}

extern "C" fn namespace<D: Dialect>() -> MlirStringRef {
    D::NAMESPACE.into_c()
}

impl MlirDialectHandle {
    /// The handle of `D`.
    pub fn of<D: Dialect>() -> Self {
        let hooks = const {
            &DrDialectHooks {
                insert: Some(insert::<D>),
                load: Some(load::<D>),
                getNamespace: Some(namespace::<D>),
                magic: DR_HANDLE_MAGIC,
                abiVersion: DR_ABI_VERSION,
                libraryIdentity: Some(this_copy),
            }
        };
        MlirDialectHandle { ptr: std::ptr::from_ref(hooks).cast() }
    }

    /// Any handle can say this, since it passes no registry or context.
    unsafe fn namespace(self) -> Outcome<MlirStringRef> {
        if self.ptr.is_null() {
            return Err(absent("dialect handle"));
        }
        // SAFETY: every handle starts with the three functions.
        unsafe { Ok(required((*self.ptr.cast::<DrDialectHooks>()).getNamespace)?()) }
    }

    /// Its functions, if they can be given this library's registries and contexts.
    unsafe fn hooks(self) -> Outcome<&'static DrDialectHooks> {
        let hooks = self.ptr.cast::<DrDialectHooks>();
        // SAFETY: each field is read only once those before it say that it is there. The magic of
        // one of MLIR's handles is whatever static data follows it.
        unsafe {
            let namespace = self.namespace()?;
            let why = if (&raw const (*hooks).magic).read_volatile() != DR_HANDLE_MAGIC {
                "for another library, such as MLIR; define it with dialect_handle! or \
                 DR_DEFINE_DIALECT_HANDLE"
                    .to_owned()
            } else if (*hooks).abiVersion != DR_ABI_VERSION {
                let version = (*hooks).abiVersion;
                format!(
                    "for ABI version {version}, and this library has version {DR_ABI_VERSION}; \
                     rebuild it"
                )
            } else if required((*hooks).libraryIdentity)?() != this_copy() {
                "against another copy of this library; link both to one copy, or make the dialect a plugin".to_owned()
            } else {
                return Ok(&*hooks);
            };
            Err(misuse(format_args!(
                "the handle of dialect '{}' was built {why}",
                namespace.text()?
            )))
        }
    }

    /// A registry that holds its dialect.
    pub(crate) unsafe fn registry(self) -> Outcome<DialectRegistry> {
        let mut registry = DialectRegistry::new();
        // SAFETY: the C API's contract, and the registry outlives the call.
        unsafe {
            required(self.hooks()?.insert)?(MlirDialectRegistry {
                ptr: (&raw mut registry).cast(),
            });
            let namespace = self.namespace()?.text()?;
            if registry.get(namespace).is_none() {
                return Err(misuse(format_args!(
                    "the handle of dialect '{namespace}' did not insert that dialect"
                )));
            }
        }
        Ok(registry)
    }
}

c_api!(
    /// An address that tells this copy of the library from any other in the process.
    fn drLibraryIdentity() -> *const c_void {
        this_copy()
    }

    /// The namespace of the dialect of a handle.
    fn mlirDialectHandleGetNamespace(handle: MlirDialectHandle) -> MlirStringRef {
        handle.namespace()?
    }

    /// Adds the dialect of a handle to a registry.
    fn mlirDialectHandleInsertDialect(handle: MlirDialectHandle, registry: MlirDialectRegistry) {
        required(handle.hooks()?.insert)?(registry)
    }

    /// Registers the dialect of a handle in a context, without loading it.
    fn mlirDialectHandleRegisterDialect(handle: MlirDialectHandle, context: MlirContext) {
        drContextAddHandle(context, handle);
    }

    /// Like `mlirDialectHandleRegisterDialect`, and says whether it succeeded.
    fn drContextAddHandle(context: MlirContext, handle: MlirDialectHandle) -> MlirLogicalResult {
        context.get()?.append_registry(&handle.registry()?)?
    }

    /// Loads the dialect of a handle, which need not be registered.
    fn mlirDialectHandleLoadDialect(
        handle: MlirDialectHandle,
        context: MlirContext,
    ) -> MlirDialect {
        required(handle.hooks()?.load)?(context)
    }
);
