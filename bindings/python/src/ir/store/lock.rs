//! The lock of a store, and how its holder lets its own callbacks in.
//!
//! A driver of patterns holds the lock from start to end, so other threads see one atomic call. For
//! each callback it lends the IR to an *inner* lock, which stands in for the store's on that thread
//! alone. So every handle on the module works in a pattern, and lasts beyond it. A pattern may run
//! a driver in its turn, which is why an inner lock can have one too.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use dialect_registry::OpId;
use parking_lot::{Mutex, RwLock};

use super::Contents;
use super::loan::Loan;
use crate::deadlock::Access;

const NOBODY: usize = 0;

pub(super) struct Lock {
    pub(super) contents: RwLock<Contents>,
    inner: OnceLock<Box<Inner>>,
}

struct Inner {
    /// The thread for which it stands in. Only that thread sets and clears this.
    borrower: AtomicUsize,
    lock: Lock,
    /// The [guests](super::loan) of its past loans.
    guests: Mutex<Vec<OpId>>,
}

/// A number that no other running thread has.
fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

impl Lock {
    #[inline(always)]
    pub(super) fn new(contents: Contents) -> Self {
        Lock { contents: RwLock::new(contents), inner: OnceLock::new() }
    }

    /// The one that this thread must take.
    #[inline(always)]
    pub(super) fn current(&self) -> &Self {
        let mut lock = self;
        while let Some(inner) = lock.inner.get()
            && inner.borrower.load(Relaxed) == this_thread()
        {
            lock = &inner.lock;
        }
        lock
    }

    #[inline]
    pub(super) fn access(&self, writes: bool) -> Access {
        Access::new(&self.contents, writes)
    }

    /// Lets this thread, which holds the lock for writing, reach `loan` during `callback`.
    pub(super) fn reenter<R>(&self, loan: Loan, callback: impl FnOnce() -> R) -> R {
        struct Recall<'a>(&'a Inner);
        impl Drop for Recall<'_> {
            fn drop(&mut self) {
                self.0.borrower.store(NOBODY, Relaxed);
                let contents = &mut *self.0.lock.contents.write();
                if let Contents::Lent(mut loan) = std::mem::replace(contents, Contents::Nothing) {
                    self.0.guests.lock().append(&mut loan.guests);
                }
            }
        }
        let inner = self.inner.get_or_init(|| {
            let (borrower, lock) = (AtomicUsize::new(NOBODY), Lock::new(Contents::Nothing));
            Box::new(Inner { borrower, lock, guests: Mutex::default() })
        });
        *inner.lock.contents.write() = Contents::Lent(loan);
        inner.borrower.store(this_thread(), Relaxed);
        let _recall = Recall(inner);
        callback()
    }

    /// Hands the guests of inner loans to `contents`, which are this lock's.
    pub(super) fn settle_guests(&self, contents: &mut Contents) {
        let guests = self.inner.get().map(|inner| std::mem::take(&mut *inner.guests.lock()));
        if let Contents::Lent(loan) = contents {
            loan.guests.extend(guests.into_iter().flatten());
        }
    }
}
