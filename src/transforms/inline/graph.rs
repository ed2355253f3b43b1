//! The functions of a module, which of them call which, and how many uses each has.
//!
//! A *function* is a [`Callable`](crate::interfaces::Callable) with a body that is in no other, and
//! is known by its number. The edges are those of the input. The counts of uses follow the edits:
//! each function keeps a list of what it has added to them, and takes that back when it is
//! [surveyed](Survey) again.

use super::components::components;
use crate::Result;
use crate::interfaces::{Call, Callee, Resolved, Scope, SymbolUse};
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
    /// Each with its callee, if that is a function.
    pub(super) calls: Vec<(OpId, Option<usize>)>,
    /// The functions that they refer to, once for each use.
    pub(super) uses: Vec<usize>,
    /// Whether they refer to any symbol.
    pub(super) has_references: bool,
    /// Whether the callable is or holds something that may be a symbol table. If not, references
    /// are resolved from the callable, with no climb through a deep nest.
    pub(super) has_tables: bool,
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
            let functions: Vec<_> = graph.functions_in(used, used.user).collect();
            functions.into_iter().for_each(|number| graph.functions[number].uses += 1);
        }

        let all: Vec<_> = (0..graph.functions.len()).collect();
        graph.refresh(module, &all)?;
        let callees = |function: &Function| {
            function.survey.calls.iter().filter_map(|&(_, callee)| callee).collect()
        };
        let callees: Vec<Vec<_>> = graph.functions.iter().map(callees).collect();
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

    /// Where to resolve the references of `user` from, which is in the function `number`.
    pub(super) fn start<'a>(&self, user: Op<'a, 'c>, number: usize) -> Result<Op<'a, 'c>> {
        let function = &self.functions[number];
        if function.survey.has_tables { Ok(user) } else { user.module().op(function.op) }
    }

    /// What `call` calls, if that is known.
    pub(super) fn callee<'a>(
        &self,
        call: Op<'a, 'c>,
        from: Op<'a, 'c>,
    ) -> Result<Option<Op<'a, 'c>>> {
        Ok(match call.interface::<dyn Call>()?.and_then(|model| model.callee(call)) {
            Some(Callee::Symbol(reference)) => {
                self.resolve(SymbolUse { user: call, reference }, from).target()
            }
            Some(Callee::Value(value)) => value.defining_op(),
            None => None,
        })
    }

    /// The tables inside functions are not indexed. A reference there leads to no function.
    fn resolve<'a>(&self, used: SymbolUse<'a, 'c>, from: Op<'a, 'c>) -> Resolved<'a, 'c> {
        used.resolve(Scope::of(from), |table, name| {
            table.module().op(self.tables.get(&table.id())?.lookup(name)?).ok()
        })
    }

    /// The functions that `used` keeps alive.
    pub(super) fn functions_in<'a>(
        &self,
        used: SymbolUse<'a, 'c>,
        from: Op<'a, 'c>,
    ) -> impl Iterator<Item = usize> {
        self.resolve(used, from).symbols.into_iter().filter_map(|symbol| self.number(symbol))
    }

    pub(super) fn survey(&self, callable: Op<'_, 'c>) -> Result<Survey> {
        let may_be_table =
            |op: Op| op.num_regions() == 1 && op.might_have_trait(Traits::SYMBOL_TABLE);
        let mut survey = Survey { has_tables: may_be_table(callable), ..Survey::default() };
        for op in callable.walk().skip(1) {
            let from = if survey.has_tables { op } else { callable };
            survey.has_tables |= may_be_table(op);
            let mut parts = op.num_operands() + op.num_results() + op.num_successors();
            if op.num_regions() > 0 || op.num_successors() > 0 {
                let blocks = op.regions().flat_map(|it| it.blocks()).chain(op.block());
                parts += 4 * op.num_regions();
                parts += blocks.map(|block| 4 + 2 * block.num_arguments()).sum::<usize>();
            }
            survey.op_count += 1;
            survey.weight += 1 + parts / 4;
            if op.interface::<dyn Call>()?.is_some() {
                let callee = self.callee(op, from)?.and_then(|callee| self.number(callee));
                survey.calls.push((op.id(), callee));
            }
            for used in op.symbol_references() {
                survey.has_references = true;
                survey.uses.extend(self.functions_in(used, from));
            }
        }
        Ok(survey)
    }

    /// Surveys those of `numbers` that are stale, and corrects the counts of uses.
    pub(super) fn refresh(&mut self, module: &Module<'c>, numbers: &[usize]) -> Result<()> {
        let is_due = |&number: &usize| self.functions[number].is_stale;
        let numbers: Vec<_> = numbers.iter().copied().filter(is_due).collect();
        let chunks = numbers.chunks(numbers.len().div_ceil(64).max(32)).collect();
        let surveys = module.context().map_in_order(chunks, |numbers: &[usize]| {
            let survey = |&number: &usize| self.survey(module.op(self.functions[number].op)?);
            numbers.iter().map(survey).collect::<Vec<_>>()
        });
        for (number, survey) in numbers.into_iter().zip(surveys.into_iter().flatten()) {
            let survey = survey?;
            self.release_uses(number);
            survey.uses.iter().for_each(|&used| self.count(number, used, 1));
            (self.functions[number].survey, self.functions[number].is_stale) = (survey, false);
        }
        Ok(())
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
