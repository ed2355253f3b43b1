//! Reading, moving and verifying an operation.

use std::hash::BuildHasher;

use super::names::{identifier, known_identifier};
use crate::ffi::*;
use crate::{InsertPoint, Module, Op, c_api};

impl MlirOperation {
    /// Puts it at the place that `point` finds in its module.
    #[inline]
    pub(super) unsafe fn put(
        self,
        point: impl FnOnce(&Module<'static>) -> Outcome<InsertPoint>,
    ) -> Outcome {
        // SAFETY: the C API's contract.
        let mut module = unsafe { self.home().relink() }?;
        let (point, op) = (point(&module)?, self.within(&module)?.id());
        Ok(module.insert(point, op)?)
    }
}

c_api!(
    /// Whether two handles are the same operation.
    fn mlirOperationEqual(op: MlirOperation, other: MlirOperation) -> bool {
        op.ptr == other.ptr
    }

    /// A hash that agrees with `mlirOperationEqual`.
    fn mlirOperationHashValue(op: MlirOperation) -> usize {
        foldhash::quality::FixedState::default().hash_one(op.ptr) as usize
    }

    /// The context of an operation.
    fn mlirOperationGetContext(op: MlirOperation) -> MlirContext {
        context_of(op.get()?)
    }

    /// Where an operation comes from.
    fn mlirOperationGetLocation(op: MlirOperation) -> MlirLocation {
        op.get()?.location()
    }

    /// Changes where an operation comes from.
    fn mlirOperationSetLocation(op: MlirOperation, loc: MlirLocation) {
        op.edit()?.set_location(op.get()?.id(), loc.get()?)?
    }

    /// The full name of an operation, such as `arith.addi`.
    #[quick(known_identifier(op.stored()?.name())?)]
    fn mlirOperationGetName(op: MlirOperation) -> MlirIdentifier {
        identifier(op.get()?.name())
    }

    /// The block that an operation is in, or null.
    #[quick(MlirBlock { ptr: Home::Store.pointer(op.stored()?.block_slot()) })]
    fn mlirOperationGetBlock(op: MlirOperation) -> MlirBlock {
        op.get()?.block()
    }

    /// The operation that an operation is in, or null.
    fn mlirOperationGetParentOperation(op: MlirOperation) -> MlirOperation {
        op.get()?.parent_op()
    }

    /// The next operation in the same block, or null.
    #[quick(MlirOperation { ptr: Home::Store.pointer(op.stored()?.slot_after(op.slot())) })]
    fn mlirOperationGetNextInBlock(op: MlirOperation) -> MlirOperation {
        op.get()?.next()
    }

    /// How many regions an operation has.
    #[quick(op.stored()?.num_regions())]
    fn mlirOperationGetNumRegions(op: MlirOperation) -> isize {
        op.get()?.num_regions()
    }

    /// One of the regions of an operation.
    #[quick(MlirRegion { ptr: Home::Store.pointer(op.stored()?.region_slot(pos as usize)?) })]
    fn mlirOperationGetRegion(op: MlirOperation, pos: isize) -> MlirRegion {
        let op = op.get()?;
        nth(pos, op.num_regions(), |index| op.region(index))?
    }

    /// The first region of an operation, or null.
    fn mlirOperationGetFirstRegion(op: MlirOperation) -> MlirRegion {
        op.get()?.region(0)
    }

    /// How many operands an operation has.
    #[quick(op.stored()?.num_operands())]
    fn mlirOperationGetNumOperands(op: MlirOperation) -> isize {
        op.get()?.num_operands()
    }

    /// One of the operands of an operation.
    #[quick(Home::Store.value(op.stored()?.operand(pos as usize)?))]
    fn mlirOperationGetOperand(op: MlirOperation, pos: isize) -> MlirValue {
        let op = op.get()?;
        nth(pos, op.num_operands(), |index| op.operand(index))?
    }

    /// Replaces one operand.
    fn mlirOperationSetOperand(op: MlirOperation, pos: isize, newValue: MlirValue) {
        let mut module = op.home().relink()?;
        let (op, value) = (op.within(&module)?.id(), newValue.within(&module)?.id());
        module.set_operand(op, pos as usize, value)?
    }

    /// Replaces the operands by any number of others.
    fn mlirOperationSetOperands(op: MlirOperation, nOperands: isize, operands: *const MlirValue) {
        let values: Vec<_> = each(operands, nOperands)?.iter().map(|value| value.id()).collect();
        op.edit()?.set_operands(op.get()?.id(), &values)?
    }

    /// Makes the operands of `op` that are `of` be `with`.
    fn mlirOperationReplaceUsesOfWith(op: MlirOperation, of: MlirValue, with: MlirValue) {
        let (old, new) = (of.get()?.id(), with.get()?.id());
        for index in 0..op.get()?.num_operands() {
            if op.get()?.operand(index).is_some_and(|value| value.id() == old) {
                op.edit()?.set_operand(op.get()?.id(), index, new)?;
            }
        }
    }

    /// How many results an operation has.
    #[quick(op.stored()?.num_results())]
    fn mlirOperationGetNumResults(op: MlirOperation) -> isize {
        op.get()?.num_results()
    }

    /// One of the results of an operation.
    #[quick(Home::Store.value(op.stored()?.result(pos as usize)?))]
    fn mlirOperationGetResult(op: MlirOperation, pos: isize) -> MlirValue {
        let op = op.get()?;
        nth(pos, op.num_results(), |index| op.result(index))?
    }

    /// How many blocks an operation may branch to.
    fn mlirOperationGetNumSuccessors(op: MlirOperation) -> isize {
        op.get()?.num_successors()
    }

    /// One of the blocks that an operation may branch to.
    fn mlirOperationGetSuccessor(op: MlirOperation, pos: isize) -> MlirBlock {
        let op = op.get()?;
        nth(pos, op.num_successors(), |index| op.successor(index))?
    }

    /// Replaces one successor.
    fn mlirOperationSetSuccessor(op: MlirOperation, pos: isize, block: MlirBlock) {
        op.edit()?.set_successor(op.get()?.id(), pos as usize, block.get()?.id())?
    }

    /// Takes an operation out of its block. The caller then owns it.
    fn mlirOperationRemoveFromParent(op: MlirOperation) {
        op.home().relink()?.detach(op.get()?.id())?
    }

    /// Puts `op` right after `other`, whose block then owns it.
    fn mlirOperationMoveAfter(op: MlirOperation, other: MlirOperation) {
        op.put(|module| Ok(InsertPoint::After(other.within(module)?.id())))?
    }

    /// Puts `op` right before `other`, whose block then owns it.
    fn mlirOperationMoveBefore(op: MlirOperation, other: MlirOperation) {
        op.put(|module| Ok(InsertPoint::Before(other.within(module)?.id())))?
    }

    /// Whether both are in one block, with `op` in front.
    fn mlirOperationIsBeforeInBlock(op: MlirOperation, other: MlirOperation) -> bool {
        op.get()?.is_before(other.get()?)
    }

    /// Checks an operation and all that it holds, and reports what is wrong.
    fn mlirOperationVerify(op: MlirOperation) -> bool {
        op.inspect(|op| Ok(Op::verify(op)?))?;
        true
    }
);
