//! Comparing and choosing.

use super::elementwise::{self, booleans_like};
use super::fold::compare as fold;
use super::{CmpFPredicate, CmpIPredicate, FastMath, patterns};
use crate::define::*;
use crate::{Diagnostic, Effects, Op, Type};

const COMPARISON: &[TypeRule] = &[
    Same(&["lhs", "rhs"]),
    Derived {
        from: "lhs",
        to: "result",
        summary: "result type has i1 element type and same shape as operands",
        derive: booleans_like,
    },
];

operations! {
    /// Compares two integers.
    pub struct CmpIOp("arith.cmpi") {
        attribute predicate: CmpIPredicate;
        operand lhs: SIGNLESS_INTEGER_OR_INDEX_LIKE;
        operand rhs: SIGNLESS_INTEGER_OR_INDEX_LIKE;
        result result: BOOL_LIKE;
    } with {
        effects: Effects::NONE,
        types: COMPARISON,
        format: "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)",
        fold: fold::cmpi,
        patterns: patterns::cmpi,
    }

    /// Compares two floats.
    pub struct CmpFOp("arith.cmpf") {
        attribute predicate: CmpFPredicate;
        operand lhs: FLOAT_LIKE;
        operand rhs: FLOAT_LIKE;
        attribute fastmath: FastMath = FastMath::NONE;
        result result: BOOL_LIKE;
    } with {
        effects: Effects::NONE,
        types: COMPARISON,
        format: "$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)",
        fold: fold::cmpf,
        patterns: patterns::cmpf,
    }

    /// One of two values, as a whole or element by element.
    pub struct SelectOp("arith.select") {
        operand condition: BOOL_LIKE;
        operand true_value: ANY;
        operand false_value: ANY;
        result result: ANY;
    } with {
        effects: Effects::NONE,
        types: &[Same(&["true_value", "false_value", "result"])],
        format: "$condition `,` $true_value `,` $false_value attr-dict `:`
                 custom<SelectTypes>(type($condition), type($result))",
        directives: &[SELECT_TYPES],
        verify: verify_select,
        fold: fold::select,
        patterns: patterns::select,
    }
}

/// `(condition-type ',')? result-type`, where the condition is `i1` unless it is written.
const SELECT_TYPES: Directive = Directive {
    name: "SelectTypes",
    parse: |parser, parts| {
        let first = parser.ty()?;
        let (condition, result) = if parser.eat(",") {
            (first, parser.ty()?)
        } else {
            (Type::i1(parser.context()), first)
        };
        parts.push_type(0, condition);
        parts.push_type(1, result);
        Ok(())
    },
    print: |printer, parts| {
        printer.types(parts.types(0).filter(|ty| !ty.is_i1()).chain(parts.types(1)))
    },
};

fn verify_select(op: Op<'_, '_>) -> Result<(), Diagnostic> {
    let (condition, result) = (SelectOp(op).condition().ty(), SelectOp(op).result().ty());
    if condition.is_i1() {
        return Ok(());
    }
    let shape = |ty: Type<'_>| ty.as_shaped().map(|shaped| shaped.shape.map(<[i64]>::to_vec));
    if shape(condition) != shape(result) {
        return Err(
            op.error("failed to verify that condition is signless i1 or has matching shape")
        );
    }
    elementwise::verify(op)?;
    match booleans_like(result) {
        Some(wanted) if wanted != condition => Err(op.error(format_args!(
            "expected condition type to have the same shape as the result type, expected \
             '{wanted}', but got '{condition}'"
        ))),
        _ => Ok(()),
    }
}
