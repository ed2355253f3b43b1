//! The passes that come with the crate. Apart from lowerings, they know operations only through
//! interfaces, such as [`SideEffects`](crate::SideEffects) and [`Fold`](crate::Fold), so they serve every dialect.

mod canonicalize;
mod cse;
mod fold_budget;
#[cfg(any(feature = "arith", feature = "func"))]
pub mod llvm;
mod op_stats;
#[cfg(all(feature = "cf", feature = "scf"))]
mod scf_to_cf;
mod shape;

pub use canonicalize::Canonicalize;
pub use cse::Cse;
pub use op_stats::PrintOpStats;
#[cfg(all(feature = "cf", feature = "scf"))]
pub use scf_to_cf::ConvertScfToCf;

use crate::ir::{BlockId, DominatorTree, Region};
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

/// The reachable blocks of `region` in a pre-order of its dominator tree, with their depths there.
/// In that order, values are defined before they are used.
pub(crate) fn blocks_by_dominance(region: Region<'_, '_>) -> smallvec::SmallVec<[(BlockId, usize); 1]> {
    match region.entry() {
        Some(entry) if entry.next().is_some() => {
            DominatorTree::new(region).pre_order().into_iter().map(|(block, depth)| (block.id(), depth)).collect()
        }
        entry => entry.map(|entry| (entry.id(), 0)).into_iter().collect(),
    }
}
