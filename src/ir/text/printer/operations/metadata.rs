//! One list of resources for a file whose operations come from several.
//!
//! A dialect's text names its resources in ways of its own, so it cannot be made to follow one that
//! is renamed. Where files give one key different values, only those that no text names can yield.

use std::collections::hash_map::Entry;
use std::io;

use foldhash::{HashMap, HashSet};

use crate::ir::text::printer::KeptResource;
use crate::ir::{Op, Printer, ResourceGroup};

/// The [metadata](Op::metadata) of all operations in `root`, with equal entries once.
pub(super) fn gather<'a>(root: Op<'a, '_>) -> io::Result<Vec<KeptResource<'a>>> {
    // An operation that is lent to a pass is still a part of its file.
    let files = if root.parent_name().is_none() { root.metadata_by_file() } else { Vec::new() };
    let mut all: Vec<KeptResource> = Vec::new();
    // For each key, the file that has it and the index in `all`.
    let mut owners = HashMap::default();
    let (mut words, mut losers) = (None, Vec::new());
    for (file, groups) in files.iter().enumerate() {
        let entries =
            groups.iter().flat_map(|group| group.entries.iter().map(move |entry| (group, entry)));
        for (group, (key, value)) in entries {
            let new = (file, all.len());
            match owners.entry((group.external, &group.name, key.clone())) {
                Entry::Vacant(place) => _ = place.insert(new),
                Entry::Occupied(owner) if owner.get().0 == file => {}
                Entry::Occupied(owner) if all[owner.get().1].value == value => continue,
                Entry::Occupied(mut owner) => {
                    let words = words.get_or_insert_with(|| words_by_file(root, &files));
                    let is_named =
                        |file: usize| words_of(key).all(|word| words[file].contains(word));
                    if group.external || !is_named(file) {
                        losers.push(new.1);
                    } else if (0..file)
                        .any(|other| is_named(other) && differs(files[other], group, key, value))
                    {
                        return Err(clash(group, key));
                    } else {
                        losers.push(owner.insert(new).1);
                    }
                }
            }
            all.push(KeptResource { group, key: key.clone(), value });
        }
    }
    for index in losers {
        let KeptResource { group, key, .. } = &mut all[index];
        let candidates = (1..).map(|suffix| [key, format!("_{suffix}").as_bytes()].concat());
        let mut free = candidates
            .filter(|key| !owners.contains_key(&(group.external, &group.name, key.clone())));
        *key = free.next().expect("the candidates never end");
        owners.insert((group.external, &group.name, key.clone()), (0, index));
    }
    Ok(all)
}

/// Whether `file` has another value than `value` under `key` in its part of `group`.
fn differs(
    file: &[ResourceGroup],
    group: &ResourceGroup,
    key: &[u8],
    value: &crate::ResourceValue,
) -> bool {
    let parts =
        file.iter().filter(|other| (other.external, &other.name) == (group.external, &group.name));
    parts.flat_map(|part| &part.entries).any(|entry| entry.0 == key && entry.1 != *value)
}

fn words_of(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !byte.is_ascii_alphanumeric() && !b"_$.".contains(byte))
        .filter(|word| !word.is_empty())
}

/// The words in the attributes and types of the operations of each file. Those that were built
/// after parsing count as of the first.
fn words_by_file(root: Op<'_, '_>, files: &[&[ResourceGroup]]) -> Vec<HashSet<Vec<u8>>> {
    let numbers: HashMap<_, _> = files.iter().map(|groups| groups.as_ptr()).zip(0..).collect();
    let mut words = vec![HashSet::default(); files.len()];
    for op in root.walk() {
        let mut printer = Printer::default();
        let properties = op.properties().filter(|properties| properties.as_dictionary().is_none());
        printer
            .list(op.attributes().map(|entry| entry.value).chain(properties), Printer::attribute);
        printer.text(" ");
        let arguments = op
            .regions()
            .flat_map(|region| region.blocks())
            .flat_map(|block| block.argument_types());
        printer.list(op.result_types().chain(arguments), Printer::ty);
        let file = numbers.get(&op.metadata().as_ptr()).copied().unwrap_or(0);
        words[file].extend(words_of(&printer.into_bytes()).map(<[u8]>::to_vec));
    }
    words
}

fn clash(group: &ResourceGroup, key: &[u8]) -> io::Error {
    io::Error::other(format!(
        "cannot print operations from two files that mean different data by the resource '{}' of \
         dialect '{}'; rename it in one of them",
        key.escape_ascii(),
        group.name
    ))
}
