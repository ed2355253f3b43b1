//! An immutable list that is cheap to extend.
//!
//! Extensions may come one at a time, each in a commit of its own, and copying all the earlier ones
//! each time would take quadratic time. So a list is a few *tiers*, oldest first, each with its own
//! indexes and more than twice as large as the next. A longer list shares the large tiers and merges
//! the small ones, so an entry is copied a logarithmic number of times. What comes at once is one tier.

use std::sync::Arc;

use smallvec::SmallVec;

/// A part of a list.
pub(crate) trait Tier: Sized {
    /// How much there is to copy.
    fn size(&self) -> usize;

    /// All that `tiers` hold, in order.
    fn merge<'a>(tiers: impl Iterator<Item = &'a Self> + Clone) -> Self
    where
        Self: 'a;
}

pub(crate) struct Tiers<T>(SmallVec<[Arc<T>; 2]>);

impl<T> Default for Tiers<T> {
    fn default() -> Self {
        Self(SmallVec::new())
    }
}

impl<T: Tier> Tiers<T> {
    /// Oldest first.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> + Clone {
        self.0.iter().map(|tier| &**tier)
    }

    /// This list, followed by `newest`.
    pub(crate) fn with(&self, newest: T) -> Self {
        let (mut kept, mut size) = (self.0.len(), newest.size());
        if size == 0 {
            return Self(self.0.clone());
        }
        while kept > 0 && self.0[kept - 1].size() <= 2 * size {
            kept -= 1;
            size += self.0[kept].size();
        }
        let last = if kept < self.0.len() { T::merge(self.iter().skip(kept).chain([&newest])) } else { newest };
        Self(self.0[..kept].iter().cloned().chain([Arc::new(last)]).collect())
    }
}
