//! Regions and blocks.

use crate::ffi::*;
use crate::{BlockId, BlockPoint, InsertPoint, Module, OpId, c_api};

/// The thing at `position` in a linked list, or `None` just past its end.
fn at_or_end<T>(mut list: impl Iterator<Item = T> + Clone, position: isize) -> Outcome<Option<T>> {
    let all = list.clone();
    match list.nth(position as usize) {
        Some(found) => Ok(Some(found)),
        None => {
            let count = all.count();
            nth(position, count, |index| (index == count).then_some(None))
        }
    }
}

unsafe fn insert_block(region: MlirRegion, point: BlockPoint, block: MlirBlock) -> Outcome {
    // SAFETY: the C API's contract.
    unsafe { Ok(region.home().relink()?.insert_block(point, block.get()?.id())?) }
}

/// `reference`, which must be in `region`.
unsafe fn block_of(region: MlirRegion, reference: MlirBlock) -> Outcome<BlockId> {
    // SAFETY: the C API's contract.
    let (region, reference) = unsafe { (region.get()?, reference.get()?) };
    (reference.region() == Some(region)).then(|| reference.id()).ok_or_else(|| elsewhere("region"))
}

/// `reference`, which must be in `block`.
#[inline]
fn op_of(module: &Module<'static>, block: MlirBlock, reference: MlirOperation) -> Outcome<OpId> {
    let (block, reference) = (block.within(module)?, reference.within(module)?);
    (reference.block_slot() == block.slot())
        .then(|| reference.id())
        .ok_or_else(|| elsewhere("block"))
}

#[cold]
fn elsewhere(what: &str) -> Failure {
    misuse(format_args!("the reference is not in this {what}; give the {what} that it is in"))
}

