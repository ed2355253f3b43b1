//! Giving new types to an operation that only passes values along.

use super::TypeConverter;
use super::types::not_one;
use crate::Result;
use crate::interfaces::{Branch, Call, FunctionLike, spread_signature_attributes};
use crate::ir::{Attribute, Block, BlockPoint, Op, OpId, OperationState, Type, Value, ValueId};
use crate::rewrite::Rewriter;

pub(super) fn has_only_new_types(op: Op<'_, '_>, types: &TypeConverter) -> Result<bool> {
    let signature = op.interface::<dyn FunctionLike>()?.and_then(|it| it.signature(op));
    let (inputs, results) = signature.unwrap_or_default();
    let arguments = blocks_of(op).flat_map(Block::argument_types);
    let own = op.operand_types().chain(op.result_types());
    types.keeps(own.chain(inputs.iter().chain(results).copied()).chain(arguments))
}

/// The blocks whose arguments get their values from `op`.
fn blocks_of<'a, 'c>(op: Op<'a, 'c>) -> impl Iterator<Item = Block<'a, 'c>> {
    op.regions().flat_map(|region| region.blocks()).chain(op.successors())
}

pub(super) fn retype(rewriter: &mut Rewriter<'_, '_>) -> Result<()> {
    let (id, types) = (rewriter.root(), rewriter.types);
    let op = rewriter.op(id)?;
    let convert = |list: &[_]| list.iter().map(|&ty| types.convert(ty)).collect::<Result<Vec<_>>>();
    let results = convert(&Vec::from_iter(op.result_types()))?;
    let has_new_results = !types.keeps(op.result_types())?;
    let blocks: Vec<_> = blocks_of(op).map(Block::id).collect();
    let operands: Vec<_> = op.operands().map(Value::id).collect();
    let arguments = op.interface::<dyn Call>()?.map(|call| call.arguments(op));

    if let Some(function) = op.interface::<dyn FunctionLike>()? {
        let (inputs, results) = function.signature(op).unwrap_or_default();
        function.replace_signature(rewriter, id, &convert(inputs)?, &convert(results)?)?;
    }
    blocks.into_iter().try_for_each(|block| rewriter.convert_arguments(block))?;
    let operands = operands.into_iter().map(|operand| rewriter.converted_group(operand));
    let operands = operands.collect::<Result<Vec<_>>>()?;
    set_operands(rewriter, id, &operands)?;
    if let Some(arguments) = arguments {
        let arguments = sizes(operands.get(arguments).unwrap_or_default());
        spread_signature_attributes(rewriter, id, &arguments, &sizes(&results))?;
    }
    if has_new_results { rebuild(rewriter, id, &results) } else { Ok(()) }
}

fn sizes<T>(groups: &[Vec<T>]) -> Vec<usize> {
    groups.iter().map(Vec::len).collect()
}

/// Puts each of `groups` in place of one operand.
fn set_operands(rewriter: &mut Rewriter<'_, '_>, id: OpId, groups: &[Vec<ValueId>]) -> Result<()> {
    let op = rewriter.op(id)?;
    let Some(branch) = op.interface::<dyn Branch>()? else {
        rewriter.set_operands(id, &groups.concat())?;
        return resize_segments(rewriter, id, "operandSegmentSizes", &sizes(groups));
    };
    // Only its model knows how it keeps its lists apart. Its other operands stay one each.
    let (ranges, mut is_passed) = (branch.all_passed(op), vec![false; groups.len()]);
    ranges.iter().for_each(|range| is_passed[range.clone()].fill(true));
    let old_types: Vec<_> = op.operand_types().collect();
    for (index, group) in groups.iter().enumerate().filter(|&(index, _)| !is_passed[index]) {
        let &[value] = &group[..] else { return Err(not_one(old_types[index], group.len())) };
        rewriter.set_operand(id, index, value)?;
    }
    let passed: Vec<_> = ranges.into_iter().map(|range| groups[range].concat()).collect();
    branch.set_passed(rewriter, id, &passed)
}

/// Updates the attribute `name`, if there is one, for members that have become `sizes` each.
fn resize_segments(
    rewriter: &mut Rewriter<'_, '_>,
    id: OpId,
    name: &str,
    sizes: &[usize],
) -> Result<()> {
    let Some(old) = rewriter.op(id)?.attribute(name).and_then(Attribute::as_dense_array) else {
        return Ok(());
    };
    let old = (0..old.len()).filter_map(|index| old.get(index)?.as_i64());
    let mut sizes = sizes.iter();
    let new: Vec<_> =
        old.map(|count| sizes.by_ref().take(count as usize).sum::<usize>() as i32).collect();
    let new = Attribute::i32_array(rewriter.context(), &new);
    rewriter.set_attribute(id, name, new)
}

/// Replaces an operation by a copy that takes over its regions, and has these results for each.
fn rebuild<'c>(rewriter: &mut Rewriter<'_, 'c>, id: OpId, results: &[Vec<Type<'c>>]) -> Result<()> {
    resize_segments(rewriter, id, "resultSegmentSizes", &sizes(results))?;
    let op = rewriter.op(id)?;
    let mut state = OperationState {
        operands: op.operands().map(Value::id).collect(),
        result_types: results.concat().into(),
        properties: op.properties(),
        attributes: op.attribute_dictionary(),
        successors: op.successors().map(Block::id).collect(),
        ..OperationState::new(op.name(), op.location())
    };
    for old in op.regions().map(|region| region.id()).collect::<Vec<_>>() {
        let new = rewriter.create_region();
        rewriter.inline_region(old, BlockPoint::End(new))?;
        state.regions.push(new);
    }
    let new = rewriter.add(&state)?;
    let mut values = (0..).map(|index| new.result(index));
    let groups: Vec<Vec<_>> =
        results.iter().map(|types| values.by_ref().take(types.len()).collect()).collect();
    rewriter.replace_with_groups(id, &groups.iter().map(Vec::as_slice).collect::<Vec<_>>())
}
