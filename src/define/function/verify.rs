//! The rules of functions, of their returns and of calls to them.

use super::{dictionaries, signature};
use crate::define::first_mismatch;
use crate::interfaces::Signature;
use crate::{Attribute, Diagnostic, Op};

/// Checks that the entry block of a function, and the attributes of its arguments and results, fit
/// its signature.
pub fn verify(op: Op<'_, '_>) -> Result<(), Diagnostic> {
    let (inputs, results) = signature(op).unwrap_or_default();
    verify_attributes(op, "argument", dictionaries(op, "arg_attrs"), inputs.len())?;
    verify_attributes(op, "result", dictionaries(op, "res_attrs"), results.len())?;
    let Some(entry) = op.body() else {
        let visibility = op.attribute("sym_visibility").and_then(Attribute::as_string);
        return match visibility.is_none_or(|visibility| visibility == "public") {
            true => Err(op.error(
                "symbol declaration cannot have public visibility; mark it `private` or give it a \
                 body",
            )),
            false => Ok(()),
        };
    };
    if entry.num_arguments() != inputs.len() {
        return Err(op.error(format_args!(
            "entry block must have {} arguments to match function signature",
            inputs.len()
        )));
    }
    match first_mismatch(entry.argument_types(), inputs.iter().copied()) {
        Some((index, found, wanted)) => Err(op.error(format_args!(
            "type of entry block argument #{index}('{found}') must match the type of the \
             corresponding argument in function signature('{wanted}')"
        ))),
        None => Ok(()),
    }
}

fn verify_attributes(
    op: Op<'_, '_>,
    noun: &str,
    dictionaries: Option<&[Attribute<'_>]>,
    wanted: usize,
) -> Result<(), Diagnostic> {
    let Some(dictionaries) = dictionaries else { return Ok(()) };
    if dictionaries.len() != wanted {
        return Err(op.error(format_args!(
            "expects {noun} attribute array to have the same number of elements as the number of \
             function {noun}s, got {}, but expected {wanted}",
            dictionaries.len()
        )));
    }
    let mut entries = dictionaries
        .iter()
        .filter_map(|entry| entry.as_dictionary())
        .flat_map(|entry| entry.entries());
    match entries.find(|entry| !entry.name.as_bytes().contains(&b'.')) {
        Some(entry) => Err(op.error(format_args!(
            "{noun}s may only have dialect attributes, found '{}'",
            entry.name
        ))),
        None => Ok(()),
    }
}

/// Checks that the operands of `op` are the results of the function that it is in.
pub fn verify_return(op: Op<'_, '_>) -> Result<(), Diagnostic> {
    let Some(function) = op.parent_op() else { return Ok(()) };
    let Some((_, results)) = signature(function) else { return Ok(()) };
    let name = || function.symbol_name().map(|name| name.to_string()).unwrap_or_default();
    if op.num_operands() != results.len() {
        let (found, wanted) = (op.num_operands(), results.len());
        return Err(op.error(format_args!(
            "has {found} operands, but enclosing function (@{}) returns {wanted}",
            name()
        )));
    }
    match first_mismatch(op.operand_types(), results.iter().copied()) {
        Some((index, found, wanted)) => Err(op.plain_error(format_args!(
            "type of return operand {index} ('{found}') doesn't match function result type \
             ('{wanted}') in function @{}",
            name()
        ))),
        None => Ok(()),
    }
}

/// Checks that the operands and results of the call `op` are those of a function with this
/// signature.
pub fn verify_call<'c>(op: Op<'_, 'c>, (inputs, results): Signature<'c>) -> Result<(), Diagnostic> {
    for (noun, found, wanted) in [
        ("operands", op.num_operands(), inputs.len()),
        ("results", op.num_results(), results.len()),
    ] {
        if found != wanted {
            return Err(op.error(format_args!(
                "incorrect number of {noun} for callee: expected {wanted}, but got {found}"
            )));
        }
    }
    if let Some((index, found, wanted)) = first_mismatch(op.operand_types(), inputs.iter().copied())
    {
        return Err(op.error(format_args!(
            "operand type mismatch: expected operand type '{wanted}', but provided '{found}' for \
             operand number {index}"
        )));
    }
    match first_mismatch(op.result_types(), results.iter().copied()) {
        Some((index, found, wanted)) => Err(op.error(format_args!(
            "result type mismatch at index {index}: expected '{wanted}', but got '{found}'"
        ))),
        None => Ok(()),
    }
}
