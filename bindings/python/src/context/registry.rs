//! `DialectRegistry`.

use dialect_registry as lib;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::error::Raise;
use crate::kept::Keeper;
use crate::objects::{Object, capsule, each, holds_context};

/// The dialects and extensions that a context may load.
#[pyclass(frozen, weakref, module = "dialect_registry.ir")]
pub(crate) struct DialectRegistry {
    pub(crate) raw: lib::DialectRegistry,
    /// The Python functions that its dialects and extensions call.
    pub(crate) keeper: Keeper,
}
capsule!(DialectRegistry, c"dialect_registry.ir.DialectRegistry._CAPIPtr");
holds_context!(DialectRegistry, |this| &this.keeper.0);

#[pymethods]
impl DialectRegistry {
    #[new]
    fn new(py: Python<'_>) -> PyResult<Self> {
        Ok(DialectRegistry { raw: lib::DialectRegistry::new(), keeper: Keeper::new(py)? })
    }

    /// The registered namespaces, in ascending order.
    #[getter]
    fn dialect_names(&self) -> Vec<String> {
        self.raw.dialect_names()
    }

    fn __contains__(&self, namespace: &str) -> bool {
        self.raw.get(namespace).is_some()
    }

    /// Registers the dialects that come with the package: those named, or else all.
    #[pyo3(signature = (names=None))]
    fn add_standard_dialects(&self, names: Option<Object<'_>>) -> PyResult<()> {
        lib::dialects::register_all_inlining(&self.raw);
        let Some(names) = names else {
            return lib::register_all_dialects(&self.raw).or_runtime_error();
        };
        let standard = lib::DialectRegistry::new();
        lib::register_all_dialects(&standard).or_runtime_error()?;
        let chosen = each(&names, |name| {
            standard.get(name.extract()?).ok_or_else(|| {
                let known = standard.dialect_names().join(", ");
                PyValueError::new_err(format!(
                    "'{name}' is not a standard dialect; they are {known}"
                ))
            })
        })?;
        self.raw.insert_all(chosen).or_runtime_error()
    }

    /// Adds all that this holds to another registry.
    fn append_to(&self, py: Python<'_>, destination: &Self) -> PyResult<()> {
        self.raw.append_to(&destination.raw).or_runtime_error()?;
        destination.keeper.keep_all(py, &self.keeper)
    }
}
