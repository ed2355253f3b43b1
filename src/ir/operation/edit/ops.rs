//! Inserting, moving, replacing and erasing operations.

use foldhash::HashSet;
use smallvec::{SmallVec, smallvec};

use crate::ir::operation::module::invalid_edit;
use crate::ir::operation::storage::links::{Site, Target};
use crate::ir::operation::storage::node::NONE;
use crate::ir::operation::storage::siblings::Place;
use crate::ir::operation::storage::subtree::Subtree;
use crate::ir::operation::{Block, BlockId, Module, Op, OpId, Region, ValueId};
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

#[cold]
pub(crate) fn into_itself(what: &str) -> Error {
    invalid_edit(format!("cannot move {what} into itself; choose a place outside it"))
}

impl<'c> Module<'c> {
    /// Puts `op` at `point`, taking it from wherever it was.
    #[inline(always)]
    pub fn insert(&mut self, point: InsertPoint, op: OpId) -> Result<()> {
        let (view, place) = (self.op(op)?, self.resolve(point)?);
        self.check_not_root(op, "move")?;
        if view.has_blocks() && self.block_at(place.parent).is_some_and(|it| view.holds(it)) {
            return Err(into_itself("an operation"));
        }
        view.node.prefetch_ahead();
        if !place.is_beside(op.0.slot) {
            self.move_op(op.0.slot, place);
        }
        Ok(())
    }

    /// Takes `op` out of its block. It keeps its operands and its users.
    #[inline]
    pub fn detach(&mut self, op: OpId) -> Result<()> {
        self.op(op)?;
        self.unlink_op(op.0.slot);
        Ok(())
    }

    /// Erases `op` and all that it holds. Fails if anything outside it uses any of that.
    #[inline]
    pub fn erase(&mut self, op: OpId) -> Result<()> {
        let view = self.op(op)?;
        self.check_not_root(op, "erase")?;
        if !view.is_unused() || view.has_blocks() {
            return self.erase_tree(op.0.slot);
        }
        let node = &self.ops[op.0.slot];
        node.prefetch_ahead();
        let (place, uses) = (node.place(), node.uses.len());
        for &region in node.regions() {
            self.regions.remove(region);
        }
        self.ops.close_gap(&mut self.blocks, place);
        for index in 0..uses {
            self.unlink_use(Site { op: op.0.slot, index });
        }
        self.ops.remove(op.0.slot);
        Ok(())
    }

    /// Erases several operations together, which may use each other in any order or in a cycle.
    pub fn erase_all(&mut self, ops: &[OpId]) -> Result<()> {
        for &op in ops {
            self.op(op)?;
            self.check_not_root(op, "erase")?;
        }
        let mut chosen: HashSet<OpId> = ops.iter().copied().collect();
        let is_outermost = |&op: &OpId| {
            self.op(op).is_ok_and(|op| op.ancestors().all(|outer| !chosen.contains(&outer.id())))
        };
        let mut outermost: Vec<OpId> = ops.iter().copied().filter(is_outermost).collect();
        outermost.retain(|op| chosen.remove(op));
        let ops = outermost.iter().map(|op| op.0.slot).collect();
        self.erase_trees(&mut Subtree { ops, ..Subtree::default() })
    }

    /// Makes the users of the results of `op` use `values`, one for each result, and erases `op`.
    pub fn replace(&mut self, op: OpId, values: &[ValueId]) -> Result<()> {
        let view = self.op(op)?;
        self.check_not_root(op, "replace")?;
        if values.len() != view.num_results() {
            let (name, count) = (view.name().as_str(), view.num_results());
            return Err(invalid_edit(format!(
                "cannot replace '{name}', which has {count} results, by {} values",
                values.len()
            )));
        }
        for &value in values {
            let value = self.value(value)?;
            let is_inside = |block| view.holds(block);
            if value.defining_op() == Some(view)
                || view.num_regions() > 0 && value.block().is_some_and(is_inside)
            {
                return Err(invalid_edit(
                    "cannot replace an operation by a value that it defines or holds; move the \
                     definition out first",
                ));
            }
        }
        if view.num_regions() > 0 {
            self.check_boundary(&Subtree::of_op(self, op.0.slot), op.0.slot, drop)
                .map_err(|used| self.still_used(used))?;
        }
        let results = (0..values.len() as u32).map(|index| Target { slot: op.0.slot, index });
        self.retarget_each(results, values);
        self.erase(op)
    }

    /// The block of `point`, and the operations on either side of it.
    #[inline(always)]
    pub(crate) fn resolve(&self, point: InsertPoint) -> Result<Place> {
        #[cold]
        fn detached() -> Error {
            invalid_edit("cannot insert beside an operation that is in no block")
        }
        match point {
            InsertPoint::Start(block) => Ok(self.block(block)?.node.ops.start_of(block.0.slot)),
            InsertPoint::End(block) => Ok(self.block(block)?.node.ops.end_of(block.0.slot)),
            InsertPoint::Before(op) | InsertPoint::After(op) => {
                let node = self.op(op)?.node;
                node.prefetch_ahead();
                match point {
                    _ if node.parent == NONE => Err(detached()),
                    InsertPoint::Before(_) => Ok(node.place_before()),
                    _ => Ok(node.place_after()),
                }
            }
        }
    }

    #[inline]
    fn check_not_root(&self, op: OpId, verb: &str) -> Result<()> {
        #[cold]
        fn pinned(verb: &str, is_lent: bool) -> Error {
            invalid_edit(match is_lent {
                true => format!(
                    "a pass cannot {verb} the operation that it runs on; run it on the parent"
                ),
                false => format!("cannot {verb} the root of a module; call `set_root` first"),
            })
        }
        if op.0.slot == self.root { Err(pinned(verb, self.surroundings.is_some())) } else { Ok(()) }
    }

    #[inline]
    pub(crate) fn unlink_op(&mut self, op: u32) {
        self.ops.unlink(&mut self.blocks, op);
    }

    #[inline(never)]
    fn erase_tree(&mut self, op: u32) -> Result<()> {
        self.erase_trees(&mut Subtree { ops: smallvec![op], ..Subtree::default() })
    }

    /// Erases the operations and blocks in `tree`, none of which holds another, and all that they
    /// hold.
    pub(crate) fn erase_trees(&mut self, tree: &mut Subtree) -> Result<()> {
        let (ops, blocks, mut outward) =
            (tree.ops.len(), tree.blocks.len(), SmallVec::<[_; 8]>::new());
        tree.complete(self);
        self.check_boundary(tree, NONE, |site| outward.push(site))
            .map_err(|used| self.still_used(used))?;
        outward.iter().for_each(|&site| self.unlink_use(site));
        tree.ops[..ops].iter().for_each(|&op| self.unlink_op(op));
        tree.blocks[..blocks].iter().for_each(|&block| self.unlink_block(block));
        self.drop_nodes(tree);
        Ok(())
    }
}

impl<'a, 'c> Op<'a, 'c> {
    #[inline]
    fn has_blocks(self) -> bool {
        self.node.has_regions() && !self.regions().all(Region::is_empty)
    }

    /// Whether `block` is somewhere inside it.
    pub(crate) fn holds(self, block: Block<'a, 'c>) -> bool {
        // It is no more levels above the block than it has operations, so building a deep nest from
        // the top does not climb it each time.
        self.walk().zip(block.ancestors()).any(|(_, ancestor)| ancestor == self)
    }
}
