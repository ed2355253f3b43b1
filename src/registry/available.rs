//! An immutable registry, as a context's snapshot holds it.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use crate::dialect::{DialectDefinition, Extension};
use crate::error::{Error, ErrorKind, Result};
use crate::suggest::did_you_mean;
use crate::sync::hash_text;

/// The most dialects that an error lists.
const LISTED_IN_ERRORS: usize = 64;

/// The dialects and extensions that a context can load. The halves are shared separately, so that
/// adding to one does not copy the other.
pub(crate) struct Available {
    /// Sorted by namespace, and closed under dependencies by type.
    dialects: Arc<[Known]>,
    extensions: Arc<Extensions>,
}

#[derive(Clone)]
struct Known {
    definition: DialectDefinition,
    /// False for a dialect known only because its type was loaded or depended on.
    registered: bool,
}

#[derive(Clone, Default)]
struct Extensions {
    /// In the order added. The other fields hold positions in it.
    list: Vec<Extension>,
    by_identity: HashTable<u32>,
    /// For each required namespace, its hash and the extensions that require it.
    by_dialect: HashTable<(u64, Vec<u32>)>,
    on_every_dialect: Vec<u32>,
    hooks: Vec<u32>,
    /// Whether any requires several dialects. That is rare.
    any_joint: bool,
}

impl Available {
    /// The contents of a registry.
    pub(crate) fn new(registered: Vec<DialectDefinition>, extensions: Vec<Extension>) -> Result<Self> {
        let mut indexed = Extensions::default();
        extensions.into_iter().for_each(|extension| indexed.add(extension));
        Ok(Self { dialects: with_dependencies(registered, true)?, extensions: Arc::new(indexed) })
    }

    /// What loading an unregistered dialect by type makes known.
    pub(crate) fn implied_by(definition: DialectDefinition) -> Result<Self> {
        definition.check_namespace()?;
        Ok(Self { dialects: with_dependencies(vec![definition], false)?, extensions: Arc::default() })
    }

    /// Both together, or `None` if `other` adds nothing. Our extensions keep their positions.
    pub(crate) fn union(&self, other: &Self) -> Result<Option<Self>> {
        let dialects = self.dialects_with(other)?;
        let mut extensions = None::<Extensions>;
        if !Arc::ptr_eq(&self.extensions, &other.extensions) {
            for extension in other.extensions().iter().filter(|extension| !self.has_extension(extension)) {
                extensions.get_or_insert_with(|| (*self.extensions).clone()).add(extension.clone());
            }
        }
        Ok((dialects.is_some() || extensions.is_some()).then(|| Self {
            dialects: dialects.unwrap_or_else(|| Arc::clone(&self.dialects)),
            extensions: extensions.map_or_else(|| Arc::clone(&self.extensions), Arc::new),
        }))
    }

    fn dialects_with(&self, other: &Self) -> Result<Option<Arc<[Known]>>> {
        if Arc::ptr_eq(&self.dialects, &other.dialects) {
            return Ok(None);
        }
        let mut merged = Vec::new();
        // Ours before `copied` are in `merged`; the next of theirs cannot sort before `next`.
        let (mut copied, mut next) = (0, 0);
        for theirs in other.dialects.iter() {
            let position = match self.dialects.get(next) {
                Some(ours) if ours.definition == theirs.definition => Ok(next),
                _ => self.position(theirs.definition.namespace()),
            };
            let (Ok(start) | Err(start)) = position;
            next = start + usize::from(position.is_ok());
            if position.is_ok() {
                let ours = &self.dialects[start];
                ours.definition.check_same(&theirs.definition)?;
                if ours.registered || !theirs.registered {
                    continue;
                }
            }
            merged.extend_from_slice(&self.dialects[copied..start]);
            merged.push(theirs.clone());
            copied = next;
        }
        Ok((!merged.is_empty()).then(|| merged.into_iter().chain(self.dialects[copied..].iter().cloned()).collect()))
    }

    fn position(&self, namespace: &str) -> Result<usize, usize> {
        self.dialects.binary_search_by(|known| known.definition.namespace().cmp(namespace))
    }

    pub(crate) fn dialect(&self, namespace: &str) -> Option<&DialectDefinition> {
        self.position(namespace).ok().map(|position| &self.dialects[position].definition)
    }

