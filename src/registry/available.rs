//! An immutable registry, as a context's snapshot holds it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::extensions::Extensions;
use super::{HasNamespace, Sorted};
use crate::dialect::{DialectDefinition, Extension, Text};
use crate::error::{Error, ErrorKind, Result};
use crate::suggest::did_you_mean;

/// The most dialects that an error lists.
const LISTED_IN_ERRORS: usize = 64;

/// The dialects and extensions that a context can load. The halves are shared separately, so that
/// adding to one does not copy the other.
pub(crate) struct Available {
    /// Closed under dependencies by type.
    dialects: Arc<Sorted<Known>>,
    pub(crate) extensions: Arc<Extensions>,
}

#[derive(Clone)]
struct Known {
    definition: DialectDefinition,
    /// False for a dialect known only because its type was loaded or depended on.
    registered: bool,
}

impl HasNamespace for Known {
    fn namespace(&self) -> &str {
        self.definition.namespace()
    }
}

impl Available {
    /// The contents of a registry, whose dialects come sorted by namespace.
    pub(crate) fn new(registered: Vec<DialectDefinition>, extensions: Vec<Extension>) -> Result<Self> {
        let extensions = Arc::new(Extensions::default().with(extensions));
        Ok(Self { dialects: with_dependencies(registered, true)?, extensions })
    }

    /// What loading an unregistered dialect by type makes known.
    pub(crate) fn implied_by(definition: DialectDefinition) -> Result<Self> {
        definition.check_namespace()?;
        Ok(Self { dialects: with_dependencies(vec![definition], false)?, extensions: Arc::default() })
    }

    /// Both together, or `None` if `other` adds nothing. Our extensions come first.
    pub(crate) fn union(&self, other: &Self) -> Result<Option<Self>> {
        let (dialects, mut extensions) = (self.dialects_only_in(other)?, Vec::new());
        if !Arc::ptr_eq(&self.extensions, &other.extensions) {
            extensions.extend(other.extensions.iter().filter(|theirs| !self.extensions.contains(theirs)).cloned());
        }
        Ok((!dialects.is_empty() || !extensions.is_empty()).then(|| Self {
            dialects: match dialects.is_empty() {
                true => Arc::clone(&self.dialects),
                false => Arc::new(self.dialects.with(dialects)),
            },
            extensions: match extensions.is_empty() {
                true => Arc::clone(&self.extensions),
                false => Arc::new(self.extensions.with(extensions)),
            },
        }))
    }

    /// The dialects that only `other` knows, or that only it has registered.
    fn dialects_only_in(&self, other: &Self) -> Result<Vec<Known>> {
        let mut missing = Vec::new();
        if Arc::ptr_eq(&self.dialects, &other.dialects) {
            return Ok(missing);
        }
        // Mostly the two agree, and then there is no need to search.
        let mut rest = self.dialects.iter_from("");
        for theirs in other.dialects.iter() {
            let ours = rest.next().filter(|ours| ours.definition == theirs.definition).or_else(|| {
                rest = self.dialects.iter_from(theirs.namespace());
                rest.next().filter(|ours| ours.namespace() == theirs.namespace())
            });
            ours.map_or(Ok(()), |ours| ours.definition.check_same(&theirs.definition))?;
            if ours.is_none_or(|ours| theirs.registered && !ours.registered) {
                missing.push(theirs.clone());
            }
        }
        Ok(missing)
    }

    pub(crate) fn dialect(&self, namespace: &str) -> Option<&DialectDefinition> {
        self.dialects.get(namespace).map(|known| &known.definition)
    }

    /// Every dialect that can be loaded, in ascending order.
    pub(crate) fn known(&self) -> impl Iterator<Item = &DialectDefinition> {
        self.dialects.iter().map(|known| &known.definition)
    }

    /// The dialects that were registered, in ascending order.
    pub(crate) fn registered(&self) -> impl Iterator<Item = &DialectDefinition> {
        self.dialects.iter().filter(|known| known.registered).map(|known| &known.definition)
    }

    /// Whether every dialect that `extension` requires can be loaded.
    pub(crate) fn can_apply(&self, extension: &Extension) -> bool {
        extension.requires().all(|namespace| self.dialect(namespace).is_some())
    }

    /// Refuses those of `extensions` that are hooks for dialects that nobody registered.
    pub(crate) fn check_hooks<'a>(&self, extensions: impl Iterator<Item = &'a Extension>) -> Result<()> {
        for hook in extensions.filter(|extension| extension.is_hook()) {
            if let Some(namespace) = hook.requires().find(|namespace| self.dialect(namespace).is_none()) {
                return Err(self.unknown(namespace).during(format_args!("while registering hook `{}`", hook.key())));
            }
        }
        Ok(())
    }

    /// The error for a namespace that is not here.
    #[cold]
    pub(crate) fn unknown(&self, namespace: &str) -> Error {
        let near = did_you_mean(namespace, self.known().map(DialectDefinition::namespace));
        let mut names: Vec<_> =
            self.registered().map(DialectDefinition::namespace).take(LISTED_IN_ERRORS + 1).collect();
        if let Some(last) = names.get_mut(LISTED_IN_ERRORS) {
            *last = "…";
        }
        let names = names.join(", ");
        Error::with_kind(
            ErrorKind::UnknownDialect,
            format_args!(
                "dialect '{namespace}' is not registered{near}; \
                 insert it into a registry and give that to the context (available dialects: {names})"
            ),
        )
    }
}

/// `roots`, which are sorted by their distinct namespaces, and all that they depend on by type.
fn with_dependencies(roots: Vec<DialectDefinition>, registered: bool) -> Result<Arc<Sorted<Known>>> {
    let mut unvisited: Vec<_> = roots.iter().filter(|root| !root.dependencies().is_empty()).cloned().collect();
    let roots = Sorted::default().with(roots.into_iter().map(|definition| Known { definition, registered }));
    let mut implied = BTreeMap::<Text, Known>::new();
    while let Some(dependent) = unvisited.pop() {
        let during =
            |error: Error| error.during(format_args!("in the dependencies of dialect '{}'", dependent.namespace()));
        for dependency in dependent.dependencies().iter().filter_map(|dependency| dependency.definition()) {
            if let Some(first) = roots.get(dependency.namespace()).or_else(|| implied.get(dependency.namespace())) {
                first.definition.check_same(&dependency).map_err(during)?;
            } else {
                dependency.check_namespace().map_err(during)?;
                implied
                    .insert(dependency.namespace_text(), Known { definition: dependency.clone(), registered: false });
                unvisited.push(dependency);
            }
        }
    }
    Ok(Arc::new(if implied.is_empty() { roots } else { roots.with(implied.into_values()) }))
}
