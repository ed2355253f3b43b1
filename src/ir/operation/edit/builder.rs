//! Building operations one after another.

use std::ops::{Deref, DerefMut};

use super::create::Parts;
use crate::Result;
use crate::ir::operation::{
    BlockId, BlockPoint, InsertPoint, Module, OpId, OperationState, ValueId,
};
use crate::ir::{Location, Type};

/// A module with a place to build at. Operations appear there in the order they are built. It
/// dereferences to the module, for all other edits.
pub struct Builder<'m, 'c> {
    module: &'m mut Module<'c>,
    /// Where the next operation goes.
    pub point: InsertPoint,
    /// The location that new operations get.
    pub location: Location<'c>,
}

impl<'c> Module<'c> {
    /// A builder at `point`.
    pub fn builder(&mut self, point: InsertPoint, location: Location<'c>) -> Builder<'_, 'c> {
        Builder { module: self, point, location }
    }

    /// A builder in front of `op`, with the location of `op`.
    pub fn builder_before(&mut self, op: OpId) -> Result<Builder<'_, 'c>> {
        let location = self.op(op)?.location();
        Ok(self.builder(InsertPoint::Before(op), location))
    }
}

impl<'c> Builder<'_, 'c> {
    /// The start of an operation called `name`, to be filled in and [added](Self::add).
    #[inline]
    pub fn state(&self, name: &str) -> OperationState<'c> {
        OperationState::new(self.context().operation_name(name), self.location)
    }

    /// [Creates](Module::create) an operation and inserts it.
    pub fn add(&mut self, state: &OperationState<'c>) -> Result<OpId> {
        let place = self.resolve(self.point)?;
        let is_given = |region| state.regions.contains(&crate::ir::operation::Region::id(region));
        if state
            .regions
            .iter()
            .any(|&region| self.region(region).is_ok_and(|region| !region.is_empty()))
            && let Some(block) = self.block_at(place.parent)
        {
            let outermost =
                block.ancestors().last().map_or(block.region(), |op| op.parent_region());
            if outermost.is_some_and(is_given) {
                return Err(super::ops::into_itself("an operation"));
            }
        }
        let op = self.create(state)?;
        self.move_op(op.0.slot, place);
        Ok(self.step_over(op))
    }

    /// Builds an operation that has only operands and results.
    pub fn build(
        &mut self,
        name: &str,
        operands: &[ValueId],
        results: &[Type<'c>],
    ) -> Result<OpId> {
        let place = self.resolve(self.point)?;
        let parts = Parts {
            name: self.context().operation_name(name),
            location: self.location,
            properties: None,
            attributes: None,
            result_types: results,
            successors: &[],
            regions: &[],
        };
        let op = self.create_from(&parts, operands)?;
        self.move_op(op.0.slot, place);
        Ok(self.step_over(op))
    }

    /// Makes a block with arguments of the given types, and goes on building at its end.
    pub fn start_block(&mut self, point: BlockPoint, types: &[Type<'c>]) -> Result<BlockId> {
        let block = self.module.add_block(point, types, self.location)?;
        self.point = InsertPoint::End(block);
        Ok(block)
    }

    /// Inserts an operation, and goes on building behind it.
    pub fn place(&mut self, op: OpId) -> Result<OpId> {
        self.module.insert(self.point, op)?;
        Ok(self.step_over(op))
    }

    #[inline]
    fn step_over(&mut self, op: OpId) -> OpId {
        if let InsertPoint::Start(_) | InsertPoint::After(_) = self.point {
            self.point = InsertPoint::After(op);
        }
        op
    }
}

impl<'c> Deref for Builder<'_, 'c> {
    type Target = Module<'c>;

    #[inline]
    fn deref(&self) -> &Module<'c> {
        self.module
    }
}

impl<'c> DerefMut for Builder<'_, 'c> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Module<'c> {
        self.module
    }
}
