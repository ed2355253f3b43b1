//! The map in a symbol table, from names to operations.
//!
//! A general hash map reads a control byte and then the entry, which in a large table is two cache
//! misses. Here a search starts at the entry that the name's address picks. Names are mostly used in
//! the order that they were interned, which is that of their addresses, so that entry is often
//! cached already. After a collision the search jumps by a hash, so that runs do not pile up.

use crate::ir::{OpId, StringAttr};

const FIRST_LENGTH: usize = 64;

/// A name that was removed keeps its entry until the next rebuild, so that searches go on past it.
type Entry<'c> = Option<(StringAttr<'c>, Option<OpId>)>;

#[derive(Clone, Debug, Default)]
pub(crate) struct NameIndex<'c> {
    /// None, or a power of two of them, of which at most seven eighths are taken.
    entries: Vec<Entry<'c>>,
    taken: usize,
}

impl<'c> NameIndex<'c> {
    #[inline]
    pub(crate) fn get(&self, name: StringAttr<'c>) -> Option<OpId> {
        self.entries.get(self.search(name))?.as_ref()?.1
    }

    /// The operation that has `name`, which is `op` unless another had it first.
    #[inline]
    pub(crate) fn get_or_insert(&mut self, name: StringAttr<'c>, op: OpId) -> OpId {
        if 8 * self.taken >= 7 * self.entries.len() {
            self.rebuild();
        }
        let index = self.search(name);
        let entry = &mut self.entries[index];
        self.taken += usize::from(entry.is_none());
        *entry.get_or_insert((name, None)).1.get_or_insert(op)
    }

    /// Frees `name` if `op` has it.
    #[inline]
    pub(crate) fn remove(&mut self, name: StringAttr<'c>, op: OpId) {
        let index = self.search(name);
        if let Some(Some((_, holder))) = self.entries.get_mut(index) {
            holder.take_if(|holder| *holder == op);
        }
    }

    /// The index of the entry of `name`, or else of an empty one, if there are any entries.
    #[inline]
    fn search(&self, name: StringAttr<'c>) -> usize {
        let mask = self.entries.len().wrapping_sub(1);
        let mut index = (name.address() / 64) & mask;
        while let Some(Some((other, _))) = self.entries.get(index)
            && *other != name
        {
            // An odd step reaches every entry.
            let step = (name.address() as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32 | 1;
            index = index.wrapping_add(step as usize) & mask;
        }
        index
    }

    /// Drops the names that were removed, and leaves at least half of the entries empty.
    #[cold]
    fn rebuild(&mut self) {
        let old = std::mem::take(&mut self.entries);
        let held = old.iter().flatten().filter(|(_, op)| op.is_some());
        self.taken = held.clone().count();
        self.entries = vec![None; (2 * self.taken).next_power_of_two().max(FIRST_LENGTH)];
        for &(name, op) in held {
            let index = self.search(name);
            self.entries[index] = Some((name, op));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::{Context, Module};

    #[test]
    fn it_answers_as_a_hash_map_does_and_removed_names_take_no_room() {
        let context = Context::new();
        let ops = [(); 2].map(|()| Module::new(&context).unwrap().root().id());
        let (mut index, mut model) = (NameIndex::default(), HashMap::new());
        let mut random = fastrand::Rng::with_seed(1);
        for step in 0..20_000 {
            let name = StringAttr::new(&context, format!("f{}", step / 4 + random.usize(..100)));
            let op = ops[random.usize(..2)];
            assert_eq!(index.get(name), model.get(&name).copied());
            assert_eq!(index.get_or_insert(name, op), *model.entry(name).or_insert(op));

            let old = StringAttr::new(&context, format!("f{}", step / 4));
            let op = ops[step % 2];
            index.remove(old, op);
            model.retain(|&name, &mut holder| (name, holder) != (old, op));
        }
        assert!(index.entries.len() <= 2048, "{} entries", index.entries.len());
    }
}
