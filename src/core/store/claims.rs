//! Taking turns at work that must be done once.
//!
//! **A callback** is run by the thread that takes its *claim*, with no lock held. It leaves the
//! product if there is one, and gives the claim up. The others wait for that and start again: they
//! find the product, or one of them takes the claim and tries for itself. So a failure is not
//! remembered. Such a claim never lasts until commit, or two threads that enter a cycle of
//! dependencies from different ends would each wait for the other.
//!
//! **An append** takes a *turn* for each closure that it brings, and keeps it to the end. Two
//! threads may append different closures with one key, and only one may run. The second cannot
//! adopt the first's product, because the first append may yet be refused. After its wait it finds
//! the key registered, or goes ahead with its own. Turns are taken in ascending order, and a thread
//! inside a callback never waits for one, so they close no cycle. A commit is right without them.

use smallvec::SmallVec;

use super::waits::{self, Claim, Job, in_callback};
use crate::core::error::Result;
use crate::core::sync::{Monitor, spin_until};

/// The hashes of the work that threads are doing, in ascending order.
#[derive(Default)]
pub(super) struct Claims(Monitor<SmallVec<[u64; 2]>>);

/// Gives a claim or a turn up when it drops, also if dropping one of the user's values panics.
pub(super) struct Taken<'a>(&'a Claims, u64);

/// The turns that one append holds.
#[derive(Default)]
pub(super) struct Turns<'a>(SmallVec<[Taken<'a>; 1]>);

impl Claims {
    #[inline]
    fn try_take(&self, hash: u64) -> Option<Taken<'_>> {
        let take = |taken: &mut SmallVec<_>| match taken.last() {
            Some(&last) if last >= hash => {
                taken.binary_search(&hash).map_err(|at| taken.insert(at, hash)).is_err()
            }
            _ => (taken.push(hash), true).1,
        };
        self.0.update(take).then(|| Taken(self, hash))
    }

    fn wait_for(&self, hash: u64) {
        self.0.wait_while(|taken| taken.binary_search(&hash).is_ok());
    }

    /// The product that `find` gives, or else the one that `run` makes and leaves where `find`
    /// looks. `job` describes the work, which is for the context with this id.
    #[inline]
    pub(super) fn once<T>(
        &self,
        (hash, context): (u64, u64),
        job: impl Fn() -> Job,
        find: impl Fn() -> Option<T>,
        run: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let claim = Claim::new(self, hash);
        let _taken = loop {
            if let Some(taken) = self.try_take(hash) {
                break taken;
            }
            // Most callbacks end sooner than a thread can go to sleep and wake.
            if !spin_until(|| find().is_some()) {
                waits::wait_for(claim, &job(), || self.wait_for(hash))?;
            }
            if let Some(product) = find() {
                return Ok(product);
            }
        };
        find().map_or_else(|| waits::holding(context, claim, job(), run), Ok)
    }
}

impl Drop for Taken<'_> {
    #[inline]
    fn drop(&mut self) {
        let Self(claims, hash) = *self;
        claims.0.signal(|taken| match taken.last() {
            Some(&last) if last == hash => drop(taken.pop()),
            _ => taken.retain(|other| *other != hash),
        });
    }
}

impl<'a> Turns<'a> {
    #[inline]
    pub(super) fn take(wanted: &mut SmallVec<[(u64, &'a Claims); 1]>) -> Self {
        if wanted.len() > 1 {
            let order = |(hash, claims): &(u64, &Claims)| (*hash, std::ptr::from_ref(*claims));
            wanted.sort_unstable_by_key(order);
            wanted.dedup_by_key(|turn| order(turn));
        }
        let mut turns = Self::default();
        for &(hash, claims) in wanted.iter() {
            loop {
                match claims.try_take(hash) {
                    Some(taken) => break turns.0.push(taken),
                    None if in_callback() => break,
                    None => claims.wait_for(hash),
                }
            }
        }
        turns
    }
}

impl Drop for Turns<'_> {
    /// From the end, so that a large append shifts nothing.
    #[inline]
    fn drop(&mut self) {
        while self.0.pop().is_some() {}
    }
}
