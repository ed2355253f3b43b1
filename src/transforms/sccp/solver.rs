//! Finding the values that are the same in every run.
//!
//! It starts by assuming that no block runs and no value is computed, and gives that up only as far
//! as it must. Each operation is met once, when its block is found to run. One that computes or
//! decides something from its operands becomes a *task*, and is visited again when they change.
//! Values that are merely passed on, to a block, a region or a function, flow from
//! [cell](super::cells) to cell with no visit.

use std::collections::VecDeque;

use foldhash::HashSet;
use smallvec::SmallVec;

use super::cells::{Cell, Cells, Knowledge, Listener};
use crate::interfaces::{
    Branch, Call, Callable, Callee, RegionBranch, RegionEdges, Resolver, ReturnLike, SymbolUse,
};
use crate::ir::{
    Attribute, Block, BlockId, Diagnostic, Op, OpId, Region, SideTable, Type, Value, ValueId,
};
use crate::rewrite::FoldBudget;
use crate::{Folded, OperationName, Result, Traits};

type Outcome = Result<(), Diagnostic>;
type Constants<'c> = SmallVec<[Option<Attribute<'c>>; 4]>;

pub(super) struct Solution<'c> {
    /// Each with the operation that folded to it.
    pub(super) constants: SideTable<ValueId, (Attribute<'c>, OperationName<'c>)>,
    /// The operations that fold some result to itself, and so will stay.
    pub(super) partly_folded: SideTable<OpId, ()>,
}

pub(super) fn solve<'c>(
    root: Op<'_, 'c>,
    budget: FoldBudget<'c>,
) -> Result<Solution<'c>, Diagnostic> {
    let mut solver = Solver {
        root,
        budget,
        cells: Cells::default(),
        resolver: Resolver::default(),
        escaped: None,
        exits: SideTable::default(),
        partly_folded: SideTable::default(),
        reached: SideTable::default(),
        followed: HashSet::default(),
        tasks: Vec::new(),
        blocks: VecDeque::new(),
        graphs: Vec::new(),
        folds: VecDeque::new(),
        decisions: VecDeque::new(),
    };
    root.regions().for_each(|region| solver.enter_blindly(region));
    solver.run()?;
    Ok(Solution { constants: solver.cells.into_constants(), partly_folded: solver.partly_folded })
}

struct Solver<'a, 'c> {
    root: Op<'a, 'c>,
    budget: FoldBudget<'c>,
    cells: Cells<'c>,
    resolver: Resolver<'a, 'c>,
    /// The symbols that have a use other than a call, once that has been needed.
    escaped: Option<SideTable<OpId, ()>>,
    exits: SideTable<OpId, Exit<'c>>,
    partly_folded: SideTable<OpId, ()>,
    reached: SideTable<BlockId, ()>,
    /// The edges whose values flow already, and where each starts.
    followed: HashSet<(OpId, Edge)>,
    tasks: Vec<Task<'a, 'c>>,
    /// Those that are reached, and whose operations have not been met.
    blocks: VecDeque<Block<'a, 'c>>,
    /// The reached blocks in which values may depend on each other in a cycle.
    graphs: Vec<Block<'a, 'c>>,
    folds: VecDeque<u32>,
    /// These come last. A branch may have very many operands, and should see many changes at once.
    decisions: VecDeque<u32>,
}

struct Task<'a, 'c> {
    op: Op<'a, 'c>,
    work: Work<'c>,
    is_queued: bool,
}

