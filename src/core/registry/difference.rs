//! Comparing registries.

use std::collections::HashSet;
use std::fmt;

use super::DialectRegistry;
use super::dialect_registry::Contents;

/// What each of two registries has that the other lacks. It prints one entry a line.
///
/// ```
/// use dialect_registry::DialectRegistry;
///
/// let (compiler, language_server) = (DialectRegistry::new(), DialectRegistry::new());
/// compiler.add_preload("toy");
/// let difference = compiler.difference(&language_server);
/// assert_eq!(difference.to_string(), "only in the first: preload 'toy'\n");
/// assert!(language_server.is_subset_of(&compiler));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RegistryDifference {
    /// Descriptions of the dialects, extensions and preloads that only the first has.
    pub only_in_first: Vec<String>,
    /// The same for the second.
    pub only_in_second: Vec<String>,
}

impl DialectRegistry {
    /// Whether `other` has every dialect and extension that this has, compared by identity, and
    /// registers or preloads every dialect that this preloads.
    pub fn is_subset_of(&self, other: &Self) -> bool {
        self.contents().missing_from(&other.contents()).is_empty()
    }

    /// What only one of the two registries has.
    pub fn difference(&self, other: &Self) -> RegistryDifference {
        let (first, second) = (self.contents(), other.contents());
        RegistryDifference {
            only_in_first: first.missing_from(&second),
            only_in_second: second.missing_from(&first),
        }
    }
}

impl Contents {
    fn missing_from(&self, other: &Self) -> Vec<String> {
        let registered = |namespace: &str| {
            let position =
                other.dialects.binary_search_by(|dialect| dialect.namespace().cmp(namespace));
            position.ok().map(|position| &other.dialects[position])
        };
        let known: HashSet<_> = other.extensions.iter().collect();
        let dialects =
            self.dialects.iter().filter(|dialect| registered(dialect.namespace()) != Some(dialect));
        let extensions = self.extensions.iter().filter(|extension| !known.contains(extension));
        let preload = self
            .preload
            .difference(&other.preload)
            .filter(|namespace| registered(namespace).is_none());
        let mut missing: Vec<_> = dialects.map(|dialect| format!("{dialect:?}")).collect();
        missing.extend(extensions.map(|extension| format!("{extension:?}")));
        missing.extend(preload.map(|namespace| format!("preload '{namespace}'")));
        missing.sort();
        missing
    }
}

impl RegistryDifference {
    /// Whether the registries hold the same.
    pub fn is_empty(&self) -> bool {
        self.only_in_first.is_empty() && self.only_in_second.is_empty()
    }
}

impl fmt::Display for RegistryDifference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (side, entries) in [("first", &self.only_in_first), ("second", &self.only_in_second)] {
            entries.iter().try_for_each(|entry| writeln!(f, "only in the {side}: {entry}"))?;
        }
        Ok(())
    }
}
