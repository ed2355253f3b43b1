//! Inserting, moving, replacing and erasing operations.

use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashSet;

use super::node::{NONE, Target};
use super::walk::Subtree;
use super::{Block, BlockId, Module, OpId, ValueId};
use crate::{Error, Result};

/// A place in a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InsertPoint {
    /// In front of the first operation of the block.
    Start(BlockId),
    /// Behind the last operation of the block.
    End(BlockId),
    /// In front of the operation.
    Before(OpId),
    /// Behind the operation.
    After(OpId),
}

/// The gap between the orders of neighbours, which later insertions halve.
pub(super) const ORDER_STRIDE: u32 = 16;

#[cold]
pub(super) fn into_itself(what: &str) -> Error {
    Error::new(format!("cannot move {what} into itself; choose a place outside it"))
}

impl<'c> Module<'c> {
    /// Puts `op` at `point`, taking it from wherever it was.
    #[inline]
    pub fn insert(&mut self, point: InsertPoint, op: OpId) -> Result<()> {
        let (view, (block, next)) = (self.op(op)?, self.resolve(point)?);
        self.check_not_root(op, "move")?;
        if view.num_regions() > 0 && block.ancestors().any(|ancestor| ancestor == view) {
            return Err(into_itself("an operation"));
        }
        let block = block.node.slot;
        if next != op.0.slot {
            self.unlink_op(op.0.slot);
            self.link_op(op.0.slot, block, next);
        }
        Ok(())
    }

    /// Takes `op` out of its block. It keeps its operands and its users.
    pub fn detach(&mut self, op: OpId) -> Result<()> {
        self.op(op)?;
        self.unlink_op(op.0.slot);
        Ok(())
    }

    /// Erases `op` and all that it holds. Fails if anything outside it uses any of that.
    pub fn erase(&mut self, op: OpId) -> Result<()> {
        let view = self.op(op)?;
        self.check_not_root(op, "erase")?;
        if view.num_regions() == 0 && view.is_unused() {
            self.unlink_op(op.0.slot);
            self.drop_uses(op.0.slot);
            self.ops.remove(op.0.slot);
            return Ok(());
        }
        let tree = Subtree::of_op(self, op.0.slot);
        self.check_erasable(&tree, NONE)?;
        self.unlink_op(op.0.slot);
        self.remove_subtree(&tree);
        Ok(())
    }

    /// Erases several operations together, which may use each other in any order or in a cycle.
    pub fn erase_all(&mut self, ops: &[OpId]) -> Result<()> {
        for &op in ops {
            self.op(op)?;
            self.check_not_root(op, "erase")?;
        }
        let mut chosen: HashSet<OpId> = ops.iter().copied().collect();
        let is_outermost =
            |&op: &OpId| self.op(op).is_ok_and(|op| op.ancestors().all(|outer| !chosen.contains(&outer.id())));
        let mut outermost: Vec<OpId> = ops.iter().copied().filter(is_outermost).collect();
        outermost.retain(|op| chosen.remove(op));
        let ops = outermost.iter().map(|op| op.0.slot).collect();
        let tree = Subtree { ops, ..Subtree::default() }.completed(self);
        self.check_erasable(&tree, NONE)?;
        outermost.iter().for_each(|op| self.unlink_op(op.0.slot));
        self.remove_subtree(&tree);
        Ok(())
    }

    /// Makes the users of the results of `op` use `values`, one for each result, and erases `op`.
    pub fn replace(&mut self, op: OpId, values: &[ValueId]) -> Result<()> {
        let view = self.op(op)?;
        self.check_not_root(op, "replace")?;
        if values.len() != view.num_results() {
            let (name, count) = (view.name().as_str(), view.num_results());
            return Err(Error::new(format!(
                "cannot replace '{name}', which has {count} results, by {} values",
                values.len()
            )));
        }
        for &value in values {
            let value = self.value(value)?;
            let is_inside = |block: Block| block.ancestors().any(|ancestor| ancestor == view);
            if value.defining_op() == Some(view) || view.num_regions() > 0 && value.block().is_some_and(is_inside) {
                return Err(Error::new(
                    "cannot replace an operation by a value that it defines or holds; move the \
                     definition out first",
                ));
            }
        }
        if view.num_regions() > 0 {
            self.check_erasable(&Subtree::of_op(self, op.0.slot), op.0.slot)?;
        }
        let results = (0..values.len() as u32).map(|index| Target { slot: op.0.slot, index });
        self.retarget_each(results, values);
        self.erase(op)
    }

