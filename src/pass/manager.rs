//! A pipeline with the settings to run it by.

use std::fmt;
use std::io::Write;
use std::ops::{Deref, DerefMut};
use std::time::Duration;

use super::running::{Origin, Running};
use super::statistics::Statistics;
use super::times::Times;
use super::{Instrumentation, IrPrinting, PassRegistry, PassRun, Pipeline};
use crate::ir::{Allowance, Cancellation, Diagnostic, Module, OpId};

/// Runs a [`Pipeline`], to which it dereferences.
///
/// It belongs to no context, and any number of threads may run it at once.
///
/// ```
/// use dialect_registry::{Context, PassManager, PassRegistry, parse_module, transforms};
///
/// let passes = PassRegistry::new();
/// transforms::register_all_passes(&passes)?;
/// let manager = PassManager::parse("builtin.module(builtin.module(cse))", &passes)?;
///
/// let context = Context::new();
/// let mut module = parse_module(&context, "module @a {} module @b {}")?;
/// manager.run(&mut module)?;
/// # Ok::<(), dialect_registry::Diagnostic>(())
/// ```
pub struct PassManager {
    pipeline: Pipeline,
    settings: Settings,
    report_handler: Option<Box<ReportHandler>>,
}

type ReportHandler = dyn Fn(&str) + Send + Sync;

/// What a pipeline started through [`PassRun::run_pipeline`] inherits.
pub(super) struct Settings {
    pub(super) verify_each: bool,
    pub(super) printing: IrPrinting,
    pub(super) times: Times,
    pub(super) statistics: Statistics,
    pub(super) instruments: Vec<Box<dyn Instrumentation>>,
}

impl PassManager {
    /// One with an [empty pipeline](Pipeline::new).
    pub fn new(anchor: impl Into<String>) -> Self {
        Pipeline::new(anchor).into()
    }

    /// One with the [pipeline that `text` describes](Pipeline::parse).
    pub fn parse(text: &str, passes: &PassRegistry) -> Result<Self, Diagnostic> {
        Pipeline::parse(text, passes).map(Self::from)
    }

    /// Sets whether an operation is verified after each pass on it. It is, by default.
    pub fn verify_each(&mut self, enabled: bool) -> &mut Self {
        self.settings.verify_each = enabled;
        self
    }

    /// Sets when IR is printed. Dumps are [reports](Self::on_report).
    pub fn print_ir(&mut self, printing: IrPrinting) -> &mut Self {
        self.settings.printing = printing;
        self
    }

    /// Sends IR dumps and the [reports of passes](PassRun::report) to `handler`, in source order,
    /// instead of standard error. Inside a pass, reports go to the outermost manager.
    pub fn on_report(&mut self, handler: impl Fn(&str) + Send + Sync + 'static) -> &mut Self {
        self.report_handler = Some(Box::new(handler));
        self
    }

    /// Adds callbacks around each pass. Of several, the first is called first before a pass, and
    /// last after it.
    pub fn instrument(&mut self, instrumentation: impl Instrumentation) -> &mut Self {
        self.settings.instruments.push(Box::new(instrumentation));
        self
    }

    /// Starts measuring [times](Self::times), from zero.
    pub fn enable_timing(&mut self) -> &mut Self {
        self.settings.times = Times::enabled();
        self
    }

    /// The time spent in each pass, by [title](super::Pass::title), and last in verifying after
    /// passes. Each is a sum over threads and runs.
    pub fn times(&self) -> Vec<(String, Duration)> {
        let mut totals = self.settings.times.totals();
        // Which pass it first follows depends on the schedule.
        totals.sort_by_key(|(title, _)| title == "Verifier");
        totals
    }

    /// Starts adding up what passes [count](PassRun::count), from zero.
    pub fn enable_statistics(&mut self) -> &mut Self {
        self.settings.statistics = Statistics::enabled();
        self
    }

    /// The pipeline with what each of its passes has counted over all runs, as text for people.
    /// `None` unless [enabled](Self::enable_statistics).
    ///
    /// ```
    /// use dialect_registry::*;
    ///
    /// let mut manager = PassManager::new("builtin.module");
    /// manager.enable_statistics().add(pass_fn("census", |module, run| {
    ///     run.count("children", "Operations in the root", module.root().children().count());
    ///     Ok(())
    /// }))?;
    /// let context = Context::new();
    /// manager.run(&mut parse_module(&context, "module {} module {}")?)?;
    /// let report = manager.statistics().unwrap();
    /// assert!(report.contains("census\n  (S) 2 children - Operations in the root\n"));
    /// # Ok::<(), Diagnostic>(())
    /// ```
    pub fn statistics(&self) -> Option<String> {
        self.settings.statistics.report(&self.pipeline)
    }

