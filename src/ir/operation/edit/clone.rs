//! Copying IR, within a module or from another.
//!
//! A tree is copied link for link, its lists of uses too, so each node is read once and in order.
//! Only the uses of what lies outside it join their lists one by one.

use std::mem::MaybeUninit;
use std::sync::atomic::Ordering::Relaxed;

use smallvec::{SmallVec, smallvec};

use super::metadata::note_metadata;
use crate::ir::operation::id::NodeId;
use crate::ir::operation::module::invalid_edit;
use crate::ir::operation::storage::links::{Site, Target, UseData, Uses};
use crate::ir::operation::storage::node::{
    ArgumentData, BlockData, Ends, Extra, NONE, Node, OpData, RegionData, Results,
};
use crate::ir::operation::storage::order::Credit;
use crate::ir::operation::storage::subtree::{SlotMap, Subtree, TreeMap};
use crate::ir::operation::{BlockId, Module, Op, OpId, RegionId, SideTable, Value, ValueId};
use crate::ir::{Attribute, Dictionary, Location};
use crate::{OperationName, Result};

/// What stands for what in a copy. Entries that are there beforehand redirect uses of things
/// defined outside the original; cloning adds an entry for everything that it copies.
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    /// From original to copy.
    pub values: SideTable<ValueId, ValueId>,
    /// From original to copy.
    pub blocks: SideTable<BlockId, BlockId>,
    /// From original to copy.
    pub regions: SideTable<RegionId, RegionId>,
    /// From original to copy.
    pub ops: SideTable<OpId, OpId>,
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
        let root = module.copy_op(Some(self.module), self.node.slot, None)?;
        module.take_root_from(root, self);
        Ok(module)
    }
}

impl<'c> Module<'c> {
    /// Makes `copy`, which is one of `original`, the root.
    pub(super) fn take_root_from(&mut self, copy: OpId, original: Op<'_, '_>) {
        self.root = copy.0.slot;
        // An operation that was built after parsing may use the resources of those around it.
        if let Some(metadata) =
            [original].into_iter().chain(original.ancestors()).find_map(Op::shared_metadata)
        {
            note_metadata(self.context);
            self.ops[self.root].extra.get_or_insert_default().metadata = Some(metadata.clone());
        }
    }

    /// Makes a detached copy of `op` and all that it holds. What they use from outside stays the
    /// same.
    #[inline]
    pub fn duplicate(&mut self, op: OpId) -> Result<OpId> {
        self.copy_op(None, self.op(op)?.node.slot, None)
    }

    /// Like [`duplicate`](Self::duplicate), but follows `mapping` and adds to it.
    pub fn clone_op(&mut self, op: OpId, mapping: &mut Mapping) -> Result<OpId> {
        self.copy_op(None, self.op(op)?.node.slot, Some(mapping))
    }

    /// Makes a detached copy of `region` and all that it holds.
    pub fn clone_region(&mut self, region: RegionId, mapping: &mut Mapping) -> Result<RegionId> {
        self.copy_region(region, Some(mapping))
    }

    /// [`clone_region`](Self::clone_region), which is faster without a mapping.
    pub(crate) fn copy_region(
        &mut self,
        region: RegionId,
        mapping: Option<&mut Mapping>,
    ) -> Result<RegionId> {
        let mut tree =
            Subtree { regions: smallvec![self.region(region)?.node.slot], ..Subtree::default() };
        tree.complete(self);
        let copy = self.copy_tree(None, &tree, NONE, mapping)?;
        Ok(RegionId(self.regions[copy.regions[0]].id()))
    }

    /// Makes a detached copy of an operation of another module. Whatever it uses from outside
    /// itself needs an entry in `mapping`.
    ///
    /// That module may be in another context which lives at least as long, such as the one that
    /// this was forked from. [`Op::copy_to`] says what then holds, and works for any two.
    pub fn import(&mut self, op: Op<'_, 'c>, mapping: &mut Mapping) -> Result<OpId> {
        match op.context() == self.context {
            true => self.copy_op(Some(op.module), op.node.slot, Some(mapping)),
            false => self.copy_foreign(op, Some(mapping)),
        }
    }