#[derive(Clone, Copy)]
enum Work<'c> {
    Fold,
    Branch(&'c dyn Branch),
    EnterRegions(&'c dyn RegionBranch),
    LeaveRegion(&'c dyn RegionBranch),
}

#[derive(PartialEq, Eq, Hash)]
enum Edge {
    Successor(usize),
    /// To a region or the results of this operation.
    Within(OpId, Option<usize>),
}

/// What a function returns. All its returns flow here, and from here into all its calls.
struct Exit<'c> {
    results: SmallVec<[(Cell, Type<'c>); 2]>,
    /// It varies if the function can end in a way that `results` does not describe.
    otherwise: Cell,
}

impl<'a, 'c> Solver<'a, 'c> {
    fn run(&mut self) -> Outcome {
        loop {
            for number in self.cells.woken.drain(..) {
                let task = &mut self.tasks[number as usize];
                if !std::mem::replace(&mut task.is_queued, true) {
                    match task.work {
                        Work::Fold => self.folds.push_back(number),
                        _ => self.decisions.push_back(number),
                    }
                }
            }
            if let Some(block) = self.blocks.pop_front() {
                block.ops().try_for_each(|op| self.meet(op))?;
            } else if let Some(number) =
                self.folds.pop_front().or_else(|| self.decisions.pop_front())
            {
                let task = &mut self.tasks[number as usize];
                task.is_queued = false;
                let (op, work) = (task.op, task.work);
                self.visit(op, work, None)?;
            } else if let Some(graph) = self.graphs.pop() {
                self.break_cycles(graph);
            } else {
                return Ok(());
            }
        }
    }

    /// Operations in a cycle wait for each other, but do have values.
    fn break_cycles(&mut self, graph: Block<'a, 'c>) {
        for result in graph.ops().flat_map(Op::results) {
            let cell = self.cells.of(result.id());
            if matches!(self.cells.get(cell), Knowledge::Unreached) {
                self.cells.join(cell, Knowledge::Varies);
            }
        }
    }

    fn meet(&mut self, op: Op<'a, 'c>) -> Outcome {
        let (call, has_regions) = (op.interface::<dyn Call>()?, op.num_regions() > 0);
        let flow = if has_regions { op.interface::<dyn RegionBranch>()? } else { None };
        match (call, flow) {
            (Some(model), _) => self.call(op, model)?,
            (_, Some(_)) => {}
            _ if has_regions => self.vary(op.results()),
            _ if op.num_results() > 0 => self.start_task(op, Work::Fold)?,
            _ => {}
        }
        match flow {
            Some(model) => self.start_task(op, Work::EnterRegions(model))?,
            None if has_regions => {
                let body = self.body_with_known_callers(op)?;
                let others = op.regions().filter(|&region| Some(region) != body);
                others.for_each(|region| self.enter_blindly(region));
            }
            None => {}
        }
        if op.next().is_none() { self.end_block(op) } else { Ok(()) }
    }

    fn end_block(&mut self, last: Op<'a, 'c>) -> Outcome {
        let has_successors = last.num_successors() > 0;
        if has_successors && let Some(model) = last.interface::<dyn Branch>()? {
            return self.start_task(last, Work::Branch(model));
        }
        // A branch that is not understood may go to any successor, and may also leave the region.
        for successor in last.successors() {
            self.vary(successor.arguments());
            self.reach(successor);
        }
        let Some(owner) = last.parent_op().filter(|&owner| owner != self.root) else {
            return Ok(());
        };
        if let Some(model) = owner.interface::<dyn RegionBranch>()? {
            match has_successors || !last.has_trait(Traits::TERMINATOR) {
                true => self.follow(last, owner, None),
                false => self.start_task(last, Work::LeaveRegion(model))?,
            }
        }
        let callable = owner.interface::<dyn Callable>()?;
        if callable.is_some_and(|model| model.body(owner) == last.parent_region()) {
            let is_return = !has_successors && last.interface::<ReturnLike>()?.is_some();
            let (results, otherwise) = self.exit(owner, last.operands());
            match results.filter(|_| is_return) {
                Some(results) => last.operands().zip(results).for_each(|(operand, result)| {
                    let operand = self.cells.of(operand.id());
                    self.cells.connect(operand, result);
                }),
                None => self.cells.join(otherwise, Knowledge::Varies),
            }
        }
        Ok(())
    }

    fn start_task(&mut self, op: Op<'a, 'c>, work: Work<'c>) -> Outcome {
        let number = self.tasks.len() as u32;
        self.tasks.push(Task { op, work, is_queued: false });
        self.visit(op, work, Some(Listener::Task(number)))
    }

    /// Does `work` if all operands are reached. The first time, `listener` is added to them.
    fn visit(&mut self, op: Op<'a, 'c>, work: Work<'c>, listener: Option<Listener>) -> Outcome {
        let (mut known, mut is_ready) = (Constants::new(), true);
        for operand in op.operands() {
            let cell = self.cells.of(operand.id());
            listener.inspect(|&listener| self.cells.listen(cell, listener));
            match self.cells.get(cell) {
                Knowledge::Unreached => is_ready = false,
                Knowledge::Constant(constant, _) => known.push(Some(constant)),
                Knowledge::Varies => known.push(None),
            }
        }
        match work {
            _ if !is_ready => {}
            Work::Fold => self.fold(op, &known)?,
            Work::Branch(model) => self.branch(op, model, &known),
            Work::EnterRegions(model) => self.follow(op, op, model.edges_on_entry(op, &known)),
            Work::LeaveRegion(model) => {
                if let (Some(region), Some(owner)) = (op.parent_region(), op.parent_op()) {
                    self.follow(op, owner, model.edges_from(region, op, &known));
                }
            }
        }
        Ok(())
    }

    fn fold(&mut self, op: Op<'a, 'c>, known: &[Option<Attribute<'c>>]) -> Outcome {
        let is_constant = op.num_operands() == 0;
        let folded = match is_constant || self.budget.spend(op, known) {
            true => op.fold(known).map_err(|it| op.error(format_args!("failed to fold: {it}")))?,
            false => SmallVec::new(),
        };
        let is_replacement =
            folded.len() == op.num_results() && folded.iter().all(|it| !it.is_in_place());
        for (index, result) in op.results().enumerate() {
            match folded.get(index).filter(|_| is_replacement) {
                Some(&Folded::Constant(constant)) => {
                    if is_constant {
                        self.budget.add_input(constant);
                    }
                    let cell = self.cells.of(result.id());
                    self.cells.join(cell, Knowledge::Constant(constant, op.name()));
                }
                // It need not be an operand, as in `(a + b) - b`, so it must flow here by itself.
                Some(&Folded::Value(value)) if value != result.id() => {
                    self.flow(op.module().value(value)?, result)
                }
                Some(_) => {
                    self.partly_folded.insert(op.id(), ());
                    self.vary([result]);
                }
                None => self.vary([result]),
            }
        }
        Ok(())
    }

    fn branch(&mut self, op: Op<'a, 'c>, model: &dyn Branch, known: &[Option<Attribute<'c>>]) {
        let taken = model.taken(op, known);
        for (index, successor) in op.successors().enumerate() {
            if taken.is_none_or(|it| it == index)
                && self.followed.insert((op.id(), Edge::Successor(index)))
            {
                self.pass(op.operand_range(model.passed(op, index)), successor.arguments());
                self.reach(successor);
            }
        }
    }

    /// Follows the edges that start at `from`, which is `owner` or a terminator in it.
    fn follow(&mut self, from: Op<'a, 'c>, owner: Op<'a, 'c>, edges: Option<RegionEdges>) {
        let Some(edges) = edges else {
            self.vary(owner.results());
            return owner.regions().for_each(|region| self.enter_blindly(region));
        };
        for edge in edges {
            if !self.followed.insert((from.id(), Edge::Within(owner.id(), edge.region))) {
                continue;
            }
            let passed = from.operand_range(edge.passed);
            match edge.region.map(|index| owner.region(index).and_then(Region::entry)) {
                None => self.pass(passed, owner.results()),
                Some(Some(entry)) => {
                    self.pass(passed, entry.arguments());
                    self.reach(entry);
                }
                Some(None) => self.follow(from, owner, None),
            }
        }
    }

    fn call(&mut self, op: Op<'a, 'c>, model: &dyn Call) -> Outcome {
        let callee = match model.callee(op) {
            Some(Callee::Symbol(reference)) => {
                self.resolver.resolve(SymbolUse { user: op, reference }).target()
            }
            _ => None,
        };
        let body = callee.map_or(Ok(None), Op::callable_body)?;
        let (Some(callee), Some(entry)) = (callee, body.and_then(Region::entry)) else {
            self.vary(op.results());
            return Ok(());
        };
        let arguments = op.operand_range(model.arguments(op));
        match arguments.len() == entry.num_arguments() {
            true => self.pass(arguments, entry.arguments()),
            false => self.vary(entry.arguments()),
        }
        self.reach(entry);
        let (Some(results), otherwise) = self.exit(callee, op.results()) else {
            self.vary(op.results());
            return Ok(());
        };
        for (result, returned) in op.results().zip(results) {
            let result = self.cells.of(result.id());
            self.cells.connect(returned, result);
            self.cells.connect(otherwise, result);
        }
        Ok(())
    }

    /// The cells for the results of `function`, if those have the types of `values`, and its
    /// [`Exit::otherwise`]. The first return or call settles the types.
    fn exit(
        &mut self,
        function: Op<'a, 'c>,
        values: impl Iterator<Item = Value<'a, 'c>> + Clone,
    ) -> (Option<SmallVec<[Cell; 2]>>, Cell) {
        let types = values.map(Value::ty);
        let exit = self.exits.entry(function.id()).or_insert_with(|| Exit {
            results: types.clone().map(|ty| (self.cells.new_cell(), ty)).collect(),
            otherwise: self.cells.new_cell(),
        });
        let fits = types.eq(exit.results.iter().map(|&(_, ty)| ty));
        (fits.then(|| exit.results.iter().map(|&(cell, _)| cell).collect()), exit.otherwise)
    }

    /// The body of `op`, if it runs only when a call that this solver sees does.
    fn body_with_known_callers(&mut self, op: Op<'a, 'c>) -> Result<Option<Region<'a, 'c>>> {
        let body = op.callable_body()?;
        if body.is_none() || !op.is_internal_symbol() || !op.is_unused() {
            return Ok(None);
        }
        let escaped = match &mut self.escaped {
            Some(escaped) => escaped,
            none => none.insert(escaped_symbols(self.root, &mut self.resolver)?),
        };
        Ok(body.filter(|_| !escaped.contains_key(&op.id())))
    }

    /// Lets `values` flow into the last of `inputs`. The others vary.
    fn pass(
        &mut self,
        values: impl ExactSizeIterator<Item = Value<'a, 'c>>,
        mut inputs: impl ExactSizeIterator<Item = Value<'a, 'c>>,
    ) {
        let produced = inputs.len().checked_sub(values.len()).unwrap_or(inputs.len());
        self.vary(inputs.by_ref().take(produced));
        values.zip(inputs).for_each(|(value, input)| self.flow(value, input));
    }

    fn flow(&mut self, from: Value<'a, 'c>, to: Value<'a, 'c>) {
        if from.ty() != to.ty() {
            return self.vary([to]);
        }
        let (from, to) = (self.cells.of(from.id()), self.cells.of(to.id()));
        self.cells.connect(from, to);
    }

    fn vary(&mut self, values: impl IntoIterator<Item = Value<'a, 'c>>) {
        for value in values {
            let cell = self.cells.of(value.id());
            self.cells.join(cell, Knowledge::Varies);
        }
    }

    /// Takes it that `region` runs, with any arguments.
    fn enter_blindly(&mut self, region: Region<'a, 'c>) {
        if let Some(entry) = region.entry() {
            self.vary(entry.arguments());
            self.reach(entry);
        }
    }

    fn reach(&mut self, block: Block<'a, 'c>) {
        if self.reached.insert(block.id(), ()).is_none() {
            self.blocks.push_back(block);
            self.graphs.extend(block.region().filter(|it| !it.has_dominance()).map(|_| block));
        }
    }
}

/// The symbols that something in `root` refers to other than by calling them.
fn escaped_symbols<'a, 'c>(
    root: Op<'a, 'c>,
    resolver: &mut Resolver<'a, 'c>,
) -> Result<SideTable<OpId, ()>> {
    let mut escaped = SideTable::default();
    for used in root.walk().flat_map(Op::symbol_references) {
        let (user, reference) = (used.user, used.reference);
        let mentions =
            |value| Attribute::symbol_references_in([Some(value), None]).contains(&reference);
        let callee = user.interface::<dyn Call>()?.and_then(|model| model.callee(user));
        let is_call = callee == Some(Callee::Symbol(reference))
            && user.attributes().filter(|entry| mentions(entry.value)).count() == 1;
        let resolved = resolver.resolve(used);
        if !is_call || resolved.target().is_none() {
            escaped.extend(resolved.symbols.iter().map(|symbol| (symbol.id(), ())));
        }
    }
    Ok(escaped)
}
