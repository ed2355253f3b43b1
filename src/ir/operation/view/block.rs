//! Reading blocks and regions.

use std::fmt;

use super::op::compare_by_node;
use crate::Result;
use crate::ir::Type;
use crate::ir::operation::storage::links::Target;
use crate::ir::operation::storage::node::{BlockData, NONE, Node, RegionData};
use crate::ir::operation::{BlockId, Module, Op, RegionId, Traits, Use, Value};

/// A view of a block: arguments, and a list of operations.
#[derive(Clone, Copy)]
pub struct Block<'a, 'c> {
    pub(crate) module: &'a Module<'c>,
    pub(crate) node: &'a Node<BlockData>,
}

/// A view of a region: a list of blocks.
#[derive(Clone, Copy)]
pub struct Region<'a, 'c> {
    pub(crate) module: &'a Module<'c>,
    pub(crate) node: &'a Node<RegionData>,
}

compare_by_node!(Block);
compare_by_node!(Region);

impl fmt::Debug for Block<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.id().fmt(f)
    }
}

impl fmt::Debug for Region<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.id().fmt(f)
    }
}

impl<'a, 'c> Block<'a, 'c> {
    /// Its id, for editing.
    #[inline]
    pub fn id(self) -> BlockId {
        BlockId(self.node.id())
    }

    /// The module that owns it.
    pub fn module(self) -> &'a Module<'c> {
        self.module
    }

    /// How many arguments it has.
    #[inline]
    pub fn num_arguments(self) -> usize {
        self.node.arguments.len()
    }

    /// Argument `index`.
    #[inline]
    pub fn argument(self, index: usize) -> Option<Value<'a, 'c>> {
        let &slot = self.node.arguments.get(index)?;
        Some(Value { module: self.module, target: Target::argument(slot) })
    }

    /// Its arguments.
    #[inline]
    pub fn arguments(
        self,
    ) -> impl ExactSizeIterator<Item = Value<'a, 'c>> + DoubleEndedIterator + Clone {
        self.node
            .arguments
            .iter()
            .map(move |&slot| Value { module: self.module, target: Target::argument(slot) })
    }

    /// The types of its arguments.
    #[inline]
    pub fn argument_types(
        self,
    ) -> impl ExactSizeIterator<Item = Type<'c>> + DoubleEndedIterator + Clone {
        self.arguments().map(Value::ty)
    }

    /// Its operations.
    #[inline]
    pub fn ops(self) -> impl Iterator<Item = Op<'a, 'c>> + Clone {
        self.module.ops.list(self.node.ops.first).map(move |node| Op { module: self.module, node })
    }

    /// Its operations, from the last to the first.
    pub fn ops_reversed(self) -> impl Iterator<Item = Op<'a, 'c>> + Clone {
        std::iter::successors(self.last_op(), |op| op.previous())
    }

    /// Whether it has no operations.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.node.ops.first == NONE
    }

    /// Its first operation.
    #[inline]
    pub fn first_op(self) -> Option<Op<'a, 'c>> {
        self.module.op_at(self.node.ops.first)
    }

    /// Its last operation.
    #[inline]
    pub fn last_op(self) -> Option<Op<'a, 'c>> {
        self.module.op_at(self.node.ops.last)
    }

    /// Its last operation, if that is a terminator or is opaque.
    #[inline]
    pub fn terminator(self) -> Option<Op<'a, 'c>> {
        self.last_op().filter(|op| op.might_have_trait(Traits::TERMINATOR))
    }

    /// The blocks that its last operation may branch to.
    pub fn successors(self) -> impl Iterator<Item = Block<'a, 'c>> + Clone {
        self.last_op().into_iter().flat_map(Op::successors)
    }

    /// The branches to it. [`Use::index`] counts the successors of the branch.
    #[inline]
    pub fn uses(self) -> impl Iterator<Item = Use<'a, 'c>> + Clone {
        self.module.uses_of(Target::block(self.node.slot))
    }

    /// The blocks that branch to it, once for each branch.
    pub fn predecessors(self) -> impl Iterator<Item = Block<'a, 'c>> + Clone {
        self.uses().filter_map(|used| used.op().block())
    }

    /// Whether nothing branches to it.
    #[inline]
    pub fn is_unused(self) -> bool {
        self.node.first_use.op == NONE
    }

    /// Whether it is the first block of a region.
    #[inline]
    pub fn is_entry(self) -> bool {
        self.node.parent != NONE && self.node.previous == NONE
    }

    /// The region that it is in.
    #[inline]
    pub fn region(self) -> Option<Region<'a, 'c>> {
        self.module.region_at(self.node.parent)
    }

    /// The operation that it is in.
    #[inline]
    pub fn parent_op(self) -> Option<Op<'a, 'c>> {
        self.region()?.parent_op()
    }

    /// The operations that hold it, innermost first.
    #[inline]
    pub fn ancestors(self) -> impl Iterator<Item = Op<'a, 'c>> + Clone {
        std::iter::successors(self.parent_op(), |op| op.parent_op())
    }

    /// The block behind it in its region.
    #[inline]
    pub fn next(self) -> Option<Block<'a, 'c>> {
        self.module.block_at(self.node.next)
    }

    /// The block in front of it in its region.
    #[inline]
    pub fn previous(self) -> Option<Block<'a, 'c>> {
        self.module.block_at(self.node.previous)
    }
}

