//! Editing blocks, their arguments, and regions.

use super::ops::into_itself;
use crate::ir::operation::module::add;
use crate::ir::operation::module::invalid_edit;
use crate::ir::operation::storage::links::Target;
use crate::ir::operation::storage::node::{BlockData, Ends, NONE, RegionData};
use crate::ir::operation::storage::order::Credit;
use crate::ir::operation::storage::siblings::Place;
use crate::ir::operation::storage::subtree::{SlotList, Subtree};
use crate::ir::operation::{
    Block, BlockId, InsertPoint, Module, Op, OpId, Region, RegionId, ValueId, ValueOwner,
};
use crate::ir::{Location, Type};
use crate::{Error, ErrorKind, Result};

/// A place in a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockPoint {
    /// In front of the first block of the region.
    Start(RegionId),
    /// Behind the last block of the region.
    End(RegionId),
    /// In front of the block.
    Before(BlockId),
    /// Behind the block.
    After(BlockId),
}

impl<'c> Module<'c> {
    /// Makes an empty, detached region, for [`OperationState::regions`](crate::ir::OperationState).
    #[inline]
    pub fn create_region(&mut self) -> RegionId {
        let data = RegionData { blocks: Ends::EMPTY, index: 0 };
        RegionId(add(&mut self.regions, &self.family.regions, &mut self.stamps, data))
    }

    /// Makes an empty, detached block.
    #[inline]
    pub fn create_block(&mut self) -> BlockId {
        let data = BlockData::empty();
        BlockId(add(&mut self.blocks, &self.family.blocks, &mut self.stamps, data))
    }

