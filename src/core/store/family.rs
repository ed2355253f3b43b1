//! What a context shares with all its forks: the registry that it was made with, and an
//! [instance](super::instance) of each dialect.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, Weak};

use super::instance::{Instance, KnownDialect};
use super::record::{Record, Status};
use crate::core::dialect::{BUILTIN, Built, DialectDefinition, Watcher};
use crate::core::registry::{EVERY_DIALECT, Frozen, Registered};
use crate::core::sync::{DashMap, Entry, OnceLock, Prehashed, hash_number, hash_text};

/// A fixed number, so that the first append of a dialect costs the same on any machine.
const SHARDS: usize = 8;

pub(crate) struct Family {
    /// The registry that the first context was made with.
    pub(crate) base: Arc<Frozen>,
    /// One for each of its dialects, made on first use.
    base_dialects: Box<[OnceLock<Arc<KnownDialect>>]>,
    appended_dialects: OnceLock<DashMap<Initializer, Arc<Instance>, Prehashed>>,
    /// Numbers what is appended, after all that the base has.
    appended: std::sync::atomic::AtomicU64,
}

/// What an appended dialect is known by.
#[derive(Clone, PartialEq, Eq)]
enum Initializer {
    Type(DialectDefinition),
    /// That of a closure, which says when it drops.
    Address(usize),
}

impl Family {
    pub(crate) fn new(base: Arc<Frozen>, builtin: &Arc<Built>) -> Self {
        let mut base_dialects: Box<[_]> = base.dialects.iter().map(|_| OnceLock::new()).collect();
        let position = base.position(BUILTIN).expect("every registry has it");
        let definition = base.dialects[position].definition.clone();
        let instance = Instance::new(0, Some(Arc::clone(builtin)));
        base_dialects[position] = OnceLock::from(Arc::new(KnownDialect { definition, instance }));
        let appended = (1 + base.extensions.len() as u64).into();
        Self { base, base_dialects, appended_dialects: OnceLock::new(), appended }
    }

    /// The record of a namespace that no commit has touched. `hash` is the namespace's.
    pub(super) fn first_record(&self, hash: u64, namespace: &str) -> Record {
        let (base, mut record) = (&self.base, Record::default());
        base.extensions_on(hash, namespace).inspect(|extensions| record.waiting.share(extensions));
        if let Some(position) = base.position_with_hash(hash, namespace) {
            let available = &base.dialects[position];
            let make = || KnownDialect {
                definition: available.definition.clone(),
                instance: Instance::new(0, None),
            };
            record.dialect =
                Some(Arc::clone(self.base_dialects[position].get_or_init(|| Arc::new(make()))));
            record.status = Status { is_registered: available.is_registered, ..Status::default() };
            base.extensions_on(hash_text(EVERY_DIALECT), EVERY_DIALECT)
                .inspect(|extensions| record.waiting.share(extensions));
        }
        record
    }

    #[inline]
    pub(super) fn has_in_base(&self, extension: &Registered) -> bool {
        extension.order < self.base.extensions.len() as u64
    }

    /// A number above all that this has given, and above the order of every extension in the base.
    pub(super) fn next_number(&self) -> u64 {
        self.appended.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
    }

    /// A dialect that is not in the base, as an append would register it.
    pub(super) fn appended_dialect(
        self: &Arc<Self>,
        definition: &DialectDefinition,
    ) -> Arc<KnownDialect> {
        let new_map =
            || DashMap::with_capacity_and_hasher_and_shard_amount(0, Prehashed::default(), SHARDS);
        let watchers = definition.watchers();
        let source = watchers.map_or_else(
            || Initializer::Type(definition.clone()),
            |it| Initializer::Address(it.address()),
        );
        let instance = match self.appended_dialects.get_or_init(new_map).entry(source) {
            Entry::Occupied(entry) => Arc::clone(entry.get()),
            Entry::Vacant(entry) => {
                let instance = Instance::new(self.next_number(), None);
                entry.insert(Arc::clone(&instance));
                watchers.inspect(|watchers| watchers.add(Arc::downgrade(self) as Weak<Self>));
                instance
            }
        };
        Arc::new(KnownDialect { definition: definition.clone(), instance })
    }
}

impl Watcher for Family {
    fn forget(&self, address: usize) {
        drop(
            self.appended_dialects
                .get()
                .and_then(|dialects| dialects.remove(&Initializer::Address(address))),
        );
    }
}

impl Hash for Initializer {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(match self {
            Self::Type(definition) => hash_text(definition.namespace()),
            Self::Address(address) => hash_number(*address as u64),
        });
    }
}
