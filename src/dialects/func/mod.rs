//! The `func` dialect: functions, and calls to them.

mod calls;
mod function;
pub(crate) mod llvm;
mod patterns;
mod syntax;

pub use calls::{CallIndirectOp, CallOp, ConstantOp};
pub use function::{FuncOp, ReturnOp};

use crate::{Dialect, DialectBuilder, MaterializeConstant, Result, define_all};

/// The `func` dialect.
pub struct Func;

impl Dialect for Func {
    const NAMESPACE: &'static str = "func";

    fn initialize(dialect: &mut DialectBuilder) -> Result<Self> {
        define_all!(dialect; CallOp, CallIndirectOp, ConstantOp, FuncOp, ReturnOp);
        dialect.attach::<dyn MaterializeConstant>(calls::materialize);
        dialect.promise::<dyn crate::llvm::TranslateToLlvm>();
        Ok(Func)
    }
}
