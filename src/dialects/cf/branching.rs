//! What each branch passes to its successors, and which of them it takes.

use std::ops::Range;

use super::SwitchOp;
use crate::define::ints;
use crate::interfaces::Branch;
use crate::{Attribute, Module, Op, OpId, OpView, Result, Value, ValueId};

/// The model of `cf.br`.
pub(super) struct Always;
/// The model of `cf.cond_br`.
pub(super) struct OnCondition;
/// The model of `cf.switch`.
pub(super) struct OnFlag;

const SEGMENTS: &str = "operandSegmentSizes";
const CASE_SEGMENTS: &str = "case_operand_segments";

impl Branch for Always {
    fn passed(&self, op: Op<'_, '_>, _: usize) -> Range<usize> {
        0..op.num_operands()
    }

    fn set_passed(
        &self,
        module: &mut Module<'_>,
        op: OpId,
        _: usize,
        values: &[ValueId],
    ) -> Result<()> {
        module.set_operands(op, values)
    }

    fn taken<'c>(&self, _: Op<'_, 'c>, _: &[Option<Attribute<'c>>]) -> Option<usize> {
        Some(0)
    }
}

impl Branch for OnCondition {
    fn passed(&self, op: Op<'_, '_>, successor: usize) -> Range<usize> {
        segment(op, SEGMENTS, 0, successor + 1)
    }

    fn set_passed(
        &self,
        module: &mut Module<'_>,
        op: OpId,
        successor: usize,
        values: &[ValueId],
    ) -> Result<()> {
        let growth = splice(module, op, self.passed(module.op(op)?, successor), values)?;
        grow_segment(module, op, SEGMENTS, successor + 1, growth)
    }

    fn taken<'c>(&self, _: Op<'_, 'c>, operands: &[Option<Attribute<'c>>]) -> Option<usize> {
        Some(usize::from(!(*operands.first()?)?.as_bool()?))
    }
}

impl Branch for OnFlag {
    fn passed(&self, op: Op<'_, '_>, successor: usize) -> Range<usize> {
        let default = segment(op, SEGMENTS, 0, 1);
        match successor {
            0 => default,
            // Searching for each of many cases would take quadratic time.
            _ if default.end == op.num_operands() => default.end..default.end,
            _ => segment(op, CASE_SEGMENTS, default.end, successor - 1),
        }
    }

    fn set_passed(
        &self,
        module: &mut Module<'_>,
        op: OpId,
        successor: usize,
        values: &[ValueId],
    ) -> Result<()> {
        let growth = splice(module, op, self.passed(module.op(op)?, successor), values)?;
        let Some(case) = successor.checked_sub(1) else {
            return grow_segment(module, op, SEGMENTS, 1, growth);
        };
        grow_segment(module, op, SEGMENTS, 2, growth)?;
        grow_segment(module, op, CASE_SEGMENTS, case, growth)
    }

    fn taken<'c>(&self, op: Op<'_, 'c>, operands: &[Option<Attribute<'c>>]) -> Option<usize> {
        if op.num_successors() == 1 {
            return Some(0);
        }
        let flag = (*operands.first()?).filter(|flag| flag.as_integer().is_some())?;
        Some(SwitchOp::wrap(op).cases().position(|case| case == flag).map_or(0, |case| case + 1))
    }
}

/// The operands in segment `index` of those whose sizes the attribute `name` lists from `first` on.
fn segment(op: Op<'_, '_>, name: &str, first: usize, index: usize) -> Range<usize> {
    let mut sizes = op.property(name).into_iter().flat_map(ints).map(|size| size as usize);
    let start = first + sizes.by_ref().take(index).sum::<usize>();
    start..start + sizes.next().unwrap_or(0)
}

/// Puts `values` in place of the operands in `old`, and returns how many more there are.
fn splice(module: &mut Module<'_>, op: OpId, old: Range<usize>, values: &[ValueId]) -> Result<i32> {
    let mut operands: Vec<_> = module.op(op)?.operands().map(Value::id).collect();
    let growth = values.len() as i32 - old.len() as i32;
    operands.splice(old, values.iter().copied());
    module.set_operands(op, &operands)?;
    Ok(growth)
}

fn grow_segment(
    module: &mut Module<'_>,
    op: OpId,
    name: &str,
    index: usize,
    growth: i32,
) -> Result<()> {
    let sizes = module.op(op)?.property(name).into_iter().flat_map(ints).enumerate();
    let sizes: Vec<_> =
        sizes.map(|(at, size)| size as i32 + if at == index { growth } else { 0 }).collect();
    module.set_attribute(op, name, Attribute::i32_array(module.context(), &sizes))
}
