//! One run of a pipeline.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashMapExt;

use super::analysis::AnalysisCache;
use super::anchors::{check_anchor, check_fit, check_isolated, targets};
use super::manager::Settings;
use super::pipeline::{AddedPass, Step};
use super::running::{Origin, Running};
use super::{Analysis, MAX_PIPELINE_DEPTH, Pass, Pipeline};
use crate::core::error::catch_panic;
use crate::ir::job::JobState;
use crate::ir::{
    Allowance, Diagnostic, LazySymbols, Module, Op, OpId, OpenUsers, SymbolSummary, Traits,
    Verified,
};
use crate::{Context, DialectRegistry, Error, ErrorKind, Result};

type Outcome<T = ()> = Result<T, Diagnostic>;

/// What verifying an operation left to its parent, or `None` if it was not verified.
type Checked = Option<OpenUsers>;

/// The pass that is running.
struct Turn<'a> {
    added: &'a Arc<AddedPass>,
    is_unchanged: AtomicBool,
}

/// What a pass can ask of the run that it is part of.
#[derive(Clone, Copy)]
pub struct PassRun<'a, 'c> {
    context: &'c Context,
    settings: &'a Settings,
    running: &'a Arc<Running>,
    symbols: Option<LazySymbols<'a, 'c>>,
    is_nested: bool,
    turn: Option<&'a Turn<'a>>,
    analyses: &'a AnalysisCache,
    allowance: Allowance,
}

impl<'a, 'c> PassRun<'a, 'c> {
    /// The symbols of the nearest table around the operation, such as the other functions, as they
    /// were when the nested pipeline began. `None` if there is no such table.
    pub fn symbols(&self) -> Option<&'a SymbolSummary<'c>> {
        self.symbols.map(|symbols| &**symbols)
    }

    /// Whether the pass is in a nested pipeline, and so may be running on other threads too.
    pub fn is_nested(&self) -> bool {
        self.is_nested
    }

    /// Writes text for people to standard error or [elsewhere](super::PassManager::on_report), in
    /// source order at any thread count.
    pub fn report(&self, text: &str) {
        self.context.emit(Diagnostic::report(text));
    }

    /// Says that the pass has edited nothing, so that it is not followed by the verifier. It is
    /// MLIR's `markAllAnalysesPreserved`.
    pub fn mark_unchanged(&self) {
        self.turn.inspect(|turn| turn.is_unchanged.store(true, Ordering::Relaxed));
    }

    /// Adds `amount` to one of the pass's [statistics](super::PassManager::statistics).
    pub fn count(&self, name: &'static str, description: &'static str, amount: usize) {
        if let Some(turn) = self.turn {
            self.settings.statistics.add(turn.added, name, description, amount as u64);
        }
    }

    /// Fails if the run has been [cancelled](super::PassManager::run_until). A pass that takes long
    /// should ask now and then, where it can stop.
    #[inline]
    pub fn check_cancelled(&self) -> Result<()> {
        self.running.cancellations().check()
    }

    /// The analysis `A` of `op`, which is the root or in it. It is computed on the first request,
    /// and again only after something in the root has been edited. Later passes of the pipeline on
    /// the same root share it.
    pub fn analysis<A: Analysis>(&self, module: &mut Module<'c>, op: OpId) -> Outcome<Arc<A>> {
        self.analyses.get(module, op)
    }

    /// Runs another pipeline, with the settings of this run, on the root of `module` or on an
    /// isolated operation in it.
    ///
    /// Its passes may declare new dialects, but nothing that would change a dialect which was
    /// registered when the outermost run began. That also holds for a
    /// [`PassManager`](super::PassManager) that a pass runs.
    pub fn run_pipeline(&self, pipeline: &Pipeline, module: &mut Module<'c>, op: OpId) -> Outcome {
        PassRun::start(
            pipeline,
            self.settings,
            Origin { outer: Some(Arc::clone(self.running)), cancellation: None },
            self.symbols,
            self.allowance,
            module,
            op,
        )
    }

