//! The functions of a module, which of them call which, and how many uses each has.
//!
//! A *function* is a [`Callable`](crate::interfaces::Callable) with a body that is in no other, and
//! is known by its number. The edges are those of the input. The counts of uses follow the edits:
//! each function keeps a list of what it has added to them, and takes that back when it is
//! [surveyed](Survey) again.

use super::components::components;
use crate::Result;
use crate::interfaces::{Call, Callee, Resolved, SymbolUse};
use crate::ir::{Module, Op, OpId, SideTable, SymbolTable, Traits};

pub(super) struct CallGraph<'c> {
    pub(super) functions: Vec<Function>,
    numbers: SideTable<OpId, usize>,
    tables: SideTable<OpId, SymbolTable<'c>>,
}

pub(super) struct Function {
    pub(super) op: OpId,
    /// The nearest symbol table around it.
    pub(super) table: Option<OpId>,
    /// Whether it may be erased once it has no uses.
    pub(super) is_internal: bool,
    pub(super) is_erased: bool,
    pub(super) uses: isize,
    /// What it calls in the input, in ascending order.
    callees: Vec<usize>,
    /// Changes that it has made to the `uses` of functions.
    counted: Vec<(usize, isize)>,
    pub(super) survey: Survey,
    /// Whether it has changed since its survey.
    pub(super) is_stale: bool,
}

/// What one walk over the contents of a callable finds.
#[derive(Clone, Default)]
pub(super) struct Survey {
    pub(super) op_count: usize,
    /// The room that they take, in small operations.
    pub(super) weight: usize,
    pub(super) calls: Vec<OpId>,
    /// The functions that they refer to, once for each use.
    pub(super) uses: Vec<usize>,
    /// Whether they refer to any symbol.
    pub(super) has_references: bool,
}

impl<'c> CallGraph<'c> {
    /// The graph of what the root of `module` holds, and its components by *level*: each calls only
    /// itself and those of earlier levels.
    pub(super) fn new(module: &Module<'c>) -> Result<(Self, Vec<Vec<Vec<usize>>>)> {
        let mut graph = CallGraph {
            functions: Vec::new(),
            numbers: SideTable::default(),
            tables: SideTable::default(),
        };
        let (root, mut lasting_uses) = (module.root(), Vec::new());
        let mut walk = root.walk();
        while let Some(op) = walk.next() {
            lasting_uses.extend(op.symbol_references());
            if op != root && op.num_regions() > 0 && op.callable_body()?.is_some() {
                graph.add(op);
                walk.skip_regions();
            } else if op.has_trait(Traits::SYMBOL_TABLE) {
                graph.tables.insert(op.id(), SymbolTable::new(op));
            }
        }
        for used in lasting_uses {
            let functions: Vec<_> = graph.functions_in(used).collect();
            functions.into_iter().for_each(|number| graph.functions[number].uses += 1);
        }

        let all: Vec<_> = (0..graph.functions.len()).collect();
        graph.refresh(module, &all)?;
        let callees = graph.for_each(module, &all, |function| {
            let calls = function.survey.calls.iter().map(|&call| graph.callee(module.op(call)?));
            let callees = calls.filter_map(Result::transpose);
            let numbers = callees.map(|callee| Ok(graph.number(callee?)));
            numbers.filter_map(Result::transpose).collect::<Result<Vec<_>>>()
        })?;
        let levels = levels(&callees);
        for (function, mut callees) in graph.functions.iter_mut().zip(callees) {
            callees.sort_unstable();
            function.callees = callees;
        }
        Ok((graph, levels))
    }

    fn add(&mut self, op: Op<'_, 'c>) {
        self.numbers.insert(op.id(), self.functions.len());
        self.functions.push(Function {
            op: op.id(),
            table: op.parent_op().and_then(Op::nearest_symbol_table).map(Op::id),
            is_internal: op.is_internal_symbol() && op.is_unused(),
            is_erased: false,
            uses: 0,
            callees: Vec::new(),
            counted: Vec::new(),
            survey: Survey::default(),
            is_stale: true,
        });
    }

    pub(super) fn number(&self, op: Op<'_, 'c>) -> Option<usize> {
        self.numbers.get(&op.id()).copied()
    }

    /// Whether `caller` calls `callee` in the input.
    pub(super) fn has_edge(&self, caller: usize, callee: usize) -> bool {
        self.functions[caller].callees.binary_search(&callee).is_ok()
    }

