//! Appending in the middle of parallel work.
//!
//! An append takes effect at its commit, so it is the one call whose timing other threads can
//! observe. They cannot if it leaves alone the dialects that they use.

use std::fmt;
use std::sync::Arc;

use super::Context;
use crate::core::dialect::{BUILTIN, namespace_of};
use crate::core::error::{Error, Result};
use crate::core::registry::{DialectRegistry, home_of};
use crate::core::store::{Batch, Snapshot};

/// What a context had registered at one moment. See [`Context::append_beside`].
#[derive(Clone)]
pub struct Checkpoint(Arc<Snapshot>);

impl Context {
    /// What is registered now.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.store().snapshot())
    }

    /// Appends `registry`, unless that could change an answer about a dialect of `checkpoint`.
    ///
    /// Then nothing changes, and `refuse` makes the error from a text that says what would change
    /// which dialect. The verdict depends on the registry and the checkpoint alone, so parallel
    /// jobs may each bring dialects of their own without making each other's output depend on
    /// timing.
    ///
    /// ```
    /// use dialect_registry::{Context, DialectRegistry, Error, Extension};
    ///
    /// let (context, more) = (Context::new(), DialectRegistry::new());
    /// let before_the_jobs = context.checkpoint();
    /// let refuse = |change: &str| Error::new(format_args!("{change}; register it earlier"));
    ///
    /// more.insert_dynamic("toy", |_| Ok(()))?;
    /// context.append_beside(&more, &before_the_jobs, refuse)?;
    /// more.add_extension(Extension::by_name("late", ["builtin"], |_| Ok(())));
    /// let error = context.append_beside(&more, &before_the_jobs, refuse).unwrap_err();
    /// assert!(error.to_string().starts_with("extension `late` would change dialect 'builtin'"));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn append_beside(
        &self,
        registry: &DialectRegistry,
        checkpoint: &Checkpoint,
        refuse: impl Fn(&str) -> Error,
    ) -> Result<()> {
        let (more, Checkpoint(old)) = (registry.freeze()?, checkpoint);
        let is_old = |namespace: &&str| old.record(namespace).has_dialect();
        let check = |cause: fmt::Arguments<'_>, changed: Option<&str>| match changed {
            Some(changed) => Err(refuse(&format!("{cause} would change dialect '{changed}'"))),
            None => Ok(()),
        };
        for extension in
            more.extensions.iter().filter(|it| !old.record(home_of(it)).has_extension(it))
        {
            // One that requires nothing runs on every dialect.
            let changed = if extension.requires().len() == 0 {
                Some(BUILTIN)
            } else {
                extension.requires().find(is_old)
            };
            check(format_args!("extension `{}`", extension.key()), changed)?;
        }
        let new: Vec<_> = more
            .dialects
            .iter()
            .map(|it| it.definition.namespace())
            .filter(|name| !is_old(name))
            .collect();
        for ours in &new {
            for extension in old.record(ours).waiting().map(|waiting| &waiting.extension) {
                let changed = extension.requires().find(is_old);
                check(
                    format_args!("dialect '{ours}', through extension `{}`,", extension.key()),
                    changed,
                )?;
            }
        }
        let appended = self.store().append(Batch::of(&more), |plan| {
            new.iter().try_for_each(|ours| {
                // Only its initializer can tell whether it attaches interfaces to its dependencies.
                let owned_models = plan.initialized(ours)?.built.owned_models();
                let changed = owned_models.map(|owned| namespace_of(&owned.name)).find(is_old);
                check(format_args!("dialect '{ours}', through an interface that it owns,"), changed)
            })
        });
        appended.map(drop)
    }
}

impl fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.dialects().map(|(namespace, _)| namespace)).finish()
    }
}
