//! Operations, blocks, regions and values.

mod attributes;
mod block;
mod create;
mod handles;
mod lists;
mod operation;
mod print;
mod store;
mod value;
mod walk;

pub use attributes::*;
pub use block::*;
pub use create::*;
pub use handles::*;
pub use operation::*;
pub use print::*;
pub use store::*;
pub use value::*;
pub use walk::*;
