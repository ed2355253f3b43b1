//! The native half of the Python package. The other half is under `python/`.
//!
//! Each row uses only itself and those above it.
//!
//! | Modules | Hold |
//! |---|---|
//! | `objects`, `interpreter`, `deadlock`, `callback`, `pool`, `kept`, `error`, `tracebacks` | what any class needs |
//! | `context` | contexts, registries and dialects |
//! | `diagnostics`, `location`, `typeid`, `uniqued`, `types`, `attributes`, `affine` | what a context owns |
//! | `ir` | modules, operations, blocks and values |
//! | `passes` | pass managers |
//! | `define` | dialects that are written in Python |
//!
//! The classes of the third row return one another in MLIR's API, so they name one another here.
//!
//! Three rules keep Python from crashing or deadlocking the process:
//!
//! - Whatever holds a `'static` handle of the library also holds its context ([`context`]).
//! - Work that is long or may use rayon lets go of the interpreter ([`Context::detached`]), because
//!   workers may need it for a callback.
//! - The library calls Python only through [`callback`], and nobody waits for a module
//!   whose holder is waiting for them ([`deadlock`]).

mod affine;
mod attributes;
mod callback;
mod context;
mod deadlock;
mod define;
mod diagnostics;
mod error;
mod interpreter;
mod ir;
mod kept;
mod location;
mod objects;
mod passes;
mod pool;
mod tracebacks;
mod typeid;
mod types;
mod uniqued;

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyType};

use crate::context::Context;
use crate::deadlock::Activity;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule(gil_used = false)]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    // A panic reaches Python in an exception, mostly as an error about invalid IR. The hook is this
    // module's own, since it has its own copy of Rust's library.
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| ()));
    }
    interpreter::watch_exit(module.py())?;
    dialect_registry::set_wait_hook(|block| callback::wait_detached(Activity::AwaitsLoad, block));
    module.add_function(wrap_pyfunction!(deadlock::after_fork, module)?)?;
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    context::add_to(module)?;
    diagnostics::add_to(module)?;
    module.add_class::<location::Location>()?;
    tracebacks::add_to(module)?;
    module.add_class::<typeid::TypeID>()?;
    module.add_function(wrap_pyfunction!(typeid::register_type_caster, module)?)?;
    types::add_to(module)?;
    attributes::add_to(module)?;
    module.add_class::<attributes::NamedAttribute>()?;
    affine::add_to(module)?;
    ir::add_to(module)?;
    passes::add_to(module)?;
    define::add_to(module)?;

    unwrap_static_methods(module)?;

    // `ir.py` takes what `import *` gives.
    let is_in_ir = |name: &Bound<'_, PyString>| {
        let home = module.getattr(name).and_then(|item| item.getattr("__module__"));
        home.is_ok_and(|home| home.eq("dialect_registry.ir").unwrap_or(false))
    };
    let names = module.index()?.into_iter().filter_map(|name| name.cast_into().ok());
    module.setattr("__all__", names.filter(is_in_ir).collect::<Vec<_>>())
}

/// Replaces each `staticmethod` with its function, which a class does not bind either. Python
/// caches the lookup of a plain function at the call site, and that is a fifth of a call such as
/// `IntegerAttr.get`.
fn unwrap_static_methods(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let py = module.py();
    let wrapper = py.import("builtins")?.getattr("staticmethod")?;
    for class in module.dict().values().iter().filter(|item| item.is_instance_of::<PyType>()) {
        for (name, member) in class
            .getattr(intern!(py, "__dict__"))?
            .call_method0(intern!(py, "copy"))?
            .cast::<PyDict>()?
        {
            if member.get_type().is(&wrapper) {
                class
                    .setattr(name.cast::<PyString>()?, member.getattr(intern!(py, "__func__"))?)?;
            }
        }
    }
    Ok(())
}
