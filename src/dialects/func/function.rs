//! `func.func` and `func.return`.

use super::syntax;
use crate::define::*;
use crate::{
    Attribute, BlockId, Builder, Diagnostic, Effects, Op, OpId, Result, StringAttr, Traits, Type,
};

operations! {
    /// A function. One with no blocks only declares it.
    pub struct FuncOp("func.func") {
        attribute sym_name: attr::SymbolName;
        attribute function_type: attr::FunctionType;
        attribute[optional] sym_visibility: attr::Str;
        attribute[optional] arg_attrs: attr::DictArray;
        attribute[optional] res_attrs: attr::DictArray;
        flag no_inline;
        region body: ANY_REGION;
    } with {
        traits: Traits::ISOLATED.union(Traits::SYMBOL).union(Traits::ALLOCATION_SCOPE),
        default_dialect: "func",
        parse: syntax::parse,
        print: syntax::print,
        verify: verify_function,
    }

    /// Leaves the function, with its results.
    pub struct ReturnOp("func.return") {
        operand[variadic] operands: ANY;
    } with {
        traits: Traits::TERMINATOR,
        effects: Effects::NONE,
        parents: &["func.func"],
        format: "attr-dict ($operands^ `:` type($operands))?",
        verify: verify_return,
    }
}

impl<'c> FuncOp<'_, 'c> {
    /// Builds a function with an empty entry block, and returns both.
    pub fn create(
        builder: &mut Builder<'_, 'c>,
        name: &str,
        inputs: &[Type<'c>],
        results: &[Type<'c>],
    ) -> Result<(OpId, BlockId)> {
        let (context, location) = (builder.context(), builder.location);
        let ty = Type::function(context, inputs, results)?;
        let body = builder.create_region();
        let entry = builder.add_block(crate::BlockPoint::End(body), inputs, location)?;
        Ok((Self::build(builder, StringAttr::new(context, name), ty, body).finish()?, entry))
    }

    /// The types of its arguments and of its results, unless it lacks a valid `function_type`.
    #[inline]
    pub fn signature(self) -> Option<(&'c [Type<'c>], &'c [Type<'c>])> {
        self.0.property("function_type")?.as_type()?.as_function()
    }
}

fn verify_function(op: Op<'_, '_>) -> Result<(), Diagnostic> {
    let function = FuncOp(op);
    let (inputs, results) = function.signature().unwrap_or_default();
    verify_attributes(op, "argument", function.arg_attrs(), inputs.len())?;
    verify_attributes(op, "result", function.res_attrs(), results.len())?;
    let Some(entry) = op.body() else {
        return match function.sym_visibility().is_none_or(|visibility| visibility == "public") {
            true => {
                Err(op.error("symbol declaration cannot have public visibility; mark it `private` or give it a body"))
            }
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

fn verify_return(op: Op<'_, '_>) -> Result<(), Diagnostic> {
    let Some(function) = op.parent_op() else { return Ok(()) };
    let Some((_, results)) = FuncOp(function).signature() else { return Ok(()) };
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
