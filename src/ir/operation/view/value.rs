//! Reading values and their uses.

use std::fmt;
use std::hash::{Hash, Hasher};

use crate::ir::operation::storage::links::{Site, Target};
use crate::ir::operation::storage::node::NONE;
use crate::ir::operation::{Block, Module, Op, ValueId};
use crate::ir::{Location, Type};

/// A view of a value: the result of an operation, or the argument of a block.
#[derive(Clone, Copy)]
pub struct Value<'a, 'c> {
    pub(crate) module: &'a Module<'c>,
    pub(crate) target: Target,
}

/// What defines a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueOwner<'a, 'c> {
    /// It is the result with this index.
    Op(Op<'a, 'c>, usize),
    /// It is the argument with this index.
    Block(Block<'a, 'c>, usize),
    /// It is a [placeholder](Module::create_placeholder).
    Placeholder,
}

/// One use of a value as an operand, or of a block as a successor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use<'a, 'c> {
    op: Op<'a, 'c>,
    /// Counts operands, then successors.
    position: u32,
}

impl<'a, 'c> Use<'a, 'c> {
    /// The user.
    #[inline]
    pub fn op(self) -> Op<'a, 'c> {
        self.op
    }

    /// Which operand, or which successor, of the user it is.
    #[inline]
    pub fn index(self) -> usize {
        self.position.checked_sub(self.op.node.uses.operand_count).unwrap_or(self.position) as usize
    }

    pub(crate) fn site(self) -> Site {
        Site { op: self.op.node.slot, index: self.position }
    }
}

impl<'c> Module<'c> {
    #[inline]
    pub(crate) fn uses_of(&self, target: Target) -> impl Iterator<Item = Use<'_, 'c>> + Clone {
        let mut next = self.first_use(target);
        std::iter::from_fn(move || {
            let used = Use { op: self.op_at(next.op)?, position: next.index };
            next = used.op.node.uses[next.index].next;
            Some(used)
        })
    }
}

impl<'a, 'c> Value<'a, 'c> {
    /// Its id, for editing.
    #[inline]
    pub fn id(self) -> ValueId {
        let stamp = match self.target {
            Target { slot, index: Target::ARGUMENT } => self.module.arguments[slot].stamp,
            Target { slot, .. } => self.module.ops[slot].stamp,
        };
        ValueId { stamp, target: self.target }
    }

    /// The module that owns it.
    pub fn module(self) -> &'a Module<'c> {
        self.module
    }

    /// A number that no other value of its module has at this moment.
    #[inline]
    pub(in crate::ir) fn number(self) -> u64 {
        u64::from(self.target.index) << 32 | u64::from(self.target.slot)
    }

    /// The value of `module` that has `number`.
    pub(in crate::ir) fn numbered(module: &'a Module<'c>, number: u64) -> Self {
        Value { module, target: Target { slot: number as u32, index: (number >> 32) as u32 } }
    }

    /// The operation that has it as a result, or as an argument of one of its blocks.
    pub(crate) fn nearest_op(self) -> Option<Op<'a, 'c>> {
        self.defining_op().or_else(|| self.block()?.parent_op())
    }

    /// Its type.
    #[inline]
    pub fn ty(self) -> Type<'c> {
        self.module.value_data(self.target).ty
    }

    /// Where it comes from.
    pub fn location(self) -> Location<'c> {
        match self.target {
            Target { slot, index: Target::ARGUMENT } => self.module.arguments[slot].location,
            Target { slot, .. } => self.module.ops[slot].location,
        }
    }

    /// What defines it.
    #[inline]
    pub fn owner(self) -> ValueOwner<'a, 'c> {
        if let Some(op) = self.defining_op() {
            return ValueOwner::Op(op, self.target.index as usize);
        }
        let node = &self.module.arguments[self.target.slot];
        let block = self.module.block_at(node.parent);
        block.map_or(ValueOwner::Placeholder, |block| ValueOwner::Block(block, node.index as usize))
    }

    /// The operation of which it is a result.
    #[inline]
    pub fn defining_op(self) -> Option<Op<'a, 'c>> {
        match self.target.index {
            Target::ARGUMENT => None,
            _ => self.module.op_at(self.target.slot),
        }
    }

    /// The block that it is an argument of, or that its operation is in.
    #[inline]
    pub fn block(self) -> Option<Block<'a, 'c>> {
        self.module.block_at(match self.target {
            Target { slot, index: Target::ARGUMENT } => self.module.arguments[slot].parent,
            Target { slot, .. } => self.module.ops[slot].parent,
        })
    }

    /// Whether it is an argument of the block that `op` is in, or a result from earlier in it.
    #[inline]
    pub(in crate::ir) fn is_defined_above(self, op: Op<'a, 'c>) -> bool {
        match self.defining_op() {
            Some(definition) => definition.is_before(op),
            None => {
                op.node.parent != NONE
                    && self.module.arguments[self.target.slot].parent == op.node.parent
            }
        }
    }

    /// Whether it is a [placeholder](Module::create_placeholder).
    pub fn is_placeholder(self) -> bool {
        self.owner() == ValueOwner::Placeholder
    }

    /// Its uses, newest first.
    #[inline]
    pub fn uses(self) -> impl Iterator<Item = Use<'a, 'c>> + Clone {
        self.module.uses_of(self.target)
    }

    /// The operations that use it, once for each use.
    #[inline]
    pub fn users(self) -> impl Iterator<Item = Op<'a, 'c>> + Clone {
        self.uses().map(Use::op)
    }

    /// Whether nothing uses it.
    #[inline]
    pub fn is_unused(self) -> bool {
        self.module.first_use(self.target).op == NONE
    }
}

impl PartialEq for Value<'_, '_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.target == other.target && std::ptr::eq(self.module, other.module)
    }
}

impl Eq for Value<'_, '_> {}

impl Hash for Value<'_, '_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.number());
    }
}

impl fmt::Debug for Value<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.id().fmt(f)
    }
}
