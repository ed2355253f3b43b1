//! Folding and dead code elimination.
//!
//! A *sweep* lists the operations so that definitions come before uses. It folds them in that
//! order and erases the dead ones in reverse, so chains of any length take one sweep. Another sweep
//! follows if anything folded, to gather the new constants, and for the cycles of graph regions,
//! which have no such order.

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::fold_budget::FoldBudget;
use crate::ir::blocks_by_dominance;
use crate::ir::{
    Attribute, Block, BlockId, Diagnostic, InsertPoint, Module, Op, OpId, Traits, Type, Value,
    ValueId,
};
use crate::{
    AcceptConstant, Effects, Folded, MaterializeConstant, OperationName, Pass, PassOptions,
    PassRun, Result,
};

/// `canonicalize`: [folds](crate::Fold) operations, gathers constants at the start of their
/// function, and erases dead operations and unreachable blocks. It has no rewrite patterns, so it
/// does less than MLIR's pass of that name.
#[derive(Clone, Copy, Debug)]
pub struct Canonicalize {
    /// The option `max-iterations`: the most sweeps that it makes.
    pub max_iterations: u32,
}

impl Default for Canonicalize {
    fn default() -> Self {
        Canonicalize { max_iterations: 10 }
    }
}

impl Pass for Canonicalize {
    fn name(&self) -> &str {
        "canonicalize"
    }

    fn title(&self) -> &str {
        "Canonicalizer"
    }

    fn description(&self) -> &str {
        "Fold operations and erase dead code"
    }

    fn options(&mut self, options: &mut PassOptions<'_>) {
        options.add("max-iterations", "The most sweeps over the IR", &mut self.max_iterations);
    }

    fn run<'c>(&self, module: &mut Module<'c>, run: &PassRun<'_, 'c>) -> Result<(), Diagnostic> {
        let mut budget = FoldBudget::new(run.allowance());
        for _ in 0..self.max_iterations {
            if !sweep(module, &mut budget)? {
                break;
            }
            budget.close_inputs();
        }
        Ok(())
    }
}

/// Returns whether anything folded.
fn sweep<'c>(module: &mut Module<'c>, budget: &mut FoldBudget<'c>) -> Result<bool, Diagnostic> {
    let ops = list_reachable(module)?;
    let mut folder = Folder {
        module,
        budget,
        constants: HashMap::default(),
        gathered: HashSet::default(),
        made: Vec::new(),
    };
    let mut has_folded = false;
    for &(op, home) in &ops {
        has_folded |= folder.visit(op, home)?;
    }
    let made = folder.made;
    erase_dead(module, ops.iter().rev().map(|&(op, _)| op).chain(made))?;
    Ok(has_folded)
}

/// Erases those of `ops` that are [dead](Op::is_dead). Each comes after its users and all that it
/// holds, so its effects are known without a walk.
fn erase_dead(module: &mut Module<'_>, ops: impl Iterator<Item = OpId>) -> Result<()> {
    let mut hold_effects = HashSet::default();
    for id in ops {
        let Ok(op) = module.op(id) else { continue };
        let own = op.own_effects()?;
        if !own.are_unobservable()
            || own.intersects(Effects::RECURSIVE) && hold_effects.contains(&id)
        {
            hold_effects.extend(op.parent_op().map(Op::id));
        } else if op.is_unused() && op.is_erasable() {
            module.erase(id)?;
        }
    }
    Ok(())
}