c_api!(
    /// An empty region, which the caller owns.
    fn mlirRegionCreate() -> MlirRegion {
        let mut module = Home::of_new().relink()?;
        let region = module.create_region();
        IntoC::<MlirRegion>::into_c(module.region(region)?)
    }

    /// Frees a region that the caller owns, and all that it holds.
    fn mlirRegionDestroy(region: MlirRegion) {
        if !region.ptr.is_null() {
            if region.get()?.parent_op().is_some() {
                return Err(misuse("the region belongs to an operation, which frees it"));
            }
            let mut module = region.edit()?;
            module.erase_region(region.get()?.id())?;
            module.return_spare_slots();
        }
    }

    /// Whether two handles are the same region.
    fn mlirRegionEqual(region: MlirRegion, other: MlirRegion) -> bool {
        region.ptr == other.ptr
    }

    /// The first block of a region, or null.
    #[quick(MlirBlock { ptr: Home::Store.pointer(region.stored()?.first_slot()) })]
    fn mlirRegionGetFirstBlock(region: MlirRegion) -> MlirBlock {
        region.get()?.entry()
    }

    /// The next region of the same operation, or null.
    fn mlirRegionGetNextInOperation(region: MlirRegion) -> MlirRegion {
        let region = region.get()?;
        region.parent_op().and_then(|op| op.region(region.index() + 1))
    }

    /// Gives a block to a region, at its end.
    fn mlirRegionAppendOwnedBlock(region: MlirRegion, block: MlirBlock) {
        insert_block(region, BlockPoint::End(region.get()?.id()), block)?
    }

    /// Gives a block to a region, at a position. It takes time in proportion to the position.
    fn mlirRegionInsertOwnedBlock(region: MlirRegion, pos: isize, block: MlirBlock) {
        mlirRegionInsertOwnedBlockBefore(
            region,
            at_or_end(region.get()?.blocks(), pos)?.into_c(),
            block,
        )
    }

    /// Gives a block to a region, after `reference`, or at the start if that is null.
    fn mlirRegionInsertOwnedBlockAfter(region: MlirRegion, reference: MlirBlock, block: MlirBlock) {
        let point = match reference.ptr.is_null() {
            true => BlockPoint::Start(region.get()?.id()),
            false => BlockPoint::After(block_of(region, reference)?),
        };
        insert_block(region, point, block)?
    }

    /// Gives a block to a region, before `reference`, or at the end if that is null.
    fn mlirRegionInsertOwnedBlockBefore(
        region: MlirRegion,
        reference: MlirBlock,
        block: MlirBlock,
    ) {
        let point = match reference.ptr.is_null() {
            true => BlockPoint::End(region.get()?.id()),
            false => BlockPoint::Before(block_of(region, reference)?),
        };
        insert_block(region, point, block)?
    }

    /// Frees the blocks of `target`, and moves those of `source` there.
    fn mlirRegionTakeBody(target: MlirRegion, source: MlirRegion) {
        let ids = |region: MlirRegion| {
            region.get().map(|it| it.blocks().map(|block| block.id()).collect::<Vec<_>>())
        };
        let (old, new) = (ids(target)?, ids(source)?);
        let (mut module, target, source) = (target.edit()?, target.get()?.id(), source.get()?.id());
        // Moving comes first, since `source` may be inside an old block.
        module.inline_region(source, BlockPoint::End(target))?;
        if let Err(error) = module.erase_blocks(&old) {
            new.into_iter().try_for_each(|block| module.append_block(source, block))?;
            return Err(error.into());
        }
    }

    /// A block with arguments of these types and locations, which the caller owns.
    fn mlirBlockCreate(
        nArgs: isize,
        args: *const MlirType,
        locs: *const MlirLocation,
    ) -> MlirBlock {
        let (types, locations) = (items(args, nArgs)?, items(locs, nArgs)?);
        let argument =
            |index: usize| -> Outcome<_> { Ok((types[index].get()?, locations[index].get()?)) };
        let mut module = Home::of_new()
            .edit(types.first().and_then(|ty| ty.optional()).map(|ty| ty.context()))?;
        let block = module.create_block();
        for index in 0..types.len() {
            if let Err(failure) =
                argument(index).and_then(|(ty, at)| Ok(module.add_argument(block, ty, at)?))
            {
                module.erase_block(block)?;
                return Err(failure);
            }
        }
        IntoC::<MlirBlock>::into_c(module.block(block)?)
    }

    /// Frees a block that the caller owns, and all that it holds.
    fn mlirBlockDestroy(block: MlirBlock) {
        if !block.ptr.is_null() {
            let mut module = block.edit()?;
            module.erase_block(block.get()?.id())?;
            module.return_spare_slots();
        }
    }

    /// Takes a block out of its region. The caller then owns it.
    fn mlirBlockDetach(block: MlirBlock) {
        block.edit()?.detach_block(block.get()?.id())?
    }

    /// Whether two handles are the same block.
    fn mlirBlockEqual(block: MlirBlock, other: MlirBlock) -> bool {
        block.ptr == other.ptr
    }

    /// The operation that a block is in, or null.
    fn mlirBlockGetParentOperation(block: MlirBlock) -> MlirOperation {
        block.get()?.parent_op()
    }

    /// The region that a block is in, or null.
    fn mlirBlockGetParentRegion(block: MlirBlock) -> MlirRegion {
        block.get()?.region()
    }

    /// The next block in the same region, or null.
    #[quick(MlirBlock { ptr: Home::Store.pointer(block.stored()?.next_slot()) })]
    fn mlirBlockGetNextInRegion(block: MlirBlock) -> MlirBlock {
        block.get()?.next()
    }

    /// The first operation of a block, or null.
    #[quick(MlirOperation { ptr: Home::Store.pointer(block.stored()?.first_slot()) })]
    fn mlirBlockGetFirstOperation(block: MlirBlock) -> MlirOperation {
        block.get()?.first_op()
    }

    /// The last operation of a block if that is known to be a terminator, or null.
    fn mlirBlockGetTerminator(block: MlirBlock) -> MlirOperation {
        block.get()?.last_op().filter(|op| op.has_trait(crate::Traits::TERMINATOR))
    }

    /// Gives an operation to a block, at its end.
    fn mlirBlockAppendOwnedOperation(block: MlirBlock, operation: MlirOperation) {
        operation.put(|module| Ok(InsertPoint::End(block.within(module)?.id())))?
    }

    /// Gives an operation to a block, at a position. It takes time in proportion to the position.
    fn mlirBlockInsertOwnedOperation(block: MlirBlock, pos: isize, operation: MlirOperation) {
        mlirBlockInsertOwnedOperationBefore(
            block,
            at_or_end(block.get()?.ops(), pos)?.into_c(),
            operation,
        )
    }

    /// Gives an operation to a block, after `reference`, or at the start if that is null.
    fn mlirBlockInsertOwnedOperationAfter(
        block: MlirBlock,
        reference: MlirOperation,
        operation: MlirOperation,
    ) {
        operation.put(|module| match reference.ptr.is_null() {
            true => Ok(InsertPoint::Start(block.within(module)?.id())),
            false => Ok(InsertPoint::After(op_of(module, block, reference)?)),
        })?
    }

    /// Gives an operation to a block, before `reference`, or at the end if that is null.
    fn mlirBlockInsertOwnedOperationBefore(
        block: MlirBlock,
        reference: MlirOperation,
        operation: MlirOperation,
    ) {
        operation.put(|module| match reference.ptr.is_null() {
            true => Ok(InsertPoint::End(block.within(module)?.id())),
            false => Ok(InsertPoint::Before(op_of(module, block, reference)?)),
        })?
    }

    /// How many arguments a block has.
    fn mlirBlockGetNumArguments(block: MlirBlock) -> isize {
        block.get()?.num_arguments()
    }

    /// One of the arguments of a block.
    #[quick(Home::Store.value(block.stored()?.argument(pos as usize)?))]
    fn mlirBlockGetArgument(block: MlirBlock, pos: isize) -> MlirValue {
        let block = block.get()?;
        nth(pos, block.num_arguments(), |index| block.argument(index))?
    }

    /// Gives a block one more argument.
    fn mlirBlockAddArgument(block: MlirBlock, r#type: MlirType, loc: MlirLocation) -> MlirValue {
        mlirBlockInsertArgument(block, block.get()?.num_arguments() as isize, r#type, loc)
    }

    /// Gives a block a new argument at a position.
    fn mlirBlockInsertArgument(
        block: MlirBlock,
        pos: isize,
        r#type: MlirType,
        loc: MlirLocation,
    ) -> MlirValue {
        let (id, ty) = (block.get()?.id(), r#type.get()?);
        let mut module = block.home().edit(Some(ty.context()))?;
        let argument = module.insert_argument(id, pos as usize, ty, loc.get()?)?;
        IntoC::<MlirValue>::into_c(module.value(argument)?)
    }

    /// Removes an argument that is not used.
    fn mlirBlockEraseArgument(block: MlirBlock, index: u32) {
        let view = block.get()?;
        let argument =
            nth(index as isize, view.num_arguments(), |index| view.argument(index))?.id();
        block.edit()?.erase_argument(argument)?
    }

    /// How many blocks the last operation of a block may branch to.
    fn mlirBlockGetNumSuccessors(block: MlirBlock) -> isize {
        block.get()?.last_op().map_or(0, |op| op.num_successors())
    }

    /// One of the blocks that the last operation of a block may branch to.
    fn mlirBlockGetSuccessor(block: MlirBlock, pos: isize) -> MlirBlock {
        let (count, last) = (mlirBlockGetNumSuccessors(block), block.get()?.last_op());
        nth(pos, count as usize, |index| last?.successor(index))?
    }

    /// How many branches lead to a block.
    fn mlirBlockGetNumPredecessors(block: MlirBlock) -> isize {
        block.get()?.predecessors().count()
    }

    /// The block of one of the branches that lead to a block.
    fn mlirBlockGetPredecessor(block: MlirBlock, pos: isize) -> MlirBlock {
        let mut all = block.get()?.predecessors();
        nth(pos, all.clone().count(), |index| all.nth(index))?
    }
);
