//! A registry at one moment, in the form that contexts share.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::HashTable;

use crate::core::collections::Indexed;
use crate::core::dialect::{DialectDefinition, Extension};
use crate::core::error::{Error, Result};
use crate::core::sync::{AtomicU64, hash_text, same_bytes, same_text};

/// Stands for a namespace where an extension requires none. No dialect can have it.
pub(crate) const EVERY_DIALECT: &str = "";

pub(crate) struct Frozen {
    /// Sorted by namespace, and closed under dependencies by type.
    pub(crate) dialects: Vec<Available>,
    /// In the order added.
    pub(crate) extensions: Vec<Extension>,
    /// Positions in `dialects` by namespace.
    positions: HashTable<u32>,
    /// For each namespace that is required, the extensions that require it.
    by_namespace: Indexed<(Box<str>, Arc<Indexed<Registered>>)>,
    /// The position of the first hook whose dialect is not here.
    pub(crate) hook_without_dialect: Option<usize>,
    /// The id of the last context that this was appended to, which makes a repeat cheap.
    pub(crate) appended_to: AtomicU64,
}

/// A dialect that can be loaded.
#[derive(Clone)]
pub(crate) struct Available {
    pub(crate) definition: DialectDefinition,
    /// False if it is known only because its type was loaded or depended on.
    pub(crate) is_registered: bool,
}

/// An extension, with its place in the order of registration.
#[derive(Clone)]
pub(crate) struct Registered {
    pub(crate) extension: Extension,
    pub(crate) order: u64,
}

/// The namespace under which to look for an extension, to see whether it is a repeat.
#[inline]
pub(crate) fn home_of(extension: &Extension) -> &str {
    extension.requires().next().unwrap_or(EVERY_DIALECT)
}

impl Frozen {
    /// The dialects come sorted by namespace.
    pub(crate) fn new(
        registered: Vec<DialectDefinition>,
        extensions: Vec<Extension>,
    ) -> Result<Self> {
        let dialects = with_dependencies(registered, true)?;
        let hash_at =
            |position: &u32| hash_text(dialects[*position as usize].definition.namespace());
        let mut positions = HashTable::with_capacity(dialects.len());
        (0..dialects.len() as u32).for_each(|position| {
            _ = positions.insert_unique(hash_at(&position), position, hash_at)
        });

        let by_namespace = by_namespace(&extensions);
        let appended_to = AtomicU64::new(0);
        let mut frozen = Self {
            dialects,
            extensions,
            positions,
            by_namespace,
            hook_without_dialect: None,
            appended_to,
        };
        let lacks_dialect = |hook: &Extension| frozen.position(home_of(hook)).is_none();
        frozen.hook_without_dialect =
            frozen.extensions.iter().position(|hook| hook.is_hook() && lacks_dialect(hook));
        Ok(frozen)
    }

    #[inline]
    pub(crate) fn position(&self, namespace: &str) -> Option<usize> {
        self.position_with_hash(hash_text(namespace), namespace)
    }

    #[inline]
    pub(crate) fn position_with_hash(&self, hash: u64, namespace: &str) -> Option<usize> {
        let at = |position: u32| self.dialects[position as usize].definition.namespace().as_bytes();
        self.positions
            .find(hash, |&position| same_bytes(at(position), namespace.as_bytes()))
            .map(|&at| at as usize)
    }

    /// The extensions that require `namespace`, by their [identity](Extension::identity_hash).
    /// `hash` is the namespace's.
    #[inline]
    pub(crate) fn extensions_on(
        &self,
        hash: u64,
        namespace: &str,
    ) -> Option<&Arc<Indexed<Registered>>> {
        let found = self.by_namespace.find(hash, |(other, _)| **other == *namespace);
        found.map(|(_, extensions)| extensions)
    }
}

fn by_namespace(extensions: &[Extension]) -> Indexed<(Box<str>, Arc<Indexed<Registered>>)> {
    let mut lists = Indexed::<(&str, Indexed<Registered>)>::default();
    for (order, extension) in (0..).zip(extensions) {
        for namespace in std::iter::once(home_of(extension)).chain(extension.requires().skip(1)) {
            let hash = hash_text(namespace);
            let position = lists.position(hash, |(other, _)| same_text(other, namespace));
            let position =
                position.unwrap_or_else(|| lists.push(hash, (namespace, Indexed::default())));
            lists[position].1.push(
                extension.identity_hash(),
                Registered { extension: extension.clone(), order },
            );
        }
    }
    let mut shared = Indexed::default();
    for (hash, (namespace, list)) in lists.drain() {
        shared.push(hash, (namespace.into(), Arc::new(list)));
    }
    shared
}

/// `roots` and all that they depend on by type. Both lists are sorted by their distinct namespaces.
pub(crate) fn with_dependencies(
    roots: Vec<DialectDefinition>,
    is_registered: bool,
) -> Result<Vec<Available>> {
    let mut unvisited: Vec<_> =
        roots.iter().filter(|root| !root.dependencies().is_empty()).cloned().collect();
    let mut implied = BTreeMap::<String, DialectDefinition>::new();
    while let Some(dependent) = unvisited.pop() {
        let during = |error: Error| {
            error.during(format_args!("in the dependencies of dialect '{}'", dependent.namespace()))
        };
        for dependency in
            dependent.dependencies().iter().filter_map(|dependency| dependency.definition())
        {
            let namespace = dependency.namespace();
            let root = roots
                .binary_search_by(|root| root.namespace().cmp(namespace))
                .ok()
                .map(|at| &roots[at]);
            if let Some(first) = root.or_else(|| implied.get(namespace)) {
                first.check_same(&dependency).map_err(during)?;
            } else {
                dependency.check_namespace().map_err(during)?;
                implied.insert(namespace.to_owned(), dependency.clone());
                unvisited.push(dependency);
            }
        }
    }
    let mut all: Vec<_> =
        roots.into_iter().map(|definition| Available { definition, is_registered }).collect();
    if !implied.is_empty() {
        all.extend(
            implied.into_values().map(|definition| Available { definition, is_registered: false }),
        );
        all.sort_by(|a, b| a.definition.namespace().cmp(b.definition.namespace()));
    }
    Ok(all)
}
