//! The process-wide store that holds all IR which C code owns.
//!
//! MLIR's C API names an operation by one word that never changes, makes regions and blocks
//! without a context, and moves them between owners freely. So those nodes all have one numbering,
//! and a *shared* [`Module`] is only a view of it: a context, a root and some free slots. A thread
//! has a view of its own, so threads that work on different IR touch nothing in common. As in MLIR,
//! it is up to the C code not to change IR that another thread is using.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use super::lend::not_isolated;
use super::module::{Loan, SlotPools, missing};
use super::node::{NONE, Target};
use super::pages::Directory;
use super::table::{SlotPool, Table};
use super::{Block, BlockId, Module, Op, OpHooks, OpId, Region, RegionId, Value};
use crate::ir::verify::PARALLEL_THRESHOLD;
use crate::ir::{Dictionary, Location, Type};
use crate::{Context, OperationName, Result};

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

    /// A result of an operation, or with no index an argument.
    #[inline(always)]
    pub(crate) fn value_in(&self, slot: u32, index: Option<u32>) -> Option<Value<'_, 'c>> {
        let target = Target { slot, index: index.unwrap_or(Target::ARGUMENT) };
        self.type_in(slot, index).map(|_| Value { module: self, target })
    }

    #[inline(always)]
    pub(crate) fn type_in(&self, slot: u32, index: Option<u32>) -> Option<Type<'c>> {
        Some(match index {
            Some(index) => self.ops.get(slot)?.results.get(index as usize)?.ty,
            None => self.arguments.get(slot)?.value.ty,
        })
    }

    /// [`create`](Self::create) for C code, which names values of this module by [slot](Self::value_in).
    /// As in MLIR, it is the verifier that objects to an unknown operation.
    #[inline(always)]
    pub(crate) fn create_from_slots(
        &mut self,
        (name, location, attributes): (OperationName<'c>, Location<'c>, Option<Dictionary<'c>>),
        result_types: &[Type<'c>],
        operands: impl ExactSizeIterator<Item = (u32, Option<u32>)> + Clone,
        successors: &[BlockId],
        regions: &[RegionId],
    ) -> Result<u32> {
        self.check_context(location.context(), "location")?;
        result_types.iter().try_for_each(|ty| self.check_context(ty.context(), "result type"))?;
        let sorted = self.sort_attributes(name.interface::<dyn OpHooks>()?, None, attributes)?;
        for (slot, index) in operands.clone() {
            self.check_context(self.type_in(slot, index).ok_or_else(|| missing("operand"))?.context(), "operand")?;
        }
        successors.iter().try_for_each(|&successor| self.block(successor).map(drop))?;
        if !regions.is_empty() {
            self.check_regions_free(regions)?;
        }
        let targets = operands.map(|(slot, index)| Target { slot, index: index.unwrap_or(Target::ARGUMENT) });
        let op = self.assemble(name, location, sorted, result_types, targets).0.slot;
        successors.iter().for_each(|successor| self.push_use(op, Target::block(successor.0.slot)));
        regions.iter().for_each(|region| self.push_region(op, region.0.slot));
        Ok(op)
    }

    /// The commonest [`insert`](Self::insert), which needs no checks but these: an operation that
    /// has no regions and is in no block goes to the end of one.
    #[inline(always)]
    pub(crate) fn append_leaf(&mut self, block: u32, op: u32) -> Option<()> {
        self.blocks.get(block)?;
        self.ops.get(op).filter(|op| op.parent == NONE && op.regions.is_none())?;
        self.link_op(op, block, NONE);
        Some(())
    }
}

/// A walk in C follows a link by its slot. Fetching the node, as a view does, would be done twice.
#[inline]
fn link(slot: u32) -> Option<u32> {
    (slot != NONE).then_some(slot)
}

impl<'a, 'c> Op<'a, 'c> {
    #[inline]
    pub(crate) fn slot(self) -> u32 {
        self.node.slot
    }

    #[inline]
    pub(crate) fn next_slot(self) -> Option<u32> {
        link(self.node.next)
    }

    #[inline]
    pub(crate) fn region_slot(self, index: usize) -> Option<u32> {
        self.node.regions().get(index).copied()
    }

    /// Neighbours were mostly allocated one after another, so a walk can ask for their memory long
    /// before it could follow the links to them.
    #[inline(always)]
    pub(crate) fn prefetch_ahead(self) {
        #[cfg(target_arch = "x86_64")]
        for line in 0..3 {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: a prefetch reads nothing, whatever its address.
            unsafe {
                _mm_prefetch::<_MM_HINT_T0>(
                    std::ptr::from_ref(self.node).wrapping_add(8).cast::<i8>().wrapping_add(64 * line),
                )
            };
        }
    }

    /// The operation and operand that come after operand `index` among the uses of its value.
    pub(crate) fn next_use(self, index: usize) -> Option<(Op<'a, 'c>, usize)> {
        let site = self.node.operands().get(index)?.next;
        Some((self.module.op_at(site.op)?, site.index as usize))
    }
}

impl Block<'_, '_> {
    #[inline]
    pub(crate) fn next_slot(self) -> Option<u32> {
        link(self.node.next)
    }

    #[inline]
    pub(crate) fn first_slot(self) -> Option<u32> {
        link(self.node.ops.first)
    }

    #[inline]
    pub(crate) fn slot(self) -> u32 {
        self.node.slot
    }
}

impl Region<'_, '_> {
    #[inline]
    pub(crate) fn first_slot(self) -> Option<u32> {
        link(self.node.blocks.first)
    }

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
