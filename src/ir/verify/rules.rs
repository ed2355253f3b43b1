//! The checks that look at one operation or one block.

use std::any::Any;

use super::Outcome;
use crate::ir::operation::check_known;
use crate::ir::{Block, Diagnostic, Op, OpHooks, OpVerifier, SymbolTable, Traits};

#[cold]
pub(super) fn located(op: Op<'_, '_>, error: Diagnostic) -> Diagnostic {
    error.at(op.location().position())
}

#[inline]
pub(super) fn check_before_regions(
    op: Op<'_, '_>,
    definition: Option<(&dyn OpHooks, Traits)>,
) -> Outcome {
    let Some((hooks, traits)) = definition else {
        return check_known(op.name()).map_err(|error| located(op, error.into()));
    };
    if traits.contains(Traits::TERMINATOR) && op.next().is_some() {
        return Err(op.error("must be the last operation in the parent block"));
    }
    if op.num_regions() > 0 {
        check_region_shapes(op, traits)?;
    }
    hooks.verify(op).map_err(|error| located(op, error))?;
    if traits.contains(Traits::SYMBOL_TABLE) {
        if op.num_regions() != 1 {
            return Err(op.error("Operations with a 'SymbolTable' must have exactly one region"));
        }
        if !op.regions().all(|region| region.has_one_block()) {
            return Err(op.error("Operations with a 'SymbolTable' must have exactly one block"));
        }
    }
    if traits.contains(Traits::SYMBOL)
        || traits.contains(Traits::OPTIONAL_SYMBOL) && op.attribute("sym_name").is_some()
    {
        check_symbol(op)?;
    }
    Ok(())
}

#[inline]
pub(super) fn check_after_regions(op: Op<'_, '_>, hooks: Option<&dyn OpHooks>) -> Outcome {
    let check = || {
        hooks.map_or(Ok(()), |hooks| hooks.verify_regions(op))?;
        let verifiers = op.name().verifiers()?.iter();
        let mut rules = verifiers.filter_map(|&verifier| (verifier as &dyn Any).downcast_ref());
        rules.try_for_each(|OpVerifier(rule)| rule(op))
    };
    check().map_err(|error| located(op, error))
}

fn check_region_shapes(op: Op<'_, '_>, traits: Traits) -> Outcome {
    for (index, region) in op.regions().enumerate() {
        let Some(entry) = region.entry() else { continue };
        if traits.contains(Traits::NO_REGION_ARGUMENTS) && entry.num_arguments() > 0 {
            return Err(match op.num_regions() {
                1 => op.error("region should have no arguments"),
                _ => op.error(format_args!("region #{index} should have no arguments")),
            });
        }
        if traits.contains(Traits::SINGLE_BLOCK) {
            if !region.has_one_block() {
                return Err(op.error(format_args!("expects region #{index} to have 0 or 1 blocks")));
            }
            if entry.is_empty() && !traits.contains(Traits::NO_TERMINATOR) {
                return Err(op.error("expects a non-empty block"));
            }
        }
        if traits.contains(Traits::GRAPH_REGIONS) && !region.has_one_block() {
            return Err(
                op.error(format_args!("expects graph region #{index} to have 0 or 1 blocks"))
            );
        }
    }
    Ok(())
}

fn check_symbol(op: Op<'_, '_>) -> Outcome {
    if op.symbol_name().is_none() {
        return Err(op.error("requires string attribute 'sym_name'"));
    }
    if let Some(visibility) = op.attribute("sym_visibility") {
        match visibility.as_string().map(|text| text.as_bytes()) {
            Some(b"public" | b"private" | b"nested") => {}
            Some(_) => {
                return Err(op.error(format_args!(
                    r#"visibility expected to be one of ["public", "private", "nested"], but got {visibility}"#
                )));
            }
            None => {
                return Err(op.error(format_args!(
                    "requires visibility attribute 'sym_visibility' to be a string attribute, but \
                     got {visibility}"
                )));
            }
        }
    }
    let parent = op.parent_name().map(|name| name.interface::<dyn OpHooks>()).transpose()?;
    if parent.flatten().is_some_and(|hooks| !hooks.traits().contains(Traits::SYMBOL_TABLE)) {
        return Err(op.error("symbol's parent must have the SymbolTable trait"));
    }
    Ok(())
}

/// Indexes a symbol table, and fails if two of its symbols have one name.
pub(super) fn check_symbol_names<'c>(table: Op<'_, 'c>) -> Outcome<SymbolTable<'c>> {
    let mut first_clash = None;
    let index =
        SymbolTable::reporting_clashes(table, |clash| first_clash = first_clash.or(Some(clash)));
    let Some((name, existing, op)) = first_clash else { return Ok(index) };
    Err(op
        .plain_error(format_args!("redefinition of symbol named '{name}'"))
        .with_note(table.module().op(existing)?.note("see existing symbol definition here")))
}

pub(super) fn check_block_end(
    owner: Op<'_, '_>,
    block: Block<'_, '_>,
    needs_terminator: bool,
) -> Outcome {
    let Some(last) = block.last_op() else {
        return match needs_terminator {
            true => Err(owner.plain_error("empty block: expect at least a terminator")),
            false => Ok(()),
        };
    };
    if last.successors().any(|successor| successor.region() != block.region()) {
        return Err(last.error("branching to block of a different region"));
    }
    if needs_terminator && !last.might_have_trait(Traits::TERMINATOR) {
        let name = last.name().as_str();
        return Err(last.plain_error(format_args!("block with no terminator, has '{name}' last")));
    }
    Ok(())
}
