//! `scf.forall`.

use foldhash::HashSet;

use super::can_leave_scope;
use super::trips::{self, Trips};
use crate::dialects::scf::ForallOp;
use crate::dialects::shared::edit::{
    Ids, build_index, ids, inline, kept, replace_some, retain_arguments, take_region,
};
use crate::dialects::shared::index_list::{self, Index, Mixed, has_constant};
use crate::rewrite::{Edit, Rewriter, Then};
use crate::{Op, OpId, OpView, Result, Value, ValueId};

/// The lower bound, upper bound and step of each dimension.
fn dimensions<'a, 'c>(view: ForallOp<'a, 'c>) -> impl Iterator<Item = [Index<Value<'a, 'c>>; 3]> {
    let [lower, upper, steps] =
        view.bounds().map(|(numbers, values)| index_list::merge(numbers, values));
    lower.zip(upper).zip(steps).map(|((lower, upper), step)| [lower, upper, step])
}

/// Writes the bounds and steps that are constants as numbers.
pub(super) fn fold_bounds<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    has_constant(op.operands()).then_some(())?;
    let view = ForallOp::wrap(op);
    let bounds = view
        .bounds()
        .map(|(numbers, values)| Mixed::folded(index_list::merge(numbers, values), |_| true));
    let outputs = ids(view.outputs());
    let left: usize = bounds.iter().map(|list| list.values.len()).sum();
    (left + outputs.len() < op.num_operands()).then_some(())?;
    then.replace_by(move |rewriter| rebuild(rewriter, &bounds, &outputs))
}

/// A shared tensor that the terminator does not mention keeps its initial value.
pub(super) fn drop_unwritten_outputs<'a, 'c>(
    op: Op<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    op.result(0)?;
    let (view, body) = (ForallOp::wrap(op), op.body()?);
    let rank = body.num_arguments() - op.num_results();
    let written: HashSet<_> = body.last_op()?.walk().flat_map(Op::operands).collect();
    let is_kept: Vec<_> = body.arguments().skip(rank).map(|it| written.contains(&it)).collect();
    is_kept.contains(&false).then_some(())?;
    let bounds =
        view.bounds().map(|(numbers, values)| Mixed::of(index_list::merge(numbers, values)));
    let (outputs, shared, body) =
        (ids(view.outputs()), ids(body.arguments().skip(rank)), body.id());
    then.edit(move |rewriter| {
        let root = rewriter.root();
        for index in (0..is_kept.len()).filter(|&index| !is_kept[index]) {
            rewriter.replace_all_uses(shared[index], outputs[index])?;
            rewriter.replace_all_uses(root.result(index), outputs[index])?;
        }
        retain_arguments(rewriter, body, rank, &is_kept)?;
        let new = rebuild(rewriter, &bounds, &kept(outputs, &is_kept).collect::<Ids>())?;
        replace_some(rewriter, &is_kept, (0..).map(|index| new.result(index)))
    })
}

/// The counter of a dimension with one trip is its lower bound.
pub(super) fn fix_counters<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let mut fixed = Vec::new();
    for (counter, dimension) in op.body()?.arguments().zip(dimensions(ForallOp::wrap(op))) {
        if !counter.is_unused() && trips::signed(dimension) == Some(Trips::One) {
            fixed.push((counter.id(), dimension[0].map(Value::id)));
        }
    }
    fixed.first()?;
    then.edit(move |rewriter| {
        fixed.into_iter().try_for_each(|(counter, lower)| {
            let value = match lower {
                Index::Static(number) => build_index(rewriter, number)?,
                Index::Dynamic(value) => value,
            };
            rewriter.replace_all_uses(counter, value)
        })
    })
}

/// Erases a loop with an empty dimension, and drops those with one trip whose counter is unused.
/// The dimensions of a loop that is mapped to a device stay.
pub(super) fn drop_trivial_dimensions<'a, 'c>(
    op: Op<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let (view, body) = (ForallOp::wrap(op), op.body()?);
    view.mapping().is_none_or(<[_]>::is_empty).then_some(())?;
    let mut is_kept = Vec::new();
    for (counter, dimension) in body.arguments().zip(dimensions(view)) {
        match trips::signed(dimension) {
            Some(Trips::Zero) => return then.replace(view.outputs()),
            trips => is_kept.push(trips != Some(Trips::One) || !counter.is_unused()),
        }
    }
    // Only their own dialect knows what the updates in the terminator would be outside a loop.
    let has_updates = op.num_results() > 0 || body.last_op()?.children().next().is_some();
    if is_kept.is_empty() && !has_updates && can_leave_scope(op) {
        return inline(then, body, Ids::new());
    }
    is_kept.contains(&false).then_some(())?;
    let bounds = view
        .bounds()
        .map(|(numbers, values)| Mixed::of(kept(index_list::merge(numbers, values), &is_kept)));
    let (outputs, body) = (ids(view.outputs()), body.id());
    then.replace_by(move |rewriter| {
        retain_arguments(rewriter, body, 0, &is_kept)?;
        rebuild(rewriter, &bounds, &outputs)
    })
}

/// Builds a loop that takes over the body, the mapping and the attributes of the matched one.
fn rebuild(
    rewriter: &mut Rewriter<'_, '_>,
    bounds: &[Mixed; 3],
    outputs: &[ValueId],
) -> Result<OpId> {
    let old = rewriter.op(rewriter.root())?;
    let (mapping, attributes) = (old.property("mapping"), old.attribute_dictionary());
    let region = ForallOp::wrap(old).region().id();
    let types = outputs.iter().map(|&output| Ok(rewriter.value(output)?.ty()));
    let types = types.collect::<Result<Vec<_>>>()?;
    let region = take_region(rewriter, region)?;
    let [lower, upper, steps] = bounds.each_ref().map(|list| &list.values[..]);
    let [from, to, by] = bounds.each_ref().map(|list| list.attribute(rewriter.context()));
    let mut draft = ForallOp::build(rewriter, lower, upper, steps, from, to, by, outputs, region);
    if let Some(mapping) = mapping {
        draft = draft.attribute("mapping", mapping);
    }
    let new = draft.results(&types).finish()?;
    rewriter.set_attributes(new, attributes)?;
    Ok(new)
}
