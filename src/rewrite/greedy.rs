//! The driver that rewrites until nothing changes.
//!
//! It works on one *scope* at a time: an operation, without the insides of the isolated operations
//! in it. Those are scopes of their own and are finished first, so each function is brought to rest
//! while it is in the cache, and one that needs many sweeps does not cost the others any.
//!
//! A *sweep* gathers the constants, visits every operation and whatever the edits touch, and then
//! simplifies the regions. A pattern may look further than an edit reaches, so sweeps repeat until
//! one changes nothing. An edit that *strays* out of its scope gives those around it another sweep.

use std::collections::BTreeSet;

use super::constants::{Gatherer, shield_refused_constants};
use super::dead::Witnesses;
use super::fold::fold;
use super::fold_budget::FoldBudget;
use super::set::Lookup;
use super::settling::Settling;
use super::worklist::Worklist;
use super::{PatternSet, TypeConverter, regions};
use crate::Result;
use crate::ir::{
    Allowance, Attribute, Change, Diagnostic, MAX_REGION_DEPTH, Module, Op, OpId, RegionId,
    SideTable, Traits,
};

/// The driver that applies patterns and [folds](crate::Fold), and erases dead operations, until
/// nothing changes. The [module](super) has an example.
#[derive(Clone, Copy, Debug)]
pub struct Greedy {
    /// Whether a sweep starts at the first and outermost operation, as by default, or at the last.
    pub top_down: bool,
    /// Whether it folds, as by default.
    pub folds: bool,
    /// Whether it merges equal constants and moves them to the start of their function, as by
    /// default.
    pub gathers_constants: bool,
    /// Whether it also visits the operations that get built along the way, as by default.
    pub visits_new_ops: bool,
    /// What it does to the blocks of regions.
    pub regions: RegionSimplification,
    /// The most sweeps over one function, 10 by default. It then stops, without having
    /// [settled](Outcome::has_settled).
    pub max_sweeps: usize,
    /// The most patterns that one sweep applies. By default there is no such bound.
    pub max_rewrites_in_sweep: usize,
    /// After this many rewrites in one function it fails, and names the patterns that keep
    /// matching. `None` allows 2,000, and 100 more for each operation.
    pub rewrite_limit: Option<usize>,
}

impl Default for Greedy {
    fn default() -> Self {
        Greedy {
            top_down: true,
            folds: true,
            gathers_constants: true,
            visits_new_ops: true,
            regions: RegionSimplification::Normal,
            max_sweeps: 10,
            max_rewrites_in_sweep: usize::MAX,
            rewrite_limit: None,
        }
    }
}

/// How far [`Greedy`] simplifies regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RegionSimplification {
    /// It only erases blocks that cannot be reached, since they need not be valid.
    Disabled,
    /// It also erases block arguments and operations that only each other need.
    Normal,
    /// It also merges blocks that do the same, and erases arguments that always get one value.
    Aggressive,
}

/// What [`Greedy`] achieved.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// Whether it edited anything.
    pub has_changed: bool,
    /// Whether it ended because nothing was left to do, and not at [`Greedy::max_sweeps`].
    pub has_settled: bool,
    /// If it has not, the names of the patterns that its last sweeps applied.
    pub unsettled_patterns: BTreeSet<String>,
}

impl Greedy {
    /// Rewrites all that is in the regions of `op`.
    pub fn apply(
        &self,
        module: &mut Module<'_>,
        op: OpId,
        patterns: &PatternSet,
    ) -> Result<Outcome, Diagnostic> {
        self.apply_within(Allowance::default(), module, op, patterns)
    }

    pub(crate) fn apply_within(
        &self,
        allowance: Allowance,
        module: &mut Module<'_>,
        op: OpId,
        patterns: &PatternSet,
    ) -> Result<Outcome, Diagnostic> {
        let version = module.version();
        let all = |op: Op<'_, '_>| op.walk().map(|op| (op.id(), ())).collect();
        let mut driver = Driver {
            only: if self.visits_new_ops { None } else { Some(all(module.op(op)?)) },
            strays: 0,
            options: self,
            patterns: Lookup::new(patterns),
            types: TypeConverter::default(),
            budget: FoldBudget::new(allowance),
            worklist: Worklist::default(),
            constants: Gatherer::default(),
            witnesses: Witnesses::default(),
            changes: Vec::new(),
            outcome: Outcome { has_settled: true, ..Outcome::default() },
        };
        driver.settle(module, op, 0, true)?;
        Ok(Outcome { has_changed: module.version() != version, ..driver.outcome })
    }
}

