//! A function with its description, cheap to clone.

use std::sync::{Arc, Mutex, Weak};

use smallvec::SmallVec;

use crate::core::sync::unpoisoned;

/// Dialects that are Rust types, and extensions that are plain functions, are `Static`: making,
/// cloning and dropping one allocates nothing and counts no references.
pub(super) enum Callback<Header: 'static, F: ?Sized + 'static> {
    Static(&'static Header, &'static F),
    Counted(Arc<Counted<Header, F>>),
}

pub(super) struct Counted<Header, F: ?Sized> {
    watchers: Watchers,
    header: Header,
    function: F,
}

/// Something that keeps a callback's product for as long as the callback lives.
pub(crate) trait Watcher: Send + Sync {
    /// The callback that had this [address](Watchers::address) has dropped.
    fn forget(&self, address: usize);
}

/// Those to tell when a callback drops.
#[derive(Default)]
pub(crate) struct Watchers(Mutex<SmallVec<[Weak<dyn Watcher>; 1]>>);

impl<Header, F> Counted<Header, F> {
    #[inline]
    pub(super) fn new(header: Header, function: F) -> Arc<Self> {
        Arc::new(Self { watchers: Watchers::default(), header, function })
    }
}

impl<Header, F: ?Sized> Callback<Header, F> {
    #[inline]
    pub(super) fn header(&self) -> &Header {
        match self {
            Self::Static(header, _) => header,
            Self::Counted(counted) => &counted.header,
        }
    }

    pub(super) fn function(&self) -> &F {
        match self {
            Self::Static(_, function) => function,
            Self::Counted(counted) => &counted.function,
        }
    }

    /// `None` if it never drops.
    #[inline]
    pub(super) fn watchers(&self) -> Option<&Watchers> {
        match self {
            Self::Static(..) => None,
            Self::Counted(counted) => Some(&counted.watchers),
        }
    }
}

impl<Header, F: ?Sized> Clone for Callback<Header, F> {
    #[inline]
    fn clone(&self) -> Self {
        match self {
            Self::Static(header, function) => Self::Static(header, function),
            Self::Counted(counted) => Self::Counted(Arc::clone(counted)),
        }
    }
}

impl Watchers {
    /// Tells the callback and its clones from every other that is alive.
    #[inline]
    pub(crate) fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    pub(crate) fn add(&self, watcher: Weak<dyn Watcher>) {
        let mut watchers = unpoisoned(self.0.lock());
        // One callback may outlive any number of contexts.
        if watchers.len() == watchers.capacity() {
            watchers.retain(|watcher| watcher.strong_count() > 0);
        }
        watchers.push(watcher);
    }
}

impl Drop for Watchers {
    #[inline]
    fn drop(&mut self) {
        let address = self.address();
        for watcher in unpoisoned(self.0.get_mut()).iter().filter_map(Weak::upgrade) {
            watcher.forget(address);
        }
    }
}
