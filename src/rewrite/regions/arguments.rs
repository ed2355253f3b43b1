//! Following, adding and removing the arguments of blocks, together with what branches pass.

use super::all_passed;
use crate::Result;
use crate::interfaces::Branch;
use crate::ir::{Block, BlockId, Module, Op, OpId, Region, RegionId, SideTable, Value, ValueId};

/// For each argument that only ever gets a passed value, those values. Other arguments are absent.
pub(super) fn sources<'a, 'c>(
    region: Region<'a, 'c>,
) -> Result<SideTable<Value<'a, 'c>, Vec<Value<'a, 'c>>>> {
    let (mut sources, mut produced) = (SideTable::<_, Vec<_>>::default(), Vec::new());
    let has_arguments = |op: &Op| op.successors().any(|block| block.num_arguments() > 0);
    for op in region.blocks().filter_map(Block::last_op).filter(has_arguments) {
        let mut passed = all_passed(op)?.into_iter().flatten();
        for block in op.successors() {
            let (range, mut arguments) = (passed.next().unwrap_or(0..0), block.arguments());
            for (value, argument) in op.operand_range(range).rev().zip(arguments.by_ref().rev()) {
                sources.entry(argument).or_default().push(value);
            }
            produced.extend(arguments);
        }
    }
    produced.iter().for_each(|argument| _ = sources.remove(argument));
    Ok(sources)
}

/// Has `change` edit what `op` passes to each successor.
pub(super) fn change_passed(
    module: &mut Module<'_>,
    id: OpId,
    mut change: impl FnMut(Block<'_, '_>, &mut Vec<ValueId>),
) -> Result<()> {
    let op = module.op(id)?;
    let Some(branch) = op.interface::<dyn Branch>()? else { return Ok(()) };
    let mut passed = Vec::new();
    for (block, range) in op.successors().zip(branch.all_passed(op)) {
        let mut values = op.operand_range(range).map(Value::id).collect();
        change(block, &mut values);
        passed.push(values);
    }
    branch.set_passed(module, id, &passed)
}

/// The branches to `blocks`, each once.
pub(super) fn branches_to(
    module: &Module<'_>,
    blocks: impl IntoIterator<Item = BlockId>,
) -> Result<Vec<OpId>> {
    let (mut branches, mut seen) = (Vec::new(), SideTable::default());
    for block in blocks {
        let users = module.block(block)?.uses().map(|used| used.op().id());
        branches.extend(users.filter(|&user| seen.insert(user, ()).is_none()));
    }
    Ok(branches)
}

/// Makes the branches stop passing values to `arguments`, which are among the [`sources`] and are
/// listed block by block.
pub(super) fn stop_passing(module: &mut Module<'_>, arguments: &[ValueId]) -> Result<()> {
    let dropped: SideTable<_, _> = arguments.iter().map(|&argument| (argument, ())).collect();
    let mut blocks = Vec::new();
    for &argument in arguments {
        blocks.extend(module.value(argument)?.block().map(Block::id));
    }
    blocks.dedup();
    for branch in branches_to(module, blocks)? {
        change_passed(module, branch, |block, values| {
            let mut arguments = block.arguments().skip(block.num_arguments() - values.len());
            values.retain(|_| arguments.next().is_none_or(|it| !dropped.contains_key(&it.id())));
        })?;
    }
    Ok(())
}

/// Replaces each argument to which all branches pass one value by that value.
pub(super) fn erase_redundant(module: &mut Module<'_>, region: RegionId) -> Result<bool> {
    let view = module.region(region)?;
    let (sources, mut pairs) = (sources(view)?, Vec::new());
    for argument in view.blocks().flat_map(Block::arguments) {
        if let Some([first, others @ ..]) = sources.get(&argument).map(Vec::as_slice)
            && others.iter().all(|other| other == first)
        {
            pairs.push((argument.id(), first.id()));
        }
    }
    // A value may itself be such an argument. All blocks are reachable, so there is no cycle.
    let mut replacements: SideTable<_, _> = pairs.iter().copied().collect();
    let arguments: Vec<_> = pairs.iter().map(|&(argument, _)| argument).collect();
    stop_passing(module, &arguments)?;
    for &argument in arguments.iter().rev() {
        let chain: Vec<_> =
            std::iter::successors(Some(argument), |it| replacements.get(it).copied()).collect();
        let (&value, links) = chain.split_last().expect("it starts with the argument");
        replacements.extend(links.iter().map(|&link| (link, value)));
        module.replace_all_uses(argument, value)?;
        module.erase_argument(argument)?;
    }
    Ok(!arguments.is_empty())
}
