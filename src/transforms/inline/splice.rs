//! Putting a body in place of a call. [`legality`](super::legality) has agreed to it.

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::interfaces::Call;
use crate::ir::{
    Block, BlockId, BlockPoint, InsertPoint, Location, LocationKind, Module, Op, OpId,
    OperationState, RegionId, Type, Value, ValueId,
};
use crate::rewrite::shield_refused_constants;
use crate::{AcceptConstant, Error, Result, Traits};

type Values = SmallVec<[ValueId; 4]>;

/// A location names at most this many calls, the innermost ones. Adding one at the outer end
/// rebuilds them all.
const MOST_CALL_SITES: usize = 64;

/// Makes the locations in `body` say that it was called from `caller`. Returns how many it made.
pub(super) fn add_call_site<'c>(
    module: &mut Module<'c>,
    body: RegionId,
    caller: Location<'c>,
) -> Result<usize> {
    if caller.is_unknown() {
        return Ok(0);
    }
    // What came from one call shares the outer part of its locations. This has what each such part
    // becomes, and how many calls it names.
    let mut outer_parts = HashMap::<Location, (Location, usize)>::default();
    let (mut inner, mut made) = (Vec::new(), 0);
    module.map_locations(body, |location| {
        inner.clear();
        let mut rest = location;
        let (mut new, mut calls) = loop {
            let known = if inner.is_empty() { None } else { outer_parts.get(&rest) };
            match (known, rest.kind()) {
                (Some(&known), _) => break known,
                _ if inner.len() >= MOST_CALL_SITES => return Ok(location),
                (_, LocationKind::CallSite { callee, caller }) => {
                    inner.push((rest, callee));
                    rest = caller;
                }
                _ => {
                    // It fails only for a location that nests as deep as any may.
                    let Ok(new) = Location::call_site(rest, caller) else { return Ok(location) };
                    outer_parts.extend((!inner.is_empty()).then_some((rest, (new, 1))));
                    made += 1;
                    break (new, 1);
                }
            }
        };
        if calls + inner.len() > MOST_CALL_SITES {
            return Ok(location);
        }
        while let Some((old, callee)) = inner.pop() {
            (new, calls, made) = (Location::call_site(callee, new)?, calls + 1, made + 1);
            outer_parts.extend((!inner.is_empty()).then_some((old, (new, calls))));
        }
        Ok(new)
    })?;
    Ok(made)
}

/// Moves what the detached region `body` holds to where `call` is, and erases both.
///
/// If it has several blocks, the time goes by what follows the call in its block. So the calls of
/// one block are best taken from the last to the first.
pub(super) fn splice(module: &mut Module<'_>, call: OpId, body: RegionId) -> Result<()> {
    let (view, region) = (module.op(call)?, module.region(body)?);
    let (Some(model), Some(entry)) = (view.interface::<dyn Call>()?, region.entry()) else {
        return Err(refused(view));
    };
    let operands: Values = view.operand_range(model.arguments(view)).map(Value::id).collect();
    let types: SmallVec<[_; 4]> = entry.argument_types().collect();
    let lone_return = entry.last_op().filter(|_| region.has_one_block()).map(Op::id);
    let entry = entry.id();
    let arguments = cast_all(module, call, operands, &types)?;

    let mut given_constants = Vec::new();
    users_of_constants(module.block(entry)?.arguments(), &arguments, &mut given_constants)?;

    let returned = match lone_return {
        Some(exit) => {
            module.inline_block(entry, InsertPoint::Before(call), &arguments)?;
            let values = module.op(exit)?.operands().map(Value::id).collect();
            module.erase(exit)?;
            values
        }
        None => splice_blocks(module, call, body, entry, &arguments)?,
    };
    module.erase_region(body)?;

    let types: SmallVec<[_; 4]> = module.op(call)?.result_types().collect();
    let mut results = cast_all(module, call, returned, &types)?;
    for (result, &ty) in results.iter_mut().zip(&types) {
        // Where dominance does not hold, a call can be given its own result and return it. Nothing
        // then defines that value.
        if module.value(*result)?.defining_op().is_some_and(|op| op.id() == call) {
            let mut builder = module.builder_before(call)?;
            *result = builder.build("builtin.unrealized_conversion_cast", &[], &[ty])?.result(0);
        }
    }
    users_of_constants(module.op(call)?.results(), &results, &mut given_constants)?;
    module.replace(call, &results)?;
    for user in given_constants {
        // A return is gone by now.
        if module.op(user).is_ok() {
            shield_refused_constants(module, user)?;
        }
    }
    Ok(())
}

/// Lists the operations that get a constant when `new` replaces `old`, and might refuse it.
fn users_of_constants<'a, 'c: 'a>(
    old: impl Iterator<Item = Value<'a, 'c>>,
    new: &[ValueId],
    users: &mut Vec<OpId>,
) -> Result<()> {
    for (old, &new) in old.zip(new) {
        if old
            .module()
            .value(new)?
            .defining_op()
            .is_some_and(|op| op.has_trait(Traits::CONSTANT_LIKE))
        {
            for user in old.users() {
                users.extend(user.interface::<dyn AcceptConstant>()?.map(|_| user.id()));
            }
        }
    }
    Ok(())
}

/// Starts a new block at `call`, to which the returns of `body` branch, and gives its arguments.
fn splice_blocks(
    module: &mut Module<'_>,
    call: OpId,
    body: RegionId,
    entry: BlockId,
    arguments: &[ValueId],
) -> Result<Values> {
    let view = module.op(call)?;
    let (before, location) = (view.block().ok_or_else(|| refused(view))?.id(), view.location());
    let ends = module.region(body)?.blocks().filter_map(Block::last_op);
    let exits = ends.filter(|last| last.num_successors() == 0);
    let types: Vec<_> = match exits.clone().next() {
        Some(exit) => exit.operand_types().collect(),
        None => view.result_types().collect(),
    };
    let exits: Vec<_> = exits.map(Op::id).collect();

    let after = module.split_block(call)?;
    let returned =
        types.into_iter().map(|ty| module.add_argument(after, ty, location)).collect::<Result<_>>();
    module.inline_region(body, BlockPoint::Before(after))?;
    for exit in exits {
        let view = module.op(exit)?;
        let name = view.inlining()?.and_then(|it| it.branch()).ok_or_else(|| refused(view))?;
        let mut branch = OperationState::new(view.context().operation_name(name), view.location());
        branch.operands.extend(view.operands().map(Value::id));
        branch.successors.push(after);
        module.builder_before(exit)?.add(&branch)?;
        module.erase(exit)?;
    }
    module.inline_block(entry, InsertPoint::End(before), arguments)?;
    returned
}

/// Gives `values` these types, with casts in front of `call` where they have others.
fn cast_all<'c>(
    module: &mut Module<'c>,
    call: OpId,
    mut values: Values,
    types: &[Type<'c>],
) -> Result<Values> {
    for (value, &to) in values.iter_mut().zip(types) {
        let from = module.value(*value)?.ty();
        if from != to {
            let view = module.op(call)?;
            let name = view.inlining()?.and_then(|it| it.cast(from, to));
            let name = name.ok_or_else(|| refused(view))?;
            *value = module.builder_before(call)?.build(name, &[*value], &[to])?.result(0);
        }
    }
    Ok(values)
}

#[cold]
fn refused(op: Op<'_, '_>) -> Error {
    Error::new(format!(
        "the models for '{}' allowed inlining, and then refused it; make them give one answer",
        op.name().as_str()
    ))
}
