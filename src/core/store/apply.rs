//! Planning to apply extensions: running them, or finding what they made, and adding their layers.

use std::sync::Arc;

use super::instance::{KnownDialect, Unfinished, apply_once};
use super::layers::{Layer, Layers, Need};
use super::plan::{DraftId, Plan};
use super::waits::{self, Claim, Job};
use crate::core::collections::Indexed;
use crate::core::dialect::{Extension, Staged, invalid};
use crate::core::error::Result;
use crate::core::registry::Registered;

/// How deep extensions may add extensions. Only one that adds itself for ever gets near.
const MAX_NESTING: usize = 64;

/// A walk over one extension and those that it adds, on one dialect.
struct Walk<'w> {
    at: DraftId,
    reason: Reason<'w>,
    nested: Indexed<Extension>,
    needs: Vec<Need>,
}

enum Reason<'w> {
    /// It is one of the base's on this dialect alone. The thread has the claim on them all.
    Base(&'w KnownDialect, &'w mut Unfinished),
    /// It was registered before this transaction, or on a dialect that is new in it.
    Registered,
    /// An append brings it to a dialect that was there before.
    Appended,
}

impl Plan<'_> {
    /// Initializes a dialect, and applies the extensions on it alone.
    #[inline]
    pub(super) fn prepare(&mut self, at: DraftId) -> Result<()> {
        if std::mem::replace(&mut self.drafts[at].change.status.is_prepared, true) {
            return Ok(());
        }
        self.initialize(at)?;
        if self.drafts[at].waiting().any(|waiting| !waiting.extension.is_joint()) {
            self.apply_own(at)
        } else {
            Ok(())
        }
    }

    fn apply_own(&mut self, at: DraftId) -> Result<()> {
        let (family, draft) = (self.store.family(), &self.drafts[at]);
        let (known, waiting) = (Arc::clone(self.initialize(at)?), draft.shared_waiting());
        let (all, cell) = (|| waiting.iter().flat_map(Indexed::iter), draft.cell);
        let own = |is_in_base| {
            all().filter(move |it| !it.extension.is_joint() && family.has_in_base(it) == is_in_base)
        };
        if own(true).next().is_some() {
            let layers = known.base_layers(self.store.id, |progress| {
                Arc::make_mut(&mut progress.layers).restart(waiting.iter().map(Indexed::len).sum());
                own(true).try_for_each(|extension| {
                    let mut needs =
                        self.walk(at, extension.clone(), Reason::Base(&known, progress))?;
                    if !needs.is_empty() {
                        Arc::make_mut(&mut progress.layers).needs.append(&mut needs);
                    }
                    Ok(())
                })
            })?;
            self.drafts[at].change.layers.share(layers);
            self.events
                .applied_all(layers.iter().map(|layer| &layer.source.extension), cell.namespace());
        }
        for extension in own(false) {
            let needs = self.apply(at, extension.clone())?;
            self.drafts[at].add_needs(needs);
        }
        self.drafts[at]
            .replace_waiting(all().filter(|waiting| waiting.extension.is_joint()).cloned());
        Ok(())
    }

    /// Whether every dialect that an extension requires is registered.
    #[inline]
    pub(super) fn can_apply(&mut self, extension: &Extension) -> bool {
        extension.requires().all(|namespace| {
            let at = self.draft(namespace);
            self.drafts[at].dialect().is_some()
        })
    }

    /// Gives a prepared dialect its part of an extension and of those that it adds, unless it has
    /// that. Returns the dialects that they ask for.
    #[inline]
    pub(super) fn apply(&mut self, at: DraftId, extension: Registered) -> Result<Vec<Need>> {
        self.walk(at, extension, Reason::Registered)
    }

    /// Like [`apply`](Self::apply), for what an append brings to an earlier dialect.
    #[inline]
    pub(super) fn apply_appended(
        &mut self,
        at: DraftId,
        extension: Registered,
    ) -> Result<Vec<Need>> {
        self.walk(at, extension, Reason::Appended)
    }

    #[inline]
    fn walk(
        &mut self,
        at: DraftId,
        extension: Registered,
        reason: Reason<'_>,
    ) -> Result<Vec<Need>> {
        let mut walk = Walk { at, reason, nested: Indexed::default(), needs: Vec::new() };
        self.visit(&mut walk, extension, 0).map(|()| walk.needs)
    }

    fn visit(&mut self, walk: &mut Walk<'_>, source: Registered, depth: usize) -> Result<()> {
        let layer = match &mut walk.reason {
            Reason::Base(known, progress) => base_layer(known, progress, source, depth > 0)?,
            reason => self.layer(walk.at, source, depth > 0, matches!(reason, Reason::Appended))?,
        };
        if layer.staged.loads().is_empty() && layer.staged.nested().is_empty() {
            return Ok(());
        }
        let (staged, Registered { extension: parent, order }) =
            (Arc::clone(&layer.staged), layer.source.clone());
        walk.needs.extend(Need::all_of(&parent, &staged));
        let ours = self.drafts[walk.at].cell.namespace();
        for nested in staged
            .nested()
            .iter()
            .filter(|nested| nested.requires().any(|namespace| namespace == ours))
        {
            if walk.nested.find(nested.identity_hash(), |other| other.is(nested)).is_some() {
                continue;
            }
            if depth == MAX_NESTING {
                return Err(invalid(format_args!(
                    "extension `{}` is nested more than {MAX_NESTING} deep; give it a key, so that \
                     it is added once",
                    nested.key()
                )));
            }
            walk.nested.push(nested.identity_hash(), nested.clone());
            // If it is registered too, that one runs, whichever is met first. But all forks share
            // the base's layers.
            let may_stand_in = |it: &&Registered| {
                !matches!(walk.reason, Reason::Base(..)) || self.store.family().has_in_base(it)
            };
            let registered =
                self.drafts[walk.at].find_waiting(nested).filter(may_stand_in).cloned();
            self.visit(
                walk,
                registered.unwrap_or_else(|| Registered { extension: nested.clone(), order }),
                depth + 1,
            )?;
        }
        Ok(())
    }

    /// The layer of an extension on the dialect `at`, made now if it has none.
    #[inline]
    fn layer(
        &mut self,
        at: DraftId,
        source: Registered,
        is_nested: bool,
        is_appended: bool,
    ) -> Result<&Layer> {
        if self.drafts[at].layers().layer_of(&source.extension).is_some() {
            return Ok(self.drafts[at]
                .layers()
                .layer_of(&source.extension)
                .expect("it has just been found"));
        }
        let (staged, ours) = (self.run(at, &source)?, self.drafts[at].cell.namespace());
        let is_ours = |namespace| namespace == ours;
        let position = if source.extension.is_joint() {
            source.extension.requires().position(is_ours).unwrap_or(0)
        } else {
            0
        };
        if position == 0 {
            self.events.applied_all([&source.extension].into_iter(), ours);
        }
        self.drafts[at].add_layer(Layer {
            source,
            staged,
            position: position as u32,
            is_nested,
            is_appended,
        })
    }

    /// What an extension that [can apply](Self::can_apply) to the dialect `at` makes.
    #[inline]
    pub(super) fn run(&mut self, at: DraftId, source: &Registered) -> Result<Arc<Staged>> {
        let extension = &source.extension;
        let context = self.store.id;
        let is_in_base = self.store.family().has_in_base(source);
        if extension.is_joint() {
            let drafts: Vec<_> =
                extension.requires().map(|namespace| self.draft(namespace)).collect();
            let received: Result<Vec<_>> =
                drafts.into_iter().map(|at| self.initialize(at).map(|known| &**known)).collect();
            return apply_once(context, extension, is_in_base, &received?);
        }
        let known = self.initialize(at)?;
        let Some(private) = self.private.filter(|private| private.extension.is_clone_of(extension))
        else {
            return apply_once(context, extension, is_in_base, &[known]);
        };
        if private.staged.get().is_none() {
            let (claim, job) = (Claim::new(private, 0), Job::Apply(extension.clone()));
            let staged =
                waits::holding(context, claim, job, || extension.stage(&[known.initialized()]))?;
            private.staged.get_or_init(|| staged);
        }
        Ok(Arc::clone(private.staged.get().expect("it has just been made")))
    }
}

/// Like [`Plan::layer`], among the layers of the base's extensions.
#[inline]
fn base_layer<'a>(
    known: &KnownDialect,
    progress: &'a mut Unfinished,
    source: Registered,
    is_nested: bool,
) -> Result<&'a Layer> {
    let layers: &mut Layers =
        Arc::get_mut(&mut progress.layers).expect("they are shared only once they are finished");
    if let Some(position) = layers.position_of(&source.extension) {
        return Ok(layers.layer(position));
    }
    let dialect = known.initialized();
    let staged = source.extension.stage(&[dialect])?;
    let layer = Layer { source, staged, position: 0, is_nested, is_appended: false };
    layers
        .add(dialect, std::iter::empty(), layer)
        .inspect_err(|conflict| progress.conflict = Some(conflict.clone()))
}
