//! A growing list that is cheap to clone.
//!
//! A fork or a listing may share a list between any two additions, and copying it each time would
//! take quadratic time. So a list is a few shared *tiers*, oldest first, each more than twice as
//! large as the next. The last grows in place while nobody shares it. Otherwise a new tier begins,
//! and tiers of similar size merge, so an entry is copied a logarithmic number of times.

use std::sync::Arc;

use smallvec::SmallVec;

/// A part of a list.
pub(crate) trait Tier: Clone + Default {
    /// How much there is to copy.
    fn size(&self) -> usize;

    /// Moves all that `more` holds to the end of this.
    fn append(&mut self, more: &mut Self);
}

#[derive(Clone, Default)]
pub(crate) struct Tiers<T>(SmallVec<[Arc<T>; 2]>);

impl<T: Tier> Tiers<T> {
    /// Oldest first.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> + Clone {
        self.0.iter().map(|tier| &**tier)
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds a tier that others hold too.
    #[inline]
    pub(crate) fn share(&mut self, tier: &Arc<T>) {
        self.0.push(Arc::clone(tier));
    }

    pub(crate) fn share_all(&mut self, more: &Self) {
        more.0.iter().for_each(|tier| self.share(tier));
    }

    /// The tiers before the last, and the last, which is a new one if it was shared.
    #[inline]
    pub(crate) fn last_mut(&mut self) -> (impl Iterator<Item = &T> + Clone, &mut T) {
        if self.0.last().is_none_or(|last| Arc::strong_count(last) > 1) {
            self.0.push(Arc::default());
        }
        let (last, older) = self.0.split_last_mut().expect("there is one now");
        (older.iter().map(|tier| &**tier), Arc::make_mut(last))
    }

    /// Moves all that `more` holds to the end of the list.
    #[inline]
    pub(crate) fn append(&mut self, more: &mut Self) {
        if self.is_empty() {
            std::mem::swap(self, more);
        } else if !more.is_empty() {
            more.0.drain(..).for_each(|tier| self.push(tier));
        }
    }

    fn push(&mut self, mut tier: Arc<T>) {
        match self.0.last_mut().and_then(Arc::get_mut) {
            Some(last) => last.append(Arc::make_mut(&mut tier)),
            None => self.0.push(tier),
        }
        while let [.., older, newer] = &mut self.0[..]
            && older.size() <= 2 * newer.size()
        {
            Arc::make_mut(older).append(Arc::make_mut(newer));
            self.0.pop();
        }
    }
}

#[cfg(all(test, not(model_checking)))]
mod tests {
    use super::Tiers;
    use crate::core::collections::Indexed;

    #[test]
    fn a_clone_keeps_its_items_and_the_tiers_stay_few() {
        let mut rng = fastrand::Rng::with_seed(0);
        let (mut list, mut count, mut clones) = (Tiers::default(), 0u64, Vec::new());
        for _ in 0..1000 {
            let mut more = Tiers::<Indexed<u64>>::default();
            for _ in 0..[0, 1, 1, 1, 20][rng.usize(..5)] {
                more.last_mut().1.push(count % 100, count);
                count += 1;
            }
            list.append(&mut more);
            assert!(list.iter().count() <= 13);
            clones.extend(rng.bool().then(|| (list.clone(), count)));
        }
        for (clone, count) in clones {
            assert!(clone.iter().flat_map(Indexed::iter).copied().eq(0..count));
            let wanted = rng.u64(..2 * count + 1);
            let found =
                clone.iter().find_map(|tier| tier.find(wanted % 100, |item| *item == wanted));
            assert_eq!(found.is_some(), wanted < count);
        }
    }
}
