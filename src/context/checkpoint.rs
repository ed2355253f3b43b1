//! Appending in the middle of parallel work.
//!
//! An append takes effect at its commit, so it is the one call whose timing other threads can
//! observe. A pipeline started inside a pass may therefore bring new dialects, but nothing that
//! would change an answer about the dialects that were there when the outer pipeline began.

use std::fmt;
use std::sync::Arc;

use super::Context;
use crate::dialect::{BUILTIN, namespace_of};
use crate::error::{Error, ErrorKind, Result};
use crate::registry::{DialectRegistry, home_of};
use crate::store::{Batch, Snapshot};

/// What a context had registered at one moment.
#[derive(Clone)]
pub(crate) struct Baseline(Arc<Snapshot>);

impl Context {
    pub(crate) fn baseline(&self) -> Baseline {
        Baseline(self.store().snapshot())
    }

    /// Appends `registry` unless it would change a dialect of `baseline`.
    ///
    /// The verdict depends on those two alone, not on what other threads have appended since.
    pub(crate) fn append_beside(&self, registry: &DialectRegistry, Baseline(old): &Baseline) -> Result<()> {
        let more = registry.freeze()?;
        let is_old = |namespace: &&str| old.record(namespace).has_dialect();
        for extension in more.extensions.iter().filter(|it| !old.record(home_of(it)).has_extension(it)) {
            let changed =
                if extension.requires().len() == 0 { Some(BUILTIN) } else { extension.requires().find(is_old) };
            if let Some(changed) = changed {
                return Err(too_late(format_args!("extension `{}`", extension.key()), changed));
            }
        }
        let new: Vec<_> =
            more.dialects.iter().map(|it| it.definition.namespace()).filter(|name| !is_old(name)).collect();
        for ours in &new {
            for extension in old.record(ours).waiting().map(|waiting| &waiting.extension) {
                if let Some(changed) = extension.requires().find(is_old) {
                    let culprit = format_args!("dialect '{ours}', through extension `{}`,", extension.key());
                    return Err(too_late(culprit, changed));
                }
            }
        }
        let appended = self.store().append(Batch::of(&more), |plan| {
            for ours in &new {
                // Only its initializer can tell whether it attaches interfaces to its dependencies.
                let owned_models = plan.initialized(ours)?.built.owned_models();
                if let Some(changed) = owned_models.map(|owned| namespace_of(&owned.name)).find(is_old) {
                    return Err(too_late(
                        format_args!("dialect '{ours}', through an interface that it owns,"),
                        changed,
                    ));
                }
            }
            Ok(())
        });
        appended.map(drop)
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
