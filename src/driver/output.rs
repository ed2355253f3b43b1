//! Where the output goes. A file is replaced in one step, and only after everything succeeded.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::draft::Draft;
use super::signals::uninterrupted;

pub(super) struct Output {
    writer: BufWriter<Box<dyn Write + Send>>,
    /// The file being written, if it is to replace another.
    draft: Option<Draft>,
}

impl Output {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        if path == "-" {
            return Ok(Output::new(io::stdout(), None));
        }
        let target = follow_links(path)?;
        // The shell has opened such a file, perhaps to append to it, and goes on using it.
        match descriptor(&target) {
            Some(1) => return Ok(Output::new(io::stdout(), None)),
            Some(2) => return Ok(Output::new(io::stderr(), None)),
            Some(_) => return Ok(Output::new(File::options().append(true).open(path)?, None)),
            None => {}
        }
        let existing = fs::metadata(path).ok();
        if let Some(existing) = &existing {
            // Opening checks the right to write, which renaming over the file would not.
            let file = File::options().write(true).open(path)?;
            if !existing.is_file() {
                // A device or a pipe cannot be replaced, and holds nothing to lose.
                return Ok(Output::new(file, None));
            }
        }
        let draft = Draft::new(target, existing.map(|existing| existing.permissions()))?;
        Ok(Output::new(draft.file().try_clone()?, Some(draft)))
    }

    fn new(writer: impl Write + Send + 'static, draft: Option<Draft>) -> Self {
        Output { writer: BufWriter::with_capacity(1 << 16, Box::new(writer)), draft }
    }

    pub(super) fn writer(&mut self) -> &mut (dyn Write + Send) {
        &mut self.writer
    }

    /// Flushes, and puts a file in its place if the run `succeeded`.
    pub(super) fn finish(mut self, succeeded: bool) -> io::Result<()> {
        self.writer.flush()?;
        drop(self.writer);
        self.draft.filter(|_| succeeded).map_or(Ok(()), |draft| uninterrupted(|| draft.publish()))
    }
}

/// The number in `/dev/fd/N`, by whatever name `path` gives that folder.
fn descriptor(path: &Path) -> Option<u32> {
    let number = path.file_name()?.to_str()?.parse().ok()?;
    (path.parent()?.canonicalize().ok()? == fs::canonicalize("/dev/fd").ok()?).then_some(number)
}

/// The file or descriptor that `path` leads to, which need not exist, so that a symbolic link stays
/// one.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let (Ok(next), None) = (fs::read_link(&path), descriptor(&path)) else { return Ok(path) };
        path.pop();
        path.push(next);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
