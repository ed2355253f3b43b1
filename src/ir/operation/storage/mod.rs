//! How a module keeps its IR: boxed *nodes* in tables, which name each other by *slot*.
//!
//! Nothing here checks an id or reports an error. The folders beside it do that first.

pub(crate) mod links;
pub(crate) mod node;
pub(crate) mod order;
pub(crate) mod pages;
pub(crate) mod side_table;
pub(crate) mod slots;
pub(crate) mod subtree;
pub(crate) mod table;
