//! How control and values move through each operation.

use smallvec::smallvec;

use super::{ForOp, IndexSwitchOp, YieldOp};
use crate::define::ints;
use crate::interfaces::{RegionBranch, RegionEdge, RegionEdges, RunsOnce, Speculatable};
use crate::{Attribute, Op, OpView, Region, Result};

type Constants<'k, 'c> = &'k [Option<Attribute<'c>>];

/// A model, as the edges on entry and the edges from a terminator.
pub(super) struct Flow(
    for<'c> fn(Op<'_, 'c>, Constants<'_, 'c>) -> RegionEdges,
    for<'a, 'c> fn(Region<'a, 'c>, Op<'a, 'c>, Constants<'_, 'c>) -> Option<RegionEdges>,
);

impl RegionBranch for Flow {
    fn edges_on_entry<'c>(&self, op: Op<'_, 'c>, known: Constants<'_, 'c>) -> Option<RegionEdges> {
        Some(self.0(op, known))
    }

    fn edges_from<'a, 'c>(
        &self,
        region: Region<'a, 'c>,
        terminator: Op<'a, 'c>,
        known: Constants<'_, 'c>,
    ) -> Option<RegionEdges> {
        self.1(region, terminator, known)
    }
}

/// The operands of `scf.for` are two bounds, the step and the initial values.
pub(super) const FOR: Flow =
    Flow(|op, _| iterate_or_leave(op, 3), |_, terminator, _| Some(iterate_or_leave(terminator, 0)));

pub(super) const IF: Flow = Flow(choose_side, yields_results);

pub(super) const INDEX_SWITCH: Flow = Flow(choose_case, yields_results);

pub(super) const WHILE: Flow =
    Flow(|op, _| smallvec![RegionEdge::enter(0, 0..op.num_operands())], continue_while);

fn iterate_or_leave(from: Op<'_, '_>, first_passed: usize) -> RegionEdges {
    let passed = first_passed..from.num_operands();
    smallvec![RegionEdge::enter(0, passed.clone()), RegionEdge::leave(passed)]
}

fn yields_results<'a, 'c>(
    region: Region<'a, 'c>,
    terminator: Op<'a, 'c>,
    known: Constants<'_, 'c>,
) -> Option<RegionEdges> {
    RunsOnce(YieldOp::NAME).edges_from(region, terminator, known)
}

/// One edge if the first operand is a known condition, and else both.
fn on_condition(
    known: Constants<'_, '_>,
    if_true: RegionEdge,
    if_false: RegionEdge,
) -> RegionEdges {
    match known.first().and_then(|&condition| condition?.as_bool()) {
        Some(true) => smallvec![if_true],
        Some(false) => smallvec![if_false],
        None => smallvec![if_true, if_false],
    }
}

fn choose_side<'c>(op: Op<'_, 'c>, known: Constants<'_, 'c>) -> RegionEdges {
    let has_else = op.region(1).is_some_and(|region| !region.is_empty());
    let otherwise = if has_else { RegionEdge::enter(1, 0..0) } else { RegionEdge::leave(0..0) };
    on_condition(known, RegionEdge::enter(0, 0..0), otherwise)
}

/// The default region is the first.
fn choose_case<'c>(op: Op<'_, 'c>, known: Constants<'_, 'c>) -> RegionEdges {
    let Some(index) = known.first().and_then(|&index| index?.as_i64()) else {
        return (0..op.num_regions()).map(|region| RegionEdge::enter(region, 0..0)).collect();
    };
    let case = ints(IndexSwitchOp::wrap(op).cases()).position(|case| case == index);
    smallvec![RegionEdge::enter(case.map_or(0, |case| case + 1), 0..0)]
}

fn continue_while<'a, 'c>(
    region: Region<'a, 'c>,
    terminator: Op<'a, 'c>,
    known: Constants<'_, 'c>,
) -> Option<RegionEdges> {
    let end = terminator.num_operands();
    Some(match region.index() {
        0 => on_condition(known, RegionEdge::enter(1, 1..end), RegionEdge::leave(1..end)),
        _ => smallvec![RegionEdge::enter(0, 0..end)],
    })
}

/// Only with a step of 1 is a loop sure to end, whatever its bounds.
pub(super) fn for_speculation(op: Op<'_, '_>) -> Result<Speculatable> {
    Ok(match ForOp::wrap(op).step().constant()?.and_then(Attribute::as_i64) {
        Some(1) => Speculatable::Recursively,
        _ => Speculatable::No,
    })
}
