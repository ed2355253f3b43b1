//! All that can be asked about one operation, type, attribute or dialect, arranged for a quick hit.

use std::any::TypeId;
use std::sync::OnceLock;

use super::{Attachment, Interface, InterfaceInfo, Model, Verifier};
use crate::core::sync::hash_type;

/// Interfaces are spread over this many buckets by their hash. Each bucket is half a byte.
const BUCKETS: usize = 64;
/// A bucket that holds no interface. Lesser values are positions in the attachments.
const EMPTY: u8 = 15;
/// A bucket for which one position does not tell.
const SEARCH: u8 = 14;

pub(crate) struct Answer {
    buckets: [u8; BUCKETS / 2],
    /// In no order, and with repeats. They are `'static` only as far as [`Answer::over`] says.
    attachments: &'static [Attachment],
    pub(crate) membership: Membership,
    /// False if, of the [named](Model::named) models of a carrier, only the first is here.
    pub(crate) has_all_models: bool,
    listing: OnceLock<Box<Listing>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Membership {
    Declared,
    /// The dialect is loaded and has no such member.
    Undeclared,
    NoDialect,
    /// Not an answer: it sends every question to the slow path.
    Unknown,
}

struct Listing {
    models: Box<[Model]>,
    verifiers: Box<[&'static dyn Verifier]>,
}

/// The byte and the shift of an interface's bucket. For a type known at compile time, constants.
#[inline]
fn bucket(interface: TypeId) -> (usize, usize) {
    let bucket = hash_type(interface) as usize % BUCKETS;
    (bucket / 2, bucket % 2 * 4)
}

impl Answer {
    /// The answer about something that has no models.
    #[inline]
    pub(crate) fn bare(membership: Membership) -> &'static Self {
        static BARE: [Answer; 4] = [
            Answer::filled(Membership::Declared, EMPTY),
            Answer::filled(Membership::Undeclared, EMPTY),
            Answer::filled(Membership::NoDialect, EMPTY),
            Answer::filled(Membership::Unknown, SEARCH),
        ];
        &BARE[membership as usize]
    }

    const fn filled(membership: Membership, bucket: u8) -> Self {
        let buckets = [bucket << 4 | bucket; BUCKETS / 2];
        Self {
            buckets,
            attachments: &[],
            membership,
            has_all_models: true,
            listing: OnceLock::new(),
        }
    }

    /// The answer about something declared with `attachments`.
    ///
    /// # Safety
    ///
    /// They must not move, change or drop while the answer is in use.
    #[inline]
    pub(crate) unsafe fn over(attachments: &[Attachment]) -> Self {
        let mut answer = Self::filled(Membership::Declared, EMPTY);
        // SAFETY: the caller's promise. No method lends them for longer than it borrows the answer.
        answer.attachments = unsafe { &*std::ptr::from_ref(attachments) };
        for (position, Attachment { model, .. }) in attachments.iter().enumerate() {
            let (byte, shift) = bucket(model.interface().id);
            let old = answer.buckets[byte] >> shift & 15;
            let is_same = |other: &Attachment| other.model.interface().id == model.interface().id;
            // Which interfaces share a bucket changes from build to build. The first keeps it, since
            // dialects attach first what is asked for most. A lookup sees when it has the other.
            let new = match old {
                EMPTY => position.min(SEARCH.into()) as u8,
                _ if old == SEARCH || is_same(&attachments[usize::from(old)]) => SEARCH,
                _ => old,
            };
            answer.buckets[byte] ^= (old ^ new) << shift;
        }
        answer
    }

    /// The model of `I` or its absence, unless that takes an error or a look at `I`'s owner.
    #[inline]
    pub(crate) fn lookup<I: Interface + ?Sized>(&self) -> Option<Option<&I>> {
        let (byte, shift) = bucket(TypeId::of::<I>());
        let position = self.buckets[byte] >> shift & 15;
        if position == EMPTY {
            return I::OWNER.is_none().then_some(None);
        }
        let candidate = self.attachments.get(usize::from(position)).filter(|_| position != SEARCH);
        match candidate.and_then(|candidate| candidate.model.referent::<I>()) {
            Some(model) => Some(Some(model)),
            None => self.lookup_slow(candidate),
        }
    }

    /// The `candidate` may be deferred, or a promise, or of another interface.
    #[inline(never)]
    fn lookup_slow<'a, I: Interface + ?Sized>(
        &'a self,
        candidate: Option<&'a Attachment>,
    ) -> Option<Option<&'a I>> {
        match candidate.and_then(|candidate| candidate.model.get::<I>()) {
            Some(model) => Some(Some(model)),
            None => self
                .lookup_by_search(InterfaceInfo::of::<I>())
                .map(|model| model.and_then(Model::get::<I>)),
        }
    }

    #[inline(never)]
    fn lookup_by_search(&self, interface: &InterfaceInfo) -> Option<Option<&Model>> {
        match self.search(interface) {
            Some(model) => (!model.is_promise()).then_some(Some(model)),
            None => (self.membership != Membership::Unknown && interface.owner.is_none())
                .then_some(None),
        }
    }

    /// The model of `interface`, or else a promise of it.
    pub(crate) fn search(&self, interface: &InterfaceInfo) -> Option<&Model> {
        // Named models share their carrier's id. The first by name wins, whichever was attached
        // first.
        let models = self.all().filter(|model| model.interface().id == interface.id);
        // `min_by_key` would copy its key at every step of the loop, which stalls the processor.
        let key = |model: &Model| (model.is_promise(), model.interface_name());
        models.min_by(|a, b| key(a).cmp(&key(b)))
    }

    /// The interfaces that are promised and have no model here, by name.
    pub(crate) fn open_promises(&self) -> Vec<&'static InterfaceInfo> {
        let is_open = |model: &&Model| {
            model.is_promise() && self.search(model.interface()).is_some_and(Model::is_promise)
        };
        in_order(self.all().filter(is_open)).into_iter().map(Model::interface).collect()
    }

    /// By the name of the interface.
    #[inline]
    pub(crate) fn models(&self) -> &[Model] {
        &self.listing().models
    }

    #[inline]
    pub(crate) fn verifiers(&self) -> &[&'static dyn Verifier] {
        &self.listing().verifiers
    }

    #[inline]
    fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| {
            let models = in_order(self.all().filter(|model| !model.is_promise()));
            let verifiers = models.iter().filter_map(|model| model.interface().verifier).collect();
            Box::new(Listing { models: models.into_iter().cloned().collect(), verifiers })
        })
    }

    #[inline]
    pub(crate) fn attachments(&self) -> &[Attachment] {
        self.attachments
    }

    fn all(&self) -> impl Iterator<Item = &Model> {
        self.attachments.iter().map(|attachment| &attachment.model)
    }
}

/// One for each interface, sorted so that nothing shows the order in which extensions ran.
fn in_order<'a>(models: impl Iterator<Item = &'a Model>) -> Vec<&'a Model> {
    let order = |model: &Model| (model.interface_name(), model.interface().id);
    let mut models: Vec<_> = models.collect();
    models.sort_by_key(|model| order(model));
    models.dedup_by_key(|model| order(model));
    models
}
