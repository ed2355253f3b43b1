//! Copying IR, within a module or from another.

use std::sync::atomic::AtomicU32;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::node::{NONE, OpData, Results, Target};
use super::walk::Subtree;
use super::{Block, BlockId, Module, Op, OpId, RegionId, Value, ValueId};
use crate::{Error, Result};

/// What stands for what in a copy. Entries that are there beforehand redirect uses of things
/// defined outside the original; cloning adds an entry for everything that it copies.
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    /// From original to copy.
    pub values: HashMap<ValueId, ValueId>,
    /// From original to copy.
    pub blocks: HashMap<BlockId, BlockId>,
    /// From original to copy.
    pub regions: HashMap<RegionId, RegionId>,
    /// From original to copy.
    pub ops: HashMap<OpId, OpId>,
}

impl Mapping {
    /// What stands for `value`: its entry, or else itself.
    pub fn value(&self, value: ValueId) -> ValueId {
        self.values.get(&value).copied().unwrap_or(value)
    }

    /// What stands for `block`: its entry, or else itself.
    pub fn block(&self, block: BlockId) -> BlockId {
        self.blocks.get(&block).copied().unwrap_or(block)
    }
}

impl<'c> Op<'_, 'c> {
    /// A new module whose root is a copy of this operation. Fails if it uses a value or a block
    /// from outside itself.
    pub fn to_module(self) -> Result<Module<'c>> {
        let mut module = Module::without_root(self.context());
        module.root = module.import(self, &mut Mapping::default())?.0.slot;
        module.metadata = self.module.metadata.clone();
        Ok(module)
    }
}

impl<'c> Module<'c> {
    /// Makes a detached copy of `op` and all that it holds.
    pub fn clone_op(&mut self, op: OpId, mapping: &mut Mapping) -> Result<OpId> {
        let tree = Subtree::of_op(self, self.op(op)?.node.slot);
        self.copy(None, &tree, mapping)?;
        Ok(mapping.ops[&op])
    }

    /// Makes a detached copy of `region` and all that it holds.
    pub fn clone_region(&mut self, region: RegionId, mapping: &mut Mapping) -> Result<RegionId> {
        let regions = vec![self.region(region)?.node.slot];
        self.copy(None, &Subtree { regions, ..Subtree::default() }.completed(self), mapping)?;
        Ok(mapping.regions[&region])
    }

    /// Makes a detached copy of an operation of another module. Whatever it uses from outside
    /// itself needs an entry in `mapping`.
    pub fn import(&mut self, op: Op<'_, 'c>, mapping: &mut Mapping) -> Result<OpId> {
        self.check_context(op.context(), "operation")?;
        self.copy(Some(op.module), &Subtree::of_op(op.module, op.node.slot), mapping)?;
        Ok(mapping.ops[&op.id()])
    }

    /// Copies `tree` out of `source`, or else out of this module.
    fn copy(&mut self, source: Option<&Module<'c>>, tree: &Subtree, mapping: &mut Mapping) -> Result<()> {
        self.check_outside_uses(source.unwrap_or(self), tree, mapping)?;
        // From old slot to new. The root's parent has no entry, so its copy stays detached.
        let (mut regions, mut blocks) = (HashMap::default(), HashMap::default());
        for &slot in &tree.regions {
            let new = self.create_region();
            mapping.regions.insert(RegionId(source.unwrap_or(self).regions[slot].key()), new);
            regions.insert(slot, new.0.slot);
        }
        for &slot in &tree.blocks {
            let new = self.create_block();
            let old = &source.unwrap_or(self).blocks[slot];
            mapping.blocks.insert(BlockId(old.key()), new);
            blocks.insert(slot, new.0.slot);
            self.move_block(new.0.slot, regions[&old.parent], NONE);
        }
        for &slot in &tree.arguments {
            let old = &source.unwrap_or(self).arguments[slot];
            let (id, block, index) = (ValueId::argument(old.key()), blocks[&old.parent], old.index);
            let new = self.add_argument_node(old.value.ty, old.location);
            self.attach_argument(block, index as usize, new.target.slot);
            mapping.values.insert(id, new);
        }
        let mut copies = Vec::with_capacity(tree.ops.len());
        mapping.ops.reserve(tree.ops.len());
        for &slot in &tree.ops {
            let old = &source.unwrap_or(self).ops[slot];
            let (id, parent, results) = (OpId(old.key()), old.parent, old.results.len());
            let held: SmallVec<[u32; 4]> = old.regions().iter().map(|old| regions[old]).collect();
            let new = self.add_op_node(bare_copy(old));
            held.into_iter().for_each(|region| self.push_region(new.0.slot, region));
            if let Some(&block) = blocks.get(&parent) {
                self.link_op(new.0.slot, block, NONE);
            }
            mapping.ops.insert(id, new);
            mapping.values.extend((0..results).map(|index| (id.result(index), new.result(index))));
            copies.push(new.0.slot);
        }
        // Uses come last, since they may point forwards.
        for (&slot, new) in tree.ops.iter().zip(copies) {
            for index in 0..source.unwrap_or(self).ops[slot].uses.len() {
                let module = source.unwrap_or(self);
                let target = match module.ops[slot].uses[index].target {
                    Target { slot, index: Target::BLOCK } => {
                        Target::block(mapping.block(BlockId(module.blocks[slot].key())).0.slot)
                    }
                    target => mapping.value(Value { module, target }.id()).target,
                };
                self.push_use(new, target);
            }
        }
        Ok(())
    }

    /// Fails unless all that `tree` uses from outside itself maps to something in this module.
    fn check_outside_uses(&self, source: &Module<'c>, tree: &Subtree, mapping: &Mapping) -> Result<()> {
        let inside: HashSet<u32> = tree.blocks.iter().copied().collect();
        let is_inside = |block: Block| inside.contains(&block.node.slot);
        let root = tree.ops.first().and_then(|&slot| source.op_at(slot));
        for op in tree.ops.iter().filter_map(|&slot| source.op_at(slot)) {
            let value_is_known = |value: Value| {
                value.block().is_some_and(is_inside)
                    || value.defining_op() == root
                    || self.value(mapping.value(value.id())).is_ok()
            };
            let block_is_known = |block: Block| is_inside(block) || self.block(mapping.block(block.id())).is_ok();
            if !op.operands().all(value_is_known) || !op.successors().all(block_is_known) {
                return Err(Error::new(format!(
                    "cannot copy '{}': it uses a value or a block from outside what is copied; map \
                     that to one in the module that receives the copy",
                    op.name().as_str()
                )));
            }
        }
        Ok(())
    }
}

/// A copy that uses and holds nothing yet.
fn bare_copy<'c>(old: &OpData<'c>) -> OpData<'c> {
    OpData {
        uses: SmallVec::with_capacity(old.uses.len()),
        order: AtomicU32::new(0),
        results: Results::unused(old.results.iter().map(|result| result.ty)),
        regions: None,
        ..*old
    }
}
