//! What is numbered in the order it is printed, and the `{-# … #-}` that ends a file.

use std::sync::PoisonError;

use foldhash::{HashMap, HashSet};

use super::Printer;
use crate::ir::{Blob, Resource};

/// Entries of a file's metadata that no attribute refers to, kept so that they can be printed
/// again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResourceGroup {
    /// Whether the group is under `external_resources`, and not `dialect_resources`.
    pub external: bool,
    /// The dialect or tool that the entries are for.
    pub name: String,
    /// Keys and values, in order.
    pub entries: Vec<(Vec<u8>, ResourceValue)>,
}

/// The value of an entry in a [`ResourceGroup`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ResourceValue {
    /// `true` or `false`.
    Bool(bool),
    /// `"text"`.
    String(Vec<u8>),
    /// `"0x…"`.
    Blob(Blob),
}

/// An entry of a [`ResourceGroup`], under the key that it is to be printed with.
pub(in crate::ir) struct KeptResource<'a> {
    pub(in crate::ir) group: &'a ResourceGroup,
    pub(in crate::ir) key: Vec<u8>,
    pub(in crate::ir) value: &'a ResourceValue,
}

/// Distinct attributes and resources, in the order that they were first printed.
#[derive(Default)]
pub(super) struct Numbering<'c> {
    distinct: HashMap<u64, usize>,
    resources: Vec<Resource<'c>>,
    names: HashMap<Resource<'c>, Vec<u8>>,
    taken: HashSet<Vec<u8>>,
    suffixes: HashMap<&'c [u8], usize>,
}

impl<'c> Numbering<'c> {
    /// A resource's own name, or `name_N` if another has that.
    fn name(&mut self, resource: Resource<'c>) -> &[u8] {
        self.names.entry(resource).or_insert_with(|| {
            self.resources.push(resource);
            let mut name = resource.name().to_vec();
            while !self.taken.insert(name.clone()) {
                let suffix = self.suffixes.entry(resource.name()).or_default();
                *suffix += 1;
                name = [resource.name(), format!("_{suffix}").as_bytes()].concat();
            }
            name
        })
    }
}

/// A [`ResourceValue`], or the contents of a [`Resource`].
#[derive(Clone, Copy)]
enum Value<'a> {
    Kept(&'a ResourceValue),
    Blob(&'a Blob),
}

impl Value<'_> {
    /// How many characters it prints as.
    fn length(self) -> u64 {
        match self {
            // The quotes and `0x`, then two digits for each byte of the alignment and the data.
            Value::Kept(ResourceValue::Blob(blob)) | Value::Blob(blob) => {
                4 + 2 * (4 + blob.bytes.len() as u64)
            }
            Value::Kept(_) => {
                let mut printer = Printer::default();
                printer.metadata_value(self);
                printer.out.len() as u64
            }
        }
    }
}

type Group<'a> = (&'a str, Vec<(Vec<u8>, Value<'a>)>);

impl<'c> Printer<'_, 'c> {
    fn numbered<R>(&mut self, read: impl FnOnce(&mut Numbering<'c>) -> R) -> R {
        match self.aliases {
            Some(aliases) => {
                read(&mut aliases.numbering.lock().unwrap_or_else(PoisonError::into_inner))
            }
            None => read(self.numbering.get_or_insert_default()),
        }
    }

    pub(super) fn distinct_number(&mut self, id: u64) {
        let number = self.numbered(|numbering| {
            let next = numbering.distinct.len();
            *numbering.distinct.entry(id).or_insert(next)
        });
        self.integer(number);
    }

    pub(super) fn resource_name(&mut self, resource: Resource<'c>) {
        let name = self.numbered(|numbering| numbering.name(resource).to_vec());
        self.keyword_or_string(name);
    }

    /// The `{-# … #-}` at the end of a file, with the contents of every resource printed so far and
    /// those in `kept`, but none over `longest`. If that leaves none, nothing.
    pub(in crate::ir) fn file_metadata(&mut self, kept: &[KeptResource<'_>], longest: Option<u64>) {
        let used = self.numbered(|numbering| {
            let entry = |resource: &Resource<'c>| {
                Some((numbering.names[resource].clone(), Value::Blob(resource.blob()?)))
            };
            numbering.resources.iter().filter_map(entry).collect()
        });
        let mut sections =
            [("dialect_resources", vec![("builtin", used)]), ("external_resources", vec![])];
        let mut places = HashMap::default();
        for KeptResource { group, key, value } in kept {
            let groups = &mut sections[usize::from(group.external)].1;
            let place = *places.entry((group.external, &group.name)).or_insert_with(|| {
                groups.push((group.name.as_str(), Vec::new()));
                groups.len() - 1
            });
            groups[place].1.push((key.clone(), Value::Kept(value)));
        }
        for (_, groups) in &mut sections {
            groups.retain_mut(|(_, entries): &mut Group<'_>| {
                entries.retain(|(_, value)| longest.is_none_or(|most| value.length() <= most));
                !entries.is_empty()
            });
        }
        let sections: Vec<_> =
            sections.into_iter().filter(|(_, groups)| !groups.is_empty()).collect();
        if sections.is_empty() {
            return;
        }
        self.text("\n{-#");
        self.metadata_entries(1, sections, |printer, groups| {
            printer.metadata_dictionary(2, groups, |printer, entries| {
                printer.metadata_dictionary(3, entries, Self::metadata_value)
            });
        });
        self.text("\n#-}\n");
    }

    fn metadata_dictionary<T>(
        &mut self,
        level: usize,
        entries: Vec<(impl AsRef<[u8]>, T)>,
        value: impl FnMut(&mut Self, T),
    ) {
        self.out.push(b'{');
        self.metadata_entries(level, entries, value);
        self.metadata_line(level - 1);
        self.out.push(b'}');
    }

    fn metadata_entries<T>(
        &mut self,
        level: usize,
        entries: Vec<(impl AsRef<[u8]>, T)>,
        mut value: impl FnMut(&mut Self, T),
    ) {
        for (index, (key, entry)) in entries.into_iter().enumerate() {
            self.out.extend((index > 0).then_some(b','));
            self.metadata_line(level);
            self.keyword_or_string(key);
            self.text(": ");
            value(self, entry);
        }
    }

    fn metadata_line(&mut self, level: usize) {
        self.out.push(b'\n');
        self.out.extend(std::iter::repeat_n(b' ', 2 * level));
    }

    fn metadata_value(&mut self, value: Value<'_>) {
        match value {
            Value::Kept(ResourceValue::Bool(value)) => self.boolean(*value),
            Value::Kept(ResourceValue::String(text)) => self.string(text),
            Value::Kept(ResourceValue::Blob(blob)) | Value::Blob(blob) => {
                self.hex_string(&[&blob.alignment.to_le_bytes(), &blob.bytes])
            }
        }
    }
}
