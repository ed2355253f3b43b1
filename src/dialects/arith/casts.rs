//! Conversions between types.

use super::elementwise::{self, have_compatible_shapes};
use super::fold::casts as fold;
use super::{FastMath, Overflow, RoundingMode, patterns};
use crate::define::*;
use crate::{Diagnostic, Effects, Op, Type, TypeKind};

const INTEGERS: TypeConstraint = TypeConstraint::new("signless-fixed-width-integer-like", |ty| {
    SIGNLESS_INTEGER.accepts(scalar_of(ty))
});
const INDEX_CASTABLE: TypeConstraint =
    TypeConstraint::new("signless-integer-like or memref of signless-integer", |ty| {
        SIGNLESS_INTEGER_OR_INDEX.accepts(stored_scalar(ty))
    });
const BITCASTABLE: TypeConstraint = TypeConstraint::new(
    "signless-integer-or-float-like or memref of signless-integer or float",
    |ty| SIGNLESS_INTEGER.accepts(stored_scalar(ty)) || stored_scalar(ty).is_float(),
);

fn stored_scalar(ty: Type<'_>) -> Type<'_> {
    match ty.kind() {
        TypeKind::MemRef { element, .. } => element,
        _ => scalar_of(ty),
    }
}

/// Conversions of one operand. `$allows` says which element types go together.
macro_rules! casts {
    ($(
        $(#[$meta:meta])*
        $view:ident($name:literal): $from:ident to $to:ident if $allows:expr, fold $fold:ident
        $(patterns $patterns:ident)?
        $(, { $($extra:tt)* } $syntax:literal)?;
    )*) => {
        operations! {$(
            $(#[$meta])*
            pub struct $view($name) {
                operand input as "in": $from;
                $($($extra)*)?
                result out: $to;
            } with {
                effects: Effects::NONE,
                format: concat!("$in ", $($syntax,)? " attr-dict `:` type($in) `to` type($out)"),
                verify: |op| verify(op, $allows),
                fold: fold::$fold,
                $(patterns: patterns::$patterns,)?
            }
        )*}
    };
}

casts! {
    /// Widens an integer with zeros.
    ExtUIOp("arith.extui"): INTEGERS to INTEGERS if widens, fold extui;
    /// Widens an integer with its sign.
    ExtSIOp("arith.extsi"): INTEGERS to INTEGERS if widens, fold extsi patterns extsi;
    /// Drops the high bits of an integer.
    TruncIOp("arith.trunci"): INTEGERS to INTEGERS if narrows, fold trunci patterns trunci,
        { attribute overflow_flags as "overflowFlags": Overflow = Overflow::NONE; }
        "(`overflow` `` $overflowFlags^)?";
    /// Widens a float.
    ExtFOp("arith.extf"): FLOAT_LIKE to FLOAT_LIKE if widens, fold extf,
        { attribute[optional] fastmath: FastMath; } "(`fastmath` `` $fastmath^)?";
    /// Rounds a float to a narrower type.
    TruncFOp("arith.truncf"): FLOAT_LIKE to FLOAT_LIKE if narrows, fold truncf patterns truncf,
        { attribute[optional] roundingmode: RoundingMode; attribute[optional] fastmath: FastMath; }
        "($roundingmode^)? (`fastmath` `` $fastmath^)?";
    /// The float nearest to an unsigned integer.
    UIToFPOp("arith.uitofp"): INTEGERS to FLOAT_LIKE if |_, _| true, fold uitofp;
    /// The float nearest to a signed integer.
    SIToFPOp("arith.sitofp"): INTEGERS to FLOAT_LIKE if |_, _| true, fold sitofp;
    /// Rounds a float toward zero, to an unsigned integer. One that does not fit is poison.
    FPToUIOp("arith.fptoui"): FLOAT_LIKE to INTEGERS if |_, _| true, fold fptoui;
    /// Rounds a float toward zero, to a signed integer. One that does not fit is poison.
    FPToSIOp("arith.fptosi"): FLOAT_LIKE to INTEGERS if |_, _| true, fold fptosi;
    /// Converts between `index` and an integer, widening with the sign.
    IndexCastOp("arith.index_cast"): INDEX_CASTABLE to INDEX_CASTABLE if has_one_index,
        fold index_cast patterns index_cast;
    /// Converts between `index` and an integer, widening with zeros.
    IndexCastUIOp("arith.index_castui"): INDEX_CASTABLE to INDEX_CASTABLE if has_one_index,
        fold index_castui patterns index_castui;
    /// The same bits as another type.
    BitcastOp("arith.bitcast"): BITCASTABLE to BITCASTABLE if keeps_width,
        fold bitcast patterns bitcast;
}

operations! {
    /// Widens a float and multiplies it by a scale.
    pub struct ScalingExtFOp("arith.scaling_extf") {
        operand input as "in": FLOAT_LIKE;
        operand scale: FLOAT_LIKE;
        attribute[optional] fastmath: FastMath;
        result out: FLOAT_LIKE;
    } with {
        effects: Effects::NONE,
        format: "$in `,` $scale (`fastmath` `` $fastmath^)? attr-dict
                 `:` type($in) `,` type($scale) `to` type($out)",
        verify: |op| verify(op, widens),
    }

    /// Divides a float by a scale and rounds it to a narrower type.
    pub struct ScalingTruncFOp("arith.scaling_truncf") {
        operand input as "in": FLOAT_LIKE;
        operand scale: FLOAT_LIKE;
        attribute[optional] roundingmode: RoundingMode;
        attribute[optional] fastmath: FastMath;
        result out: FLOAT_LIKE;
    } with {
        effects: Effects::NONE,
        format: "$in `,` $scale ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict
                 `:` type($in) `,` type($scale) `to` type($out)",
        verify: |op| verify(op, narrows),
    }
}

fn widens(from: Type<'_>, to: Type<'_>) -> bool {
    from.bit_width() < to.bit_width()
}

fn narrows(from: Type<'_>, to: Type<'_>) -> bool {
    widens(to, from)
}

fn keeps_width(from: Type<'_>, to: Type<'_>) -> bool {
    from.bit_width() == to.bit_width()
}

fn has_one_index(from: Type<'_>, to: Type<'_>) -> bool {
    from.is_index() != to.is_index()
}

fn verify(op: Op<'_, '_>, allows: fn(Type<'_>, Type<'_>) -> bool) -> Result<(), Diagnostic> {
    let Some((from, to)) = op.operand_types().zip(op.result_types()).next() else { return Ok(()) };
    if !have_compatible_shapes(from, to) {
        return Err(op.error("requires the same shape for all operands and results"));
    }
    let mut is_compatible = allows(from.element_or_self(), to.element_or_self());
    if let (
        TypeKind::Tensor { shape, encoding, .. },
        TypeKind::Tensor { shape: to_shape, encoding: to_encoding, .. },
    ) = (from.kind(), to.kind())
    {
        if shape != to_shape {
            return Err(
                op.error("failed to verify that input and output have the same tensor dimensions")
            );
        }
        is_compatible &= encoding == to_encoding;
    }
    if !is_compatible {
        return Err(op.error(format_args!(
            "operand type '{from}' and result type '{to}' are cast incompatible"
        )));
    }
    elementwise::verify(op)
}
