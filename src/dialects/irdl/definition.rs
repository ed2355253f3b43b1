//! From a spec to a registry entry.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use super::check::Checks;
use super::spec::DialectSpec;
use crate::parser::{ParseAttribute, Parser};
use crate::{
    Attribute, AttributeName, Dependency, Diagnostic, DialectBuilder, DialectDefinition, Key, Kind,
    Model, Parametric, Type,
};

/// A member as the initializer declares it: its kind, its full name and all its models.
type Declaration = (Kind, String, Vec<Model>);

impl DialectSpec {
    /// The dialect as a registry holds it, or the first fault in the spec.
    ///
    /// This looks at no other dialect. [`register`](super::register) and [`append`](super::append)
    /// also check that what the constraints name exists.
    pub fn build(&self) -> Result<DialectDefinition, Diagnostic> {
        self.validate()?;
        Ok(self.definition(
            self.all_dependencies().map(|name| Dependency::from(name.to_owned())).collect(),
        ))
    }

    /// Declares its members from an initializer, for a dialect that is worked out as it loads. The
    /// dependencies are those of the dialect's own definition.
    pub fn declare_in(&self, dialect: &mut DialectBuilder) -> Result<(), Diagnostic> {
        self.validate()?;
        declare(dialect, &self.declarations(), &self.models.0);
        Ok(())
    }

    /// Adds its members, from an extension, to the dialect of the same namespace.
    pub fn stage_in(&self, stage: &mut crate::Stage<'_>) -> Result<(), Diagnostic> {
        self.validate()?;
        for (kind, name, models) in self.declarations() {
            let mut target = match kind {
                Kind::Type => stage.add_type(name),
                Kind::Attribute => stage.add_attribute(name),
                _ => stage.add_operation(name),
            };
            for model in models {
                target.attach_model(model);
            }
        }
        Ok(())
    }

    /// For a spec that is valid. Checks go by name, so they work even without the `dependencies`.
    pub(crate) fn definition(&self, dependencies: Vec<Dependency>) -> DialectDefinition {
        let (declarations, own) = (self.declarations(), self.models.0.clone());
        DialectDefinition::new(self.namespace.clone(), self.key(), dependencies, move |dialect| {
            declare(dialect, &declarations, &own);
            Ok(())
        })
    }

    fn all_dependencies(&self) -> impl Iterator<Item = &str> {
        let bases = self
            .members()
            .flat_map(|(_, member)| &member.constraints.list)
            .filter_map(|one| one.base());
        let named = bases.map(|base| crate::core::dialect::namespace_of(&base[1..]));
        let all: BTreeSet<_> = named.chain(self.dependencies.iter().map(String::as_str)).collect();
        all.into_iter().filter(|&namespace| {
            namespace != self.namespace && namespace != crate::core::dialect::BUILTIN
        })
    }

    fn declarations(&self) -> Vec<Declaration> {
        let mut declarations = Vec::new();
        for spec in &self.operations {
            let definition = spec.definition(&self.namespace);
            let models = definition.models().chain(spec.member.models.0.iter().cloned());
            declarations.push((Kind::Operation, definition.name().to_owned(), models.collect()));
        }
        for (kind, specs) in [(Kind::Type, &self.types), (Kind::Attribute, &self.attributes)] {
            for spec in specs {
                let checks = Model::new::<dyn Parametric>(Checks::new(spec));
                let name = format!("{}.{}", self.namespace, spec.name());
                declarations.push((kind, name, [&[checks], &spec.member.models.0[..]].concat()));
            }
        }
        declarations
    }

    /// The spec itself, whatever the order of its members, under a label for messages.
    fn key(&self) -> Key {
        let mut sorted = self.clone();
        sorted.operations.sort_by(|a, b| a.name().cmp(b.name()));
        sorted.types.sort_by(|a, b| a.name().cmp(b.name()));
        sorted.attributes.sort_by(|a, b| a.name().cmp(b.name()));
        let hash = foldhash::quality::FixedState::default().hash_one(&sorted);
        let origin = self
            .place
            .0
            .as_ref()
            .map_or("built in code".to_owned(), |position| format!("at {position}"));
        Key::structural(format!("IRDL definition {:08x} {origin}", hash as u32), hash, sorted)
    }
}

fn declare(dialect: &mut DialectBuilder, declarations: &[Declaration], own: &[Model]) {
    for (kind, name, models) in declarations {
        let mut target = match kind {
            Kind::Type => dialect.ty(name.clone()),
            Kind::Attribute => dialect.attribute(name.clone()),
            _ => dialect.operation(name.clone()),
        };
        for model in models {
            target.attach_model(model.clone());
        }
    }
    for model in own {
        dialect.attach_model(model.clone());
    }
    if own.iter().all(|model| model.get::<dyn ParseAttribute>().is_none()) {
        dialect.attach::<dyn ParseAttribute>(untyped_attribute);
    }
}

/// An attribute of IRDL has no type: MLIR reads one after a colon, and drops it.
fn untyped_attribute<'c>(
    parser: &mut Parser<'c, '_>,
    name: AttributeName<'c>,
    _: Option<Type<'c>>,
) -> Result<Attribute<'c>, Diagnostic> {
    Ok(Attribute::dialect(name, &parser.parameters(name.is_registered()?)?, None)?)
}
