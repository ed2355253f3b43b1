//! Patterns, and the drivers that apply them.
//!
//! A [`Pattern`] works in two steps. It looks at an operation through a view, which cannot change
//! anything, and returns the [`Edit`] to make, if any. The driver then hands that edit a
//! [`Rewriter`]. So a pattern that does not match has left the IR alone, whatever it did to find
//! out.
//!
//! | Driver | Visits |
//! |---|---|
//! | [`Greedy`] | every operation, and again whatever an edit touches, until nothing changes |
//! | [`apply_once`] | each operation once |
//! | [`Conversion`] | the operations that are not legal, until none is left |
//!
//! ```
//! # #[cfg(feature = "arith")] {
//! use dialect_registry::dialects::arith::{AddIOp, Arith, MulIOp};
//! use dialect_registry::rewrite::{Greedy, Pattern, PatternSet};
//! use dialect_registry::{Context, parse_module};
//!
//! let twice = Pattern::on::<MulIOp>("multiply-by-adding", |product, then| {
//!     let x = product.lhs().id();
//!     (product.rhs().as_constant()?.as_i64()? == 2).then_some(())?;
//!     then.replace_by(move |rewriter| AddIOp::build(rewriter, x, x).finish())
//! });
//!
//! let mut context = Context::new();
//! context.load::<Arith>()?;
//! context.allow_unregistered_dialects(true);
//! let mut module = parse_module(&context, r#"
//!     %x = "my.input"() : () -> i32
//!     %two = arith.constant 2 : i32
//!     %y = arith.muli %x, %two : i32
//!     "my.output"(%y) : (i32) -> ()"#)?;
//! let root = module.root().id();
//! Greedy::default().apply(&mut module, root, &PatternSet::from_iter([twice]))?;
//! assert!(module.to_string().contains("%1 = arith.addi %0, %0 : i32"));
//! # }
//! # Ok::<(), dialect_registry::Diagnostic>(())
//! ```
//!
//! `docs/rewriting.md` is the guide.

mod constants;
mod conversion;
mod dead;
mod fold;
mod fold_budget;
mod greedy;
mod once;
mod pattern;
mod regions;
mod rewriter;
mod set;
mod settling;
mod worklist;

pub(crate) use constants::shield_refused_constants;
pub(crate) use conversion::undone_cast;
pub use conversion::{Conversion, TypeConverter, reconcile_casts};
pub(crate) use fold_budget::FoldBudget;
pub use greedy::{Greedy, Outcome, RegionSimplification};
pub use once::apply_once;
pub use pattern::{CANONICALIZE, Edit, Pattern, Then, ViewKind};
pub use rewriter::Rewriter;
pub use set::{PatternSet, Patterns};
