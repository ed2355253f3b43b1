//! Taking in the nodes of a module that has a numbering of its own.

use smallvec::{SmallVec, smallvec};

use super::loose::LooseNodes;
use crate::ir::operation::id::NodeId;
use crate::ir::operation::storage::links::Target;
use crate::ir::operation::storage::node::{Ends, NONE};
use crate::ir::operation::storage::slots::{SlotPool, position};
use crate::ir::operation::storage::table::{Loose, Table};
use crate::ir::operation::{BlockId, Module, OpId, RegionId, ValueId};

impl<'c> Module<'c> {
    /// Leaves `other` empty but ready for use, since setting a module up costs more than filling a
    /// small one.
    pub(crate) fn absorb_unrelated(&mut self, other: &mut Module<'c>) -> Renumbering {
        let mut nodes = LooseNodes {
            ops: other.ops.vacate(),
            blocks: other.blocks.vacate(),
            regions: other.regions.vacate(),
            arguments: other.arguments.vacate(),
        };
        other.root = NONE;
        let renumbering = self.renumber(&mut nodes);
        self.put_nodes(&mut nodes);
        renumbering
    }

    /// Gives the nodes slots of this module.
    #[inline]
    fn renumber(&mut self, nodes: &mut LooseNodes<'c>) -> Renumbering {
        let new = Renumbering {
            ops: NewSlots::claim(&mut nodes.ops, &mut self.ops, &self.family.ops),
            blocks: NewSlots::claim(&mut nodes.blocks, &mut self.blocks, &self.family.blocks),
            regions: NewSlots::claim(&mut nodes.regions, &mut self.regions, &self.family.regions),
            arguments: NewSlots::claim(
                &mut nodes.arguments,
                &mut self.arguments,
                &self.family.arguments,
            ),
        };
        for (_, op) in &mut nodes.ops {
            new.blocks.update(&mut op.parent);
            op.extra
                .iter_mut()
                .flat_map(|extra| &mut extra.regions)
                .for_each(|slot| new.regions.update(slot));
            op.results.iter_mut().for_each(|result| new.ops.update(&mut result.first_use.op));
            for used in op.uses.iter_mut() {
                new.slots_of(used.target).update(&mut used.target.slot);
                new.ops.update(&mut used.previous.op);
                new.ops.update(&mut used.next.op);
            }
        }
        for (_, block) in &mut nodes.blocks {
            new.regions.update(&mut block.parent);
            new.ops.update_ends(&mut block.ops);
            new.ops.update(&mut block.first_use.op);
            block.arguments.iter_mut().for_each(|slot| new.arguments.update(slot));
        }
        for (_, region) in &mut nodes.regions {
            new.ops.update(&mut region.parent);
            new.blocks.update_ends(&mut region.blocks);
        }
        for (_, argument) in &mut nodes.arguments {
            new.blocks.update(&mut argument.parent);
            new.ops.update(&mut argument.value.first_use.op);
        }
        new
    }
}

/// Turns the ids of a module that was [absorbed](Module::absorb) into ids of the one that absorbed
/// it. A stale id stays stale.
#[derive(Default)]
pub struct Renumbering {
    ops: NewSlots,
    blocks: NewSlots,
    regions: NewSlots,
    arguments: NewSlots,
}

impl Renumbering {
    /// The new id of an operation.
    pub fn op(&self, id: OpId) -> OpId {
        OpId(self.ops.id(id.0))
    }

    /// The new id of a block.
    pub fn block(&self, id: BlockId) -> BlockId {
        BlockId(self.blocks.id(id.0))
    }

    /// The new id of a region.
    pub fn region(&self, id: RegionId) -> RegionId {
        RegionId(self.regions.id(id.0))
    }

    /// The new id of a value.
    pub fn value(&self, mut id: ValueId) -> ValueId {
        self.slots_of(id.target).update(&mut id.target.slot);
        id
    }

    fn slots_of(&self, target: Target) -> &NewSlots {
        match target.index {
            Target::ARGUMENT => &self.arguments,
            Target::BLOCK => &self.blocks,
            _ => &self.ops,
        }
    }
}

/// From old position to new slot, for one kind of node.
#[derive(Default)]
struct NewSlots(SmallVec<[u32; 4]>);

impl NewSlots {
    /// Moves each node to a new slot, and mends the links between siblings.
    #[inline]
    fn claim<T>(loose: &mut Loose<T>, table: &mut Table<T>, pool: &SlotPool) -> Self {
        let Some(last) = loose.iter().map(|(old, _)| position(*old)).max() else {
            return NewSlots::default();
        };
        let mut slots = NewSlots(smallvec![NONE; last + 1]);
        loose.iter().for_each(|(old, _)| slots.0[position(*old)] = table.claim(pool));
        for (slot, node) in loose {
            let node = &mut **node;
            [slot, &mut node.slot, &mut node.previous, &mut node.next]
                .into_iter()
                .for_each(|slot| slots.update(slot));
        }
        slots
    }

    fn update(&self, slot: &mut u32) {
        *slot = self.0.get(position(*slot)).copied().unwrap_or(*slot);
    }

    fn update_ends(&self, ends: &mut Ends) {
        self.update(&mut ends.first);
        self.update(&mut ends.last);
    }

    fn id(&self, mut id: NodeId) -> NodeId {
        self.update(&mut id.slot);
        id
    }
}
