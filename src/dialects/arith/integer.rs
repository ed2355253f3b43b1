//! Arithmetic on integers.

use super::fold::integer as fold;
use super::{Overflow, elementwise, patterns};
use crate::define::{SIGNLESS_INTEGER_OR_INDEX_LIKE as INTEGERS, *};
use crate::{Effects, NameHints, Op, Traits, Value};

/// Operations on two integers of one type, with `$extra` parts that `$syntax` writes.
macro_rules! binary {
    (
        $extra:tt $syntax:literal:
        $($(#[$meta:meta])* $view:ident($name:literal) { $($key:ident: $value:expr),* })*
    ) => {
        $(binary!(@one $extra $syntax $(#[$meta])* $view $name $($key: $value),*);)*
    };
    (
        @one { $($extra:tt)* } $syntax:literal
        $(#[$meta:meta])* $view:ident $name:literal $($key:ident: $value:expr),*
    ) => {
        operations! {
            $(#[$meta])*
            pub struct $view($name) {
                operand lhs: INTEGERS;
                operand rhs: INTEGERS;
                $($extra)*
                result result: INTEGERS;
            } with {
                effects: Effects::NONE,
                types: &[AllSame],
                format: concat!("$lhs `,` $rhs ", $syntax, " attr-dict `:` type($result)"),
                $($key: $value,)*
            }
        }
    };
}

const COMMUTATIVE: Traits = Traits::COMMUTATIVE;

binary! {
    { attribute overflow_flags as "overflowFlags": Overflow = Overflow::NONE; }
    "(`overflow` `` $overflowFlags^)?":
    /// The sum, which wraps.
    AddIOp("arith.addi") { traits: COMMUTATIVE, fold: fold::addi, patterns: patterns::addi }
    /// The difference, which wraps.
    SubIOp("arith.subi") { fold: fold::subi, patterns: patterns::subi }
    /// The product, which wraps.
    MulIOp("arith.muli") {
        traits: COMMUTATIVE,
        name_results: name_multiple_of_vscale,
        fold: fold::muli,
        patterns: patterns::muli
    }
    /// A shift to the left. A shift by the width or more is poison.
    ShLIOp("arith.shli") { fold: fold::shli }
}

binary! {
    { flag is_exact as "isExact"; } "(`exact` $isExact^)?":
    /// The unsigned quotient.
    DivUIOp("arith.divui") { fold: fold::divui }
    /// The signed quotient, rounded toward zero.
    DivSIOp("arith.divsi") { fold: fold::divsi }
    /// A shift to the right that fills with zeros.
    ShRUIOp("arith.shrui") { fold: fold::shrui }
    /// A shift to the right that fills with the sign.
    ShRSIOp("arith.shrsi") { fold: fold::shrsi }
}

binary! {
    {} "":
    /// The unsigned quotient, rounded up.
    CeilDivUIOp("arith.ceildivui") { fold: fold::ceildivui }
    /// The signed quotient, rounded up.
    CeilDivSIOp("arith.ceildivsi") { fold: fold::ceildivsi }
    /// The signed quotient, rounded down.
    FloorDivSIOp("arith.floordivsi") { fold: fold::floordivsi }
    /// The unsigned remainder.
    RemUIOp("arith.remui") { fold: fold::remui }
    /// The signed remainder, which has the sign of `lhs`.
    RemSIOp("arith.remsi") { fold: fold::remsi }
    /// Bitwise and.
    AndIOp("arith.andi") { traits: COMMUTATIVE, fold: fold::andi, patterns: patterns::andi }
    /// Bitwise or.
    OrIOp("arith.ori") { traits: COMMUTATIVE, fold: fold::ori, patterns: patterns::ori }
    /// Bitwise exclusive or.
    XOrIOp("arith.xori") { traits: COMMUTATIVE, fold: fold::xori, patterns: patterns::xori }
    /// The signed maximum.
    MaxSIOp("arith.maxsi") { traits: COMMUTATIVE, fold: fold::maxsi }
    /// The unsigned maximum.
    MaxUIOp("arith.maxui") { traits: COMMUTATIVE, fold: fold::maxui }
    /// The signed minimum.
    MinSIOp("arith.minsi") { traits: COMMUTATIVE, fold: fold::minsi }
    /// The unsigned minimum.
    MinUIOp("arith.minui") { traits: COMMUTATIVE, fold: fold::minui }
}

operations! {
    /// The unsigned sum and its carry.
    pub struct AddUIExtendedOp("arith.addui_extended") {
        operand lhs: INTEGERS;
        operand rhs: INTEGERS;
        result sum: INTEGERS;
        result overflow: BOOL_LIKE;
    } with {
        traits: COMMUTATIVE,
        effects: Effects::NONE,
        types: &[Same(&["lhs", "rhs", "sum"])],
        format: "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)",
        verify: elementwise::verify,
        fold: fold::addui_extended,
        patterns: patterns::addui_extended,
    }
}

macro_rules! extended_product {
    ($($(#[$meta:meta])* $view:ident($name:literal) { $($key:ident: $value:expr),* })*) => {
        operations! {$(
            $(#[$meta])*
            pub struct $view($name) {
                operand lhs: INTEGERS;
                operand rhs: INTEGERS;
                result low: INTEGERS;
                result high: INTEGERS;
            } with {
                traits: COMMUTATIVE,
                effects: Effects::NONE,
                types: &[Same(&["lhs", "rhs", "low", "high"])],
                format: "$lhs `,` $rhs attr-dict `:` type($lhs)",
                $($key: $value,)*
            }
        )*}
    };
}

extended_product! {
    /// Both halves of the signed product.
    MulSIExtendedOp("arith.mulsi_extended") {
        fold: fold::mulsi_extended,
        patterns: patterns::mulsi_extended
    }
    /// Both halves of the unsigned product.
    MulUIExtendedOp("arith.mului_extended") {
        fold: fold::mului_extended,
        patterns: patterns::mului_extended
    }
}

/// MLIR calls `4 * vector.vscale` `%c4_vscale`.
fn name_multiple_of_vscale<'a, 'c>(op: Op<'a, 'c>, hints: &mut NameHints<'_, 'a, 'c>) {
    let Some(result) = op.result(0).filter(|result| result.ty().is_index()) else { return };
    let is_vscale = |value: Value<'_, '_>| {
        value.defining_op().is_some_and(|op| op.name().as_str() == "vector.vscale")
    };
    if op.operands().any(is_vscale)
        && let Some(factor) = op.operands().find_map(|value| value.constant().ok()??.as_i64())
    {
        hints.value(result, format_args!("c{factor}_vscale"));
    }
}
