//! Nodes by slot, which is what a handle of the C API holds.

use crate::Result;
use crate::ir::operation::edit::create::Parts;
use crate::ir::operation::module::missing;
use crate::ir::operation::storage::links::Target;
use crate::ir::operation::storage::node::{NONE, Node};
use crate::ir::operation::storage::table::Table;
use crate::ir::{Block, Module, Op, OpHooks, OpId, Region, Type, Value};

impl<T> Table<T> {
    /// The node in `slot`, unless that is of another generation.
    #[inline]
    fn exact(&self, slot: u32) -> Option<&Node<T>> {
        self.get(slot).filter(|node| node.slot == slot)
    }
}

impl<'c> Module<'c> {
    #[inline]
    pub(super) fn op_in(&self, slot: u32) -> Option<Op<'_, 'c>> {
        self.ops.exact(slot).map(|node| Op { module: self, node })
    }

    #[inline]
    pub(super) fn block_in(&self, slot: u32) -> Option<Block<'_, 'c>> {
        self.blocks.exact(slot).map(|node| Block { module: self, node })
    }

    #[inline]
    pub(super) fn region_in(&self, slot: u32) -> Option<Region<'_, 'c>> {
        self.regions.exact(slot).map(|node| Region { module: self, node })
    }

    /// A result of an operation, or with no index an argument.
    #[inline]
    pub(super) fn value_in(&self, slot: u32, index: Option<u32>) -> Option<Value<'_, 'c>> {
        let target = Target { slot, index: index.unwrap_or(Target::ARGUMENT) };
        self.type_in(slot, index).map(|_| Value { module: self, target })
    }

    #[inline]
    pub(super) fn type_in(&self, slot: u32, index: Option<u32>) -> Option<Type<'c>> {
        Some(match index {
            Some(index) => self.ops.exact(slot)?.results.at(index)?.ty,
            None => self.arguments.exact(slot)?.value.ty,
        })
    }

    /// [`create`](Self::create) for C code, which names values of this module by
    /// [slot](Self::value_in). As in MLIR, it is the verifier that objects to an unknown operation.
    #[inline]
    pub(super) fn create_from_slots(
        &mut self,
        parts: &Parts<'_, 'c>,
        operands: impl ExactSizeIterator<Item = (u32, Option<u32>)> + Clone,
    ) -> Result<u32> {
        let hooks = parts.name.interface::<dyn OpHooks>()?;
        for (slot, index) in operands.clone() {
            self.check_context(
                self.type_in(slot, index).ok_or_else(|| missing("operand"))?.context(),
                "operand",
            )?;
        }
        let targets =
            operands.map(|(slot, index)| Target { slot, index: index.unwrap_or(Target::ARGUMENT) });
        Ok(self.assemble(parts, hooks, targets)?.0.slot)
    }
}

/// The slot that a link holds if it leads nowhere. A walk in C follows links by their slots, since
/// fetching the node, as a view does, would be done twice.
pub(super) const NO_SLOT: u32 = NONE;

impl<'a, 'c> Op<'a, 'c> {
    #[inline]
    pub(super) fn slot(self) -> u32 {
        self.node.slot
    }

    /// The slot of the next operation, for a walk that came to this one by `slot`.
    #[inline]
    pub(super) fn slot_after(self, slot: u32) -> u32 {
        self.node.next_after(slot)
    }

    #[inline]
    pub(super) fn has_regions(self) -> bool {
        self.node.has_regions()
    }

    #[inline]
    pub(super) fn block_slot(self) -> u32 {
        self.node.parent
    }

    #[inline]
    pub(super) fn region_slot(self, index: usize) -> Option<u32> {
        self.node.regions().get(index).copied()
    }

    /// The operation and operand that come after operand `index` among the uses of its value.
    pub(super) fn next_use(self, index: usize) -> Option<(Op<'a, 'c>, usize)> {
        let site = self.node.uses.operand(index)?.next;
        Some((self.module.op_at(site.op)?, site.index as usize))
    }
}

impl Block<'_, '_> {
    #[inline]
    pub(super) fn next_slot(self) -> u32 {
        self.node.next
    }

    #[inline]
    pub(super) fn first_slot(self) -> u32 {
        self.node.ops.first
    }

    #[inline]
    pub(super) fn slot(self) -> u32 {
        self.node.slot
    }
}

impl Region<'_, '_> {
    #[inline]
    pub(super) fn first_slot(self) -> u32 {
        self.node.blocks.first
    }

    #[inline]
    pub(super) fn slot(self) -> u32 {
        self.node.slot
    }
}

impl Value<'_, '_> {
    /// The slot of its operation and its index there, or the slot of the argument that it is and
    /// all ones.
    #[inline]
    pub(super) fn slot(self) -> (u32, u32) {
        (self.target.slot, self.target.index)
    }
}

impl OpId {
    #[inline]
    pub(super) fn slot(self) -> u32 {
        self.0.slot
    }
}
