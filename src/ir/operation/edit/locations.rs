//! Changing many locations at once.

use smallvec::{SmallVec, smallvec};

use crate::Result;
use crate::ir::Location;
use crate::ir::operation::{Module, RegionId};

impl<'c> Module<'c> {
    /// Replaces the location of each operation and block argument in `region`, at any depth, by
    /// what `map` makes of it in the same context.
    pub(crate) fn map_locations(
        &mut self,
        region: RegionId,
        mut map: impl FnMut(Location<'c>) -> Result<Location<'c>>,
    ) -> Result<()> {
        let mut regions: SmallVec<[u32; 8]> = smallvec![self.region(region)?.node.slot];
        while let Some(region) = regions.pop() {
            for block in self.blocks.list(self.regions[region].blocks.first) {
                for &argument in &block.arguments {
                    let argument = &mut self.arguments[argument];
                    argument.location = map(argument.location)?;
                }
                let mut slot = block.ops.first;
                while let Some(op) = self.ops.get_mut(slot) {
                    op.location = map(op.location)?;
                    regions.extend_from_slice(op.regions());
                    slot = op.next;
                }
            }
        }
        Ok(())
    }

    /// Gives `location`, of the same context, to all that the module holds. It follows no links, so
    /// the processor fetches many nodes at a time.
    pub(crate) fn set_all_locations(&mut self, location: Location<'c>) {
        self.ops.for_each_mut(|op| op.location = location);
        self.arguments.for_each_mut(|argument| argument.location = location);
    }
}
