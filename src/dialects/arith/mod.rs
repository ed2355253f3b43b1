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
mod models;
mod patterns;

pub use attributes::{
    AtomicRmwKind, CmpFPredicate, CmpIPredicate, FastMath, Overflow, RoundingMode,
};
pub use casts::*;
pub use compare::{CmpFOp, CmpIOp, SelectOp};
pub use constant::{ConstantOp, materialize_constant};
pub use float::*;
pub use integer::*;

use super::define_all_with;
use crate::interfaces::{Inlinable, Inlining, Speculatable, Speculation};
use crate::{Dialect, DialectBuilder, MaterializeConstant, Result};

/// The `arith` dialect.
pub struct Arith;

impl Dialect for Arith {
    const NAMESPACE: &'static str = "arith";

    fn initialize(dialect: &mut DialectBuilder) -> Result<Self> {
        define_all_with!(dialect, dyn Speculation = Speculatable::Yes;
            AddFOp, AddIOp, AddUIExtendedOp, AndIOp, BitcastOp, CmpFOp, CmpIOp, ConstantOp, DivFOp,
            ExtFOp, ExtSIOp, ExtUIOp, FPToSIOp, FPToUIOp, IndexCastOp, IndexCastUIOp, MaximumFOp,
            MaxNumFOp, MaxSIOp, MaxUIOp, MinimumFOp, MinNumFOp, MinSIOp, MinUIOp, MulFOp, MulIOp,
            MulSIExtendedOp, MulUIExtendedOp, NegFOp, OrIOp, RemFOp, ScalingExtFOp,
            ScalingTruncFOp, SelectOp, ShLIOp, ShRSIOp, ShRUIOp, SIToFPOp, SubFOp, SubIOp,
            TruncFOp, TruncIOp, UIToFPOp, XOrIOp,
        );
        define_all_with!(dialect, dyn Speculation = models::signed_division;
            CeilDivSIOp, DivSIOp, FloorDivSIOp, RemSIOp,
        );
        define_all_with!(dialect, dyn Speculation = models::unsigned_division;
            CeilDivUIOp, DivUIOp, RemUIOp,
        );
        FastMath::declare(dialect);
        Overflow::declare(dialect);
        dialect.attach::<dyn MaterializeConstant>(materialize_constant);
        dialect.attach::<dyn Inlining>(Inlinable::Anywhere);
        dialect.promise::<dyn crate::llvm::TranslateToLlvm>();
        Ok(Arith)
    }
}
