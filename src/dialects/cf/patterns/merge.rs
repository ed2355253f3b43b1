//! Joining two blocks that always run one after the other.

use std::iter::successors;

use super::edge::{Edge, only_entrance};
use crate::dialects::cf::BranchOp;
use crate::rewrite::{Edit, Then};
use crate::{Block, BlockId, BlockPoint, InsertPoint, Module, Op, OpView, Result, Value};

/// The second block moves into the first, unless it has this many more operations.
const MUCH_LONGER: usize = 32;

pub(super) fn with_only_predecessor<'a, 'c>(
    branch: BranchOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let block = branch.op().block().filter(|_| can_join(branch))?;
    let (owner, region) = (block.parent_op()?, block.region()?);
    if owner.hooks().ok()?.is_some_and(|hooks| hooks.fixes_block_count(owner, region)) {
        return None;
    }
    // A chain is joined from its start. From its end, the users of a value that is handed down the
    // chain would be updated once for each block.
    let earlier = successors(block_before(block), |&it| block_before(it));
    let earlier = earlier.take_while(|&it| it != block).map(Block::id);
    let (count, mut head) = earlier.fold((1, block.id()), |(count, _), it| (count + 1, it));
    then.edit(move |rewriter| {
        for _ in 0..count {
            head = join_next(rewriter, head)?;
        }
        Ok(())
    })
}

fn can_join(branch: BranchOp<'_, '_>) -> bool {
    let next = Some(branch.dest());
    // A loop that has been cut off may pass the block its own values.
    only_entrance(branch.dest()).is_some()
        && branch.op().block() != next
        && branch.dest_operands().all(|value| value.block() != next)
}

/// The block that `block` can be joined to.
fn block_before<'a, 'c>(block: Block<'a, 'c>) -> Option<Block<'a, 'c>> {
    only_entrance(block)?.op().cast().filter(|&branch| can_join(branch))?.op().block()
}

/// Joins `first` and the block after it, if it can, and returns the one that is left.
fn join_next(module: &mut Module<'_>, first: BlockId) -> Result<BlockId> {
    let block = module.block(first)?;
    let Some(branch) = block.last_op().and_then(Op::cast).filter(|&it| can_join(it)) else {
        return Ok(first);
    };
    // Always moving the second would take quadratic time on a chain that forms from its end. The
    // entry block stays, since others hold on to its arguments.
    let keeps_second = !block.is_entry() && is_much_longer(branch.dest(), block);
    let (id, edge) = (branch.op().id(), Edge::of_br(branch));
    module.erase(id)?;
    if keeps_second {
        prepend(module, first, &edge)?;
        return Ok(edge.block);
    }
    module.inline_block(edge.block, InsertPoint::End(first), &edge.values)?;
    Ok(first)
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
