//! What the feature `tracing` reports.
//!
//! A transaction's events are collected while planning and sent after the commit, so that they tell
//! only of what took effect and no subscriber runs under a lock. Without the feature they cost
//! nothing.

pub(super) use implementation::Events;
pub(crate) use implementation::context_wide;

#[cfg(feature = "tracing")]
mod implementation {
    use std::fmt;

    use tracing::level_filters::LevelFilter;

    use crate::core::dialect::Extension;

    #[derive(Default)]
    pub(in crate::core::store) struct Events {
        loaded: Vec<(String, String)>,
        applied: Vec<(String, String)>,
    }

    /// A span around a section that keeps other threads of the context out. Enter it before the
    /// lock.
    #[inline]
    pub(crate) fn context_wide(what: &'static str) -> impl Sized {
        tracing::trace_span!(target: "dialect_registry", "context-wide", what).entered()
    }

    /// Reads one atomic, where `tracing::enabled!` might call the subscriber.
    fn wanted() -> bool {
        LevelFilter::current() >= LevelFilter::DEBUG
    }

    impl Events {
        pub(in crate::core::store) fn loaded(&mut self, namespace: &str, why: fmt::Arguments<'_>) {
            if wanted() {
                self.loaded.push((namespace.to_owned(), why.to_string()));
            }
        }

        pub(in crate::core::store) fn applied_all<'a>(
            &mut self,
            extensions: impl Iterator<Item = &'a Extension>,
            first: &str,
        ) {
            for extension in extensions.take_while(|_| wanted()) {
                let dialects: Vec<_> =
                    std::iter::once(first).chain(extension.requires().skip(1)).collect();
                self.applied.push((extension.key().to_string(), dialects.join(", ")));
            }
        }

        pub(in crate::core::store) fn announce(&self, context: u64) {
            let thread = || {
                let thread = std::thread::current();
                thread.name().map_or_else(|| format!("{:?}", thread.id()), str::to_owned)
            };
            for (dialect, why) in &self.loaded {
                tracing::debug!(
                    target: "dialect_registry",
                    context, thread = thread(), dialect, why, "loaded dialect"
                );
            }
            for (extension, dialects) in &self.applied {
                tracing::debug!(
                    target: "dialect_registry",
                    context, thread = thread(), extension, dialects, "applied extension"
                );
            }
        }
    }
}

#[cfg(not(feature = "tracing"))]
mod implementation {
    use crate::core::dialect::Extension;

    pub(crate) fn context_wide(_: &'static str) -> impl Sized {}

    #[derive(Default)]
    pub(in crate::core::store) struct Events(());

    impl Events {
        pub(in crate::core::store) fn loaded(&mut self, _: &str, _: std::fmt::Arguments<'_>) {}
        pub(in crate::core::store) fn applied_all<'a>(
            &mut self,
            _: impl Iterator<Item = &'a Extension>,
            _: &str,
        ) {
        }
        pub(in crate::core::store) fn announce(&self, _: u64) {}
    }
}
