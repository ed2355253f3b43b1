//! Dialects and extensions that Python defines, and descriptions of those that Rust does.
//!
//! `define.py` is the public face of this, and `_views.py` builds classes from the descriptions.

mod describe;
mod extension;
mod imported;
mod models;
mod spec;

use std::path::PathBuf;

use dialect_registry::{self as lib, Plugin, irdl};
use pyo3::prelude::*;

use crate::Context;
use crate::context::DialectRegistry;
use crate::error::Raise;
use crate::ir::{Module, OperationBase};
use crate::kept::Keeper;
use crate::objects::{Object, add_functions, bytes_of};
use crate::passes::PASSES;

/// Where definitions go.
#[derive(Clone, Copy)]
enum Destination<'a> {
    Registry(&'a DialectRegistry),
    Context(&'a Context),
}

impl<'a> Destination<'a> {
    fn of(object: &'a Object<'_>) -> PyResult<Self> {
        match object.cast::<DialectRegistry>() {
            Ok(registry) => Ok(Self::Registry(registry.get())),
            Err(_) => Ok(Self::Context(object.cast::<Context>()?.get())),
        }
    }

    fn keeper(self) -> &'a Keeper {
        match self {
            Self::Registry(registry) => &registry.keeper,
            Self::Context(context) => &context.keeper,
        }
    }

    fn add_specs(self, py: Python<'_>, specs: Vec<irdl::DialectSpec>) -> PyResult<()> {
        let add = || match self {
            Self::Registry(registry) => irdl::register(&registry.raw, specs),
            Self::Context(context) => irdl::append(context.raw(), specs),
        };
        Context::detached(py, add).or_runtime_error()
    }

    /// Adds what `fill` puts in a registry.
    fn add(
        self,
        py: Python<'_>,
        fill: impl FnOnce(&lib::DialectRegistry) -> lib::Result<()> + Send,
    ) -> PyResult<()> {
        let add = || match self {
            Self::Registry(registry) => fill(&registry.raw),
            Self::Context(context) => {
                let registry = lib::DialectRegistry::new();
                fill(&registry).and_then(|()| context.raw().append_registry(&registry))
            }
        };
        Context::detached(py, add).or_runtime_error()
    }
}

/// Registers the dialects in IRDL, given as text or as a module, and returns their namespaces.
#[pyfunction]
#[pyo3(signature = (destination, source, *, source_name="-", skip_predicates=false))]
fn load_irdl(
    destination: &Object<'_>,
    source: &Object<'_>,
    source_name: &str,
    skip_predicates: bool,
) -> PyResult<Vec<String>> {
    const FAILED: &str = "Unable to load IRDL";
    let (py, mut reader) = (source.py(), irdl::Reader::new());
    reader.skip_predicates(skip_predicates);
    let specs = if let Ok(module) = source.cast::<Module>() {
        module.get().0.examine(py, FAILED, |op| reader.read(op))?
    } else if let Ok(op) = source.cast::<OperationBase>() {
        op.get().handle()?.examine(py, FAILED, |op| reader.read(op))?
    } else {
        let context = match destination.cast::<Context>() {
            Ok(context) => context.clone(),
            Err(_) => py.get_type::<Context>().call_method1("bare", (destination,))?.cast_into()?,
        };
        let (raw, text) = (context.get().raw(), lib::Source::new(source_name, bytes_of(source)?));
        Context::diagnosed(context.as_unbound(), py, FAILED, || Ok(reader.parse(raw, text)))?
    };
    let namespaces = specs.iter().map(|spec| spec.namespace().to_owned()).collect();
    Destination::of(destination)?.add_specs(py, specs).map(|()| namespaces)
}

/// Registers the dialects, extensions and passes of a plugin, and returns the dialects' namespaces.
/// Like importing an extension module, this runs the file's code.
#[pyfunction]
fn load_plugin(destination: &Object<'_>, path: PathBuf) -> PyResult<Vec<String>> {
    let (py, destination) = (destination.py(), Destination::of(destination)?);
    let load = || {
        // SAFETY: the caller vouches for the file, as for any native code that Python loads.
        let plugin = unsafe { Plugin::open(path) }?;
        match destination {
            Destination::Registry(registry) => plugin.add_to(&registry.raw, &PASSES)?,
            Destination::Context(context) => plugin.append_to(context.raw(), &PASSES)?,
        }
        Ok::<_, lib::Diagnostic>(plugin.dialect_names().map(str::to_owned).collect())
    };
    Context::detached(py, load).or_runtime_error()
}

pub(crate) fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    add_functions!(module;
        describe::describe,
        describe::describe_definition,
        describe::describe_in,
        imported::case_attribute,
        imported::load_dialect_folder,
        extension::add_extension,
        load_irdl,
        load_plugin,
        spec::add_dialect,
        spec::add_lazy_dialect,
    );
    Ok(())
}
