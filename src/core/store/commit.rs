//! Publishing a plan.
//!
//! A commit locks every cell that the plan read, in the order of their [ranks](Cell::rank), and
//! goes ahead only if each still has the record that was read. It then works in two passes. The
//! first hides outdated answers and changes the records, which nobody can read until the locks are
//! free. The second sets the flags that hits read without a lock. A thread that sees one flag
//! therefore finds every outdated answer hidden, and where it finds another flag unset it goes to
//! the lock and waits.

use std::sync::Arc;

use smallvec::SmallVec;

use super::cell::State;
use super::draft::Draft;
use super::plan::Plan;
use super::{Cell, Progress, Store};
use crate::core::dialect::Kind;
use crate::core::registry::EVERY_DIALECT;
use crate::core::sync::MutexGuard;

type Locked<'a> = (&'a Cell, MutexGuard<'a, State>);

impl<'a> Plan<'a> {
    /// Says whether it succeeded. If not, another thread has changed something that the plan read.
    pub(super) fn commit(&mut self) -> bool {
        // Without a change there is nothing to go wrong: what the plan found registered or loaded
        // stays so.
        if !self.drafts.iter().any(Draft::is_changed) {
            return true;
        }
        // Declared before the guards so as to drop after them: it may have the last hold on a
        // user's closure.
        let mut replaced = SmallVec::<[_; 2]>::new();
        let changes = self.store.changes();
        let mut lane = changes.enter();
        let mut states = SmallVec::<[_; 2]>::new();
        if !self.lock_unchanged(&mut states) {
            return false;
        }

        // First pass. No other thread can read a record yet, but hits still read the answers.
        let drafts = self.drafts.drain().map(|(_, draft)| draft);
        for (draft, (cell, state)) in drafts.zip(states.iter_mut().flatten()) {
            if !draft.is_changed() {
                continue;
            }
            self.store.hide_outdated(&draft, state);
            replaced.extend(draft.write_to(&mut state.record));
            if !std::mem::replace(&mut state.is_changed, true) {
                changes.note(&mut lane, cell);
            }
        }
        // Second pass. In the first, a hit could see one dialect loaded while an answer about
        // another, which a joint extension has just outdated, still shows.
        states.iter().flatten().for_each(|(cell, state)| cell.publish(&state.record));
        true
    }

    /// Locks each draft's cell into the same position of `states`, until one turns out to have
    /// changed.
    #[inline]
    fn lock_unchanged(&self, states: &mut SmallVec<[Option<Locked<'a>>; 2]>) -> bool {
        let mut order = SmallVec::<[_; 2]>::with_capacity(self.drafts.len());
        states.reserve_exact(self.drafts.len());
        for (at, draft) in self.drafts.iter().enumerate() {
            order.push((draft.cell.rank(), at));
            states.push(None);
        }
        order.sort_unstable();
        order.iter().all(|&(_, at)| {
            let Draft { cell, before, .. } = &self.drafts[at];
            Arc::ptr_eq(before, &states[at].insert((cell, cell.lock())).1.record)
        })
    }
}

impl Store {
    #[inline]
    fn hide_outdated(&self, Draft { cell, before, change }: &Draft<'_>, state: &mut State) {
        let was_settled = before.progress() == Progress::Settled;
        // The next question must settle it again. And a new dialect may have any stray's namespace.
        if (was_settled && change.status.progress < Progress::Settled)
            || cell.namespace() == EVERY_DIALECT
        {
            return state.hide_all();
        }
        // A dialect that was not settled has shown no answers.
        let Some(known) = before.dialect.as_ref().filter(|_| was_settled) else { return };
        for layers in change.layers.iter() {
            for target in layers.targets() {
                let (kind, name) = known.initialized().describe(target);
                self.hide(cell, state, kind, name);
            }
            for member in layers.added_members() {
                self.hide(cell, state, member.kind, &member.name);
            }
        }
    }

    #[inline]
    fn hide(&self, cell: &Cell, state: &State, kind: Kind, name: &str) {
        if kind == Kind::Dialect {
            cell.answer_slot.hide();
        } else if let Some(entry) = self.find_name(state, kind, name) {
            entry.answer_slot.hide();
        }
    }
}
