//! `PassManager`.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use dialect_registry::{self as lib, IrPrinting, PassSelection, Pipeline, PrintOptions};
use parking_lot::Mutex;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::{PASSES, handle_of, python_pass};
use crate::Context;
use crate::context::defaults;
use crate::error::Raise;
use crate::kept::Keeper;
use crate::objects::{Object, capsule, enumeration};

enumeration!(pub(super) PassDisplayMode in "dialect_registry.passmanager": LIST, PIPELINE);

/// Each run works on a copy, so threads and callbacks may share a manager freely.
#[derive(Clone)]
struct Settings {
    pipeline: Arc<Pipeline>,
    verifies: bool,
    printing: IrPrinting,
    counts: bool,
    times: bool,
}

/// A pipeline of passes.
#[pyclass(frozen, module = "dialect_registry.passmanager")]
pub(super) struct PassManager {
    context: Py<Context>,
    /// The functions of its passes.
    keeper: Keeper,
    settings: Mutex<Settings>,
}
capsule!(PassManager, c"dialect_registry.passmanager.PassManager._CAPIPtr");

impl PassManager {
    fn with(py: Python<'_>, pipeline: Pipeline, context: Option<Py<Context>>) -> PyResult<Self> {
        let settings = Settings {
            pipeline: Arc::new(pipeline),
            verifies: true,
            printing: IrPrinting::default(),
            counts: false,
            times: false,
        };
        let (context, keeper) = (defaults::context(py, context)?, Keeper::new(py)?);
        Ok(PassManager { context, keeper, settings: Mutex::new(settings) })
    }
}

#[pymethods]
impl PassManager {
    #[new]
    #[pyo3(signature = (anchor_op="any", context=None))]
    fn new(py: Python<'_>, anchor_op: &str, context: Option<Py<Context>>) -> PyResult<Self> {
        Self::with(py, Pipeline::new(anchor_op), context)
    }

    #[staticmethod]
    #[pyo3(signature = (pipeline, context=None))]
    fn parse(py: Python<'_>, pipeline: &str, context: Option<Py<Context>>) -> PyResult<Self> {
        Self::with(py, Pipeline::parse(pipeline, &PASSES).or_value_error()?, context)
    }

    /// Adds passes by their text, or a function of an operation and an `ExternalPass`.
    #[pyo3(signature = (pipeline, name=None, argument="", description="", op_name=""))]
    fn add(
        &self,
        pipeline: &Object<'_>,
        name: Option<String>,
        argument: &str,
        description: &str,
        op_name: &str,
    ) -> PyResult<()> {
        if let Ok(text) = pipeline.extract::<&str>() {
            let outcome =
                Arc::make_mut(&mut self.settings.lock().pipeline).add_text(text, &PASSES).map(drop);
            return outcome.or_value_error();
        }
        let name = match name.filter(|_| argument.is_empty()) {
            Some(name) => name,
            None if !argument.is_empty() => argument.to_owned(),
            None => pipeline
                .getattr("__name__")
                .or_else(|_| pipeline.get_type().getattr("__name__"))?
                .extract()?,
        };
        let pass = python_pass(self.keeper.keep_function(pipeline)?, name, description, op_name);
        let outcome =
            Arc::make_mut(&mut self.settings.lock().pipeline).add_or_nest(Box::new(pass)).map(drop);
        outcome.or_value_error()
    }

    fn enable_verifier(&self, enable: bool) {
        self.settings.lock().verifies = enable;
    }

