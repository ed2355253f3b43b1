//! A folder with all of MLIR's dialects.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

/// Imports them afresh, once for each run. `None`, after a message, if that cannot be done here.
pub(crate) fn folder() -> Option<&'static Path> {
    static FOLDER: OnceLock<Option<PathBuf>> = OnceLock::new();
    let explain =
        |cause: &io::Error| println!("# no imported dialects, which need MLIR 22: {cause}");
    FOLDER.get_or_init(|| import().inspect_err(explain).ok()).as_deref()
}

fn import() -> io::Result<PathBuf> {
    let include = Command::new("llvm-config-22").arg("--includedir").output();
    let include = include.map_err(|cause| io::Error::other(format!("llvm-config-22: {cause}")))?;
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("dialects");
    if folder.exists() {
        std::fs::remove_dir_all(&folder)?;
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_dialect-import"));
    command.arg("-I").arg(String::from_utf8_lossy(&include.stdout).trim()).arg("-o").arg(&folder);
    let output = command.stdout(Stdio::null()).output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    match output.status.success() {
        true => Ok(folder),
        false => Err(io::Error::other(said.lines().last().unwrap_or("dialect-import failed"))),
    }
}
