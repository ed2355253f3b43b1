//! The dialect that every context has.

mod operations;
mod values;

pub use operations::{ModuleOp, UnrealizedConversionCastOp};

pub use crate::Builtin;
use crate::{DialectBuilder, define_all};

/// Declares what `builtin` has when there is an IR.
pub(crate) fn declare(dialect: &mut DialectBuilder) {
    define_all!(dialect; ModuleOp, UnrealizedConversionCastOp);
    values::declare(dialect);
}
