//! The questions that passes ask of operations and dialects. The bundled passes know no operation
//! by name, so they serve any dialect that answers these.

mod branch;
mod call;
mod confinement;
mod effects;
mod fold;
mod function;
mod inlining;
mod named;
mod region_branch;
mod renaming;
mod speculation;
mod symbols;

pub use branch::Branch;
pub use call::{Call, CallBySymbol, CallByValue, Callable, Callee, ReturnLike};
pub use confinement::Confinement;
pub use effects::{Effects, SideEffects};
pub use fold::{AcceptConstant, Fold, FoldResults, Folded, MaterializeConstant, fold_fn};
pub use function::{FunctionLike, Signature, StandardFunction, spread_signature_attributes};
pub use inlining::{Inlinable, Inlining};
pub use region_branch::{Loop, LoopLike, RegionBranch, RegionEdge, RegionEdges, RunsOnce};
pub use speculation::{Speculatable, Speculation};
pub(crate) use symbols::{Resolved, Resolver, Scope};
pub use symbols::{SymbolUse, Visibility};