    /// Makes a block at `point`, with arguments of the given types, all at `location`.
    pub fn add_block(
        &mut self,
        point: BlockPoint,
        types: &[Type<'c>],
        location: Location<'c>,
    ) -> Result<BlockId> {
        self.resolve_block_point(point)?;
        self.check_context(location.context(), "location")?;
        types.iter().try_for_each(|ty| self.check_context(ty.context(), "type"))?;
        let block = self.create_block();
        for &ty in types {
            self.add_argument(block, ty, location)?;
        }
        self.insert_block(point, block)?;
        Ok(block)
    }

    /// Gives `block` one more argument.
    pub fn add_argument(
        &mut self,
        block: BlockId,
        ty: Type<'c>,
        location: Location<'c>,
    ) -> Result<ValueId> {
        self.insert_argument(block, self.block(block)?.num_arguments(), ty, location)
    }

    /// Gives `block` a new argument at `index`. The ids of the others stay valid.
    pub fn insert_argument(
        &mut self,
        block: BlockId,
        index: usize,
        ty: Type<'c>,
        location: Location<'c>,
    ) -> Result<ValueId> {
        let count = self.block(block)?.num_arguments();
        if index > count {
            return Err(Error::with_kind(
                ErrorKind::OutOfRange,
                format!("cannot insert argument #{index} in a block that has {count}"),
            ));
        }
        let value = self.create_placeholder(ty, location)?;
        self.attach_argument(block.0.slot, index, value.target.slot);
        Ok(value)
    }

    /// Erases a block argument that is not used. The ids of the others stay valid.
    pub fn erase_argument(&mut self, argument: ValueId) -> Result<()> {
        let ValueOwner::Block(block, index) = self.value(argument)?.owner() else {
            return Err(invalid_edit("the value is not a block argument"));
        };
        let block = block.node.slot;
        self.check_unused(argument.target)?;
        self.blocks[block].arguments.remove(index);
        self.arguments.remove(argument.target.slot);
        self.renumber_arguments(block, index);
        Ok(())
    }

    /// Puts `block` at the end of `region`, taking it from wherever it was.
    #[inline]
    pub fn append_block(&mut self, region: RegionId, block: BlockId) -> Result<()> {
        self.insert_block(BlockPoint::End(region), block)
    }

    /// Puts `block` at `point`, taking it from wherever it was.
    #[inline]
    pub fn insert_block(&mut self, point: BlockPoint, block: BlockId) -> Result<()> {
        let (view, (region, place)) = (self.block(block)?, self.resolve_block_point(point)?);
        if !view.is_empty() && region.ancestors().any(|op| op.block() == Some(view)) {
            return Err(into_itself("a block"));
        }
        if !place.is_beside(block.0.slot) {
            self.move_block(block.0.slot, place);
        }
        Ok(())
    }

    /// Takes `block` out of its region.
    pub fn detach_block(&mut self, block: BlockId) -> Result<()> {
        self.block(block)?;
        self.unlink_block(block.0.slot);
        Ok(())
    }

    /// Erases `block` and all that it holds. Fails if anything outside it uses any of that.
    pub fn erase_block(&mut self, block: BlockId) -> Result<()> {
        self.erase_blocks(&[block])
    }

    /// Erases blocks of one region together, which may branch to each other and use each other's
    /// values.
    pub fn erase_blocks(&mut self, blocks: &[BlockId]) -> Result<()> {
        for &block in blocks {
            if self.block(block)?.region() != self.block(blocks[0])?.region() {
                return Err(invalid_edit(
                    "the blocks to erase together must be in the same region",
                ));
            }
        }
        let mut slots: SlotList = blocks.iter().map(|block| block.0.slot).collect();
        slots.sort_unstable();
        slots.dedup();
        self.erase_trees(&mut Subtree { blocks: slots, ..Subtree::default() })
    }

    /// Erases the blocks of `region` and, if it is detached, the region too.
    pub fn erase_region(&mut self, region: RegionId) -> Result<()> {
        let blocks: Vec<BlockId> = self.region(region)?.blocks().map(|block| block.id()).collect();
        self.erase_blocks(&blocks)?;
        if self.regions[region.0.slot].parent == NONE {
            self.regions.remove(region.0.slot);
        }
        Ok(())
    }

    /// Moves `op` and all that follows it into a new block, behind the one it was in. It adds no
    /// branch, and takes time in proportion to what it moves.
    #[inline]
    pub fn split_block(&mut self, op: OpId) -> Result<BlockId> {
        let cut = self.resolve(InsertPoint::Before(op))?;
        let old = &self.blocks[cut.parent];
        let place = if old.parent == NONE { Place::NOWHERE } else { old.place_after() };
        let ops = Ends { first: cut.next, last: old.ops.last };
        let credit = Credit::none(old.credit.is_ordered());
        let data = BlockData { ops, credit, ..BlockData::empty() };
        let new = add(&mut self.blocks, &self.family.blocks, &mut self.stamps, data);
        self.move_block(new.slot, place);
        self.ops.close_gap(&mut self.blocks, Place { next: NONE, ..cut });
        self.ops[cut.next].previous = NONE;
        let mut slot = cut.next;
        while let Some(moved) = self.ops.get_mut(slot) {
            // A block is cut into many from its end, or the time would be quadratic.
            moved.prefetch_behind();
            (moved.parent, slot) = (new.slot, moved.next);
        }
        Ok(BlockId(new))
    }

    /// Moves all blocks of `region` to `point` in another region.
    pub fn inline_region(&mut self, region: RegionId, point: BlockPoint) -> Result<()> {
        let (source, (target, mut place)) =
            (self.region(region)?, self.resolve_block_point(point)?);
        if source == target || target.ancestors().any(|op| op.parent_region() == Some(source)) {
            return Err(into_itself("a region"));
        }
        while let first = self.regions[region.0.slot].blocks.first
            && first != NONE
        {
            self.move_block(first, place);
            place.previous = first;
        }
        Ok(())
    }

    /// Moves the operations of `block` to `point`, replaces its arguments by `values`, and erases
    /// it. Nothing may branch to it.
    pub fn inline_block(
        &mut self,
        block: BlockId,
        point: InsertPoint,
        values: &[ValueId],
    ) -> Result<()> {
        let (source, mut place) = (self.block(block)?, self.resolve(point)?);
        let target = Block { module: self, node: &self.blocks[place.parent] };
        if source == target || target.ancestors().any(|op: Op| op.block() == Some(source)) {
            return Err(into_itself("a block"));
        }
        if values.len() != source.num_arguments() {
            return Err(invalid_edit(format!(
                "cannot inline a block that has {} arguments with {} values",
                source.num_arguments(),
                values.len()
            )));
        }
        for &value in values {
            if matches!(self.value(value)?.owner(), ValueOwner::Block(owner, _) if owner == source)
            {
                return Err(invalid_edit("cannot replace the arguments of a block by each other"));
            }
        }
        self.check_unused(Target::block(block.0.slot))?;
        let arguments = source.node.arguments.clone();
        self.retarget_each(arguments.into_iter().map(Target::argument), values);
        while let first = self.blocks[block.0.slot].ops.first
            && first != NONE
        {
            self.move_op(first, place);
            place.previous = first;
        }
        self.erase_block(block)
    }

    #[inline]
    fn resolve_block_point(&self, point: BlockPoint) -> Result<(Region<'_, 'c>, Place)> {
        match point {
            BlockPoint::Start(region) => {
                self.region(region).map(|at| (at, at.node.blocks.start_of(region.0.slot)))
            }
            BlockPoint::End(region) => {
                self.region(region).map(|at| (at, at.node.blocks.end_of(region.0.slot)))
            }
            BlockPoint::Before(block) | BlockPoint::After(block) => {
                let block = self.block(block)?;
                let region = block.region().ok_or_else(|| {
                    invalid_edit("cannot insert beside a block that is in no region")
                })?;
                match point {
                    BlockPoint::Before(_) => Ok((region, block.node.place_before())),
                    _ => Ok((region, block.node.place_after())),
                }
            }
        }
    }

    #[inline(always)]
    fn move_block(&mut self, block: u32, place: Place) {
        self.blocks.relink(&mut self.regions, block, place);
    }

    pub(crate) fn unlink_block(&mut self, block: u32) {
        self.blocks.unlink(&mut self.regions, block);
    }

    pub(crate) fn attach_argument(&mut self, block: u32, index: usize, argument: u32) {
        self.arguments[argument].parent = block;
        self.blocks[block].arguments.insert(index, argument);
        self.renumber_arguments(block, index);
    }

    fn renumber_arguments(&mut self, block: u32, from: usize) {
        for (index, &argument) in self.blocks[block].arguments.iter().enumerate().skip(from) {
            self.arguments[argument].index = index as u32;
        }
    }
}
