//! The registry that threads fill.
//!
//! Single dialects share the gate and meet only in the DashMap. Whatever must see or change the
//! registry as a whole (a batch, a listing, freezing) takes the gate alone, because iterating a
//! DashMap is not a snapshot. Extensions cannot clash, so they skip the gate: each takes a number
//! while it holds its shard, and a reader leaves out those numbered after it began.
//!
//! Many registries exist to append one extension, and making the maps would take longer than that
//! append. So they are made on first use, and `builtin` and the first extension are kept beside
//! them.
//!
//! Values that are turned away drop after every guard, since dropping a closure runs the user's
//! code.

use std::borrow::{Borrow, Cow};
use std::collections::BTreeSet;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::Frozen;
use crate::core::dialect::{
    BUILTIN, Dialect, DialectBuilder, DialectDefinition, Extension, Key, Model,
};
use crate::core::error::Result;
use crate::core::sync::{
    AtomicU64, DashMap, Entry, OnceLock, Ordering, Prehashed, RwLock, unpoisoned,
};

/// DashMap's default grows with the machine, which would make every small registry cost more.
const SHARDS: usize = 4;
/// Room for MLIR's own dialects and extensions, however they fall into the shards, without
/// rehashing.
const DIALECTS: usize = 112;
const EXTENSIONS: usize = 224;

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
    builtin: DialectDefinition,
    dialects: OnceLock<DashMap<ByNamespace, (), Prehashed>>,
    first_extension: OnceLock<Extension>,
    /// Each with the value of `changes` when it was added, which keeps them in order. The first is
    /// here only to turn its repeats away, with a number that readers leave out.
    extensions: OnceLock<DashMap<Extension, u64, Prehashed>>,
    /// Counts what goes into the maps. It rises before an entry shows, so that a thread that finds
    /// the entry also finds an earlier frozen form out of date.
    changes: AtomicU64,
    gate: RwLock<Guarded>,
}

#[derive(Default)]
struct Guarded {
    preload: BTreeSet<String>,
    frozen: Option<(Version, Arc<Frozen>)>,
}

/// The value of `changes`, and whether there is a first extension.
type Version = (u64, bool);

#[derive(Clone)]
struct ByNamespace(DialectDefinition);

/// A registry at one moment.
#[derive(Default)]
pub(super) struct Contents {
    /// Sorted by namespace, when read from a registry.
    pub(super) dialects: Vec<DialectDefinition>,
    pub(super) extensions: Vec<Extension>,
    pub(super) preload: BTreeSet<String>,
}

impl DialectRegistry {
    #[inline]
    pub(crate) fn with_builtin(builtin: DialectDefinition) -> Self {
        Self {
            builtin,
            dialects: OnceLock::new(),
            first_extension: OnceLock::new(),
            extensions: OnceLock::new(),
            changes: AtomicU64::new(0),
            gate: RwLock::new(Guarded::default()),
        }
    }

