//! The rules that the definitions do not state.

use foldhash::HashSet;

use super::{
    ConditionOp, ExecuteRegionOp, ForOp, ForallOp, IfOp, IndexSwitchOp, ParallelCombining,
    ParallelOp, ReduceOp, ReduceReturnOp, WhileOp, YieldOp,
};
use crate::dialects::shared::index_list::{self, Index};
use crate::dialects::shared::region_flow::{Destination, check_edge};
use crate::dialects::shared::require;
use crate::{Attribute, Block, Diagnostic, Op, OpView, Region, Traits, Type, Value};

type Result<T = ()> = std::result::Result<T, Diagnostic>;

pub(super) fn for_loop(op: Op<'_, '_>) -> Result {
    let carried = ForOp::wrap(op).init_args().len();
    require!(
        op,
        carried == op.num_results(),
        "mismatch in number of loop-carried values and defined values"
    );
    Ok(())
}

pub(super) fn for_loop_body(op: Op<'_, '_>) -> Result {
    let view = ForOp::wrap(op);
    let (body, end) = body_and_end(op, view.region())?;
    require!(
        op,
        body.argument(0).is_some_and(|counter| counter.ty() == view.step().ty()),
        "expected induction variable to be same type as bounds and step"
    );
    let (carried, arguments, yielded) =
        (op.num_results(), body.num_arguments() - 1, end.num_operands());
    require!(
        op,
        carried == arguments,
        "different number of inits and region iter_args: {carried} != {arguments}"
    );
    require!(
        op,
        carried == yielded,
        "different number of region iter_args and yielded values: {carried} != {yielded}"
    );
    let others = view.init_args().zip(end.operands()).zip(op.results());
    for (index, (own, ((init, next), result))) in
        body.argument_types().skip(1).zip(others).enumerate()
    {
        for (what, other) in
            [("init", init.ty()), ("yielded value", next.ty()), ("loop result", result.ty())]
        {
            require!(
                op,
                own == other,
                "{index}-th region iter_arg and {index}-th {what} have different type: '{own}' != \
                 '{other}'"
            );
        }
    }
    Ok(())
}

pub(super) fn conditional(op: Op<'_, '_>) -> Result {
    let has_else = !IfOp::wrap(op).else_region().is_empty();
    require!(op, op.num_results() == 0 || has_else, "must have an else block if defining values");
    Ok(())
}

pub(super) fn while_loop(op: Op<'_, '_>) -> Result {
    let view = WhileOp::wrap(op);
    for (region, name, expected) in
        [(view.before(), "before", ConditionOp::NAME), (view.after(), "after", YieldOp::NAME)]
    {
        expect_end(op, region, expected, format_args!("the '{name}' region"))?;
    }
    Ok(())
}

pub(super) fn while_loop_edges(op: Op<'_, '_>) -> Result {
    let view = WhileOp::wrap(op);
    let (before, condition) = body_and_end(op, view.before())?;
    let (after, repeat) = body_and_end(op, view.after())?;
    check_edge(op, op, op.operands(), Destination::Entry(before))?;
    for destination in [Destination::Results, Destination::Entry(after)] {
        check_edge(op, condition, ConditionOp::wrap(condition).args(), destination)?;
    }
    check_edge(op, repeat, repeat.operands(), Destination::Entry(before))
}

pub(super) fn switch(op: Op<'_, '_>) -> Result {
    let cases = index_list::extents(IndexSwitchOp::wrap(op).cases());
    let (regions, values) = (op.num_regions() - 1, cases.len());
    require!(op, regions == values, "has {regions} case regions but {values} case values");
    let mut seen = HashSet::default();
    for value in cases {
        require!(op, seen.insert(value), "has duplicate case value: {value}");
    }
    Ok(())
}

pub(super) fn execute_region(op: Op<'_, '_>) -> Result {
    let Some(entry) = ExecuteRegionOp::wrap(op).region().entry() else {
        return Err(op.error("region needs to have at least one block"));
    };
    require!(op, entry.num_arguments() == 0, "region cannot have any arguments");
    Ok(())
}

pub(super) fn parallel(op: Op<'_, '_>) -> Result {
    let view = ParallelOp::wrap(op);
    let rank = view.steps().len();
    require!(op, rank > 0, "needs at least one tuple element for lowerBound, upperBound and step");
    require!(
        op,
        view.lower_bounds().len() == rank && view.upper_bounds().len() == rank,
        "expects as many lower bounds and upper bounds as steps: {rank}"
    );
    let mut known_steps = view.steps().filter_map(constant_step);
    require!(op, known_steps.all(|step| step > 0), "constant step operand must be positive");

    let (body, reduce) = body_and_end(op, view.region())?;
    let counters = body.num_arguments();
    require!(
        op,
        counters == rank,
        "expects the same number of induction variables: {counters} as bound and step values: \
         {rank}"
    );
    require!(
        op,
        body.argument_types().all(Type::is_index),
        "expects arguments for the induction variable to be of index type"
    );

    expect_end(op, view.region(), ReduceOp::NAME, format_args!("body"))?;
    let results = op.num_results();
    for (what, count) in
        [("reductions", reduce.num_regions()), ("initial values", view.init_values().len())]
    {
        require!(
            op,
            results == count,
            "expects number of results: {results} to be the same as number of {what}: {count}"
        );
    }
    for (index, (result, reduced)) in op.result_types().zip(reduce.operand_types()).enumerate() {
        require!(
            reduce,
            result == reduced,
            "expects type of {index}-th reduction operand: '{reduced}' to be the same as the \
             {index}-th result type: '{result}'"
        );
    }
    check_edge(op, op, view.init_values(), Destination::Results)
}

