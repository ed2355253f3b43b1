//! Getting a text into memory, unless it is too large to parse.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::{MAX_INPUT_SIZE, TOO_LARGE};

/// The bytes of a file. One of more than [`MAX_INPUT_SIZE`] is refused before it is read.
pub fn read_file(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    read_input(&file, file.metadata()?.len())
}

/// All of `input`, which is known to have at least `size` bytes.
pub(crate) fn read_input(input: impl Read, size: u64) -> io::Result<Vec<u8>> {
    const LIMIT: u64 = MAX_INPUT_SIZE as u64;
    let check_size =
        |size| if size > LIMIT { Err(io::Error::other(TOO_LARGE)) } else { Ok(size as usize) };
    let mut text = Vec::new();
    text.try_reserve_exact(check_size(size)?)?;
    // A pipe has no size, and may never end.
    check_size(input.take(LIMIT + 1).read_to_end(&mut text)? as u64)?;
    Ok(text)
}
