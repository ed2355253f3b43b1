//! Dialects that arrive at run time: from IRDL, bundles, plugins and imported folders.

use std::ffi::c_void;

use dialect_registry::ffi::*;
use dialect_registry::{Plugin, c_api, irdl};

use crate::{MlirDialectRegistry, passes};

c_api!(
    /// Loads the dialects that a module defines in IRDL: all of them or, on an error, none.
    fn mlirLoadIRDLDialects(module: MlirModule) -> MlirLogicalResult {
        mlirModuleGetOperation(module).inspect(|root| {
            let dialects = irdl::Reader::new().read(root)?;
            irdl::append(root.context(), dialects.clone())?;
            Ok(dialects.iter().try_for_each(|dialect| {
                root.context().load_by_name(dialect.namespace()).map(drop)
            })?)
        })?
    }

    /// An empty bundle, which the caller owns. `key` is its identity: adding a bundle with the same
    /// key and contents again is a no-op. `release`, unless null, is called with `userData` once
    /// none of its callbacks can be called any more.
    fn drBundleCreate(
        key: MlirStringRef,
        userData: *mut c_void,
        release: Option<unsafe extern "C" fn(*mut c_void)>,
    ) -> DrBundle {
        let (data, key) = (Some(OwnedData::new(userData, release)), key.text()?.to_owned());
        if key.is_empty() {
            return Err(misuse("the key is empty; give the bundle one that no other has"));
        }
        Box::leak(Box::new(Bundle::new(Origin { label: key.clone(), key, data })))
    }

    /// Frees a bundle and its members. What was added from it stays.
    fn drBundleDestroy(bundle: DrBundle) {
        drop(bundle.optional().map(|bundle| Box::from_raw(bundle)))
    }

    /// Adds the dialects and extensions of a bundle to a registry, and registers its passes: all of
    /// them or, on an error, none. That error, or the first mistake in filling it, goes to standard
    /// error.
    fn drRegistryAddBundle(registry: MlirDialectRegistry, bundle: DrBundle) -> MlirLogicalResult {
        // The bundle would keep the report for itself.
        let add = || Ok(bundle.sealed()?.add_to(registry.get()?, passes()).map(|()| true)?);
        guarded("drRegistryAddBundle", add, |_| ())
    }

    /// Like `drRegistryAddBundle`, for a context that other threads may be using, which gets the
    /// error.
    fn drContextAddBundle(context: MlirContext, bundle: DrBundle) -> MlirLogicalResult {
        let context = context.get()?;
        bundle.sealed()?.append_to(context, passes())?
    }

    /// Loads the plugin in the file `path`, and adds it as `drRegistryAddBundle` does.
    fn drRegistryLoadPlugin(
        registry: MlirDialectRegistry,
        path: MlirStringRef,
    ) -> MlirLogicalResult {
        Plugin::open(path.text()?)?.add_to(registry.get()?, passes())?
    }

    /// Loads the plugin in the file `path`, and adds it as `drContextAddBundle` does.
    fn drContextLoadPlugin(context: MlirContext, path: MlirStringRef) -> MlirLogicalResult {
        Plugin::open(path.text()?)?.append_to(context.get()?, passes())?
    }

    /// Registers the dialects that `dialect-import` has put in the folder `path`, except those
    /// that the registry has. Each file is read when its dialect is first needed. An error goes to
    /// standard error.
    #[cfg(feature = "tablegen")]
    fn drRegistryAddDialectFolder(
        registry: MlirDialectRegistry,
        path: MlirStringRef,
    ) -> MlirLogicalResult {
        dialect_registry::tablegen::register_folder(registry.get()?, path.text()?).map(drop)?
    }

    /// Like `drRegistryAddDialectFolder`, for a context that other threads may be using, which
    /// gets the error.
    #[cfg(feature = "tablegen")]
    fn drContextAddDialectFolder(context: MlirContext, path: MlirStringRef) -> MlirLogicalResult {
        dialect_registry::tablegen::append_folder(context.get()?, path.text()?).map(drop)?
    }
);
