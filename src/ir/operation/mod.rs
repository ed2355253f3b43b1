//! Operations, blocks, regions and values.
//!
//! A [`Module`] owns all of them. Code *reads* through views ([`Op`], [`Block`], [`Region`],
//! [`Value`]), which borrow the module, and *edits* through methods of the module, which take ids
//! ([`OpId`] and so on). An id borrows nothing and stays valid wherever its subject moves within
//! the module. An id of something erased, or of another module, is an error.
//!
//! Inside, every operation, block, region and block argument is one boxed node in a paged table,
//! and nodes refer to each other by slot number. Nothing owns its children, so nothing recurses
//! when a module drops. To change functions in parallel, a module *lends* each one's boxes to a
//! private module with the same numbering (see `lend`): the threads then hold disjoint `&mut`
//! borrows, with no lock.

mod attributes;
mod block;
mod builder;
#[cfg(feature = "plugins")]
mod by_slot;
mod clone;
mod create;
mod defaults;
mod edit;
mod edit_blocks;
mod hooks;
mod id;
mod lend;
mod links;
mod metadata;
mod module;
mod node;
mod op;
mod order;
mod pages;
mod renumber;
#[cfg(feature = "plugins")]
mod shared;
mod side_table;
mod slots;
mod subtree;
mod symbol;
mod table;
mod traits;
mod uses;
mod value;
mod walk;

pub use block::{Block, Region};
pub use builder::Builder;
#[cfg(feature = "plugins")]
pub(crate) use by_slot::NO_SLOT;
pub use clone::Mapping;
pub use create::OperationState;
#[cfg(feature = "plugins")]
pub(crate) use create::Parts;
pub(super) use create::check_known;
pub use edit::InsertPoint;
pub use edit_blocks::BlockPoint;
pub use hooks::{InherentAttribute, OpHooks, OpVerifier};
pub use id::{BlockId, OpId, RegionId, ValueId};
pub use module::Module;
pub use op::{Op, OpView};
pub use renumber::Renumbering;
pub(crate) use side_table::SideTable;
pub(crate) use symbol::LazySymbols;
pub use symbol::{Symbol, SymbolSummary, SymbolTable, SymbolTables};
pub use traits::Traits;
pub use value::{Use, Value, ValueOwner};
pub use walk::Walk;

/// How deep regions may nest. The parser, the verifier and the printer refuse deeper IR; editing,
/// walking, cloning and dropping work at any depth.
pub const MAX_REGION_DEPTH: usize = 256;
