//! Python objects that are attached to operations: verifiers, and models of named interfaces.

use std::cell::Cell;

use dialect_registry::{Diagnostic, Model, Op, OpVerifier, interface, irdl};
use pyo3::prelude::*;

use crate::Context;
use crate::callback;
use crate::context::defaults::Frame;
use crate::error::Raise;
use crate::ir::store::Store;
use crate::ir::{Handle, OpView};
use crate::kept::Kept;
use crate::objects::Object;

/// A function of an operation that returns what is wrong with it, or `None`.
pub(super) struct Verifier(pub(super) Kept);
interface!(Verifier, verifier = OpVerifier(run_attached_verifiers));

/// Any object, as the model of an interface that Python knows by name.
pub(super) struct Attached(pub(super) Kept);
interface!(Attached);

thread_local! {
    /// The address of the module that a verifier on this thread is looking at.
    static VERIFYING: Cell<usize> = const { Cell::new(0) };
}

impl irdl::VerifyOperation for Verifier {
    fn verify(&self, op: Op<'_, '_>) -> Result<(), Diagnostic> {
        // Printing verifies first, so a verifier that prints would call itself without end.
        let module = std::ptr::from_ref(op.module()).addr();
        let outer = VERIFYING.replace(module);
        if outer == module {
            return Ok(());
        }
        let complaint = callback::call("verifier", |py| {
            let context = Context::of(py, op.context().id())?;
            Store::lend(op, context.get(), |store| {
                let view = OpView::wrap(py, Handle::new(context.clone_ref(py), store, op.id()))?;
                Frame::of(py, &context)
                    .isolate(|| self.0.get(py)?.call1((view,)))?
                    .extract::<Option<String>>()
            })
        });
        VERIFYING.set(outer);
        complaint
            .unwrap_or_else(|error| Some(error.to_string()))
            .map_or(Ok(()), |complaint| Err(op.error(complaint)))
    }
}

fn run_attached_verifiers(op: Op<'_, '_>) -> Result<(), Diagnostic> {
    let mut verifiers = op.name().models()?.iter().filter_map(Model::get::<Verifier>);
    verifiers.try_for_each(|verifier| irdl::VerifyOperation::verify(verifier, op))
}

#[pymethods]
impl Context {
    /// The model of `interface` that an extension gave the operation, or `None`. It loads the
    /// dialect.
    fn get_operation_interface<'py>(
        &self,
        py: Python<'py>,
        operation_name: &str,
        interface: &str,
    ) -> PyResult<Option<Object<'py>>> {
        let name = self.raw().operation_name(operation_name);
        let models = name.models().or_runtime_error()?;
        Model::find_named(models, interface).map(|Attached(model)| model.get(py)).transpose()
    }
}
