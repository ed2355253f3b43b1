//! The operations that the greedy driver has yet to visit.
//!
//! An edit can let a pattern match any operation around it. Such a pattern may read all that the
//! operation holds, so those are *deferred* until nothing else is left, and are visited once for
//! many edits.

use smallvec::SmallVec;

use crate::ir::{Op, OpId, SideTable};

/// A stack that holds nothing twice.
#[derive(Default)]
struct Stack {
    ops: Vec<OpId>,
    members: SideTable<OpId, ()>,
}

impl Stack {
    #[inline]
    fn push(&mut self, op: OpId) {
        if self.members.insert(op, ()).is_none() {
            self.ops.push(op);
        }
    }

    #[inline]
    fn pop(&mut self) -> Option<OpId> {
        self.ops.pop().inspect(|op| _ = self.members.remove(op))
    }
}

#[derive(Default)]
pub(super) struct Worklist {
    next: Stack,
    deferred: Stack,
}

impl Worklist {
    /// Starts over, to visit `ops` from last to first.
    pub(super) fn restart(&mut self, ops: impl ExactSizeIterator<Item = OpId>) {
        while self.pop().is_some() {}
        self.next.members.reserve(ops.len());
        ops.for_each(|op| self.next.push(op));
    }

    /// Adds `op` and the operations around it, if it is inside `scope`, and says whether it is.
    #[inline]
    pub(super) fn add(&mut self, op: Op<'_, '_>, scope: OpId) -> bool {
        let mut around = SmallVec::<[OpId; 4]>::new();
        for outer in op.ancestors().map(Op::id) {
            // All that is around a deferred operation is deferred too.
            if outer == scope || self.deferred.members.contains_key(&outer) {
                around.into_iter().rev().for_each(|outer| self.deferred.push(outer));
                self.next.push(op.id());
                return true;
            }
            around.push(outer);
        }
        false
    }

    /// The next to visit. It may have been erased since it was added.
    #[inline]
    pub(super) fn pop(&mut self) -> Option<OpId> {
        self.next.pop().or_else(|| self.deferred.pop())
    }
}
