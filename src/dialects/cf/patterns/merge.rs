//! Joining two blocks that always run one after the other.

use super::edge::{Edge, only_entrance};
use crate::dialects::cf::BranchOp;
use crate::rewrite::{Edit, Then};
use crate::{Block, BlockId, BlockPoint, InsertPoint, Module, OpView, Result, Value};

/// The second block moves into the first, unless it has this many more operations.
const MUCH_LONGER: usize = 32;

pub(super) fn with_only_predecessor<'a, 'c>(
    branch: BranchOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let (first, second) = (branch.op().block()?, branch.dest());
    only_entrance(second)?;
    let (owner, region) = (first.parent_op()?, first.region()?);
    // A loop that has been cut off may pass the block its own values.
    if first == second
        || branch.dest_operands().any(|value| value.block() == Some(second))
        || owner.hooks().ok()?.is_some_and(|hooks| hooks.fixes_block_count(owner, region))
    {
        return None;
    }
    // Always moving the second would take quadratic time on a chain that is joined from its end.
    // The entry block stays, since others hold on to its arguments.
    let keeps_second = !first.is_entry() && is_much_longer(second, first);
    let (first, edge) = (first.id(), Edge::of_br(branch));
    then.edit(move |rewriter| {
        let root = rewriter.root();
        rewriter.erase(root)?;
        match keeps_second {
            true => prepend(rewriter, first, &edge),
            false => rewriter.inline_block(edge.block, InsertPoint::End(first), &edge.values),
        }
    })
}

/// Takes time in proportion to the shorter.
fn is_much_longer(block: Block<'_, '_>, other: Block<'_, '_>) -> bool {
    let mut excess = block.ops().skip(MUCH_LONGER);
    other.ops().all(|_| excess.next().is_some())
}

/// Gives the block of `edge` the operations, arguments, predecessors and place of `first`.
fn prepend(module: &mut Module<'_>, first: BlockId, edge: &Edge) -> Result<()> {
    let old: Vec<_> = module.block(edge.block)?.arguments().map(Value::id).collect();
    for (&argument, &value) in old.iter().zip(&edge.values).rev() {
        module.replace_all_uses(argument, value)?;
        module.erase_argument(argument)?;
    }
    let wanted = module.block(first)?.arguments().map(|it| (it.ty(), it.location()));
    let mut new = Vec::new();
    for (ty, location) in wanted.collect::<Vec<_>>() {
        new.push(module.add_argument(edge.block, ty, location)?);
    }
    module.replace_all_block_uses(first, edge.block)?;
    module.insert_block(BlockPoint::Before(first), edge.block)?;
    module.inline_block(first, InsertPoint::Start(edge.block), &new)
}
