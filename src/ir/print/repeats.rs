//! The bound on printing without aliases, where shared parts are spelled out at every use.

use foldhash::HashSet;

use super::{Item, Printer};

/// Parts of up to this many bytes may repeat freely.
const LARGE: u32 = 64 << 10;

/// Larger ones may add this many bytes, plus a multiple of what they take once.
const MOST_REPEATED: (u64, u64) = (16 << 20, 16);

/// The large parts that one printer has met.
#[derive(Default)]
pub(super) struct Repeats<'c> {
    shown: HashSet<Item<'c>>,
    distinct_bytes: u64,
    repeated_bytes: u64,
    /// Set inside a repeat, which has been counted as a whole.
    is_counted: bool,
    has_elided: bool,
}

impl<'c> Printer<'_, 'c> {
    /// Prints `item` with `in_place`, or as `...` if it would be one repeat too many.
    #[inline]
    pub(super) fn within_budget(&mut self, item: Item<'c>, in_place: impl FnOnce(&mut Self)) {
        if item.weight() <= LARGE || self.repeats().is_counted {
            return in_place(self);
        }
        if self.repeats().admit(item) {
            in_place(self);
            self.repeats().is_counted = false;
        } else {
            self.text("...");
        }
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
    fn admit(&mut self, item: Item<'c>) -> bool {
        if self.shown.insert(item) {
            self.distinct_bytes += item.list_parts(&mut Vec::new());
            return true;
        }
        self.repeated_bytes = self.repeated_bytes.saturating_add(item.weight().into());
        self.is_counted = self.repeated_bytes <= MOST_REPEATED.0 + MOST_REPEATED.1 * self.distinct_bytes;
        self.has_elided |= !self.is_counted;
        self.is_counted
    }
}
