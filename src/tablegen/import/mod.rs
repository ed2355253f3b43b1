//! Turning TableGen files into the files of a folder of dialects.
//!
//! Each file is read alone, into a [`Batch`]. Batches are then joined, since several files can add
//! to one dialect and an operation can name one from another file.

mod constraints;
mod cpp;
mod members;
mod operations;
mod predicates;
mod records;
mod sources;
mod traits;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
pub(crate) use sources::{find_roots, find_tblgen};

use self::constraints::Importer;
use self::operations::Found;
use super::file::EXTENSION;
use super::folder::is_namespace;
use super::schema::{Constraint, DialectFile, Parametric, Role};
use crate::define::OpDefinition;
use crate::{Context, Result};

/// Definitions, by the name of their dialect.
#[derive(Default)]
pub(crate) struct Batch(BTreeMap<String, Members>);

/// Each by its name, or else a few words on why it stays opaque.
#[derive(Default)]
struct Members {
    operations: BTreeMap<String, Result<Found, String>>,
    types: BTreeMap<String, Result<Parametric, String>>,
    attributes: BTreeMap<String, Result<Parametric, String>>,
}

/// A dialect that is ready to be written.
pub(crate) struct Output {
    pub(crate) namespace: String,
    pub(crate) path: PathBuf,
    pub(crate) text: String,
    /// How many operations, types and attributes it has.
    pub(crate) counts: [usize; 3],
    /// What stays opaque, and why.
    pub(crate) opaque: Vec<(String, String)>,
}

impl Batch {
    /// All that `file` defines, itself or through those that it includes.
    pub(crate) fn read(tblgen: &Path, folders: &[PathBuf], file: &Path) -> Result<Self> {
        let records = sources::run(tblgen, folders, file)?;
        let (importer, mut batch) = (Importer::new(&records), Batch::default());
        for record in records.of("Op").chain(records.of("AttrOrTypeDef")) {
            let is_operation = record.is_a("Op");
            let (dialect, mnemonic) =
                if is_operation { ("opDialect", "opName") } else { ("dialect", "mnemonic") };
            let (namespace, mnemonic) = (record.namespace(dialect), record.text(mnemonic));
            if !is_namespace(namespace) || mnemonic.is_empty() {
                continue;
            }
            let (name, members) = (
                format!("{namespace}.{mnemonic}"),
                batch.0.entry(namespace.to_owned()).or_default(),
            );
            if is_operation {
                members.operations.insert(name.clone(), importer.operation(record, name));
            } else {
                let list = if record.is_a("TypeDef") {
                    &mut members.types
                } else {
                    &mut members.attributes
                };
                list.insert(name.clone(), importer.member(record, name));
            }
        }
        Ok(batch)
    }

    /// Takes over the definitions of `later`, which win over namesakes.
    pub(crate) fn join(&mut self, later: Batch) {
        for (namespace, mut theirs) in later.0 {
            let ours = self.0.entry(namespace).or_default();
            ours.operations.append(&mut theirs.operations);
            ours.types.append(&mut theirs.types);
            ours.attributes.append(&mut theirs.attributes);
        }
    }

    /// The new contents of the files in `folder`. They keep the members that this lacks.
    pub(crate) fn finish(mut self, folder: &Path) -> Result<Vec<Output>> {
        self.resolve_classes();
        self.0
            .into_iter()
            .map(|(namespace, members)| members.merge_into(folder, namespace))
            .collect()
    }

    /// Replaces classes with the names of their operations, in parents, terminators and defaults.
    /// Those that no file defines are left out.
    fn resolve_classes(&mut self) {
        let mut names = HashMap::from_iter([("ModuleOp".to_owned(), "builtin.module".to_owned())]);
        for found in self.0.values().flat_map(|it| it.operations.values().flatten()) {
            let class = format!("{}::{}", found.cpp_namespace, found.operation.class);
            names.insert(class, found.operation.name.clone());
        }
        for found in self.0.values_mut().flat_map(|it| it.operations.values_mut().flatten()) {
            let resolve = |class: &String| {
                let own = format!("{}::{class}", found.cpp_namespace);
                names.get(&own).or_else(|| names.get(class)).cloned()
            };
            let operation = &mut found.operation;
            operation.terminator = operation.terminator.as_ref().and_then(resolve);
            operation.parents =
                operation.parents.iter().map(resolve).collect::<Option<_>>().unwrap_or_default();
            for part in &mut operation.parts {
                part.default = part.default.take().and_then(|mut default| {
                    if let Some(class) = default.text.strip_suffix(cpp::NAME_OF_CLASS) {
                        default.text = format!("\"{}\"", resolve(&class.to_owned())?);
                    }
                    Some(default)
                });
            }
        }
    }
}

impl Members {
    fn merge_into(self, folder: &Path, namespace: String) -> Result<Output> {
        let path = folder.join(format!("{namespace}.{EXTENSION}"));
        let mut file = match path.exists() {
            true => DialectFile::read(&path, &namespace)?,
            false => DialectFile::default(),
        };
        file.members.namespace.clone_from(&namespace);
        let mut opaque = Vec::new();
        for (sigil, old, new) in [
            ("!", &mut file.members.types, self.types),
            ("#", &mut file.members.attributes, self.attributes),
        ] {
            old.retain(|member| !new.contains_key(&member.name));
            for (name, member) in new {
                member.map_or_else(
                    |why| opaque.push((format!("{sigil}{name}"), why)),
                    |it| old.push(it),
                );
            }
            old.sort_by(|a, b| a.name.cmp(&b.name));
        }

        let old = std::mem::take(&mut file.constraints);
        file.operations.retain(|operation| !self.operations.contains_key(&operation.name));
        let mut operations: Vec<_> = file.operations.drain(..).map(|it| (it, None)).collect();
        for (name, found) in self.operations {
            found.map_or_else(
                |why| opaque.push((name, why)),
                |it| operations.push((it.operation, Some(it.constraints))),
            );
        }
        operations.sort_by(|a, b| a.0.name.cmp(&b.0.name));
        let mut positions = HashMap::<Constraint, usize>::default();
        for (mut operation, own) in operations {
            for part in &mut operation.parts {
                if let Role::Operand(index) | Role::Result(index) | Role::Attribute(index) =
                    &mut part.role
                {
                    let constraint = &own.as_ref().unwrap_or(&old)[*index];
                    *index = *positions.entry(constraint.clone()).or_insert_with(|| {
                        file.constraints.push(constraint.clone());
                        file.constraints.len() - 1
                    });
                }
            }
            file.operations.push(operation);
        }
        let counts =
            [file.operations.len(), file.members.types.len(), file.members.attributes.len()];
        Ok(Output { namespace, path, text: file.encode(), counts, opaque })
    }
}

/// The operations of a dialect that have a custom form which cannot be read, each with the reason.
pub(crate) fn missing_hooks(context: &Context, namespace: &str) -> Result<Vec<(String, String)>> {
    let mut missing = Vec::new();
    for name in context.load_by_name(namespace)?.operations()? {
        let why = name.interface::<OpDefinition>()?.and_then(|it| it.missing_hook(name));
        missing.extend(why.map(|why| (name.as_str().to_owned(), why)));
    }
    Ok(missing)
}
