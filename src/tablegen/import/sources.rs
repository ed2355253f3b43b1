//! Finding TableGen files, and running TableGen on them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::records::Records;
use crate::{Error, Result};

const TOOL: &str = "llvm-tblgen";
const HOW_TO_GET: &str = "install it (on Debian and Ubuntu, `apt install llvm-22 libmlir-22-dev`), \
                          or name it with --tblgen";

/// The newest `llvm-tblgen` on the path, with or without a version in its name. An old one cannot
/// read new files.
pub(crate) fn find_tblgen() -> Result<PathBuf> {
    let folders: Vec<_> = env::var_os("PATH").iter().flat_map(env::split_paths).collect();
    let files = folders
        .iter()
        .rev()
        .flat_map(|folder| fs::read_dir(folder).into_iter().flatten().flatten());
    let version = |path: &Path| {
        let name = path.file_name()?.to_str()?.trim_end_matches(env::consts::EXE_SUFFIX);
        match name.strip_prefix(TOOL)? {
            "" => Some(stated_version(path).unwrap_or(0)),
            suffix => suffix.strip_prefix('-')?.parse().ok(),
        }
    };
    let found = files.map(|file| file.path()).filter_map(|path| Some((version(&path)?, path)));
    let best = found.filter(|(_, path)| path.is_file()).max_by_key(|(version, _)| *version);
    best.map(|(_, path)| path)
        .ok_or_else(|| Error::new(format_args!("{TOOL} is not on the path; {HOW_TO_GET}")))
}

fn stated_version(tblgen: &Path) -> Option<u32> {
    let said =
        String::from_utf8(Command::new(tblgen).arg("--version").output().ok()?.stdout).ok()?;
    said.split_once("LLVM version ")?.1.split('.').next()?.parse().ok()
}

/// The files under `folders` that may define dialects, and that no other there includes.
pub(crate) fn find_roots(folders: &[PathBuf]) -> Vec<PathBuf> {
    let includes: BTreeMap<_, _> = all_files(folders)
        .into_iter()
        .map(|file| {
            let included = included_by(&file, folders);
            (file, included)
        })
        .collect();
    // Spread from the file that has the class `Dialect` to all that include it, however indirectly.
    let is_base = |file: &&PathBuf| file.ends_with("DialectBase.td");
    let mut relevant: BTreeSet<_> = includes.keys().filter(is_base).collect();
    loop {
        let before = relevant.len();
        for (file, included) in &includes {
            if included.iter().any(|other| relevant.contains(other)) {
                relevant.insert(file);
            }
        }
        if relevant.len() == before {
            break;
        }
    }
    let included: BTreeSet<_> = includes.values().flatten().collect();
    relevant.difference(&included).map(|&file| file.clone()).collect()
}

fn all_files(folders: &[PathBuf]) -> BTreeSet<PathBuf> {
    let (mut seen, mut files, mut pending) = (BTreeSet::new(), BTreeSet::new(), folders.to_vec());
    while let Some(path) = pending.pop() {
        let is_source = path.extension().is_some_and(|extension| extension == "td");
        // Links may lead in a circle.
        let Some(path) = (is_source || path.is_dir()).then(|| path.canonicalize().ok()).flatten()
        else {
            continue;
        };
        match fs::read_dir(&path) {
            Ok(entries) if seen.insert(path.clone()) => {
                pending.extend(entries.flatten().map(|it| it.path()))
            }
            Ok(_) => {}
            Err(_) => files.extend(is_source.then_some(path)),
        }
    }
    files
}

fn included_by(file: &Path, folders: &[PathBuf]) -> Vec<PathBuf> {
    let text = fs::read(file).unwrap_or_default();
    let find = |line: &str| {
        let name = line.trim_start().strip_prefix("include")?.split('"').nth(1)?;
        let mut places = folders.iter().map(PathBuf::as_path).chain(file.parent());
        places.find_map(|folder| folder.join(name).canonicalize().ok())
    };
    String::from_utf8_lossy(&text).lines().filter_map(find).collect()
}

/// The records of `file`. What TableGen says about a fault is in the error.
pub(super) fn run(tblgen: &Path, folders: &[PathBuf], file: &Path) -> Result<Records> {
    let mut command = Command::new(tblgen);
    let file = std::path::absolute(file).map_err(Error::new)?;
    for folder in folders.iter().map(PathBuf::as_path).chain(file.parent()) {
        command.arg("-I").arg(folder);
    }
    let output = command.arg("--dump-json").arg(&file).output().map_err(|cause| {
        Error::new(format_args!("cannot run '{}': {cause}; {HOW_TO_GET}", tblgen.display()))
    })?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        let first = said.lines().find(|line| line.contains("error")).unwrap_or(said.trim());
        let cure = if first.contains("include file") { "; add its folder with -I" } else { "" };
        return Err(Error::new(format_args!(
            "TableGen refuses '{}': {first}{cure}",
            file.display()
        )));
    }
    serde_json::from_slice(&output.stdout).map(Records).map_err(|cause| {
        Error::new(format_args!("'{}' wrote no records ({cause}); is it {TOOL}?", tblgen.display()))
    })
}
