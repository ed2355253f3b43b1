//! Modules, operations, regions, blocks and values.
//!
//! `store` owns the IR, and `handle` leads into a store. Neither knows a class. The other modules
//! are the classes, which hold handles.

mod attribute_map;
mod block;
mod create;
mod handle;
mod insertion;
mod linked;
mod lists;
mod module;
mod operation;
mod print;
mod protocols;
mod request;
pub(crate) mod store;
mod symbols;
mod uses;
mod value;
mod view;
mod walk;

use pyo3::prelude::*;

pub(crate) use self::handle::Handle;
pub(crate) use self::insertion::InsertionPoint;
pub(crate) use self::module::Module;
pub(crate) use self::operation::OperationBase;
pub(crate) use self::value::Value;
pub(crate) use self::view::{OpView, Operation};
use crate::objects::add_classes;

pub(crate) fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    add_classes!(
        module;
        attribute_map::OpAttributeMap, block::Block, block::Region, InsertionPoint, Module, OperationBase, Operation,
        OpView, symbols::SymbolTable, value::BlockArgument, uses::OpOperand, value::OpResult, value::Value,
        walk::WalkOrder, walk::WalkResult, linked::BlockList, linked::OperationIterator, linked::OperationList,
        print::AsmState,
    );
    lists::add_to(module)?;
    value::add_to(module)?;
    protocols::register(module)
}
