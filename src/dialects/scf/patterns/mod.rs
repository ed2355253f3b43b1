//! The patterns that `canonicalize` applies to `scf`. An operation tries them in the order here.

mod carried;
mod conditional;
mod counted;
mod execute;
mod forall;
mod merge_ifs;
mod parallel;
mod trips;
mod while_loop;

use super::{ExecuteRegionOp, ForOp, ForallOp, IfOp, IndexSwitchOp, ParallelOp, WhileOp};
use crate::dialects::shared::edit::feeds_itself;
use crate::rewrite::{Edit, Pattern, Then};
use crate::{Block, Effects, Op, OpView, Traits, Value};

type Matcher = for<'a, 'c> fn(Op<'a, 'c>, Then<'a, 'c>) -> Option<Edit<'c>>;
type Named = (&'static str, Matcher);

/// For every operation whose terminators pass values on.
const CARRIED: &[Named] = &[
    ("forward-invariant-values", carried::forward_invariants),
    ("share-equal-values", carried::share_equals),
    ("drop-unused-values", carried::drop_unused),
];

pub(super) fn for_loop() -> Vec<Pattern> {
    patterns(ForOp::NAME, &[&[("trivial-for", counted::remove_trivial)], CARRIED])
}

pub(super) fn conditional() -> Vec<Pattern> {
    let own: &[Named] = &[
        ("constant-if", conditional::take_known_arm),
        ("negated-if", conditional::swap_arms),
        ("merge-adjacent-ifs", merge_ifs::adjacent),
        ("merge-nested-ifs", merge_ifs::nested),
        ("propagate-condition", conditional::propagate_condition),
        ("if-to-select", conditional::select_results),
        ("drop-empty-else", conditional::drop_empty_else),
    ];
    patterns(IfOp::NAME, &[own, CARRIED])
}

pub(super) fn switch() -> Vec<Pattern> {
    let own: &[Named] = &[("constant-index-switch", conditional::take_known_case)];
    patterns(IndexSwitchOp::NAME, &[own, CARRIED])
}

pub(super) fn while_loop() -> Vec<Pattern> {
    let own: &[Named] = &[
        ("while-condition-holds", while_loop::assume_condition),
        ("while-comparison-holds", while_loop::assume_comparison),
        ("align-while-arguments", while_loop::align_arguments),
        ("sink-if-into-while-body", while_loop::sink_conditional),
    ];
    patterns(WhileOp::NAME, &[own, CARRIED])
}

pub(super) fn execute_region() -> Vec<Pattern> {
    let own: &[Named] = &[
        ("inline-execute-region", execute::inline_block),
        ("inline-branching-execute-region", execute::inline_blocks),
    ];
    patterns(ExecuteRegionOp::NAME, &[own, CARRIED])
}

pub(super) fn parallel() -> Vec<Pattern> {
    let own: &[Named] = &[
        ("trivial-parallel-dimensions", parallel::drop_trivial_dimensions),
        ("merge-nested-parallels", parallel::merge_nested),
    ];
    patterns(ParallelOp::NAME, &[own])
}

pub(super) fn forall() -> Vec<Pattern> {
    let own: &[Named] = &[
        ("constant-forall-bounds", forall::fold_bounds),
        ("drop-unwritten-outputs", forall::drop_unwritten_outputs),
        ("constant-forall-counters", forall::fix_counters),
        ("trivial-forall-dimensions", forall::drop_trivial_dimensions),
    ];
    patterns(ForallOp::NAME, &[own])
}

fn patterns(operation: &'static str, lists: &[&[Named]]) -> Vec<Pattern> {
    let pattern = |&(name, matcher): &Named| {
        // The check comes last because few operations match.
        Pattern::on_name(operation, name, move |op, then| {
            matcher(op, then).filter(|_| !feeds_itself(op))
        })
    };
    lists.iter().copied().flatten().map(pattern).collect()
}

/// Whether `value`, which a terminator in `op` uses, is also available in front of `op`.
fn is_from_outside<'a, 'c>(value: Value<'a, 'c>, op: Op<'a, 'c>) -> bool {
    value.block().and_then(Block::parent_op) != Some(op)
}

/// Whether `block` has only its terminator.
fn does_nothing(block: Block<'_, '_>) -> bool {
    block.first_op() == block.last_op()
}

/// The operation that `block` has besides its terminator, if there is exactly one.
fn only_op<'a, 'c>(block: Block<'a, 'c>) -> Option<Op<'a, 'c>> {
    block.first_op().filter(|first| first.next().is_some_and(|end| end.next().is_none()))
}

/// Whether the body of a loop can do without it as its allocation scope.
fn can_leave_scope(op: Op<'_, '_>) -> bool {
    let allocates = |inner: Op<'_, '_>| inner.own_effects().is_ok_and(|it| it == Effects::ALLOCATE);
    op.ancestors().any(|outer| outer.might_have_trait(Traits::ALLOCATION_SCOPE))
        || !op.walk().any(allocates)
}