    /// Runs pipelines that are [options](super::PassOptions::add_pipeline) of the pass, and so are
    /// prepared already, on isolated operations in parallel. `job` gives the pipeline and the
    /// symbols for the target with an index. The allowance is divided into `parts`.
    pub(crate) fn run_own_pipelines<'j>(
        &self,
        module: &mut Module<'c>,
        targets: &[OpId],
        parts: usize,
        job: impl Fn(usize) -> (&'j Pipeline, Option<&'j SymbolSummary<'c>>) + Sync,
    ) -> Outcome
    where
        'c: 'j,
    {
        if targets.is_empty() {
            return Ok(());
        }
        let allowance = self.allowance.divided_among(parts);
        let run = PassRun { is_nested: true, allowance, ..*self };
        let outcomes = self.for_each(module, targets, |index, part| {
            let (pipeline, symbols) = job(index);
            check_fit(pipeline, part.op(targets[index])?)?;
            let run = run.seeing(symbols.as_ref().map(|symbols| symbols as _));
            run.steps(pipeline, part, targets[index]).map(drop)
        })?;
        self.last_error(outcomes.into_iter().filter_map(Result::err))
    }

    /// Emits all of `errors` but the last, and fails with that. Being cancelled is one error, last.
    fn last_error(&self, errors: impl Iterator<Item = Diagnostic>) -> Outcome {
        let (cancelled, others): (Vec<_>, Vec<_>) =
            errors.partition(|error| error.kind() == ErrorKind::Cancelled);
        let last =
            others.into_iter().chain(cancelled.into_iter().take(1)).reduce(|earlier, later| {
                self.context.emit(earlier);
                later
            });
        last.map_or(Ok(()), Err)
    }

    /// What is left to this operation among all that the run works on.
    pub(crate) fn allowance(&self) -> Allowance {
        self.allowance
    }

    pub(super) fn start(
        pipeline: &Pipeline,
        settings: &Settings,
        origin: Origin<'_>,
        symbols: Option<LazySymbols<'_, 'c>>,
        allowance: Allowance,
        module: &mut Module<'c>,
        op: OpId,
    ) -> Outcome {
        let (context, target) = (module.context(), module.op(op)?);
        check_fit(pipeline, target)?;
        if origin.outer.as_ref().is_some_and(|outer| outer.depth() >= MAX_PIPELINE_DEPTH) {
            return Err(target.plain_error(format_args!(
                "pipelines started inside passes nest deeper than the limit of \
                 {MAX_PIPELINE_DEPTH}; does a pass start itself?"
            )));
        }
        prepare(pipeline, context, origin.outer.as_deref())?;
        let running = Running::new(context, origin);
        let run = PassRun {
            context,
            settings,
            running: &running,
            symbols,
            is_nested: false,
            turn: None,
            analyses: &AnalysisCache::new(op),
            allowance,
        };
        running.enter(|| {
            if is_root(module, op) {
                return run.steps(pipeline, module, op).map(drop);
            }
            check_isolated(module.op(op)?)?;
            if settings.printing.module_scope {
                let table =
                    module.op(op)?.ancestors().find(|it| it.has_trait(Traits::SYMBOL_TABLE));
                let summary = table.map(|table| Box::new(SymbolSummary::new(table)));
                let run = run.seeing(summary.as_ref().map(|summary| summary as _));
                return run.steps(pipeline, module, op).map(drop);
            }
            module.with_isolated(op, |part, symbols| {
                run.seeing(symbols).steps(pipeline, part, op).map(drop)
            })?
        })
    }

