//! The `func` dialect: functions, and calls to them.

mod calls;
mod function;
mod inlining;
pub(crate) mod llvm;
mod patterns;

pub use calls::{CallIndirectOp, CallOp, ConstantOp};
pub use function::{FuncOp, ReturnOp};
pub use inlining::func_inlining;

use crate::interfaces::{
    Call, CallBySymbol, CallByValue, Inlining, ReturnLike, Speculatable, Speculation,
};
use crate::{Dialect, DialectBuilder, MaterializeConstant, Result};

/// The `func` dialect.
pub struct Func;

impl Dialect for Func {
    const NAMESPACE: &'static str = "func";

    fn initialize(dialect: &mut DialectBuilder) -> Result<Self> {
        dialect.define::<CallOp>().attach::<dyn Call>(CallBySymbol("callee"));
        dialect.define::<CallIndirectOp>().attach::<dyn Call>(CallByValue);
        dialect.define::<ConstantOp>().attach::<dyn Speculation>(Speculatable::Yes);
        dialect.define_function::<FuncOp>();
        dialect.define::<ReturnOp>().attach::<ReturnLike>(ReturnLike);
        dialect.attach::<dyn MaterializeConstant>(calls::materialize);
        dialect.promise::<dyn Inlining>();
        dialect.promise::<dyn crate::llvm::TranslateToLlvm>();
        Ok(Func)
    }
}
