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

    fn set_passed(&self, module: &mut Module<'_>, op: OpId, passed: &[Vec<ValueId>]) -> Result<()> {
        module.set_operands(op, &passed.concat())
    }

    fn taken<'c>(&self, _: Op<'_, 'c>, _: &[Option<Attribute<'c>>]) -> Option<usize> {
        Some(0)
    }
}

impl Branch for OnCondition {
    fn passed(&self, op: Op<'_, '_>, successor: usize) -> Range<usize> {
        segment(op, SEGMENTS, 0, successor + 1)
    }

    fn set_passed(&self, module: &mut Module<'_>, op: OpId, passed: &[Vec<ValueId>]) -> Result<()> {
        set_after_first(module, op, passed)?;
        set_sizes(module, op, SEGMENTS, [1].into_iter().chain(passed.iter().map(Vec::len)))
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
            _ => segment(op, CASE_SEGMENTS, default.end, successor - 1),
        }
    }

    fn all_passed(&self, op: Op<'_, '_>) -> Vec<Range<usize>> {
        let mut ranges = vec![self.passed(op, 0)];
        for size in op.property(CASE_SEGMENTS).into_iter().flat_map(ints) {
            let start = ranges[ranges.len() - 1].end;
            ranges.push(start..start + size as usize);
        }
        ranges
    }

    fn set_passed(&self, module: &mut Module<'_>, op: OpId, passed: &[Vec<ValueId>]) -> Result<()> {
        let cases = || passed.iter().skip(1).map(Vec::len);
        set_after_first(module, op, passed)?;
        set_sizes(module, op, SEGMENTS, [1, passed.first().map_or(0, Vec::len), cases().sum()])?;
        set_sizes(module, op, CASE_SEGMENTS, cases())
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

/// Keeps the first operand, and puts `passed` behind it.
fn set_after_first(module: &mut Module<'_>, op: OpId, passed: &[Vec<ValueId>]) -> Result<()> {
    let first = module.op(op)?.operand(0).map(Value::id);
    let operands: Vec<_> = first.into_iter().chain(passed.iter().flatten().copied()).collect();
    module.set_operands(op, &operands)
}

fn set_sizes(
    module: &mut Module<'_>,
    op: OpId,
    name: &str,
    sizes: impl IntoIterator<Item = usize>,
) -> Result<()> {
    let sizes: Vec<_> = sizes.into_iter().map(|size| size as i32).collect();
    module.set_attribute(op, name, Attribute::i32_array(module.context(), &sizes))
}
