//! The questions that passes ask of operations and dialects. The bundled passes know no operation
//! by name, so they serve any dialect that answers these.

mod branch;
mod effects;
mod fold;
mod named;

pub use branch::Branch;
pub use effects::{Effects, SideEffects};
pub use fold::{AcceptConstant, Fold, FoldResults, Folded, MaterializeConstant};
