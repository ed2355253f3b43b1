//! Planning an append, which may take nothing away.
//!
//! An *earlier* dialect is one that the context had before the append. Each extension that the
//! append brings or completes on an earlier dialect is applied at once, and all that the dialect
//! then needs is planned as far as [`Progress::Loadable`]. If any of that fails, so does the
//! append. What touches only the append's own dialects just waits.
//!
//! To blame the append for its own faults alone, a dialect is first *examined*: what was registered
//! for it before is applied, as optional work.

use std::cell::OnceCell;
use std::sync::Arc;

use smallvec::SmallVec;

use super::claims::Turns;
use super::layers::Layers;
use super::plan::{DraftId, Plan, Private};
use super::{Progress, Store};
use crate::core::dialect::{
    Attachment, DialectDefinition, Extension, Kind, Model, conflict, invalid,
};
use crate::core::error::{Error, ErrorKind, Result};
use crate::core::registry::{Available, EVERY_DIALECT, Frozen, Registered, home_of};

/// The order of an extension that never waits, and so is never listed.
const NEVER_PENDING: u64 = u64::MAX;

/// What an append brings.
#[derive(Clone, Copy)]
pub(crate) struct Batch<'a> {
    /// Closed under dependencies by type.
    pub(crate) dialects: &'a [Available],
    pub(crate) extensions: &'a [Extension],
    /// Whether the caller owns the extensions, so that nobody can be cloning them.
    pub(crate) is_owned: bool,
}

impl<'a> Batch<'a> {
    pub(crate) fn of(registry: &'a Frozen) -> Self {
        Self { dialects: &registry.dialects, extensions: &registry.extensions, is_owned: false }
    }
}

impl Store {
    /// Appends `batch` and does what `then` asks, or neither. Says whether an extension was new.
    #[inline]
    pub(crate) fn append(
        &self,
        batch: Batch<'_>,
        then: impl Fn(&mut Plan<'_>) -> Result<()>,
    ) -> Result<bool> {
        // A callback that never drops has no data, so all who append it share one product anyway.
        let mut wanted = SmallVec::new();
        for dialect in
            batch.dialects.iter().map(|it| &it.definition).filter(|it| it.watchers().is_some())
        {
            let cell = self.cell(dialect.namespace());
            wanted.push((dialect.key().hash_value().rotate_left(7) ^ cell.hash, &cell.turns));
        }
        for extension in batch.extensions.iter().filter(|extension| extension.watchers().is_some())
        {
            wanted.push((extension.identity_hash(), &self.cell(home_of(extension)).turns));
        }
        let _turns = Turns::take(&mut wanted);
        let private = match batch.extensions {
            [extension]
                if batch.is_owned
                    && extension.has_no_clones()
                    && extension.requires().len() == 1 =>
            {
                Some(Private { extension, staged: OnceCell::new() })
            }
            _ => None,
        };
        self.transact(|plan| {
            plan.private = private.as_ref();
            plan.add_dialects(batch.dialects)?;
            let mut is_any_new = false;
            for extension in batch.extensions {
                is_any_new |= plan.add_extension(extension, batch.dialects)?;
            }
            plan.check_new_attachments()?;
            then(plan).map(|()| is_any_new)
        })
    }
}

impl Plan<'_> {
    #[inline]
    fn add_dialects(&mut self, dialects: &[Available]) -> Result<()> {
        let mut new = Vec::new();
        for Available { definition, is_registered } in dialects {
            let at = self.draft(definition.namespace());
            let draft = &mut self.drafts[at];
            match draft.dialect() {
                Some(known) => check_repeat(
                    &known.definition,
                    draft.before.status.is_registered,
                    definition,
                    *is_registered,
                )?,
                None => {
                    draft.change.dialect = Some(self.store.family().appended_dialect(definition));
                    draft.change.status.appends += 1;
                    new.push(at);
                }
            }
            draft.change.status.is_registered |= is_registered;
        }
        if new.is_empty() {
            return Ok(());
        }
        // Changing this record orders us against an append of an extension for every dialect.
        let every = self.draft(EVERY_DIALECT);
        self.drafts[every].change.status.appends += 1;
        let on_every_dialect = self.drafts[every].shared_waiting();
        for &at in &new {
            self.drafts[at].change.waiting.share_all(&on_every_dialect);
        }
        for at in new {
            let before = Arc::clone(&self.drafts[at].before);
            before
                .waiting()
                .filter(|it| it.extension.is_joint())
                .try_for_each(|joint| self.add_joint(joint, false))?;
        }
        Ok(())
    }