    /// Every dialect that can be loaded, in ascending order.
    pub(crate) fn known(&self) -> impl Iterator<Item = &DialectDefinition> {
        self.dialects.iter().map(|known| &known.definition)
    }

    /// The dialects that were registered, in ascending order.
    pub(crate) fn registered(&self) -> impl Iterator<Item = &DialectDefinition> {
        self.dialects.iter().filter(|known| known.registered).map(|known| &known.definition)
    }

    pub(crate) fn extensions(&self) -> &[Extension] {
        &self.extensions.list
    }

    pub(crate) fn has_extension(&self, extension: &Extension) -> bool {
        let same = |position: &u32| self.extensions.list[*position as usize] == *extension;
        self.extensions.by_identity.find(extension.hash_value(), same).is_some()
    }

    /// The extensions that require `namespace`, in the order added.
    pub(crate) fn extensions_on(&self, namespace: &str) -> impl Iterator<Item = &Extension> {
        let hash = hash_text(namespace);
        let found = self.extensions.by_dialect.find(hash, |(other, _)| *other == hash);
        // Two namespaces could share a hash, and so a list.
        let candidates = self.extensions.at(found.map_or(&[], |(_, positions)| positions));
        candidates.filter(move |extension| extension.requires().any(|required| required == namespace))
    }

    /// The extensions that require `namespace` and some other dialect.
    pub(crate) fn joint_extensions_on(&self, namespace: &str) -> impl Iterator<Item = &Extension> {
        let all = self.extensions.any_joint.then(|| self.extensions_on(namespace));
        all.into_iter().flatten().filter(|extension| extension.requires().len() > 1)
    }

    pub(crate) fn extensions_on_every_dialect(&self) -> impl Iterator<Item = &Extension> {
        self.extensions.at(&self.extensions.on_every_dialect)
    }

    /// Whether every dialect that `extension` requires can be loaded.
    pub(crate) fn can_apply(&self, extension: &Extension) -> bool {
        extension.requires().all(|namespace| self.dialect(namespace).is_some())
    }

    /// Refuses hooks for dialects that nobody registered.
    pub(crate) fn check_hooks(&self) -> Result<()> {
        for hook in self.extensions.at(&self.extensions.hooks) {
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

/// `roots`, which have distinct namespaces, and all that they depend on by type.
fn with_dependencies(roots: Vec<DialectDefinition>, registered: bool) -> Result<Arc<[Known]>> {
    let known = |definition: &DialectDefinition, registered| {
        (definition.namespace_text(), Known { definition: definition.clone(), registered })
    };
    let mut all: BTreeMap<_, _> = roots.iter().map(|root| known(root, registered)).collect();
    let mut unvisited = roots;
    while let Some(dependent) = unvisited.pop() {
        let during =
            |error: Error| error.during(format_args!("in the dependencies of dialect '{}'", dependent.namespace()));
        for dependency in dependent.dependencies().iter().filter_map(|dependency| dependency.definition()) {
            if let Some(first) = all.get(dependency.namespace()) {
                first.definition.check_same(&dependency).map_err(during)?;
            } else {
                dependency.check_namespace().map_err(during)?;
                all.extend([known(&dependency, false)]);
                unvisited.push(dependency);
            }
        }
    }
    Ok(all.into_values().collect())
}

impl Extensions {
    /// The caller has checked that `extension` is new.
    fn add(&mut self, extension: Extension) {
        let position = self.list.len() as u32;
        for hash in extension.requires().map(hash_text) {
            match self.by_dialect.entry(hash, |(other, _)| *other == hash, |(other, _)| *other) {
                Entry::Occupied(entry) => entry.into_mut().1.push(position),
                Entry::Vacant(entry) => drop(entry.insert((hash, vec![position]))),
            }
        }
        if extension.requires().len() == 0 {
            self.on_every_dialect.push(position);
        }
        self.any_joint |= extension.requires().len() > 1;
        if extension.is_hook() {
            self.hooks.push(position);
        }
        let rehash = |other: &u32| self.list[*other as usize].hash_value();
        self.by_identity.insert_unique(extension.hash_value(), position, rehash);
        self.list.push(extension);
    }

    fn at<'a>(&'a self, positions: &'a [u32]) -> impl Iterator<Item = &'a Extension> {
        positions.iter().map(|position| &self.list[*position as usize])
    }
}
