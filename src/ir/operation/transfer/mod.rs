//! Moving nodes from one module to another without copying them.

pub(crate) mod lend;
pub(crate) mod renumber;
