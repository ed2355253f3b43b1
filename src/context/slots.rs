//! Running each initializer and extension once, whoever races.
//!
//! A callback's slot is absent, claimed or finished. The thread that claims it runs the callback
//! with no guard held, then leaves the product in the slot or, on failure, removes the slot.
//! Either way it wakes the waiters, who start again: they adopt the product or claim the slot.
//!
//! A claim lasts for one callback and not until commit. Otherwise two threads entering a cycle of
//! dependencies from different ends would each wait for the other.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use smallvec::SmallVec;

use super::waits::{self, Claim, Signal};
use crate::dialect::{Built, DialectDefinition, Extension, Staged};
use crate::error::{Error, Result};
use crate::sync::{DashMap, Entry, Prehashed, hash_text};

/// A fixed number, so that the first load costs the same on any machine. Guards are held for a
/// few instructions, so more would gain little.
const SHARDS: usize = 4;
const CAPACITY: usize = 56;

/// Where the products of initializers and extensions come from.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    /// Claim each callback's slot and run it, or wait for the thread that did.
    Claim { slots: &'a Slots, context: u64 },
    /// Take only what has been made. This is for use under the commit lock.
    Finished(&'a Slots),
    /// Run each callback at once: the context is being constructed, so no one can race.
    Unshared { builtin: &'a Arc<Built> },
}

pub(super) enum Stop {
    Failed(Error),
    /// [`Source::Finished`] lacks a product.
    NotRun,
}

pub(super) struct Slots(DashMap<Job, Slot, Prehashed>);

/// A callback to run.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Job {
    /// Keyed by identity as well as namespace, so that rivals for a namespace do not share a slot.
    Initialize(DialectDefinition),
    /// With the addresses of the dialects it receives, which live as long as the slots do.
    Apply(Extension, SmallVec<[usize; 2]>),
}

enum Slot {
    /// The signal is made by the first thread to wait.
    Claimed(Claim, Option<Arc<Signal>>),
    Finished(Product),
}

#[derive(Clone)]
enum Product {
    Dialect(Arc<Built>),
    Effects(Arc<Staged>),
}

impl Source<'_> {
    pub(super) fn dialect(self, definition: &DialectDefinition) -> Result<Arc<Built>, Stop> {
        if let Source::Unshared { builtin } = self
            && builtin.definition == *definition
        {
            return Ok(Arc::clone(builtin));
        }
        match self.product(|| Job::Initialize(definition.clone()), || definition.build().map(Product::Dialect))? {
            Product::Dialect(built) => Ok(built),
            Product::Effects(_) => unreachable!("an initializer makes a dialect"),
        }
    }

    pub(super) fn extension(self, extension: &Extension, received: &[&Built]) -> Result<Arc<Staged>, Stop> {
        let job =
            || Job::Apply(extension.clone(), received.iter().map(|built| std::ptr::from_ref(*built).addr()).collect());
        match self.product(job, || extension.stage(received).map(Product::Effects))? {
            Product::Effects(staged) => Ok(staged),
            Product::Dialect(_) => unreachable!("an extension makes effects"),
        }
    }

    fn product(self, job: impl FnOnce() -> Job, run: impl FnOnce() -> Result<Product>) -> Result<Product, Stop> {
        match self {
            Source::Claim { slots, context } => Ok(slots.run_once(context, job(), run)?),
            Source::Finished(slots) => match slots.0.get(&job()).as_deref() {
                Some(Slot::Finished(product)) => Ok(product.clone()),
                _ => Err(Stop::NotRun),
            },
            Source::Unshared { .. } => Ok(run()?),
        }
    }
}

impl Default for Slots {
    fn default() -> Self {
        Self(DashMap::with_capacity_and_hasher_and_shard_amount(CAPACITY, Prehashed::default(), SHARDS))
    }
}

impl Slots {
    fn run_once(&self, context: u64, job: Job, run: impl FnOnce() -> Result<Product>) -> Result<Product> {
        let claim = loop {
            let (theirs, signal) = match self.0.entry(job.clone()) {
                Entry::Vacant(slot) => {
                    let claim = Claim::new();
                    slot.insert(Slot::Claimed(claim, None));
                    break claim;
                }
                Entry::Occupied(mut slot) => match slot.get_mut() {
                    Slot::Finished(product) => return Ok(product.clone()),
                    Slot::Claimed(theirs, signal) => (*theirs, Arc::clone(signal.get_or_insert_default())),
                },
            };
            waits::wait_for(theirs, &job, &signal)?;
        };
        let mut release = Release { slots: self, job: &job, product: None };
        let product = waits::holding(context, claim, &job, run)?;
        release.product = Some(product.clone());
        Ok(product)
    }
}

/// Ends a claim. It is a guard so that waiters wake even if dropping a user's value panics.
struct Release<'a> {
    slots: &'a Slots,
    job: &'a Job,
    product: Option<Product>,
}

impl Drop for Release<'_> {
    fn drop(&mut self) {
        let claimed = match self.product.take() {
            Some(product) => {
                self.slots.0.get_mut(self.job).map(|mut slot| std::mem::replace(&mut *slot, Slot::Finished(product)))
            }
            None => self.slots.0.remove(self.job).map(|(_, slot)| slot),
        };
        if let Some(Slot::Claimed(_, Some(signal))) = claimed {
            signal.raise();
        }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Stop::Failed(error)
    }
}

impl Hash for Job {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Job::Initialize(definition) => state.write_u64(hash_text(definition.namespace())),
            Job::Apply(extension, received) => {
                extension.hash(state);
                // One that requires nothing has a slot for each dialect.
                if extension.requires().len() == 0 {
                    state.write_usize(received[0]);
                }
            }
        }
    }
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Job::Initialize(definition) => write!(f, "dialect '{}'", definition.namespace()),
            Job::Apply(extension, _) => write!(f, "extension `{}`", extension.key()),
        }
    }
}
