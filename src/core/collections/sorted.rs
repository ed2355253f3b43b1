//! An immutable vector of dialects, sorted by namespace.
//!
//! A listing or a fork that follows a change makes a new one. So that it does not copy thousands of
//! entries, the vector is cut into chunks, and the new one shares all that did not change.

use std::sync::Arc;

const LONGEST_CHUNK: usize = 64;

/// What a [`Sorted`] can hold.
pub(crate) trait HasNamespace: Clone {
    fn namespace(&self) -> &str;
}

pub(crate) struct Sorted<T> {
    /// None is empty.
    chunks: Vec<Arc<[T]>>,
}

impl<T> Default for Sorted<T> {
    fn default() -> Self {
        Self { chunks: Vec::new() }
    }
}

impl<T: HasNamespace> Sorted<T> {
    pub(crate) fn get(&self, namespace: &str) -> Option<&T> {
        let chunk = self.chunks.get(self.chunk_for(namespace))?;
        chunk
            .binary_search_by(|entry| entry.namespace().cmp(namespace))
            .ok()
            .map(|position| &chunk[position])
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        self.chunks.iter().flat_map(|chunk| chunk.iter())
    }

    /// This with `changes`, which are sorted too, each in place of any namesake.
    pub(crate) fn with(&self, changes: impl IntoIterator<Item = T>) -> Self {
        let (mut chunks, mut shared) = (Vec::with_capacity(self.chunks.len() + 1), 0);
        let mut changes = changes.into_iter().peekable();
        while let Some(change) = changes.peek() {
            let number = self.chunk_for(change.namespace());
            chunks.extend_from_slice(&self.chunks[shared..number]);
            shared = self.chunks.len().min(number + 1);

            let mut old: &[T] = self.chunks.get(number).map_or(&[], |chunk| chunk);
            let end = self.chunks.get(number + 1).map(|next| next[0].namespace());
            let mut merged = Vec::with_capacity(old.len() + 1);
            while let Some(change) =
                changes.next_if(|change| end.is_none_or(|end| change.namespace() < end))
            {
                let position =
                    old.binary_search_by(|entry| entry.namespace().cmp(change.namespace()));
                let (Ok(before) | Err(before)) = position;
                merged.extend_from_slice(&old[..before]);
                merged.push(change);
                old = &old[before + usize::from(position.is_ok())..];
            }
            merged.extend_from_slice(old);

            let (count, mut merged) = (merged.len().div_ceil(LONGEST_CHUNK), merged.into_iter());
            for left in (1..=count).rev() {
                let length = merged.len() / left;
                chunks
                    .push((0..length).map(|_| merged.next().expect("within its length")).collect());
            }
        }
        chunks.extend_from_slice(&self.chunks[shared..]);
        Self { chunks }
    }

    /// The chunk that has `namespace`, or that it would go into.
    fn chunk_for(&self, namespace: &str) -> usize {
        self.chunks
            .get(1..)
            .map_or(0, |later| later.partition_point(|chunk| chunk[0].namespace() <= namespace))
    }
}

#[cfg(all(test, not(model_checking)))]
mod tests {
    use std::collections::BTreeMap;

    use super::{HasNamespace, Sorted};

    impl HasNamespace for (String, usize) {
        fn namespace(&self) -> &str {
            &self.0
        }
    }

    #[test]
    fn it_agrees_with_a_map_after_any_changes() {
        let mut rng = fastrand::Rng::with_seed(0);
        let (mut sorted, mut model) = (Sorted::default(), BTreeMap::new());
        for round in 0..200 {
            let count = [0, 1, 1, 5, 150][rng.usize(..5)];
            let changes: BTreeMap<_, _> =
                (0..count).map(|_| (rng.u32(..2000).to_string(), round)).collect();
            sorted = sorted.with(changes.clone());
            model.extend(changes);
            assert!(sorted.iter().cloned().eq(model.clone()));
            for name in (0..20).map(|_| rng.u32(..2000).to_string()) {
                assert_eq!(sorted.get(&name).map(|entry| &entry.1), model.get(&name));
            }
        }
    }
}
