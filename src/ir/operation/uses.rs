//! Use lists, and the edits that only change who uses what.

use super::module::{add, no_such};
use super::node::{ArgumentData, NONE, Site, Target, UseData, ValueData};
use super::{BlockId, Module, OpId, Use, ValueId};
use crate::ir::{Location, Type};
use crate::{Error, Result};

impl<'c> Module<'c> {
    /// Makes `value` operand `index` of `op`.
    pub fn set_operand(&mut self, op: OpId, index: usize, value: ValueId) -> Result<()> {
        let (view, target) = (self.op(op)?, self.value(value)?.target);
        if index >= view.num_operands() {
            return Err(no_such(view.name(), "operand", index, view.num_operands()));
        }
        self.retarget(Site { op: op.0.slot, index: index as u32 }, target);
        Ok(())
    }

    /// Replaces the operands of `op` by any number of others.
    pub fn set_operands(&mut self, op: OpId, values: &[ValueId]) -> Result<()> {
        let successors = self.op(op)?.node.successors().iter().map(|used| Ok(used.target));
        let operands = values.iter().map(|&value| Ok(self.value(value)?.target));
        let targets: Vec<Target> = operands.chain(successors).collect::<Result<_>>()?;
        self.drop_uses(op.0.slot);
        targets.into_iter().for_each(|target| self.push_use(op.0.slot, target));
        self.ops[op.0.slot].operand_count = values.len() as u32;
        Ok(())
    }

    /// Makes `block` successor `index` of `op`.
    pub fn set_successor(&mut self, op: OpId, index: usize, block: BlockId) -> Result<()> {
        let (view, block) = (self.op(op)?, self.block(block)?.node.slot);
        if index >= view.num_successors() {
            return Err(no_such(view.name(), "successor", index, view.num_successors()));
        }
        let site = Site { op: op.0.slot, index: view.node.operand_count + index as u32 };
        self.retarget(site, Target::block(block));
        Ok(())
    }

    /// Makes every user of `old` use `new`.
    pub fn replace_all_uses(&mut self, old: ValueId, new: ValueId) -> Result<()> {
        let (old, new) = (self.value(old)?.target, self.value(new)?.target);
        self.retarget_all(old, new);
        Ok(())
    }

    /// Replaces the uses of `old` that `select` accepts.
    pub fn replace_uses_where(
        &mut self,
        old: ValueId,
        new: ValueId,
        mut select: impl FnMut(Use<'_, 'c>) -> bool,
    ) -> Result<()> {
        let new = self.value(new)?.target;
        let chosen = self.value(old)?.uses().filter(|&used| select(used));
        let sites: Vec<Site> = chosen.map(Use::site).collect();
        sites.into_iter().for_each(|site| self.retarget(site, new));
        Ok(())
    }

    /// Makes every branch to `old` go to `new`.
    pub fn replace_all_block_uses(&mut self, old: BlockId, new: BlockId) -> Result<()> {
        let (old, new) = (self.block(old)?.node.slot, self.block(new)?.node.slot);
        self.retarget_all(Target::block(old), Target::block(new));
        Ok(())
    }

    /// A value that nothing defines, to stand in for one that does not exist yet. IR that uses it
    /// does not verify: [replace its uses](Self::replace_all_uses), then
    /// [erase it](Self::erase_placeholder).
    pub fn create_placeholder(&mut self, ty: Type<'c>, location: Location<'c>) -> Result<ValueId> {
        self.check_context(ty.context(), "type")?;
        self.check_context(location.context(), "location")?;
        Ok(self.add_argument_node(ty, location))
    }

    /// Erases a [placeholder](Self::create_placeholder) that is no longer used.
    pub fn erase_placeholder(&mut self, value: ValueId) -> Result<()> {
        let view = self.value(value)?;
        if !view.is_placeholder() {
            return Err(Error::new("the value is a result or a block argument, not a placeholder"));
        }
        self.check_unused(view.target, "the placeholder", |_| false)?;
        self.arguments.remove(value.target.slot);
        Ok(())
    }

    /// Changes the type of a value.
    pub fn set_type(&mut self, value: ValueId, ty: Type<'c>) -> Result<()> {
        self.check_context(ty.context(), "type")?;
        let target = self.value(value)?.target;
        self.value_data_mut(target).ty = ty;
        Ok(())
    }

    pub(super) fn add_argument_node(&mut self, ty: Type<'c>, location: Location<'c>) -> ValueId {
        let data = ArgumentData { value: ValueData::unused(ty), location, index: 0 };
        ValueId::argument(add(&mut self.arguments, &self.pools.arguments, &mut self.stamps, data))
    }

