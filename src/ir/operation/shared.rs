//! The process-wide store that holds all IR which C code owns.
//!
//! MLIR's C API names an operation by one word that never changes, makes regions and blocks
//! without a context, and moves them between owners freely. So those nodes all have one numbering,
//! and a *shared* [`Module`] is only a view of it: a context, a root and some free slots. A thread
//! has a view of its own, so threads that work on different IR touch nothing in common. As in MLIR,
//! it is up to the C code not to change IR that another thread is using.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use super::module::{Loan, SlotPools};
use super::storage::node::NONE;
use super::storage::pages::Directory;
use super::storage::slots::SlotPool;
use super::storage::subtree::Subtree;
use super::storage::table::Table;
use super::transfer::lend::not_isolated;
use super::{Module, Op, OpId};
use crate::ir::verify::PARALLEL_THRESHOLD;
use crate::{Context, Result};

static POOLS: LazyLock<Arc<SlotPools>> = LazyLock::new(|| {
    let pool = || SlotPool::backed_by(Directory::new());
    Arc::new(SlotPools { ops: pool(), blocks: pool(), regions: pool(), arguments: pool() })
});

/// A view that has freed more slots than this gives them back, for other threads to fill.
const SPARE_SLOTS: usize = 1 << 12;

impl<'c> Module<'c> {
    /// A view of the store. Dropping it drops no node, and loses the slots that it has not
    /// [given back](Self::return_free_slots).
    ///
    /// # Safety
    /// While a node is changed through one view, it is used through no other. No node is used once
    /// its context has dropped.
    pub(crate) unsafe fn shared(context: &'c Context) -> Self {
        let pools = Arc::clone(&POOLS);
        // SAFETY: each pool's directory always serves the same table; the caller promises the rest.
        unsafe {
            Module {
                ops: Table::shared(&pools.ops),
                blocks: Table::shared(&pools.blocks),
                regions: Table::shared(&pools.regions),
                arguments: Table::shared(&pools.arguments),
                shared_size: Some(0),
                ..Module::drawing_from(context, pools)
            }
        }
    }

    #[inline]
    pub(crate) fn is_shared(&self) -> bool {
        self.shared_size.is_some()
    }

    /// Readies a view for work on IR of `context`.
    #[inline]
    pub(crate) fn aim(&mut self, context: &'c Context) {
        self.context = context;
    }

    /// Makes `op` the root of a view, and sees whether it holds enough for threads to pay. Any
    /// other module keeps its root.
    pub(crate) fn focus(&mut self, op: OpId) -> Result<()> {
        if self.is_shared() {
            let size = self.op(op)?.walk().take(PARALLEL_THRESHOLD + 1).count();
            (self.root, self.shared_size) = (op.0.slot, Some(size));
        }
        Ok(())
    }

    /// Undoes [`focus`](Self::focus).
    #[inline]
    pub(crate) fn unfocus(&mut self) {
        if self.is_shared() {
            self.root = NONE;
        }
    }

    #[inline]
    pub(crate) fn return_spare_slots(&mut self) {
        let all = [&self.ops.free, &self.blocks.free, &self.regions.free, &self.arguments.free];
        if all.iter().any(|free| free.count() > SPARE_SLOTS) {
            self.return_free_slots();
        }
    }

    /// [`for_each_isolated`](Self::for_each_isolated) for a view. Nothing moves: each thread gets a
    /// view whose root is its operation, so the handles that C code holds stay good meanwhile.
    pub(crate) fn for_each_in_place<R: Send>(
        &self,
        ops: &[OpId],
        work: impl Fn(usize, &mut Module<'c>) -> R + Sync,
    ) -> Result<Vec<R>> {
        let sizes =
            self.context.map_in_order(ops.to_vec(), |op| self.op(op).and_then(size_if_isolated));
        let sizes = sizes.into_iter().collect::<Result<Vec<_>>>()?;
        let idle = Mutex::new(Vec::new());
        let idle_views = || idle.lock().unwrap_or_else(PoisonError::into_inner);
        let results =
            self.context.map_in_order(ops.iter().copied().enumerate().collect(), |(index, op)| {
                // SAFETY: the operations are disjoint and use nothing from outside, as checked, and
                // the caller of the C API promises that its passes change nothing outside them.
                let mut view =
                    idle_views().pop().unwrap_or_else(|| unsafe { Module::shared(self.context) });
                (view.root, view.shared_size) = (op.0.slot, Some(sizes[index]));
                view.loan = Some(Loan { parent: view.op(op)?.parent_op().map(Op::name) });
                let result = work(index, &mut view);
                idle_views().extend(view.is_shared().then_some(view));
                Ok(result)
            });
        idle_views().iter_mut().for_each(Module::return_free_slots);
        results.into_iter().collect()
    }
}

/// How many operations `root` has, if nothing but its own operands and results ties it to the
/// outside.
fn size_if_isolated(root: Op<'_, '_>) -> Result<usize> {
    let (module, slot) = (root.module, root.node.slot);
    let (tree, mut reaches_out) = (Subtree::of_op(module, slot), false);
    let is_used =
        module.check_boundary(&tree, slot, |site| reaches_out |= site.op != slot).is_err();
    if is_used || reaches_out { Err(not_isolated(root)) } else { Ok(tree.ops.len()) }
}