/// The operations in the root, definitions first, each with its *home*: the entry block of its
/// isolated region, where its constants belong. Blocks that cannot be reached are erased,
/// unless their number is fixed.
fn list_reachable(module: &mut Module<'_>) -> Result<Vec<(OpId, BlockId)>> {
    let (mut ops, mut unreachable) = (Vec::new(), Vec::new());
    let mut pending = vec![(module.root(), None)];
    while let Some((op, home)) = pending.pop() {
        ops.extend(home.map(|home| (op.id(), home)));
        let first_child = pending.len();
        for region in op.regions() {
            let blocks = blocks_by_dominance(region);
            let home = home
                .filter(|_| !op.might_have_trait(Traits::ISOLATED))
                .or(blocks.first().map(|entry| entry.0));
            for &(block, _) in &blocks {
                let block = module.block(block)?;
                match region.has_dominance() {
                    true => pending.extend(block.ops().map(|child| (child, home))),
                    false => pending
                        .extend(users_first(block).into_iter().rev().map(|child| (child, home))),
                }
            }
            if blocks.len() < region.blocks().count()
                && !op.hooks()?.is_some_and(|hooks| hooks.fixes_block_count(op, region))
            {
                let reached: HashSet<_> = blocks.iter().map(|&(block, _)| block).collect();
                let others = region
                    .blocks()
                    .map(|block| block.id())
                    .filter(|block| !reached.contains(block));
                unreachable.push(others.collect::<Vec<_>>());
            }
        }
        pending[first_child..].reverse();
    }
    unreachable.iter().try_for_each(|blocks| module.erase_blocks(blocks))?;
    Ok(ops)
}

/// The operations of a graph region's block, each after those that use it or hold a use of it, as
/// far as cycles allow. Where the text has definitions first, this is its reverse.
fn users_first<'a, 'c>(block: Block<'a, 'c>) -> Vec<Op<'a, 'c>> {
    let in_block = |user: Op<'a, 'c>| {
        [user].into_iter().chain(user.ancestors()).find(|op| op.block() == Some(block))
    };
    let (mut order, mut seen) = (Vec::new(), HashSet::default());
    // An operation is here twice: to list its users, and then to follow them.
    let mut pending: Vec<_> = block.ops().map(|op| (op, false)).collect();
    while let Some((op, has_listed_users)) = pending.pop() {
        if has_listed_users {
            order.push(op);
        } else if seen.insert(op.id()) {
            pending.push((op, true));
            let users = op.results().flat_map(Value::users).filter_map(in_block);
            pending
                .extend(users.filter(|user| !seen.contains(&user.id())).map(|user| (user, false)));
        }
    }
    order
}

struct Folder<'m, 'c> {
    module: &'m mut Module<'c>,
    budget: &'m mut FoldBudget<'c>,
    /// The one operation for each constant of each home.
    constants: HashMap<(BlockId, OperationName<'c>, Attribute<'c>, Type<'c>), OpId>,
    gathered: HashSet<OpId>,
    /// The constants that this sweep has materialized.
    made: Vec<OpId>,
}

impl<'c> Folder<'_, 'c> {
    /// Returns whether `id` folded.
    fn visit(&mut self, id: OpId, home: BlockId) -> Result<bool, Diagnostic> {
        // It is gone if an operation around it has folded.
        let Ok(op) = self.module.op(id) else { return Ok(false) };
        if !op.is_erasable() || op.num_results() == 0 {
            return Ok(false);
        }
        if let (Some(value), Some(result)) = (op.constant()?, op.result(0)) {
            self.budget.add_input(value);
            self.gather(id, home, value, result.ty())?;
            return Ok(false);
        }
        let mut operands = op
            .operands()
            .map(|operand| operand.constant())
            .collect::<Result<SmallVec<[_; 4]>>>()?;
        if op.has_trait(Traits::COMMUTATIVE) && !operands.is_sorted_by_key(Option::is_some) {
            let mut pairs: SmallVec<[_; 4]> =
                op.operands().map(|operand| operand.id()).zip(operands).collect();
            pairs.sort_by_key(|(_, constant)| constant.is_some());
            let values: SmallVec<[_; 4]>;
            (values, operands) = pairs.into_iter().unzip();
            self.module.set_operands(id, &values)?;
        }
        let op = self.module.op(id)?;
        if !self.budget.spend(op, &operands) {
            return Ok(false);
        }
        let results = op
            .fold(&operands)
            .map_err(|error| op.error(format_args!("failed to fold: {error}")))?;
        if results.is_empty() || !is_replacement(op, &results)? || !suits_users(op, &results)? {
            return Ok(false);
        }
        let mut values = SmallVec::<[ValueId; 2]>::new();
        for (index, folded) in results.into_iter().enumerate() {
            let value = match folded {
                Folded::Value(value) => Some(value),
                Folded::Constant(value) => self.materialize(id, index, value)?,
            };
            let Some(value) = value else { return Ok(false) };
            values.push(value);
        }
        self.module.replace(id, &values)?;
        Ok(true)
    }