    /// Fails if `target` has a user that is not `going` too.
    pub(super) fn check_unused(&self, target: Target, what: &str, going: impl Fn(u32) -> bool) -> Result<()> {
        let Some(site) = self.sites(target).find(|site| !going(site.op)) else { return Ok(()) };
        let user = &self.ops[site.op];
        let place = user.location.position().map(|at| format!(" at {at}")).unwrap_or_default();
        Err(Error::new(format!(
            "cannot erase {what}: '{}'{place} still uses it; replace or erase its uses first",
            user.name.as_str()
        )))
    }

    #[inline]
    pub(super) fn value_data(&self, target: Target) -> &ValueData<'c> {
        match target.index {
            Target::ARGUMENT => &self.arguments[target.slot].value,
            index => &self.ops[target.slot].results[index as usize],
        }
    }

    #[inline(always)]
    fn value_data_mut(&mut self, target: Target) -> &mut ValueData<'c> {
        match target.index {
            Target::ARGUMENT => &mut self.arguments[target.slot].value,
            index => &mut self.ops[target.slot].results[index as usize],
        }
    }

    #[inline]
    pub(super) fn first_use(&self, target: Target) -> Site {
        match target.index {
            Target::BLOCK => self.blocks[target.slot].first_use,
            _ => self.value_data(target).first_use,
        }
    }

    #[inline(always)]
    fn first_use_mut(&mut self, target: Target) -> &mut Site {
        match target.index {
            Target::BLOCK => &mut self.blocks[target.slot].first_use,
            _ => &mut self.value_data_mut(target).first_use,
        }
    }

    #[inline]
    fn use_mut(&mut self, site: Site) -> Option<&mut UseData> {
        self.ops.get_mut(site.op).map(|op| &mut op.uses[site.index as usize])
    }

    /// Where `target` is used.
    #[inline]
    pub(super) fn sites(&self, target: Target) -> impl Iterator<Item = Site> + Clone {
        let mut next = self.first_use(target);
        std::iter::from_fn(move || {
            let following = self.ops.get(next.op)?.uses[next.index as usize].next;
            Some(std::mem::replace(&mut next, following))
        })
    }

    /// Makes `site` the head of the list of `target`, and returns what must be stored there.
    #[inline(always)]
    pub(super) fn link_use(&mut self, site: Site, target: Target) -> UseData {
        let next = std::mem::replace(self.first_use_mut(target), site);
        if let Some(next) = self.use_mut(next) {
            next.previous = site;
        }
        UseData { target, previous: Site::NONE, next }
    }

    #[inline]
    fn unlink_use(&mut self, site: Site) {
        let UseData { target, previous, next } = self.ops[site.op].uses[site.index as usize];
        match self.use_mut(previous) {
            Some(previous) => previous.next = next,
            None => *self.first_use_mut(target) = next,
        }
        if let Some(next) = self.use_mut(next) {
            next.previous = previous;
        }
    }

    /// Adds a use at the end of those of `op`.
    #[inline]
    pub(super) fn push_use(&mut self, op: u32, target: Target) {
        let site = Site { op, index: self.ops[op].uses.len() as u32 };
        let data = self.link_use(site, target);
        self.ops[op].uses.push(data);
    }

    /// Leaves `op` with no operands and no successors.
    pub(super) fn drop_uses(&mut self, op: u32) {
        for index in 0..self.ops[op].uses.len() as u32 {
            self.unlink_use(Site { op, index });
        }
        let node = &mut self.ops[op];
        node.uses.clear();
        node.operand_count = 0;
    }

    pub(super) fn retarget(&mut self, site: Site, target: Target) {
        self.unlink_use(site);
        let data = self.link_use(site, target);
        self.ops[site.op].uses[site.index as usize] = data;
    }

    pub(super) fn retarget_all(&mut self, old: Target, new: Target) {
        while old != new && self.first_use(old).op != NONE {
            self.retarget(self.first_use(old), new);
        }
    }

    /// Replaces each old value by its new one, all at once: a new value may also be an old one.
    pub(super) fn retarget_each(&mut self, old: impl Iterator<Item = Target>, new: &[ValueId]) {
        let moves = old.zip(new).flat_map(|(old, new)| self.sites(old).map(|at| (at, new.target)));
        let moves: smallvec::SmallVec<[(Site, Target); 8]> = moves.collect();
        moves.into_iter().for_each(|(site, target)| self.retarget(site, target));
    }
}
