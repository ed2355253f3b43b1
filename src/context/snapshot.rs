//! Everything that a context has published, at one moment.

use std::sync::Arc;

use super::loaded::Loaded;
use super::plan::{Change, Load, Request};
use super::slots::{Source, Stop};
use crate::dialect::{Built, Extension};
use crate::error::Result;
use crate::registry::{Available, Sorted};

pub(crate) struct Snapshot {
    pub(super) available: Arc<Available>,
    /// Each comes with its dependencies, and every extension whose required
    /// dialects are all here has been applied.
    pub(super) dialects: Sorted<Arc<Loaded>>,
}

impl Snapshot {
    /// The snapshot that a context starts from: `builtin` and whatever its extensions load.
    pub(crate) fn first(available: Arc<Available>, builtin: &Arc<Built>) -> Result<Arc<Self>> {
        available.check_hooks(available.extensions.iter())?;
        let empty = Self { available, dialects: Sorted::default() };
        let request = Request {
            bring: None,
            load: Load::Names(&[builtin.namespace()]),
            why: format_args!("every context has it"),
        };
        match Change::plan(&empty, &request, Source::Unshared { builtin }) {
            Ok(Some(Change { snapshot, events, .. })) => {
                events.announce(None);
                Ok(snapshot)
            }
            Err(Stop::Failed(error)) => Err(error),
            Ok(None) | Err(Stop::NotRun) => {
                unreachable!("loading into an empty snapshot runs callbacks and changes it")
            }
        }
    }

    pub(super) fn dialect(&self, namespace: &str) -> Option<&Arc<Loaded>> {
        self.dialects.get(namespace)
    }

    /// The dialects that `extension` is waiting for.
    pub(super) fn awaited_by<'a>(&self, extension: &'a Extension) -> impl Iterator<Item = &'a str> {
        extension.requires().filter(|namespace| self.dialect(namespace).is_none())
    }

    /// What must load before the answers about `namespace` are final: the dialect itself, or else
    /// the others that extensions on it are waiting for.
    pub(super) fn needed_to_settle<'a>(&'a self, namespace: &'a str) -> Vec<&'a str> {
        if self.dialect(namespace).is_none() {
            return self.available.dialect(namespace).map(|_| namespace).into_iter().collect();
        }
        let possible =
            self.available.extensions.joint_on(namespace).filter(|extension| self.available.can_apply(extension));
        possible.flat_map(|extension| self.awaited_by(extension)).collect()
    }
}
