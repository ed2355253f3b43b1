//! A context and dialect registry for multithreaded compilers: any thread loads any dialect at any
//! time, and every schedule gives the same result.
//!
//! | To | Start from |
//! |---|---|
//! | define a dialect, an interface or an extension | [`Dialect`], [`interface!`], [`Extension`] |
//! | say what is available, and load it | [`DialectRegistry`], [`Context`] |
//! | read, build, edit and print IR | [`parse_module`], [`Module`], [`Type`], [`Attribute`] |
//! | give operations a syntax and a verifier | [`define`] |
//!
//! The manual is in the repository's `docs/` folder.

mod builtin;
mod collections;
mod context;
#[cfg(feature = "ir")]
pub mod define;
mod dialect;
#[cfg(feature = "ir")]
pub mod dialects;
#[cfg(feature = "cli")]
pub mod driver;
mod error;
#[cfg(feature = "plugins")]
#[doc(hidden)]
pub mod ffi;
#[cfg(feature = "ir")]
mod interfaces;
#[cfg(feature = "ir")]
mod ir;
#[cfg(feature = "ir")]
pub mod llvm;
#[cfg(feature = "ir")]
pub mod parser;
#[cfg(feature = "ir")]
mod pass;
#[cfg(feature = "plugins")]
mod plugin;
mod registry;
mod store;
mod suggest;
mod sync;
#[cfg(feature = "ir")]
pub mod transforms;

pub use builtin::Builtin;
pub use context::{
    AnyDialect, AttributeName, Checkpoint, Context, LoadedDialect, Name, NameKind, OpenPromise, OperationName,
    Parallelism, PendingExtension, TypeName, kinds, serially,
};
pub use dialect::{
    Accepts, Dependency, Dialect, DialectBuilder, DialectDefinition, Extension, ExtensionFn, Interface, Key, Kind,
    Model, ModelOf, Stage, Target, Verifier,
};
#[cfg(feature = "ir")]
pub use dialects::builtin::ModuleOp;
#[cfg(feature = "irdl")]
pub use dialects::irdl;
#[cfg(feature = "ir")]
pub use dialects::register_all_dialects;
pub use error::{Error, ErrorKind, Result};
#[cfg(feature = "ir")]
pub use interfaces::{AcceptConstant, Effects, Fold, FoldResults, Folded, MaterializeConstant, SideEffects};
#[cfg(feature = "ir")]
pub use ir::*;
#[cfg(feature = "ir")]
pub use parser::{parse_attribute, parse_location, parse_module, parse_operation, parse_type};
#[cfg(feature = "ir")]
pub use pass::{
    FnPass, IrPrinting, MAX_PIPELINE_DEPTH, OptionValue, Pass, PassInfo, PassManager, PassOption, PassOptions,
    PassRegistry, PassRun, PassSelection, Pipeline, pass_fn,
};
#[cfg(feature = "plugins")]
pub use plugin::Plugin;
pub use registry::{DialectList, DialectRegistry, RegistryDifference};
pub use store::{in_private_pool, loading_context};
pub use sync::{WaitHook, set_wait_hook};

// For `link_registration!`.
#[cfg(feature = "linked")]
#[doc(hidden)]
pub use {inventory, registry::LinkedRegistration};

// The pages under docs/, whose snippets run as doctests.
#[cfg(doctest)]
mod docs {
    #[doc = include_str!("../README.md")]
    mod readme {}
    #[doc = include_str!("../docs/registry-and-context.md")]
    mod registry_and_context {}
    #[cfg(feature = "arith")]
    #[doc = include_str!("../docs/defining-dialects.md")]
    mod defining_dialects {}
    #[cfg(feature = "ir")]
    #[doc = include_str!("../docs/dialects.md")]
    mod dialects {}
    #[cfg(feature = "ir")]
    #[doc = include_str!("../docs/ir.md")]
    mod ir {}
    #[cfg(feature = "ir")]
    #[doc = include_str!("../docs/llvm-ir.md")]
    mod llvm_ir {}
    #[cfg(feature = "ir")]
    #[doc = include_str!("../docs/loops-and-memory.md")]
    mod loops_and_memory {}
    #[cfg(feature = "plugins")]
    #[doc = include_str!("../docs/plugins.md")]
    mod plugins {}
    #[cfg(feature = "ir")]
    #[doc = include_str!("../docs/text.md")]
    mod text {}
    #[cfg(all(feature = "cf", feature = "func", feature = "scf"))]
    #[doc = include_str!("../docs/passes.md")]
    mod passes {}
    #[cfg(feature = "irdl")]
    #[doc = include_str!("../docs/irdl.md")]
    mod irdl {}
    #[cfg(feature = "ir")]
    #[doc = include_str!("../docs/types-and-attributes.md")]
    mod types_and_attributes {}
}
