//! Operations, blocks, regions and values.
//!
//! A [`Module`] owns all of them. Code *reads* through views ([`Op`], [`Block`], [`Region`],
//! [`Value`]), which borrow the module, and *edits* through methods of the module, which take ids
//! ([`OpId`] and so on). An id borrows nothing and stays valid wherever its subject moves within
//! the module. An id of something erased, or of another module, is an error.
//!
//! | Where           | What belongs there                                                 |
//! |-----------------|--------------------------------------------------------------------|
//! | `module`, `id`  | the owner, and the ids by which it finds things                    |
//! | `owned`         | a module together with its context                                 |
//! | `storage/`      | nodes, their tables and the links between them                     |
//! | `definition/`   | what a dialect says about an operation                             |
//! | `view/`         | whatever reads, given `&Module`                                    |
//! | `edit/`         | whatever changes one module, given `&mut Module`                   |
//! | `transfer/`     | whatever moves nodes between modules, as passes in parallel need   |
//! | `symbol`        | symbols and their tables                                           |

mod definition;
pub(crate) mod edit;
pub(crate) mod id;
pub(crate) mod module;
mod owned;
pub(crate) mod storage;
mod symbol;
pub(crate) mod transfer;
mod view;

pub use definition::hooks::{InherentAttribute, OpHooks, OpVerifier};
pub use definition::traits::Traits;
pub use edit::blocks::BlockPoint;
pub use edit::builder::Builder;
pub use edit::clone::Mapping;
pub use edit::create::OperationState;
pub(super) use edit::create::check_known;
pub use edit::ops::InsertPoint;
pub use edit::record::Change;
pub use id::{BlockId, OpId, RegionId, ValueId};
pub use module::Module;
pub use owned::OwnedModule;
pub use storage::side_table::SideTable;
pub(crate) use symbol::LazySymbols;
pub use symbol::{Symbol, SymbolSummary, SymbolTable, SymbolTables};
pub use transfer::renumber::Renumbering;
pub use view::block::{Block, Region};
pub use view::op::{Op, OpView};
pub use view::value::{Use, Value, ValueOwner};
pub use view::walk::Walk;

/// How deep regions may nest. The parser, the verifier and the printer refuse deeper IR; editing,
/// walking, cloning and dropping work at any depth.
pub const MAX_REGION_DEPTH: usize = 256;
