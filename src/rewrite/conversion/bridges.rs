//! The casts that stand between converted and unconverted code.
//!
//! A pattern that needs an operand in its new type gets it through a cast, and users that still
//! expect a result in its old type get it through another. So the IR is well typed after every
//! edit, and operations can be converted in any order. Once both sides are converted, the two casts
//! undo each other.

use smallvec::SmallVec;

use super::CAST;
use super::types::not_one;
use crate::ir::{BlockId, InsertPoint, Location, OpId, SideTable, Type, Value, ValueId};
use crate::rewrite::Rewriter;
use crate::{Error, Result};

/// The casts that one conversion has made.
#[derive(Default)]
pub(in crate::rewrite) struct Bridges {
    pub(super) in_order: Vec<OpId>,
    members: SideTable<OpId, Direction>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    /// From the old type to the new ones.
    Forward,
    Backward,
}

impl Bridges {
    pub(super) fn contains(&self, op: OpId) -> bool {
        self.members.contains_key(&op)
    }
}

/// For the patterns of a [conversion](super::Conversion).
impl<'c> Rewriter<'_, 'c> {
    /// The values that stand for `value` after the conversion.
    pub fn converted_group(&mut self, value: ValueId) -> Result<Vec<ValueId>> {
        let view = self.value(value)?;
        let wanted = self.types.change(view.ty())?;
        let direction = |op: OpId| self.bridges.as_ref()?.members.get(&op).copied();
        // A pattern may give a value a type that the converter knows nothing of.
        if let Some(cast) = view.defining_op()
            && direction(cast.id()) == Some(Direction::Backward)
            && wanted.as_ref().is_none_or(|wanted| cast.operand_types().eq(wanted.iter().copied()))
        {
            return Ok(cast.operands().map(Value::id).collect());
        }
        match wanted {
            None => Ok(vec![value]),
            Some(types) if types.is_empty() => Ok(Vec::new()),
            Some(types) => {
                let cast = self.build(CAST, &[value], &types)?;
                self.note(cast, Direction::Forward);
                Ok((0..types.len()).map(|index| cast.result(index)).collect())
            }
        }
    }

    /// The value that stands for `value` after the conversion. It is an error if there are several
    /// or none.
    pub fn converted(&mut self, value: ValueId) -> Result<ValueId> {
        match self.converted_group(value)?[..] {
            [one] => Ok(one),
            ref values => Err(not_one(self.value(value)?.ty(), values.len())),
        }
    }

    /// The values that stand for all operands of the [root](Self::root), in one list.
    pub fn converted_operands(&mut self) -> Result<Vec<ValueId>> {
        let operands: SmallVec<[_; 4]> = self.op(self.root())?.operands().map(Value::id).collect();
        let groups = operands.into_iter().map(|operand| self.converted_group(operand));
        Ok(groups.collect::<Result<Vec<_>>>()?.concat())
    }

    /// Like [`replace`](Self::replace), with any number of values for each result.
    pub fn replace_with_groups(&mut self, op: OpId, groups: &[&[ValueId]]) -> Result<()> {
        let view = self.op(op)?;
        if groups.len() != view.num_results() {
            let (name, count, given) = (view.name(), view.num_results(), groups.len());
            return Err(Error::new(format_args!(
                "cannot replace '{name}', which has {count} results, by {given} values or groups"
            )));
        }
        let (location, mut values) = (view.location(), SmallVec::<[ValueId; 2]>::new());
        for (index, group) in groups.iter().enumerate() {
            // The values may have been built behind the operation.
            let mut last = self.op(op)?;
            for &value in *group {
                let maker = self.value(value)?.defining_op();
                last = maker.filter(|&maker| last.is_before(maker)).unwrap_or(last);
            }
            let point = match last.id() == op {
                true => InsertPoint::Before(op),
                false => InsertPoint::After(last.id()),
            };
            let ty = self.value(op.result(index))?.ty();
            values.push(self.as_one_value(point, location, group, ty)?);
        }
        (***self).replace(op, &values)
    }

    /// Gives the arguments of `block` their new types. Whatever passes values to them must be
    /// converted too.
    pub fn convert_arguments(&mut self, block: BlockId) -> Result<()> {
        let arguments = self.block(block)?.arguments();
        let arguments: Vec<_> = arguments.map(|it| (it.id(), it.ty(), it.location())).collect();
        for (index, (old, ty, location)) in arguments.into_iter().enumerate().rev() {
            let Some(types) = self.types.change(ty)? else { continue };
            let mut group = Vec::new();
            for (position, new) in (index + 1..).zip(types) {
                group.push(self.insert_argument(block, position, new, location)?);
            }
            let value = self.as_one_value(InsertPoint::Start(block), location, &group, ty)?;
            self.replace_all_uses(old, value)?;
            self.erase_argument(old)?;
        }
        Ok(())
    }

    /// `group` as a value of the old type `ty`.
    fn as_one_value(
        &mut self,
        point: InsertPoint,
        location: Location<'c>,
        group: &[ValueId],
        ty: Type<'c>,
    ) -> Result<ValueId> {
        if let &[value] = group
            && self.value(value)?.ty() == ty
        {
            return Ok(value);
        }
        let cast = self.builder(point, location).build(CAST, group, &[ty])?;
        self.note(cast, Direction::Backward);
        Ok(cast.result(0))
    }

    fn note(&mut self, cast: OpId, direction: Direction) {
        if let Some(bridges) = &mut self.bridges {
            bridges.in_order.push(cast);
            bridges.members.insert(cast, direction);
        }
    }
}
