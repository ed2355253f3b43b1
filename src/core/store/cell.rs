//! One namespace in one context: its record, and the answers that hits read.
//!
//! An answer is *shown* under the cell's lock, and only while the dialect is settled. A commit
//! *hides* the answers that it outdates, under the same lock and before it publishes anything. So a
//! hit is one load with no version to check, and a change to one target disturbs no other.

use std::any::TypeId;
use std::sync::Arc;

use hashbrown::HashTable;
use smallvec::SmallVec;

use super::claims::Claims;
use super::instance::KnownDialect;
use super::layers::AllLayers;
use super::{NameEntry, Owner, Progress, Record};
use crate::core::dialect::{Answer, Attachment, Initialized, Kind, Membership};
use crate::core::sync::{AtomicBool, AtomicPtr, Mutex, MutexGuard, OnceLock, Ordering, lock};

/// A dialect that is asked about at all gets room for this many names, to spare it some regrowing.
pub(super) const FIRST_NAMES: usize = 14;

#[repr(C)]
pub(crate) struct Cell {
    // What hits read comes first.
    pub(super) hash: u64,
    /// The answer about the dialect itself.
    pub(crate) answer_slot: AnswerSlot,
    /// Snapshots share it, so that they allocate nothing for each cell.
    pub(super) namespace: Arc<str>,
    loaded: OnceLock<Loaded>,
    pub(crate) owner: Owner,
    /// Like `loaded`, this is final once set, but its absence must be confirmed under the lock: a
    /// commit that another of its cells already shows may be about to set it.
    has_dialect: AtomicBool,
    state: Mutex<State>,
    /// The closures that are being appended here.
    pub(super) turns: Claims,
}

/// A dialect that is published. It is `'static` only as far as [`Cell::keep`] says.
pub(crate) struct Loaded {
    /// The type of the dialect's value.
    pub(crate) type_id: TypeId,
    dialect: Initialized<'static>,
}

pub(super) struct State {
    pub(super) record: Arc<Record>,
    /// Whether the snapshot has yet to take the record.
    pub(super) is_changed: bool,
    pub(super) names: HashTable<Box<NameEntry>>,
    /// Every place that shows an answer from this record, and some that no longer do.
    shown: Vec<&'static AnswerSlot>,
    /// The answers that had to be put together. Hidden ones stay, since a reader may still have
    /// them.
    merged: Option<Box<Merged>>,
}

/// The place where hits find an answer.
pub(crate) struct AnswerSlot(AtomicPtr<Answer>);

/// The answer about a target that extensions have added, or added to.
struct Merged {
    /// It points into `attachments`.
    answer: Option<Answer>,
    attachments: SmallVec<[Attachment; 2]>,
    older: Option<Box<Merged>>,
}

impl Cell {
    pub(super) fn new(hash: u64, namespace: &str, record: Arc<Record>, owner: Owner) -> Self {
        let loaded = Loaded::of(&record).map_or_else(OnceLock::new, OnceLock::from);
        Self {
            hash,
            answer_slot: AnswerSlot::new(),
            namespace: namespace.into(),
            loaded,
            owner,
            has_dialect: AtomicBool::new(record.has_dialect()),
            state: Mutex::new(State {
                record,
                is_changed: false,
                names: HashTable::new(),
                shown: Vec::new(),
                merged: None,
            }),
            turns: Claims::default(),
        }
    }

    #[inline]
    pub(crate) fn namespace(&self) -> &str {
        &self.namespace
    }

    /// Cells are locked in ascending order of this.
    pub(super) fn rank(&self) -> (u64, &str) {
        (self.hash, self.namespace())
    }

    #[inline]
    pub(super) fn lock(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    #[inline]
    pub(crate) fn record(&self) -> Arc<Record> {
        Arc::clone(&self.lock().record)
    }

    /// `None` does not show that the dialect is not loaded; see [`is_loaded`](Self::is_loaded).
    #[inline]
    pub(crate) fn loaded(&self) -> Option<&Loaded> {
        self.loaded.get()
    }

    #[inline]
    pub(crate) fn is_loaded(&self) -> bool {
        self.loaded().is_some() || self.is_confirmed(|record| record.progress() >= Progress::Loaded)
    }

    #[inline]
    pub(super) fn has_dialect(&self) -> bool {
        self.shows_dialect() || self.is_confirmed(Record::has_dialect)
    }

    #[inline]
    pub(super) fn shows_dialect(&self) -> bool {
        self.has_dialect.load(Ordering::Acquire)
    }

    #[cold]
    fn is_confirmed(&self, holds: fn(&Record) -> bool) -> bool {
        holds(&self.lock().record)
    }

    /// Lets hits see how far `record` has come. The caller holds the lock, and has stored the
    /// record.
    pub(super) fn publish(&self, record: &Record) {
        if record.has_dialect() {
            self.has_dialect.store(true, Ordering::Release);
        }
        if self.loaded().is_none() {
            Loaded::of(record).map(|loaded| self.loaded.get_or_init(|| loaded));
        }
    }

    /// Extends a borrow.
    ///
    /// # Safety
    ///
    /// `value` must be part of a cell or a name, or of a dialect or a product in a cell's record,
    /// and the result must not be used once that context has begun to drop. None of those moves or
    /// drops before then, because tables and records only gain.
    #[inline]
    pub(crate) unsafe fn keep<T: ?Sized>(value: &T) -> &'static T {
        // SAFETY: the caller's promise.
        unsafe { &*std::ptr::from_ref(value) }
    }
}