    /// Copies an operation of `source`, or else of this module.
    #[inline(always)]
    fn copy_op(
        &mut self,
        source: Option<&Module<'c>>,
        slot: u32,
        mapping: Option<&mut Mapping>,
    ) -> Result<OpId> {
        let old = &source.unwrap_or(self).ops[slot];
        if old.extra.is_some() || old.uses.iter().any(|used| used.target.is_result_of(slot)) {
            let copy = self.copy_tree(
                source,
                &Subtree::of_op(source.unwrap_or(self), slot),
                slot,
                mapping,
            )?;
            return Ok(OpId(self.ops[copy.ops[0]].id()));
        }
        old.prefetch_ahead();
        let mut targets = SmallVec::<[Target; 8]>::new();
        for used in old.uses.iter() {
            targets.push(self.stand_in(source, mapping.as_deref(), old, used.target)?);
        }
        let id = NodeId { stamp: self.stamps.next(), slot: self.ops.claim(&self.family.ops) };
        let (room, old) = (self.ops.allocate(), &source.unwrap_or(self).ops[slot]);
        let mut new = bare_copy(old, id, room);
        if let Some(mapping) = mapping {
            mapping.record_op(old, &new);
        }
        targets.iter().for_each(|&target| self.push_use_early(&mut new, target));
        self.ops.put(id.slot, new);
        Ok(OpId(id))
    }

    /// What the copy of `user` uses in place of `target`, which is not copied.
    #[inline]
    fn stand_in(
        &self,
        source: Option<&Module<'_>>,
        mapping: Option<&Mapping>,
        user: &OpData<'c>,
        target: Target,
    ) -> Result<Target> {
        if source.is_none() && mapping.is_none() {
            return Ok(target);
        }
        let module = source.unwrap_or(self);
        let found = if target.index == Target::BLOCK {
            let block = BlockId(module.blocks[target.slot].id());
            self.block(mapping.map_or(block, |mapping| mapping.block(block)))
                .map(|it| Target::block(it.node.slot))
        } else {
            let value = Value { module, target }.id();
            self.value(mapping.map_or(value, |mapping| mapping.value(value))).map(|it| it.target)
        };
        found.map_err(|_| {
            invalid_edit(format!(
                "cannot copy '{}': it uses a value or a block from outside what is copied; map \
                 that to one in the module that receives the copy",
                user.name.as_str()
            ))
        })
    }

    /// Copies `tree`, whose top is the operation `root` or else a region, and gives the new slots.
    fn copy_tree(
        &mut self,
        source: Option<&Module<'c>>,
        tree: &Subtree,
        root: u32,
        mapping: Option<&mut Mapping>,
    ) -> Result<Subtree> {
        self.link_copies(
            (source, tree, root),
            mapping,
            #[inline(always)]
            |own, slot, id| bare_copy(&source.unwrap_or(own).ops[slot], id, Box::new_uninit()),
            |own, slot| ArgumentData { ..*source.unwrap_or(own).arguments[slot] },
        )
    }

