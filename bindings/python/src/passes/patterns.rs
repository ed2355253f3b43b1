//! Running the library's drivers with patterns in Python. `rewrite.py` is the public face of this.
//!
//! A pattern edits through the ordinary classes. The module records those edits like any others,
//! which is how the driver learns of them.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use dialect_registry::rewrite::{self, Greedy, Pattern, PatternSet, RegionSimplification};
use dialect_registry::{self as lib, OpId};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use super::handle_of;
use super::rewriter::PatternRewriter;
use crate::context::defaults::Frame;
use crate::ir::store::Ir;
use crate::ir::{Handle, OpView};
use crate::location::Location;
use crate::objects::Object;
use crate::{Context, callback};

/// The name of the operation, the function, its name and its benefit.
type Entry = (String, Py<PyAny>, String, i32);

/// Calls `function(operation, rewriter)`, and returns whether it matched. `top` is the operation
/// that the driver runs on.
fn call(
    function: &Py<PyAny>,
    top: &Handle<OpId>,
    rewriter: &mut rewrite::Rewriter<'_, '_>,
) -> lib::Result<bool> {
    let id = rewriter.root();
    let (has_matched, keeps_top) = callback::call("it", |py| {
        top.store.reenter(rewriter, || {
            let handle = top.to(py, id);
            let (name, location) = handle.read(py, |op| (op.name(), op.location()))?;
            let given = Bound::new(py, PatternRewriter::at(py, &handle)?)?;
            let operation = OpView::wrap_named(py, handle, name)?;
            let mut frame = Frame::of(py, &top.context);
            let location = Location::new(top.context.clone_ref(py), location)?;
            frame.location = Some(Py::new(py, location)?.into_any());
            let answer = frame.isolate(|| function.bind(py).call1((operation, &given)));
            given.get().end();
            Ok((has_matched(&answer?)?, top.read(py, |_| ()).is_ok()))
        })
    })?;
    match keeps_top {
        true => Ok(has_matched),
        false => Err(lib::Error::new("it erased the operation that the patterns are applied to")),
    }
}

/// As in MLIR, a true answer is a failure.
fn has_matched(answer: &Object<'_>) -> PyResult<bool> {
    match answer.extract::<Option<bool>>() {
        Ok(has_failed) => Ok(has_failed != Some(true)),
        Err(_) => Err(PyTypeError::new_err(format!(
            "a pattern must return None after a rewrite, or True if it does not match, not {}",
            answer.get_type().name()?
        ))),
    }
}

fn drive<R: Send>(
    operation: &Object<'_>,
    context: &Context,
    entries: Vec<Entry>,
    driver: impl FnOnce(&mut Ir, OpId, &PatternSet) -> Result<R, lib::Diagnostic> + Send,
) -> PyResult<R> {
    let (py, handle) = (operation.py(), handle_of(operation)?);
    context.check(handle.context.get().raw(), "operation")?;
    let top = Arc::new(handle.copy(py));
    let pattern = |(root, function, name, benefit): Entry| {
        let parts = Arc::new((function, Arc::clone(&top)));
        let pattern = Pattern::on_name(root, name, move |_, then| {
            let parts = Arc::clone(&parts);
            then.attempt(move |rewriter| call(&parts.0, &parts.1, rewriter))
        });
        pattern.with_benefit(benefit)
    };
    // It holds Python's objects, so it is dropped here, where the thread is attached.
    let patterns: PatternSet = entries.into_iter().map(pattern).collect();
    handle.transform(py, "Failure while applying patterns", |ir, op| {
        // A panic would leave the driver's own recording on. The end of this one turns it off.
        ir.recording(&mut Vec::new(), |ir| {
            catch_unwind(AssertUnwindSafe(|| driver(ir, op, &patterns)))
                .unwrap_or_else(|panic| explain(ir, op, panic))
        })
    })
}

/// Folds panic on an operation that breaks its rules, and a pattern can build any.
#[cold]
fn explain<R>(ir: &Ir, op: OpId, panic: Box<dyn Any + Send>) -> Result<R, lib::Diagnostic> {
    let note = "the driver cannot go on with invalid IR; correct the input or the pattern";
    ir.op(op)?.verify().map_err(|error| error.with_note(lib::Diagnostic::note(note)))?;
    resume_unwind(panic)
}

/// The parts of a `GreedyRewriteConfig`. A negative bound stands for none.
#[derive(FromPyObject)]
pub(super) struct Config {
    max_iterations: i64,
    max_num_rewrites: i64,
    rewrite_limit: Option<usize>,
    use_top_down_traversal: bool,
    enable_folding: bool,
    enable_constant_cse: bool,
}

/// Returns `None` if the IR has settled, and else the names of the patterns that still matched.
#[pyfunction]
pub(super) fn apply_greedily(
    operation: &Object<'_>,
    context: &Context,
    patterns: Vec<Entry>,
    config: Config,
    visits_new_ops: bool,
    region_level: u8,
) -> PyResult<Option<Vec<String>>> {
    let bound = |option: i64| usize::try_from(option).unwrap_or(usize::MAX);
    let greedy = Greedy {
        top_down: config.use_top_down_traversal,
        folds: config.enable_folding,
        gathers_constants: config.enable_constant_cse,
        visits_new_ops,
        regions: match region_level {
            0 => RegionSimplification::Disabled,
            1 => RegionSimplification::Normal,
            _ => RegionSimplification::Aggressive,
        },
        max_sweeps: bound(config.max_iterations),
        max_rewrites_in_sweep: bound(config.max_num_rewrites),
        rewrite_limit: config.rewrite_limit,
    };
    let outcome = drive(operation, context, patterns, |ir, op, set| greedy.apply(ir, op, set))?;
    Ok((!outcome.has_settled).then(|| outcome.unsettled_patterns.into_iter().collect()))
}

#[pyfunction]
pub(super) fn apply_once(
    operation: &Object<'_>,
    context: &Context,
    patterns: Vec<Entry>,
) -> PyResult<()> {
    drive(operation, context, patterns, rewrite::apply_once).map(drop)
}
