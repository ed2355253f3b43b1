//! Dialects that `dialect-import` has made. `_imported.py` builds their classes.

use std::path::PathBuf;

use dialect_registry::define::OpDefinition;
use dialect_registry::tablegen;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::Destination;
use crate::Context;
use crate::attributes::Attribute;
use crate::context::{classes, defaults};
use crate::error::Raise;
use crate::objects::Object;

/// Registers the dialects that `dialect-import` has put in a folder, and returns their namespaces.
/// Each file is read when its dialect is first needed.
#[pyfunction]
pub(super) fn load_dialect_folder(
    destination: &Object<'_>,
    path: PathBuf,
) -> PyResult<Vec<String>> {
    let (py, destination) = (destination.py(), Destination::of(destination)?);
    let load = || match destination {
        Destination::Registry(registry) => tablegen::register_folder(&registry.raw, path),
        Destination::Context(context) => tablegen::append_folder(context.raw(), path),
    };
    let namespaces = Context::detached(py, load).or_runtime_error()?;
    // The context may have met their operations as unregistered ones, which have no class.
    classes::forget_classes();
    Ok(namespaces)
}

/// The attribute that stands for `values` in the enumeration `part` of an imported operation.
#[pyfunction]
pub(super) fn case_attribute<'py>(
    py: Python<'py>,
    operation: &str,
    part: &str,
    values: Vec<u64>,
    context: Option<Py<Context>>,
) -> PyResult<Object<'py>> {
    let context = defaults::context(py, context)?;
    let name = context.get().raw().operation_name(operation);
    let found = name.interface::<OpDefinition>().or_runtime_error()?.and_then(|definition| {
        Some((definition, definition.parts().iter().position(|it| it.name == part)?))
    });
    let Some((definition, index)) = found else {
        return Err(PyValueError::new_err(format!(
            "this context has no '{operation}' with an attribute '{part}'; give it the folder that \
             the class came from, with load_dialect_folder"
        )));
    };
    let made = definition.case_attribute(name.context(), index, &values);
    let refuse = |cause| PyValueError::new_err(format!("'{part}' cannot be {values:?}: {cause}"));
    Attribute::wrap(py, &context, made.map_err(refuse)?)
}
