//! The dialect that every context has.

mod operations;
mod syntax;
mod values;

pub use operations::ModuleOp;

use crate::ir::OpHooks;
use crate::parser::ParseOperation;
use crate::{Dialect, DialectBuilder, Effects, Result, SideEffects};

/// The `builtin` dialect. It is in every registry and is loaded in every context.
pub struct Builtin;

impl Dialect for Builtin {
    const NAMESPACE: &'static str = crate::dialect::BUILTIN;

    fn initialize(dialect: &mut DialectBuilder) -> Result<Self> {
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
        Ok(Self)
    }
}
