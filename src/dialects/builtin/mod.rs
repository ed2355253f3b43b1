//! The dialect that every context has.

mod operations;
mod values;

pub use operations::{ModuleOp, UnrealizedConversionCastOp};

pub use crate::Builtin;
use crate::DialectBuilder;
use crate::interfaces::{Inlinable, Inlining, Speculatable, Speculation};

/// Declares what `builtin` has when there is an IR.
pub(crate) fn declare(dialect: &mut DialectBuilder) {
    dialect.define::<ModuleOp>();
    dialect.define::<UnrealizedConversionCastOp>().attach::<dyn Speculation>(Speculatable::Yes);
    dialect.attach::<dyn Inlining>(Inlinable::Anywhere);
    values::declare(dialect);
}
