//! Moving nodes from one module to another without copying them.

mod annex;
mod lend;
pub(crate) mod loose;
pub(crate) mod renumber;
pub(crate) mod surroundings;
