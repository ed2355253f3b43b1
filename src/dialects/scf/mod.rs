//! `scf`: loops and conditionals whose bodies are regions.

mod build;
mod models;
mod operations;
mod parse;
mod patterns;
mod print;
#[cfg(feature = "cf")]
mod to_cf;
mod verify;

pub use operations::*;
#[cfg(feature = "cf")]
pub use to_cf::ConvertScfToCf;

use super::arith::Arith;
use crate::interfaces::{
    Inlinable, Inlining, Loop, LoopLike, RegionBranch, RunsOnce, Speculatable, Speculation,
};
use crate::{AcceptConstant, Dependency, Dialect, DialectBuilder, OpView, Result};

/// The dialect of structured control flow.
///
/// ```
/// use dialect_registry::dialects::scf::{ForOp, Scf};
/// use dialect_registry::{Context, parse_module};
///
/// let context = Context::new();
/// context.load::<Scf>()?;
/// let module = parse_module(&context, "%n = arith.constant 4 : i8  scf.for %i = %n to %n step %n : i8 {}")?;
/// let counted: ForOp = module.root().children().find_map(|op| op.cast()).unwrap();
/// assert_eq!(counted.step().ty().to_string(), "i8");
/// # Ok::<(), dialect_registry::Diagnostic>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Scf;

impl Dialect for Scf {
    const NAMESPACE: &str = "scf";
    const DEPENDENCIES: &[Dependency] = &[Dependency::on::<Arith>()];

    fn initialize(dialect: &mut DialectBuilder) -> Result<Self> {
        crate::define_all!(dialect; ConditionOp, InParallelOp, ReduceOp, ReduceReturnOp);
        dialect.define::<ExecuteRegionOp>().attach::<dyn RegionBranch>(RunsOnce(YieldOp::NAME));
        dialect
            .define::<ForOp>()
            .attach::<dyn LoopLike>(Loop)
            .attach::<dyn RegionBranch>(models::FOR)
            .attach::<dyn Speculation>(models::for_speculation);
        dialect.define::<ForallOp>().attach::<dyn LoopLike>(Loop);
        dialect
            .define::<IfOp>()
            .attach::<dyn RegionBranch>(models::IF)
            .attach::<dyn Speculation>(Speculatable::Recursively);
        dialect.define::<IndexSwitchOp>().attach::<dyn RegionBranch>(models::INDEX_SWITCH);
        dialect
            .define::<ParallelOp>()
            .attach::<dyn AcceptConstant>(verify::parallel_accepts)
            .attach::<dyn LoopLike>(Loop);
        dialect
            .define::<WhileOp>()
            .attach::<dyn LoopLike>(Loop)
            .attach::<dyn RegionBranch>(models::WHILE);
        dialect.define::<YieldOp>().attach::<dyn Speculation>(Speculatable::Yes);
        dialect.attach::<dyn Inlining>(Inlinable::Anywhere);
        Ok(Scf)
    }
}

/// Attached to an operation of another dialect, lets it stand in an [`InParallelOp`].
#[derive(Clone, Copy, Debug)]
pub struct ParallelCombining;
crate::interface!(ParallelCombining);
