//! Initializers and extensions that are written in Python.

use std::cell::Cell;

use dialect_registry::{self as lib, loading_context};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use super::Context;
use crate::callback;
use crate::kept::{Keeper, Kept, Products};
use crate::objects::Object;

thread_local! {
    /// Those of the context that this thread is constructing.
    static UNBORN: Cell<Option<Products>> = const { Cell::new(None) };
}

fn with_unborn<R>(products: Option<Products>, work: impl FnOnce(Option<&Products>) -> R) -> R {
    let outer = UNBORN.replace(products);
    let outcome = work(outer.as_ref());
    UNBORN.set(outer);
    outcome
}

/// Runs `construct`, which makes the context that will have `products`.
pub(super) fn constructing<R>(products: Products, construct: impl FnOnce() -> R) -> R {
    with_unborn(Some(products), |_| construct())
}

/// Runs the initializer or extension `function`, which messages call `what`. `convert` gets its
/// result, and a keeper for the objects in that.
pub(crate) fn call<R>(
    what: &str,
    function: &Kept,
    convert: impl FnOnce(Object<'_>, &Keeper) -> PyResult<R>,
) -> lib::Result<R> {
    let outcome = callback::call(what, |py| {
        with_unborn(None, |unborn| {
            let keeper = match (unborn, loading_context()) {
                (Some(products), _) => products.keeper_for(py, function)?,
                (None, Some(id)) => Context::of(py, id)?.get().products.keeper_for(py, function)?,
                (None, None) => {
                    return Err(PyRuntimeError::new_err("the context was not created from Python"));
                }
            };
            convert(function.get(py)?.call0()?, &keeper)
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
