//! What a lent operation still knows of the operations around it.

use std::sync::Arc;

use crate::OperationName;
use crate::ir::{Attribute, BlockId, Dictionary, Location, Op, OpId, RegionId};

/// Innermost first. Operations that are lent from one block share it.
pub(crate) type Surroundings<'c> = Arc<[Ancestor<'c>]>;

/// An operation around a lent one, as it was when the loan began.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "plugins"), expect(dead_code, reason = "Rust asks only for the name"))]
pub(crate) struct Ancestor<'c> {
    pub(crate) op: OpId,
    /// Its region and block on the way down to the lent operation.
    pub(crate) region: RegionId,
    pub(crate) block: BlockId,
    pub(crate) name: OperationName<'c>,
    pub(crate) location: Location<'c>,
    pub(crate) properties: Option<Attribute<'c>>,
    pub(crate) attributes: Option<Dictionary<'c>>,
}

impl<'c> Op<'_, 'c> {
    pub(crate) fn surroundings(self) -> Surroundings<'c> {
        let (mut all, mut inner) = (Vec::new(), self);
        while let Some(block) = inner.block()
            && let Some(region) = block.region()
            && let Some(op) = region.parent_op()
        {
            all.push(Ancestor {
                op: op.id(),
                region: region.id(),
                block: block.id(),
                name: op.name(),
                location: op.location(),
                properties: op.properties(),
                attributes: op.attribute_dictionary(),
            });
            inner = op;
        }
        // The root may be on loan itself.
        if inner.node.slot == self.module.root {
            all.extend_from_slice(self.module.surroundings.as_deref().unwrap_or_default());
        }
        all.into()
    }
}