    /// [`copy_tree`](Self::copy_tree) from any context. The two closures get this module and the
    /// slot of each original in turn, and make its copy but for the links.
    #[inline]
    pub(super) fn link_copies(
        &mut self,
        (source, tree, root): (Option<&Module<'_>>, &Subtree, u32),
        mapping: Option<&mut Mapping>,
        mut bare_op: impl FnMut(&Self, u32, NodeId) -> Box<Node<OpData<'c>>>,
        mut bare_argument: impl FnMut(&Self, u32) -> ArgumentData<'c>,
    ) -> Result<Subtree> {
        let copy = Subtree {
            ops: tree.ops.iter().map(|_| self.ops.claim(&self.family.ops)).collect(),
            regions: tree
                .regions
                .iter()
                .map(|_| self.regions.claim(&self.family.regions))
                .collect(),
            blocks: tree.blocks.iter().map(|_| self.blocks.claim(&self.family.blocks)).collect(),
            arguments: tree
                .arguments
                .iter()
                .map(|_| self.arguments.claim(&self.family.arguments))
                .collect(),
        };
        let (map, regions) =
            (TreeMap::new(tree, &copy), SlotMap::new(&tree.regions, &copy.regions));
        let mut copier = Copier { map, regions, root, loose: Vec::new() };
        // Blocks come before operations, whose orders are settled if their block says so.
        macro_rules! copy_nodes {
            ($($table:ident: $copy_one:ident($bare:expr)),*) => {$(
                for (&old, &slot) in tree.$table.iter().zip(&copy.$table) {
                    let (id, module) = (NodeId { stamp: self.stamps.next(), slot }, source.unwrap_or(self));
                    let original = &module.$table[old];
                    original.prefetch_ahead();
                    let new = copier.$copy_one(module, original, $bare(&*self, old, id));
                    self.$table.put(slot, new);
                }
            )*};
        }
        let only_id = |_: &Self, _, id| id;
        let mut argument = |own: &Self, slot, id| Node::unlinked(id, bare_argument(own, slot));
        copy_nodes!(regions: region(only_id), blocks: block(only_id), arguments: argument(argument), ops: op(bare_op));

        let stand_ins =
            copier.loose.iter().map(|&(site, target)| match copier.map.target(target) {
                Some(own) => Ok(own),
                None => self.stand_in(source, mapping.as_deref(), &self.ops[site.op], target),
            });
        let stand_ins =
            stand_ins.collect::<Result<Vec<_>>>().inspect_err(|_| self.drop_nodes(&copy))?;
        copier
            .loose
            .iter()
            .zip(stand_ins)
            .for_each(|(&(site, _), target)| self.link_use(site, target));
        if let Some(mapping) = mapping {
            mapping.record((source.unwrap_or(self), tree), (self, &copy));
        }
        Ok(copy)
    }
}

impl Mapping {
    fn record(
        &mut self,
        (from, tree): (&Module<'_>, &Subtree),
        (to, copy): (&Module<'_>, &Subtree),
    ) {
        let regions = from.regions.each(&tree.regions).zip(to.regions.each(&copy.regions));
        self.regions.extend(regions.map(|(old, new)| (RegionId(old.id()), RegionId(new.id()))));
        let blocks = from.blocks.each(&tree.blocks).zip(to.blocks.each(&copy.blocks));
        self.blocks.extend(blocks.map(|(old, new)| (BlockId(old.id()), BlockId(new.id()))));
        self.ops.reserve(tree.ops.len());
        self.values.reserve(tree.ops.len() + tree.arguments.len());
        let arguments =
            from.arguments.each(&tree.arguments).zip(to.arguments.each(&copy.arguments));
        self.values.extend(
            arguments.map(|(old, new)| (ValueId::argument(old.id()), ValueId::argument(new.id()))),
        );
        from.ops
            .each(&tree.ops)
            .zip(to.ops.each(&copy.ops))
            .for_each(|(old, new)| self.record_op(old, new));
    }

    #[inline]
    fn record_op(&mut self, old: &Node<OpData<'_>>, new: &Node<OpData<'_>>) {
        let (results, old, new) = (old.results.len(), OpId(old.id()), OpId(new.id()));
        self.ops.insert(old, new);
        self.values.extend((0..results).map(|index| (old.result(index), new.result(index))));
    }
}

/// Copies the nodes of one tree. A link that leaves the tree maps to nothing, so its top is
/// detached.
struct Copier {
    map: TreeMap,
    regions: SlotMap,
    root: u32,
    /// The new uses that are in no list yet, and what their originals use. Those of the root's
    /// results are among them, since the rest of such a list may be long.
    loose: Vec<(Site, Target)>,
}

impl Copier {
    fn region(&self, _: &Module<'_>, old: &Node<RegionData>, id: NodeId) -> Box<Node<RegionData>> {
        let parent = self.map.ops.get(old.parent);
        let index = if parent == NONE { 0 } else { old.index };
        let mut new = Box::new(Node::unlinked(
            id,
            RegionData { blocks: ends(&self.map.blocks, old.blocks), index },
        ));
        new.parent = parent;
        new
    }

    fn block(
        &self,
        module: &Module<'_>,
        old: &Node<BlockData>,
        id: NodeId,
    ) -> Box<Node<BlockData>> {
        let data = BlockData {
            ops: ends(&self.map.ops, old.ops),
            arguments: old
                .arguments
                .iter()
                .map(|&argument| self.map.arguments.get(argument))
                .collect(),
            first_use: self.site(module, old.first_use, |used| used.next),
            credit: Credit::none(old.credit.is_ordered()),
        };
        let mut new = Box::new(Node::unlinked(id, data));
        relink(&mut new, old, &self.regions, &self.map.blocks);
        new
    }

    fn argument<'c>(
        &self,
        module: &Module<'_>,
        old: &Node<ArgumentData<'_>>,
        new: Node<ArgumentData<'c>>,
    ) -> Box<Node<ArgumentData<'c>>> {
        let mut new = Box::new(new);
        new.parent = self.map.blocks.get(old.parent);
        new.value.first_use = self.site(module, old.value.first_use, |used| used.next);
        new
    }