    /// Says whether it was new. `dialects` are the append's own.
    #[inline]
    fn add_extension(&mut self, extension: &Extension, dialects: &[Available]) -> Result<bool> {
        let home = self.draft(home_of(extension));
        let draft = &self.drafts[home];
        if draft.before.has_extension(extension) {
            return Ok(false);
        }
        if extension.is_hook() && draft.dialect().is_none() {
            return Err(self.store.snapshot().hook_without_dialect(extension));
        }
        // Numbering is a write that all threads share, so spare the common case.
        let required = extension.requires().len();
        let is_done_at_once = required == 1 && draft.before.progress() >= Progress::Loaded;
        let order = if is_done_at_once { NEVER_PENDING } else { self.store.family().next_number() };
        let extension = Registered { extension: extension.clone(), order };
        match required {
            0 => self.add_to_every_dialect(home, &extension, dialects)?,
            1 => self.add_to_one_dialect(home, extension)?,
            _ => self.add_joint(&extension, true)?,
        }
        Ok(true)
    }

    fn add_to_every_dialect(
        &mut self,
        every: DraftId,
        extension: &Registered,
        ours: &[Available],
    ) -> Result<()> {
        self.add_to_one_dialect(every, extension.clone())?;
        // Taken after the record of `every` was read, so a dialect that it lacks fails our commit.
        let snapshot = self.store.snapshot();
        let ours = ours.iter().map(|ours| ours.definition.namespace());
        let mut namespaces: Vec<_> =
            snapshot.dialects().map(|(namespace, _)| namespace).chain(ours).collect();
        namespaces.sort_unstable();
        namespaces.dedup();
        namespaces.into_iter().try_for_each(|namespace| {
            let at = self.draft(namespace);
            self.add_to_one_dialect(at, extension.clone())
        })
    }

    #[inline]
    fn add_to_one_dialect(&mut self, at: DraftId, extension: Registered) -> Result<()> {
        self.drafts[at].change.status.appends += 1;
        if !self.examine(at)? {
            self.drafts[at].wait(extension);
            return Ok(());
        }
        let needs = self.apply_appended(at, extension)?;
        if self.drafts[at].before.progress() >= Progress::Loaded {
            return self.want_needed(&needs, Progress::Loaded);
        }
        self.want_needed(&needs, Progress::Loadable)?;
        self.drafts[at].add_needs(needs);
        Ok(())
    }

    /// A joint extension that is new, or that requires a dialect that is.
    fn add_joint(&mut self, joint: &Registered, is_new: bool) -> Result<()> {
        let drafts: Vec<_> =
            joint.extension.requires().map(|namespace| self.draft(namespace)).collect();
        let is_complete =
            drafts.iter().all(|at| self.drafts[*at].before.progress() >= Progress::Loaded);
        let can_apply = self.can_apply(&joint.extension);
        for &at in &drafts {
            self.drafts[at].change.status.appends += 1;
            if can_apply && self.examine(at)? {
                let needs = self.apply_appended(at, joint.clone())?;
                self.want_needed(
                    &needs,
                    if is_complete { Progress::Loaded } else { Progress::Loadable },
                )?;
                let ours = self.drafts[at].cell.namespace();
                for other in joint.extension.requires().filter(|other| *other != ours) {
                    self.want(other, Progress::Loadable, format_args!(""))?;
                }
            }
            let draft = &mut self.drafts[at];
            if can_apply && !is_complete {
                draft.change.status.progress = draft.change.status.progress.min(Progress::Loaded);
            }
            if is_new && !is_complete {
                draft.wait(joint.clone());
            }
        }
        Ok(())
    }

    /// Applies what was registered for a dialect before this append. Says whether the dialect has
    /// anything to lose, which it has not if it is new, or if it failed to load as it was.
    #[inline]
    fn examine(&mut self, at: DraftId) -> Result<bool> {
        let draft = &mut self.drafts[at];
        draft.change.status.is_examined |= draft.before.progress() == Progress::Settled;
        if draft.change.status.is_examined {
            return Ok(true);
        }
        if !draft.before.has_dialect() || !self.optionally((at, None), |plan| plan.prepare(at))? {
            return Ok(false);
        }
        let before = Arc::clone(&self.drafts[at].before);
        for joint in before.waiting().filter(|waiting| waiting.extension.is_joint()) {
            let is_earlier = |namespace| {
                let other = self.draft(namespace);
                self.drafts[other].before.has_dialect()
            };
            if joint.extension.requires().all(is_earlier) {
                self.optionally((at, Some(&joint.extension)), |plan| {
                    plan.apply(at, joint.clone()).map(drop)
                })?;
            }
        }
        self.drafts[at].change.status.is_examined = true;
        Ok(true)
    }

