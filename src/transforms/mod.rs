//! The passes that come with the crate. Apart from lowerings, they know operations only through
//! interfaces, such as [`SideEffects`](crate::SideEffects) and [`Fold`](crate::Fold), so they serve
//! every dialect.

mod canonicalize;
mod cse;
#[cfg(any(feature = "arith", feature = "func"))]
pub mod llvm;
mod op_stats;
mod reconcile_casts;
mod shape;

#[cfg(all(feature = "cf", feature = "scf"))]
pub use crate::dialects::scf::ConvertScfToCf;
pub use canonicalize::Canonicalize;
pub use cse::Cse;
pub use op_stats::PrintOpStats;
pub use reconcile_casts::ReconcileUnrealizedCasts;

use crate::{PassRegistry, Result};

/// Registers every pass of this module.
pub fn register_all_passes(passes: &PassRegistry) -> Result<()> {
    passes.register(Canonicalize::default)?;
    #[cfg(all(feature = "cf", feature = "scf"))]
    passes.register(ConvertScfToCf::default)?;
    passes.register(Cse::default)?;
    passes.register(PrintOpStats::default)?;
    passes.register(ReconcileUnrealizedCasts::default)?;
    Ok(())
}
