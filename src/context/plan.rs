//! Working out the snapshot that follows from a request.
//!
//! The planner builds the dialects wanted and their dependencies, applies every extension that
//! then has all it requires, and repeats for whatever those ask for, until nothing is new. It
//! publishes nothing, and holds no claim between callbacks.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use hashbrown::HashTable;
use smallvec::SmallVec;

use super::events::Events;
use super::layers::{Layer, Layers};
use super::loaded::Loaded;
use super::slots::{Source, Stop};
use super::snapshot::Snapshot;
use crate::dialect::{Built, DialectDefinition, Extension, Staged, namespace_of};
use crate::error::{Error, ErrorKind, Result};
use crate::registry::Available;
use crate::sync::{Prehashed, hash_text};

/// How deep extensions may add extensions. Only one that adds itself for ever gets near.
const MAX_NESTING: usize = 64;

pub(super) struct Request<'a> {
    /// What to add to the context's registry first.
    pub(super) bring: Option<&'a Available>,
    pub(super) load: Load<'a>,
    /// The reason that tracing gives for the dialects in `load`.
    pub(super) why: fmt::Arguments<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Load<'a> {
    Names(&'a [&'a str]),
    AllRegistered,
}

/// A snapshot ready to be published.
pub(super) struct Change {
    pub(super) snapshot: Arc<Snapshot>,
    /// The hashes of the namespaces whose cached answers may no longer hold.
    pub(super) outdated: Namespaces,
    pub(super) events: Events,
}

type Namespaces = SmallVec<[u64; 4]>;

/// A dialect that this plan loads or extends.
struct Touched<'a> {
    built: Arc<Built>,
    /// `None` if this plan loads it.
    previous: Option<&'a Loaded>,
    layers: Layers,
}

struct Planner<'a> {
    base: &'a Snapshot,
    available: &'a Available,
    source: Source<'a>,
    touched: Vec<Touched<'a>>,
    /// Positions in `touched` by namespace.
    index: HashTable<usize>,
    /// Of the extensions that can be met more than once, those that have been applied.
    applied: HashSet<Extension, Prehashed>,
    events: Events,
}

impl Change {
    /// The change that `request` makes to `base`, or `None` if it makes none.
    pub(super) fn plan(base: &Snapshot, request: &Request<'_>, source: Source<'_>) -> Result<Option<Self>, Stop> {
        let grown = request.bring.map(|more| base.available.union(more)).transpose()?.flatten().map(Arc::new);
        let available = grown.as_ref().unwrap_or(&base.available);
        let mut planner = Planner {
            base,
            available,
            source,
            touched: Vec::new(),
            index: HashTable::new(),
            applied: HashSet::default(),
            events: Events::default(),
        };
        if grown.is_some() {
            available.check_hooks(planner.appended_extensions())?;
            planner.apply_appended_extensions()?;
        }
        match request.load {
            Load::Names(names) => {
                for name in names {
                    planner.want(name, request.why, |missing| missing)?;
                }
            }
            Load::AllRegistered => {
                for dialect in available.registered().filter(|dialect| base.dialect(dialect.namespace()).is_none()) {
                    planner.build(dialect, request.why)?;
                }
            }
        }
        planner.reach_fixed_point()?;
        if planner.touched.is_empty() && grown.is_none() {
            return Ok(None);
        }
        let outdated = planner.outdated(request.bring.filter(|_| grown.is_some()));
        Ok(Some(planner.merge(Arc::clone(available), outdated)?))
    }
}

impl<'a> Planner<'a> {
    /// Builds a dialect unless it is loaded or planned. `explain` adds to the error if it is missing.
    fn want(
        &mut self,
        namespace: &str,
        why: fmt::Arguments<'_>,
        explain: impl FnOnce(Error) -> Error,
    ) -> Result<(), Stop> {
        if self.has(namespace) {
            return Ok(());
        }
        let definition = self.available.dialect(namespace).ok_or_else(|| explain(self.available.unknown(namespace)))?;
        self.build(definition, why)
    }