    /// Looks for the ways in which a model or a promise that conflicts with nothing can still spoil
    /// an answer about an earlier dialect.
    #[inline]
    fn check_new_attachments(&mut self) -> Result<()> {
        let mut suspects = Vec::new();
        for (at, draft) in
            self.drafts.iter().enumerate().filter(|(_, draft)| draft.before.has_dialect())
        {
            for layer in
                draft.change.layers.iter().flat_map(Layers::iter).filter(|layer| layer.is_appended)
            {
                let is_suspect = |it: &&Attachment| {
                    it.model.is_promise() || it.model.interface().owner.is_some()
                };
                let attachments =
                    layer.attachments().map(|(_, attachment)| attachment).filter(is_suspect);
                attachments.for_each(|attachment| {
                    suspects.push((at, attachment.clone(), layer.to_string()))
                });
            }
        }
        suspects.into_iter().try_for_each(|(at, attachment, origin)| {
            self.check_attachment(at, &attachment, &origin)
        })
    }

    fn check_attachment(
        &mut self,
        at: DraftId,
        Attachment { target, model, .. }: &Attachment,
        origin: &str,
    ) -> Result<()> {
        let known = Arc::clone(self.initialize(at)?);
        let (dialect, interface) = (known.initialized(), model.interface());
        let (kind, name) = dialect.describe(*target);
        let owned = self.owned_model(kind, name, model)?;
        if let Some(theirs) = owned.as_ref().filter(|theirs| theirs.conflicts_with(model)) {
            let owner = format!("dialect '{}'", interface.owner.unwrap_or_default());
            return Err(conflict(kind, name, [(theirs, &owner), (model, &origin)]));
        }
        if !model.is_promise() || owned.is_some() {
            return Ok(());
        }
        // A model keeps it. And if it was promised before, the answer was an error already.
        let attached = self.drafts[at].layers().attached_to(*target);
        let attached =
            attached.filter(|(other, layer)| !other.model.is_promise() || !layer.is_appended);
        let mut others =
            dialect.built.attached_to(*target).iter().chain(attached.map(|(other, _)| other));
        if others.any(|other| other.model.interface().id == interface.id) {
            return Ok(());
        }
        let message = format_args!(
            "{origin} promises `{}` for {kind} '{name}', and nothing keeps the promise, so asking \
             for it would fail from now on; append the extension that attaches it along with this \
             one",
            interface.name
        );
        Err(Error::with_kind(ErrorKind::OpenPromise, message))
    }

    /// What the owner of a model's interface puts on the same target, if it is registered and
    /// initializes.
    fn owned_model(&mut self, kind: Kind, name: &str, model: &Model) -> Result<Option<Model>> {
        let Some(at) = model.interface().owner.map(|owner| self.draft(owner)) else {
            return Ok(None);
        };
        if self.drafts[at].dialect().is_none()
            || !self.optionally((at, None), |plan| plan.initialize(at).map(drop))?
        {
            return Ok(None);
        }
        Ok(self
            .initialize(at)?
            .initialized()
            .built
            .owned_model(kind, name, model.interface())
            .cloned())
    }
}

/// Refuses a namesake of a dialect that the context has, unless keeping the first loses nothing.
fn check_repeat(
    first: &DialectDefinition,
    was_registered: bool,
    repeat: &DialectDefinition,
    is_registered: bool,
) -> Result<()> {
    first.check_same(repeat)?;
    // Taking the constructor only while the dialect is not loaded would make the outcome depend on
    // that.
    if is_registered && !was_registered && first.watchers().is_none() && repeat.watchers().is_some()
    {
        return Err(invalid(format_args!(
            "dialect '{}' is given a constructor, but the context already knows it by its type, \
             which was loaded or depended on; register the constructor before that, or in the same \
             registry as the dialect that depends on it",
            repeat.namespace()
        )));
    }
    Ok(())
}
