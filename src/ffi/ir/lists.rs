//! The lists in an `MlirOperationState`.
//!
//! They are `malloc`'s, as in MLIR, so a binding may fill them itself. Calling `malloc` and `free`
//! would be a fifth of building an operation, so a thread keeps one [spare](Spares) block of each
//! small size.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null_mut;

use super::store::with_spares;
use crate::ffi::{Outcome, items, misuse};

unsafe extern "C" {
    fn realloc(block: *mut c_void, size: usize) -> *mut c_void;
    fn free(block: *mut c_void);
}

/// At each index, null or a block of at least that many words.
#[derive(Default)]
pub(super) struct Spares([Cell<*mut c_void>; 9]);

impl Spares {
    #[inline]
    fn for_items<T>(&self, count: isize) -> Option<&Cell<*mut c_void>> {
        self.0.get((count as usize).checked_mul(size_of::<T>() / size_of::<usize>())?)
    }
}

impl Drop for Spares {
    fn drop(&mut self) {
        // SAFETY: each is null or `malloc`'s.
        self.0.iter().for_each(|block| unsafe { free(block.get()) });
    }
}

/// [`append`] to an empty list, if there is a spare block for it.
#[inline]
pub(super) unsafe fn start<T: Copy>(
    list: &mut *mut T,
    length: &mut isize,
    first: *const T,
    count: isize,
) -> Option<()> {
    (list.is_null() && !first.is_null()).then_some(())?;
    let block = with_spares(|spares| Some(spares.for_items::<T>(count)?.take().cast::<T>()))?;
    (!block.is_null()).then_some(())?;
    for index in 0..count as usize {
        // SAFETY: the C API's contract, and the block is large enough. Volatile, or it becomes a
        // call.
        unsafe { block.add(index).write(first.add(index).read_volatile()) };
    }
    (*list, *length) = (block, count);
    Some(())
}

pub(super) unsafe fn append<T: Copy>(
    list: &mut *mut T,
    length: &mut isize,
    more: *const T,
    count: isize,
) -> Outcome {
    // SAFETY: the C API's contract; the block has room for the old items and the new.
    unsafe {
        let (old, more) = (items(*list, *length)?.len(), items(more, count)?);
        if more.is_empty() {
            return Ok(());
        }
        let block = realloc(list.cast(), (old + more.len()) * size_of::<T>()).cast::<T>();
        if block.is_null() {
            return Err(misuse("out of memory"));
        }
        block.add(old).copy_from_nonoverlapping(more.as_ptr(), more.len());
        (*list, *length) = (block, *length + count);
    }
    Ok(())
}

#[inline]
pub(super) unsafe fn clear<T>(list: &mut *mut T, length: &mut isize) {
    if list.is_null() {
        return;
    }
    let (block, count) = (std::mem::replace(list, null_mut()).cast(), std::mem::take(length));
    let unwanted =
        with_spares(|spares| Some(spares.for_items::<T>(count)?.replace(block))).unwrap_or(block);
    if !unwanted.is_null() {
        // SAFETY: it is `malloc`'s, and nothing points at it now.
        unsafe { free(unwanted) };
    }
}
