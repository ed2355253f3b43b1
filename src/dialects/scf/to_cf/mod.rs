//! Lowering structured control flow to branches.
//!
//! Each operation splits its block in two, and its regions become blocks between the halves.
//! Splitting costs as much as it moves, so the operations of a block are lowered from the last to
//! the first, and each before those that it holds. Then nothing moves twice.

mod branches;
mod loops;
mod wrapping;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::dialects::arith::XOrIOp;
use crate::dialects::cf::{BranchOp, Cf};
use crate::dialects::scf::{
    ExecuteRegionOp, ForOp, ForallOp, IfOp, IndexSwitchOp, ParallelOp, ReduceOp, WhileOp,
};
use crate::ir::blocks_by_dominance;
use crate::ir::{
    Block, BlockId, Builder, Diagnostic, InsertPoint, Location, Module, Op, OpId, OpView, Region,
    Value, ValueId,
};
use crate::{DialectRegistry, Error, Pass, PassRun, Result};

/// `convert-scf-to-cf`: replaces the loops and conditionals of `scf` by blocks and branches. It
/// registers `cf`, which loads only if there is something to lower.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ConvertScfToCf {}

/// Each dimension of an `scf.parallel` carries each reduction, so one of the two must be at most
/// this.
const MAX_PARALLEL_BREADTH: usize = 32;

impl Pass for ConvertScfToCf {
    fn name(&self) -> &str {
        "convert-scf-to-cf"
    }

    fn title(&self) -> &str {
        "SCFToControlFlowPass"
    }

    fn description(&self) -> &str {
        "Lower structured control flow to blocks and branches"
    }

    fn declare_lazily(&self, needs: &DialectRegistry) -> Result<()> {
        needs.insert::<Cf>()
    }

    fn run<'c>(&self, module: &mut Module<'c>, _: &PassRun<'_, 'c>) -> Result<(), Diagnostic> {
        // Whatever can fail on valid IR does so before the first edit.
        let plan = plan(module.root())?;
        if !plan.is_empty() {
            module.context().load::<Cf>()?;
        }
        // In the order of the text, so that the users of a chain of loops move only once.
        for &(op, _) in plan.iter().rev().filter(|(_, kind)| matches!(kind, Kind::While)) {
            loops::forward_while_results(module, op)?;
        }
        for (op, kind) in plan {
            let location = module.op(op)?.location();
            let lowered = Site::new(module, op).and_then(|site| match kind {
                Kind::For => site.for_loop(),
                Kind::Parallel => site.parallel(),
                Kind::Forall => site.forall(),
                Kind::While => site.while_loop(),
                Kind::If { negations } => site.conditional(negations),
                Kind::Switch => site.switch(),
                Kind::Execute => site.execute_region(),
            });
            lowered.map_err(|error| Diagnostic::from(error).at(location.position()))?;
        }
        Ok(())
    }
}

type Values = SmallVec<[ValueId; 4]>;

#[derive(Clone, Copy)]
enum Kind {
    For,
    Parallel,
    Forall,
    While,
    If { negations: Option<Negations> },
    Switch,
    Execute,
}

/// A condition that is another one, negated one or more times.
#[derive(Clone, Copy)]
struct Negations {
    /// The innermost negation. Its operand may yet be replaced, so it is read last.
    innermost: OpId,
    is_odd: bool,
}

/// What to lower, in order. As in MLIR, unreachable blocks are left alone.
fn plan(root: Op<'_, '_>) -> Result<Vec<(OpId, Kind)>, Diagnostic> {
    let (mut plan, mut pending, mut negated) = (Vec::new(), vec![(root, None)], HashMap::default());
    let mut checked = HashSet::default();
    while let Some((parent, outer)) = pending.pop() {
        let blocks = |region| {
            blocks_by_dominance(region).into_iter().rev().map(move |(block, _)| (region, block))
        };
        for (region, block) in parent.regions().flat_map(blocks) {
            // The region that gets the new blocks, and its owner. Those of a lowered operation
            // dissolve.
            let home @ (owner, region) = outer.unwrap_or((parent, region));
            for op in root.module().block(block)?.ops_reversed().filter(|op| op.num_regions() > 0) {
                let kind = match op.name().as_str() {
                    ForOp::NAME => Kind::For,
                    ParallelOp::NAME
                        if op.num_results().min(ParallelOp::wrap(op).steps().len())
                            > MAX_PARALLEL_BREADTH =>
                    {
                        return Err(op.error(format_args!(
                            "cannot be lowered with more than {MAX_PARALLEL_BREADTH} of both \
                             dimensions and reductions; merge dimensions, or split the reductions \
                             among several loops"
                        )));
                    }
                    ParallelOp::NAME => Kind::Parallel,
                    ForallOp::NAME
                        if op.num_results() > 0
                            || terminator(ForallOp::wrap(op).region())?
                                .children()
                                .next()
                                .is_some() =>
                    {
                        return Err(op.plain_error(
                            "failed to legalize operation 'scf.forall': it has shared outputs; \
                             bufferize it first",
                        ));
                    }
                    ForallOp::NAME => Kind::Forall,
                    WhileOp::NAME => Kind::While,
                    IfOp::NAME if IfOp::wrap(op).else_region().is_empty() => {
                        Kind::If { negations: None }
                    }
                    IfOp::NAME => {
                        Kind::If { negations: negations(IfOp::wrap(op).condition(), &mut negated)? }
                    }
                    IndexSwitchOp::NAME => Kind::Switch,
                    ExecuteRegionOp::NAME => Kind::Execute,
                    name => {
                        pending.push((op, outer.filter(|_| name == ReduceOp::NAME)));
                        continue;
                    }
                };
                if adds_blocks(op, kind)
                    && checked.insert(region.id())
                    && !takes_more_blocks(region)?
                {
                    return Err(op.error(format_args!(
                        "cannot be lowered to branches inside '{}', whose region cannot take more \
                         blocks; lower that operation first, or move this one into a function",
                        owner.name().as_str()
                    )));
                }
                pending.push((op, Some(home)));
                plan.push((op.id(), kind));
            }
        }
    }
    Ok(plan)
}