impl Loaded {
    fn of(record: &Record) -> Option<Self> {
        let known: &KnownDialect =
            record.dialect.as_ref().filter(|_| record.progress() >= Progress::Loaded)?;
        // SAFETY: both callers put this in the cell that has the record, and `dialect` lends it for
        // no longer.
        let dialect = unsafe { Cell::keep(known) }.initialized();
        Some(Self { type_id: (*dialect.built.value).type_id(), dialect })
    }

    #[inline]
    pub(crate) fn dialect(&self) -> Initialized<'_> {
        self.dialect
    }
}

impl State {
    /// The answer about a target, which lasts as long as the context. The dialect is settled.
    #[inline]
    pub(super) fn read(
        &mut self,
        hash: u64,
        kind: Kind,
        name: &str,
        wants_all: bool,
    ) -> &'static Answer {
        debug_assert!(self.record.progress() == Progress::Settled);
        let known: &KnownDialect = self.record.dialect.as_ref().expect("it is settled");
        // SAFETY: it is the dialect in a cell's record.
        let built = unsafe { Cell::keep(known) }.initialized().built;
        let layers = AllLayers(self.record.layers.iter());
        let mut attachments = SmallVec::new();
        let mut has_all = true;
        if let Some(target) = built.find_with_hash(hash, kind, name) {
            has_all = layers.collect(target, wants_all, &mut attachments);
            // Most targets are as their dialect made them, and all contexts share that answer.
            if attachments.is_empty() {
                return built.answer(target);
            }
            attachments.extend(built.attached_to(target).iter().cloned());
        } else {
            match layers.added(hash, kind, name) {
                None => return Answer::bare(Membership::Undeclared),
                Some([]) => return Answer::bare(Membership::Declared),
                Some(attached) => attachments.extend(attached.iter().cloned()),
            }
        }
        self.keep_merged(attachments, has_all)
    }

    fn keep_merged(
        &mut self,
        attachments: SmallVec<[Attachment; 2]>,
        has_all_models: bool,
    ) -> &'static Answer {
        let older = self.merged.take();
        let merged = self.merged.insert(Box::new(Merged { answer: None, attachments, older }));
        // SAFETY: the box keeps both in place and unchanged until the cell drops.
        let answer = merged.answer.insert(unsafe { Answer::over(&merged.attachments) });
        answer.has_all_models = has_all_models;
        // SAFETY: it is now part of the cell.
        unsafe { Cell::keep(answer) }
    }

    /// `answer_slot` belongs to this cell's context.
    #[inline]
    pub(super) fn show(&mut self, answer_slot: &AnswerSlot, answer: &'static Answer) {
        if self.shown.capacity() == 0 {
            self.shown.reserve_exact(FIRST_NAMES);
        }
        // SAFETY: it is part of a cell or a name of the context that has this list.
        self.shown.push(unsafe { Cell::keep(answer_slot) });
        answer_slot.set(answer);
    }

    pub(super) fn hide_all(&mut self) {
        self.shown.drain(..).for_each(AnswerSlot::hide);
    }
}

impl Drop for State {
    /// One at a time, since a long chain would overflow the stack.
    fn drop(&mut self) {
        while let Some(merged) = self.merged.take() {
            self.merged = merged.older;
        }
    }
}

impl AnswerSlot {
    #[inline]
    pub(super) fn new() -> Self {
        Self(AtomicPtr::new(std::ptr::from_ref(Answer::bare(Membership::Unknown)).cast_mut()))
    }

    /// Its membership is [`Membership::Unknown`] if none is shown.
    #[inline]
    pub(crate) fn get(&self) -> &Answer {
        // SAFETY: every answer stored here is whole by then, and lasts as long as the context.
        unsafe { &*self.0.load(Ordering::Acquire) }
    }

    #[inline]
    fn set(&self, answer: &'static Answer) {
        self.0.store(std::ptr::from_ref(answer).cast_mut(), Ordering::Release);
    }

    #[inline]
    pub(super) fn hide(&self) {
        self.set(Answer::bare(Membership::Unknown));
    }
}