    /// Registers the dialect `D`, or each of a tuple of dialects. See
    /// [`insert_all`](Self::insert_all).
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
        let shared = unpoisoned(self.gate.read());
        let repeat = match definition.namespace() {
            BUILTIN => Some((definition, self.builtin.clone())),
            _ => insert(self.dialects(), ByNamespace(definition), || {
                _ = self.changes.fetch_add(1, Ordering::AcqRel)
            }),
        };
        drop(shared);
        repeat.map_or(Ok(()), |(repeat, first)| first.check_same(&repeat))
    }

    #[inline]
    fn dialects(&self) -> &DashMap<ByNamespace, (), Prehashed> {
        self.dialects.get_or_init(|| new_map(DIALECTS))
    }

    /// Registers all of the dialects or, on an error, none.
    pub fn insert_all(
        &self,
        definitions: impl IntoIterator<Item = DialectDefinition>,
    ) -> Result<()> {
        let dialects: Vec<_> = definitions.into_iter().collect();
        dialects.iter().try_for_each(DialectDefinition::check_namespace)?;
        self.absorb(&Contents { dialects, ..Contents::default() })
    }

    /// Adds an extension, and says whether it was new. Its required dialects are not registered.
    #[inline]
    pub fn add_extension(&self, extension: Extension) -> bool {
        match self.extensions.get() {
            Some(extensions) => self.add_later_extension(extensions, extension),
            None => self.add_early_extension(extension),
        }
    }

    fn add_later_extension(
        &self,
        extensions: &DashMap<Extension, u64, Prehashed>,
        extension: Extension,
    ) -> bool {
        match extensions.entry(extension) {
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

    /// Keeps the first extension beside the map, and makes the map for the second.
    #[inline(never)]
    fn add_early_extension(&self, extension: Extension) -> bool {
        let Err(second) = self.first_extension.set(extension) else {
            return true;
        };
        self.extensions.get_or_init(|| {
            let extensions = new_map(EXTENSIONS);
            if let Some(first) = self.first_extension.get() {
                extensions.insert(first.clone(), u64::MAX);
            }
            extensions
        });
        self.add_extension(second)
    }

    /// Attaches a hook, which is a model of a dialect interface, from outside the dialect. Says
    /// whether it was new.
    ///
    /// The dialect may be registered before or after. A context that is given the hook and has no
    /// such dialect refuses it.
    pub fn add_hook(&self, namespace: impl Into<Cow<'static, str>>, hook: Model) -> bool {
        self.add_extension(Extension::hook(namespace.into(), hook))
    }

    /// Lists a dialect, which another registry may define, for
    /// [`Context::preload`](crate::Context::preload).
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
        if namespace == BUILTIN {
            return Some(self.builtin.clone());
        }
        let _shared = unpoisoned(self.gate.read());
        self.dialects.get()?.get(namespace).map(|entry| entry.key().0.clone())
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
            if definition.namespace() == BUILTIN {
                return self.builtin.check_same(definition);
            }
            match insert(self.dialects(), ByNamespace(definition.clone()), || {
                inserted.push(definition.namespace())
            }) {
                Some((_, first)) => first.check_same(definition),
                None => Ok(()),
            }
        });
        if outcome.is_err() {
            // Nobody saw them: every reader of the dialects passes the gate.
            inserted.into_iter().for_each(|namespace| drop(self.dialects().remove(namespace)));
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

    fn version(&self) -> Version {
        (self.changes.load(Ordering::Acquire), self.first_extension.get().is_some())
    }

    /// The contents, and the version that they go with. The caller holds the gate alone.
    fn entries(&self) -> (Version, Contents) {
        let version @ (changes, has_first) = self.version();
        let mut dialects = vec![self.builtin.clone()];
        dialects.extend(
            self.dialects
                .get()
                .into_iter()
                .flat_map(DashMap::iter)
                .map(|entry| entry.key().0.clone()),
        );
        sort_by_namespace(&mut dialects);

        // The numbers are distinct, so each extension goes straight to its place.
        let mut extensions = vec![self.first_extension.get().filter(|_| has_first).cloned()];
        if let Some(later) = self.extensions.get() {
            extensions.resize(1 + changes as usize, None);
            for entry in later.iter().filter(|entry| *entry.value() < changes) {
                extensions[1 + *entry.value() as usize] = Some(entry.key().clone());
            }
        }
        (
            version,
            Contents {
                dialects,
                extensions: extensions.into_iter().flatten().collect(),
                ..Contents::default()
            },
        )
    }

    /// The one extension, if that is all that was added.
    #[inline]
    pub(crate) fn lone_extension(&self) -> Option<&Extension> {
        // In this order, or a dialect that was inserted before the extension could be missed.
        self.first_extension.get().filter(|_| self.changes.load(Ordering::Acquire) == 0)
    }

    /// The contents in the form that contexts share. It is kept until the registry changes.
    pub(crate) fn freeze(&self) -> Result<Arc<Frozen>> {
        if let Some((version, frozen)) = &unpoisoned(self.gate.read()).frozen
            && *version == self.version()
        {
            return Ok(Arc::clone(frozen));
        }
        let (version, contents) = {
            let _alone = unpoisoned(self.gate.write());
            self.entries()
        };
        let frozen = Arc::new(Frozen::new(contents.dialects, contents.extensions)?);
        unpoisoned(self.gate.write()).frozen = Some((version, Arc::clone(&frozen)));
        Ok(frozen)
    }
}

/// Calls `announce` before a new dialect shows. If the namespace is taken, gives the dialect back,
/// followed by the one that has it.
#[inline]
fn insert(
    dialects: &DashMap<ByNamespace, (), Prehashed>,
    dialect: ByNamespace,
    announce: impl FnOnce(),
) -> Option<(DialectDefinition, DialectDefinition)> {
    match dialects.entry(dialect) {
        Entry::Occupied(entry) => {
            let first = entry.key().0.clone();
            Some((entry.into_key().0, first))
        }
        Entry::Vacant(slot) => {
            announce();
            slot.insert(());
            None
        }
    }
}

fn sort_by_namespace(dialects: &mut Vec<DialectDefinition>) {
    // Most namespaces differ in their first bytes, and comparing those as a number needs no call.
    let start = |namespace: &str| {
        (0..16).fold(0u128, |start, at| {
            start << 8 | u128::from(namespace.as_bytes().get(at).copied().unwrap_or(0))
        })
    };
    let mut keyed: Vec<_> =
        dialects.drain(..).map(|dialect| (start(dialect.namespace()), dialect)).collect();
    keyed.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.namespace().cmp(b.1.namespace())));
    dialects.extend(keyed.into_iter().map(|(_, dialect)| dialect));
}

fn new_map<K: Clone + Eq + Hash, V>(capacity: usize) -> DashMap<K, V, Prehashed> {
    DashMap::with_capacity_and_hasher_and_shard_amount(capacity, Prehashed::default(), SHARDS)
}

impl Borrow<str> for ByNamespace {
    fn borrow(&self) -> &str {
        self.0.namespace()
    }
}

impl PartialEq for ByNamespace {
    fn eq(&self, other: &Self) -> bool {
        self.0.namespace() == other.0.namespace()
    }
}

impl Eq for ByNamespace {}

impl Hash for ByNamespace {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.namespace().hash(state);
    }
}

impl fmt::Debug for DialectRegistry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Contents { dialects, extensions, preload } = self.contents();
        let mut debug = f.debug_struct("DialectRegistry");
        debug
            .field("dialects", &dialects)
            .field("extensions", &extensions)
            .field("preload", &preload)
            .finish()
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
