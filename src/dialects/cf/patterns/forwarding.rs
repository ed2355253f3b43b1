//! Branching past *forwarding* blocks, which hold nothing but a `cf.br`.

use smallvec::SmallVec;

use super::edge::Edge;
use super::switch::Cases;
use crate::dialects::cf::{BranchOp, CondBranchOp, SwitchOp};
use crate::rewrite::{Edit, Then};
use crate::{Block, Module, OpView, Result, ValueOwner};

/// How many blocks ahead an endless loop is looked for. [`follow`] shortens a longer ring of
/// forwarding blocks until it is found.
const LOOKAHEAD: usize = 8;

pub(super) fn skip_from_br<'a, 'c>(
    branch: BranchOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    forwarder(branch.dest())?;
    let edge = Edge::of_br(branch);
    then.replace_by(move |rewriter| follow(rewriter, edge)?.build(rewriter))
}

pub(super) fn skip_from_cond_br<'a, 'c>(
    branch: CondBranchOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    branch.op().successors().find_map(forwarder)?;
    let (condition, weights) = (branch.condition().id(), branch.op().property("branch_weights"));
    let [yes, no] = [true, false].map(|truth| Edge::of_cond_br(branch, truth));
    then.replace_by(move |rewriter| {
        let (yes, no) = (follow(rewriter, yes)?, follow(rewriter, no)?);
        let draft =
            CondBranchOp::build(rewriter, condition, &yes.values, &no.values, yes.block, no.block);
        match weights {
            Some(weights) => draft.attribute("branch_weights", weights).finish(),
            None => draft.finish(),
        }
    })
}

pub(super) fn skip_from_switch<'a, 'c>(
    switch: SwitchOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    switch.op().successors().find_map(forwarder)?;
    let cases = Cases::of(switch);
    then.replace_by(move |rewriter| cases.map_edges(|edge| follow(rewriter, edge))?.build(rewriter))
}

/// The branch of `block`, if that is a forwarding block that may be skipped.
fn forwarder<'a, 'c>(block: Block<'a, 'c>) -> Option<BranchOp<'a, 'c>> {
    let branch = block.first_op()?.cast::<BranchOp>()?;
    // Later blocks may use the arguments too, and then depend on the way through here.
    let is_private = block.arguments().all(|it| it.users().all(|user| user == branch.op()));
    (is_private && !loops_for_ever(block)).then_some(branch)
}

/// Skipping blocks on the way round such a loop would never end.
fn loops_for_ever(mut block: Block<'_, '_>) -> bool {
    let mut seen = SmallVec::<[_; LOOKAHEAD]>::new();
    while seen.len() < LOOKAHEAD
        && let Some(branch) = block.last_op().and_then(|op| op.cast::<BranchOp>())
    {
        seen.push(block);
        block = branch.dest();
        if seen.contains(&block) {
            return true;
        }
    }
    false
}

/// Where `edge` leads after all forwarding blocks.
///
/// Each block that it passes is made to skip the next, like path halving in a union-find. So many
/// branches into one long chain do not each walk all of it.
fn follow(module: &mut Module<'_>, mut edge: Edge) -> Result<Edge> {
    while let Some(branch) = forwarder(module.block(edge.block)?) {
        let (id, mut onward) = (branch.op().id(), Edge::of_br(branch));
        if let Some(next) = forwarder(branch.dest()) {
            onward = compose(module, &onward, Edge::of_br(next))?;
            module.set_operands(id, &onward.values)?;
            module.set_successor(id, 0, onward.block)?;
        }
        edge = compose(module, &edge, onward)?;
    }
    Ok(edge)
}

/// The one edge that does what `into` a forwarding block and `onward` from it do.
fn compose(module: &Module<'_>, into: &Edge, mut onward: Edge) -> Result<Edge> {
    for value in &mut onward.values {
        if let ValueOwner::Block(block, index) = module.value(*value)?.owner()
            && block.id() == into.block
            && let Some(&passed) = into.values.get(index)
        {
            *value = passed;
        }
    }
    Ok(onward)
}
