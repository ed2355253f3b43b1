//! Simplifying the blocks of a region. It knows branches only through [`Branch`].

mod arguments;
mod liveness;
mod merge;

use std::ops::Range;

use super::RegionSimplification;
use crate::Result;
use crate::interfaces::Branch;
use crate::ir::{BlockId, Module, Op, Region, RegionId, SideTable};

/// Whether there can be anything to simplify: it has several blocks, or is a graph.
#[inline]
pub(super) fn is_tangled(region: Region<'_, '_>) -> bool {
    region.entry().is_some_and(|entry| entry.next().is_some() || !region.has_dominance())
}

/// Returns whether it changed anything. `region` may have been erased.
pub(super) fn simplify(
    module: &mut Module<'_>,
    region: RegionId,
    level: RegionSimplification,
) -> Result<bool> {
    let mut has_changed = erase_unreachable_blocks(module, region)?;
    if level >= RegionSimplification::Normal && module.region(region).is_ok() {
        has_changed |= liveness::erase_dead_cycles(module, region)?;
    }
    if level == RegionSimplification::Aggressive && may_lose_blocks(module, region)? {
        while merge::merge_equal_blocks(module, region)? {
            has_changed = true;
        }
        has_changed |= arguments::erase_redundant(module, region)?;
    }
    Ok(has_changed)
}

pub(super) fn erase_unreachable_blocks(module: &mut Module<'_>, region: RegionId) -> Result<bool> {
    if !may_lose_blocks(module, region)? {
        return Ok(false);
    }
    let view = module.region(region)?;
    let (mut reached, mut pending) = (SideTable::default(), Vec::from_iter(view.entry()));
    while let Some(block) = pending.pop() {
        if reached.insert(block, ()).is_none() {
            pending.extend(block.successors());
        }
    }
    let others = view.blocks().filter(|block| !reached.contains_key(block));
    let others: Vec<BlockId> = others.map(|block| block.id()).collect();
    if !others.is_empty() {
        module.erase_blocks(&others)?;
    }
    Ok(!others.is_empty())
}

fn may_lose_blocks(module: &Module<'_>, region: RegionId) -> Result<bool> {
    let Ok(region) = module.region(region) else { return Ok(false) };
    let Some(op) = region.parent_op().filter(|_| region.blocks().nth(1).is_some()) else {
        return Ok(false);
    };
    Ok(!op.hooks()?.is_some_and(|hooks| hooks.fixes_block_count(op, region)))
}

/// The operands that `op` passes to each successor, if it says so.
fn all_passed(op: Op<'_, '_>) -> Result<Option<Vec<Range<usize>>>> {
    if op.num_successors() == 0 {
        return Ok(None);
    }
    Ok(op.interface::<dyn Branch>()?.map(|branch| branch.all_passed(op)))
}
