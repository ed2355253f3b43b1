//! Appending in the middle of parallel work.
//!
//! An append takes effect at its commit, so it is the one call whose timing other threads can
//! observe. A pipeline started inside a pass may therefore bring new dialects, but nothing that
//! would change an answer about the dialects that were there when the outer pipeline began.

use std::fmt;
use std::sync::Arc;

use super::Context;
use crate::dialect::{Extension, namespace_of};
use crate::error::{Error, ErrorKind, Result};
use crate::registry::{Available, DialectRegistry};

/// What a context had registered at one moment.
#[derive(Clone)]
pub(crate) struct Baseline(Arc<Available>);

impl Context {
    pub(crate) fn baseline(&self) -> Baseline {
        Baseline(Arc::clone(&self.snapshot().available))
    }

    /// Appends `registry` unless it would change a dialect of `baseline`.
    ///
    /// The verdict depends on those two alone, not on what other threads have appended since.
    pub(crate) fn append_beside(&self, registry: &DialectRegistry, Baseline(old): &Baseline) -> Result<()> {
        let more = registry.freeze()?;
        let Some(all) = old.union(&more)? else { return Ok(()) };
        let is_old = |namespace: &&str| old.dialect(namespace).is_some();
        for extension in all.extensions.since(&old.extensions) {
            let changed = match extension.requires().len() {
                0 => old.known().next().map(|dialect| dialect.namespace()),
                _ => extension.requires().find(is_old),
            };
            if let Some(changed) = changed {
                return Err(too_late(format_args!("extension `{}`", extension.key()), changed));
            }
        }
        for dialect in more.known().filter(|dialect| !is_old(&dialect.namespace())) {
            let ours = dialect.namespace();
            let changes = |extension: &'_ Extension| extension.requires().find(is_old).map(str::to_owned);
            if let Some((extension, changed)) =
                old.extensions.on(ours).find_map(|extension| Some((extension, changes(extension)?)))
            {
                return Err(too_late(
                    format_args!("dialect '{ours}', through extension `{}`,", extension.key()),
                    &changed,
                ));
            }
            // Only its initializer can tell whether it attaches interfaces to its dependencies.
            let built = match self.snapshot().dialect(ours) {
                Some(loaded) => Arc::clone(&loaded.built),
                None => self.initialize(dialect)?,
            };
            if let Some(changed) = built.foreign.iter().map(|(_, name, _)| namespace_of(name)).find(is_old) {
                return Err(too_late(format_args!("dialect '{ours}', through an interface that it owns,"), changed));
            }
        }
        self.append(&more)
    }
}

fn too_late(culprit: fmt::Arguments<'_>, changed: &str) -> Error {
    Error::with_kind(
        ErrorKind::Other,
        format_args!(
            "{culprit} would change dialect '{changed}' while a pipeline is using it; \
             register it before the outer pipeline runs, or declare it in the outer pass"
        ),
    )
}