struct Driver<'p, 'c> {
    options: &'p Greedy,
    patterns: Lookup<'p, 'c>,
    types: TypeConverter,
    budget: FoldBudget<'c>,
    worklist: Worklist,
    constants: Gatherer<'c>,
    witnesses: Witnesses,
    changes: Vec<Change>,
    /// The operations to visit, unless all are.
    only: Option<SideTable<OpId, ()>>,
    /// How many edits have touched an operation outside their scope.
    strays: usize,
    outcome: Outcome,
}

/// What one scope holds at the start of a sweep.
#[derive(Default)]
struct Contents<'c> {
    /// In pre-order.
    ops: Vec<OpId>,
    constants: Vec<(OpId, Attribute<'c>)>,
    /// Those in which uses can form cycles, or blocks be cut off.
    tangled_regions: Vec<RegionId>,
    inner_scopes: Vec<OpId>,
}

/// The state of one scope.
struct Scope {
    op: OpId,
    settling: Settling,
    is_last_sweep: bool,
}

impl<'p, 'c: 'p> Driver<'p, 'c> {
    fn settle(
        &mut self,
        module: &mut Module<'c>,
        op: OpId,
        depth: usize,
        mut is_untouched: bool,
    ) -> Result<(), Diagnostic> {
        if depth > MAX_REGION_DEPTH {
            return Err(module.op(op)?.error(format_args!(
                "is nested deeper than the limit of {MAX_REGION_DEPTH} regions; flatten the IR"
            )));
        }
        let mut contents = Contents::default();
        contents.list(module.op(op)?)?;
        if is_untouched {
            contents.constants.iter().for_each(|&(_, value)| self.budget.add_input(value));
        }
        let settling = Settling::new(contents.ops.len(), self.options.rewrite_limit);
        let mut scope = Scope { op, settling, is_last_sweep: false };
        for sweeps_left in (0..self.options.max_sweeps).rev() {
            let earlier_strays = self.strays;
            for &inner in &contents.inner_scopes {
                // A pattern in one may have erased another.
                if module.op(inner).is_ok() {
                    self.settle(module, inner, depth + 1, is_untouched)?;
                }
            }
            let strays = self.strays - earlier_strays;
            if strays > 0 {
                let Ok(op) = module.op(op) else { return Ok(()) };
                contents.list(op)?;
                // Each new scope has a limit of its own, so this one must stop a stream of them.
                for _ in 0..if is_untouched { 0 } else { strays } {
                    scope.settling.count(op.location(), "patterns that edit outside a function")?;
                }
            }
            is_untouched = false;
            scope.is_last_sweep = sweeps_left == 0;
            if !self.sweep(module, &mut scope, &contents)? && strays == 0 {
                return Ok(());
            }
            let Ok(op) = module.op(op) else { return Ok(()) };
            contents.list(op)?;
        }
        self.outcome.has_settled = false;
        Ok(())
    }

    /// Returns whether it changed anything but the places of constants.
    fn sweep(
        &mut self,
        module: &mut Module<'c>,
        scope: &mut Scope,
        contents: &Contents<'c>,
    ) -> Result<bool, Diagnostic> {
        let Greedy { gathers_constants, top_down, regions: simplification, .. } = *self.options;
        self.constants.forget();
        self.witnesses.forget();
        for &(constant, value) in contents.constants.iter().filter(|_| gathers_constants) {
            if module.op(constant).is_ok() {
                self.constants.gather(module, scope.op, constant, value)?;
            }
        }
        let mut has_changed = false;
        for &region in &contents.tangled_regions {
            has_changed |= regions::erase_unreachable_blocks(module, region)?;
        }
        match top_down {
            true => self.worklist.restart(contents.ops.iter().rev().copied()),
            false => self.worklist.restart(contents.ops.iter().copied()),
        }
        has_changed |= self.empty_worklist(module, scope)?;
        for &region in &contents.tangled_regions {
            has_changed |= self.recording(module, scope.op, |_, module| {
                Ok(regions::simplify(module, region, simplification)?)
            })?;
        }
        Ok(has_changed)
    }

    fn empty_worklist(
        &mut self,
        module: &mut Module<'c>,
        scope: &mut Scope,
    ) -> Result<bool, Diagnostic> {
        let (mut has_changed, mut rewrites_left) = (false, self.options.max_rewrites_in_sweep);
        while rewrites_left > 0
            && let Some(op) = self.worklist.pop()
        {
            has_changed |= self.recording(module, scope.op, |driver, module| {
                driver.visit(module, scope, op, &mut rewrites_left)
            })?;
        }
        Ok(has_changed)
    }

    /// Does the first of these that applies: erase, fold, apply a pattern.
    #[inline]
    fn visit(
        &mut self,
        module: &mut Module<'c>,
        scope: &mut Scope,
        id: OpId,
        rewrites_left: &mut usize,
    ) -> Result<bool, Diagnostic> {
        let Some(op) = module.find_op(id).filter(|op| op.block().is_some()) else {
            return Ok(false);
        };
        if self.only.as_ref().is_some_and(|only| !only.contains_key(&id)) {
            return Ok(false);
        }
        if self.witnesses.is_dead(op)? {
            module.erase(id)?;
            return Ok(true);
        }
        let (name, location) = (op.name(), op.location());
        if self.options.folds && fold(module, id, &mut self.budget)? {
            scope.settling.count(location, format_args!("the fold of '{name}'"))?;
            return Ok(true);
        }
        let Some(pattern) = self.patterns.apply(module, id, &self.types, None)? else {
            return Ok(false);
        };
        scope.settling.count(location, format_args!("{pattern:?}"))?;
        if scope.is_last_sweep {
            self.outcome.unsettled_patterns.insert(pattern.name().to_owned());
        }
        *rewrites_left -= 1;
        Ok(true)
    }

    /// Runs `edit`, and puts on the worklist the operations that it may have given a new chance.
    #[inline]
    fn recording(
        &mut self,
        module: &mut Module<'c>,
        scope: OpId,
        edit: impl FnOnce(&mut Self, &mut Module<'c>) -> Result<bool, Diagnostic>,
    ) -> Result<bool, Diagnostic> {
        let mut changes = std::mem::take(&mut self.changes);
        let has_changed = module.recording(&mut changes, |module| edit(self, module))?;
        // What was built and erased again gives nothing a new chance.
        for change in changes.drain(..).filter(|_| has_changed) {
            let op = match change {
                Change::Placed(op) | Change::Modified(op) if module.find_op(op).is_some() => {
                    shield_refused_constants(module, op)?;
                    module.find_op(op)
                }
                // It may be dead now, or have the one user that some patterns ask for.
                Change::Released(op) => module
                    .find_op(op)
                    .filter(|op| op.results().any(|result| result.uses().nth(1).is_none())),
                _ => None,
            };
            if let Some(op) = op
                && !self.worklist.add(op, scope)
            {
                self.strays += usize::from(op.id() != scope && op.block().is_some());
            }
        }
        self.changes = changes;
        Ok(has_changed)
    }
}

impl<'c> Contents<'c> {
    fn list(&mut self, scope: Op<'_, 'c>) -> Result<()> {
        self.ops.clear();
        self.constants.clear();
        self.tangled_regions.clear();
        self.inner_scopes.clear();
        let mut walk = scope.walk();
        while let Some(op) = walk.next() {
            if op != scope {
                self.ops.push(op.id());
                self.constants.extend(op.constant()?.map(|value| (op.id(), value)));
            }
            if op.num_regions() == 0 {
                continue;
            }
            if op != scope && op.has_trait(Traits::ISOLATED) {
                self.inner_scopes.push(op.id());
                walk.skip_regions();
            } else {
                let tangled = op.regions().filter(|&region| regions::is_tangled(region));
                self.tangled_regions.extend(tangled.map(|region| region.id()));
            }
        }
        Ok(())
    }
}
