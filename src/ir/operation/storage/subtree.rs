//! The nodes of a tree as lists of slots, and the uses that cross its boundary.

use smallvec::{SmallVec, smallvec};

use super::links::{Site, Target};
use super::node::NONE;
use super::slots::position;
use crate::ir::operation::{Module, SideTable};

/// A small tree allocates nothing.
pub(crate) type SlotList = SmallVec<[u32; 4]>;

/// The slots of all nodes of a tree, or of several, each kind in the order of the text.
#[derive(Clone, Default)]
pub(crate) struct Subtree {
    pub(crate) ops: SlotList,
    pub(crate) regions: SlotList,
    pub(crate) blocks: SlotList,
    pub(crate) arguments: SlotList,
}

/// What a [`Subtree`] has yet to add. Blocks and operations come with all that follow them.
enum Pending {
    Region(u32),
    Blocks(u32),
    Ops(u32),
}

type Stack = SmallVec<[Pending; 16]>;

impl Subtree {
    pub(crate) fn of_op(module: &Module<'_>, op: u32) -> Self {
        let mut tree = Subtree { ops: smallvec![op], ..Subtree::default() };
        tree.complete(module);
        tree
    }

    /// Adds everything that its nodes hold, behind them.
    pub(crate) fn complete(&mut self, module: &Module<'_>) {
        let mut pending = Stack::new();
        while let Some(region) = self.regions.pop() {
            pending.push(Pending::Region(region));
        }
        self.ops
            .iter()
            .rev()
            .for_each(|&op| put_off(&mut pending, (module.ops[op].regions(), NONE)));
        for &block in self.blocks.iter().rev() {
            pending.push(Pending::Ops(module.blocks[block].ops.first));
            self.arguments.extend_from_slice(&module.blocks[block].arguments);
        }
        while let Some(next) = pending.pop() {
            match next {
                Pending::Region(region) => {
                    self.regions.push(region);
                    pending.push(Pending::Blocks(module.regions[region].blocks.first));
                }
                Pending::Blocks(first) => {
                    for block in module.blocks.list(first) {
                        self.blocks.push(block.slot);
                        block.arguments.iter().for_each(|&argument| self.arguments.push(argument));
                        if let Some(holder) = self.add_up_to_regions(module, block.ops.first) {
                            pending.push(Pending::Blocks(block.next));
                            put_off(&mut pending, holder);
                            break;
                        }
                    }
                }
                Pending::Ops(first) => {
                    self.add_up_to_regions(module, first)
                        .into_iter()
                        .for_each(|holder| put_off(&mut pending, holder));
                }
            }
        }
    }

    /// Adds operations until one has regions, and gives those and the operation behind it.
    #[inline]
    fn add_up_to_regions<'a>(
        &mut self,
        module: &'a Module<'_>,
        first: u32,
    ) -> Option<(&'a [u32], u32)> {
        let holder = module
            .ops
            .list(first)
            .inspect(|op| self.ops.push(op.slot))
            .find(|op| op.has_regions())?;
        Some((holder.regions(), holder.next))
    }
}

#[inline]
fn put_off(pending: &mut Stack, (regions, next): (&[u32], u32)) {
    if next != NONE {
        pending.push(Pending::Ops(next));
    }
    regions.iter().rev().for_each(|&region| pending.push(Pending::Region(region)));
}

/// From some slots of one table to others. Asking it touches no node.
pub(crate) enum SlotMap {
    /// For slots that lie close together, as those of a tree mostly do: an entry for each position.
    Dense {
        first: u32,
        values: Vec<u32>,
    },
    /// Pairs of a slot and what it maps to, filled up with [`NONE`].
    Few([(u32, u32); 4]),
    Sparse(SideTable<u64, u32>),
}

impl SlotMap {
    #[inline]
    pub(crate) fn new(keys: &[u32], values: &[u32]) -> Self {
        match keys.len() {
            ..=4 => SlotMap::Few(std::array::from_fn(|index| {
                keys.get(index).map_or((NONE, NONE), |&key| (key, values[index]))
            })),
            _ => Self::of_many(keys, values),
        }
    }

