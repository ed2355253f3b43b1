//! Choosing the calls to inline in one component of the call graph.
//!
//! The calls that its functions have are the first *wave*. Those that the inlined bodies bring
//! along are the next, and so on. Each of these remembers through which callees it came, and is not
//! inlined if it calls one of them again. That ends recursion.
//!
//! Growth is bounded by a budget of [weight](Survey::weight). Each function has some of its own for
//! each call in the input, so small callees are inlined however much has been spent elsewhere. The
//! rest is shared, and is spent in an order that no schedule changes.

use std::rc::Rc;

use smallvec::SmallVec;

use super::graph::{CallGraph, Survey};
use super::legality::{Checker, Demands};
use super::splice::{add_call_site, splice};
use crate::Result;
use crate::interfaces::Call;
use crate::ir::{Allowance, BlockPoint, Diagnostic, Module, Op, OpId, RegionId};

type Outcome<T = ()> = Result<T, Diagnostic>;

/// The weight that each call of the input adds to the budget of its function.
const WEIGHT_PER_CALL: usize = 32;
/// How many times over the whole input may be copied, besides the allowance.
const COPIES_OF_INPUT: usize = 8;
/// About what a unit of weight takes, with its location.
const BYTES_PER_WEIGHT: usize = 128;
/// Checking for recursion takes a step for each wave so far.
const MOST_WAVES: usize = 64;

pub(super) struct Inliner<'c> {
    pub(super) graph: CallGraph<'c>,
    /// The option `inlining-threshold`.
    threshold: u32,
    shared_budget: usize,
    own_budgets: Vec<usize>,
    /// For each function that has been asked about since it last changed.
    callees: Vec<Option<Rc<Callee<'c>>>>,
    checker: Checker,
    /// Each callee that was inlined, and the entry for the body that brought its call.
    history: Vec<(OpId, Option<usize>)>,
    next_wave: Vec<Site>,
    /// Calls in one function, with bodies of several blocks. They are spliced last to first.
    postponed: Vec<(OpId, RegionId)>,
}

/// A call that is still to be looked at.
#[derive(Clone, Copy)]
struct Site {
    call: OpId,
    caller: usize,
    /// The entry in the history for the body that brought it.
    origin: Option<usize>,
}

/// What is known of a callable that may be inlined.
struct Callee<'c> {
    survey: Survey,
    demands: Demands<'c>,
}

impl<'c> Inliner<'c> {
    pub(super) fn new(graph: CallGraph<'c>, threshold: u32, allowance: Allowance) -> Self {
        let surveys = graph.functions.iter().map(|function| &function.survey);
        let input: usize = surveys.clone().map(|survey| survey.weight).sum();
        Inliner {
            threshold,
            shared_budget: allowance.bytes() / BYTES_PER_WEIGHT + COPIES_OF_INPUT * input,
            own_budgets: surveys.map(|survey| WEIGHT_PER_CALL * survey.calls.len()).collect(),
            callees: vec![None; graph.functions.len()],
            graph,
            checker: Checker::default(),
            history: Vec::new(),
            next_wave: Vec::new(),
            postponed: Vec::new(),
        }
    }

    /// Must be called when a function has been edited.
    pub(super) fn mark_changed(&mut self, function: usize) {
        self.graph.functions[function].is_stale = true;
        self.callees[function] = None;
    }

    /// Inlines the calls in `component`, which has been surveyed, and erases its unused functions.
    /// Returns whether any call was inlined.
    pub(super) fn inline_calls(
        &mut self,
        module: &mut Module<'c>,
        component: &[usize],
    ) -> Outcome<bool> {
        for &caller in component {
            let function = &self.graph.functions[caller];
            if function.is_internal && function.uses == 0 && !function.is_erased {
                self.erase(module, caller)?;
            } else {
                let calls = function.survey.calls.iter();
                self.next_wave.extend(calls.map(|&(call, _)| Site { call, caller, origin: None }));
            }
        }
        self.history.clear();
        for _ in 0..MOST_WAVES {
            let wave = std::mem::take(&mut self.next_wave);
            for sites in wave.chunk_by(|a, b| a.caller == b.caller) {
                for &site in sites {
                    if !self.graph.functions[site.caller].is_erased {
                        self.consider(module, site)?;
                    }
                }
                self.splice_postponed(module)?;
            }
            if self.next_wave.is_empty() {
                break;
            }
        }
        self.next_wave.clear();
        Ok(!self.history.is_empty())
    }

