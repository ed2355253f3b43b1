//! The ways into and out of a block.

use smallvec::SmallVec;

use crate::dialects::cf::{BranchOp, CondBranchOp, SwitchOp};
use crate::rewrite::{Edit, Then};
use crate::{Block, BlockId, Builder, OpId, Result, Use, Value, ValueId};

/// A successor, with the values that are passed to it.
pub(super) struct Edge {
    pub(super) block: BlockId,
    pub(super) values: SmallVec<[ValueId; 4]>,
}

impl Edge {
    fn new<'a, 'c: 'a>(block: Block<'a, 'c>, values: impl Iterator<Item = Value<'a, 'c>>) -> Self {
        Edge { block: block.id(), values: values.map(Value::id).collect() }
    }

    pub(super) fn of_br(branch: BranchOp<'_, '_>) -> Self {
        Edge::new(branch.dest(), branch.dest_operands())
    }

    /// The one that is taken if the condition is `truth`.
    pub(super) fn of_cond_br(branch: CondBranchOp<'_, '_>, truth: bool) -> Self {
        match truth {
            true => Edge::new(branch.true_dest(), branch.true_dest_operands()),
            false => Edge::new(branch.false_dest(), branch.false_dest_operands()),
        }
    }

    pub(super) fn of_default(switch: SwitchOp<'_, '_>) -> Self {
        Edge::new(switch.default_destination(), switch.default_operands())
    }

    pub(super) fn of_cases(switch: SwitchOp<'_, '_>) -> impl Iterator<Item = Self> {
        let cases = switch.case_destinations().zip(switch.operands_by_case());
        cases.map(|(block, values)| Edge::new(block, values))
    }

    /// Builds a `cf.br` along it.
    pub(super) fn build(&self, builder: &mut Builder<'_, '_>) -> Result<OpId> {
        BranchOp::build(builder, &self.values, self.block).finish()
    }

    /// Replaces the matched branch by one that always takes it.
    pub(super) fn always<'c>(self, then: Then<'_, 'c>) -> Option<Edit<'c>> {
        then.replace_by(move |rewriter| self.build(rewriter))
    }
}

/// The only way into `block`.
pub(super) fn only_entrance<'a, 'c>(block: Block<'a, 'c>) -> Option<Use<'a, 'c>> {
    let mut uses = block.uses();
    uses.next().filter(|_| uses.next().is_none())
}
