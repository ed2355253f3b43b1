//! The operations that make constraints.

use super::values::{CONSTRAINT, REGION};
use super::{AttributeOp, DialectOp, TypeOp};
use crate::define::*;
use crate::{Attribute, Diagnostic, Effects, Op, OpView, SymbolTables};

type Outcome = Result<(), Diagnostic>;

const DEFINITIONS: &[&str] = &["irdl.type", "irdl.attribute", "irdl.operation"];

operations! {
    /// Accepts one type or attribute.
    pub struct IsOp("irdl.is") {
        attribute expected: attr::Any;
        result output: CONSTRAINT;
    } with {
        parents: DEFINITIONS,
        effects: Effects::NONE,
        format: "$expected ` ` attr-dict",
    }

    /// Accepts every instance of a type or attribute, given by its symbol or by its name.
    pub struct BaseOp("irdl.base") {
        attribute[optional] base_ref: attr::SymbolRef;
        attribute[optional] base_name: attr::Str;
        result output: CONSTRAINT;
    } with {
        parents: DEFINITIONS,
        format: "($base_ref^)? ($base_name^)? ` ` attr-dict",
        verify: verify_base,
        verify_symbol_uses: |op, symbols| match BaseOp::wrap(op).base_ref() {
            Some(reference) => resolve(op, symbols, reference).map(drop),
            None => Ok(()),
        },
    }

    /// Accepts the instances of a type or attribute whose parameters satisfy its operands.
    pub struct ParametricOp("irdl.parametric") {
        attribute base_type: attr::SymbolRef;
        operand[variadic] args: CONSTRAINT;
        result output: CONSTRAINT;
    } with {
        parents: DEFINITIONS,
        effects: Effects::NONE,
        format: "$base_type `<` $args `>` ` ` attr-dict",
        verify_symbol_uses: |op, symbols| resolve(op, symbols, ParametricOp::wrap(op).base_type()).map(drop),
    }

    /// Accepts anything.
    pub struct AnyOp("irdl.any") {
        result output: CONSTRAINT;
    } with {
        parents: DEFINITIONS,
        format: "attr-dict",
    }

    /// Accepts what one of its operands accepts.
    pub struct AnyOfOp("irdl.any_of") {
        operand[variadic] args: CONSTRAINT;
        result output: CONSTRAINT;
    } with {
        parents: DEFINITIONS,
        format: "`(` $args `)` ` ` attr-dict",
        verify: verify_not_empty,
    }

    /// Accepts what all of its operands accept.
    pub struct AllOfOp("irdl.all_of") {
        operand[variadic] args: CONSTRAINT;
        result output: CONSTRAINT;
    } with {
        parents: DEFINITIONS,
        format: "`(` $args `)` ` ` attr-dict",
        verify: verify_not_empty,
    }

    /// Accepts what a C++ expression accepts. See
    /// [`Reader::predicate`](crate::irdl::Reader::predicate).
    pub struct CPredOp("irdl.c_pred") {
        attribute pred: attr::Str;
        result output: CONSTRAINT;
    } with {
        format: "$pred ` ` attr-dict",
    }

    /// Accepts regions by their arguments and their number of blocks.
    pub struct RegionOp("irdl.region") {
        operand[variadic] entry_block_args as "entryBlockArgs": CONSTRAINT;
        attribute[optional] number_of_blocks as "numberOfBlocks": attr::I32;
        flag constrained_arguments as "constrainedArguments";
        result output: REGION;
    } with {
        parents: &["irdl.operation"],
        format: "`` (`(` $entryBlockArgs $constrainedArguments^ `)`)? `` (` ` `with` `size` $numberOfBlocks^)? attr-dict",
        verify: |op| match RegionOp::wrap(op).number_of_blocks() {
            Some(count @ ..=0) => Err(op.error(format_args!("the number of blocks is expected to be >= 1 but got {count}"))),
            _ => Ok(()),
        },
    }
}

fn verify_base(op: Op<'_, '_>) -> Outcome {
    match (BaseOp::wrap(op).base_ref(), BaseOp::wrap(op).base_name().map(|name| name.as_bytes())) {
        (Some(_), None) | (None, Some([b'!' | b'#', ..])) => Ok(()),
        (None, Some(_)) => {
            Err(op.error("the base type or attribute name should start with '!' or '#'"))
        }
        _ => Err(op.error(
            "the base type or attribute should be specified by either a name or a reference",
        )),
    }
}

fn verify_not_empty(op: Op<'_, '_>) -> Outcome {
    if op.num_operands() == 0 {
        Err(op.error("expected 1 or more operands, but found 0"))
    } else {
        Ok(())
    }
}

/// The definition that `reference`, such as `@dialect::@type`, names from beside the dialect of
/// `op`.
pub(in crate::dialects::irdl) fn resolve<'a, 'c>(
    op: Op<'a, 'c>,
    symbols: &SymbolTables<'a, 'c>,
    reference: Attribute<'c>,
) -> Result<Op<'a, 'c>, Diagnostic> {
    let dialect = op.ancestors().find(|ancestor| ancestor.name().as_str() == DialectOp::NAME);
    let found = dialect.and_then(|dialect| symbols.lookup(dialect.parent_op()?, reference));
    let found = found.ok_or_else(|| op.error(format_args!("symbol '{reference}' not found")))?;
    match found.name().as_str() {
        TypeOp::NAME | AttributeOp::NAME => Ok(found),
        other => Err(op.error(format_args!(
            "symbol '{reference}' does not refer to a type or attribute definition (refers to \
             '{other}')"
        ))),
    }
}
