//! Erasing block arguments and operations that only each other need.
//!
//! Everything that could be erased is taken to be dead, until a use by something that stays shows
//! otherwise. That finds cycles, such as a counter that a loop increments and never reads.

use super::all_passed;
use super::arguments::{sources, stop_passing};
use crate::Result;
use crate::ir::{Block, Module, Op, RegionId, SideTable, Value};

pub(super) fn erase_dead_cycles(module: &mut Module<'_>, region: RegionId) -> Result<bool> {
    let view = module.region(region)?;
    let mut dead_arguments = sources(view)?;
    // Without these there is no cycle, and the driver erases dead operations one by one.
    if dead_arguments.is_empty() && view.has_dominance() {
        return Ok(false);
    }
    let (mut dead_ops, mut needed) = (SideTable::default(), Vec::new());
    for op in view.ops() {
        if op.num_regions() == 0 && op.is_erasable() && op.own_effects()?.are_unobservable() {
            dead_ops.insert(op, ());
        }
    }
    if dead_arguments.is_empty() && dead_ops.is_empty() {
        return Ok(false);
    }
    let is_suspect = |value: &Value| match value.defining_op() {
        Some(op) => dead_ops.contains_key(&op),
        None => dead_arguments.contains_key(value),
    };
    for op in view.ops().filter(|op| !dead_ops.contains_key(op)) {
        needed.extend(uses_that_stay(op, &dead_arguments)?.filter(is_suspect));
    }
    while let Some(value) = needed.pop() {
        match value.defining_op() {
            Some(op) if dead_ops.remove(&op).is_some() => needed.extend(op.operands()),
            Some(_) => {}
            None => needed.extend(dead_arguments.remove(&value).into_iter().flatten()),
        }
    }
    if dead_arguments.is_empty() && dead_ops.is_empty() {
        return Ok(false);
    }

    let arguments = view.blocks().flat_map(Block::arguments);
    let arguments: Vec<_> =
        arguments.filter(|it| dead_arguments.contains_key(it)).map(Value::id).collect();
    let ops: Vec<_> = view.ops().filter(|op| dead_ops.contains_key(op)).map(Op::id).collect();
    stop_passing(module, &arguments)?;
    module.erase_all(&ops)?;
    arguments.iter().rev().try_for_each(|&argument| module.erase_argument(argument))?;
    Ok(true)
}

/// What `op` and all in it use, less what it passes to the arguments in `suspects`.
fn uses_that_stay<'a, 'c, T>(
    op: Op<'a, 'c>,
    suspects: &SideTable<Value<'a, 'c>, T>,
) -> Result<impl Iterator<Item = Value<'a, 'c>> + use<'a, 'c, T>> {
    let mut is_passed = Vec::new();
    for (block, range) in op.successors().zip(all_passed(op)?.unwrap_or_default()) {
        is_passed.resize(op.num_operands(), false);
        for (index, argument) in range.rev().zip(block.arguments().rev()) {
            is_passed[index] = suspects.contains_key(&argument);
        }
    }
    let own = op.operands().enumerate();
    let own = own.filter(move |&(index, _)| is_passed.get(index) != Some(&true));
    let inner = (op.num_regions() > 0).then(|| op.walk().skip(1).flat_map(Op::operands));
    Ok(own.map(|(_, value)| value).chain(inner.into_iter().flatten()))
}
