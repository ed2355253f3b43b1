//! A file that has no name until it is complete, so that nothing stays behind however the process
//! ends.

use std::fs::{File, Permissions};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

pub(super) struct Draft {
    file: File,
    target: PathBuf,
    /// Those of the file that it replaces.
    permissions: Option<Permissions>,
}

impl Draft {
    /// An empty file on the file system of `target`.
    pub(super) fn new(target: PathBuf, permissions: Option<Permissions>) -> io::Result<Self> {
        let file =
            linkable(folder_of(&target)).or_else(|_| tempfile::tempfile_in(folder_of(&target)))?;
        Ok(Draft { file, target, permissions })
    }

    pub(super) fn file(&self) -> &File {
        &self.file
    }

    /// Replaces the target in one step. Only a rename can do that, so the file has another name for
    /// a moment.
    pub(super) fn publish(self) -> io::Result<()> {
        let (names, folder) = (tempfile::Builder::new(), folder_of(&self.target));
        self.set_permissions(&self.file)?;
        let named = names
            .make_in(folder, |path| link(&self.file, path))
            .map(|linked| linked.into_temp_path());
        let named = named.or_else(|_| {
            // `tempfile` alone would make the copy private, whatever the umask says.
            let (mut copy, path) =
                names.make_in(folder, |path| File::create_new(path))?.into_parts();
            self.set_permissions(&copy)?;
            self.file().rewind()?;
            io::copy(&mut self.file(), &mut copy).map(|_| path)
        })?;
        Ok(named.persist(&self.target)?)
    }

    fn set_permissions(&self, file: &File) -> io::Result<()> {
        self.permissions.clone().map_or(Ok(()), |permissions| file.set_permissions(permissions))
    }
}

fn folder_of(target: &Path) -> &Path {
    target.parent().unwrap_or(Path::new("."))
}

/// A file without a name that [`link`] can give one.
#[cfg(target_os = "linux")]
fn linkable(folder: &Path) -> io::Result<File> {
    use rustix::fs::{Mode, OFlags, open};
    Ok(open(folder, OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC, Mode::from_raw_mode(0o666))?
        .into())
}

#[cfg(target_os = "linux")]
fn link(file: &File, path: &Path) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD, linkat};
    let descriptor = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file));
    Ok(linkat(CWD, descriptor, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(not(target_os = "linux"))]
fn linkable(_: &Path) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(not(target_os = "linux"))]
fn link(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
