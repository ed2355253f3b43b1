//! How a module keeps its IR: boxed *nodes* in tables, which name each other by *slot*.
//!
//! Nothing here checks an id or reports an error. The folders beside it do that first.
//!
//! A few steps of making, copying and moving an operation are `inline(always)`, here and in `edit`.
//! Inlined, a step reuses the lookups of the check before it. Without that, `cargo bench --bench
//! editing` shows a move to take half as long again, and building and copying a tenth longer or more.

pub(crate) mod links;
pub(crate) mod name_index;
pub(crate) mod node;
pub(crate) mod order;
pub(crate) mod pages;
pub(crate) mod siblings;
pub(crate) mod side_table;
pub(crate) mod slots;
pub(crate) mod subtree;
pub(crate) mod table;
