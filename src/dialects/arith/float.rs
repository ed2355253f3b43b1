//! Arithmetic on floats.

use super::FastMath;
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
    AddFOp("arith.addf") { traits: COMMUTATIVE }
    /// The difference.
    SubFOp("arith.subf") { }
    /// The product.
    MulFOp("arith.mulf") { traits: COMMUTATIVE }
    /// The quotient.
    DivFOp("arith.divf") { }
    /// The remainder, which has the sign of `lhs`.
    RemFOp("arith.remf") { }
    /// The maximum, or NaN if either operand is.
    MaximumFOp("arith.maximumf") { traits: COMMUTATIVE }
    /// The minimum, or NaN if either operand is.
    MinimumFOp("arith.minimumf") { traits: COMMUTATIVE }
    /// The maximum of the operands that are not NaN.
    MaxNumFOp("arith.maxnumf") { traits: COMMUTATIVE }
    /// The minimum of the operands that are not NaN.
    MinNumFOp("arith.minnumf") { traits: COMMUTATIVE }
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
    }
}
