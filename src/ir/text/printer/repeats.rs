//! The bound on printing without aliases, where shared parts are spelled out at every use.

use foldhash::HashSet;

use super::{Item, Printer};

/// Repeats of larger parts may add a quarter of the printer's allowance. Those of smaller ones,
/// which real programs have, may add twice the allowance, and more for each operation.
const LARGE: u32 = 64 << 10;
const PER_OPERATION: u64 = 4 << 10;

/// Either may also add this multiple of what the parts take once.
const MOST_REPEATS: u64 = 16;

/// On what terms a part is being printed in place.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Admission {
    Free,
    /// As a repeat, which has been counted as a whole.
    Counted,
}

/// The heavy parts that one printer has met.
#[derive(Default)]
pub(super) struct Repeats<'c> {
    shown: HashSet<Item<'c>>,
    distinct_bytes: u64,
    /// Of the smaller parts, and of the large ones.
    repeated_bytes: [u64; 2],
    /// Set inside a repeat, which has been counted as a whole.
    is_counted: bool,
    has_elided: bool,
}

impl<'c> Printer<'_, 'c> {
    /// Prints `item` with `in_place`, or as `...` if it would be one repeat too many.
    #[inline]
    pub(super) fn within_budget(&mut self, item: Item<'c>, in_place: impl FnOnce(&mut Self)) {
        if let Some(admission) = self.admit(item) {
            in_place(self);
            self.leave(admission);
        }
    }

    /// Prints `...` if `item` would be one repeat too many. Otherwise the caller prints it, and
    /// leaves.
    #[inline]
    pub(super) fn admit(&mut self, item: Item<'c>) -> Option<Admission> {
        if !item.is_heavy() || self.repeats().is_counted {
            return Some(Admission::Free);
        }
        let allowance = self.allowance.bytes() as u64;
        let allowed = [2 * allowance + PER_OPERATION * self.operations, allowance / 4];
        let admission = self.repeats().admit(item, allowed);
        if admission.is_none() {
            self.text("...");
        }
        admission
    }

    #[inline]
    pub(super) fn leave(&mut self, admission: Admission) {
        if admission == Admission::Counted {
            self.repeats().is_counted = false;
        }
    }

    #[inline]
    pub(in crate::ir) fn count_operation(&mut self) {
        self.operations += 1;
    }

    /// Whether anything has been left out.
    pub(crate) fn has_elided(&self) -> bool {
        self.repeats.as_ref().is_some_and(|repeats| repeats.has_elided)
    }

    fn repeats(&mut self) -> &mut Repeats<'c> {
        self.repeats.get_or_insert_default()
    }
}

impl<'c> Repeats<'c> {
    #[cold]
    fn admit(&mut self, item: Item<'c>, allowed: [u64; 2]) -> Option<Admission> {
        if self.shown.insert(item) {
            self.distinct_bytes += item.list_parts(&mut Vec::new());
            return Some(Admission::Free);
        }
        let size = usize::from(item.weight() > LARGE);
        self.repeated_bytes[size] = self.repeated_bytes[size].saturating_add(item.weight().into());
        self.is_counted =
            self.repeated_bytes[size] <= allowed[size] + MOST_REPEATS * self.distinct_bytes;
        self.has_elided |= !self.is_counted;
        self.is_counted.then_some(Admission::Counted)
    }
}
