//! The operations that refer to a function.

use super::FuncOp;
use crate::define::*;
use crate::{
    Attribute, Builder, Diagnostic, Effects, Op, OpId, Result, StringAttr, SymbolTables, Traits,
    Type,
};

operations! {
    /// Calls a function by name.
    pub struct CallOp("func.call") {
        attribute callee: attr::FlatSymbolRef;
        operand[variadic] operands: ANY;
        attribute[optional] arg_attrs: attr::DictArray;
        attribute[optional] res_attrs: attr::DictArray;
        flag no_inline;
        result[variadic] results: ANY;
    } with {
        format: "$callee `(` $operands `)` attr-dict `:` functional-type($operands, results)",
        verify_symbol_uses: verify_call,
    }

    /// Calls a value of function type.
    pub struct CallIndirectOp("func.call_indirect") {
        operand callee: FUNCTION;
        operand[variadic] callee_operands: ANY;
        attribute[optional] arg_attrs: attr::DictArray;
        attribute[optional] res_attrs: attr::DictArray;
        result[variadic] results: ANY;
    } with {
        types: &[
            DerivedList {
                from: "callee",
                to: "callee_operands",
                summary: "callee input types match argument types",
                derive: |callee| Some(callee.as_function()?.0),
            },
            DerivedList {
                from: "callee",
                to: "results",
                summary: "callee result types match result types",
                derive: |callee| Some(callee.as_function()?.1),
            },
        ],
        format: "$callee `(` $callee_operands `)` attr-dict `:` type($callee)",
        patterns: super::patterns::call_indirect,
    }

    /// A function as a value.
    pub struct ConstantOp("func.constant") {
        attribute value: attr::FlatSymbolRef;
        result result: ANY;
    } with {
        traits: Traits::CONSTANT_LIKE,
        effects: Effects::NONE,
        format: "attr-dict $value `:` type(results)",
        verify_symbol_uses: verify_constant,
        name_results: |op, hints| op.results().for_each(|result| hints.value(result, "f")),
        fold: |op, _| Ok(op.property("value").into_iter().map(Into::into).collect()),
    }
}

fn find_function<'a, 'c>(
    from: Op<'a, 'c>,
    name: StringAttr<'c>,
    symbols: &SymbolTables<'a, 'c>,
) -> Option<FuncOp<'a, 'c>> {
    symbols.lookup_name(from.nearest_symbol_table()?, name)?.cast()
}

fn verify_call<'a, 'c>(op: Op<'a, 'c>, symbols: &SymbolTables<'a, 'c>) -> Result<(), Diagnostic> {
    let name = CallOp(op).callee();
    let Some(signature) = find_function(op, name, symbols).and_then(FuncOp::signature) else {
        return Err(op.error(format_args!("'{name}' does not reference a valid function")));
    };
    function::verify_call(op, signature)
}

fn verify_constant<'a, 'c>(
    op: Op<'a, 'c>,
    symbols: &SymbolTables<'a, 'c>,
) -> Result<(), Diagnostic> {
    let name = ConstantOp(op).value();
    match find_function(op, name, symbols).and_then(FuncOp::signature) {
        None => Err(op.error(format_args!("reference to undefined function '{name}'"))),
        signature if signature == ConstantOp(op).result().ty().as_function() => Ok(()),
        _ => Err(op.error("reference to function with mismatched type")),
    }
}

pub(super) fn materialize<'c>(
    builder: &mut Builder<'_, 'c>,
    value: Attribute<'c>,
    ty: Type<'c>,
) -> Result<Option<OpId>> {
    let name = value.as_flat_symbol_ref().filter(|_| ty.as_function().is_some());
    name.map(|name| ConstantOp::build(builder, name).results(&[ty]).finish()).transpose()
}