    /// Merges a constant with its like, or else moves it among those at the start of `home`.
    fn gather(
        &mut self,
        id: OpId,
        home: BlockId,
        value: Attribute<'c>,
        ty: Type<'c>,
    ) -> Result<()> {
        let op = self.module.op(id)?;
        let first = *self.constants.entry((home, op.name(), value, ty)).or_insert(id);
        if first != id {
            return self.module.replace(id, &[first.result(0)]);
        }
        self.gathered.insert(id);
        let is_in_place = op.block().is_some_and(|block| block.id() == home)
            && op.previous().is_none_or(|previous| self.gathered.contains(&previous.id()));
        if is_in_place { Ok(()) } else { self.module.insert(InsertPoint::Start(home), id) }
    }

    /// Builds, in front of `id`, a constant to replace its result `index`.
    fn materialize(
        &mut self,
        id: OpId,
        index: usize,
        value: Attribute<'c>,
    ) -> Result<Option<ValueId>, Diagnostic> {
        let dialect = self.module.op(id)?.name().dialect()?;
        let ty = self.module.value(id.result(index))?.ty();
        let hook =
            dialect.map_or(Ok(None), |dialect| dialect.interface::<dyn MaterializeConstant>())?;
        let Some(hook) = hook else { return Ok(None) };
        let Some(made) = hook.materialize(&mut self.module.builder_before(id)?, value, ty)? else {
            return Ok(None);
        };
        if !self.module.op(made)?.result_types().eq([ty]) {
            let op = self.module.op(id)?;
            return Err(op.error(format_args!(
                "folded to {value}, for which its dialect built no constant of type {ty}"
            )));
        }
        self.made.push(made);
        Ok(Some(made.result(0)))
    }
}

/// Whether `results` can stand for those of `op`. In a graph region, a fold can lead back to `op`.
fn is_replacement<'c>(op: Op<'_, 'c>, results: &[Folded<'c>]) -> Result<bool, Diagnostic> {
    if results.len() != op.num_results() {
        let (given, wanted) = (results.len(), op.num_results());
        return Err(op.error(format_args!(
            "folded to {given} results, but has {wanted}; correct its fold hook"
        )));
    }
    for (folded, ty) in results.iter().zip(op.result_types()) {
        let &Folded::Value(value) = folded else { continue };
        let value = op.module().value(value)?;
        if value.ty() != ty {
            let found = value.ty();
            return Err(op.error(format_args!(
                "folded to a value of type {found}, not {ty}; correct its fold hook"
            )));
        }
        if value.defining_op() == Some(op) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether the users of `op` [accept](AcceptConstant) the constants among `results`.
fn suits_users<'c>(op: Op<'_, 'c>, results: &[Folded<'c>]) -> Result<bool> {
    for (result, &folded) in op.results().zip(results) {
        let constant = match folded {
            Folded::Constant(constant) => Some(constant),
            Folded::Value(value) => op.module().value(value)?.constant()?,
        };
        let Some(constant) = constant else { continue };
        for used in result.uses() {
            let hook = used.op().interface::<dyn AcceptConstant>()?;
            if hook.is_some_and(|hook| !hook.accepts(used.op(), used.index(), constant)) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
