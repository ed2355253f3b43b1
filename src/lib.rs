//! A context and dialect registry for multithreaded compilers: any thread loads any dialect at any
//! time, and every schedule gives the same result.
//!
//! A [`DialectRegistry`] says which dialects and extensions exist. A [`Context`] loads them when
//! they are first needed, on whichever thread that is.
//!
//! ```
//! use dialect_registry::{Context, DialectRegistry, Extension, interface};
//!
//! struct Cost(u32);
//! interface!(Cost);
//!
//! let registry = DialectRegistry::new();
//! registry.insert_dynamic("toy", |toy| Ok(_ = toy.operation("toy.mul")))?;
//! registry.add_extension(Extension::by_name("toy costs", ["toy"], |stage| {
//!     stage.operation("toy.mul").attach::<Cost>(Cost(3));
//!     Ok(())
//! }));
//!
//! let context = Context::with_registry(&registry)?;
//! let cost = || context.operation_name("toy.mul").interface::<Cost>().unwrap().unwrap().0;
//! std::thread::scope(|scope| {
//!     scope.spawn(|| assert_eq!(cost(), 3));
//!     scope.spawn(|| assert_eq!(cost(), 3));
//! });
//! # Ok::<(), dialect_registry::Error>(())
//! ```
//!
//! # The core
//!
//! It is all that you get with `default-features = false`, and works under an IR of your own.
//!
//! | To | Start from |
//! |---|---|
//! | define a dialect | [`Dialect`], or [`DialectDefinition`] at run time |
//! | define an interface, and attach it from outside | [`interface!`], [`Extension`] |
//! | say what is available | [`DialectRegistry`] |
//! | load dialects, and ask about their members | [`Context`], [`OperationName`], [`LoadedDialect`] |
//!
#![cfg_attr(
    feature = "ir",
    doc = "
# The IR

| To | Start from |
|---|---|
| read, build, edit and print IR | [`parse_module`], [`Module`], [`Type`], [`Attribute`]; all of it is in [`ir`] |
| give operations a syntax and a verifier | [`define`] |
| write and run passes | [`Pass`], [`PassManager`]; all of it is in [`pass`] |
| rewrite and convert IR with patterns | [`rewrite`] |
| use the bundled dialects and passes | [`dialects`], [`transforms`], [`llvm`] |
"
)]
//!
//! The manual is in the repository's `docs/` folder.

mod core;
#[cfg(feature = "ir")]
pub mod define;
#[cfg(feature = "ir")]
pub mod dialects;
#[cfg(feature = "cli")]
pub mod driver;
#[cfg(feature = "plugins")]
#[doc(hidden)]
pub mod ffi;
#[cfg(feature = "ir")]
pub mod interfaces;
#[cfg(feature = "ir")]
pub mod ir;
#[cfg(feature = "ir")]
pub mod llvm;
#[cfg(feature = "ir")]
pub mod pass;
#[cfg(feature = "plugins")]
mod plugin;
#[cfg(feature = "ir")]
pub mod rewrite;
#[cfg(feature = "tablegen")]
pub mod tablegen;
#[cfg(feature = "ir")]
pub mod transforms;

pub use crate::core::*;
#[cfg(feature = "irdl")]
pub use dialects::irdl;
#[cfg(feature = "plugins")]
pub use plugin::Plugin;
// Beside the core, the root has only the names that most users of the IR need.
#[cfg(feature = "ir")]
use ir::*;
#[cfg(feature = "ir")]
pub use {
    dialects::{builtin::ModuleOp, register_all_dialects},
    interfaces::{
        AcceptConstant, Effects, Fold, FoldResults, Folded, MaterializeConstant, SideEffects,
        fold_fn,
    },
    ir::text::parser::{
        self, parse_attribute, parse_location, parse_module, parse_operation, parse_type,
    },
    ir::{
        AffineExpr, AffineMap, Attribute, AttributeKind, BigInt, Block, BlockId, BlockPoint,
        Builder, Cancellation, ConstantHooks, DYNAMIC, Diagnostic, Dictionary, FloatFormat,
        FloatValue, InsertPoint, Location, LocationKind, MAX_NESTING, MAX_REGION_DEPTH, Mapping,
        MemRefElement, MemRefLayout, Module, NamedAttribute, Op, OpHooks, OpId, OpPrinter,
        OpVerifier, OpView, Opaque, OperationState, OwnedAttribute, OwnedModule, OwnedType,
        Parametric, PrintOptions, Printer, Region, RegionId, Severity, Signedness, Source,
        StringAttr, Symbol, SymbolSummary, SymbolTable, SymbolTables, Traits, Type, TypeKind, Use,
        Value, ValueId, VectorElement, Walk,
    },
    pass::{
        IrPrinting, Pass, PassManager, PassOptions, PassRegistry, PassRun, PassSelection, Pipeline,
        pass_fn,
    },
};

// For `link_registration!`.
#[cfg(feature = "linked")]
#[doc(hidden)]
pub use {crate::core::registry::LinkedRegistration, inventory};

// The pages under docs/, whose snippets run as doctests.
#[cfg(doctest)]
mod docs {
    #[doc = include_str!("../README.md")]
    mod readme {}
    #[doc = include_str!("../docs/registry-and-context.md")]
    mod registry_and_context {}
    #[doc = include_str!("../docs/coherence.md")]
    mod coherence {}
    #[cfg(feature = "arith")]
    #[doc = include_str!("../docs/defining-dialects.md")]
    mod defining_dialects {}
    #[cfg(feature = "ir")]
    #[doc = include_str!("../docs/dialects.md")]
    mod dialects {}
    #[cfg(feature = "ir")]
    #[doc = include_str!("../docs/ir.md")]
    mod ir {}
    #[cfg(feature = "func")]
    #[doc = include_str!("../docs/interfaces.md")]
    mod interfaces {}
    #[cfg(feature = "ir")]
    #[doc = include_str!("../docs/llvm-ir.md")]
    mod llvm_ir {}
    #[cfg(feature = "ir")]
    #[doc = include_str!("../docs/loops-and-memory.md")]
    mod loops_and_memory {}
    #[cfg(feature = "plugins")]
    #[doc = include_str!("../docs/plugins.md")]
    mod plugins {}
    #[cfg(all(feature = "arith", feature = "func"))]
    #[doc = include_str!("../docs/rewriting.md")]
    mod rewriting {}
    #[cfg(feature = "ir")]
    #[doc = include_str!("../docs/text.md")]
    mod text {}
    #[cfg(all(feature = "cf", feature = "func", feature = "scf"))]
    #[doc = include_str!("../docs/passes.md")]
    mod passes {}
    #[cfg(feature = "irdl")]
    #[doc = include_str!("../docs/irdl.md")]
    mod irdl {}
    #[cfg(feature = "tablegen")]
    #[doc = include_str!("../docs/tablegen.md")]
    mod tablegen {}
    #[cfg(feature = "ir")]
    #[doc = include_str!("../docs/types-and-attributes.md")]
    mod types_and_attributes {}
}
