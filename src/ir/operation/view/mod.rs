//! Reading: the views that borrow a module, and walks over them.

pub(crate) mod block;
pub(crate) mod op;
pub(crate) mod value;
pub(crate) mod walk;
