//! Defining operations.
//!
//! [`operations!`] takes the parts of an operation, its traits and its assembly format. It yields a
//! typed view with a builder, and a static [`OpDefinition`]. One interpreter, shared by all
//! operations, verifies, parses and prints from that description, so a declaration adds little code
//! to a program and loading a dialect does no work on its formats. IRDL, C and Python make the same
//! description at run time, through the module `irdl`.
//!
//! ```
//! use dialect_registry::define::*;
//! use dialect_registry::{Context, Dialect, DialectBuilder, Effects, Result, parse_module};
//!
//! operations! {
//!     /// Its operand, several times over.
//!     pub struct ScaleOp("toy.scale") {
//!         operand input: ANY_FLOAT;
//!         attribute factor: attr::I64 = 2;
//!         result output: ANY_FLOAT;
//!     } with {
//!         effects: Effects::NONE,
//!         types: &[AllSame],
//!         format: "$input (`by` $factor^)? attr-dict `:` type($input)",
//!     }
//! }
//!
//! struct Toy;
//!
//! impl Dialect for Toy {
//!     const NAMESPACE: &str = "toy";
//!
//!     fn initialize(dialect: &mut DialectBuilder) -> Result<Self> {
//!         dialect.define::<ScaleOp>();
//!         Ok(Toy)
//!     }
//! }
//!
//! let context = Context::new();
//! context.load::<Toy>()?;
//! let mut module = parse_module(&context, "%x = unrealized_conversion_cast to f32  %y = toy.scale %x by 3 : f32")?;
//! let scale = module.root().children().find_map(|op| op.cast::<ScaleOp>()).unwrap();
//! assert_eq!(scale.factor(), 3);
//!
//! let (before, input) = (scale.op().id(), scale.input().id());
//! ScaleOp::build(&mut module.builder_before(before)?, input).finish()?;
//! assert!(module.root().to_string().contains("%1 = toy.scale %0 : f32"));
//! # Ok::<(), dialect_registry::Diagnostic>(())
//! ```

pub mod attr;
mod builders;
mod definition;
pub(crate) mod division;
mod draft;
mod enums;
pub(crate) mod format;
pub mod function;
mod hook;
pub(crate) mod imported;
mod inference;
mod interpreter;
mod layout;
mod macros;
mod named_traits;
mod part;
mod plan;
mod results;
mod rules;
pub(crate) mod run_time;
mod terminator;
mod typed_hooks;
mod types;
mod verify;

pub use attr::{AttributeConstraint, ints};
pub use definition::{Defined, OpDefinition};
pub use draft::Draft;
pub use enums::FlagSet;
pub use format::{Directive, Parsing, Printing};
pub use hook::{DirectiveHook, SyntaxHook};
pub use inference::Known;
pub use layout::{Blocks, Group, Regions, Values};
pub use named_traits::NamedTrait;
pub use part::{
    ANY_REGION, AT_MOST_ONE_BLOCK, Arity, DefaultValue, Part, RegionConstraint, Role, SINGLE_BLOCK,
};
pub use rules::TypeRule::{self, AllSame, Derived, DerivedList, Same};
pub(crate) use terminator::ensure_block;
#[cfg(feature = "scf")]
pub(crate) use terminator::unterminated_block;
pub use terminator::{ensure_terminator, has_bare_terminator};
pub use types::*;
#[cfg(feature = "tablegen")]
pub(crate) use verify::verify_parent;

pub use crate::{OpView, attribute_kind, define_all, enumeration, flags, operations};

#[doc(hidden)]
pub use macros::support as __support;
