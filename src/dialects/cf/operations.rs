//! `cf.assert`, `cf.br` and `cf.cond_br`.

use super::patterns;
use crate::define::*;
use crate::{Diagnostic, Effects, Op, Result, Traits};

operations! {
    /// Ends the program with a message unless its operand is true.
    pub struct AssertOp("cf.assert") {
        operand arg: I1;
        attribute msg: attr::Str;
    } with {
        effects: Effects::WRITE,
        format: "$arg `,` $msg attr-dict",
        patterns: patterns::assert,
    }

    /// Goes to a block.
    pub struct BranchOp("cf.br") {
        operand[variadic] dest_operands as "destOperands": ANY;
        successor dest;
    } with {
        traits: Traits::TERMINATOR,
        effects: Effects::NONE,
        format: "$dest (`(` $destOperands^ `:` type($destOperands) `)`)? attr-dict",
        verify: |op| verify_arguments(op, [BranchOp(op).dest_operands()]),
        patterns: patterns::br,
    }

    /// Goes to one of two blocks.
    pub struct CondBranchOp("cf.cond_br") {
        operand condition: I1;
        operand[variadic] true_dest_operands as "trueDestOperands": ANY;
        operand[variadic] false_dest_operands as "falseDestOperands": ANY;
        attribute[optional] branch_weights: attr::DenseI32Array;
        successor true_dest as "trueDest";
        successor false_dest as "falseDest";
    } with {
        traits: Traits::TERMINATOR,
        effects: Effects::NONE,
        format: "$condition (`weights` `(` $branch_weights^ `)`)? `,`
                 $trueDest (`(` $trueDestOperands^ `:` type($trueDestOperands) `)`)? `,`
                 $falseDest (`(` $falseDestOperands^ `:` type($falseDestOperands) `)`)? attr-dict",
        verify: verify_conditional,
        patterns: patterns::cond_br,
    }
}

fn verify_conditional(op: Op<'_, '_>) -> Result<(), Diagnostic> {
    let branch = CondBranchOp(op);
    verify_arguments(op, [branch.true_dest_operands(), branch.false_dest_operands()])?;
    let Some(mut weights) = branch.branch_weights().map(ints) else { return Ok(()) };
    match weights.clone().count() {
        2 if weights.all(|weight| weight == 0) => {
            Err(op.plain_error("branch weights cannot all be zero"))
        }
        0 | 2 => Ok(()),
        count => Err(op.plain_error(format_args!(
            "expects number of branch weights to match number of successors: {count} vs 2"
        ))),
    }
}

/// Checks what is passed to each successor against the arguments of that block.
pub(super) fn verify_arguments<'a, 'c: 'a>(
    op: Op<'a, 'c>,
    passed: impl IntoIterator<Item: ExactSizeIterator<Item = crate::Value<'a, 'c>>>,
) -> Result<(), Diagnostic> {
    for (number, (block, values)) in op.successors().zip(passed).enumerate() {
        let (found, wanted) = (values.len(), block.num_arguments());
        if found != wanted {
            return Err(op.plain_error(format_args!(
                "branch has {found} operands for successor #{number}, but target block has {wanted}"
            )));
        }
        if let Some((index, found, wanted)) =
            first_mismatch(values.map(|value| value.ty()), block.argument_types())
        {
            return Err(op.plain_error(format_args!(
                "type mismatch for bb argument #{index} of successor #{number}: expected \
                 '{wanted}', but got '{found}'"
            )));
        }
    }
    Ok(())
}
