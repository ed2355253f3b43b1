//! The passes that come with the crate. Apart from lowerings, they know operations only through
//! interfaces, such as [`SideEffects`](crate::SideEffects) and [`Fold`](crate::Fold), so they serve
//! every dialect.

mod canonicalize;
mod cse;
mod inline;
#[cfg(any(feature = "arith", feature = "func"))]
pub mod llvm;
mod loop_invariants;
mod op_stats;
mod reconcile_casts;
mod sccp;
mod shape;
mod strip_debug_info;
mod symbol_dce;

#[cfg(all(feature = "cf", feature = "scf"))]
pub use crate::dialects::scf::ConvertScfToCf;
pub use canonicalize::Canonicalize;
pub use cse::Cse;
pub use inline::Inline;
pub use loop_invariants::LoopInvariantCodeMotion;
pub use op_stats::PrintOpStats;
pub use reconcile_casts::ReconcileUnrealizedCasts;
pub use sccp::Sccp;
pub use strip_debug_info::StripDebugInfo;
pub use symbol_dce::SymbolDce;

use crate::{PassRegistry, Result};

/// Registers every pass of this module.
pub fn register_all_passes(passes: &PassRegistry) -> Result<()> {
    passes.register(Canonicalize::default)?;
    #[cfg(all(feature = "cf", feature = "scf"))]
    passes.register(ConvertScfToCf::default)?;
    passes.register(Cse::default)?;
    passes.register(Inline::default)?;
    passes.register(LoopInvariantCodeMotion::default)?;
    passes.register(PrintOpStats::default)?;
    passes.register(ReconcileUnrealizedCasts::default)?;
    passes.register(Sccp::default)?;
    passes.register(StripDebugInfo::default)?;
    passes.register(SymbolDce::default)?;
    Ok(())
}
