//! Removing casts that undo each other.

use std::iter::successors;

use smallvec::SmallVec;

use super::CAST;
use crate::Result;
use crate::ir::{Module, Op, OpId, Value};
use crate::rewrite::shield_refused_constants;

/// How far back a cast is followed. It bounds the time, and ends a cycle in a graph region.
const LONGEST_CHAIN: usize = 256;

/// The values that the results of `cast` are: those with the same types, from which a chain of
/// casts leads to it.
pub(crate) fn undone_cast<'a, 'c>(cast: Op<'a, 'c>) -> Option<impl Iterator<Item = Value<'a, 'c>>> {
    let earlier = |later: &Op<'a, 'c>| {
        let op = later.operand(0)?.defining_op()?;
        (op.name() == cast.name() && op.results().eq(later.operands())).then_some(op)
    };
    let mut chain = successors(Some(cast), earlier).take(LONGEST_CHAIN);
    let first = chain.find(|op| op.operand_types().eq(cast.result_types()))?;
    first.operands().all(|value| value.defining_op() != Some(cast)).then(|| first.operands())
}

/// Removes each `unrealized_conversion_cast` in `op` that undoes others, or that nothing uses.
pub fn reconcile_casts(module: &mut Module<'_>, op: OpId) -> Result<()> {
    let casts = module.op(op)?.walk().skip(1).filter(|op| op.name().as_str() == CAST);
    reconcile(module, casts.map(Op::id).collect())
}

pub(super) fn reconcile(module: &mut Module<'_>, mut casts: Vec<OpId>) -> Result<()> {
    for &id in &casts {
        let Some(cast) = module.find_op(id) else { continue };
        let Some(values) = undone_cast(cast) else { continue };
        let values: SmallVec<[_; 2]> = values.map(Value::id).collect();
        let users: SmallVec<[_; 4]> = cast.results().flat_map(Value::users).map(Op::id).collect();
        module.replace(id, &values)?;
        users.into_iter().try_for_each(|user| shield_refused_constants(module, user))?;
    }
    while let Some(id) = casts.pop() {
        if let Some(cast) = module.find_op(id).filter(|cast| cast.is_unused()) {
            let earlier = cast.operands().filter_map(Value::defining_op);
            casts.extend(earlier.filter(|op| op.name() == cast.name()).map(Op::id));
            module.erase(id)?;
        }
    }
    Ok(())
}
