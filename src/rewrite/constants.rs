//! Where constants go, and where they may not.

use foldhash::HashMap;

use crate::ir::{
    Attribute, Block, BlockId, InsertPoint, Module, Op, OpId, SideTable, Traits, Type,
};
use crate::{AcceptConstant, OperationName, Result};

/// Gathers constants in their *home*: the entry block of the nearest region that may be isolated.
#[derive(Default)]
pub(super) struct Gatherer<'c> {
    /// The one operation for each constant of each home.
    first: HashMap<(BlockId, OperationName<'c>, Attribute<'c>, Type<'c>), OpId>,
    /// The last of the gathered constants with which each home starts.
    last: SideTable<BlockId, OpId>,
    /// The block of the constant before, with its home.
    recent: Option<(BlockId, BlockId)>,
}

impl<'c> Gatherer<'c> {
    pub(super) fn forget(&mut self) {
        self.first.clear();
        self.last.clear();
        self.recent = None;
    }

    /// Merges a constant with its like, or else moves it among those at the start of its home.
    /// Constants come in the order of the text, and none leaves `scope`.
    pub(super) fn gather(
        &mut self,
        module: &mut Module<'c>,
        scope: OpId,
        id: OpId,
        value: Attribute<'c>,
    ) -> Result<()> {
        let op = module.op(id)?;
        let (Some(block), Some(result)) = (op.block(), op.result(0)) else { return Ok(()) };
        let home = match self.recent {
            Some((recent, home)) if recent == block.id() => home,
            _ => self.recent.insert((block.id(), home_of(block, scope))).1,
        };
        let first = *self.first.entry((home, op.name(), value, result.ty())).or_insert(id);
        if first != id {
            return module.replace(id, &[first.result(0)]);
        }
        if block.id() == home && op.previous().map(Op::id) == self.last.get(&home).copied() {
            self.last.insert(home, id);
            return Ok(());
        }
        self.last.entry(home).or_insert(id);
        module.insert(InsertPoint::Start(home), id)
    }
}

fn home_of(mut block: Block<'_, '_>, scope: OpId) -> BlockId {
    while let Some(outer) = block.parent_op()
        && outer.id() != scope
        && !outer.might_have_trait(Traits::ISOLATED)
        && let Some(around) = outer.block()
    {
        block = around;
    }
    block.region().and_then(|region| region.entry()).unwrap_or(block).id()
}

/// Puts a cast between `id` and each constant operand that it does not [accept](AcceptConstant).
///
/// Replacing a value by one that equals it must keep valid IR valid, even if that IR never runs.
#[inline]
pub(crate) fn shield_refused_constants(module: &mut Module<'_>, id: OpId) -> Result<()> {
    let Some(hook) = module.op(id)?.interface::<dyn AcceptConstant>()? else { return Ok(()) };
    for index in 0..module.op(id)?.num_operands() {
        let op = module.op(id)?;
        if let Some(operand) = op.operand(index)
            && operand.constant()?.is_some_and(|constant| !hook.accepts(op, index, constant))
        {
            let (operand, ty) = (operand.id(), operand.ty());
            let cast =
                module.builder_before(id)?.build(super::conversion::CAST, &[operand], &[ty])?;
            module.set_operand(id, index, cast.result(0))?;
        }
    }
    Ok(())
}