    fn build(&mut self, definition: &DialectDefinition, why: fmt::Arguments<'_>) -> Result<(), Stop> {
        let built = self.source.dialect(definition)?;
        self.events.loaded(definition.namespace(), why);
        self.add(built, None);
        Ok(())
    }

    fn reach_fixed_point(&mut self) -> Result<(), Stop> {
        // How many of `touched` have had their dependencies built, and their extensions applied.
        let (mut linked, mut extended) = (0, 0);
        while extended < self.touched.len() {
            if linked < self.touched.len() {
                self.link(linked)?;
                linked += 1;
            } else {
                self.extend(extended)?;
                extended += 1;
            }
        }
        Ok(())
    }

    fn newly_loaded(&self, position: usize) -> Option<Arc<Built>> {
        let Touched { built, previous, .. } = &self.touched[position];
        previous.is_none().then(|| Arc::clone(built))
    }

    /// Builds a new dialect's dependencies, and gives them the interfaces that it owns.
    fn link(&mut self, position: usize) -> Result<(), Stop> {
        let Some(built) = self.newly_loaded(position) else { return Ok(()) };
        let ours = built.namespace();
        for dependency in built.definition.dependencies() {
            let explain = |missing: Error| missing.during(format_args!("in the dependencies of dialect '{ours}'"));
            self.want(dependency.namespace(), format_args!("dialect '{ours}' depends on it"), explain)?;
        }
        for foreign in &built.foreign {
            let target = self.touch(namespace_of(&foreign.1));
            let target = &mut self.touched[target];
            let staged = Arc::new(Staged::owned(&built, &target.built, foreign)?);
            target.layers.push(Layer { staged, position: 0, nested: false });
        }
        Ok(())
    }

    /// Applies the extensions that a new dialect completes.
    fn extend(&mut self, position: usize) -> Result<(), Stop> {
        let Some(built) = self.newly_loaded(position) else { return Ok(()) };
        for extension in self.available.extensions.on(built.namespace()) {
            if extension.requires().len() == 1 {
                self.apply_to(extension, &[position], 0)?;
            } else if extension.requires().all(|namespace| self.has(namespace))
                && self.applied.insert(extension.clone())
            {
                self.apply(extension, 0)?;
            }
        }
        for extension in self.available.extensions.on_every_dialect() {
            self.apply_to(extension, &[position], 0)?;
        }
        Ok(())
    }

    fn appended_extensions(&self) -> impl Iterator<Item = &'a Extension> + use<'a> {
        self.available.extensions.since(&self.base.available.extensions)
    }

    /// Applies the extensions that the request brings to the dialects that were loaded already.
    fn apply_appended_extensions(&mut self) -> Result<(), Stop> {
        let base = self.base;
        for extension in self.appended_extensions() {
            if extension.requires().len() == 0 {
                for dialect in base.dialects.iter() {
                    let position = self.touch(dialect.built.namespace());
                    self.apply_to(extension, &[position], 0)?;
                }
            } else if base.awaited_by(extension).next().is_none() && !self.was_nested(extension) {
                self.apply(extension, 0)?;
            }
        }
        Ok(())
    }

    /// Whether an earlier commit applied `extension` because another extension added it.
    fn was_nested(&self, extension: &Extension) -> bool {
        let first = extension.requires().next().and_then(|namespace| self.base.dialect(namespace));
        first.is_some_and(|dialect| dialect.has_nested(extension))
    }

    fn apply(&mut self, extension: &Extension, depth: usize) -> Result<(), Stop> {
        let positions: SmallVec<[usize; 2]> = extension.requires().map(|namespace| self.touch(namespace)).collect();
        self.apply_to(extension, &positions, depth)
    }

