//! Traversals. None of them recurses.

use crate::ir::operation::storage::node::NONE;
use crate::ir::operation::{Block, Op, Region};

/// The operations of a tree, each before those it holds. See [`Op::walk`].
#[derive(Clone)]
pub struct Walk<'a, 'c> {
    root: Op<'a, 'c>,
    state: State<'a, 'c>,
    /// The slot of the operation that was yielded last.
    slot: u32,
}

#[derive(Clone, Copy)]
enum State<'a, 'c> {
    Fresh,
    Enter(Op<'a, 'c>),
    Skip(Op<'a, 'c>),
    Done,
}

impl Walk<'_, '_> {
    /// Leaves out what the operation that was yielded last holds.
    pub fn skip_regions(&mut self) {
        if let State::Enter(op) = self.state {
            self.state = State::Skip(op);
        }
    }
}

impl<'a, 'c> Iterator for Walk<'a, 'c> {
    type Item = Op<'a, 'c>;

    #[inline]
    fn next(&mut self) -> Option<Op<'a, 'c>> {
        if let State::Enter(op) = self.state
            && op.node.extra.is_none()
            && op != self.root
            && let slot = op.node.next_after(self.slot)
            && let Some(next) = self.root.module.op_at(slot)
        {
            (self.state, self.slot) = (State::Enter(next), slot);
            return Some(next);
        }
        let next = self.state.successor(self.root);
        (self.state, self.slot) =
            next.map_or((State::Done, NONE), |op| (State::Enter(op), op.node.slot));
        next
    }
}

impl<'a, 'c> State<'a, 'c> {
    fn successor(self, root: Op<'a, 'c>) -> Option<Op<'a, 'c>> {
        let past = |mut op: Op<'a, 'c>| {
            while op != root {
                match next_child(op) {
                    Some(next) => return Some(next),
                    None => op = op.parent_op()?,
                }
            }
            None
        };
        match self {
            State::Fresh => Some(root),
            State::Enter(op) => first_child(op, 0).or_else(|| past(op)),
            State::Skip(op) => past(op),
            State::Done => None,
        }
    }
}

/// The first operation in the regions of `op`, from region `from` on.
#[inline]
fn first_child<'a, 'c>(op: Op<'a, 'c>, from: usize) -> Option<Op<'a, 'c>> {
    let regions = (from..op.num_regions()).filter_map(|index| op.region(index));
    regions.flat_map(Region::blocks).find_map(Block::first_op)
}

/// The next operation with the same parent operation.
#[inline]
fn next_child<'a, 'c>(op: Op<'a, 'c>) -> Option<Op<'a, 'c>> {
    op.next().or_else(|| {
        let block = op.block()?;
        let later = std::iter::successors(block.next(), |block| block.next());
        later.filter_map(Block::first_op).next().or_else(|| {
            let region = block.region()?;
            first_child(region.parent_op()?, region.index() + 1)
        })
    })
}

impl<'a, 'c> Op<'a, 'c> {
    /// This operation and all that it holds, in the order of the text. To edit along the way,
    /// collect their ids first.
    #[inline]
    pub fn walk(self) -> Walk<'a, 'c> {
        Walk { root: self, state: State::Fresh, slot: NONE }
    }

    /// This operation and all that it holds, each after those it holds.
    pub fn walk_post_order(self) -> impl Iterator<Item = Op<'a, 'c>> + Clone {
        let innermost = |mut op| {
            while let Some(child) = first_child(op, 0) {
                op = child;
            }
            op
        };
        std::iter::successors(Some(innermost(self)), move |&op| match op == self {
            true => None,
            false => next_child(op).map(innermost).or_else(|| op.parent_op()),
        })
    }
}
