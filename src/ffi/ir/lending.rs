//! Passes on IR that C code owns.
//!
//! A pass is safe Rust, and must not be able to reach what another thread is changing. So the store
//! lends it its operation, as any module would, and the pass manager sees only ordinary modules.
//!
//! A pass that is written in C has handles from before the run, and may bring in IR from anywhere.
//! So for as long as its body runs, its operation is moved back into the store.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};

use super::outline;
use crate::ffi::*;
use crate::ir::operation::storage::node::NONE;
use crate::ir::operation::storage::siblings::Place;
use crate::ir::operation::storage::subtree::Subtree;
use crate::ir::operation::transfer::loose::LooseNodes;
use crate::{Block, Diagnostic, Module, Op, OpId, PassManager, Region, Traits, Value};

/// Where in the store each operation belongs that C code is running passes on.
fn places() -> MutexGuard<'static, HashMap<OpId, Place>> {
    static PLACES: LazyLock<Mutex<HashMap<OpId, Place>>> = LazyLock::new(Mutex::default);
    PLACES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Changes the links of `op` alone. Other threads may be running passes on its neighbours, so those
/// are not told.
fn swap_place(store: &mut Module<'_>, op: OpId, place: Place) -> Place {
    store.ops[op.0.slot].swap_place(place)
}

impl MlirOperation {
    /// Runs the pipeline of `manager` on it.
    pub unsafe fn run_passes(self, manager: &PassManager) -> Outcome {
        // SAFETY: the C API's contract.
        let mut module = unsafe { self.edit() }?;
        let view = self.within(&module)?;
        let (op, context) = (view.id(), context_of(view));
        if !module.is_store() {
            return Ok(manager.run_on(&mut module, op)?);
        }
        let surroundings = view.surroundings();
        let place = swap_place(&mut module, op, Place::NOWHERE);
        if place != Place::NOWHERE {
            places().insert(op, place);
        }
        (module.root, module.surroundings) = (op.0.slot, Some(surroundings));
        // A handler may look at the IR, so it hears nothing until that is back.
        let (outcome, emitted) = context.capture_diagnostics(|| {
            let lend = || module.for_each_isolated(&[op], |_, borrower| manager.run(borrower));
            catch_unwind(AssertUnwindSafe(lend))
        });
        (module.root, module.surroundings) = (NONE, None);
        if place != Place::NOWHERE {
            let place = places().remove(&op).unwrap_or(Place::NOWHERE);
            put_back(&mut module, op, place);
        }
        emitted.into_iter().for_each(|diagnostic| context.emit(diagnostic));
        Ok(outcome.unwrap_or_else(|panic| resume_unwind(panic))?.remove(0)?)
    }
}

fn put_back(store: &mut Module<'_>, op: OpId, place: Place) {
    if store.op(op).is_ok() {
        swap_place(store, op, place);
    } else {
        store.ops.close_gap(&mut store.blocks, place);
    }
}

/// Runs `body`, which calls C code. If the root of `module` is on loan from the store, `body` gets a
/// view of the store in which it is the root. Otherwise it gets `module`.
pub(in crate::ffi) fn with_root_in_store(
    module: &mut Module<'_>,
    body: impl FnOnce(&mut Module<'_>) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    let Some(surroundings) = module.surroundings.clone().filter(|_| module.is_annex_of_store())
    else {
        return body(module);
    };
    let root = module.root().id();
    let placeholders = module.root().operands().map(|value| value.target.slot).collect();
    // SAFETY: the nodes that come from `module` are this thread's, and C code promises to change no
    // others that are in use. The context outlives all its IR.
    let mut store = unsafe { Module::view_of_store(module.context()) };
    let mut nodes = LooseNodes::default();
    module.take_all_nodes(&mut nodes);
    store.put_nodes(&mut nodes);

    // Either its real neighbours are in the store, or what is around it is on loan too.
    let real_place = places().remove(&root);
    let outlined = if real_place.is_some() { &[] } else { &*surroundings };
    outline::show(&mut store, outlined);
    let parent = outlined.first().map_or(NONE, |parent| parent.block.0.slot);
    swap_place(&mut store, root, real_place.unwrap_or(Place { parent, ..Place::NOWHERE }));

    store.root = root.0.slot;
    let outcome = catch_unwind(AssertUnwindSafe(|| body(&mut store)));
    let kept_outside = outline::hide(&mut store, outlined);

    let mut is_isolated = true;
    if store.op(root).is_ok() {
        let place = swap_place(&mut store, root, Place::NOWHERE);
        if real_place.is_some() {
            places().insert(root, place);
        }
        let tree = tree_with_detached_users(&store, root, placeholders);
        module.put_nodes(&mut store.take_nodes(&tree));
        (module.root, module.surroundings) = (root.0.slot, Some(surroundings));
        is_isolated = module.is_self_contained(&tree);
    }
    outcome.unwrap_or_else(|panic| resume_unwind(panic))?;
    match (kept_outside, is_isolated) {
        (false, _) => Err(Diagnostic::error(
            "it changed an operation around its own, and that change is lost; run it on that one",
        )),
        (_, false) => Err(Diagnostic::error(
            "it left a value or a block in use across the boundary of its operation; replace that \
             use, or move the definition",
        )),
        _ => Ok(()),
    }
}

/// The nodes of `root`, and those of any operation that C code has taken out of it, or copied, and
/// not destroyed. Such an operation is still in the lists of uses, so it cannot stay behind.
fn tree_with_detached_users(store: &Module<'_>, root: OpId, placeholders: Vec<u32>) -> Subtree {
    let mut tree = Subtree::of_op(store, root.0.slot);
    tree.arguments.extend(placeholders);
    if store.check_boundary(&tree, NONE, drop).is_ok() {
        return tree;
    }
    let mut seen = HashSet::from_iter([root.0.slot]);
    let mut pending = Vec::from_iter(store.op(root));
    while let Some(top) = pending.pop() {
        for op in top.walk() {
            let arguments = op.regions().flat_map(Region::blocks).flat_map(Block::arguments);
            for user in op.results().chain(arguments).flat_map(Value::users) {
                let outermost: Op = user.ancestors().last().unwrap_or(user);
                // A user in another module is a mistake, and that module is not ours to move.
                let is_detached =
                    outermost.block().is_none() && !outermost.has_trait(Traits::ISOLATED);
                if is_detached && seen.insert(outermost.slot()) {
                    let more = Subtree::of_op(store, outermost.slot());
                    tree.ops.extend(more.ops);
                    tree.regions.extend(more.regions);
                    tree.blocks.extend(more.blocks);
                    tree.arguments.extend(more.arguments);
                    pending.push(outermost);
                }
            }
        }
    }
    tree
}
