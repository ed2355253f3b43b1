//! Walking with a callback that may erase the operation that it is given.
//!
//! No view lives across a call: the walk keeps slots, and notes what follows an operation before
//! it visits it.

use std::ffi::c_void;

use smallvec::SmallVec;

use super::by_slot::NO_SLOT;
use crate::ffi::*;
use crate::{Module, Region, c_api, plain_arguments};

/// What a walk does after a visit.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MlirWalkResult {
    /// Go on.
    MlirWalkResultAdvance,
    /// Stop.
    MlirWalkResultInterrupt,
    /// Go on, but in pre-order leave out what this operation holds.
    MlirWalkResultSkip,
}

/// When a walk visits an operation.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MlirWalkOrder {
    /// Before what it holds.
    MlirWalkPreOrder,
    /// After what it holds.
    MlirWalkPostOrder,
}

plain_arguments!(MlirWalkOrder);

/// Visits one operation. It may destroy that one in post-order, or in pre-order if it then skips.
pub type MlirOperationWalkCallback =
    Option<unsafe extern "C" fn(MlirOperation, *mut c_void) -> MlirWalkResult>;

/// An operation whose regions are being walked.
#[derive(Clone, Copy)]
struct Level {
    op: u32,
    /// What to go on with afterwards.
    following: u32,
    /// Each is `NO_SLOT` after the last.
    next_region: u32,
    next_block: u32,
}

impl Level {
    fn new(op: u32, following: u32) -> Self {
        Level { op, following, next_region: 0, next_block: NO_SLOT }
    }

    #[inline]
    fn enter_region(&mut self, module: &Module<'_>) -> Outcome {
        let op = module.op_in(self.op).ok_or_else(|| absent("operation"))?;
        self.next_block = op.region(self.next_region as usize).map_or(NO_SLOT, Region::first_slot);
        self.next_region = if self.next_region as usize + 1 < op.num_regions() {
            self.next_region + 1
        } else {
            NO_SLOT
        };
        Ok(())
    }
}

unsafe fn walk(
    root: MlirOperation,
    pre_order: bool,
    visit: impl Fn(MlirOperation) -> MlirWalkResult,
) -> Outcome {
    use MlirWalkResult::{MlirWalkResultAdvance as Advance, MlirWalkResultInterrupt as Interrupt};
    // SAFETY: the C API's contract.
    let (home, has_regions) = (root.home(), unsafe { root.get() }?.has_regions());
    let module = home.module().ok_or_else(|| absent("operation"))?;
    // SAFETY: the module outlives the walk, and no borrow of it lasts across a visit.
    let (module, visit) = (|| unsafe { module.as_ref() }, |slot| visit(home.operation(slot)));
    let verdict = if pre_order || !has_regions { visit(root.slot()) } else { Advance };
    if verdict != Advance || !has_regions {
        return Ok(());
    }
    let (mut outer, mut level, mut slot) =
        (SmallVec::<[Level; 8]>::new(), Level::new(root.slot(), NO_SLOT), NO_SLOT);
    loop {
        while slot != NO_SLOT {
            let op = module().op_in(slot).ok_or_else(|| absent("operation"))?;
            let (has_regions, following) = (op.has_regions(), op.slot_after(slot));
            match if pre_order || !has_regions { visit(slot) } else { Advance } {
                Interrupt => return Ok(()),
                Advance if has_regions => {
                    outer.push(level);
                    (level, slot) = (Level::new(slot, following), NO_SLOT);
                    level.enter_region(module())?;
                }
                _ => slot = following,
            }
        }
        if level.next_block != NO_SLOT {
            let block = module().block_in(level.next_block).ok_or_else(|| absent("block"))?;
            (slot, level.next_block) = (block.first_slot(), block.next_slot());
        } else if level.next_region != NO_SLOT {
            level.enter_region(module())?;
        } else if !pre_order && visit(level.op) == Interrupt {
            return Ok(());
        } else {
            let Some(parent) = outer.pop() else { return Ok(()) };
            (slot, level) = (level.following, parent);
        }
    }
}

c_api!(
    /// Calls `callback` for an operation and all that it holds.
    fn mlirOperationWalk(
        op: MlirOperation,
        callback: MlirOperationWalkCallback,
        userData: *mut c_void,
        walkOrder: MlirWalkOrder,
    ) {
        let callback = required(callback)?;
        walk(op, walkOrder == MlirWalkOrder::MlirWalkPreOrder, |op| callback(op, userData))?
    }
);
