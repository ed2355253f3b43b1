//! Operations, blocks, regions and values.

mod attributes;
mod block;
mod by_slot;
mod create;
mod directory;
mod handles;
mod lending;
mod lists;
mod names;
mod operation;
mod outline;
mod print;
mod store;
mod value;
mod walk;

pub use attributes::*;
pub use block::*;
pub use create::*;
pub use handles::*;
pub(super) use lending::with_root_in_store;
pub use operation::*;
pub use print::*;
pub use store::*;
pub use value::*;
pub use walk::*;
