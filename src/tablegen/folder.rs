//! Registering the dialects of a folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::file::{EXTENSION, Opened};
use super::{operation, parametric};
use crate::{Context, DialectBuilder, DialectDefinition, DialectRegistry, Error, Result};

/// An interface that each imported dialect has, and no other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImportedDialect {
    /// That of its file. It tells versions of one dialect apart, wherever their folders are.
    pub checksum: u32,
}
crate::interface!(ImportedDialect);

/// Registers each dialect that `dialect-import` has put in `folder`, with the bundled hooks for it.
/// It reads none of them yet, and returns all their namespaces, in ascending order.
///
/// A dialect that `registry` has already wins over its imported twin. So does a bundled one, which
/// is registered in its place.
pub fn register_folder(
    registry: &DialectRegistry,
    folder: impl AsRef<Path>,
) -> Result<Vec<String>> {
    let (found, namespaces) = gather(folder.as_ref(), &registry.dialect_names())?;
    found.append_to(registry).map(|()| namespaces)
}

/// Like [`register_folder`], for a context that other threads may be using.
pub fn append_folder(context: &Context, folder: impl AsRef<Path>) -> Result<Vec<String>> {
    let mut taken = context.available_dialects();
    taken.extend(context.loaded_dialects().iter().map(|dialect| dialect.namespace().to_owned()));
    let (found, namespaces) = gather(folder.as_ref(), &taken)?;
    context.append_registry(&found).map(|()| namespaces)
}

/// The dialects of `folder` whose namespaces are not `taken`, and the namespaces of all.
fn gather(folder: &Path, taken: &[String]) -> Result<(DialectRegistry, Vec<String>)> {
    let cannot = |cause: &dyn std::fmt::Display| {
        Error::new(format_args!(
            "cannot register the dialects in '{}': {cause}; name a folder that dialect-import has \
             written to",
            folder.display()
        ))
    };
    let files = list(folder).map_err(|cause| cannot(&cause))?;
    if files.is_empty() {
        return Err(cannot(&format_args!("it has no file called NAME.{EXTENSION}")));
    }
    let (bundled, found) = (DialectRegistry::new(), DialectRegistry::new());
    crate::register_all_dialects(&bundled)?;
    let namespaces = files.iter().map(|(namespace, _)| namespace.clone()).collect();
    for (namespace, path) in files {
        if taken.contains(&namespace) {
            continue;
        }
        let twin = bundled.get(&namespace);
        #[cfg(feature = "tablegen-hooks")]
        if let Some(hooks) = super::hooks::extension_for(&namespace) {
            found.add_extension(hooks);
        }
        found.insert_definition(twin.unwrap_or_else(|| definition(namespace, path)))?;
    }
    Ok((found, namespaces))
}

/// Each dialect's name and file. The paths are absolute, since they are used later.
pub(super) fn list(folder: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder.canonicalize()?)? {
        let path = entry?.path();
        let name = path.file_stem().and_then(|stem| stem.to_str()).filter(|it| is_namespace(it));
        if let Some(name) = name.filter(|_| path.extension().is_some_and(|it| it == EXTENSION)) {
            files.push((name.to_owned(), path));
        }
    }
    files.sort();
    Ok(files)
}

/// Whether an imported dialect may be called `name`, which is then a harmless name for a file too.
pub(super) fn is_namespace(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_$".contains(letter))
        && name != "builtin"
}

fn definition(namespace: String, path: PathBuf) -> DialectDefinition {
    let key = format!("imported from {}", path.display());
    DialectDefinition::new(namespace, key, Vec::new(), move |dialect| {
        declare(Opened::read(&path, dialect.namespace())?, dialect)
    })
}

fn declare(file: Opened, dialect: &mut DialectBuilder) -> Result<()> {
    // Some members exist only in C++. They stay as they were before the dialect was imported.
    dialect.allow_unknown_operations().allow_unknown_types().allow_unknown_attributes();
    dialect.attach::<ImportedDialect>(ImportedDialect { checksum: file.checksum });
    operation::declare_all(file.operations, file.unread, dialect);
    file.members
        .types
        .into_iter()
        .try_for_each(|record| parametric::declare_type(record, dialect))?;
    file.members
        .attributes
        .into_iter()
        .try_for_each(|it| parametric::declare_attribute(it, dialect))
}
