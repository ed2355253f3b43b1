//! Values and their uses.

use crate::ffi::*;
use crate::{Block, Op, Value, ValueOwner, c_api};

fn as_argument<'a, 'c>(value: Value<'a, 'c>) -> Outcome<(Block<'a, 'c>, usize)> {
    match value.owner() {
        ValueOwner::Block(block, index) => Ok((block, index)),
        _ => Err(misuse("the value is not a block argument; ask mlirValueIsABlockArgument first")),
    }
}

fn as_result<'a, 'c>(value: Value<'a, 'c>) -> Outcome<(Op<'a, 'c>, usize)> {
    match value.owner() {
        ValueOwner::Op(op, index) => Ok((op, index)),
        _ => Err(misuse("the value is not a result; ask mlirValueIsAOpResult first")),
    }
}

c_api!(
    /// Whether two handles are the same value.
    fn mlirValueEqual(value1: MlirValue, value2: MlirValue) -> bool {
        value1.ptr == value2.ptr
    }

    /// Whether a value is the argument of a block.
    fn mlirValueIsABlockArgument(value: MlirValue) -> bool {
        matches!(value.get()?.owner(), ValueOwner::Block(..))
    }

    /// Whether a value is the result of an operation.
    fn mlirValueIsAOpResult(value: MlirValue) -> bool {
        value.get()?.defining_op().is_some()
    }

    /// The block of an argument.
    fn mlirBlockArgumentGetOwner(value: MlirValue) -> MlirBlock {
        as_argument(value.get()?)?.0
    }

    /// The position of an argument in its block.
    fn mlirBlockArgumentGetArgNumber(value: MlirValue) -> isize {
        as_argument(value.get()?)?.1
    }

    /// Changes the type of an argument.
    fn mlirBlockArgumentSetType(value: MlirValue, r#type: MlirType) {
        as_argument(value.get()?)?;
        mlirValueSetType(value, r#type)
    }

    /// Changes where an argument comes from.
    fn mlirBlockArgumentSetLocation(value: MlirValue, loc: MlirLocation) {
        as_argument(value.get()?)?;
        value.edit()?.set_value_location(value.get()?.id(), loc.get()?)?
    }

    /// The operation of a result.
    fn mlirOpResultGetOwner(value: MlirValue) -> MlirOperation {
        as_result(value.get()?)?.0
    }

    /// The position of a result in its operation.
    fn mlirOpResultGetResultNumber(value: MlirValue) -> isize {
        as_result(value.get()?)?.1
    }

    /// The type of a value.
    #[quick(value.stored_type()?)]
    fn mlirValueGetType(value: MlirValue) -> MlirType {
        value.get()?.ty()
    }

    /// Changes the type of a value.
    fn mlirValueSetType(value: MlirValue, r#type: MlirType) {
        value.edit()?.set_type(value.get()?.id(), r#type.get()?)?
    }

    /// Where a value comes from.
    fn mlirValueGetLocation(v: MlirValue) -> MlirLocation {
        v.get()?.location()
    }

    /// The context of a value.
    fn mlirValueGetContext(v: MlirValue) -> MlirContext {
        v.get()?.ty().context()
    }

    /// The newest use of a value, or null.
    fn mlirValueGetFirstUse(value: MlirValue) -> MlirOpOperand {
        value.get()?.uses().next().map(|used| (used.op(), used.index()))
    }

    /// Makes every user of `of` use `with`.
    fn mlirValueReplaceAllUsesOfWith(of: MlirValue, with: MlirValue) {
        let mut module = of.home().relink()?;
        let (old, new) = (of.within(&module)?.id(), with.within(&module)?.id());
        module.replace_all_uses(old, new)?
    }

    /// Makes every user of `of` but the `exceptions` use `with`.
    fn mlirValueReplaceAllUsesExcept(
        of: MlirValue,
        with: MlirValue,
        numExceptions: isize,
        exceptions: *mut MlirOperation,
    ) {
        let spared: foldhash::HashSet<_> =
            each(exceptions, numExceptions)?.iter().map(|op| op.id()).collect();
        of.edit()?.replace_uses_where(of.get()?.id(), with.get()?.id(), |used| {
            !spared.contains(&used.op().id())
        })?
    }

    /// Whether a handle names no use.
    fn mlirOpOperandIsNull(opOperand: MlirOpOperand) -> bool {
        opOperand.ptr.is_null()
    }

    /// The value that is used.
    fn mlirOpOperandGetValue(opOperand: MlirOpOperand) -> MlirValue {
        let (op, index) = opOperand.get()?;
        op.operand(index)
    }

    /// The operation that uses the value.
    fn mlirOpOperandGetOwner(opOperand: MlirOpOperand) -> MlirOperation {
        opOperand.get()?.0
    }

    /// Which operand of its operation a use is.
    fn mlirOpOperandGetOperandNumber(opOperand: MlirOpOperand) -> u32 {
        opOperand.get()?.1 as u32
    }

    /// The next use of the same value, or null.
    fn mlirOpOperandGetNextUse(opOperand: MlirOpOperand) -> MlirOpOperand {
        let used = (!opOperand.ptr.is_null()).then(|| opOperand.get()).transpose()?;
        used.and_then(|(op, index)| op.next_use(index))
    }
);
