//! `scf.if`, `scf.index_switch` and `scf.execute_region`.

use smallvec::SmallVec;

use super::{Halves, Negations, Site, entry, malformed, terminator};
use crate::Result;
use crate::define::ints;
use crate::dialects::arith::{IndexCastOp, XOrIOp};
use crate::dialects::cf::{BranchOp, CondBranchOp, SwitchOp};
use crate::dialects::scf::{ExecuteRegionOp, IfOp, IndexSwitchOp, YieldOp};
use crate::ir::{BlockId, BlockPoint, Location, OpView, Type};

impl<'c> Site<'_, 'c> {
    /// If there are results, the arms meet in a block of their own, which takes them as arguments.
    pub(super) fn conditional(mut self, negations: Option<Negations>) -> Result<()> {
        let Halves { start, rest } = self.split()?;
        let mut join = rest;
        if self.op()?.num_results() > 0 {
            join = self.module.add_block(BlockPoint::Before(rest), &[], self.location)?;
            BranchOp::build(&mut self.at_end(join), &[], rest).finish()?;
        }
        let (condition, [yes, no]) = match negations {
            Some(Negations { innermost, is_odd }) => (
                XOrIOp::wrap(self.module.op(innermost)?).lhs().id(),
                if is_odd { [1, 0] } else { [0, 1] },
            ),
            None => (IfOp::wrap(self.op()?).condition().id(), [0, 1]),
        };
        let location = Some(self.location);
        let (yes, no) = (self.arm(yes, join, location)?, self.arm(no, join, location)?);
        CondBranchOp::build(&mut self.at_end(start), condition, &[], &[], yes, no).finish()?;
        self.finish_with_arguments_of(join)
    }

    pub(super) fn switch(mut self) -> Result<()> {
        let Halves { start, rest } = self.split()?;
        let view = IndexSwitchOp::wrap(self.op()?);
        let (index, values) = (view.arg().id(), view.cases());
        let mut cases = Vec::new();
        for (region, value) in (1..).zip(ints(values)) {
            cases.push((value, self.arm(region, rest, None)?, &[][..]));
        }
        let default = self.arm(0, rest, None)?;
        let ty = Type::i64(self.module.context());
        let mut builder = self.at_end(start);
        let flag = IndexCastOp::build(&mut builder, index).results(&[ty]).value()?;
        SwitchOp::create(&mut builder, flag, (default, &[]), &cases)?;
        self.finish_with_arguments_of(rest)
    }

    pub(super) fn execute_region(mut self) -> Result<()> {
        let Halves { start, rest } = self.split()?;
        let region = ExecuteRegionOp::wrap(self.op()?).region();
        let ends = region.blocks().filter_map(|block| block.last_op()?.cast::<YieldOp>());
        let (ends, first, region) = (
            ends.map(|end| end.op().id()).collect::<SmallVec<[_; 2]>>(),
            entry(region)?,
            region.id(),
        );
        BranchOp::build(&mut self.at_end(start), &[], first).finish()?;
        for end in ends {
            self.yield_to(end, rest, self.location)?;
        }
        self.module.inline_region(region, BlockPoint::Before(rest))?;
        self.finish_with_arguments_of(rest)
    }

    /// Moves region `index` in front of `join`, and makes it yield there. Returns where it starts.
    /// Without a `location`, the branch has that of the yield.
    fn arm(
        &mut self,
        index: usize,
        join: BlockId,
        location: Option<Location<'c>>,
    ) -> Result<BlockId> {
        let region = self.op()?.region(index).ok_or_else(malformed)?;
        if region.is_empty() {
            return Ok(join);
        }
        let (block, end) = (entry(region)?, terminator(region)?);
        self.yield_to(end.id(), join, location.unwrap_or(end.location()))?;
        self.module.insert_block(BlockPoint::Before(join), block)?;
        Ok(block)
    }
}