    /// What `call` calls, if that is known.
    pub(super) fn callee<'a>(&self, call: Op<'a, 'c>) -> Result<Option<Op<'a, 'c>>> {
        Ok(match call.interface::<dyn Call>()?.and_then(|model| model.callee(call)) {
            Some(Callee::Symbol(reference)) => {
                self.resolve(SymbolUse { user: call, reference }).target()
            }
            Some(Callee::Value(value)) => value.defining_op(),
            None => None,
        })
    }

    fn resolve<'a>(&self, used: SymbolUse<'a, 'c>) -> Resolved<'a, 'c> {
        used.resolve(|table, name| {
            table.module().op(self.tables.get(&table.id())?.lookup(name)?).ok()
        })
    }

    /// The functions that `used` keeps alive.
    pub(super) fn functions_in(&self, used: SymbolUse<'_, 'c>) -> impl Iterator<Item = usize> {
        self.resolve(used).symbols.into_iter().filter_map(|symbol| self.number(symbol))
    }

    pub(super) fn survey(&self, callable: Op<'_, 'c>) -> Result<Survey> {
        let mut survey = Survey::default();
        for op in callable.walk().skip(1) {
            let mut parts = op.num_operands() + op.num_results() + op.num_successors();
            if op.num_regions() > 0 || op.num_successors() > 0 {
                let blocks = op.regions().flat_map(|it| it.blocks()).chain(op.block());
                parts += 4 * op.num_regions();
                parts += blocks.map(|block| 4 + 2 * block.num_arguments()).sum::<usize>();
            }
            survey.op_count += 1;
            survey.weight += 1 + parts / 4;
            if op.interface::<dyn Call>()?.is_some() {
                survey.calls.push(op.id());
            }
            for used in op.symbol_references() {
                survey.has_references = true;
                survey.uses.extend(self.functions_in(used));
            }
        }
        Ok(survey)
    }

    /// Surveys those of `numbers` that are stale, and corrects the counts of uses.
    pub(super) fn refresh(&mut self, module: &Module<'c>, numbers: &[usize]) -> Result<()> {
        let is_due = |&number: &usize| self.functions[number].is_stale;
        let numbers: Vec<_> = numbers.iter().copied().filter(is_due).collect();
        let surveys = self.for_each(module, &numbers, |it| self.survey(module.op(it.op)?))?;
        for (number, survey) in numbers.into_iter().zip(surveys) {
            self.release_uses(number);
            survey.uses.iter().for_each(|&used| self.count(number, used, 1));
            (self.functions[number].survey, self.functions[number].is_stale) = (survey, false);
        }
        Ok(())
    }

    /// Runs `work` on some functions, in parallel if there are enough.
    fn for_each<R: Send>(
        &self,
        module: &Module<'c>,
        numbers: &[usize],
        work: impl Fn(&Function) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let chunks = numbers.chunks(numbers.len().div_ceil(64).max(32)).collect();
        let outcomes = module.context().map_in_order(chunks, |numbers: &[usize]| {
            numbers.iter().map(|&number| work(&self.functions[number])).collect::<Vec<_>>()
        });
        outcomes.into_iter().flatten().collect()
    }

    /// Notes that `user` has gained or lost a use of `used`.
    pub(super) fn count(&mut self, user: usize, used: usize, change: isize) {
        self.functions[used].uses += change;
        self.functions[user].counted.push((used, change));
    }

    /// Takes back all that `user` has counted.
    pub(super) fn release_uses(&mut self, user: usize) {
        for (used, change) in std::mem::take(&mut self.functions[user].counted) {
            self.functions[used].uses -= change;
        }
    }
}

fn levels(callees: &[Vec<usize>]) -> Vec<Vec<Vec<usize>>> {
    let mut levels: Vec<Vec<Vec<usize>>> = Vec::new();
    // For each function whose level is known, the next one.
    let mut above = vec![0; callees.len()];
    for component in components(callees.len(), |function| &callees[function]) {
        let called = component.iter().flat_map(|&member| &callees[member]);
        let level = called.map(|&callee| above[callee]).max().unwrap_or(0);
        component.iter().for_each(|&member| above[member] = level + 1);
        levels.resize_with(levels.len().max(level + 1), Vec::new);
        levels[level].push(component);
    }
    levels
}
