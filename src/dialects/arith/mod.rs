//! The `arith` dialect: constants, and arithmetic on integers and floats, also element by element.

mod attributes;
mod casts;
mod compare;
mod constant;
mod elementwise;
mod float;
mod fold;
mod integer;
pub(crate) mod llvm;
mod patterns;

pub use attributes::{CmpFPredicate, CmpIPredicate, FastMath, Overflow, RoundingMode};
pub use casts::*;
pub use compare::{CmpFOp, CmpIOp, SelectOp};
pub use constant::{ConstantOp, materialize_constant};
pub use float::*;
pub use integer::*;

use crate::{Dialect, DialectBuilder, MaterializeConstant, Result, define_all};

/// The `arith` dialect.
pub struct Arith;

impl Dialect for Arith {
    const NAMESPACE: &'static str = "arith";

    fn initialize(dialect: &mut DialectBuilder) -> Result<Self> {
        define_all!(dialect;
            AddFOp, AddIOp, AddUIExtendedOp, AndIOp, BitcastOp, CeilDivSIOp, CeilDivUIOp, CmpFOp, CmpIOp, ConstantOp,
            DivFOp, DivSIOp, DivUIOp, ExtFOp, ExtSIOp, ExtUIOp, FloorDivSIOp, FPToSIOp, FPToUIOp, IndexCastOp,
            IndexCastUIOp, MaximumFOp, MaxNumFOp, MaxSIOp, MaxUIOp, MinimumFOp, MinNumFOp, MinSIOp, MinUIOp, MulFOp,
            MulIOp, MulSIExtendedOp, MulUIExtendedOp, NegFOp, OrIOp, RemFOp, RemSIOp, RemUIOp, ScalingExtFOp,
            ScalingTruncFOp, SelectOp, ShLIOp, ShRSIOp, ShRUIOp, SIToFPOp, SubFOp, SubIOp, TruncFOp, TruncIOp, UIToFPOp,
            XOrIOp,
        );
        FastMath::declare(dialect);
        Overflow::declare(dialect);
        dialect.attach::<dyn MaterializeConstant>(materialize_constant);
        dialect.promise::<dyn crate::llvm::TranslateToLlvm>();
        Ok(Arith)
    }
}
