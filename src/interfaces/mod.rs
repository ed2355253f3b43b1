//! The questions that passes ask of operations and dialects. The bundled passes know no operation
//! by name, so they serve any dialect that answers these.

mod branch;
mod call;
mod effects;
mod fold;
mod function;
mod named;

pub use branch::Branch;
pub use call::{Call, CallBySymbol, CallByValue, Callable, Callee, ReturnLike};
pub use effects::{Effects, SideEffects};
pub use fold::{AcceptConstant, Fold, FoldResults, Folded, MaterializeConstant};
pub use function::{FunctionLike, Signature, StandardFunction, spread_signature_attributes};
