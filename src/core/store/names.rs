//! Interning the names of operations, types and attributes, and showing the answers about them.
//!
//! A name is interned in its dialect's cell, so threads that meet the names of different dialects
//! share nothing. Hits need one probe and no lock, so the context also has an *index* of names.
//! Adding to that is a write that all threads share, and a name earns it by being looked up again.
//! Nobody waits for the index to grow, except to add a stray.
//!
//! A *stray* is a name that is interned before any dialect has its namespace. It belongs to the
//! cell of [`EVERY_DIALECT`] and stays there, so that its handles stay valid, and it is indexed at
//! once. Every commit that brings a dialect locks that cell, and hides what it said about strays.

use hashbrown::HashTable;

use super::cell::{FIRST_NAMES, State};
use super::{AnswerSlot, Cell, Owner, Progress, Store, context_wide};
use crate::core::dialect::{Answer, Kind, Membership, namespace_of};
use crate::core::registry::EVERY_DIALECT;
use crate::core::sync::{MutexGuard, hash_bytes, hash_text, same_bytes};

/// While an index has no more slots than this, new names go straight in, to spare a small job their
/// second lookup.
const SMALL_INDEX: usize = 128;
/// While a cell has fewer names than this, it also keeps the undeclared ones that are only asked
/// about, so that asking again takes no lock.
const FEW_NAMES: usize = 16;
/// The longest name that is kept in its entry, where comparing it touches no other cache line.
const SHORT: usize = 32;

#[repr(C)]
pub(crate) struct NameEntry {
    pub(crate) answer_slot: AnswerSlot,
    text: NameText,
    pub(crate) owner: Owner,
}

enum NameText {
    Short(Kind, u8, [u8; SHORT]),
    Long(Kind, Box<str>),
}

impl NameEntry {
    #[inline]
    fn new(kind: Kind, text: &str, owner: Owner) -> Self {
        let mut bytes = [0; SHORT];
        let text = match bytes.get_mut(..text.len()) {
            Some(start) => {
                start.copy_from_slice(text.as_bytes());
                NameText::Short(kind, text.len() as u8, bytes)
            }
            None => NameText::Long(kind, text.into()),
        };
        Self { answer_slot: AnswerSlot::new(), text, owner }
    }

    #[inline]
    pub(crate) fn text(&self) -> &str {
        match &self.text {
            // SAFETY: `new` copied that many bytes from a `str`.
            NameText::Short(_, len, bytes) => unsafe {
                str::from_utf8_unchecked(bytes.get_unchecked(..*len as usize))
            },
            NameText::Long(_, text) => text,
        }
    }

    #[inline]
    fn is(&self, kind: Kind, text: &str) -> bool {
        let (NameText::Short(ours, ..) | NameText::Long(ours, _)) = self.text;
        ours == kind && same_bytes(self.text().as_bytes(), text.as_bytes())
    }
}

#[inline]
fn hash_of(entry: &NameEntry) -> u64 {
    hash_text(entry.text())
}

impl State {
    /// The result lasts as long as the context.
    #[inline]
    fn find_name(&self, hash: u64, kind: Kind, text: &str) -> Option<&'static NameEntry> {
        // SAFETY: it is a name of this cell, in a box of its own.
        self.names
            .find(hash, |entry| entry.is(kind, text))
            .map(|entry| unsafe { Cell::keep(&**entry) })
    }

    #[inline]
    fn add_name(&mut self, hash: u64, entry: NameEntry) -> &'static NameEntry {
        if self.names.capacity() == 0 {
            self.names = HashTable::with_capacity(FIRST_NAMES);
        }
        let entry =
            self.names.insert_unique(hash, Box::new(entry), |entry| hash_of(entry)).into_mut();
        // SAFETY: it is a name of this cell, in a box of its own.
        unsafe { Cell::keep(&**entry) }
    }
}

impl Store {
    /// The name, if it is indexed and has 4 to 32 bytes.
    ///
    /// It branches on the length once, which makes it quicker and larger.
    #[inline(always)]
    pub(crate) fn find_short_name(&self, kind: Kind, text: &[u8]) -> Option<&NameEntry> {
        match text.len() {
            ..8 => self.name_within::<4, 7>(kind, text),
            8..16 => self.name_within::<8, 15>(kind, text),
            16.. => self.name_within::<16, SHORT>(kind, text),
        }
    }

    #[inline(always)]
    fn name_within<const LEAST: usize, const MOST: usize>(
        &self,
        kind: Kind,
        text: &[u8],
    ) -> Option<&NameEntry> {
        let text = (LEAST..=MOST).contains(&text.len()).then_some(text)?;
        self.indexes[kind as usize].find(
            hash_bytes(text),
            #[inline(always)]
            |entry| match &entry.text {
                NameText::Short(_, len, bytes) => {
                    *len as usize == text.len() && same_bytes(text, &bytes[..text.len()])
                }
                NameText::Long(..) => false,
            },
        )
    }

