//! Reading, moving and verifying an operation.

use std::hash::BuildHasher;

use crate::ffi::*;
use crate::sync::Table;
use crate::{InsertPoint, Op, OperationName, StringAttr, c_api};

/// The identifiers of a context's operation names, which walks ask for at every operation.
#[derive(Default)]
struct Identifiers(Table<Box<(OperationName<'static>, StringAttr<'static>)>>);

#[inline]
fn identifier(name: OperationName<'static>) -> StringAttr<'static> {
    let (Identifiers(known), hash) = (name.context().state(), foldhash::fast::FixedState::default().hash_one(name));
    let intern = || Box::new((name, StringAttr::new(name.context(), name.as_str())));
    let matches = |entry: &(OperationName, StringAttr)| entry.0 == name;
    known.find(hash, matches).unwrap_or_else(|| known.find_or_insert(hash, matches, intern)).1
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
    fn mlirOperationGetName(op: MlirOperation) -> MlirIdentifier {
        identifier(op.get()?.name())
    }

    /// The block that an operation is in, or null.
    fn mlirOperationGetBlock(op: MlirOperation) -> MlirBlock {
        op.get()?.block()
    }

    /// The operation that an operation is in, or null.
    fn mlirOperationGetParentOperation(op: MlirOperation) -> MlirOperation {
        op.get()?.parent_op()
    }

    /// The next operation in the same block, or null.
    fn mlirOperationGetNextInBlock(op: MlirOperation) -> MlirOperation {
        op.following(op.get()?)
    }

    /// How many regions an operation has.
    fn mlirOperationGetNumRegions(op: MlirOperation) -> isize {
        op.get()?.num_regions()
    }

    /// One of the regions of an operation.
    fn mlirOperationGetRegion(op: MlirOperation, pos: isize) -> MlirRegion {
        let op = op.get()?;
        nth(pos, op.num_regions(), |index| op.region(index))?
    }

    /// The first region of an operation, or null.
    fn mlirOperationGetFirstRegion(op: MlirOperation) -> MlirRegion {
        op.get()?.region(0)
    }

    /// How many operands an operation has.
    fn mlirOperationGetNumOperands(op: MlirOperation) -> isize {
        op.get()?.num_operands()
    }

    /// One of the operands of an operation.
    fn mlirOperationGetOperand(op: MlirOperation, pos: isize) -> MlirValue {
        let op = op.get()?;
        nth(pos, op.num_operands(), |index| op.operand(index))?
    }

    /// Replaces one operand.
    fn mlirOperationSetOperand(op: MlirOperation, pos: isize, newValue: MlirValue) {
        op.edit()?.set_operand(op.get()?.id(), pos as usize, newValue.get()?.id())?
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
    fn mlirOperationGetNumResults(op: MlirOperation) -> isize {
        op.get()?.num_results()
    }

    /// One of the results of an operation.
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
        op.edit()?.detach(op.get()?.id())?
    }

    /// Puts `op` right after `other`, whose block then owns it.
    fn mlirOperationMoveAfter(op: MlirOperation, other: MlirOperation) {
        op.edit()?.insert(InsertPoint::After(other.get()?.id()), op.get()?.id())?
    }

    /// Puts `op` right before `other`, whose block then owns it.
    fn mlirOperationMoveBefore(op: MlirOperation, other: MlirOperation) {
        op.edit()?.insert(InsertPoint::Before(other.get()?.id()), op.get()?.id())?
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
