//! Arithmetic on floats.

use super::fold::float as fold;
use super::{FastMath, patterns};
use crate::define::*;
use crate::{Effects, Traits};

macro_rules! binary {
    ($($(#[$meta:meta])* $view:ident($name:literal) { $($key:ident: $value:expr),* })*) => {
        operations! {$(
            $(#[$meta])*
            pub struct $view($name) {
                operand lhs: FLOAT_LIKE;
                operand rhs: FLOAT_LIKE;
                attribute fastmath: FastMath = FastMath::NONE;
                result result: FLOAT_LIKE;
            } with {
                effects: Effects::NONE,
                types: &[AllSame],
                format: "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
                $($key: $value,)*
            }
        )*}
    };
}

const COMMUTATIVE: Traits = Traits::COMMUTATIVE;

binary! {
    /// The sum.
    AddFOp("arith.addf") { traits: COMMUTATIVE, fold: fold::addf }
    /// The difference.
    SubFOp("arith.subf") { fold: fold::subf }
    /// The product.
    MulFOp("arith.mulf") { traits: COMMUTATIVE, fold: fold::mulf, patterns: patterns::mulf }
    /// The quotient.
    DivFOp("arith.divf") { fold: fold::divf, patterns: patterns::divf }
    /// The remainder, which has the sign of `lhs`.
    RemFOp("arith.remf") { fold: fold::remf }
    /// The maximum, or NaN if either operand is.
    MaximumFOp("arith.maximumf") { traits: COMMUTATIVE, fold: fold::maximumf }
    /// The minimum, or NaN if either operand is.
    MinimumFOp("arith.minimumf") { traits: COMMUTATIVE, fold: fold::minimumf }
    /// The maximum of the operands that are not NaN.
    MaxNumFOp("arith.maxnumf") { traits: COMMUTATIVE, fold: fold::maxnumf }
    /// The minimum of the operands that are not NaN.
    MinNumFOp("arith.minnumf") { traits: COMMUTATIVE, fold: fold::minnumf }
}

operations! {
    /// The operand with the other sign.
    pub struct NegFOp("arith.negf") {
        operand operand: FLOAT_LIKE;
        attribute fastmath: FastMath = FastMath::NONE;
        result result: FLOAT_LIKE;
    } with {
        effects: Effects::NONE,
        types: &[AllSame],
        format: "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
        fold: fold::negf,
    }
}
