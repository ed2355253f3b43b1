//! The `cf` dialect: branches between the blocks of a region.

mod branching;
pub(crate) mod llvm;
mod operations;
mod patterns;
mod switch;

pub use operations::{AssertOp, BranchOp, CondBranchOp};
pub use switch::{CaseValues, SwitchOp};

use super::arith::Arith;
use crate::interfaces::{Branch, Inlinable, Inlining};
use crate::{Dependency, Dialect, DialectBuilder, Result};

/// The `cf` dialect.
pub struct Cf;

impl Dialect for Cf {
    const NAMESPACE: &'static str = "cf";
    const DEPENDENCIES: &'static [Dependency] = &[Dependency::on::<Arith>()];

    fn initialize(dialect: &mut DialectBuilder) -> Result<Self> {
        dialect.define::<AssertOp>();
        dialect.define::<BranchOp>().attach::<dyn Branch>(branching::Always);
        dialect.define::<CondBranchOp>().attach::<dyn Branch>(branching::OnCondition);
        dialect.define::<SwitchOp>().attach::<dyn Branch>(branching::OnFlag);
        dialect.attach::<dyn Inlining>(Inlinable::Anywhere);
        dialect.promise::<dyn crate::llvm::TranslateToLlvm>();
        Ok(Cf)
    }
}
