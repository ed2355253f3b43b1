//! `PassManager`, and passes written in Python.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use dialect_registry::pass::FnPass;
use dialect_registry::{
    self as lib, IrPrinting, PassRegistry, PassSelection, Pipeline, PrintOptions,
};
use parking_lot::Mutex;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::Context;
use crate::callback;
use crate::context::defaults::{self, Frame};
use crate::error::Raise;
use crate::ir::store::Store;
use crate::ir::{Handle, Module, Operation, OperationBase};
use crate::kept::{Keeper, Kept, key_of};
use crate::objects::{Object, add_classes};

/// The passes that pipelines may name.
pub(crate) static PASSES: LazyLock<PassRegistry> = LazyLock::new(|| {
    let passes = PassRegistry::new();
    lib::transforms::register_all_passes(&passes).expect("the bundled passes have distinct names");
    passes
});

/// The second argument of a pass.
#[pyclass(frozen, module = "dialect_registry.passmanager")]
struct ExternalPass {
    failed: AtomicBool,
}

#[pymethods]
impl ExternalPass {
    fn signal_pass_failure(&self) {
        self.failed.store(true, Relaxed);
    }
}

/// A pass that calls `function(operation, pass_)`, with the operation's context and location as the
/// defaults.
fn python_pass(function: Kept, name: String, description: &str, anchor: &str) -> FnPass {
    let what = format!("the pass '{name}'");
    let pass = lib::pass_fn(name, move |module, _| {
        let (id, location) = (module.root().id(), module.root().location());
        let outcome = callback::call(&what, |py| {
            let context = Context::of(py, module.context().id())?;
            Store::lend_mut(module, context.get(), |store| {
                let operation = Operation::wrap(py, Handle::new(context.clone_ref(py), store, id))?;
                let pass = Bound::new(py, ExternalPass { failed: AtomicBool::new(false) })?;
                let mut frame = Frame::of(py, &context);
                frame.location = Some(operation.getattr("location")?.unbind());
                frame.isolate(|| function.get(py)?.call1((operation, &pass)))?;
                Ok(pass.get().failed.load(Relaxed))
            })
        });
        match outcome {
            Ok(false) => Ok(()),
            Ok(true) => Err(lib::Diagnostic::error(format!("{what} failed")).at_location(location)),
            Err(error) => Err(lib::Diagnostic::from(error).at_location(location)),
        }
    });
    let pass = pass.described_as(description);
    if anchor.is_empty() { pass } else { pass.on(anchor) }
}

#[pyfunction]
fn register_pass(
    function: &Object<'_>,
    name: String,
    description: &str,
    op_name: &str,
) -> PyResult<()> {
    static FOR_GOOD: PyOnceLock<Keeper> = PyOnceLock::new();
    let keeper = FOR_GOOD.get_or_try_init(function.py(), || Keeper::new(function.py()))?;
    let pass = python_pass(keeper.keep_function(function)?, name, description, op_name);
    PASSES.register_keyed(key_of(function)?, move || pass.clone()).or_runtime_error()
}

/// Each run works on a copy, so threads and callbacks may share a manager freely.
#[derive(Clone)]
struct Settings {
    pipeline: Arc<Pipeline>,
    verifies: bool,
    printing: IrPrinting,
}

/// A pipeline of passes.
#[pyclass(frozen, module = "dialect_registry.passmanager")]
struct PassManager {
    context: Py<Context>,
    /// The functions of its passes.
    keeper: Keeper,
    settings: Mutex<Settings>,
}

impl PassManager {
    fn with(py: Python<'_>, pipeline: Pipeline, context: Option<Py<Context>>) -> PyResult<Self> {
        let settings = Settings {
            pipeline: Arc::new(pipeline),
            verifies: true,
            printing: IrPrinting::default(),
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
        print_before_all=false, print_after_all=true, *, print_after_change=false, print_after_failure=false,
        enable_debug_info=false, print_generic_op_form=false
    ))]
    fn enable_ir_printing(
        &self,
        print_before_all: bool,
        print_after_all: bool,
        print_after_change: bool,
        print_after_failure: bool,
        enable_debug_info: bool,
        print_generic_op_form: bool,
    ) {
        let select = |all| if all { PassSelection::All } else { PassSelection::None };
        self.settings.lock().printing = IrPrinting {
            before: select(print_before_all),
            after: select(print_after_all && !print_after_failure),
            only_after_change: print_after_change,
            after_failure: print_after_failure,
            module_scope: false,
            options: PrintOptions {
                generic: print_generic_op_form,
                debug_info: enable_debug_info,
                ..Default::default()
            },
        };
    }

    /// Runs the passes on an operation or a `Module`, and raises an `MLIRError` if one fails.
    fn run(&self, operation: &Object<'_>) -> PyResult<()> {
        let handle = match operation.cast::<Module>() {
            Ok(module) => &module.get().0,
            Err(_) => operation.cast::<OperationBase>()?.get().handle()?,
        };
        self.context.get().check(handle.context.get().raw(), "operation")?;
        let settings = self.settings.lock().clone();
        handle.transform(operation.py(), "Failure while executing pass pipeline", |ir, op| {
            let mut manager = lib::PassManager::from(Arc::unwrap_or_clone(settings.pipeline));
            manager.verify_each(settings.verifies).print_ir(settings.printing);
            // As the root, an outermost operation need not be lent out.
            let is_promoted = ir.try_root().is_none() && ir.op(op)?.block().is_none();
            if is_promoted {
                ir.set_root(op)?;
            }
            let outcome = manager.run_on(ir, op);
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

pub(crate) fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    add_classes!(module; ExternalPass, PassManager);
    module.add_function(wrap_pyfunction!(register_pass, module)?)
}
