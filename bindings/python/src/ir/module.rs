//! `Module`.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

use dialect_registry::{self as lib, OpId, PrintOptions, Source};
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;

use super::block::Block;
use super::store::Ir;
use super::{Handle, Operation, print};
use crate::Context;
use crate::context::{defaults, live_modules};
use crate::error::Raise;
use crate::location::Location;
use crate::objects::{Object, bytes_of, capsule, dump, holds_context};

/// A `builtin.module` operation that is in no other.
#[pyclass(frozen, weakref, module = "dialect_registry.ir")]
pub(crate) struct Module(pub(crate) Handle<OpId>);
capsule!(Module, c"dialect_registry.ir.Module._CAPIPtr");
holds_context!(Module, |this| &this.0.context);

impl Module {
    fn owning(context: Py<Context>, ir: Ir) -> Self {
        live_modules(context.get().raw()).fetch_add(1, Relaxed);
        Module(Handle::owning(context, ir))
    }

    fn from_source(
        py: Python<'_>,
        source: Source<'_>,
        context: Option<Py<Context>>,
    ) -> PyResult<Self> {
        let context = defaults::context(py, context)?;
        let ir =
            Context::parsed(&context, py, "module assembly", |raw| lib::parse_module(raw, source))?;
        Ok(Self::owning(context, ir))
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        live_modules(self.0.context.get().raw()).fetch_sub(1, Relaxed);
    }
}

#[pymethods]
impl Module {
    #[staticmethod]
    #[pyo3(signature = (asm, context=None))]
    fn parse(asm: &Object<'_>, context: Option<Py<Context>>) -> PyResult<Self> {
        Self::from_source(asm.py(), Source::new("-", bytes_of(asm)?), context)
    }

    #[staticmethod]
    #[pyo3(name = "parseFile", signature = (path, context=None))]
    fn parse_file(py: Python<'_>, path: PathBuf, context: Option<Py<Context>>) -> PyResult<Self> {
        let name = path.to_string_lossy();
        let text = py.detach(|| lib::parser::read_file(&path)).map_err(|error| {
            match error.raw_os_error() {
                // Python picks the class of the exception by the number.
                Some(number) => PyOSError::new_err((number, error.to_string(), name.to_string())),
                None => PyOSError::new_err(format!("{error}: '{name}'")),
            }
        })?;
        Self::from_source(py, Source::new(name, &text), context)
    }

    #[staticmethod]
    #[pyo3(signature = (loc=None))]
    fn create(py: Python<'_>, loc: Option<Py<Location>>) -> PyResult<Self> {
        let location = Location::chosen(py, loc)?;
        let Location { context, raw } = location.get();
        Ok(Self::owning(
            context.clone_ref(py),
            Ir::with_location(context.get().raw(), *raw).or_value_error()?,
        ))
    }

    #[getter]
    fn context(&self) -> &Py<Context> {
        &self.0.context
    }

    #[getter]
    fn operation<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        Operation::wrap(py, self.0.copy(py))
    }

    #[getter]
    fn body(&self, py: Python<'_>) -> PyResult<Block> {
        let body = self.0.read(py, |op| op.body().map(|block| block.id()))?;
        Ok(Block(self.0.to(
            py,
            body.ok_or_else(|| PyValueError::new_err("the module's block has been moved away"))?,
        )))
    }

    fn dump(slf: &Bound<'_, Self>) -> PyResult<()> {
        dump(slf)
    }

    fn __str__(&self, py: Python<'_>) -> PyResult<String> {
        print::text(py, &self.0, PrintOptions::default())
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.0.id.stamp() == other.0.id.stamp()
    }

    fn __hash__(&self) -> u64 {
        self.0.id.stamp()
    }
}