    /// This run, inside a table with `symbols` if there are any.
    fn seeing<'s>(&'s self, symbols: Option<LazySymbols<'s, 'c>>) -> PassRun<'s, 'c> {
        PassRun { symbols: symbols.or(self.symbols.map(|outer| outer as _)), ..*self }
    }

    /// Runs `work` for each of `targets`, on a module in which that target is the root. To dump
    /// the whole module between passes, it is `module` itself, and each pass is lent its target.
    fn for_each<T: Send>(
        &self,
        module: &mut Module<'c>,
        targets: &[OpId],
        work: impl Fn(usize, &mut Module<'c>) -> T + Sync,
    ) -> Outcome<Vec<T>> {
        Ok(match self.settings.printing.module_scope {
            true => (0..targets.len()).map(|index| work(index, module)).collect(),
            false => module.for_each_isolated(targets, work)?,
        })
    }

    /// Runs `pipeline` on `root`, as [`for_each`](Self::for_each) hands it over.
    fn steps(&self, pipeline: &Pipeline, module: &mut Module<'c>, root: OpId) -> Outcome<Checked> {
        let run = PassRun { analyses: &AnalysisCache::new(root), ..self.seeing(None) };
        pipeline.steps.iter().try_fold(None, |checked, step| match step {
            Step::Pass(added) => run.dumped_pass(added, module, root, checked),
            Step::HereOrNested(own) if own.matches(module.op(root)?.name().as_str()) => {
                self.steps(own, module, root)
            }
            Step::Nested(nested) | Step::HereOrNested(nested) => {
                Ok(self.nested(nested, module, root)?.or(checked))
            }
        })
    }

    fn dumped_pass(
        &self,
        added: &Arc<AddedPass>,
        module: &mut Module<'c>,
        root: OpId,
        checked: Checked,
    ) -> Outcome<Checked> {
        self.check_cancelled()?;
        let (pass, printing) = (&*added.pass, &self.settings.printing);
        let before = printing.before_pass(pass, module.op(root)?);
        let outcome = match is_root(module, root) {
            true => self.pass(added, module, root, checked),
            // Analyses do not outlast a loan, since each borrower counts its own versions.
            false => lent(module, root, |part| {
                let run = PassRun { analyses: &AnalysisCache::new(root), ..self.seeing(None) };
                run.pass(added, part, root, None)
            }),
        };
        if let Ok(op) = module.op(root) {
            printing.after_pass(pass, op, outcome.is_err(), before);
        }
        outcome
    }

    /// Runs a pass on `root`, which is the root of `module`, and verifies it.
    fn pass(
        &self,
        added: &Arc<AddedPass>,
        module: &mut Module<'c>,
        root: OpId,
        checked: Checked,
    ) -> Outcome<Checked> {
        let (pass, version) = (&*added.pass, module.version());
        let turn = Turn { added, is_unchanged: AtomicBool::new(false) };
        let run = PassRun { turn: Some(&turn), ..self.seeing(None) };
        let instruments = &self.settings.instruments;
        let outcome = self.timed(pass.title(), || {
            instruments.iter().for_each(|it| it.before_pass(pass, module.root()));
            pass.run(module, &run)
        });
        let is_untouched = module.version() == version;
        let Some(op) = module.try_root().filter(|op| op.id() == root) else {
            let name = pass.name();
            return Err(Diagnostic::error(format_args!(
                "pass '{name}' replaced the operation that it runs on"
            )));
        };
        let outcome = outcome.map_err(|error| blame(pass, op, error)).and_then(|()| {
            let is_known = turn.is_unchanged.load(Ordering::Relaxed) || checked.is_some();
            if is_known && is_untouched {
                return Ok(checked);
            }
            let after = |error: Diagnostic| {
                error.with_note(op.note(format_args!("after pass '{}'", pass.name())))
            };
            self.verify(op, None).map_err(after)
        });
        let told = catch_panic(|| {
            instruments.iter().rev().for_each(|instrument| match &outcome {
                Ok(_) => instrument.after_pass(pass, op),
                Err(error) => instrument.after_failure(pass, op, error),
            })
        });
        let checked = outcome?;
        told.map(|()| checked).map_err(|error| blame(pass, op, error.into()))
    }

    fn nested(&self, pipeline: &Pipeline, module: &mut Module<'c>, root: OpId) -> Outcome<Checked> {
        self.check_cancelled()?;
        let parent = module.op(root)?;
        let targets = targets(pipeline, parent)?;
        if targets.is_empty() {
            check_anchor(pipeline.anchor(), parent)?;
            return Ok(None);
        }
        let summary =
            parent.has_trait(Traits::SYMBOL_TABLE).then(|| Box::new(SymbolSummary::new(parent)));
        let inner = PassRun {
            is_nested: true,
            ..self.seeing(summary.as_ref().map(|summary| summary as _))
        };
        let verified = inner.on_each(pipeline, module, &targets)?;
        // Each target has been verified alone, but not against the others: calls, say.
        match is_root(module, root) {
            true => self.verify(module.root(), Some(&verified)),
            false => lent(module, root, |part| self.verify(part.root(), Some(&verified))),
        }
    }

    fn on_each(
        &self,
        pipeline: &Pipeline,
        module: &mut Module<'c>,
        targets: &[OpId],
    ) -> Outcome<Verified> {
        let run = PassRun { allowance: self.allowance.divided_among(targets.len()), ..*self };
        let outcomes = self
            .for_each(module, targets, |index, part| run.steps(pipeline, part, targets[index]))?;
        let (mut verified, mut errors) = (Verified::with_capacity(targets.len()), Vec::new());
        for (&target, outcome) in targets.iter().zip(outcomes) {
            match outcome {
                Ok(checked) => verified.extend(checked.map(|users| (target, users))),
                Err(error) => errors.push(error),
            }
        }
        self.last_error(errors.into_iter()).map(|()| verified)
    }

    fn verify(&self, op: Op<'_, 'c>, verified: Option<&Verified>) -> Outcome<Checked> {
        self.settings
            .verify_each
            .then(|| self.timed("Verifier", || op.verify_around(verified)))
            .transpose()
    }

    /// Runs code of a pass or a dialect, [guarded] and timed.
    fn timed<T>(&self, title: &str, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        self.settings.times.time(title, || guarded(work))
    }
}

