//! Folding an operation, and putting the outcome in its place.

use smallvec::SmallVec;

use super::fold_budget::FoldBudget;
use crate::ir::{Attribute, Diagnostic, Module, Op, OpId, Traits, ValueId};
use crate::{AcceptConstant, Folded, MaterializeConstant, Result};

/// Returns whether it replaced or updated the operation.
pub(super) fn fold<'c>(
    module: &mut Module<'c>,
    id: OpId,
    budget: &mut FoldBudget<'c>,
) -> Result<bool, Diagnostic> {
    let op = module.op(id)?;
    // A constant folds to itself.
    if op.has_trait(Traits::CONSTANT_LIKE) {
        return Ok(false);
    }
    let mut operands = SmallVec::<[_; 4]>::new();
    for operand in op.operands() {
        operands.push(operand.constant()?);
    }
    if !operands.is_sorted_by_key(Option::is_some) && op.has_trait(Traits::COMMUTATIVE) {
        let mut pairs: SmallVec<[_; 4]> = op.operands().map(|it| it.id()).zip(operands).collect();
        pairs.sort_by_key(|(_, constant)| constant.is_some());
        let values: SmallVec<[_; 4]> = pairs.into_iter().map(|(value, _)| value).collect();
        module.set_operands(id, &values)?;
        return Ok(true);
    }
    if !budget.spend(op, &operands) {
        return Ok(false);
    }
    let results =
        op.fold(&operands).map_err(|error| op.error(format_args!("failed to fold: {error}")))?;
    if results.is_empty() {
        return Ok(false);
    }
    if results.iter().all(Folded::is_in_place) {
        return update(module, id, &results);
    }
    if !op.is_erasable() || !is_replacement(op, &results)? || !suits_users(op, &results)? {
        return Ok(false);
    }
    replace(module, id, &results)
}

fn update<'c>(
    module: &mut Module<'c>,
    id: OpId,
    updates: &[Folded<'c>],
) -> Result<bool, Diagnostic> {
    let mut has_changed = false;
    for &update in updates {
        let op = module.op(id)?;
        match update {
            Folded::SetOperand(index, value)
                if op.operand(index).map(|it| it.id()) != Some(value) =>
            {
                module.set_operand(id, index, value)?
            }
            Folded::SetAttribute(name, value) if op.attribute(name) != Some(value) => {
                module.set_attribute(id, name, value)?
            }
            _ => continue,
        }
        has_changed = true;
    }
    Ok(has_changed)
}

fn replace<'c>(
    module: &mut Module<'c>,
    id: OpId,
    results: &[Folded<'c>],
) -> Result<bool, Diagnostic> {
    let (mut values, mut made) = (SmallVec::<[ValueId; 2]>::new(), SmallVec::<[OpId; 2]>::new());
    for (index, &folded) in results.iter().enumerate() {
        if let Folded::Value(value) = folded {
            values.push(value);
        } else if let Folded::Constant(value) = folded
            && let Some(constant) = materialize(module, id, index, value)?
        {
            made.push(constant);
            values.push(constant.result(0));
        } else {
            module.erase_all(&made)?;
            return Ok(false);
        }
    }
    module.replace(id, &values)?;
    Ok(true)
}

/// Builds, in front of `id`, a constant to replace its result `index`.
fn materialize<'c>(
    module: &mut Module<'c>,
    id: OpId,
    index: usize,
    value: Attribute<'c>,
) -> Result<Option<OpId>, Diagnostic> {
    let dialect = module.op(id)?.name().dialect()?;
    let ty = module.value(id.result(index))?.ty();
    let hook =
        dialect.map_or(Ok(None), |dialect| dialect.interface::<dyn MaterializeConstant>())?;
    let Some(hook) = hook else { return Ok(None) };
    let Some(made) = hook.materialize(&mut module.builder_before(id)?, value, ty)? else {
        return Ok(None);
    };
    if !module.op(made)?.result_types().eq([ty]) {
        return Err(module.op(id)?.error(format_args!(
            "folded to {value}, for which its dialect built no constant of type {ty}"
        )));
    }
    Ok(Some(made))
}

/// Whether `results` can stand for those of `op`. In a graph region, a fold can lead back to `op`.
fn is_replacement<'c>(op: Op<'_, 'c>, results: &[Folded<'c>]) -> Result<bool, Diagnostic> {
    if results.iter().any(Folded::is_in_place) {
        return Err(op.error("folded both in place and to results; correct its fold hook"));
    }
    if results.len() != op.num_results() {
        let (given, wanted) = (results.len(), op.num_results());
        return Err(op.error(format_args!(
            "folded to {given} results, but has {wanted}; correct its fold hook"
        )));
    }
    for (folded, ty) in results.iter().zip(op.result_types()) {
        let &Folded::Value(value) = folded else { continue };
        let value = op.module().value(value)?;
        if value.ty() != ty {
            let found = value.ty();
            return Err(op.error(format_args!(
                "folded to a value of type {found}, not {ty}; correct its fold hook"
            )));
        }
        if value.defining_op() == Some(op) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether the users of `op` [accept](AcceptConstant) the constants among `results`.
fn suits_users<'c>(op: Op<'_, 'c>, results: &[Folded<'c>]) -> Result<bool> {
    for (result, &folded) in op.results().zip(results) {
        let constant = match folded {
            Folded::Constant(constant) => Some(constant),
            Folded::Value(value) => op.module().value(value)?.constant()?,
            _ => None,
        };
        let Some(constant) = constant else { continue };
        for used in result.uses() {
            let hook = used.op().interface::<dyn AcceptConstant>()?;
            if hook.is_some_and(|hook| !hook.accepts(used.op(), used.index(), constant)) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