    fn of_many(keys: &[u32], values: &[u32]) -> Self {
        let positions = keys.iter().map(|&slot| position(slot) as u32);
        let (first, end) = positions
            .clone()
            .fold((u32::MAX, 0), |(low, high), at| (low.min(at), high.max(at + 1)));
        let (span, entries) =
            (end.saturating_sub(first) as usize, positions.zip(values.iter().copied()));
        if span > 16 * keys.len() + 64 {
            return SlotMap::Sparse(
                entries.map(|(position, value)| (position.into(), value)).collect(),
            );
        }
        let mut values = vec![NONE; span];
        entries.for_each(|(position, value)| values[(position - first) as usize] = value);
        SlotMap::Dense { first, values }
    }

    /// What `slot` maps to, or else [`NONE`].
    #[inline]
    pub(crate) fn get(&self, slot: u32) -> u32 {
        #[inline(never)]
        fn search(table: &SideTable<u64, u32>, position: u32) -> Option<&u32> {
            table.get(&position.into())
        }
        let found = match self {
            SlotMap::Dense { first, values } => {
                values.get(position(slot).wrapping_sub(*first as usize))
            }
            SlotMap::Few(pairs) => pairs.iter().find(|pair| pair.0 == slot).map(|pair| &pair.1),
            SlotMap::Sparse(table) => search(table, position(slot) as u32),
        };
        found.copied().unwrap_or(NONE)
    }
}

/// From what can be used in one tree to its counterpart in another, or in the same.
pub(crate) struct TreeMap {
    pub(crate) ops: SlotMap,
    pub(crate) blocks: SlotMap,
    pub(crate) arguments: SlotMap,
}

impl TreeMap {
    #[inline]
    pub(crate) fn new(from: &Subtree, to: &Subtree) -> Self {
        TreeMap {
            ops: SlotMap::new(&from.ops, &to.ops),
            blocks: SlotMap::new(&from.blocks, &to.blocks),
            arguments: SlotMap::new(&from.arguments, &to.arguments),
        }
    }

    /// The counterpart of `target`, unless that lies outside the tree.
    #[inline]
    pub(crate) fn target(&self, Target { slot, index }: Target) -> Option<Target> {
        let slot = match index {
            Target::ARGUMENT => self.arguments.get(slot),
            Target::BLOCK => self.blocks.get(slot),
            _ => self.ops.get(slot),
        };
        (slot != NONE).then_some(Target { slot, index })
    }
}

/// Something in a tree, and an operation outside it that uses it.
pub(crate) struct OutsideUse {
    pub(crate) target: Target,
    pub(crate) user: u32,
}

impl Module<'_> {
    /// Gives `outward` the uses in `tree` of what lies outside it. Fails if anything outside uses
    /// anything in it. The results of `spared` count as outside.
    pub(crate) fn check_boundary(
        &self,
        tree: &Subtree,
        spared: u32,
        mut outward: impl FnMut(Site),
    ) -> Result<(), OutsideUse> {
        let inside = TreeMap::new(tree, tree);
        // A list of uses that leaves the tree does so at its head or behind a use in the tree, so
        // no list has to be followed.
        let stays =
            |target, Site { op: user, .. }| match user == NONE || inside.ops.get(user) != NONE {
                true => Ok(()),
                false => Err(OutsideUse { target, user }),
            };
        for op in self.ops.each(&tree.ops) {
            for (index, result) in (0..).zip(op.results.iter()).filter(|_| op.slot != spared) {
                stays(Target { slot: op.slot, index }, result.first_use)?;
            }
            for (index, used) in (0..).zip(op.uses.iter()) {
                match inside.target(used.target).filter(|target| !target.is_result_of(spared)) {
                    Some(target) => stays(target, used.next)?,
                    None => outward(Site { op: op.slot, index }),
                }
            }
        }
        for argument in self.arguments.each(&tree.arguments) {
            stays(Target::argument(argument.slot), argument.value.first_use)?;
        }
        for block in self.blocks.each(&tree.blocks) {
            stays(Target::block(block.slot), block.first_use)?;
        }
        Ok(())
    }

    /// Drops the nodes of `tree`, to which nothing outside it links.
    pub(crate) fn drop_nodes(&mut self, tree: &Subtree) {
        self.ops.remove_all(&tree.ops);
        self.arguments.remove_all(&tree.arguments);
        self.blocks.remove_all(&tree.blocks);
        self.regions.remove_all(&tree.regions);
    }
}
