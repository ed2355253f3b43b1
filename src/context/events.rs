//! The `tracing` events of a transaction.
//!
//! They are collected while planning and sent after the commit, so that they tell only of what was
//! published and no subscriber runs under a lock. Without the feature they cost nothing.

pub(super) use implementation::Events;

#[cfg(feature = "tracing")]
mod implementation {
    use std::fmt;

    use tracing::level_filters::LevelFilter;

    use crate::dialect::{Built, Extension};

    #[derive(Default)]
    pub(in crate::context) struct Events {
        loaded: Vec<(String, String)>,
        applied: Vec<(String, String)>,
    }

    /// Reads one atomic, where `tracing::enabled!` might call the subscriber.
    fn wanted() -> bool {
        LevelFilter::current() >= LevelFilter::DEBUG
    }

    impl Events {
        pub(in crate::context) fn loaded(&mut self, namespace: &str, why: fmt::Arguments<'_>) {
            if wanted() {
                self.loaded.push((namespace.to_owned(), why.to_string()));
            }
        }

        pub(in crate::context) fn applied(&mut self, extension: &Extension, received: &[&Built]) {
            if wanted() {
                let dialects: Vec<_> = received.iter().map(|built| built.namespace()).collect();
                self.applied.push((extension.key().to_string(), dialects.join(", ")));
            }
        }

        /// `context` is `None` while one is being constructed.
        pub(in crate::context) fn announce(&self, context: Option<u64>) {
            let thread = || {
                let thread = std::thread::current();
                thread.name().map_or_else(|| format!("{:?}", thread.id()), str::to_owned)
            };
            for (dialect, why) in &self.loaded {
                tracing::debug!(target: "dialect_registry", context, thread = thread(), dialect, why, "loaded dialect");
            }
            for (extension, dialects) in &self.applied {
                tracing::debug!(target: "dialect_registry", context, thread = thread(), extension, dialects, "applied extension");
            }
        }
    }
}

#[cfg(not(feature = "tracing"))]
mod implementation {
    use crate::dialect::{Built, Extension};

    #[derive(Default)]
    pub(in crate::context) struct Events(());

    impl Events {
        pub(in crate::context) fn loaded(&mut self, _: &str, _: std::fmt::Arguments<'_>) {}
        pub(in crate::context) fn applied(&mut self, _: &Extension, _: &[&Built]) {}
        pub(in crate::context) fn announce(&self, _: Option<u64>) {}
    }
}