pub(super) fn parallel_accepts(op: Op<'_, '_>, index: usize, value: Attribute<'_>) -> bool {
    let rank = ParallelOp::wrap(op).steps().len();
    !(2 * rank..3 * rank).contains(&index) || value.as_i64().is_none_or(|step| step > 0)
}

/// The definition may come later in the text, and must not be folded before it has been checked.
fn constant_step(step: Value<'_, '_>) -> Option<i64> {
    let constant = step.defining_op().filter(|op| op.has_trait(Traits::CONSTANT_LIKE))?;
    constant.hooks().ok()??.verify(constant).ok()?;
    Index::Dynamic(step).constant()
}

pub(super) fn reductions(op: Op<'_, '_>) -> Result {
    let (regions, operands) = (op.num_regions(), op.num_operands());
    require!(
        op,
        regions == operands,
        "expects number of reduction regions: {regions} to be the same as number of reduction \
         operands: {operands}"
    );
    for (index, (region, ty)) in op.regions().zip(op.operand_types()).enumerate() {
        let (body, _) = body_and_end(op, region)?;
        require!(
            op,
            body.argument_types().eq([ty; 2]),
            "expected two block arguments with type '{ty}' in the {index}-th reduction region"
        );
        expect_end(op, region, ReduceReturnOp::NAME, format_args!("reduction bodies"))?;
    }
    Ok(())
}

pub(super) fn reduce_return(op: Op<'_, '_>) -> Result {
    // `reductions` reports a block without arguments.
    let Some(input) = op.block().and_then(|block| block.argument(0)) else { return Ok(()) };
    let ty = input.ty();
    require!(
        op,
        op.operand_types().eq([ty]),
        "must have type '{ty}' (the type of the reduction inputs)"
    );
    Ok(())
}

pub(super) fn forall(op: Op<'_, '_>) -> Result {
    let view = ForallOp::wrap(op);
    let rank = index_list::extents(view.static_lower_bounds()).len();
    let (results, outputs) = (op.num_results(), view.outputs().len());
    require!(op, results == outputs, "produces {results} results, but has only {outputs} outputs");

    let (body, _) = body_and_end(op, view.region())?;
    require!(
        op,
        body.num_arguments() == rank + outputs,
        "region expects {} arguments",
        rank + outputs
    );
    for (index, ty) in body.argument_types().take(rank).enumerate() {
        require!(op, ty.is_index(), "expects {index}-th block argument to be an index");
    }
    let others = body.argument_types().skip(rank).zip(op.result_types());
    for (index, (output, (argument, result))) in view.outputs().zip(others).enumerate() {
        for (what, ty) in [("block argument", argument), ("result", result)] {
            require!(
                op,
                output.ty() == ty,
                "type mismatch between {index}-th output and corresponding {what}"
            );
        }
    }

    // One element may be a mask and not a dimension. Only its own dialect could tell.
    let mapped = view.mapping().map_or(0, <[_]>::len);
    require!(
        op,
        [0, rank, rank + 1].contains(&mapped),
        "mapping attribute size must match op rank"
    );
    for (what, (numbers, values)) in
        ["lower bound", "upper bound", "step"].into_iter().zip(view.bounds())
    {
        index_list::verify(op, what, rank, &index_list::extents(numbers), values.len())?;
    }
    Ok(())
}

pub(super) fn in_parallel(op: Op<'_, '_>) -> Result {
    for update in op.children() {
        if update.traits().is_some() && update.interface::<ParallelCombining>()?.is_none() {
            let note = update.note("move this in front of 'scf.forall.in_parallel'");
            return Err(op.error("expected only ParallelCombiningOpInterface ops").with_note(note));
        }
    }
    Ok(())
}

/// The block of a region that has one, and the last operation of that.
fn body_and_end<'a, 'c>(
    op: Op<'a, 'c>,
    region: Region<'a, 'c>,
) -> Result<(Block<'a, 'c>, Op<'a, 'c>)> {
    let both = region.entry().and_then(|body| Some((body, body.last_op()?)));
    both.ok_or_else(|| op.error("expects a non-empty block"))
}

fn expect_end<'a, 'c>(
    op: Op<'a, 'c>,
    region: Region<'a, 'c>,
    name: &str,
    what: std::fmt::Arguments<'_>,
) -> Result {
    let (_, end) = body_and_end(op, region)?;
    if end.name().as_str() == name {
        return Ok(());
    }
    Err(op
        .error(format_args!("expects {what} to terminate with '{name}'"))
        .with_note(end.note("terminator here")))
}
