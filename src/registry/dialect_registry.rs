//! The registry that threads fill.
//!
//! Single dialects share the gate and meet only in the DashMap. Whatever must see or change the
//! registry as a whole (a batch, a listing, freezing) takes the gate alone, because iterating a
//! DashMap is not a snapshot. Extensions cannot clash, so they skip the gate: each takes a number
//! while it holds its shard, and a reader leaves out those numbered after it began.
//!
//! Values that are turned away drop after every guard, since dropping a closure runs the user's code.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use foldhash::fast::FixedState;

use super::Available;
use crate::dialect::{Dialect, DialectBuilder, DialectDefinition, Extension, Key, Model, Text};
use crate::error::Result;
use crate::sync::{AtomicU64, DashMap, Entry, Ordering, Prehashed, RwLock, unpoisoned};

/// DashMap's default grows with the machine, which would make every small registry cost more.
const SHARDS: usize = 4;
/// Room for MLIR's own dialects, or its extensions, without rehashing.
const CAPACITY: usize = 112;

/// The dialects and extensions that a context may load. Any thread can add to it.
///
/// A context copies what the registry holds when it is made or
/// [appended to](crate::Context::append_registry), and does not see later changes.
///
/// ```
/// use dialect_registry::DialectRegistry;
///
/// let registry = DialectRegistry::new();
/// std::thread::scope(|scope| {
///     for name in ["b", "a"] {
///         let registry = &registry;
///         scope.spawn(move || registry.insert_dynamic(name, |_| Ok(())).unwrap());
///     }
/// });
/// assert_eq!(registry.dialect_names(), ["a", "b", "builtin"]);
/// ```
pub struct DialectRegistry {
    dialects: DashMap<Text, DialectDefinition, FixedState>,
    /// Each with the value of `changes` when it was added, which keeps them in order.
    extensions: DashMap<Extension, u64, Prehashed>,
    changes: AtomicU64,
    gate: RwLock<Guarded>,
}

#[derive(Default)]
struct Guarded {
    preload: BTreeSet<String>,
    /// The contents as contexts use them, and the value of `changes` they were read at.
    frozen: Option<(u64, Arc<Available>)>,
}

/// A registry at one moment.
#[derive(Default)]
pub(super) struct Contents {
    /// Sorted by namespace, when read from a registry.
    pub(super) dialects: Vec<DialectDefinition>,
    pub(super) extensions: Vec<Extension>,
    pub(super) preload: BTreeSet<String>,
}

impl DialectRegistry {
    pub(crate) fn with_builtin(builtin: DialectDefinition) -> Self {
        let registry = Self {
            dialects: DashMap::with_capacity_and_hasher_and_shard_amount(CAPACITY, FixedState::default(), SHARDS),
            extensions: DashMap::with_capacity_and_hasher_and_shard_amount(CAPACITY, Prehashed::default(), SHARDS),
            changes: AtomicU64::new(0),
            gate: RwLock::new(Guarded::default()),
        };
        registry.dialects.insert(builtin.namespace_text(), builtin);
        registry
    }

    /// Registers the dialect `D`, or each of a tuple of dialects. See [`insert_all`](Self::insert_all).
    pub fn insert<D: DialectList>(&self) -> Result<()> {
        D::insert_into(self)
    }

    /// Registers a dialect made from a name and a closure; see [`DialectDefinition::dynamic`].
    pub fn insert_dynamic(
        &self,
        namespace: impl Into<Cow<'static, str>>,
        initialize: impl Fn(&mut DialectBuilder) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        self.insert_definition(DialectDefinition::dynamic(namespace, initialize))
    }

    /// Registers a dialect without loading it. A repeat is a no-op and the first stays. Another
    /// dialect under the same namespace is an error.
    pub fn insert_definition(&self, definition: DialectDefinition) -> Result<()> {
        definition.check_namespace()?;
        let _shared = unpoisoned(self.gate.read());
        if self.insert_under_gate(&definition)? {
            self.changes.fetch_add(1, Ordering::AcqRel);
        }
        Ok(())
    }

    /// Says whether the dialect was new.
    fn insert_under_gate(&self, definition: &DialectDefinition) -> Result<bool> {
        match self.dialects.entry(definition.namespace_text()) {
            Entry::Occupied(first) => first.get().check_same(definition).map(|()| false),
            Entry::Vacant(slot) => {
                slot.insert(definition.clone());
                Ok(true)
            }
        }
    }

    /// Registers all of the dialects or, on an error, none.
    pub fn insert_all(&self, definitions: impl IntoIterator<Item = DialectDefinition>) -> Result<()> {
        let dialects: Vec<_> = definitions.into_iter().collect();
        dialects.iter().try_for_each(DialectDefinition::check_namespace)?;
        self.absorb(&Contents { dialects, ..Contents::default() })
    }

    /// Adds an extension, and says whether it was new. Its required dialects are not registered.
    pub fn add_extension(&self, extension: Extension) -> bool {
        match self.extensions.entry(extension) {
            Entry::Occupied(repeat) => {
                drop(repeat.into_key());
                false
            }
            Entry::Vacant(slot) => {
                slot.insert(self.changes.fetch_add(1, Ordering::AcqRel));
                true
            }
        }
    }

