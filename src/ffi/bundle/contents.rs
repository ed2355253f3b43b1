//! From a bundle to what registries hold, and adding that all at once.

use std::sync::Arc;

use super::member::{Role, Shape, short_name};
use super::{Bundle, CallbackPass, Member, Origin};
use crate::core::dialect::namespace_of;
use crate::irdl::{self, DialectSpec, OperationSpec};
use crate::{Context, Diagnostic, DialectRegistry, Extension, Kind, PassRegistry, Position};

type Outcome<T = ()> = Result<T, Diagnostic>;

/// A bundle that is complete and has no mistakes.
pub struct Contents {
    origin: Arc<Origin>,
    specs: Vec<DialectSpec>,
    /// The dialects of `specs`, and the extensions.
    registry: DialectRegistry,
    passes: Vec<CallbackPass>,
}

impl Bundle {
    /// What it describes, or its first mistake.
    pub fn seal(&self) -> Outcome<Contents> {
        self.contents().map_err(|error| self.members.origin.blame(error))
    }

    fn contents(&self) -> Outcome<Contents> {
        let (origin, members) = (Arc::clone(&self.members.origin), self.members.checked()?);
        let mut specs = self.from_irdl.clone();
        for dialect in members
            .clone()
            .filter(|member| (member.kind, member.role) == (Kind::Dialect, Role::Defined))
        {
            specs.push(
                DialectSpec::new(&dialect.name).at(Position::new(&*origin.label, 0, 0)).clone(),
            );
        }
        let (defined, found): (Vec<_>, Vec<_>) =
            members.partition(|member| member.role == Role::Defined);
        let (registry, mut outside) = (DialectRegistry::new(), Vec::new());
        for member in defined.into_iter().chain(found) {
            let namespace = namespace_of(&member.name);
            if !specs
                .iter_mut()
                .filter(|spec| spec.namespace() == namespace)
                .any(|spec| member.join(spec))
            {
                outside.push(member);
            }
        }
        for (number, member) in outside.into_iter().enumerate() {
            registry.add_extension(member.as_extension(number)?);
        }
        for extension in &self.extensions {
            registry.add_extension(extension.clone());
        }
        registry.insert_all(specs.iter().map(DialectSpec::build).collect::<Outcome<Vec<_>>>()?)?;
        let contents = Contents { origin, specs, registry, passes: self.passes.clone() };
        contents.check_passes()?;
        Ok(contents)
    }
}

impl Origin {
    /// Makes an error name the bundle, unless its position does.
    fn blame(&self, error: Diagnostic) -> Diagnostic {
        match error.position() {
            Some(position) if *position.file == self.label => error,
            _ => error.with_prefix(format_args!("in '{}': ", self.label)),
        }
    }
}

impl Member {
    /// Becomes part of the definition of its dialect, if it can.
    fn join(&self, dialect: &mut DialectSpec) -> bool {
        macro_rules! with_models {
            ($spec:expr) => {
                self.models.iter().fold($spec, |spec, model| spec.attach_model(model.clone()))
            };
        }
        match (&self.shape, self.kind) {
            (Shape::Dialect { dependencies }, _) => {
                dependencies
                    .iter()
                    .fold(with_models!(dialect), |dialect, name| dialect.depends_on(name));
            }
            (Shape::Operation(spec), _) => {
                let mut spec = spec.clone();
                self.complete(&mut spec);
                dialect.add_operation(spec);
            }
            (Shape::Parametric(spec), Kind::Type) => {
                _ = dialect.add_type(with_models!(&mut spec.clone()).clone())
            }
            (Shape::Parametric(spec), _) => {
                _ = dialect.add_attribute(with_models!(&mut spec.clone()).clone())
            }
            (Shape::None, Kind::Operation) => {
                let spec = dialect.operation_mut(short_name(&self.name));
                return spec.map(|spec| self.complete(spec)).is_some();
            }
            (Shape::None, _) => return false,
        }
        true
    }

    /// Adds what C can also say of an operation that IRDL defines.
    fn complete(&self, operation: &mut OperationSpec) {
        operation.traits(self.traits);
        if let Some(format) = &self.format {
            operation.format(format);
        }
        for model in &self.models {
            operation.attach_model(model.clone());
        }
    }

    fn as_extension(&self, number: usize) -> Outcome<Extension> {
        let (kind, name, namespace) = (self.kind, &self.name, namespace_of(&self.name).to_owned());
        if self.role == Role::Defined {
            return Err(Diagnostic::error(format_args!(
                "{kind} '{name}' is of no dialect that the bundle defines; define '{namespace}', \
                 or add it in an extension"
            )));
        }
        let (key, attachments) =
            (format!("{}: {name} ({number})", self.origin.key), self.attachments()?);
        Ok(Extension::by_name(key, [namespace], move |stage| attachments.stage(stage)))
    }
}

impl Contents {
    /// The declared identity.
    pub fn key(&self) -> &str {
        &self.origin.key
    }

    /// The namespaces of its dialects.
    pub fn dialect_names(&self) -> impl Iterator<Item = &str> {
        self.specs.iter().map(DialectSpec::namespace)
    }

    /// The names of its passes.
    pub fn pass_names(&self) -> impl Iterator<Item = &str> {
        self.passes.iter().map(|pass| &*pass.names.argument)
    }

    /// Adds all of it or, on an error, nothing.
    pub fn add_to(&self, registry: &DialectRegistry, passes: &PassRegistry) -> Outcome {
        self.with_passes(passes, || {
            let trial = DialectRegistry::new();
            registry.append_to(&trial)?;
            irdl::register(&trial, self.specs.clone())?;
            Ok(self.registry.append_to(registry)?)
        })
    }

    /// Like [`add_to`](Self::add_to), for a context that other threads may be using.
    pub fn append_to(&self, context: &Context, passes: &PassRegistry) -> Outcome {
        self.with_passes(passes, || {
            irdl::append(&context.fork(), self.specs.clone())?;
            Ok(context.append_registry(&self.registry)?)
        })
    }

    fn with_passes(
        &self,
        passes: &PassRegistry,
        add_dialects: impl FnOnce() -> Outcome,
    ) -> Outcome {
        let taken = passes.list();
        let is_taken =
            |pass: &&CallbackPass| taken.iter().any(|info| info.name == pass.names.argument);
        // Registering a name that is taken changes nothing, and fails unless it is this very pass.
        let outcome =
            self.passes.iter().filter(is_taken).try_for_each(|pass| self.register(pass, passes));
        let outcome = outcome.and_then(|()| add_dialects());
        let outcome = outcome
            .and_then(|()| self.passes.iter().try_for_each(|pass| self.register(pass, passes)));
        outcome.map_err(|error| self.origin.blame(error))
    }

    fn check_passes(&self) -> Outcome {
        let trial = PassRegistry::new();
        for (before, pass) in self.passes.iter().enumerate() {
            self.register(pass, &trial)?;
            if trial.list().len() == before {
                let name = &pass.names.argument;
                return Err(Diagnostic::error(format_args!(
                    "two passes are called '{name}'; rename one"
                )));
            }
        }
        Ok(())
    }

    fn register(&self, pass: &CallbackPass, passes: &PassRegistry) -> Outcome {
        let pass = pass.clone();
        Ok(passes.register_keyed(self.origin.key.clone(), move || pass.clone())?)
    }
}