impl<'a, 'c> Region<'a, 'c> {
    /// Its id, for editing.
    #[inline]
    pub fn id(self) -> RegionId {
        RegionId(self.node.id())
    }

    /// The module that owns it.
    pub fn module(self) -> &'a Module<'c> {
        self.module
    }

    /// Its position among the regions of its operation.
    #[inline]
    pub fn index(self) -> usize {
        self.node.index as usize
    }

    /// Its blocks.
    #[inline]
    pub fn blocks(self) -> impl Iterator<Item = Block<'a, 'c>> + Clone {
        self.module
            .blocks
            .list(self.node.blocks.first)
            .map(move |node| Block { module: self.module, node })
    }

    /// The operations directly in its blocks.
    #[inline]
    pub fn ops(self) -> impl Iterator<Item = Op<'a, 'c>> + Clone {
        self.blocks().flat_map(Block::ops)
    }

    /// Its first block.
    #[inline]
    pub fn entry(self) -> Option<Block<'a, 'c>> {
        self.module.block_at(self.node.blocks.first)
    }

    /// Its last block.
    #[inline]
    pub fn last_block(self) -> Option<Block<'a, 'c>> {
        self.module.block_at(self.node.blocks.last)
    }

    /// Whether it has no blocks.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.node.blocks.first == NONE
    }

    /// Whether it has exactly one block.
    #[inline]
    pub fn has_one_block(self) -> bool {
        !self.is_empty() && self.node.blocks.first == self.node.blocks.last
    }

    /// The operation that it belongs to.
    #[inline]
    pub fn parent_op(self) -> Option<Op<'a, 'c>> {
        self.module.op_at(self.node.parent)
    }

    /// The operations that hold it, innermost first.
    #[inline]
    pub fn ancestors(self) -> impl Iterator<Item = Op<'a, 'c>> + Clone {
        std::iter::successors(self.parent_op(), |op| op.parent_op())
    }

    /// Whether a value must be defined before it is used here. That is not so in a graph region,
    /// nor known to be so in the single block of an opaque operation.
    pub fn has_dominance(self) -> bool {
        let is_graph = |op: Op| op.might_have_trait(Traits::GRAPH_REGIONS);
        !(self.has_one_block() && self.parent_op().is_some_and(is_graph))
    }

    /// Whether its operation would still be valid with more blocks here. Nothing says so for an
    /// opaque operation.
    pub(crate) fn takes_more_blocks(self) -> Result<Option<bool>> {
        const ONE_BLOCK: Traits =
            Traits::SINGLE_BLOCK.union(Traits::GRAPH_REGIONS).union(Traits::SYMBOL_TABLE);
        // Only a lone block can do without a terminator.
        let is_ended = self.entry().is_some_and(|entry| entry.terminator().is_some());
        let Some(owner) = self.parent_op().filter(|_| is_ended) else { return Ok(Some(false)) };
        Ok(owner.hooks()?.map(|hooks| {
            !hooks.traits().intersects(ONE_BLOCK) && !hooks.fixes_block_count(owner, self)
        }))
    }
}
