//! Edits that several patterns make, and the check that they are possible.

use smallvec::SmallVec;

use crate::dialects::arith::ConstantOp;
use crate::ir::{
    Attribute, Block, BlockId, BlockPoint, Builder, InsertPoint, Module, Op, OpId, RegionId, Type,
    Value, ValueId,
};
use crate::rewrite::{Edit, Rewriter, Then};
use crate::{Error, Result};

/// Values, in the form that an edit can hold.
pub(crate) type Ids = SmallVec<[ValueId; 4]>;

pub(crate) fn ids<'a, 'c: 'a>(values: impl IntoIterator<Item = Value<'a, 'c>>) -> Ids {
    values.into_iter().map(Value::id).collect()
}

pub(crate) fn build_index(builder: &mut Builder<'_, '_>, number: i64) -> Result<ValueId> {
    let value = Attribute::integer(Type::index(builder.context()), number)?;
    ConstantOp::build(builder, value).value()
}

pub(crate) fn build_bool(builder: &mut Builder<'_, '_>, truth: bool) -> Result<ValueId> {
    let value = Attribute::bool(builder.context(), truth);
    ConstantOp::build(builder, value).value()
}

/// Moves the blocks of `region` to a detached region.
pub(crate) fn take_region(module: &mut Module<'_>, region: RegionId) -> Result<RegionId> {
    let taken = module.create_region();
    module.inline_region(region, BlockPoint::End(taken))?;
    Ok(taken)
}

/// Moves all of `block` but its terminator to `point`, with `arguments` in place of its own.
/// Returns the operands that the terminator had.
pub(crate) fn splice(
    module: &mut Module<'_>,
    block: BlockId,
    point: InsertPoint,
    arguments: &[ValueId],
) -> Result<Ids> {
    let end = end_of(module, block)?;
    module.inline_block(block, point, arguments)?;
    let yielded = ids(module.op(end)?.operands());
    module.erase(end)?;
    Ok(yielded)
}

/// The terminator of `block`.
pub(crate) fn end_of(module: &Module<'_>, block: BlockId) -> Result<OpId> {
    let end = module.block(block)?.last_op().map(Op::id);
    end.ok_or_else(|| Error::new("a block has no terminator; verify the IR first"))
}

/// Replaces the matched operation by one run of its `block`.
pub(crate) fn inline<'c>(
    then: Then<'_, 'c>,
    block: Block<'_, 'c>,
    arguments: Ids,
) -> Option<Edit<'c>> {
    let block = block.id();
    then.edit(move |rewriter| {
        let root = rewriter.root();
        let results = splice(rewriter, block, InsertPoint::Before(root), &arguments)?;
        rewriter.replace(root, &results)
    })
}

/// Makes the users of the first value of each pair use the second, if there are any pairs.
pub(crate) fn substitute<'c>(
    then: Then<'_, 'c>,
    pairs: Vec<(ValueId, ValueId)>,
) -> Option<Edit<'c>> {
    if pairs.is_empty() {
        return None;
    }
    then.edit(move |rewriter| {
        pairs.into_iter().try_for_each(|(old, new)| rewriter.replace_all_uses(old, new))
    })
}

/// Erases the matched operation. Each result whose flag is set becomes the next of `values`.
pub(crate) fn replace_some(
    rewriter: &mut Rewriter<'_, '_>,
    is_kept: &[bool],
    values: impl IntoIterator<Item = ValueId>,
) -> Result<()> {
    let root = rewriter.root();
    for (index, value) in kept(0.., is_kept).zip(values) {
        rewriter.replace_all_uses(root.result(index), value)?;
    }
    rewriter.erase(root)
}

/// Those of `items` whose flag is set.
pub(crate) fn kept<T>(
    items: impl IntoIterator<Item = T>,
    is_kept: &[bool],
) -> impl Iterator<Item = T> {
    is_kept.iter().zip(items).filter_map(|(&is_kept, item)| is_kept.then_some(item))
}

/// Erases the arguments from `start` on whose flag is not set.
pub(crate) fn retain_arguments(
    module: &mut Module<'_>,
    block: BlockId,
    start: usize,
    is_kept: &[bool],
) -> Result<()> {
    let arguments = ids(module.block(block)?.arguments().skip(start));
    let mut dropped = arguments.into_iter().zip(is_kept).filter(|(_, is_kept)| !**is_kept).rev();
    dropped.try_for_each(|(argument, _)| module.erase_argument(argument))
}

/// Whether `op`, or something in it, uses a result of `source`.
pub(crate) fn depends_on<'a, 'c>(op: Op<'a, 'c>, source: Op<'a, 'c>) -> bool {
    let mut users = source.results().flat_map(Value::users);
    users.any(|user| user == op || user.ancestors().any(|outer| outer == op))
}

/// Whether `op` is in a graph, where an operation may use its own results and later ones.
pub(crate) fn is_in_graph(op: Op<'_, '_>) -> bool {
    op.parent_region().is_some_and(|region| !region.has_dominance())
}

/// Whether `op` uses its own results. Nothing that it holds can then stand for them.
pub(crate) fn feeds_itself(op: Op<'_, '_>) -> bool {
    op.num_results() > 0 && is_in_graph(op) && depends_on(op, op)
}
