//! All that a context knows about one namespace, as a value.

use std::sync::Arc;

use super::instance::KnownDialect;
use super::layers::{AllLayers, Layers};
use crate::core::collections::{Indexed, Tiers};
use crate::core::dialect::{DialectDefinition, Extension, Kind};
use crate::core::error::Result;
use crate::core::registry::Registered;

/// A cell's record only gains and keeps its dialect, so what that lends stays valid as long as the
/// cell.
#[derive(Clone, Default)]
pub(crate) struct Record {
    /// `None` while no dialect has the namespace.
    pub(super) dialect: Option<Arc<KnownDialect>>,
    pub(super) status: Status,
    /// The registered extensions on this namespace that are not finished with. An extension on this
    /// dialect alone leaves when it is applied; a joint one, when the dialect is settled.
    pub(super) waiting: Tiers<Indexed<Registered>>,
    /// The extensions that are applied. This may run ahead of what is loaded, because it is shown
    /// only once the dialect is settled.
    pub(super) layers: Tiers<Layers>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Status {
    pub(super) progress: Progress,
    /// False for a dialect that is known only because its type was loaded or depended on.
    pub(super) is_registered: bool,
    /// It is initialized, and every extension on it alone is applied.
    pub(super) is_prepared: bool,
    /// Every joint extension on it that can be applied, is. An append needs that to find conflicts.
    pub(super) is_examined: bool,
    /// How many times an append has changed the record.
    pub(super) appends: u32,
}

/// How far a dialect has come. Only an append sets it back, and only from `Settled` to `Loaded`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Progress {
    #[default]
    Unloaded,
    /// Not loaded, but an append has made sure that it and all it needs would load.
    Loadable,
    Loaded,
    /// Loaded with the other dialects of its joint extensions, so that no load can change an
    /// answer.
    Settled,
}

impl Record {
    pub(crate) fn progress(&self) -> Progress {
        self.status.progress
    }

    pub(crate) fn has_dialect(&self) -> bool {
        self.dialect.is_some()
    }

    pub(crate) fn definition(&self) -> Option<&DialectDefinition> {
        self.dialect.as_ref().map(|known| &known.definition)
    }

    /// Runs the dialect's initializer for the context with this id, unless it has succeeded.
    pub(crate) fn initialize(&self, context: u64) -> Result<()> {
        self.dialect.iter().try_for_each(|known| known.initialize(context))
    }

    #[inline]
    pub(crate) fn waiting(&self) -> impl Iterator<Item = &Registered> {
        self.waiting.iter().flat_map(Indexed::iter)
    }

    /// Whether the extension is waiting or applied.
    #[inline]
    pub(crate) fn has_extension(&self, extension: &Extension) -> bool {
        let hash = extension.identity_hash();
        self.waiting
            .iter()
            .any(|tier| tier.find(hash, |other| other.extension.is(extension)).is_some())
            || AllLayers(self.layers.iter()).layer_of(extension).is_some()
    }

    /// The extensions here that may require a dialect that is not loaded. Some may repeat.
    pub(crate) fn unfinished(&self) -> impl Iterator<Item = &Registered> {
        let layers = self
            .layers
            .iter()
            .filter(|_| self.progress() < Progress::Loaded)
            .flat_map(Layers::iter);
        self.waiting().chain(layers.filter(|layer| !layer.is_nested).map(|layer| &layer.source))
    }

    /// The names of one kind of member, in ascending order. The dialect has been settled.
    pub(crate) fn names(&self, kind: Kind) -> Vec<&str> {
        debug_assert!(self.progress() >= Progress::Loaded);
        let declared =
            self.dialect.iter().flat_map(|dialect| dialect.initialized().built.members());
        let members = declared.chain(self.layers.iter().flat_map(Layers::added_members));
        let mut names: Vec<_> =
            members.filter(|member| member.kind == kind).map(|member| &*member.name).collect();
        names.sort_unstable();
        names
    }

    pub(super) fn debug_check(&self) {
        let Status { progress, is_registered, is_prepared, is_examined, .. } = self.status;
        debug_assert!(
            self.has_dialect() || !(is_registered || is_prepared),
            "a status without a dialect"
        );
        debug_assert!(
            is_prepared || (progress == Progress::Unloaded && !is_examined),
            "it is ahead of its extensions"
        );
        debug_assert!(
            is_prepared || self.layers.is_empty(),
            "a joint extension came before the dialect's own"
        );
        let is_joint = |waiting: &Registered| waiting.extension.is_joint();
        debug_assert!(
            !is_prepared || self.waiting().take(64).all(is_joint),
            "an extension was left behind"
        );
    }
}