fn is_root(module: &Module<'_>, op: OpId) -> bool {
    module.try_root().is_some_and(|root| root.id() == op)
}

/// Runs `work` on a module whose root is `op`.
fn lent<'c>(
    module: &mut Module<'c>,
    op: OpId,
    work: impl Fn(&mut Module<'c>) -> Outcome<Checked> + Sync,
) -> Outcome<Checked> {
    module.for_each_isolated(&[op], |_, part| work(part))?.remove(0)
}

/// Turns a panic into an error.
fn guarded<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    catch_panic(work)?
}

fn too_late(change: &str) -> Error {
    Error::new(format_args!(
        "{change} while a pipeline is using it; register it before the outer pipeline runs, or \
         declare it in the outer pass"
    ))
}

/// Gives the context what the passes declare, before any of them runs.
fn prepare(pipeline: &Pipeline, context: &Context, outer: Option<&Running>) -> Outcome {
    let passes = pipeline.all_passes();
    let needy: Vec<_> =
        passes.iter().filter_map(|added| Some((&*added.pass, added.needs.as_ref()?))).collect();
    let for_pass = |pass: &dyn Pass, error: Diagnostic| {
        error.with_prefix(format_args!("cannot prepare pass '{}': ", pass.name()))
    };
    if !needy.is_empty() {
        // One append, so that a pass may name a dialect that only a later one defines.
        let all = DialectRegistry::new();
        for &(pass, needs) in &needy {
            needs.append_to(&all).map_err(|error| for_pass(pass, error.into()))?;
        }
        match outer.and_then(|outer| outer.start_on(context)) {
            Some(start) => context.append_beside(&all, start, too_late)?,
            None => context.append_registry(&all)?,
        }
    }
    for (pass, needs) in needy {
        context.preload(needs).map_err(|error| for_pass(pass, error.into()))?;
    }
    passes.iter().try_for_each(|added| {
        guarded(|| added.pass.prepare(context)).map_err(|error| for_pass(&*added.pass, error))
    })
}

/// An error that points nowhere is made to name the pass and point at its operation.
fn blame(pass: &dyn Pass, op: Op<'_, '_>, error: Diagnostic) -> Diagnostic {
    if error.position().is_some() || error.kind() == ErrorKind::Cancelled {
        return error;
    }
    let symbol = op
        .symbol_name()
        .map(|name| format!(" @{}", name.to_str_lossy().escape_debug()))
        .unwrap_or_default();
    let error = error.with_prefix(format_args!(
        "pass '{}' failed on '{}'{symbol}: ",
        pass.name(),
        op.name().as_str()
    ));
    error.at(op.location().position())
}
