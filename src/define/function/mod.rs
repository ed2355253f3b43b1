//! The syntax and the rules that functions share, whatever their dialect.
//!
//! ```
//! use dialect_registry::define::*;
//! use dialect_registry::interfaces::{Call, CallBySymbol, ReturnLike};
//! use dialect_registry::{Context, DialectDefinition, Traits, parse_module};
//!
//! operations! {
//!     /// A function.
//!     pub struct FuncOp("toy.func") {
//!         attribute sym_name: attr::SymbolName;
//!         attribute function_type: attr::FunctionType;
//!         attribute[optional] sym_visibility: attr::Str;
//!         region body: ANY_REGION;
//!     } with {
//!         traits: function::TRAITS,
//!         parse: function::parse,
//!         print: function::print,
//!         verify: function::verify,
//!     }
//!
//!     /// Leaves a function.
//!     pub struct ReturnOp("toy.return") {
//!         operand[variadic] values: ANY;
//!     } with {
//!         traits: Traits::TERMINATOR,
//!         format: "attr-dict ($values^ `:` type($values))?",
//!         verify: function::verify_return,
//!     }
//! }
//!
//! let context = Context::new();
//! context.load_definition(&DialectDefinition::dynamic("toy", |dialect| {
//!     dialect.define_function::<FuncOp>();
//!     dialect.define::<ReturnOp>().attach::<ReturnLike>(ReturnLike);
//!     Ok(())
//! }))?;
//! parse_module(&context, "toy.func @same(%x: f64) -> f64 { toy.return %x : f64 }")?;
//! assert!(parse_module(&context, "toy.func @none() -> f64 { toy.return }").is_err());
//! # Ok::<(), dialect_registry::Diagnostic>(())
//! ```

mod syntax;
mod verify;

pub use syntax::{parse, print};
pub use verify::{verify, verify_call, verify_return};

use super::Defined;
use crate::interfaces::{Callable, FunctionLike, Signature, StandardFunction};
use crate::{Attribute, DialectBuilder, Op, Target, Traits};

/// The traits of a function.
pub const TRAITS: Traits = Traits::ISOLATED.union(Traits::SYMBOL).union(Traits::ALLOCATION_SCOPE);

impl DialectBuilder {
    /// [Defines](Self::define) an operation, and makes it a [`StandardFunction`].
    pub fn define_function<V: Defined>(&mut self) -> Target<'_> {
        let mut target = self.define::<V>();
        target.attach::<dyn FunctionLike>(StandardFunction);
        target.attach::<dyn Callable>(StandardFunction);
        target
    }
}

/// What the model of `op` says, or else what its `function_type` does.
fn signature<'c>(op: Op<'_, 'c>) -> Option<Signature<'c>> {
    op.interface::<dyn FunctionLike>().ok().flatten().unwrap_or(&StandardFunction).signature(op)
}

/// The dictionaries in `arg_attrs` or `res_attrs`.
fn dictionaries<'c>(op: Op<'_, 'c>, name: &str) -> Option<&'c [Attribute<'c>]> {
    op.attribute(name)?.as_array()
}
