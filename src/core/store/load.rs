//! Planning to load and to settle dialects.
//!
//! To *load* a dialect takes its initializer, the extensions on it alone, and loading its
//! dependencies and what those extensions ask for. To *settle* it also takes each joint extension
//! on it whose dialects are all registered, and loading those dialects. Neither depends on what
//! else is loaded, so neither does its outcome.
//!
//! A load that brings the last dialect of a joint extension applies that too, so that whoever sees
//! all its dialects sees its effects. That is optional work, unless the dialect depends on the
//! others.

use std::fmt;
use std::sync::Arc;

use super::Progress;
use super::layers::Need;
use super::plan::{DraftId, Plan};
use crate::core::collections::Indexed;
use crate::core::dialect::{BUILTIN, DialectDefinition, Extension, Initialized, namespace_of};
use crate::core::error::{Error, Result};
use crate::core::registry::Registered;

/// Work that a plan has yet to do. A worklist, so that a long chain of dependencies needs no stack.
#[derive(Clone, Copy)]
pub(super) enum Task {
    /// With `Loaded`, or with `Loadable` to publish nothing.
    Load(DraftId, Progress),
    /// With how far the dialects that it needs are to come.
    Settle(DraftId, Progress),
    /// Compare the models that a dialect puts on its dependencies with theirs.
    CheckOwnedModels(DraftId),
}

