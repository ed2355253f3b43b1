//! Modules that exchange nodes as they are.
//!
//! A module and its *annexes* are a *family*. They draw their slots from the same pools, so no two
//! of their nodes have one slot, and a node keeps its id when it moves from one to another.

use std::sync::Arc;

use super::loose::LooseNodes;
use crate::ir::operation::module::invalid_edit;
use crate::ir::operation::storage::node::NONE;
use crate::ir::operation::storage::subtree::Subtree;
use crate::ir::{Module, Op, OpId, Renumbering};
use crate::{Error, Result};

impl<'c> Module<'c> {
    /// An empty module in which another thread can build IR for this one. When it is
    /// [absorbed](Self::absorb), its ids stay as they are.
    pub fn annex(&self) -> Module<'c> {
        Module::in_family(self.context, Arc::clone(&self.family))
    }

    /// Takes over all that `other` holds, in time proportional to that. Its root arrives detached.
    pub fn absorb(&mut self, other: &mut Module<'c>) -> Result<Renumbering> {
        self.check_context(other.context, "module")?;
        if other.surroundings.is_some() {
            return Err(invalid_edit("a pass cannot give away the operation that it runs on"));
        }
        if !Arc::ptr_eq(&self.family, &other.family) {
            return Ok(self.absorb_unrelated(other));
        }
        let mut nodes = LooseNodes::default();
        other.take_all_nodes(&mut nodes);
        // The next annex fills the holes of both, or a loop of absorbing and erasing would only grow.
        other.return_free_slots();
        self.return_free_slots();
        self.put_nodes(&mut nodes);
        Ok(Renumbering::default())
    }

    /// The operations that are in no block, other than the root. It looks at every operation.
    pub fn detached_ops(&self) -> impl Iterator<Item = Op<'_, 'c>> {
        let nodes = self.ops.all().filter(|node| node.parent == NONE && node.slot != self.root);
        nodes.map(|node| Op { module: self, node })
    }

    /// Moves a detached operation, with all that it holds, to an [annex](Self::annex). Its ids stay
    /// as they are. Fails if a value or a block ties it to anything else.
    pub fn give_to(&mut self, annex: &mut Module<'c>, op: OpId) -> Result<()> {
        let view = self.op(op)?;
        if !Arc::ptr_eq(&self.family, &annex.family) {
            return Err(invalid_edit(
                "the module is no annex of this one; use `import` to copy the operation",
            ));
        }
        if view.node.parent != NONE || view.node.slot == self.root {
            return Err(invalid_edit(
                "the operation is the root or is in a block; detach it first",
            ));
        }
        let (tree, mut reaches_out) = (Subtree::of_op(self, view.node.slot), false);
        if self.check_boundary(&tree, NONE, |_| reaches_out = true).is_err() || reaches_out {
            return Err(not_isolated(view));
        }
        annex.put_nodes(&mut self.take_nodes(&tree));
        Ok(())
    }
}

pub(super) fn not_isolated(op: Op<'_, '_>) -> Error {
    let name = op.name();
    invalid_edit(format!(
        "'{name}' is not isolated: a value or a block is used across its boundary; verify it first"
    ))
}