/// A `forall` without dimensions is only inlined.
fn adds_blocks(op: Op<'_, '_>, kind: Kind) -> bool {
    let body = op.region(0).and_then(Region::entry);
    !matches!(kind, Kind::Forall) || body.is_some_and(|body| body.num_arguments() > 0)
}

/// An opaque operation takes them, unless it uses its one block as a graph.
fn takes_more_blocks(region: Region<'_, '_>) -> Result<bool> {
    let is_a_graph = || region.has_one_block() && region.entry().is_some_and(is_graph);
    Ok(region.takes_more_blocks()?.unwrap_or_else(|| !is_a_graph()))
}

/// Whether a result is used before it is defined, which the lone block of an opaque operation may
/// do.
fn is_graph(block: Block<'_, '_>) -> bool {
    let mut later: HashSet<_> = block.ops().map(Op::id).collect();
    block.ops().any(|op| {
        let mut sources = op.walk().flat_map(Op::operands).filter_map(Value::defining_op);
        let is_early = sources.any(|source| later.contains(&source.id()));
        later.remove(&op.id());
        is_early
    })
}

/// Looks through each `arith.xori %x, %true`. `known` keeps the answer for every link of a chain.
fn negations(
    mut value: Value<'_, '_>,
    known: &mut HashMap<OpId, Option<Negations>>,
) -> Result<Option<Negations>> {
    let (mut chain, mut found) = (SmallVec::<[OpId; 2]>::new(), None);
    while let Some(xor) = value.defining_op().and_then(Op::cast::<XOrIOp>)
        && xor.rhs().constant()?.and_then(|constant| constant.as_bool()) == Some(true)
    {
        // In a graph region the chain may be a cycle, which ends here too.
        if let Some(&answer) = known.get(&xor.op().id()) {
            found = answer;
            break;
        }
        known.insert(xor.op().id(), None);
        chain.push(xor.op().id());
        value = xor.lhs();
    }
    for link in chain.into_iter().rev() {
        found = Some(match found {
            Some(inner) => Negations { is_odd: !inner.is_odd, ..inner },
            None => Negations { innermost: link, is_odd: true },
        });
        known.insert(link, found);
    }
    Ok(found)
}

/// An operation that is being lowered.
struct Site<'m, 'c> {
    module: &'m mut Module<'c>,
    op: OpId,
    location: Location<'c>,
}

/// The halves of a block that has been split.
#[derive(Clone, Copy)]
struct Halves {
    /// What came before the operation. It has no terminator yet.
    start: BlockId,
    /// What follows it.
    rest: BlockId,
}

impl<'m, 'c> Site<'m, 'c> {
    fn new(module: &'m mut Module<'c>, op: OpId) -> Result<Self> {
        let location = module.op(op)?.location();
        Ok(Site { module, op, location })
    }

    fn op(&self) -> Result<Op<'_, 'c>> {
        self.module.op(self.op)
    }

    fn split(&mut self) -> Result<Halves> {
        let start = self.op()?.block().ok_or_else(malformed)?.id();
        Ok(Halves { start, rest: self.module.split_block(self.op)? })
    }

    fn at_end(&mut self, block: BlockId) -> Builder<'_, 'c> {
        self.module.builder(InsertPoint::End(block), self.location)
    }

    fn arguments(&self, block: BlockId) -> Result<Values> {
        Ok(ids(self.module.block(block)?.arguments()))
    }

    /// Gives `block` an argument for each result, and replaces the operation by those.
    fn finish_with_arguments_of(self, block: BlockId) -> Result<()> {
        for ty in self.op()?.result_types().collect::<SmallVec<[_; 4]>>() {
            self.module.add_argument(block, ty, self.location)?;
        }
        self.module.replace(self.op, &self.arguments(block)?)
    }

    /// Replaces an `scf.yield` by a branch that hands its values to `target`.
    fn yield_to(&mut self, end: OpId, target: BlockId, location: Location<'c>) -> Result<OpId> {
        let values = ids(self.module.op(end)?.operands());
        let branch = BranchOp::build(
            &mut self.module.builder(InsertPoint::Before(end), location),
            &values,
            target,
        )
        .finish()?;
        self.module.erase(end)?;
        Ok(branch)
    }
}

fn ids<'a, 'c: 'a>(values: impl Iterator<Item = Value<'a, 'c>>) -> Values {
    values.map(Value::id).collect()
}

fn entry(region: Region<'_, '_>) -> Result<BlockId> {
    Ok(region.entry().ok_or_else(malformed)?.id())
}

/// The end of a region that has one block.
fn terminator<'a, 'c>(region: Region<'a, 'c>) -> Result<Op<'a, 'c>> {
    region.entry().and_then(|block| block.last_op()).ok_or_else(malformed)
}

#[cold]
fn malformed() -> Error {
    Error::new("cannot lower an operation that does not verify; verify the module first")
}
