//! Sparse conditional constant propagation: the [`solver`] finds the constants, and this module
//! puts them in place.

mod cells;
mod solver;

use foldhash::HashMap;

use self::solver::Solution;
use crate::ir::{
    Attribute, Block, BlockId, Builder, Diagnostic, InsertPoint, Location, Module, Op, OpId,
    Traits, Type, Use, ValueId,
};
use crate::rewrite::FoldBudget;
use crate::{AcceptConstant, MaterializeConstant, OperationName, Pass, PassRun, Result};

/// `sccp`: replaces the values that are the same in every run by constants. It follows them through
/// branches, regions and calls, and ignores the paths that constants rule out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sccp;

impl Pass for Sccp {
    fn name(&self) -> &str {
        "sccp"
    }

    fn title(&self) -> &str {
        "SCCP"
    }

    fn description(&self) -> &str {
        "Propagate constants through branches, regions and calls"
    }

    fn run<'c>(&self, module: &mut Module<'c>, run: &PassRun<'_, 'c>) -> Result<(), Diagnostic> {
        let known = solver::solve(module.root(), FoldBudget::new(run.allowance()))?;
        if known.constants.is_empty() {
            run.mark_unchanged();
            return Ok(());
        }
        let location = Location::unknown(module.context());
        Rewriter { module, known, built: HashMap::default(), location }.run()
    }
}

struct Rewriter<'m, 'c> {
    module: &'m mut Module<'c>,
    known: Solution<'c>,
    built: HashMap<ConstantKey<'c>, OpId>,
    /// A constant stands for values from many places, so it has none.
    location: Location<'c>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ConstantKey<'c> {
    /// The entry block of the isolated region, at whose start the constant is.
    home: BlockId,
    namespace: &'c str,
    value: Attribute<'c>,
    ty: Type<'c>,
}

impl<'c> Rewriter<'_, 'c> {
    /// Each new constant goes in front of the earlier ones, so the order of this walk shows in the
    /// output. It is MLIR's.
    fn run(&mut self) -> Result<(), Diagnostic> {
        let mut pending = Vec::new();
        push_blocks(self.module.root(), None, &mut pending);
        while let Some((block, home)) = pending.pop() {
            let mut next = self.module.block(block)?.first_op().map(Op::id);
            while let Some(id) = next {
                let op = self.module.op(id)?;
                next = op.next().map(Op::id);
                let (count, has_regions) = (op.num_results(), op.num_regions() > 0);
                let mut is_replaced = count > 0;
                for index in 0..count {
                    is_replaced &= self.replace(id.result(index), home)?;
                }
                if is_replaced && self.module.op(id)?.is_dead()? {
                    self.module.erase(id)?;
                } else if has_regions {
                    push_blocks(self.module.op(id)?, Some(home), &mut pending);
                }
            }
            let mut index = 0;
            while let Some(argument) = self.module.block(block)?.argument(index) {
                self.replace(argument.id(), home)?;
                index += 1;
            }
        }
        Ok(())
    }

    /// Returns whether another value has taken the place of `old`.
    fn replace(&mut self, old: ValueId, home: BlockId) -> Result<bool, Diagnostic> {
        let Some(&(value, source)) = self.known.constants.get(&old) else { return Ok(false) };
        let view = self.module.value(old)?;
        let key = ConstantKey { home, namespace: source.namespace(), value, ty: view.ty() };
        let own = view.defining_op().filter(|op| op.has_trait(Traits::CONSTANT_LIKE));
        // What a constant's users have accepted, they accept again.
        let is_accepted = own.is_some() || view.uses().all(|used| accepts(used, value));
        let reusable = own.filter(|op| op.discardable_attributes().is_empty()).map(Op::id);
        let stays = view.defining_op().filter(|op| self.known.partly_folded.contains_key(&op.id()));
        let constant = match (stays, self.built.get(&key), reusable) {
            (Some(_), ..) if view.is_unused() => None,
            // As in MLIR, the constants of an operation that stays go beside it.
            (Some(op), ..) => {
                let (point, location) = (InsertPoint::Before(op.id()), op.location());
                materialize(&mut self.module.builder(point, location), key, source)?
            }
            (None, Some(&built), _) => Some(built),
            (None, None, Some(own)) => {
                self.module.insert(InsertPoint::Start(home), own)?;
                self.module.set_location(own, self.location)?;
                self.built.insert(key, own);
                None
            }
            (None, None, None) => self.build(key, source)?,
        };
        let Some(constant) = constant else { return Ok(false) };
        match is_accepted {
            true => self.module.replace_all_uses(old, constant.result(0))?,
            false => {
                self.module.replace_uses_where(old, constant.result(0), |it| accepts(it, value))?
            }
        }
        Ok(true)
    }

    fn build(
        &mut self,
        key: ConstantKey<'c>,
        source: OperationName<'c>,
    ) -> Result<Option<OpId>, Diagnostic> {
        let mut builder = self.module.builder(InsertPoint::Start(key.home), self.location);
        let Some(made) = materialize(&mut builder, key, source)? else { return Ok(None) };
        // A dialect may build the constants of another, which may have built this one already.
        let namespace = self.module.op(made)?.name().namespace();
        let first = *self.built.entry(ConstantKey { namespace, ..key }).or_insert(made);
        if first != made {
            self.module.erase(made)?;
        }
        self.built.insert(key, first);
        Ok(Some(first))
    }
}

/// Has the dialect of `source` build the constant, if it can.
fn materialize<'c>(
    builder: &mut Builder<'_, 'c>,
    ConstantKey { value, ty, .. }: ConstantKey<'c>,
    source: OperationName<'c>,
) -> Result<Option<OpId>, Diagnostic> {
    let hook =
        source.dialect()?.map_or(Ok(None), |it| it.interface::<dyn MaterializeConstant>())?;
    let Some(made) = hook.map_or(Ok(None), |hook| hook.materialize(builder, value, ty))? else {
        return Ok(None);
    };
    if !builder.op(made)?.result_types().eq([ty]) {
        return Err(Diagnostic::error(format_args!(
            "'{}' folded to {value}, for which its dialect built no constant of type {ty}",
            source.as_str()
        )));
    }
    Ok(Some(made))
}

/// Lists the blocks of `op` with their homes, so that those of the last region are taken first.
fn push_blocks(op: Op<'_, '_>, home: Option<BlockId>, pending: &mut Vec<(BlockId, BlockId)>) {
    let home = home.filter(|_| !op.might_have_trait(Traits::ISOLATED));
    for region in op.regions() {
        let Some(home) = home.or(region.entry().map(Block::id)) else { continue };
        let blocks = std::iter::successors(region.last_block(), |block| block.previous());
        pending.extend(blocks.map(|block| (block.id(), home)));
    }
}

/// Whether the user stays valid if this operand becomes `constant`.
fn accepts<'c>(used: Use<'_, 'c>, constant: Attribute<'c>) -> bool {
    let hook = used.op().interface::<dyn AcceptConstant>();
    hook.is_ok_and(|hook| hook.is_none_or(|hook| hook.accepts(used.op(), used.index(), constant)))
}