    /// Has the IR printed to standard error around passes.
    #[pyo3(signature = (
        print_before_all=false, print_after_all=true, print_module_scope=false,
        print_after_change=false, print_after_failure=false, large_elements_limit=None,
        large_resource_limit=None, enable_debug_info=false, print_generic_op_form=false,
        tree_printing_dir_path=None
    ))]
    #[allow(clippy::too_many_arguments, reason = "MLIR's signature")]
    fn enable_ir_printing(
        &self,
        print_before_all: bool,
        print_after_all: bool,
        print_module_scope: bool,
        print_after_change: bool,
        print_after_failure: bool,
        large_elements_limit: Option<u64>,
        large_resource_limit: Option<u64>,
        enable_debug_info: bool,
        print_generic_op_form: bool,
        tree_printing_dir_path: Option<PathBuf>,
    ) -> PyResult<()> {
        if tree_printing_dir_path.is_some() {
            return Err(PyValueError::new_err(
                "IR is printed to standard error only; leave out tree_printing_dir_path",
            ));
        }
        let select = |all| if all { PassSelection::All } else { PassSelection::None };
        self.settings.lock().printing = IrPrinting {
            before: select(print_before_all),
            after: select(print_after_all && !print_after_failure),
            only_after_change: print_after_change,
            after_failure: print_after_failure,
            module_scope: print_module_scope,
            options: PrintOptions {
                generic: print_generic_op_form,
                debug_info: enable_debug_info,
                elide_elements_over: large_elements_limit,
                // As in MLIR, and unlike in `get_asm`.
                elide_resources_over: large_resource_limit.or(large_elements_limit),
                ..Default::default()
            },
        };
        Ok(())
    }

    /// Has what the passes count in each run printed to standard error.
    #[pyo3(signature = (displayMode=PassDisplayMode::PIPELINE))]
    #[allow(non_snake_case, reason = "MLIR's keyword")]
    fn enable_statistics(&self, displayMode: PassDisplayMode) -> PyResult<()> {
        if displayMode != PassDisplayMode::PIPELINE {
            return Err(PyValueError::new_err(
                "statistics are shown by pipeline only; leave out displayMode",
            ));
        }
        self.settings.lock().counts = true;
        Ok(())
    }

    /// Has the time that the passes take in each run printed to standard error.
    fn enable_timing(&self) {
        self.settings.lock().times = true;
    }

    /// Runs the passes on an operation or a `Module`, and raises an `MLIRError` if one fails.
    fn run(&self, operation: &Object<'_>) -> PyResult<()> {
        let handle = handle_of(operation)?;
        self.context.get().check(handle.context.get().raw(), "operation")?;
        let settings = self.settings.lock().clone();
        handle.transform(operation.py(), "Failure while executing pass pipeline", |ir, op| {
            let mut manager = lib::PassManager::from(Arc::unwrap_or_clone(settings.pipeline));
            manager.verify_each(settings.verifies).print_ir(settings.printing);
            if settings.counts {
                manager.enable_statistics();
            }
            if settings.times {
                manager.enable_timing();
            }
            // As the root, an outermost operation need not be lent out.
            let is_promoted = ir.try_root().is_none() && ir.op(op)?.block().is_none();
            if is_promoted {
                ir.set_root(op)?;
            }
            let start = Instant::now();
            let outcome = manager.run_on(ir, op);
            let times = settings.times.then(|| timing_report(&manager.times(), start.elapsed()));
            for report in manager.statistics().into_iter().chain(times) {
                // With standard error closed there is nowhere left to report to.
                drop(std::io::stderr().write_all(report.as_bytes()));
            }
            if is_promoted {
                ir.set_root(None)?;
            }
            outcome
        })
    }

    fn __str__(&self) -> String {
        self.settings.lock().pipeline.to_string()
    }

    fn __traverse__(&self, visit: pyo3::PyVisit<'_>) -> Result<(), pyo3::PyTraverseError> {
        visit.call(&self.context)?;
        visit.call(&self.keeper.0)
    }
}

/// Each pass is a sum over threads, so together they may take longer than the `total`.
fn timing_report(times: &[(String, Duration)], total: Duration) -> String {
    let mut text = format!("Execution time report: {:.4} seconds\n", total.as_secs_f64());
    for (title, time) in times {
        let share = 100.0 * time.div_duration_f64(total);
        _ = writeln!(text, "{:10.4} ({share:5.1}%)  {title}", time.as_secs_f64());
    }
    text
}
