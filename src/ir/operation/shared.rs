//! The process-wide store that holds all IR which C code owns.
//!
//! MLIR's C API names an operation by one word that never changes, makes regions and blocks
//! without a context, and moves them between owners freely. So those nodes all have one numbering,
//! and a *shared* [`Module`] is only a view of it: a context, a root and some free slots. A thread
//! has a view of its own, so threads that work on different IR touch nothing in common. As in MLIR,
//! it is up to the C code not to change IR that another thread is using.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use super::lend::not_isolated;
use super::module::{Loan, SlotPools};
use super::node::{NONE, Target};
use super::pages::Directory;
use super::table::{SlotPool, Table};
use super::{Block, Module, Op, OpId, Region, Value};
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
        (self.context, self.root) = (context, NONE);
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
    pub(crate) fn unfocus(&mut self) {
        if self.is_shared() {
            self.root = NONE;
        }
    }

    pub(crate) fn return_spare_slots(&mut self) {
        if self.ops.free_slots().max(self.blocks.free_slots()).max(self.regions.free_slots()) > SPARE_SLOTS
            || self.arguments.free_slots() > SPARE_SLOTS
        {
            self.return_free_slots();
        }
    }

    /// [`for_each_isolated`](Self::for_each_isolated) for a view. Nothing moves: each thread gets a
    /// view whose root is its operation, so the handles that C code holds stay good meanwhile.
    pub(super) fn for_each_in_place<R: Send>(
        &self,
        ops: &[OpId],
        work: impl Fn(usize, &mut Module<'c>) -> R + Sync,
    ) -> Result<Vec<R>> {
        let checked = self.context.map_in_order(ops.to_vec(), |op| self.op(op).and_then(check_isolated));
        checked.into_iter().collect::<Result<()>>()?;
        let idle = Mutex::new(Vec::new());
        let idle_views = || idle.lock().unwrap_or_else(PoisonError::into_inner);
        let results = self.context.map_in_order(ops.iter().copied().enumerate().collect(), |(index, op)| {
            // SAFETY: the operations are disjoint and use nothing from outside, as checked, and
            // the caller of the C API promises that its passes change nothing outside them.
            let mut view = idle_views().pop().unwrap_or_else(|| unsafe { Module::shared(self.context) });
            view.focus(op)?;
            view.loan = Some(Loan { parent: view.op(op)?.parent_op().map(Op::name) });
            let result = work(index, &mut view);
            idle_views().extend(view.is_shared().then_some(view));
            Ok(result)
        });
        idle_views().iter_mut().for_each(Module::return_free_slots);
        results.into_iter().collect()
    }
}

fn check_isolated(root: Op<'_, '_>) -> Result<()> {
    let is_inside = |block: Block| block.ancestors().any(|ancestor| ancestor == root);
    let stays_inside = |op: Op| {
        let is_near = |block: Block| Some(block) == op.block() || is_inside(block);
        op.operands().all(|value| value.block().is_some_and(is_near)) && op.successors().all(is_near)
    };
    if root.walk().skip(1).all(stays_inside) { Ok(()) } else { Err(not_isolated(root)) }
}

/// Nodes by slot, which is what a handle of the C API holds.
impl<'c> Module<'c> {
    #[inline]
    pub(crate) fn op_in(&self, slot: u32) -> Option<Op<'_, 'c>> {
        self.op_at(slot)
    }

    #[inline]
    pub(crate) fn block_in(&self, slot: u32) -> Option<Block<'_, 'c>> {
        self.block_at(slot)
    }

    #[inline]
    pub(crate) fn region_in(&self, slot: u32) -> Option<Region<'_, 'c>> {
        self.region_at(slot)
    }

    #[inline]
    pub(crate) fn argument_in(&self, slot: u32) -> Option<Value<'_, 'c>> {
        self.arguments.get(slot).map(|_| Value { module: self, target: Target::argument(slot) })
    }
}

impl<'a, 'c> Op<'a, 'c> {
    #[inline]
    pub(crate) fn slot(self) -> u32 {
        self.node.slot
    }

    /// The slot of the next operation, which is not fetched.
    #[inline]
    pub(crate) fn next_slot(self) -> Option<u32> {
        (self.node.next != NONE).then_some(self.node.next)
    }

    /// The operation and operand that come after operand `index` among the uses of its value.
    pub(crate) fn next_use(self, index: usize) -> Option<(Op<'a, 'c>, usize)> {
        let site = self.node.operands().get(index)?.next;
        Some((self.module.op_at(site.op)?, site.index as usize))
    }
}

impl Block<'_, '_> {
    #[inline]
    pub(crate) fn slot(self) -> u32 {
        self.node.slot
    }
}

impl Region<'_, '_> {
    #[inline]
    pub(crate) fn slot(self) -> u32 {
        self.node.slot
    }
}

impl Value<'_, '_> {
    /// The slot of its operation and its index there, or the slot of the argument that it is.
    #[inline]
    pub(crate) fn slot(self) -> (u32, Option<u32>) {
        (self.target.slot, Some(self.target.index).filter(|&index| index != Target::ARGUMENT))
    }
}
