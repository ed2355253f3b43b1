//! Extensions that are written in Python.

use dialect_registry::irdl::DialectSpec;
use dialect_registry::{self as lib, Extension, Model};
use pyo3::prelude::*;

use super::Destination;
use super::models::{Attached, Verifier};
use super::spec::Definition;
use crate::context::loading;
use crate::kept::{Keeper, key_of};
use crate::objects::Object;

/// What the `Stage` of `define.py` has recorded.
#[derive(FromPyObject)]
struct Recorded<'py> {
    definitions: Vec<Definition<'py>>,
    /// Each one's operation, interface and object.
    models: Vec<(String, String, Object<'py>)>,
    /// Each one's operation and function.
    verifiers: Vec<(String, Object<'py>)>,
    loads: Vec<String>,
}

struct Effects {
    members: Vec<DialectSpec>,
    models: Vec<(String, Model)>,
    loads: Vec<String>,
}

impl Recorded<'_> {
    fn into_effects(self, extension: &str, keeper: &Keeper) -> PyResult<Effects> {
        let members = self
            .definitions
            .iter()
            .map(|definition| definition.to_spec(Some(keeper)))
            .collect::<PyResult<_>>()?;
        let mut models = Vec::new();
        for (operation, interface, model) in self.models {
            let attached = Attached(keeper.keep(&model)?);
            models.push((
                operation,
                Model::named::<Attached, _>(&interface, key_of(&model)?, attached),
            ));
        }
        // An operation has one model for each interface, so each verifier gets one of its own.
        for (index, (operation, function)) in self.verifiers.into_iter().enumerate() {
            let (interface, key) = (format!("verifier {index} of {extension}"), key_of(&function)?);
            let verifier = Verifier(keeper.keep_function(&function)?);
            models.push((operation, Model::named::<Verifier, _>(&interface, key, verifier)));
        }
        Ok(Effects { members, models, loads: self.loads })
    }
}

/// `apply` returns a `Stage`, once for a context and its forks. `identity` is the user's function.
#[pyfunction]
pub(super) fn add_extension(
    destination: &Object<'_>,
    requires: Vec<String>,
    identity: &Object<'_>,
    apply: &Object<'_>,
) -> PyResult<()> {
    let (py, destination) = (destination.py(), Destination::of(destination)?);
    let (key, apply) = (key_of(identity)?, destination.keeper().keep_function(apply)?);
    let extension = Extension::by_name(key.clone(), requires, move |stage| {
        let effects = loading::call(&key, &apply, |stage, keeper| {
            stage.extract::<Recorded<'_>>()?.into_effects(&key, keeper)
        })?;
        for spec in &effects.members {
            spec.stage_in(stage).map_err(|fault| lib::Error::new(fault.message()))?;
        }
        for (operation, model) in effects.models {
            stage.operation(&operation).attach_model(model);
        }
        effects.loads.into_iter().for_each(|namespace| stage.load(namespace));
        Ok(())
    });
    destination.add(py, |registry| {
        registry.add_extension(extension);
        Ok(())
    })
}
