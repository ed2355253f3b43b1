//! `PassManager`, and passes and patterns written in Python.

mod manager;
mod patterns;
mod rewriter;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use dialect_registry::pass::FnPass;
use dialect_registry::{self as lib, PassRegistry};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::Context;
use crate::callback;
use crate::context::defaults::Frame;
use crate::error::Raise;
use crate::ir::store::Store;
use crate::ir::{Handle, Module, Operation, OperationBase};
use crate::kept::{Keeper, Kept, key_of};
use crate::objects::{Object, add_classes, add_functions};

/// The passes that pipelines may name.
pub(crate) static PASSES: LazyLock<PassRegistry> = LazyLock::new(|| {
    let passes = PassRegistry::new();
    lib::transforms::register_all_passes(&passes).expect("the bundled passes have distinct names");
    passes
});

/// The handle of an operation or a `Module`.
fn handle_of<'a>(operation: &'a Object<'_>) -> PyResult<&'a Handle<lib::OpId>> {
    match operation.cast::<Module>() {
        Ok(module) => Ok(&module.get().0),
        Err(_) => operation.cast::<OperationBase>()?.get().handle(),
    }
}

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

pub(crate) fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    add_classes!(module; ExternalPass, manager::PassDisplayMode, manager::PassManager, rewriter::PatternRewriter);
    add_functions!(module;
        patterns::apply_greedily,
        patterns::apply_once,
        register_pass,
    );
    Ok(())
}
