//! Making and configuring contexts and registries.

use std::ffi::c_void;

use dialect_registry::ffi::*;
use dialect_registry::{Context, DialectRegistry, Parallelism, c_api, c_structs, plain_arguments};

use crate::{boxed_handle, for_c};

c_structs!(
    /// The dialects and extensions that a context may load. Every call on it is safe from any
    /// thread.
    pub struct MlirDialectRegistry {
        pub ptr: *mut c_void,
    }
);

boxed_handle!(MlirDialectRegistry, DialectRegistry, "registry");
plain_arguments!(MlirDialectRegistry);

fn set_threading(context: &Context, enabled: bool) {
    context.set_parallelism(if enabled { Parallelism::GlobalPool } else { Parallelism::Off });
}

c_api!(
    /// A context that knows `builtin` alone, which the caller owns. It starts no threads.
    fn mlirContextCreate() -> MlirContext {
        for_c(Context::new())
    }

    /// Like `mlirContextCreate`. With threading off, work stays on the calling thread, and the
    /// context is still safe from any thread.
    fn mlirContextCreateWithThreading(threadingEnabled: bool) -> MlirContext {
        let context = Context::new();
        set_threading(&context, threadingEnabled);
        for_c(context)
    }

    /// A context that can load what `registry` holds now. It loads only `builtin`.
    fn mlirContextCreateWithRegistry(
        registry: MlirDialectRegistry,
        threadingEnabled: bool,
    ) -> MlirContext {
        let context = Context::with_registry(registry.get()?)?;
        set_threading(&context, threadingEnabled);
        for_c(context)
    }

    /// A new context with the same registry, loaded dialects, settings and diagnostic handlers, at
    /// almost no cost. It has types and attributes of its own, and may outlive `context`.
    fn drContextFork(context: MlirContext) -> MlirContext {
        context.get()?.fork()
    }

    /// Frees a context with its types, attributes and locations. Destroy its IR first.
    fn mlirContextDestroy(context: MlirContext) {
        // A panic in a dialect's destructor cannot be reported to the context that is going.
        guarded("mlirContextDestroy", || Ok(context.into_owned().map_or((), drop)), |_| ())
    }

    /// Sets whether the IR may name dialects that are not registered.
    fn mlirContextSetAllowUnregisteredDialects(context: MlirContext, allow: bool) {
        context.get()?.allow_unregistered_dialects(allow)
    }

    /// Sets whether parsing, verifying, printing and passes may use several threads.
    fn mlirContextEnableMultithreading(context: MlirContext, enable: bool) {
        set_threading(context.get()?, enable)
    }

    /// How many dialects are registered, `builtin` included.
    fn mlirContextGetNumRegisteredDialects(context: MlirContext) -> isize {
        context.get()?.available_dialects().len()
    }

    /// How many dialects are loaded at this moment.
    fn mlirContextGetNumLoadedDialects(context: MlirContext) -> isize {
        context.get()?.loaded_dialects().len()
    }

    /// Gives a context what `registry` holds now: all of it or, on an error, nothing.
    fn mlirContextAppendDialectRegistry(ctx: MlirContext, registry: MlirDialectRegistry) {
        ctx.get()?.append_registry(registry.get()?)?
    }

    /// Loads every registered dialect. Nothing needs this: each loads when it is first used.
    fn mlirContextLoadAllAvailableDialects(context: MlirContext) {
        context.get()?.load_all()?
    }

    /// A registry that holds `builtin` alone, which the caller owns.
    fn mlirDialectRegistryCreate() -> MlirDialectRegistry {
        MlirDialectRegistry::new(DialectRegistry::new())
    }

    /// Frees a registry. Contexts that were given it are not affected.
    fn mlirDialectRegistryDestroy(registry: MlirDialectRegistry) {
        drop(registry.into_owned())
    }
);
