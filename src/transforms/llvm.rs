//! The extensions that [translate](crate::llvm) `func`, `arith`, `cf` and `memref` to LLVM IR.

#[cfg(feature = "arith")]
pub use crate::dialects::arith::llvm::arith_to_llvm;
#[cfg(feature = "cf")]
pub use crate::dialects::cf::llvm::cf_to_llvm;
#[cfg(feature = "func")]
pub use crate::dialects::func::llvm::func_to_llvm;
#[cfg(feature = "memref")]
pub use crate::dialects::memref::llvm::memref_to_llvm;

/// Adds the translation of each of these dialects whose feature is on. It registers no dialect.
pub fn register_all_llvm_translations(registry: &crate::DialectRegistry) {
    #[cfg(feature = "arith")]
    registry.add_extension(arith_to_llvm());
    #[cfg(feature = "cf")]
    registry.add_extension(cf_to_llvm());
    #[cfg(feature = "func")]
    registry.add_extension(func_to_llvm());
    #[cfg(feature = "memref")]
    registry.add_extension(memref_to_llvm());
}
