//! Initializers and extensions that are written in Python.
//!
//! Inside one, the library answers from what is loaded already, though a dialect can be asked for.
//! Python code expects the usual answers, so here it is asked for first.

use std::cell::Cell;

use dialect_registry::{self as lib, Name, NameKind, Source, loading_context};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use super::Context;
use crate::callback;
use crate::kept::Keeper;

thread_local! {
    /// The keeper of the context that this thread is constructing.
    static UNBORN: Cell<Option<Keeper>> = const { Cell::new(None) };
}

fn with_unborn<R>(keeper: Option<Keeper>, work: impl FnOnce(Option<&Keeper>) -> R) -> R {
    let outer = UNBORN.replace(keeper);
    let outcome = work(outer.as_ref());
    UNBORN.set(outer);
    outcome
}

/// Runs `construct`, which makes the context that will have `keeper`.
pub(super) fn constructing<R>(keeper: Keeper, construct: impl FnOnce() -> R) -> R {
    with_unborn(Some(keeper), |_| construct())
}

/// Runs the initializer or extension `what`. `body` gets the keeper of the context that it runs for.
pub(crate) fn call<R>(what: &str, body: impl FnOnce(Python<'_>, &Keeper) -> PyResult<R>) -> lib::Result<R> {
    let outcome = callback::call(what, |py| {
        with_unborn(None, |unborn| match (unborn, loading_context()) {
            (Some(keeper), _) => body(py, keeper),
            (None, Some(id)) => body(py, &Context::of(py, id)?.get().keeper),
            (None, None) => Err(PyRuntimeError::new_err("the context was not created from Python")),
        })
    });
    outcome.map_err(|error| match error.to_string() {
        text if text.contains("loading is waiting for itself") && !text.contains(TOO_EARLY) => {
            lib::Error::new(format!("{text}\n{TOO_EARLY}"))
        }
        _ => error,
    })
}

const TOO_EARLY: &str = "note: an initializer or extension runs before its own dialects are loaded, so it cannot \
    parse, build or ask about what they define; do that later, for instance in a function that it attaches";

/// Whether a registered dialect or extension declares `name`. This loads its dialect.
#[inline]
pub(crate) fn is_declared<K: NameKind>(name: Name<'_, K>) -> lib::Result<bool> {
    Ok(name.is_registered()? || loading_context().is_some() && name.dialect()?.is_some() && name.is_registered()?)
}

impl Context {
    /// Runs `parse` as [`diagnosed`](Self::diagnosed) does. `what` is for the error.
    pub(crate) fn parsed<R: Send>(
        context: &Py<Self>,
        py: Python<'_>,
        what: &str,
        source: Source<'_>,
        parse: impl Fn(&'static lib::Context, Source<'_>) -> Result<R, lib::Diagnostic> + Sync + Send,
    ) -> PyResult<R> {
        let raw = context.get().raw();
        Self::diagnosed(context, py, format_args!("Unable to parse {what}"), || {
            // The parser asks for a dialect only once it has missed one of its names. So rehearse,
            // until that loads no more.
            let mut loaded = 0;
            while loading_context().is_some() && loaded < raw.loaded_dialects().len() {
                loaded = raw.loaded_dialects().len();
                drop(raw.capture_diagnostics(|| parse(raw, source.clone())));
            }
            Ok(parse(raw, source))
        })
    }
}
