//! From the `DialectDefinition` of `define.py` to the library's.

use dialect_registry::define::NamedTrait;
use dialect_registry::irdl::{
    self, Constraint, DialectSpec, OperationSpec, ParametricSpec, RegionSpec, Variable, Variadicity,
};
use dialect_registry::{self as lib, Dependency, DialectDefinition, Model};
use pyo3::prelude::*;

use super::Destination;
use super::models::Verifier;
use crate::context::loading;
use crate::error::Raise;
use crate::kept::{Keeper, key_of};
use crate::objects::Object;

#[derive(FromPyObject)]
pub(super) struct Definition<'py> {
    namespace: String,
    depends_on: Vec<String>,
    members: Vec<Member<'py>>,
}

#[derive(FromPyObject)]
struct Member<'py> {
    kind: String,
    name: String,
    /// Each one's kind, text and arguments, which are positions in this list.
    constraints: Vec<(String, String, Vec<usize>)>,
    /// Each one's role, name, arity and constraint.
    fields: Vec<(String, String, i8, usize)>,
    format: Option<String>,
    traits: Vec<String>,
    verify: Option<Object<'py>>,
}

impl Member<'_> {
    fn constraints(&self) -> impl Iterator<Item = Constraint> {
        self.constraints.iter().map(|(kind, text, arguments)| {
            let (text, arguments) =
                (text.clone(), arguments.iter().copied().map(Variable).collect());
            match kind.as_str() {
                "is" => Constraint::Is(text),
                "base" => Constraint::Base(text),
                "parametric" => Constraint::Parametric(text, arguments),
                "any_of" => Constraint::AnyOf(arguments),
                "all_of" => Constraint::AllOf(arguments),
                _ => Constraint::Any,
            }
        })
    }

    fn parametric(&self) -> ParametricSpec {
        let mut spec = ParametricSpec::new(&self.name);
        self.constraints().for_each(|constraint| _ = spec.constraint(constraint));
        self.fields
            .iter()
            .for_each(|(_, name, _, variable)| _ = spec.parameter(name, Variable(*variable)));
        spec
    }

    fn operation(&self, keeper: Option<&Keeper>) -> PyResult<OperationSpec> {
        let mut spec = OperationSpec::new(&self.name);
        self.constraints().for_each(|constraint| _ = spec.constraint(constraint));
        for &(ref role, ref name, arity, variable) in &self.fields {
            let count = match arity {
                1 => Variadicity::Single,
                0 => Variadicity::Optional,
                _ => Variadicity::Variadic,
            };
            match role.as_str() {
                "operand" => spec.operand(name, Variable(variable), count),
                "result" => spec.result(name, Variable(variable), count),
                "attribute" => spec.attribute(name, Variable(variable)),
                "property" => spec.property(name, Variable(variable), count),
                _ => spec.region(name, RegionSpec::default()),
            };
        }
        if let Some(format) = &self.format {
            spec.format(format);
        }
        for name in &self.traits {
            let named = NamedTrait::find(name).or_value_error()?;
            spec.traits(named.traits());
            if let Some(model) = named.model() {
                spec.attach_model(model);
            }
        }
        if let (Some(function), Some(keeper)) = (&self.verify, keeper) {
            let verifier = Verifier(keeper.keep_function(function)?);
            spec.attach_model(Model::keyed::<dyn irdl::VerifyOperation>(
                key_of(function)?,
                verifier,
            ));
        }
        Ok(spec)
    }
}

impl Definition<'_> {
    /// `keeper` gets its verifiers. Without one they are left out.
    pub(super) fn to_spec(&self, keeper: Option<&Keeper>) -> PyResult<DialectSpec> {
        let mut spec = DialectSpec::new(&self.namespace);
        self.depends_on.iter().for_each(|namespace| _ = spec.depends_on(namespace));
        for member in &self.members {
            match member.kind.as_str() {
                "type" => spec.add_type(member.parametric()),
                "attribute" => spec.add_attribute(member.parametric()),
                _ => spec.add_operation(member.operation(keeper)?),
            };
        }
        Ok(spec)
    }
}

#[pyfunction]
pub(super) fn add_dialect(destination: &Object<'_>, definition: Definition<'_>) -> PyResult<()> {
    let (py, destination) = (destination.py(), Destination::of(destination)?);
    destination.add_specs(py, vec![definition.to_spec(Some(destination.keeper()))?])
}

/// `initialize` returns a definition, once for a context and its forks. `identity` is the user's
/// function.
#[pyfunction]
pub(super) fn add_lazy_dialect(
    destination: &Object<'_>,
    namespace: String,
    depends_on: Vec<String>,
    identity: &Object<'_>,
    initialize: &Object<'_>,
) -> PyResult<()> {
    let (py, destination) = (destination.py(), Destination::of(destination)?);
    let (key, initialize) = (key_of(identity)?, destination.keeper().keep_function(initialize)?);
    let dependencies: Vec<_> = depends_on.into_iter().map(Dependency::from).collect();
    let definition = DialectDefinition::new(namespace, key.clone(), dependencies, move |dialect| {
        let spec = loading::call(&key, &initialize, |made, keeper| {
            made.extract::<Definition<'_>>()?.to_spec(Some(keeper))
        })?;
        spec.declare_in(dialect).map_err(|fault| lib::Error::new(fault.message()))
    });
    destination.add(py, |registry| registry.insert_definition(definition))
}