    fn consider(&mut self, module: &mut Module<'c>, site: Site) -> Outcome {
        let call = module.op(site.call)?;
        let callable = self.graph.callee(call, self.graph.start(call, site.caller)?)?;
        let Some(callable) = callable else { return Ok(()) };
        let (id, number) = (callable.id(), self.graph.number(callable));
        let Some(body) = callable.callable_body()?.map(|body| body.id()) else { return Ok(()) };
        if self.threshold == 0 || self.is_recursive(site, id, number) {
            return Ok(());
        }
        let callee = match number {
            Some(number) => self.function_as_callee(module, number, body)?,
            // One inside a function is surveyed for each call, and the budget pays for that too.
            None if callable.is_symbol() || self.shared_budget == 0 => return Ok(()),
            None => {
                self.splice_postponed(module)?;
                let survey = self.graph.survey(module.op(id)?)?;
                self.shared_budget = self.shared_budget.saturating_sub(survey.weight);
                Rc::new(Callee { survey, demands: Demands::of(module.region(body)?)? })
            }
        };
        let caller = &self.graph.functions[site.caller];
        // In another table, the same references would mean other symbols.
        let keeps_meaning = !callee.survey.has_references
            || number.is_none_or(|number| self.graph.functions[number].table == caller.table);
        let percent = callee.survey.op_count * 100 / caller.survey.op_count.max(1);
        if keeps_meaning
            && (self.threshold == u32::MAX || percent <= self.threshold as usize)
            && callee.survey.weight <= self.shared_budget + self.own_budgets[site.caller]
            && self.checker.fits(module.op(site.call)?, module.region(body)?, &callee.demands)?
        {
            self.history.push((id, site.origin));
            self.inline(module, site, number, body, &callee.survey)?;
        }
        Ok(())
    }

    /// Whether inlining would only unroll a recursion.
    fn is_recursive(&self, site: Site, callee: OpId, number: Option<usize>) -> bool {
        let mut origins = std::iter::successors(site.origin, |&entry| self.history[entry].1);
        origins.any(|entry| self.history[entry].0 == callee)
            || number.is_some_and(|number| {
                number == site.caller
                    || self.graph.has_edge(number, number)
                    || self.graph.has_edge(number, site.caller)
            })
    }

    fn function_as_callee(
        &mut self,
        module: &Module<'c>,
        number: usize,
        body: RegionId,
    ) -> Outcome<Rc<Callee<'c>>> {
        if let Some(known) = &self.callees[number] {
            return Ok(Rc::clone(known));
        }
        self.graph.refresh(module, &[number])?;
        let survey = self.graph.functions[number].survey.clone();
        let callee = Rc::new(Callee { survey, demands: Demands::of(module.region(body)?)? });
        Ok(Rc::clone(self.callees[number].insert(callee)))
    }

    fn inline(
        &mut self,
        module: &mut Module<'c>,
        site: Site,
        number: Option<usize>,
        original: RegionId,
        survey: &Survey,
    ) -> Outcome {
        let call = module.op(site.call)?;
        let (location, from) = (call.location(), self.graph.start(call, site.caller)?);
        let dropped = call.symbol_references().flat_map(|used| self.graph.functions_in(used, from));
        let dropped: SmallVec<[_; 2]> = dropped.collect();
        dropped.into_iter().for_each(|used| self.graph.count(site.caller, used, -1));
        survey.uses.iter().for_each(|&used| self.graph.count(site.caller, used, 1));

        let body = self.take_body(module, number, original)?;
        let locations = add_call_site(module, body, location)?;
        self.spend(site.caller, survey.weight.max(locations / 2));

        let region = module.region(body)?;
        if !survey.calls.is_empty() {
            let origin = Some(self.history.len() - 1);
            for op in region.ops().flat_map(Op::walk) {
                if op.interface::<dyn Call>()?.is_some() {
                    self.next_wave.push(Site { call: op.id(), origin, ..site });
                }
            }
        }
        // The call goes, and so does a lone return.
        let own = &mut self.graph.functions[site.caller].survey;
        own.op_count = own.op_count + survey.op_count - 1 - usize::from(region.has_one_block());
        own.has_tables |= survey.has_tables;
        self.mark_changed(site.caller);
        match region.has_one_block() {
            true => splice(module, site.call, body)?,
            false => self.postponed.push((site.call, body)),
        }
        Ok(())
    }

    /// A detached copy of `original`, or its very blocks if nothing else needs the callee.
    fn take_body(
        &mut self,
        module: &mut Module<'c>,
        callee: Option<usize>,
        original: RegionId,
    ) -> Result<RegionId> {
        let functions = &self.graph.functions;
        let Some(unused) =
            callee.filter(|&it| functions[it].is_internal && functions[it].uses == 0)
        else {
            return module.copy_region(original, None);
        };
        let body = module.create_region();
        module.inline_region(original, BlockPoint::End(body))?;
        self.graph.release_uses(unused);
        self.erase(module, unused)?;
        Ok(body)
    }

    fn spend(&mut self, caller: usize, weight: usize) {
        let own = weight.min(self.own_budgets[caller]);
        self.own_budgets[caller] -= own;
        self.shared_budget = self.shared_budget.saturating_sub(weight - own);
    }

    fn splice_postponed(&mut self, module: &mut Module<'c>) -> Result<()> {
        self.checker.forget_blocks();
        self.postponed.drain(..).rev().try_for_each(|(call, body)| splice(module, call, body))
    }

    fn erase(&mut self, module: &mut Module<'c>, number: usize) -> Result<()> {
        let function = &mut self.graph.functions[number];
        (function.is_erased, function.is_stale) = (true, false);
        (function.survey, self.callees[number]) = (Survey::default(), None);
        module.erase(function.op)
    }
}
