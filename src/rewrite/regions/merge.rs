//! Merging blocks that do the same.
//!
//! Two blocks do the same if they differ at most in the values that they take from outside. The
//! first stays, and gets an argument for each such difference.

use foldhash::HashMap;

use super::arguments::{branches_to, change_passed};
use crate::interfaces::Branch;
use crate::ir::{
    Attribute, Block, BlockId, Dictionary, Module, OpId, RegionId, SideTable, Type, Value, ValueId,
};
use crate::{OperationName, Result};

/// Blocks do the same exactly if their lists of these are equal.
#[derive(PartialEq, Eq, Hash)]
enum Word<'c> {
    Operation(OperationName<'c>, Option<Attribute<'c>>, Option<Dictionary<'c>>),
    Defines(Type<'c>),
    /// The number of a value among those that the block defines.
    UsesOwn(usize),
    UsesOuter(Type<'c>),
    /// A value that no branch to the block could pass on.
    UsesExactly(ValueId),
    GoesTo(BlockId),
}

/// A block, and where it uses values from outside.
struct Member {
    block: BlockId,
    outer_uses: Vec<(OpId, usize, ValueId)>,
}

pub(super) fn merge_equal_blocks(module: &mut Module<'_>, region: RegionId) -> Result<bool> {
    let (mut numbers, mut groups) = (HashMap::default(), Vec::<Vec<BlockId>>::new());
    for block in module.region(region)?.blocks().skip(1) {
        let Some((words, _)) = describe(block)? else { continue };
        let number = *numbers.entry(words).or_insert(groups.len());
        groups.resize_with(groups.len().max(number + 1), Vec::new);
        groups[number].push(block.id());
    }
    let mut has_merged = false;
    for group in groups.iter().filter(|group| group.len() > 1) {
        // Merging another group may have changed what they pass on.
        let (mut members, mut first_words) = (Vec::new(), None);
        for &block in group {
            let Some((words, member)) = describe(module.block(block)?)? else { continue };
            if first_words.as_ref().is_none_or(|first| *first == words) {
                first_words.get_or_insert(words);
                members.push(member);
            }
        }
        if members.len() > 1 {
            merge(module, &members)?;
            has_merged = true;
        }
    }
    Ok(has_merged)
}

/// `None` if the block holds a region, or defines a value that is used elsewhere.
fn describe<'c>(block: Block<'_, 'c>) -> Result<Option<(Vec<Word<'c>>, Member)>> {
    let mut can_take_arguments = true;
    for used in block.uses() {
        can_take_arguments &= used.op().interface::<dyn Branch>()?.is_some();
    }
    let defined = || block.arguments().chain(block.ops().flat_map(|op| op.results()));
    if block.ops().any(|op| op.num_regions() > 0)
        || defined().flat_map(Value::users).any(|user| user.block() != Some(block))
    {
        return Ok(None);
    }
    let numbers: SideTable<_, _> = defined().zip(0..).collect();
    let mut words: Vec<_> = block.argument_types().map(Word::Defines).collect();
    let mut outer_uses = Vec::new();
    for op in block.ops() {
        words.push(Word::Operation(op.name(), op.properties(), op.attribute_dictionary()));
        words.extend(op.result_types().map(Word::Defines));
        words.extend(op.successors().map(|successor| Word::GoesTo(successor.id())));
        for (index, value) in op.operands().enumerate() {
            let is_from_branch = value.defining_op().is_some_and(|op| op.num_successors() > 0);
            words.push(match numbers.get(&value) {
                Some(&number) => Word::UsesOwn(number),
                None if is_from_branch || !can_take_arguments => Word::UsesExactly(value.id()),
                None => {
                    outer_uses.push((op.id(), index, value.id()));
                    Word::UsesOuter(value.ty())
                }
            });
        }
    }
    Ok(Some((words, Member { block: block.id(), outer_uses })))
}

fn merge(module: &mut Module<'_>, members: &[Member]) -> Result<()> {
    let first = &members[0];
    // Uses that differ in the same way share an argument.
    let mut arguments = HashMap::<Vec<ValueId>, ValueId>::default();
    let mut passed: SideTable<_, _> = members.iter().map(|it| (it.block, Vec::new())).collect();
    for (position, &(op, index, value)) in first.outer_uses.iter().enumerate() {
        let values: Vec<_> = members.iter().map(|member| member.outer_uses[position].2).collect();
        if values.iter().all(|&other| other == value) {
            continue;
        }
        if !arguments.contains_key(&values) {
            for (member, &value) in members.iter().zip(&values) {
                passed.entry(member.block).or_default().push(value);
            }
            let (ty, location) = module.value(value).map(|it| (it.ty(), it.location()))?;
            arguments.insert(values.clone(), module.add_argument(first.block, ty, location)?);
        }
        module.set_operand(op, index, arguments[&values])?;
    }
    if !arguments.is_empty() {
        for branch in branches_to(module, members.iter().map(|member| member.block))? {
            change_passed(module, branch, |block, values| {
                values.extend(passed.get(&block.id()).into_iter().flatten());
            })?;
        }
    }
    let others: Vec<_> = members[1..].iter().map(|member| member.block).collect();
    others.iter().try_for_each(|&other| module.replace_all_block_uses(other, first.block))?;
    module.erase_blocks(&others)
}
