//! Walking with a callback that may erase the operation that it is given.
//!
//! No view lives across a call: the walk keeps handles, and notes what follows an operation before
//! it visits it.

use std::ffi::c_void;

use smallvec::SmallVec;

use crate::ffi::*;
use crate::{c_api, plain_arguments};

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
    op: MlirOperation,
    /// What to go on with afterwards.
    following: MlirOperation,
    next_region: usize,
    next_block: MlirBlock,
}

impl Level {
    /// Moves on to its next block, and gives the first operation there. `None` after the last.
    unsafe fn enter_block(&mut self) -> Outcome<Option<MlirOperation>> {
        // SAFETY: the C API's contract.
        unsafe {
            while self.next_block.ptr.is_null() {
                let Some(region) = self.op.get()?.region(self.next_region) else { return Ok(None) };
                (self.next_region, self.next_block) =
                    (self.next_region + 1, MlirBlock { ptr: self.op.beside(region.first_slot()) });
            }
            let block = self.next_block.get()?;
            self.next_block = MlirBlock { ptr: self.op.beside(block.next_slot()) };
            Ok(Some(MlirOperation { ptr: self.op.beside(block.first_slot()) }))
        }
    }
}

unsafe fn walk(root: MlirOperation, pre_order: bool, visit: impl Fn(MlirOperation) -> MlirWalkResult) -> Outcome {
    use MlirWalkResult::{MlirWalkResultAdvance as Advance, MlirWalkResultInterrupt as Interrupt};
    let (mut open, mut current) = (SmallVec::<[Level; 8]>::new(), root);
    loop {
        while !current.ptr.is_null() {
            // SAFETY: the C API's contract.
            let view = unsafe { current.get() }?;
            let following = if open.is_empty() { MlirOperation::default() } else { current.following(view) };
            let has_regions = view.num_regions() > 0;
            match if pre_order || !has_regions { visit(current) } else { Advance } {
                Interrupt => return Ok(()),
                Advance if has_regions => {
                    open.push(Level { op: current, following, next_region: 0, next_block: MlirBlock::default() });
                    break;
                }
                _ => current = following,
            }
        }
        let Some(level) = open.last_mut() else { return Ok(()) };
        // SAFETY: the C API's contract.
        current = match unsafe { level.enter_block() }? {
            Some(first) => first,
            None if !pre_order && visit(level.op) == Interrupt => return Ok(()),
            None => open.pop().map(|level| level.following).unwrap_or_default(),
        };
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
        let (callback, _) = (required(callback)?, op.get()?);
        walk(op, walkOrder == MlirWalkOrder::MlirWalkPreOrder, |op| callback(op, userData))?
    }
);