impl Plan<'_> {
    /// Has a dialect brought as far as `goal`. `why` is for tracing.
    #[inline]
    pub(crate) fn want(
        &mut self,
        namespace: &str,
        goal: Progress,
        why: fmt::Arguments<'_>,
    ) -> Result<()> {
        let goal = if self.settles_all { Progress::Settled } else { goal };
        // Loading is final, so there is nothing to check at the commit.
        if goal <= Progress::Loaded && self.store.is_known_to_be_loaded(namespace) {
            return Ok(());
        }
        let at = self.draft(namespace);
        if self.drafts[at].dialect().is_none() {
            return Err(self.store.snapshot().unknown_dialect(namespace));
        }
        let progress = &mut self.drafts[at].change.status.progress;
        let old = std::mem::replace(progress, goal.max(*progress));
        // Noting the goal before the work is done is what ends a cycle of dependencies.
        let load = goal.min(Progress::Loaded);
        if old < load {
            self.tasks.push(Task::Load(at, load));
            if load == Progress::Loaded {
                self.events.loaded(namespace, why);
            }
        }
        if old < goal && goal == Progress::Settled {
            self.tasks.push(Task::Settle(at, Progress::Loaded));
        }
        Ok(())
    }

    /// Has each of `namespaces` brought as far as `goal`.
    pub(crate) fn want_each(
        &mut self,
        namespaces: &[impl AsRef<str>],
        goal: Progress,
        why: fmt::Arguments<'_>,
    ) -> Result<()> {
        self.drafts.reserve(namespaces.len());
        namespaces.iter().try_for_each(|namespace| self.want(namespace.as_ref(), goal, why))
    }

    #[inline]
    pub(super) fn want_needed(&mut self, needs: &[Need], goal: Progress) -> Result<()> {
        needs.iter().try_for_each(|Need { namespace, by }| {
            let wanted =
                self.want(namespace, goal, format_args!("extension `{}` asked for it", by.key()));
            wanted.map_err(|error| {
                error.during(format_args!("while applying extension `{}`", by.key()))
            })
        })
    }

    /// A registered dialect as its initializer made it, whether or not it is loaded.
    pub(crate) fn initialized(&mut self, namespace: &str) -> Result<Initialized<'_>> {
        let at = self.draft(namespace);
        self.initialize(at).map(|known| known.initialized())
    }

    /// Does all that has been asked for, and then the optional work that follows from it.
    #[inline]
    pub(super) fn finish_loading(&mut self) -> Result<()> {
        self.run_tasks()?;
        while let Some(joint) = self.joint.pop_front() {
            // Drafting the other dialects puts them among the cells that the commit checks. Or two
            // threads could each load one of them, and each leave the extension to the other.
            let drafts: Vec<_> =
                joint.extension.requires().map(|namespace| self.draft(namespace)).collect();
            if drafts.iter().all(|at| self.drafts[*at].change.status.progress >= Progress::Loaded) {
                self.optionally((drafts[0], Some(&joint.extension)), |plan| {
                    for at in &drafts {
                        let needs = plan.apply(*at, joint.clone())?;
                        plan.want_needed(&needs, Progress::Loaded)?;
                    }
                    plan.run_tasks()
                })?;
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn run_tasks(&mut self) -> Result<()> {
        let mut next = 0;
        while let Some(&task) = self.tasks.get(next) {
            match task {
                Task::Load(at, goal) => self.load(at, goal)?,
                Task::Settle(at, goal) => self.settle(at, goal)?,
                Task::CheckOwnedModels(at) => self.check_owned_models(at)?,
            }
            next += 1;
        }
        self.tasks.clear();
        Ok(())
    }

    fn load(&mut self, at: DraftId, goal: Progress) -> Result<()> {
        self.prepare(at)?;
        let known = Arc::clone(self.initialize(at)?);
        let ours = known.definition.namespace();
        for dependency in known.definition.dependencies() {
            let wanted = self.want(
                dependency.namespace(),
                goal,
                format_args!("dialect '{ours}' depends on it"),
            );
            wanted.map_err(|error| {
                error.during(format_args!("in the dependencies of dialect '{ours}'"))
            })?;
        }
        let mut needs = Vec::new();
        self.drafts[at].layers().0.for_each(|tier| needs.extend_from_slice(&tier.needs));
        self.want_needed(&needs, goal)?;
        self.want_owned_targets(at, known.initialized(), goal)?;

        // Only joint extensions still wait. Without any, no other load can change this dialect.
        let joints = self.drafts[at].shared_waiting();
        if joints.is_empty() && goal == Progress::Loaded {
            self.drafts[at].change.status.progress = Progress::Settled;
        }
        for joint in joints.iter().flat_map(Indexed::iter) {
            // This one runs in every context that loads the dialect, so its failure is the load's.
            if comes_with(&joint.extension, &known.definition) {
                self.run_joint(at, joint, goal)?;
            }
            self.joint.extend((goal == Progress::Loaded).then(|| joint.clone()));
        }
        Ok(())
    }

    /// Runs a joint extension and wants what it asks for. Its layers can wait.
    fn run_joint(&mut self, at: DraftId, joint: &Registered, goal: Progress) -> Result<()> {
        let staged = self.run(at, joint)?;
        self.want_needed(&Need::all_of(&joint.extension, &staged).collect::<Vec<_>>(), goal)
    }

    fn settle(&mut self, at: DraftId, goal: Progress) -> Result<()> {
        self.prepare(at)?;
        if self.drafts[at].waiting().next().is_none() {
            return Ok(());
        }
        let mut joints = self.drafts[at].waiting().cloned().collect::<Vec<_>>();
        let ours = self.drafts[at].cell.namespace();
        let possible: Vec<_> =
            joints.extract_if(.., |joint| self.can_apply(&joint.extension)).collect();
        // What is left waits for a dialect that nobody has registered yet.
        if goal == Progress::Loaded && !possible.is_empty() {
            self.drafts[at].replace_waiting(joints);
        }
        for joint in possible {
            for other in joint.extension.requires() {
                self.want(
                    other,
                    goal,
                    format_args!("extension `{}` on '{ours}' requires it", joint.extension.key()),
                )?;
            }
            let needs = self.apply(at, joint)?;
            self.want_needed(&needs, goal)?;
        }
        Ok(())
    }

    /// An owner's models must agree with all that their targets will ever have, so those settle
    /// first.
    #[inline]
    fn want_owned_targets(
        &mut self,
        at: DraftId,
        owner: Initialized<'_>,
        goal: Progress,
    ) -> Result<()> {
        if owner.built.owned_models().next().is_none() {
            return Ok(());
        }
        let mut targets: Vec<_> =
            owner.built.owned_models().map(|owned| namespace_of(&owned.name)).collect();
        targets.sort_unstable();
        targets.dedup();
        for target in targets {
            let task = Task::Settle(self.draft(target), goal);
            self.tasks.push(task);
        }
        self.tasks.push(Task::CheckOwnedModels(at));
        Ok(())
    }

    fn check_owned_models(&mut self, at: DraftId) -> Result<()> {
        let known = Arc::clone(self.initialize(at)?);
        let owner = known.initialized();
        let during = |error: Error| {
            error.during(format_args!("while initializing dialect '{}'", owner.namespace()))
        };
        for owned in owner.built.owned_models() {
            let at = self.draft(namespace_of(&owned.name));
            let dialect = self.initialize(at)?.initialized();
            let target = dialect.expect(owned.kind, &owned.name).map_err(during)?;
            let namespace = owner.namespace();
            let origin = format_args!("dialect '{namespace}'");
            self.drafts[at].layers().lacks(dialect, target, (&owned.model, &origin))?;
        }
        Ok(())
    }
}

/// Whether every load of `dialect` brings all that `extension` requires, by its own dependencies.
fn comes_with(extension: &Extension, dialect: &DialectDefinition) -> bool {
    let is_dependency =
        |namespace| dialect.dependencies().iter().any(|other| other.namespace() == namespace);
    extension.requires().all(|namespace| {
        [dialect.namespace(), BUILTIN].contains(&namespace) || is_dependency(namespace)
    })
}