    /// Attaches a hook, which is a model of a dialect interface, from outside the dialect. Says
    /// whether it was new.
    ///
    /// The dialect may be registered before or after. A context that is given the hook and has no
    /// such dialect refuses it.
    pub fn add_hook(&self, namespace: impl Into<Cow<'static, str>>, hook: Model) -> bool {
        self.add_extension(Extension::hook(namespace.into(), hook))
    }

    /// Lists a dialect, which another registry may define, for [`Context::preload`](crate::Context::preload).
    pub fn add_preload(&self, namespace: impl Into<String>) {
        let namespace = namespace.into();
        unpoisoned(self.gate.write()).preload.insert(namespace);
    }

    /// The dialects to preload, in ascending order.
    pub fn preload_names(&self) -> Vec<String> {
        unpoisoned(self.gate.read()).preload.iter().cloned().collect()
    }

    /// The dialect registered under `namespace`.
    pub fn get(&self, namespace: &str) -> Option<DialectDefinition> {
        let _shared = unpoisoned(self.gate.read());
        self.dialects.get(namespace).map(|definition| definition.clone())
    }

    /// The registered namespaces, in ascending order.
    pub fn dialect_names(&self) -> Vec<String> {
        self.contents().dialects.iter().map(|dialect| dialect.namespace().to_owned()).collect()
    }

    /// The keys of the extensions, in the order they were added.
    pub fn extension_keys(&self) -> Vec<Key> {
        self.contents().extensions.iter().map(|extension| extension.key().clone()).collect()
    }

    /// Adds everything here to `destination` or, if a namespace clashes, nothing.
    pub fn append_to(&self, destination: &Self) -> Result<()> {
        destination.absorb(&self.contents())
    }

    fn absorb(&self, contents: &Contents) -> Result<()> {
        let mut guarded = unpoisoned(self.gate.write());
        let mut inserted = Vec::with_capacity(contents.dialects.len());
        let outcome = contents.dialects.iter().try_for_each(|definition| {
            inserted.extend(self.insert_under_gate(definition)?.then_some(definition.namespace()));
            Ok(())
        });
        if outcome.is_err() {
            // Nobody saw them: every reader of the dialects passes the gate.
            inserted.into_iter().for_each(|namespace| drop(self.dialects.remove(namespace)));
            return outcome;
        }
        if !inserted.is_empty() {
            self.changes.fetch_add(1, Ordering::AcqRel);
        }
        for extension in &contents.extensions {
            self.add_extension(extension.clone());
        }
        guarded.preload.extend(contents.preload.iter().cloned());
        Ok(())
    }

    pub(super) fn contents(&self) -> Contents {
        let guarded = unpoisoned(self.gate.write());
        Contents { preload: guarded.preload.clone(), ..self.entries().1 }
    }

    /// The contents, and the value of `changes` they go with. The caller holds the gate alone.
    fn entries(&self) -> (u64, Contents) {
        let changes = self.changes.load(Ordering::Acquire);
        let mut dialects: Vec<_> = self.dialects.iter().map(|entry| entry.value().clone()).collect();
        dialects.sort_unstable_by(|a, b| a.namespace().cmp(b.namespace()));
        let mut extensions: Vec<_> =
            self.extensions.iter().map(|entry| (*entry.value(), entry.key().clone())).collect();
        extensions.retain(|(order, _)| *order < changes);
        extensions.sort_unstable_by_key(|(order, _)| *order);
        let extensions = extensions.into_iter().map(|(_, extension)| extension).collect();
        (changes, Contents { dialects, extensions, ..Contents::default() })
    }

    /// The contents in the form that contexts share. It is kept until the registry changes.
    pub(crate) fn freeze(&self) -> Result<Arc<Available>> {
        if let Some((changes, frozen)) = &unpoisoned(self.gate.read()).frozen
            && *changes == self.changes.load(Ordering::Acquire)
        {
            return Ok(Arc::clone(frozen));
        }
        let (changes, contents) = {
            let _alone = unpoisoned(self.gate.write());
            self.entries()
        };
        let frozen = Arc::new(Available::new(contents.dialects, contents.extensions)?);
        unpoisoned(self.gate.write()).frozen = Some((changes, Arc::clone(&frozen)));
        Ok(frozen)
    }
}

impl fmt::Debug for DialectRegistry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Contents { dialects, extensions, preload } = self.contents();
        let mut debug = f.debug_struct("DialectRegistry");
        debug.field("dialects", &dialects).field("extensions", &extensions).field("preload", &preload).finish()
    }
}

/// A [`Dialect`], or a tuple of up to twelve.
pub trait DialectList {
    /// Registers all of the dialects or none.
    fn insert_into(registry: &DialectRegistry) -> Result<()>;
}

impl<D: Dialect> DialectList for D {
    fn insert_into(registry: &DialectRegistry) -> Result<()> {
        registry.insert_definition(DialectDefinition::of::<D>())
    }
}

macro_rules! dialect_tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Dialect, $($rest: Dialect),*> DialectList for ($first, $($rest),*) {
            fn insert_into(registry: &DialectRegistry) -> Result<()> {
                registry.insert_all([DialectDefinition::of::<$first>(), $(DialectDefinition::of::<$rest>()),*])
            }
        }
        dialect_tuples!($($rest)*);
    };
}
dialect_tuples!(A B C D E F G H I J K L);