    #[inline]
    fn find_indexed(&self, hash: u64, kind: Kind, text: &str) -> Option<&NameEntry> {
        self.indexes[kind as usize].find(hash, |entry| entry.is(kind, text))
    }

    /// If another thread is growing the index, a later lookup tries again.
    fn index(&self, kind: Kind, entry: &'static NameEntry) -> &NameEntry {
        self.indexes[kind as usize].offer(entry, hash_of, |other| std::ptr::eq(other, entry));
        entry
    }

    /// The name, if it is interned. `state` is that of its dialect's cell.
    #[inline]
    pub(super) fn find_name(&self, state: &State, kind: Kind, text: &str) -> Option<&NameEntry> {
        let hash = hash_text(text);
        self.find_indexed(hash, kind, text).or_else(|| state.find_name(hash, kind, text))
    }

    /// The name, interned now if it was not.
    #[inline(never)]
    pub(crate) fn intern(&self, kind: Kind, text: &str) -> &NameEntry {
        let (hash, namespace) = (hash_text(text), namespace_of(text));
        loop {
            // In this order, since a stray may be added until the dialect is.
            let cell = self.dialect_cell(namespace);
            if let Some(entry) = self.find_indexed(hash, kind, text) {
                return entry;
            }
            if let Some(cell) = cell {
                return self
                    .intern_in(cell, hash, kind, text, true)
                    .unwrap_or_else(|_| unreachable!("it keeps any name"));
            }
            if let Some(mut strays) = self.lock_strays(namespace) {
                let found = self.find_indexed(hash, kind, text);
                let mut add = || strays.add_name(hash, NameEntry::new(kind, text, self.owner));
                // Before the lock is free, so that whoever finds the dialect later finds this too.
                return found.unwrap_or_else(|| {
                    let note = || context_wide("growing an index of names");
                    self.indexes[kind as usize].insert_noting_growth(
                        add(),
                        hash_of,
                        |_| false,
                        note,
                    )
                });
            }
        }
    }

    /// The name, if it is interned or declared. Or else why not: `Unknown` if the dialect, whose
    /// cell is given, must settle first.
    pub(crate) fn intern_if_declared(
        &self,
        cell: &Cell,
        kind: Kind,
        text: &str,
    ) -> Result<&NameEntry, Membership> {
        let hash = hash_text(text);
        self.find_indexed(hash, kind, text)
            .map_or_else(|| self.intern_in(cell, hash, kind, text, false), Ok)
    }

    #[inline]
    fn intern_in(
        &self,
        cell: &Cell,
        hash: u64,
        kind: Kind,
        text: &str,
        keeps_any: bool,
    ) -> Result<&NameEntry, Membership> {
        let mut state = cell.lock();
        if let Some(entry) = state.find_name(hash, kind, text) {
            drop(state);
            return Ok(self.index(kind, entry));
        }
        // A question is likely to follow, and the lock is in hand.
        let answer = (state.record.progress() == Progress::Settled)
            .then(|| state.read(hash, kind, text, false));
        let membership = answer.map_or(Membership::Unknown, |answer| answer.membership);
        let has_room = membership == Membership::Undeclared && state.names.len() < FEW_NAMES;
        if !keeps_any && membership != Membership::Declared && !has_room {
            return Err(membership);
        }
        let entry = state.add_name(hash, NameEntry::new(kind, text, self.owner));
        answer.inspect(|answer| state.show(&entry.answer_slot, answer));
        drop(state);
        Ok(if self.indexes[kind as usize].capacity() <= SMALL_INDEX {
            self.index(kind, entry)
        } else {
            entry
        })
    }

    /// Locks the cell of the strays, unless a dialect has come to have `namespace`.
    fn lock_strays(&self, namespace: &str) -> Option<MutexGuard<'_, State>> {
        let strays = self.cell(EVERY_DIALECT).lock();
        let cell = self.find_cell(hash_text(namespace), namespace);
        cell.is_none_or(|cell| !cell.shows_dialect()).then_some(strays)
    }

    /// Shows the answer about a target in `answer_slot`, or gives the cell that must settle first.
    #[inline]
    pub(crate) fn resolve(
        &self,
        answer_slot: &AnswerSlot,
        kind: Kind,
        name: &str,
        wants_all: bool,
    ) -> Result<&Answer, &Cell> {
        let namespace = namespace_of(name);
        let (answer, mut state) = loop {
            if let Some(cell) = self.dialect_cell(namespace) {
                let mut state = cell.lock();
                if state.record.progress() < Progress::Settled {
                    return Err(cell);
                }
                break (state.read(hash_text(name), kind, name, wants_all), state);
            }
            if let Some(strays) = self.lock_strays(namespace) {
                break (Answer::bare(Membership::NoDialect), strays);
            }
        };
        state.show(answer_slot, answer);
        Ok(answer)
    }
}