    /// Runs the pipeline on the root of `module`.
    ///
    /// If passes fail on several operations, the last error is returned and the earlier ones are
    /// [emitted](crate::Context::emit), as when [verifying](crate::Op::verify). The module is then
    /// partly transformed, and may not verify.
    pub fn run(&self, module: &mut Module<'_>) -> Result<(), Diagnostic> {
        self.run_on(module, root_of(module)?)
    }

    /// Like [`run`](Self::run), but once `cancellation` is cancelled it stops soon, with an error
    /// of the kind [`Cancelled`](crate::ErrorKind::Cancelled). Other runs go on.
    ///
    /// It stops between passes, between the rewrites of a [driver](crate::rewrite), and where a
    /// pass [asks](PassRun::check_cancelled). The module is then partly transformed, as after any
    /// failure.
    ///
    /// ```
    /// use dialect_registry::*;
    ///
    /// let mut manager = PassManager::new("builtin.module");
    /// manager.add(pass_fn("endless", |_, run| loop { run.check_cancelled()? }))?;
    ///
    /// let (context, cancellation) = (Context::new(), Cancellation::new());
    /// let error = std::thread::scope(|scope| {
    ///     scope.spawn(|| cancellation.cancel());
    ///     manager.run_until(&mut Module::new(&context)?, &cancellation)
    /// });
    /// assert_eq!(error.unwrap_err().kind(), ErrorKind::Cancelled);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn run_until(
        &self,
        module: &mut Module<'_>,
        cancellation: &Cancellation,
    ) -> Result<(), Diagnostic> {
        self.run_reporting(module, root_of(module)?, Some(cancellation))
    }

    /// Like [`run`](Self::run), on the root or on an isolated operation in it.
    pub fn run_on(&self, module: &mut Module<'_>, op: OpId) -> Result<(), Diagnostic> {
        self.run_reporting(module, op, None)
    }

    fn run_reporting(
        &self,
        module: &mut Module<'_>,
        op: OpId,
        cancellation: Option<&Cancellation>,
    ) -> Result<(), Diagnostic> {
        let (context, origin) =
            (module.context(), Origin { outer: Running::current(), cancellation });
        if origin.outer.as_ref().is_some_and(|outer| outer.start_on(context).is_some()) {
            return self.run_emitting_reports(module, op, origin, Allowance::default());
        }
        let (outcome, emitted) = context.capture_diagnostics(|| {
            self.run_emitting_reports(module, op, origin, Allowance::default())
        });
        for diagnostic in emitted {
            match (diagnostic.report_text(), &self.report_handler) {
                (Some(text), Some(handler)) => handler(text),
                // With standard error closed there is nowhere left to report to.
                (Some(text), None) => drop(std::io::stderr().write_all(text.as_bytes())),
                (None, _) => context.emit(diagnostic),
            }
        }
        outcome
    }

    /// Leaves it to the caller to tell reports from diagnostics.
    pub(crate) fn run_emitting_reports(
        &self,
        module: &mut Module<'_>,
        op: OpId,
        origin: Origin<'_>,
        allowance: Allowance,
    ) -> Result<(), Diagnostic> {
        PassRun::start(&self.pipeline, &self.settings, origin, None, allowance, module, op)
    }
}

fn root_of(module: &Module<'_>) -> Result<OpId, Diagnostic> {
    let root = module.try_root().map(|root| root.id());
    root.ok_or_else(|| Diagnostic::error("cannot run passes on a module with no root"))
}

impl From<Pipeline> for PassManager {
    fn from(pipeline: Pipeline) -> Self {
        let settings = Settings {
            verify_each: true,
            printing: IrPrinting::default(),
            times: Times::default(),
            statistics: Statistics::default(),
            instruments: Vec::new(),
        };
        PassManager { pipeline, settings, report_handler: None }
    }
}

impl Deref for PassManager {
    type Target = Pipeline;

    fn deref(&self) -> &Pipeline {
        &self.pipeline
    }
}

impl DerefMut for PassManager {
    fn deref_mut(&mut self) -> &mut Pipeline {
        &mut self.pipeline
    }
}

impl fmt::Display for PassManager {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pipeline.fmt(f)
    }
}

impl fmt::Debug for PassManager {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PassManager({})", self.pipeline)
    }
}
