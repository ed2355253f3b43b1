//! Walking with a callback that may erase the operation that it is given.
//!
//! No view lives across a call: the walk keeps slots, and notes what follows an operation before
//! it visits it.

use std::ffi::c_void;
use std::ops::Range;

use smallvec::SmallVec;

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
pub type MlirOperationWalkCallback = Option<unsafe extern "C" fn(MlirOperation, *mut c_void) -> MlirWalkResult>;

/// An operation whose regions are being walked.
struct Level {
    op: u32,
    /// What to go on with afterwards.
    following: Option<u32>,
    /// The regions that are yet to come.
    regions: Range<usize>,
    next_block: Option<u32>,
}

impl Level {
    /// Moves on to its next block, and gives the first operation there. `None` after the last.
    #[inline(always)]
    fn enter_block(&mut self, module: &Module<'_>) -> Outcome<Option<Option<u32>>> {
        loop {
            if let Some(block) = self.next_block {
                let block = module.block_in(block).ok_or_else(|| absent("block"))?;
                self.next_block = block.next_slot();
                return Ok(Some(block.first_slot()));
            }
            let Some(index) = self.regions.next() else { return Ok(None) };
            let op = module.op_in(self.op).ok_or_else(|| absent("operation"))?;
            self.regions.end = op.num_regions();
            self.next_block = op.region(index).and_then(Region::first_slot);
        }
    }
}

unsafe fn walk(root: MlirOperation, pre_order: bool, visit: impl Fn(MlirOperation) -> MlirWalkResult) -> Outcome {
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
    let entering = |op, following| Level { op, following, regions: 0..1, next_block: None };
    let (mut outer, mut level) = (SmallVec::<[Level; 8]>::new(), entering(root.slot(), None));
    loop {
        let mut current = match level.enter_block(module())? {
            Some(first) => first,
            None if !pre_order && visit(level.op) == Interrupt => return Ok(()),
            None => match outer.pop() {
                Some(parent) => std::mem::replace(&mut level, parent).following,
                None => return Ok(()),
            },
        };
        while let Some(slot) = current {
            let op = module().op_in(slot).ok_or_else(|| absent("operation"))?;
            let has_regions = op.has_regions();
            current = op.slot_after(slot);
            match if pre_order || !has_regions { visit(slot) } else { Advance } {
                Interrupt => return Ok(()),
                Advance if has_regions => outer.push(std::mem::replace(&mut level, entering(slot, current.take()))),
                _ => {}
            }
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
