//! The resources that only their own dialect or tool understands.
//!
//! Nothing here can tell which operations need them. So every operation of a file shares all of
//! them, and takes them wherever it is moved or copied.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldhash::HashSet;

use crate::ir::ResourceGroup;
use crate::ir::operation::storage::subtree::Subtree;
use crate::ir::operation::{Module, Op, OpId};
use crate::{Context, Result};

/// Whether any operation of a context has had metadata. Until then, printing need not look for it.
#[derive(Default)]
struct HasMetadata(AtomicBool);

pub(super) fn note_metadata(context: &Context) {
    context.state::<HasMetadata>().0.store(true, Relaxed);
}

impl<'a> Op<'a, '_> {
    /// What the `{-# … #-}` section of its file holds beside the resources of `builtin`. Operations
    /// keep it when they are moved or copied, and a file prints that of all its operations.
    pub fn metadata(self) -> &'a [ResourceGroup] {
        self.shared_metadata().map_or(&[], |groups| groups)
    }

    pub(crate) fn shared_metadata(self) -> Option<&'a Arc<[ResourceGroup]>> {
        self.node.extra.as_ref()?.metadata.as_ref()
    }

    /// The metadata of each file that it, or anything in it, comes from.
    pub(in crate::ir) fn metadata_by_file(self) -> Vec<&'a [ResourceGroup]> {
        if !self.context().state::<HasMetadata>().0.load(Relaxed) {
            return Vec::new();
        }
        let mut seen = HashSet::default();
        self.walk()
            .map(Op::metadata)
            .filter(|groups| !groups.is_empty() && seen.insert(groups.as_ptr()))
            .collect()
    }
}

impl Module<'_> {
    /// The [metadata](Op::metadata) of the root.
    pub fn metadata(&self) -> &[ResourceGroup] {
        self.try_root().map_or(&[], Op::metadata)
    }

    /// Replaces the [metadata](Op::metadata) of `op` and of all that it holds.
    pub fn set_metadata(&mut self, op: OpId, groups: Vec<ResourceGroup>) -> Result<()> {
        let (tree, groups) = (Subtree::of_op(self, self.op(op)?.node.slot), Arc::from(groups));
        note_metadata(self.context);
        for &slot in &tree.ops {
            self.ops[slot].extra.get_or_insert_default().metadata = Some(Arc::clone(&groups));
        }
        Ok(())
    }
}
