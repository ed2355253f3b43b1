//! Nodes that are in no module, on their way from one to another.

use crate::ir::Module;
use crate::ir::operation::storage::node::{ArgumentData, BlockData, NONE, OpData, RegionData};
use crate::ir::operation::storage::subtree::Subtree;
use crate::ir::operation::storage::table::Loose;

#[derive(Default)]
pub(crate) struct LooseNodes<'c> {
    pub(super) ops: Loose<OpData<'c>>,
    pub(super) blocks: Loose<BlockData>,
    pub(super) regions: Loose<RegionData>,
    pub(super) arguments: Loose<ArgumentData<'c>>,
}

impl<'c> Module<'c> {
    /// Takes out the nodes of `tree`. Their slots stay reserved for them.
    pub(crate) fn take_nodes(&mut self, tree: &Subtree) -> LooseNodes<'c> {
        LooseNodes {
            ops: self.ops.take_each(&tree.ops),
            blocks: self.blocks.take_each(&tree.blocks),
            regions: self.regions.take_each(&tree.regions),
            arguments: self.arguments.take_each(&tree.arguments),
        }
    }

    /// Adds every node to `nodes`, the root too.
    pub(crate) fn take_all_nodes(&mut self, nodes: &mut LooseNodes<'c>) {
        self.ops.take_all(&mut nodes.ops);
        self.blocks.take_all(&mut nodes.blocks);
        self.regions.take_all(&mut nodes.regions);
        self.arguments.take_all(&mut nodes.arguments);
        (self.root, self.surroundings) = (NONE, None);
    }

    /// Empties `nodes`, whose slots come from the pools of this module, into it.
    pub(crate) fn put_nodes(&mut self, nodes: &mut LooseNodes<'c>) {
        self.ops.put_all(&mut nodes.ops);
        self.blocks.put_all(&mut nodes.blocks);
        self.regions.put_all(&mut nodes.regions);
        self.arguments.put_all(&mut nodes.arguments);
    }

    pub(crate) fn return_free_slots(&mut self) {
        self.ops.give_back(&self.family.ops);
        self.blocks.give_back(&self.family.blocks);
        self.regions.give_back(&self.family.regions);
        self.arguments.give_back(&self.family.arguments);
    }
}
