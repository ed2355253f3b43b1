//! The dialect that every context has.

mod operations;
mod syntax;
mod values;

pub use operations::ModuleOp;

pub use crate::Builtin;
use crate::ir::OpHooks;
use crate::parser::ParseOperation;
use crate::{DialectBuilder, Effects, SideEffects};

/// Declares what `builtin` has when there is an IR.
pub(crate) fn declare(dialect: &mut DialectBuilder) {
    dialect
        .operation("builtin.module")
        .attach::<dyn OpHooks>(operations::ModuleHooks)
        .attach::<dyn ParseOperation>(syntax::module);
    dialect
        .operation("builtin.unrealized_conversion_cast")
        .attach::<dyn OpHooks>(operations::CastHooks)
        .attach::<dyn SideEffects>(Effects::NONE)
        .attach::<dyn ParseOperation>(syntax::cast);
    values::declare(dialect);
}
