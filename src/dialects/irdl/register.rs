//! Registering a batch of specs, all or nothing.
//!
//! A batch is first tried in a context of its own, which is dropped. Only what its constraints name
//! outside the batch is loaded there, so the real registry or context is untouched until the end.

use foldhash::{HashMap, HashSet};

use super::check::literal;
use super::spec::{Constraint, DialectSpec};
use crate::core::dialect::namespace_of;
use crate::core::suggest::did_you_mean;
use crate::{Context, Diagnostic, DialectDefinition, DialectRegistry, Kind};

type Outcome = Result<(), Diagnostic>;

/// Adds dialects to a registry: all of them or, on an error, none. They may name each other, and
/// the dialects that are registered already.
///
/// A dialect that is registered with the same definition stays as it is. One with another
/// definition is an error that names both.
pub fn register(
    registry: &DialectRegistry,
    dialects: impl IntoIterator<Item = DialectSpec>,
) -> Outcome {
    let batch = Batch::new(dialects)?;
    let trial = DialectRegistry::new();
    registry.append_to(&trial)?;
    batch.insert_into(&trial)?;
    batch.check_references(&Context::with_registry(&trial)?)?;
    Ok(registry.insert_all(batch.definitions)?)
}

/// Like [`register`], for a context that exists already. Other threads may be using it.
pub fn append(context: &Context, dialects: impl IntoIterator<Item = DialectSpec>) -> Outcome {
    let batch = Batch::new(dialects)?;
    let trial = context.fork();
    let registry = batch.append_to(&trial)?;
    batch.check_references(&trial)?;
    Ok(context.append_registry(&registry)?)
}

struct Batch {
    specs: Vec<DialectSpec>,
    definitions: Vec<DialectDefinition>,
}

impl Batch {
    fn new(dialects: impl IntoIterator<Item = DialectSpec>) -> Result<Self, Diagnostic> {
        let specs: Vec<_> = dialects.into_iter().collect();
        Ok(Self {
            definitions: specs.iter().map(DialectSpec::build).collect::<Result<_, _>>()?,
            specs,
        })
    }

    fn insert_into(&self, registry: &DialectRegistry) -> Outcome {
        self.each(|definition| registry.insert_definition(definition))
    }

    /// Appends the batch without looking at what it refers to, and gives it as a registry.
    fn append_to(&self, trial: &Context) -> Result<DialectRegistry, Diagnostic> {
        let registry = DialectRegistry::new();
        self.insert_into(&registry)?;
        if let Err(error) = trial.append_registry(&registry) {
            // One at a time, to learn which is at fault.
            self.each(|definition| {
                let alone = DialectRegistry::new();
                alone.insert_definition(definition)?;
                trial.append_registry(&alone)
            })?;
            return Err(error.into());
        }
        Ok(registry)
    }

    fn each(&self, add: impl Fn(DialectDefinition) -> crate::Result<()>) -> Outcome {
        self.specs.iter().zip(&self.definitions).try_for_each(|(spec, definition)| {
            add(definition.clone())
                .map_err(|error| Diagnostic::from(error).at(spec.place.0.clone()))
        })
    }

    fn check_references(&self, trial: &Context) -> Outcome {
        let own: HashMap<_, _> =
            self.specs.iter().map(|spec| (spec.namespace(), bases_of(spec))).collect();
        let available = trial.available_dialects();
        for spec in &self.specs {
            for (kind, member) in spec.members() {
                for (constraint, place) in member.constraints.placed() {
                    let outcome = match (constraint, constraint.base()) {
                        (Constraint::Is(text), _) => {
                            literal(trial, text).map(drop).map_err(Diagnostic::from)
                        }
                        (_, Some(base)) => check_base(trial, &own, base),
                        _ => Ok(()),
                    };
                    outcome.map_err(|error| spec.blame(kind, member, error.at(place.0.clone())))?;
                }
            }
            for name in spec.dependencies.iter().filter(|name| !own.contains_key(name.as_str())) {
                if trial.find_dialect(name)?.is_none() {
                    let (dialect, near) = (spec.namespace(), did_you_mean(name, &available));
                    let message = format!(
                        "dialect '{dialect}' depends on '{name}'{near}; register that first"
                    );
                    return Err(Diagnostic::error(message).at(spec.place.0.clone()));
                }
            }
        }
        Ok(())
    }
}

fn bases_of(spec: &DialectSpec) -> HashSet<String> {
    let sigil = |kind| if kind == Kind::Type { '!' } else { '#' };
    let members = spec.members().filter(|(kind, _)| *kind != Kind::Operation);
    members
        .map(|(kind, member)| format!("{}{}.{}", sigil(kind), spec.namespace, member.name))
        .collect()
}

fn check_base(trial: &Context, own: &HashMap<&str, HashSet<String>>, base: &str) -> Outcome {
    let (is_type, name) = (base.starts_with('!'), &base[1..]);
    let namespace = namespace_of(name);
    let is_registered = |as_type| match as_type {
        true => trial.type_name(name).is_registered(),
        false => trial.attribute_name(name).is_registered(),
    };
    let hint = match own.get(namespace) {
        Some(bases) if bases.contains(base) => return Ok(()),
        Some(bases) => did_you_mean(base, bases),
        None if is_registered(is_type)? => return Ok(()),
        None if is_registered(!is_type)? => {
            format!(" (did you mean '{}{name}'?)", if is_type { '#' } else { '!' })
        }
        None => match trial.find_dialect(namespace)? {
            None => format!("; register the dialect '{}' first", namespace.escape_debug()),
            Some(dialect) if is_type => {
                did_you_mean(name, dialect.types()?.iter().map(|name| name.as_str()))
            }
            Some(dialect) => {
                did_you_mean(name, dialect.attributes()?.iter().map(|name| name.as_str()))
            }
        },
    };
    let what = if is_type { "type" } else { "attribute" };
    Err(Diagnostic::error(format_args!(
        "no registered {what} with name {}{hint}",
        base.escape_debug()
    )))
}
