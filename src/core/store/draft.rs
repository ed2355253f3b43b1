//! One cell as a transaction sees it: the record that it read, and what it means to change.

use std::sync::Arc;

use super::instance::KnownDialect;
use super::layers::{AllLayers, Layer, Layers, Need};
use super::record::Status;
use super::{Cell, Record};
use crate::core::collections::{Indexed, Tiers};
use crate::core::dialect::Extension;
use crate::core::error::Result;
use crate::core::registry::Registered;

pub(super) struct Draft<'a> {
    pub(super) cell: &'a Cell,
    /// While this is held, a commit to the cell has to make a new record, so its address is a
    /// version.
    pub(super) before: Arc<Record>,
    pub(super) change: Change,
}

/// It holds only what is new, so that a small change to a large record is cheap.
#[derive(Default)]
pub(super) struct Change {
    pub(super) status: Status,
    pub(super) dialect: Option<Arc<KnownDialect>>,
    pub(super) waiting: Tiers<Indexed<Registered>>,
    /// Whether `waiting` replaces the record's list, or adds to it.
    pub(super) replaces_waiting: bool,
    pub(super) layers: Tiers<Layers>,
}

impl<'a> Draft<'a> {
    #[inline]
    pub(super) fn new(cell: &'a Cell) -> Self {
        let before = cell.record();
        Self { cell, change: Change { status: before.status, ..Change::default() }, before }
    }

    /// Makes the change. Gives the list of waiting extensions that it replaces, if any, for the
    /// caller to drop once no lock is held.
    #[inline]
    pub(super) fn write_to(self, record: &mut Arc<Record>) -> Option<Tiers<Indexed<Registered>>> {
        let Self { before, mut change, .. } = self;
        // With this hold gone, the record changes in place unless a snapshot or another plan has
        // it.
        drop(before);
        let record = Arc::make_mut(record);
        record.status = change.status;
        record.dialect = record.dialect.take().or(change.dialect);
        let replaced = change.replaces_waiting.then(|| std::mem::take(&mut record.waiting));
        record.waiting.append(&mut change.waiting);
        record.layers.append(&mut change.layers);
        record.debug_check();
        replaced
    }

    #[inline]
    pub(super) fn dialect(&self) -> Option<&Arc<KnownDialect>> {
        self.before.dialect.as_ref().or(self.change.dialect.as_ref())
    }

    #[inline]
    pub(super) fn layers(&self) -> AllLayers<impl Iterator<Item = &Layers> + Clone> {
        AllLayers(self.before.layers.iter().chain(self.change.layers.iter()))
    }

    /// Adds a layer to a dialect that is initialized, unless it conflicts.
    #[inline]
    pub(super) fn add_layer(&mut self, layer: Layer) -> Result<&Layer> {
        let known = self
            .before
            .dialect
            .as_ref()
            .or(self.change.dialect.as_ref())
            .expect("it is initialized");
        let (older, last) = self.change.layers.last_mut();
        last.add(known.initialized(), self.before.layers.iter().chain(older), layer)
    }

    /// Has these load whenever the dialect does.
    pub(super) fn add_needs(&mut self, needs: Vec<Need>) {
        if !needs.is_empty() {
            self.change.layers.last_mut().1.needs.extend(needs);
        }
    }

    #[inline]
    fn waiting_tiers(&self) -> impl Iterator<Item = &Indexed<Registered>> {
        self.before
            .waiting
            .iter()
            .filter(|_| !self.change.replaces_waiting)
            .chain(self.change.waiting.iter())
    }

    #[inline]
    pub(super) fn waiting(&self) -> impl Iterator<Item = &Registered> {
        self.waiting_tiers().flat_map(Indexed::iter)
    }

    /// The waiting extensions, to go through while the draft changes.
    #[inline]
    pub(super) fn shared_waiting(&self) -> Tiers<Indexed<Registered>> {
        let mut waiting = if self.change.replaces_waiting {
            Tiers::default()
        } else {
            self.before.waiting.clone()
        };
        waiting.share_all(&self.change.waiting);
        waiting
    }

    pub(super) fn find_waiting(&self, extension: &Extension) -> Option<&Registered> {
        self.waiting_tiers()
            .find_map(|tier| tier.find(extension.identity_hash(), |it| it.extension.is(extension)))
    }

    pub(super) fn wait(&mut self, extension: Registered) {
        self.change.waiting.last_mut().1.push(extension.extension.identity_hash(), extension);
    }

    /// Makes these the waiting extensions.
    pub(super) fn replace_waiting(&mut self, extensions: impl IntoIterator<Item = Registered>) {
        (self.change.waiting, self.change.replaces_waiting) = (Tiers::default(), true);
        extensions.into_iter().for_each(|extension| self.wait(extension));
    }

    #[inline]
    pub(super) fn is_changed(&self) -> bool {
        let Change { status, replaces_waiting, layers, .. } = &self.change;
        // Whatever brings a dialect or a waiting extension also counts as an append in the status.
        *status != self.before.status || *replaces_waiting || !layers.is_empty()
    }
}
