//! The passes that come with the crate. Apart from lowerings, they know operations only through
//! interfaces, such as [`SideEffects`](crate::SideEffects) and [`Fold`](crate::Fold), so they serve
//! every dialect.

mod canonicalize;
mod cse;
mod fold_budget;
mod op_stats;
mod shape;

#[cfg(all(feature = "cf", feature = "scf"))]
pub use crate::dialects::scf::ConvertScfToCf;
pub use canonicalize::Canonicalize;
pub use cse::Cse;
pub use op_stats::PrintOpStats;

use crate::{PassRegistry, Result};

/// Registers every pass of this module.
pub fn register_all_passes(passes: &PassRegistry) -> Result<()> {
    passes.register(Canonicalize::default)?;
    #[cfg(all(feature = "cf", feature = "scf"))]
    passes.register(ConvertScfToCf::default)?;
    passes.register(Cse::default)?;
    passes.register(PrintOpStats::default)?;
    Ok(())
}

/// The extensions that [translate](crate::llvm) scalar `func`, `arith` and `cf` to LLVM IR.
#[cfg(any(feature = "arith", feature = "func"))]
pub mod llvm {
    #[cfg(feature = "arith")]
    pub use crate::dialects::arith::llvm::arith_to_llvm;
    #[cfg(feature = "cf")]
    pub use crate::dialects::cf::llvm::cf_to_llvm;
    #[cfg(feature = "func")]
    pub use crate::dialects::func::llvm::func_to_llvm;

    /// Adds the translation of each of these dialects whose feature is on. It registers no dialect.
    pub fn register_all_llvm_translations(registry: &crate::DialectRegistry) {
        #[cfg(feature = "arith")]
        registry.add_extension(arith_to_llvm());
        #[cfg(feature = "cf")]
        registry.add_extension(cf_to_llvm());
        #[cfg(feature = "func")]
        registry.add_extension(func_to_llvm());
    }
}
