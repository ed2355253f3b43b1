//! The final answers about one operation, type, attribute or dialect.
//!
//! They are read from the snapshot and cached under the commit lock, and a commit forgets those it
//! outdates before it publishes. So a hit needs no generation check, and loading one dialect does
//! not disturb the readers of another.

use std::any::TypeId;

use super::loaded::Attachments;
use super::snapshot::Snapshot;
use crate::dialect::{Interface, InterfaceInfo, Kind, Model, Verifier, namespace_of};
use crate::sync::{AtomicU64, Latest, Ordering, hash_type};

/// Interfaces are spread over this many buckets by their hash.
const BUCKETS: u64 = 64;

pub(super) struct Answers {
    /// A bit for each bucket that is known to hold nothing, so that most noes take one load.
    empty_buckets: AtomicU64,
    resolved: Latest<Resolved>,
}

/// What one snapshot says about a target.
#[repr(C, align(64))]
pub(super) struct Resolved {
    /// The listed models by name, and then the unlisted.
    models: Box<[Model]>,
    /// For each bucket, the position of the first of its models.
    buckets: [u8; BUCKETS as usize],
    listed: usize,
    open_promises: Box<[&'static InterfaceInfo]>,
    pub(super) verifiers: Box<[&'static dyn Verifier]>,
    pub(super) standing: Standing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Declared,
    /// The dialect is loaded and has no such member.
    Undeclared,
    NoDialect,
}

#[inline(always)]
fn bucket(interface: TypeId) -> usize {
    (hash_type(interface) % BUCKETS) as usize
}

impl Answers {
    pub(super) fn new() -> Self {
        Self { empty_buckets: AtomicU64::new(0), resolved: Latest::new() }
    }

    /// The final answer for `I`, if it is at hand.
    #[inline(always)]
    pub(super) fn lookup<I: Interface + ?Sized>(&self) -> Option<Option<&I>> {
        let bucket = bucket(TypeId::of::<I>());
        // An interface with an owner is absent only once the owner is loaded too.
        if I::OWNER.is_none() && self.empty_buckets.load(Ordering::Acquire) >> bucket & 1 != 0 {
            return Some(None);
        }
        let resolved = self.resolved.get()?;
        let first = resolved.models.get(usize::from(resolved.buckets[bucket]));
        match first.and_then(Model::get::<I>) {
            Some(model) => Some(Some(model)),
            None => resolved.search(InterfaceInfo::of::<I>()).map(|model| model.and_then(Model::get::<I>)),
        }
    }

    #[inline]
    pub(super) fn resolved(&self) -> Option<&Resolved> {
        self.resolved.get()
    }

    /// The caller holds the commit lock, and `resolved` is final in the current snapshot.
    pub(super) fn remember(&self, resolved: Resolved) -> &Resolved {
        let resolved = self.resolved.keep(resolved, Resolved::says_the_same).show();
        let interfaces = resolved.models.iter().map(Model::interface).chain(resolved.open_promises.iter().copied());
        let used = interfaces.fold(0, |used, interface| used | 1 << bucket(interface.id));
        self.empty_buckets.store(!used, Ordering::Release);
        resolved
    }

    /// Gives answers that are not final a home, where no other query finds them.
    pub(super) fn keep_aside(&self, resolved: Resolved) -> &Resolved {
        self.resolved.keep(resolved, Resolved::says_the_same).get()
    }

    /// The caller holds the commit lock.
    pub(super) fn forget(&self) {
        self.empty_buckets.store(0, Ordering::Release);
        self.resolved.clear();
    }
}

impl Resolved {
    pub(super) fn read(snapshot: &Snapshot, kind: Kind, name: &str) -> Self {
        match snapshot.dialect(namespace_of(name)).map(|dialect| dialect.attachments(kind, name)) {
            Some(Some(attachments)) => Self::new(attachments, Standing::Declared),
            Some(None) => Self::new(Attachments::default(), Standing::Undeclared),
            None => Self::new(Attachments::default(), Standing::NoDialect),
        }
    }

    fn new(Attachments { mut models, mut promises }: Attachments<'_>, standing: Standing) -> Self {
        // Sorted, so that nothing shows the order in which extensions ran.
        let order = |interface: &InterfaceInfo| (interface.name, interface.id);
        models.sort_by_key(|(model, listed)| (order(model.interface()), !listed));
        models.dedup_by_key(|(model, _)| order(model.interface()));
        models.sort_by_key(|(_, listed)| !listed);
        promises.retain(|promised| models.iter().all(|(model, _)| model.interface().id != promised.id));
        promises.sort_by_key(|promised| order(promised));
        promises.dedup_by_key(|promised| promised.id);

        let listed = models.partition_point(|(_, listed)| *listed);
        let models: Box<[Model]> = models.into_iter().map(|(model, _)| model.clone()).collect();
        let mut buckets = [u8::MAX; BUCKETS as usize];
        for (position, model) in (0..u8::MAX).zip(&models).rev() {
            buckets[bucket(model.interface().id)] = position;
        }
        let verifiers = models[..listed].iter().filter_map(|model| model.interface().verifier).collect();
        Self { models, buckets, listed, open_promises: promises.into(), verifiers, standing }
    }

    /// Like [`Answers::lookup`], when the bucket is shared.
    #[inline(never)]
    fn search(&self, interface: &InterfaceInfo) -> Option<Option<&Model>> {
        let found = self.model(interface);
        let absent = || interface.owner.is_none() && !self.is_open_promise(interface);
        (found.is_some() || absent()).then_some(found)
    }

    pub(super) fn model(&self, interface: &InterfaceInfo) -> Option<&Model> {
        self.models.iter().find(|model| model.interface().id == interface.id)
    }

    pub(super) fn listed_models(&self) -> &[Model] {
        &self.models[..self.listed]
    }

    pub(super) fn open_promises(&self) -> &[&'static InterfaceInfo] {
        &self.open_promises
    }

    pub(super) fn is_open_promise(&self, interface: &InterfaceInfo) -> bool {
        self.open_promises.iter().any(|promised| promised.id == interface.id)
    }

    fn says_the_same(&self, other: &Self) -> bool {
        (self.standing, self.listed, &self.models) == (other.standing, other.listed, &other.models)
            && self.open_promises.len() == other.open_promises.len()
            && self.open_promises.iter().all(|promised| other.is_open_promise(promised))
    }
}