    #[inline(always)]
    fn op<'c>(
        &mut self,
        module: &Module<'_>,
        old: &Node<OpData<'_>>,
        mut new: Box<Node<OpData<'c>>>,
    ) -> Box<Node<OpData<'c>>> {
        let slot = new.slot;
        relink(&mut new, old, &self.map.blocks, &self.map.ops);
        new.extra = old.extra.as_ref().map(|extra| {
            let regions = extra.regions.iter().map(|&region| self.regions.get(region)).collect();
            Box::new(Extra { regions, metadata: extra.metadata.clone() })
        });
        for (new, result) in
            new.results.iter_mut().zip(old.results.iter()).filter(|_| old.slot != self.root)
        {
            new.first_use = self.site(module, result.first_use, |used| used.next);
        }
        for (index, used) in (0..).zip(old.uses.iter()) {
            new.uses.push(
                match self.map.target(used.target).filter(|_| !used.target.is_result_of(self.root))
                {
                    Some(target) => UseData {
                        target,
                        previous: self.site(module, used.previous, |used| used.previous),
                        next: self.site(module, used.next, |used| used.next),
                    },
                    None => {
                        self.loose.push((Site { op: slot, index }, used.target));
                        UseData::unlinked(used.target)
                    }
                },
            );
        }
        new
    }

    /// The copy of the first use in the tree, going `onward` from `site`.
    #[inline]
    fn site(&self, module: &Module<'_>, mut site: Site, onward: impl Fn(&UseData) -> Site) -> Site {
        loop {
            let op = self.map.ops.get(site.op);
            if op != NONE || site.op == NONE {
                return Site { op, ..site };
            }
            site = onward(&module.ops[site.op].uses[site.index]);
        }
    }
}

#[inline]
fn ends(map: &SlotMap, old: Ends) -> Ends {
    Ends { first: map.get(old.first), last: map.get(old.last) }
}

#[inline]
fn relink<T, U>(new: &mut Node<T>, old: &Node<U>, parents: &SlotMap, siblings: &SlotMap) {
    (new.parent, new.previous, new.next) =
        (parents.get(old.parent), siblings.get(old.previous), siblings.get(old.next));
}

/// A copy that uses and holds nothing yet.
#[inline(always)]
fn bare_copy<'c>(
    old: &OpData<'c>,
    id: NodeId,
    room: Box<MaybeUninit<Node<OpData<'c>>>>,
) -> Box<Node<OpData<'c>>> {
    let results = Results::unused(old.results.iter().map(|result| result.ty));
    let data = old.bare(old.name, old.location, (old.properties, old.attributes), results);
    Box::write(room, Node::unlinked(id, data))
}

impl OpData<'_> {
    /// An operation with these contents, and with the order and the room for uses of this one.
    #[inline(always)]
    pub(super) fn bare<'c>(
        &self,
        name: OperationName<'c>,
        location: Location<'c>,
        (properties, attributes): (Option<Attribute<'c>>, Option<Dictionary<'c>>),
        results: Results<'c>,
    ) -> OpData<'c> {
        let (uses, order) = (Uses::new(self.uses.operand_count), self.order.load(Relaxed).into());
        OpData { name, location, properties, attributes, uses, order, results, extra: None }
    }
}
