//! The native half of the Python package. The other half is under `python/`.
//!
//! Three rules keep Python from crashing or deadlocking the process:
//!
//! - Whatever holds a `'static` handle of the library also holds its context ([`context`]).
//! - Work that is long or may use rayon lets go of the interpreter ([`Context::detached`]), because
//!   workers may need it for a callback.
//! - The library calls Python only through [`callback`], and nobody waits for a module while a
//!   callback is running ([`ir::store`]).

mod attributes;
mod callback;
mod context;
mod define;
mod diagnostics;
mod error;
mod ir;
mod location;
mod objects;
mod passes;
mod types;
mod uniqued;

use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::context::Context;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule(gil_used = false)]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    dialect_registry::set_wait_hook(callback::wait_detached);
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    context::add_to(module)?;
    diagnostics::add_to(module)?;
    module.add_class::<location::Location>()?;
    types::add_to(module)?;
    attributes::add_to(module)?;
    objects::add_classes!(module; attributes::AffineExpr, attributes::AffineMap, attributes::NamedAttribute);
    ir::add_to(module)?;
    passes::add_to(module)?;
    define::add_to(module)?;

    // `ir.py` takes what `import *` gives.
    let is_in_ir = |name: &Bound<'_, PyString>| {
        let home = module.getattr(name).and_then(|item| item.getattr("__module__"));
        home.is_ok_and(|home| home.eq("dialect_registry.ir").unwrap_or(false))
    };
    let names = module.index()?.into_iter().filter_map(|name| name.cast_into().ok());
    module.setattr("__all__", names.filter(is_in_ir).collect::<Vec<_>>())
}
