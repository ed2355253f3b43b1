//! The `func` dialect: functions, and calls to them.

mod calls;
mod function;
pub(crate) mod llvm;
mod patterns;

pub use calls::{CallIndirectOp, CallOp, ConstantOp};
pub use function::{FuncOp, ReturnOp};

use crate::interfaces::{Call, CallBySymbol, CallByValue, ReturnLike};
use crate::{Dialect, DialectBuilder, MaterializeConstant, Result};

/// The `func` dialect.
pub struct Func;

impl Dialect for Func {
    const NAMESPACE: &'static str = "func";

    fn initialize(dialect: &mut DialectBuilder) -> Result<Self> {
        dialect.define::<CallOp>().attach::<dyn Call>(CallBySymbol("callee"));
        dialect.define::<CallIndirectOp>().attach::<dyn Call>(CallByValue);
        dialect.define::<ConstantOp>();
        dialect.define_function::<FuncOp>();
        dialect.define::<ReturnOp>().attach::<ReturnLike>(ReturnLike);
        dialect.attach::<dyn MaterializeConstant>(calls::materialize);
        dialect.promise::<dyn crate::llvm::TranslateToLlvm>();
        Ok(Func)
    }
}
