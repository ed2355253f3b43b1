//! What must be known about an operation before the ones in front of it can be printed.

use std::io;

use super::names::Counters;
use crate::ir::verify::too_deep;
use crate::ir::{MAX_REGION_DEPTH, Op};

#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    /// How many numbers the generic form uses up in its regions.
    pub(super) names: Counters,
    /// How many operations it is and holds.
    pub(super) ops: u32,
    /// Whether anything in it, locations aside, may have an alias.
    pub(super) may_alias: bool,
}

/// Measures an operation that `depth` others hold, and fails if it nests too deep.
pub(super) fn measure(op: Op<'_, '_>, depth: usize) -> io::Result<Extent> {
    let mut extent = Extent::default();
    match add(&mut extent, op, depth) {
        Ok(()) => Ok(extent),
        Err(op) => Err(io::Error::other(too_deep(op))),
    }
}

fn add<'a, 'c>(extent: &mut Extent, op: Op<'a, 'c>, depth: usize) -> Result<(), Op<'a, 'c>> {
    extent.ops += 1;
    extent.may_alias |= op.properties().is_some_and(|properties| properties.may_alias())
        || op.discardable_attributes().iter().any(|entry| entry.value.may_alias())
        || op.result_types().chain(op.operand_types()).any(|ty| ty.may_alias());
    if op.num_regions() > 0 && depth >= MAX_REGION_DEPTH {
        return Err(op);
    }
    for block in op.regions().flat_map(|region| region.blocks()) {
        let names = &mut extent.names;
        *(if block.is_entry() { &mut names.arguments } else { &mut names.values }) +=
            block.num_arguments() as u32;
        extent.may_alias |= block.argument_types().any(|ty| ty.may_alias());
        for inner in block.ops() {
            extent.names.values += u32::from(inner.num_results() > 0);
            add(extent, inner, depth + 1)?;
        }
    }
    Ok(())
}
