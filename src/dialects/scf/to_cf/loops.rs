//! `scf.for`, `scf.parallel`, `scf.forall` and `scf.while`.
//!
//! A counted loop becomes this, where the body may later be split into more blocks:
//!
//! ```text
//! start:                   br header(lower, initial values)
//! header(counter, values): cond_br counter < upper, body, exit
//! body:                    ..
//!                          br header(counter + step, yielded values)
//! exit:                    the results are the header's values
//! ```
//!
//! Where `counter + step` might wrap around, the step is cut down to `upper - counter`, so that the
//! counter stops at the bound.

use smallvec::SmallVec;

use super::wrapping::may_wrap;
use super::{Halves, Site, Values, entry, ids, malformed, terminator};
use crate::Result;
use crate::dialects::arith::{AddIOp, CmpIOp, CmpIPredicate, ConstantOp, MinUIOp, SubIOp};
use crate::dialects::cf::{BranchOp, CondBranchOp};
use crate::dialects::scf::{ConditionOp, ForOp, ForallOp, ParallelOp, WhileOp};
use crate::dialects::shared::index_list::{self, Index};
use crate::ir::{
    Attribute, AttributeKind, BlockId, BlockPoint, Dictionary, InsertPoint, Module, OpId, OpView,
    Type, Value, ValueId,
};

#[derive(Clone, Copy)]
struct Bounds {
    lower: ValueId,
    upper: ValueId,
    step: ValueId,
    is_unsigned: bool,
    may_wrap: bool,
}

impl Bounds {
    fn new(values: [Value<'_, '_>; 3], is_unsigned: bool) -> Result<Self> {
        let [lower, upper, step] = values.map(Value::id);
        Ok(Bounds { lower, upper, step, is_unsigned, may_wrap: may_wrap(values, is_unsigned)? })
    }
}

/// The blocks of a counted loop.
#[derive(Clone, Copy)]
struct Frame {
    start: BlockId,
    header: BlockId,
    body: BlockId,
    exit: BlockId,
}