    /// The block of `point`, and the slot of the operation behind it.
    #[inline]
    pub(super) fn resolve(&self, point: InsertPoint) -> Result<(Block<'_, 'c>, u32)> {
        match point {
            InsertPoint::Start(block) => self.block(block).map(|at| (at, at.node.ops.first)),
            InsertPoint::End(block) => self.block(block).map(|at| (at, NONE)),
            InsertPoint::Before(op) | InsertPoint::After(op) => {
                let op = self.op(op)?;
                let block =
                    op.block().ok_or_else(|| Error::new("cannot insert beside an operation that is in no block"))?;
                let before = matches!(point, InsertPoint::Before(_));
                Ok((block, if before { op.node.slot } else { op.node.next }))
            }
        }
    }

    #[inline]
    fn check_not_root(&self, op: OpId, verb: &str) -> Result<()> {
        #[cold]
        fn pinned(verb: &str, is_lent: bool) -> Error {
            Error::new(match is_lent {
                true => format!("a pass cannot {verb} the operation that it runs on; run it on the parent"),
                false => format!("cannot {verb} the root of a module; call `set_root` first"),
            })
        }
        if op.0.slot == self.root { Err(pinned(verb, self.loan.is_some())) } else { Ok(()) }
    }

    #[inline(always)]
    pub(super) fn link_op(&mut self, op: u32, block: u32, next: u32) {
        let parent = &mut self.blocks[block];
        self.ops.link(op, block, &mut parent.ops, next);
        let order_of = |slot| self.ops.get(slot).map(|node| node.order.load(Relaxed));
        let node = &self.ops[op];
        let low = order_of(node.previous).unwrap_or(0);
        let order = match order_of(next) {
            Some(high) => low.midpoint(high),
            None => low.saturating_add(ORDER_STRIDE),
        };
        node.order.store(order, Relaxed);
        *parent.ordered.get_mut() &= order > low;
    }

    #[inline]
    pub(super) fn unlink_op(&mut self, op: u32) {
        if let Some(block) = self.blocks.get_mut(self.ops[op].parent) {
            self.ops.unlink(op, &mut block.ops);
        }
    }

    /// Fails if anything outside `tree` uses something in it, the results of `spared` aside.
    pub(super) fn check_erasable(&self, tree: &Subtree, spared: u32) -> Result<()> {
        let inside: HashSet<u32> = tree.ops.iter().copied().collect();
        let going = |op| inside.contains(&op);
        for &slot in tree.ops.iter().filter(|&&slot| slot != spared) {
            for index in 0..self.ops[slot].results.len() as u32 {
                self.check_unused(Target { slot, index }, "a result", going)?;
            }
        }
        for &slot in &tree.arguments {
            self.check_unused(Target::argument(slot), "a block argument", going)?;
        }
        tree.blocks.iter().try_for_each(|&slot| self.check_unused(Target::block(slot), "a block", going))
    }

    /// Drops a detached tree that has passed [`check_erasable`](Self::check_erasable).
    pub(super) fn remove_subtree(&mut self, tree: &Subtree) {
        tree.ops.iter().for_each(|&op| self.drop_uses(op));
        // In reverse, so that the slots are filled again in their old order.
        tree.ops.iter().rev().for_each(|&op| self.ops.remove(op));
        tree.arguments.iter().for_each(|&argument| self.arguments.remove(argument));
        tree.blocks.iter().for_each(|&block| self.blocks.remove(block));
        tree.regions.iter().for_each(|&region| self.regions.remove(region));
    }
}
