//! Which names have cached answers, so that a commit finds those it outdates without a search.

use std::collections::HashMap;

use super::Context;
use crate::dialect::{Kind, namespace_of};
use crate::sync::{Prehashed, hash_text};

/// What the commit lock guards. It holds only hashes, since forgetting too much does no harm.
#[derive(Default)]
pub(super) struct Remembered {
    by_namespace: HashMap<u64, Vec<(Kind, u64)>, Prehashed>,
}

impl Remembered {
    /// `name` must be in the context's table of its kind.
    pub(super) fn note(&mut self, kind: Kind, name: &str) {
        self.by_namespace.entry(hash_text(namespace_of(name))).or_default().push((kind, hash_text(name)));
    }

    /// Forgets the answers about the namespace that has this hash, and about every name in it.
    pub(super) fn forget(&mut self, context: &Context, namespace: u64) {
        let Some(names) = self.by_namespace.get_mut(&namespace) else { return };
        let shared = context.shared();
        for (kind, hash) in names.drain(..) {
            match kind {
                Kind::Dialect => shared.dialects_by_name.for_each_with(hash, |entry| entry.answers.forget()),
                _ => shared.names[kind as usize].for_each_with(hash, |entry| entry.answers.forget()),
            }
        }
    }
}
