//! Use lists, and the edits that only change who uses what.

use crate::ir::operation::module::invalid_edit;
use crate::ir::operation::module::{add, no_such};
use crate::ir::operation::storage::links::{Site, Target, UseData, Uses};
use crate::ir::operation::storage::node::{ArgumentData, NONE, Node, OpData, ValueData};
use crate::ir::operation::storage::subtree::OutsideUse;
use crate::ir::operation::{BlockId, Change, Module, OpId, Use, ValueId};
use crate::ir::{Location, Type};
use crate::{Error, ErrorKind, Result};

impl<'c> Module<'c> {
    /// Makes `value` operand `index` of `op`.
    #[inline]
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
        let successors = self.op(op)?.node.uses.successors().map(|used| Ok(used.target));
        let operands = values.iter().map(|&value| Ok(self.value(value)?.target));
        let targets: Vec<Target> = operands.chain(successors).collect::<Result<_>>()?;
        for index in 0..self.ops[op.0.slot].uses.len() {
            self.unlink_use(Site { op: op.0.slot, index });
        }
        self.ops[op.0.slot].uses = Uses::new(values.len() as u32);
        targets.into_iter().for_each(|target| self.push_use(op.0.slot, target));
        self.record(Change::Modified, op.0.slot);
        Ok(())
    }

    /// Makes `block` successor `index` of `op`.
    pub fn set_successor(&mut self, op: OpId, index: usize, block: BlockId) -> Result<()> {
        let (view, block) = (self.op(op)?, self.block(block)?.node.slot);
        if index >= view.num_successors() {
            return Err(no_such(view.name(), "successor", index, view.num_successors()));
        }
        let site = Site { op: op.0.slot, index: view.node.uses.operand_count + index as u32 };
        self.retarget(site, Target::block(block));
        Ok(())
    }

    /// Makes every user of `old` use `new`.
    #[inline]
    pub fn replace_all_uses(&mut self, old: ValueId, new: ValueId) -> Result<()> {
        if self.changes.is_some() {
            self.retarget_all(self.value(old)?.target, self.value(new)?.target);
            return Ok(());
        }
        let Some(&mut head) = self.first_use_of(new) else { return self.value(new).map(drop) };
        let Some(first) = self.first_use_of(old) else { return self.value(old).map(drop) };
        if old.target != new.target {
            let first = std::mem::replace(first, Site::NONE);
            self.retarget_list(first, new.target, head);
        }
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
            return Err(invalid_edit(
                "the value is a result or a block argument, not a placeholder",
            ));
        }
        self.check_unused(view.target)?;
        self.arguments.remove(value.target.slot);
        Ok(())
    }

    /// Changes the type of a value.
    pub fn set_type(&mut self, value: ValueId, ty: Type<'c>) -> Result<()> {
        self.check_context(ty.context(), "type")?;
        let target = self.value(value)?.target;
        self.value_data_mut(target).ty = ty;
        if target.index != Target::ARGUMENT {
            self.record(Change::Modified, target.slot);
        }
        Ok(())
    }

    pub(crate) fn add_argument_node(&mut self, ty: Type<'c>, location: Location<'c>) -> ValueId {
        let data = ArgumentData { value: ValueData::unused(ty), location, index: 0 };
        ValueId::argument(add(&mut self.arguments, &self.family.arguments, &mut self.stamps, data))
    }

    /// Fails if `target`, which is to be erased, has a user.
    pub(crate) fn check_unused(&self, target: Target) -> Result<()> {
        match self.first_use(target).op {
            NONE => Ok(()),
            user => Err(self.still_used(OutsideUse { target, user })),
        }
    }

    #[cold]
    pub(crate) fn still_used(&self, OutsideUse { target, user }: OutsideUse) -> Error {
        let what = match target.index {
            Target::BLOCK => "a block",
            Target::ARGUMENT if self.arguments[target.slot].parent == NONE => "the placeholder",
            Target::ARGUMENT => "a block argument",
            _ => "a result",
        };
        let user = &self.ops[user];
        let place = user.location.position().map(|at| format!(" at {at}")).unwrap_or_default();
        Error::with_kind(
            ErrorKind::StillUsed,
            format!(
                "cannot erase {what}: '{}'{place} still uses it; replace or erase its uses first",
                user.name.as_str()
            ),
        )
    }

    /// Checks `value` and finds the head of its list, in one lookup.
    #[inline]
    fn first_use_of(&mut self, value: ValueId) -> Option<&mut Site> {
        if value.target.index == Target::ARGUMENT {
            return Some(&mut self.arguments.find_mut(value.node())?.value.first_use);
        }
        let op = self.ops.find_mut(value.node())?;
        op.prefetch_ahead();
        Some(&mut op.results.at_mut(value.target.index)?.first_use)
    }

    #[inline]
    pub(crate) fn value_data(&self, target: Target) -> &ValueData<'c> {
        match target.index {
            Target::ARGUMENT => &self.arguments[target.slot].value,
            index => {
                self.ops[target.slot].results.at(index).expect("links name only results that exist")
            }
        }
    }

    #[inline]
    fn value_data_mut(&mut self, target: Target) -> &mut ValueData<'c> {
        match target.index {
            Target::ARGUMENT => &mut self.arguments[target.slot].value,
            index => self.ops[target.slot]
                .results
                .at_mut(index)
                .expect("links name only results that exist"),
        }
    }

    #[inline]
    pub(crate) fn first_use(&self, target: Target) -> Site {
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

    #[inline(always)]
    fn use_mut(&mut self, site: Site) -> Option<&mut UseData> {
        self.ops.get_mut(site.op).map(|op| &mut op.uses[site.index])
    }

    /// Makes the use at `site`, which is in no list, the newest use of `target`.
    #[inline]
    pub(crate) fn link_use(&mut self, site: Site, target: Target) {
        let next = std::mem::replace(self.first_use_mut(target), site);
        if let Some(next) = self.use_mut(next) {
            next.previous = site;
        }
        self.ops[site.op].uses[site.index] = UseData { target, previous: Site::NONE, next };
    }

    #[inline]
    pub(crate) fn unlink_use(&mut self, site: Site) {
        let UseData { target, previous, next } = self.ops[site.op].uses[site.index];
        self.record_release(target);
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
    pub(crate) fn push_use(&mut self, op: u32, target: Target) {
        let uses = &mut self.ops[op].uses;
        let site = Site { op, index: uses.len() };
        uses.push(UseData::unlinked(target));
        self.link_use(site, target);
    }

    /// [`push_use`](Self::push_use) for a node that is not in its table yet, which saves looking it
    /// up.
    #[inline(always)]
    pub(crate) fn push_use_early(&mut self, op: &mut Node<OpData<'c>>, target: Target) {
        let site = Site { op: op.slot, index: op.uses.len() };
        let next = std::mem::replace(self.first_use_mut(target), site);
        if let Some(next) =
            if next.op == site.op { Some(&mut op.uses[next.index]) } else { self.use_mut(next) }
        {
            next.previous = site;
        }
        op.uses.push(UseData { target, previous: Site::NONE, next });
    }

    #[inline]
    pub(crate) fn retarget(&mut self, site: Site, target: Target) {
        self.unlink_use(site);
        self.link_use(site, target);
        self.record(Change::Modified, site.op);
    }

    #[inline]
    pub(crate) fn retarget_all(&mut self, old: Target, new: Target) {
        if old != new {
            self.record_users(old);
            let first = std::mem::replace(self.first_use_mut(old), Site::NONE);
            self.retarget_list(first, new, self.first_use(new));
        }
    }

    /// Puts the uses from `site` on in front of `next`, the first use of `target`. They arrive one
    /// at a time, as in MLIR, so their order is reversed.
    #[inline]
    fn retarget_list(&mut self, mut site: Site, target: Target, mut next: Site) {
        if let Some(head) = self.use_mut(next) {
            head.previous = site;
        }
        while let Some(used) = self.use_mut(site) {
            let previous = used.next;
            *used = UseData { target, previous, next };
            (next, site) = (site, previous);
        }
        *self.first_use_mut(target) = next;
    }

    /// Replaces each old value by its new one, all at once: a new value may also be an old one.
    pub(crate) fn retarget_each(&mut self, mut old: impl Iterator<Item = Target>, new: &[ValueId]) {
        if let [only] = new {
            return old.next().into_iter().for_each(|old| self.retarget_all(old, only.target));
        }
        let moves = old
            .zip(new)
            .flat_map(|(old, new)| self.uses_of(old).map(|used| (used.site(), new.target)));
        let moves: smallvec::SmallVec<[(Site, Target); 8]> = moves.collect();
        moves.into_iter().for_each(|(site, target)| self.retarget(site, target));
    }
}