impl<'c> Site<'_, 'c> {
    pub(super) fn for_loop(mut self) -> Result<()> {
        let view = ForOp::wrap(self.op()?);
        let bounds =
            Bounds::new([view.lower_bound(), view.upper_bound(), view.step()], view.is_unsigned())?;
        let (inits, region, header) =
            (ids(view.init_args()), view.region().id(), entry(view.region())?);
        let first = view.region().ops().next().ok_or_else(malformed)?.id();
        let end = terminator(view.region())?;
        let (yielded, end) = (ids(end.operands()), end.id());

        let Halves { start, rest } = self.split()?;
        let body = self.module.split_block(first)?;
        self.module.inline_region(region, BlockPoint::Before(rest))?;
        self.module.erase(end)?;
        self.enter_loop(Frame { start, header, body, exit: rest }, bounds, &inits)?;
        let latch = self.repeat_loop(body, header, bounds, &yielded)?;
        self.copy_loop_attributes(latch)?;
        self.module.replace(self.op, &self.arguments(header)?[1..])
    }

    pub(super) fn parallel(self) -> Result<()> {
        let view = ParallelOp::wrap(self.op()?);
        let lists = view.lower_bounds().zip(view.upper_bounds()).zip(view.steps());
        let bounds = lists.map(|((lower, upper), step)| Bounds::new([lower, upper, step], false));
        let (bounds, inits) =
            (bounds.collect::<Result<SmallVec<[_; 4]>>>()?, ids(view.init_values()));
        self.nest(&bounds, inits)
    }

    pub(super) fn forall(mut self) -> Result<()> {
        let lists = ForallOp::wrap(self.op()?).bounds();
        let lists = lists.map(|(numbers, values)| {
            index_list::merge(numbers, values.map(Value::id)).collect::<Vec<_>>()
        });
        let mut values = Values::new();
        for &index in lists.iter().flatten() {
            values.push(self.index_value(index)?);
        }
        let rank = values.len() / 3;
        let value = |index: usize| self.module.value(values[index]);
        let bounds = (0..rank).map(|dim| {
            Bounds::new([value(dim)?, value(rank + dim)?, value(2 * rank + dim)?], false)
        });
        let bounds = bounds.collect::<Result<SmallVec<[_; 4]>>>()?;
        self.nest(&bounds, Values::new())
    }

    /// Its results are no longer used: see [`forward_while_results`].
    pub(super) fn while_loop(mut self) -> Result<()> {
        let view = WhileOp::wrap(self.op()?);
        let (inits, before, after) =
            (ids(view.inits()), entry(view.before())?, entry(view.after())?);
        let (test, repeat) =
            (ConditionOp::wrap(terminator(view.before())?), terminator(view.after())?);
        let (condition, forwarded, test) =
            (test.condition().id(), ids(test.args()), test.op().id());
        // Then it is a do-while loop, and the first region can branch to itself.
        let only_forwards = repeat.previous().is_none()
            && repeat.operands().eq(self.module.block(after)?.arguments());
        let (repeat_location, repeat) = (repeat.location(), repeat.id());

        let Halves { start, rest } = self.split()?;
        self.module.insert_block(BlockPoint::Before(rest), before)?;
        BranchOp::build(&mut self.at_end(start), &inits, before).finish()?;
        let again = if only_forwards { before } else { after };
        let mut builder = self.module.builder_before(test)?;
        let mut latch =
            CondBranchOp::build(&mut builder, condition, &forwarded, &[], again, rest).finish()?;
        self.module.erase(test)?;
        if !only_forwards {
            self.module.insert_block(BlockPoint::Before(rest), after)?;
            latch = self.yield_to(repeat, before, repeat_location)?;
        }
        self.copy_loop_attributes(latch)?;
        self.module.erase(self.op)
    }

    fn index_value(&mut self, index: Index<ValueId>) -> Result<ValueId> {
        match index {
            Index::Dynamic(value) => Ok(value),
            Index::Static(number) => {
                let constant = Attribute::integer(Type::index(self.module.context()), number)?;
                ConstantOp::build(&mut self.module.builder_before(self.op)?, constant).value()
            }
        }
    }

    /// Runs the body in one counted loop for each of `bounds`, which all carry the reduced values.
    fn nest(mut self, bounds: &[Bounds], mut carried: Values) -> Result<()> {
        let region = self.op()?.region(0).ok_or_else(malformed)?;
        let (work, end) = (entry(region)?, terminator(region)?.id());
        if bounds.is_empty() {
            self.module.erase(end)?;
            self.module.inline_block(work, InsertPoint::Before(self.op), &[])?;
            return self.module.erase(self.op);
        }
        let index = Type::index(self.module.context());
        let Halves { mut start, rest } = self.split()?;
        let (mut frames, mut counters) = (SmallVec::<[Frame; 4]>::new(), Values::new());
        for &bounds in bounds {
            let mut add_after = |block, types: &[Type<'c>]| {
                self.module.add_block(BlockPoint::After(block), types, self.location)
            };
            let header = add_after(start, &[index])?;
            let body = add_after(header, &[])?;
            let exit = if frames.is_empty() { rest } else { add_after(body, &[])? };
            for &init in &carried {
                let init = self.module.value(init)?;
                self.module.add_argument(header, init.ty(), init.location())?;
            }
            let frame = Frame { start, header, body, exit };
            self.enter_loop(frame, bounds, &carried)?;
            carried = self.arguments(header)?;
            counters.push(carried.remove(0));
            frames.push(frame);
            start = body;
        }

        self.module.inline_block(work, InsertPoint::End(start), &counters)?;
        for (index, value) in carried.iter_mut().enumerate() {
            *value = self.inline_reduction(end, index, *value)?;
        }
        self.module.erase(end)?;

        let mut latch = start;
        for (frame, &bounds) in frames.iter().zip(bounds).rev() {
            self.repeat_loop(latch, frame.header, bounds, &carried)?;
            carried = self.arguments(frame.header)?[1..].into();
            latch = frame.exit;
        }
        self.module.replace(self.op, &carried)
    }

    /// Combines operand `index` of an `scf.reduce` with `so_far`, in front of it.
    fn inline_reduction(&mut self, reduce: OpId, index: usize, so_far: ValueId) -> Result<ValueId> {
        let view = self.module.op(reduce)?;
        let (region, operand) =
            view.region(index).zip(view.operand(index)).ok_or_else(malformed)?;
        let (block, end, operand) = (entry(region)?, terminator(region)?.id(), operand.id());
        self.module.inline_block(block, InsertPoint::Before(reduce), &[so_far, operand])?;
        let combined = self.module.op(end)?.operand(0).ok_or_else(malformed)?.id();
        self.module.erase(end)?;
        Ok(combined)
    }

    /// Ends the start and the header.
    fn enter_loop(&mut self, frame: Frame, bounds: Bounds, inits: &[ValueId]) -> Result<()> {
        self.branch_to_header(frame.start, frame.header, bounds.lower, inits)?;
        let counter = self.counter(frame.header)?;
        let mut builder = self.at_end(frame.header);
        let predicate = if bounds.is_unsigned { CmpIPredicate::Ult } else { CmpIPredicate::Slt };
        let is_below = CmpIOp::build(&mut builder, predicate, counter, bounds.upper).value()?;
        CondBranchOp::build(&mut builder, is_below, &[], &[], frame.body, frame.exit)
            .finish()
            .map(drop)
    }

    /// Ends `latch` with a step and the branch back, which it returns.
    fn repeat_loop(
        &mut self,
        latch: BlockId,
        header: BlockId,
        bounds: Bounds,
        carried: &[ValueId],
    ) -> Result<OpId> {
        let counter = self.counter(header)?;
        let (builder, mut step) = (&mut self.at_end(latch), bounds.step);
        if bounds.may_wrap {
            // The counter is below the bound, so their distance is exact as an unsigned number.
            let distance = SubIOp::build(builder, bounds.upper, counter).value()?;
            step = MinUIOp::build(builder, step, distance).value()?;
        }
        let next = AddIOp::build(builder, counter, step).value()?;
        self.branch_to_header(latch, header, next, carried)
    }

    fn branch_to_header(
        &mut self,
        from: BlockId,
        header: BlockId,
        counter: ValueId,
        carried: &[ValueId],
    ) -> Result<OpId> {
        let values: Values = std::iter::once(counter).chain(carried.iter().copied()).collect();
        BranchOp::build(&mut self.at_end(from), &values, header).finish()
    }

    fn counter(&self, header: BlockId) -> Result<ValueId> {
        Ok(self.module.block(header)?.argument(0).ok_or_else(malformed)?.id())
    }

    /// LLVM looks for the annotations of a loop on its branch back.
    fn copy_loop_attributes(&mut self, latch: OpId) -> Result<()> {
        let attributes =
            self.op()?.discardable_attributes().iter().filter(|entry| match entry.value.kind() {
                AttributeKind::Opaque { text, .. } => text.dialect == "llvm",
                AttributeKind::Dialect { name, .. } => name.namespace() == "llvm",
                _ => false,
            });
        let attributes: Vec<_> = attributes.copied().collect();
        if attributes.is_empty() {
            return Ok(());
        }
        let attributes = Dictionary::new(self.module.context(), &attributes)?;
        self.module.set_attributes(latch, Some(attributes))
    }
}

/// Makes the users of an `scf.while` use the values of its condition, which will dominate them.
pub(super) fn forward_while_results(module: &mut Module<'_>, op: OpId) -> Result<()> {
    let forwarded =
        ids(ConditionOp::wrap(terminator(WhileOp::wrap(module.op(op)?).before())?).args());
    forwarded
        .into_iter()
        .enumerate()
        .try_for_each(|(index, value)| module.replace_all_uses(op.result(index), value))
}