    fn apply_to(&mut self, extension: &Extension, positions: &[usize], depth: usize) -> Result<(), Stop> {
        let key = extension.key();
        if depth > MAX_NESTING {
            let message = format_args!(
                "extension `{key}` is nested more than {MAX_NESTING} deep; give it a key, so that it is added once"
            );
            return Err(Error::with_kind(ErrorKind::InvalidDeclaration, message).into());
        }
        let staged = {
            let received: SmallVec<[&Built; 2]> =
                positions.iter().map(|position| &*self.touched[*position].built).collect();
            self.events.applied(extension, &received);
            self.source.extension(extension, &received)?
        };
        for namespace in &staged.loads {
            let explain = |missing: Error| missing.during(format_args!("while applying extension `{key}`"));
            self.want(namespace, format_args!("extension `{key}` asked for it"), explain)?;
        }
        for nested in &staged.extensions {
            // One that is also in the registry is applied on that account.
            if !self.available.extensions.contains(nested)
                && !self.was_nested(nested)
                && self.applied.insert(nested.clone())
            {
                self.apply(nested, depth + 1)?;
            }
        }
        for (position, touched) in (0..).zip(positions) {
            self.touched[*touched].layers.push(Layer { staged: Arc::clone(&staged), position, nested: depth > 0 });
        }
        Ok(())
    }

    fn find(&self, namespace: &str) -> Option<usize> {
        let same = |position: &usize| self.touched[*position].built.namespace() == namespace;
        self.index.find(hash_text(namespace), same).copied()
    }

    fn has(&self, namespace: &str) -> bool {
        self.find(namespace).is_some() || self.base.dialect(namespace).is_some()
    }

    /// The position in `touched` of a dialect that is loaded or planned.
    fn touch(&mut self, namespace: &str) -> usize {
        self.find(namespace).unwrap_or_else(|| {
            let loaded = self.base.dialect(namespace).expect("the caller checked that it is loaded or planned");
            self.add(Arc::clone(&loaded.built), Some(loaded))
        })
    }

    fn add(&mut self, built: Arc<Built>, previous: Option<&'a Loaded>) -> usize {
        let position = self.touched.len();
        let rehash = |other: &usize| hash_text(self.touched[*other].built.namespace());
        self.index.insert_unique(hash_text(built.namespace()), position, rehash);
        self.touched.push(Touched { built, previous, layers: Layers::new() });
        position
    }

    /// The dialects that get new layers, and those whose answers are no longer final now that the
    /// registry has what was `brought`.
    fn outdated(&self, brought: Option<&Available>) -> Namespaces {
        let extended = self.touched.iter().filter(|touched| touched.previous.is_some());
        let mut outdated: Namespaces = extended.map(|touched| hash_text(touched.built.namespace())).collect();
        let Some(brought) = brought else { return outdated };
        let mut joint: Vec<_> = self.appended_extensions().filter(|extension| extension.requires().len() > 1).collect();
        for namespace in brought.known().map(|dialect| dialect.namespace()) {
            if self.base.available.dialect(namespace).is_none() {
                outdated.push(hash_text(namespace));
                joint.extend(self.available.extensions.joint_on(namespace));
            }
        }
        outdated.extend(joint.into_iter().flat_map(Extension::requires).map(hash_text));
        outdated
    }

    fn merge(mut self, available: Arc<Available>, outdated: Namespaces) -> Result<Change> {
        self.touched.sort_unstable_by(|a, b| a.built.namespace().cmp(b.built.namespace()));
        let loaded = |Touched { built, previous, layers }| Loaded::new(built, previous, layers).map(Arc::new);
        let changes: SmallVec<[_; 4]> = self.touched.into_iter().map(loaded).collect::<Result<_>>()?;
        let snapshot = Arc::new(Snapshot { available, dialects: self.base.dialects.with(changes) });
        Ok(Change { snapshot, outdated, events: self.events })
    }
}
