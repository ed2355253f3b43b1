//! Registries and contexts: all that is compiled without the feature `ir`.

mod builtin;
pub(crate) mod collections;
pub(crate) mod context;
pub(crate) mod dialect;
pub(crate) mod error;
pub(crate) mod registry;
pub(crate) mod store;
pub(crate) mod suggest;
pub(crate) mod sync;

pub use builtin::Builtin;
pub use context::{
    AnyDialect, AttributeName, Checkpoint, Context, LoadedDialect, Name, NameKind, OpenPromise,
    OperationName, Parallelism, PendingExtension, TypeName, kinds, serially,
};
pub use dialect::{
    Accepts, Contributable, Dependency, Dialect, DialectBuilder, DialectDefinition, Extension,
    ExtensionFn, Interface, Key, Kind, Model, ModelOf, Stage, Target, Verifier,
};
pub use error::{Error, ErrorKind, Result};
pub use registry::{DialectList, DialectRegistry, RegistryDifference};
pub use store::{in_private_pool, loading_context};
pub use sync::{WaitHook, set_wait_hook};
