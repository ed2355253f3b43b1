//! Terminators that a custom form leaves out, and that its parser puts back.

use crate::{BlockId, InsertPoint, Location, Module, Region, RegionId, Result, Traits};

/// Ends the last block of `region` with a bare operation called `name`, unless it has a terminator.
/// An empty region gets a block first.
pub fn ensure_terminator<'c>(
    module: &mut Module<'c>,
    region: RegionId,
    name: &str,
    location: Location<'c>,
) -> Result<()> {
    match unterminated_block(module, region)? {
        Some(block) => {
            module.builder(InsertPoint::End(block), location).build(name, &[], &[]).map(drop)
        }
        None => Ok(()),
    }
}

/// The [last block](ensure_block) of `region`, if it has no terminator.
pub(crate) fn unterminated_block(
    module: &mut Module<'_>,
    region: RegionId,
) -> Result<Option<BlockId>> {
    let block = ensure_block(module, region)?;
    let is_terminated =
        module.block(block)?.last_op().is_some_and(|last| last.has_trait(Traits::TERMINATOR));
    Ok((!is_terminated).then_some(block))
}

/// The last block of `region`. An empty region, which is how `{}` parses, gets one.
pub(crate) fn ensure_block(module: &mut Module<'_>, region: RegionId) -> Result<BlockId> {
    if let Some(block) = module.region(region)?.last_block() {
        return Ok(block.id());
    }
    let block = module.create_block();
    module.append_block(region, block).map(|()| block)
}

/// Whether the entry block of `region` ends with an operation that holds nothing, so that printing
/// may leave it out.
pub fn has_bare_terminator(region: Region<'_, '_>) -> bool {
    region.entry().and_then(|block| block.last_op()).is_some_and(|last| {
        last.num_operands() + last.num_results() == 0
            && last.attributes().next().is_none()
            && last.children().next().is_none()
    })
}
