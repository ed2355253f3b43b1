//! Erasing an operation that was taken out of its block, once Python can no longer reach it.
//!
//! Any number of handles may lead into such an *orphan*, and they were made before anyone knew that
//! it would be one. So every handle is counted, in a table that is indexed by the stamp of its id.
//! An orphan waits on the cell of one thing in it that is counted, and is looked at again when that
//! cell falls to zero. Stamps that share a cell can only make it wait longer.

use std::collections::hash_map::Entry;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Weak};

use dialect_registry::{self as lib, OpId};
use foldhash::HashMap;
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::{Id, Ir, Store, locate};

/// Only the part in use is backed by memory.
static HANDLES: [AtomicU32; 1 << 20] = [const { AtomicU32::new(0) }; 1 << 20];

/// Set in a cell that orphans wait on.
const WATCHED: u32 = 1 << 31;

/// Stands for a cell: its orphans wait because their store was busy.
const BUSY: usize = usize::MAX;

type Orphans = SmallVec<[(Weak<Store>, OpId); 1]>;

static WAITING: LazyLock<Mutex<HashMap<usize, Orphans>>> = LazyLock::new(Mutex::default);

#[inline]
fn cell_of(id: impl Id) -> usize {
    // Neighbours stay neighbours. Each module starts at a round stamp, and the shift spreads those.
    let stamp = id.stamp() as usize;
    stamp.wrapping_add((stamp >> 12).wrapping_mul(16)) % HANDLES.len()
}

/// Adds to a cell, and returns its new value. Handles come and go only on attached threads, so with
/// a GIL this needs no atomic operation, which would be a tenth of the cost of a handle.
#[inline]
fn add(cell: &AtomicU32, change: i32) -> u32 {
    if cfg!(Py_GIL_DISABLED) {
        return cell.fetch_add(change as u32, Relaxed).wrapping_add_signed(change);
    }
    let new = cell.load(Relaxed).wrapping_add_signed(change);
    cell.store(new, Relaxed);
    new
}

#[inline]
pub(in crate::ir) fn count_handle(id: impl Id) {
    add(&HANDLES[cell_of(id)], 1);
}

#[inline]
pub(in crate::ir) fn uncount_handle(id: impl Id) {
    let cell = cell_of(id);
    if add(&HANDLES[cell], -1) == WATCHED {
        wake(cell);
    }
}

/// Has `op`, which has just been detached and which the caller has a handle on, erased in due
/// course.
pub(in crate::ir) fn watch(store: &Arc<Store>, op: OpId) {
    let mut waiting = WAITING.lock();
    let cell = cell_of(op);
    HANDLES[cell].fetch_or(WATCHED, Relaxed);
    enlist(&mut waiting, cell, store.root(), op);
    if waiting.contains_key(&BUSY) {
        drop(waiting);
        wake(BUSY);
    }
}

/// Notes that `op` is in a block again. This only keeps the list short.
#[inline]
pub(super) fn unwatch(op: OpId) {
    let cell = cell_of(op);
    if HANDLES[cell].load(Relaxed) & WATCHED != 0
        && let Entry::Occupied(orphans) = WAITING.lock().entry(cell)
        && matches!(orphans.get()[..], [(_, only)] if only.stamp() == op.stamp())
    {
        orphans.remove();
        HANDLES[cell].fetch_and(!WATCHED, Relaxed);
    }
}

/// Leaves `op` for the next time that an operation is detached, because its store is busy.
pub(super) fn postpone(store: &Arc<Store>, op: OpId) {
    enlist(&mut WAITING.lock(), BUSY, store, op);
}

fn enlist(waiting: &mut HashMap<usize, Orphans>, cell: usize, store: &Arc<Store>, op: OpId) {
    let orphans = waiting.entry(cell).or_default();
    // One operation may be detached and inserted again any number of times.
    if orphans.last().is_none_or(|(_, last)| last.stamp() != op.stamp()) {
        orphans.push((Arc::downgrade(store), op));
    }
}

#[cold]
fn wake(cell: usize) {
    let mut waiting = WAITING.lock();
    HANDLES.get(cell).map(|count| count.fetch_and(!WATCHED, Relaxed));
    let orphans = waiting.remove(&cell).unwrap_or_default();
    drop(waiting);
    for (store, op) in orphans.iter().filter_map(|(store, op)| Some((store.upgrade()?, *op))) {
        let collect = |ir: &mut Ir| {
            if let Some(op) = locate(op, &store, ir).filter(|&op| is_abandoned(&store, op)) {
                drop(erase(&store, ir, op.id()));
            }
        };
        if !store.write_if_idle(collect) {
            postpone(&store, op);
        }
    }
}

/// Whether `op` is detached and no handle leads into it. If one does, it waits for that.
pub(super) fn is_abandoned(store: &Arc<Store>, op: lib::Op<'_, 'static>) -> bool {
    let waits_on = |cell: usize| {
        if HANDLES[cell].load(Relaxed) & !WATCHED == 0 {
            return false;
        }
        let mut waiting = WAITING.lock();
        let is_counted = HANDLES[cell].fetch_or(WATCHED, Relaxed) & !WATCHED != 0;
        is_counted.then(|| enlist(&mut waiting, cell, store.root(), op.id())).is_some()
    };
    let in_block = |block: lib::Block<'_, '_>| {
        waits_on(cell_of(block.id()))
            || block.arguments().any(|argument| waits_on(cell_of(argument.id())))
    };
    let in_region = |region: lib::Region<'_, '_>| {
        waits_on(cell_of(region.id())) || region.blocks().any(in_block)
    };
    op.block().is_none()
        && !op.walk().any(|inner| waits_on(cell_of(inner.id())) || inner.regions().any(in_region))
}

/// Erases `op` unless something uses it, and then the orphans that only it used.
pub(in crate::ir) fn erase(store: &Arc<Store>, ir: &mut Ir, op: OpId) -> lib::Result<()> {
    let mut sources = detached_sources(ir.op(op)?);
    ir.erase(op)?;
    while let Some(source) = sources.pop() {
        if let Some(more) =
            ir.op(source).ok().filter(|&op| is_abandoned(store, op)).map(detached_sources)
            && ir.erase(source).is_ok()
        {
            sources.extend(more);
        }
    }
    Ok(())
}

/// The detached operations whose results `op`, or anything in it, uses.
fn detached_sources(op: lib::Op<'_, '_>) -> Vec<OpId> {
    let mut sources = Vec::new();
    for user in op.walk() {
        let all = user.operands().filter_map(lib::Value::defining_op);
        sources.extend(all.filter(|source| source.block().is_none()).map(lib::Op::id));
    }
    sources
}
