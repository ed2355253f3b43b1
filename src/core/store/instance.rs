//! One dialect in one family of contexts, with all that callbacks have made from it.
//!
//! What the first context's registry holds is the same for the whole family, so its products are
//! found by identity. What is appended later is not: two forks, or a refused append and its
//! correction, may give one key different data. So those products are found by the *address* of the
//! callback, and are forgotten when it drops. A plain function or a type has no data, and needs
//! neither.

use std::sync::{Arc, Weak};

use hashbrown::HashTable;
use smallvec::SmallVec;

use super::claims::Claims;
use super::layers::Layers;
use super::waits::Job;
use crate::core::dialect::{
    Built, DialectDefinition, Extension, Initialized, Staged, Watcher, Watchers,
};
use crate::core::error::{Error, Result};
use crate::core::sync::{Mutex, OnceLock, hash_number, lock};

/// The hashes under which the initializer, and the base's extensions, are claimed.
const INITIALIZER: u64 = 0;
const BASE_EXTENSIONS: u64 = 1;

/// A dialect that a context can load.
pub(crate) struct KnownDialect {
    pub(crate) definition: DialectDefinition,
    /// Apart from the definition, because the family keeps it for only as long as that lives.
    pub(super) instance: Arc<Instance>,
}

pub(super) struct Instance {
    /// Zero in the base. Otherwise no other in the family has it, and later ones have higher.
    number: u64,
    built: OnceLock<Arc<Built>>,
    /// What the extensions on this dialect alone that the base has make of it. Every fork needs the
    /// same.
    base_layers: OnceLock<Arc<Layers>>,
    products: Mutex<Products>,
    claims: Claims,
}

#[derive(Default)]
struct Products {
    applications: HashTable<Application>,
    /// How far `base_layers` came before something failed.
    unfinished: Option<Box<Unfinished>>,
}

/// Layers to carry on from.
#[derive(Default)]
pub(super) struct Unfinished {
    pub(super) layers: Arc<Layers>,
    /// A conflict among them, which leaves them half added and which no retry could mend.
    pub(super) conflict: Option<Error>,
}

/// What any other extension has made.
struct Application {
    maker: Maker,
    /// For a joint extension, the number of each instance that it received.
    received: Box<[u64]>,
    staged: Arc<Staged>,
}

/// Which extension made a product.
enum Maker {
    Identity(Extension),
    Address(usize),
}

impl KnownDialect {
    /// Runs the initializer for the context with this id, unless it has succeeded.
    #[inline]
    pub(crate) fn initialize(&self, context: u64) -> Result<()> {
        if self.instance.built.get().is_some() { Ok(()) } else { self.run_initializer(context) }
    }

    fn run_initializer(&self, context: u64) -> Result<()> {
        let Self { definition, instance } = self;
        let run = || definition.build().map(|built| _ = instance.built.set(built));
        instance.claims.once(
            (INITIALIZER, context),
            || Job::Initialize(definition.clone()),
            || instance.built.get().map(drop),
            run,
        )
    }

    #[inline]
    pub(crate) fn initialized(&self) -> Initialized<'_> {
        let built = self
            .instance
            .built
            .get()
            .expect("a dialect is initialized before it is extended or loaded");
        Initialized { definition: &self.definition, built }
    }

    /// The layers of the base's extensions. `apply_rest` makes those that are not there yet.
    pub(super) fn base_layers(
        &self,
        context: u64,
        apply_rest: impl FnOnce(&mut Unfinished) -> Result<()>,
    ) -> Result<&Arc<Layers>> {
        let Instance { base_layers, products, claims, .. } = &*self.instance;
        if let Some(layers) = base_layers.get() {
            return Ok(layers);
        }
        let run = || {
            // A retry carries on from the last failure, since what succeeded must not run again.
            let unfinished = lock(products).unfinished.take();
            let mut progress = unfinished.map_or_else(Unfinished::default, |it| *it);
            let outcome = match progress.conflict.clone() {
                Some(conflict) => Err(conflict),
                None => apply_rest(&mut progress),
            };
            if let Err(error) = outcome {
                lock(products).unfinished = Some(Box::new(progress));
                return Err(error);
            }
            Ok(base_layers.get_or_init(|| progress.layers))
        };
        let job = || Job::Extend(self.definition.clone());
        claims.once((BASE_EXTENSIONS, context), job, || base_layers.get(), run)
    }
}

/// What `extension` makes of dialects that are initialized. It runs now if it has not in this
/// family.
pub(super) fn apply_once(
    context: u64,
    extension: &Extension,
    is_in_base: bool,
    received: &[&KnownDialect],
) -> Result<Arc<Staged>> {
    let instances = received.iter().map(|dialect| &dialect.instance);
    // The youngest is the first to go, and takes the product with it.
    let home =
        instances.clone().max_by_key(|instance| instance.number).expect("it receives a dialect");
    let numbers: Box<[u64]> =
        if extension.is_joint() { instances.map(|it| it.number).collect() } else { Box::default() };
    // Only an appended closure is known by its address; see the top of this module.
    let watchers = extension.watchers().filter(|_| !is_in_base);
    let hash = match watchers {
        Some(watchers) => hash_number(watchers.address() as u64),
        None => extension.identity_hash(),
    };

    let find = || {
        let products = lock(&home.products);
        let found = products
            .applications
            .find(hash, |it| it.maker.is(extension, watchers) && it.received == numbers);
        found.map(|application| Arc::clone(&application.staged))
    };
    let run = || {
        let dialects: SmallVec<[_; 2]> = received.iter().map(|known| known.initialized()).collect();
        let staged = extension.stage(&dialects)?;
        let maker = match watchers {
            Some(watchers) => Maker::Address(watchers.address()),
            None => Maker::Identity(extension.clone()),
        };
        let application =
            Application { maker, received: numbers.clone(), staged: Arc::clone(&staged) };
        lock(&home.products).applications.insert_unique(hash, application, |it| it.maker.hash());
        watchers.inspect(|watchers| watchers.add(Arc::downgrade(home) as Weak<Instance>));
        Ok(staged)
    };
    home.claims.once((hash, context), || Job::Apply(extension.clone()), find, run)
}

impl Instance {
    pub(super) fn new(number: u64, built: Option<Arc<Built>>) -> Arc<Self> {
        let built = built.map_or_else(OnceLock::new, OnceLock::from);
        let products = Mutex::new(Products::default());
        Arc::new(Self {
            number,
            built,
            base_layers: OnceLock::new(),
            products,
            claims: Claims::default(),
        })
    }
}

impl Watcher for Instance {
    /// There is one call for each application.
    fn forget(&self, address: usize) {
        let is_it =
            |it: &Application| matches!(it.maker, Maker::Address(other) if other == address);
        let mut products = lock(&self.products);
        let forgotten = products
            .applications
            .find_entry(hash_number(address as u64), is_it)
            .ok()
            .map(|it| it.remove().0);
        // The product holds the user's values, which must not drop under the lock.
        drop(products);
        drop(forgotten);
    }
}

impl Maker {
    fn hash(&self) -> u64 {
        match self {
            Self::Identity(extension) => extension.identity_hash(),
            Self::Address(address) => hash_number(*address as u64),
        }
    }

    fn is(&self, extension: &Extension, watchers: Option<&Watchers>) -> bool {
        match (self, watchers) {
            (Self::Identity(ours), None) => ours.is(extension),
            (Self::Address(ours), Some(watchers)) => *ours == watchers.address(),
            _ => false,
        }
    }
}
