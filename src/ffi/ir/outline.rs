//! Stand-ins for the operations around one that a pass written in C runs on.
//!
//! Such a pass may read them, but they are on loan to a pass manager, and their places in the store
//! are empty. An *outline* fills the place of one meanwhile. It has the same handle, name, location
//! and attributes, and an empty block for the pass's operation to name as its parent. The passes
//! that run under one operation share its outline, and the last of them removes it.

use std::sync::atomic::AtomicU64;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use crate::ir::operation::storage::links::Uses;
use crate::ir::operation::storage::node::{
    BlockData, Ends, NONE, Node, OpData, RegionData, Results,
};
use crate::ir::operation::storage::subtree::Subtree;
use crate::ir::operation::transfer::surroundings::Ancestor;
use crate::{Module, OpId};

#[derive(Default)]
struct Outline {
    /// How many passes can see it.
    users: usize,
    nodes: Subtree,
}

fn outlines() -> MutexGuard<'static, HashMap<OpId, Outline>> {
    static OUTLINES: LazyLock<Mutex<HashMap<OpId, Outline>>> = LazyLock::new(Mutex::default);
    OUTLINES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Gives an outline to each of `ancestors` that is not in the store.
pub(super) fn show<'c>(store: &mut Module<'c>, ancestors: &[Ancestor<'c>]) {
    let mut outlines = outlines();
    for (index, ancestor) in ancestors.iter().enumerate() {
        let Ancestor { op, region, block, name, location, properties, attributes } = *ancestor;
        let is_new = store.op(op).is_err();
        if !is_new && !outlines.contains_key(&op) {
            // It is the real one, and so is all around it.
            return;
        }
        let outline = outlines.entry(op).or_default();
        outline.users += 1;
        // A second block or region links only upwards, since other threads may be reading the rest.
        if store.block(block).is_err() {
            let mut node = Node::unlinked(block.0, BlockData::empty());
            node.parent = region.0.slot;
            store.blocks.put(block.0.slot, Box::new(node));
            outline.nodes.blocks.push(block.0.slot);
        }
        if store.region(region).is_err() {
            let blocks = Ends { first: block.0.slot, last: block.0.slot };
            let mut node = Node::unlinked(region.0, RegionData { blocks, index: 0 });
            node.parent = op.0.slot;
            store.regions.put(region.0.slot, Box::new(node));
            outline.nodes.regions.push(region.0.slot);
        }
        if is_new {
            let (uses, order, results) = (Uses::new(0), AtomicU64::new(0), Results::Other(None));
            let data = OpData {
                name,
                location,
                properties,
                attributes,
                uses,
                order,
                results,
                extra: None,
            };
            let mut node = Node::unlinked(op.0, data);
            node.parent = ancestors.get(index + 1).map_or(NONE, |outer| outer.block.0.slot);
            node.extra.get_or_insert_default().regions.push(region.0.slot);
            store.ops.put(op.0.slot, Box::new(node));
            outline.nodes.ops.push(op.0.slot);
        }
    }
}

/// Undoes [`show`], and says whether the pass left the outlines as they were. Whatever it inserted
/// in one is detached.
pub(super) fn hide<'c>(store: &mut Module<'c>, ancestors: &[Ancestor<'c>]) -> bool {
    let (mut outlines, mut is_unchanged) = (outlines(), true);
    for ancestor in ancestors {
        let Some(outline) = outlines.get_mut(&ancestor.op) else { break };
        is_unchanged &= store.op(ancestor.op).is_ok_and(|op| {
            (op.properties(), op.attribute_dictionary())
                == (ancestor.properties, ancestor.attributes)
        });
        if let Ok(block) = store.block(ancestor.block)
            && !block.is_empty()
        {
            is_unchanged = false;
            for inserted in block.ops().map(|op| op.slot()).collect::<Vec<_>>() {
                store.unlink_op(inserted);
            }
        }
        outline.users -= 1;
        if outline.users == 0 {
            // The slots are not freed: the real nodes still have them.
            drop(store.take_nodes(&outline.nodes));
            outlines.remove(&ancestor.op);
        }
    }
    is_unchanged
}
