//! The top level of an LLVM module, or of the part of it that one thread writes.
//!
//! Parts are written without knowing of each other. So what they may share, a string or a long
//! structure, is named after its contents, and clashes of names are found when they are joined.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::writer::located;
use crate::ir::{Diagnostic, Op};
use crate::{Error, Result};

/// A longer structure gets a name, since its type is repeated for each of its fields.
const LONGEST_UNNAMED_STRUCTURE: usize = 16;

#[derive(Default)]
pub(super) struct Output<'a, 'c> {
    /// Finished globals, functions and declarations.
    pub(super) items: Vec<String>,
    symbols: HashMap<String, Symbol<'a, 'c>>,
    /// The lines that define strings and long structures, which come first.
    pub(super) shared: BTreeSet<String>,
}

/// What a global name stands for.
pub(super) struct Symbol<'a, 'c> {
    /// The line that declares it. All who use the name must agree on that.
    pub(super) declaration: String,
    /// Whether it is among the items. If not, the declaration goes at the end of the module.
    pub(super) is_written: bool,
    /// The first operation that needed it.
    pub(super) origin: Op<'a, 'c>,
}

impl<'a, 'c> Output<'a, 'c> {
    pub(super) fn add_symbol(&mut self, name: String, symbol: Symbol<'a, 'c>) -> Result<()> {
        let mut entry = match self.symbols.entry(name) {
            Entry::Vacant(entry) => {
                entry.insert(symbol);
                return Ok(());
            }
            Entry::Occupied(entry) => entry,
        };
        let (name, earlier) = (entry.key(), entry.get());
        if earlier.is_written && symbol.is_written {
            return Err(Error::new(format_args!(
                "{name} would be in the module twice; rename one of the symbols"
            )));
        }
        if earlier.declaration != symbol.declaration {
            return Err(Error::new(format_args!(
                "{name} would have two signatures, '{}' and '{}'; make them agree, or rename the \
                 symbol",
                earlier.declaration.trim_end(),
                symbol.declaration.trim_end()
            )));
        }
        entry.get_mut().is_written |= symbol.is_written;
        Ok(())
    }

    /// What a function with results of these types returns: nothing, the one, or a structure.
    pub(super) fn return_type(&mut self, results: &[String]) -> String {
        let structure = match results {
            [] => return "void".to_owned(),
            [only] => return only.clone(),
            _ => format!("{{ {} }}", results.join(", ")),
        };
        if results.len() <= LONGEST_UNNAMED_STRUCTURE {
            return structure;
        }
        let name = format!("%results.{}", fingerprint(structure.as_bytes()));
        self.shared.insert(format!("{name} = type {structure}\n"));
        name
    }

    /// Adds the part that follows this one.
    pub(super) fn append(&mut self, part: Self) -> Result<(), Diagnostic> {
        for (name, symbol) in sorted_by_name(part.symbols) {
            let origin = symbol.origin;
            self.add_symbol(name, symbol).map_err(|error| located(error.into(), origin))?;
        }
        self.items.extend(part.items);
        self.shared.extend(part.shared);
        Ok(())
    }

    pub(super) fn finish(self) -> String {
        let missing = self.symbols.into_iter().filter(|(_, symbol)| !symbol.is_written);
        let missing = sorted_by_name(missing).into_iter().map(|(_, symbol)| symbol.declaration);
        self.shared.into_iter().chain(self.items).chain(missing).collect::<Vec<_>>().join("\n")
    }
}

/// The order of a hash table differs from run to run.
fn sorted_by_name<T>(entries: impl IntoIterator<Item = (String, T)>) -> Vec<(String, T)> {
    let mut entries = Vec::from_iter(entries);
    entries.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
    entries
}

/// The 128-bit FNV-1a hash in hexadecimal, which is the same in every build.
pub(super) fn fingerprint(bytes: &[u8]) -> String {
    const BASIS: u128 = 0x6c62272e07bb014262b821756295c58d;
    const PRIME: u128 = (1 << 88) + 0x13b;
    let hash =
        bytes.iter().fold(BASIS, |hash, &byte| (hash ^ u128::from(byte)).wrapping_mul(PRIME));
    format!("{hash:032x}")
}
