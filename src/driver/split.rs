//! `--split-input-file`: cutting a file into pieces that keep their line numbers.

use crate::Source;

pub(super) const DEFAULT_MARKER: &str = "// -----";

/// The pieces of `file` between markers. A marker counts when nothing but blanks or a comment
/// follows it on its line, so a longer rule of dashes or a marker in a string does not cut.
pub(super) fn split<'s>(file: &Source<'s>, marker: &str) -> Vec<Source<'s>> {
    let text = file.text();
    let mut pieces = Vec::new();
    let (mut start, mut line, mut column) = (0, file.first_line(), 1u32);
    for cut in memchr::memmem::find_iter(text, marker) {
        let after = &text[cut + marker.len()..];
        let blanks = after.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        if matches!(after[blanks..], [] | [b'\r' | b'\n', ..] | [b'/', b'/', ..]) {
            let piece = &text[start..cut];
            pieces.push(Source::new(file.name(), piece).starting_at(line, column));
            line = line.saturating_add(memchr::memchr_iter(b'\n', piece).count() as u32);
            let through_marker = &text[start..cut + marker.len()];
            column = match memchr::memrchr(b'\n', through_marker) {
                Some(newline) => (through_marker.len() - newline) as u32,
                None => column.saturating_add(through_marker.len() as u32),
            };
            start += through_marker.len();
        }
    }
    pieces.push(Source::new(file.name(), &text[start..]).starting_at(line, column));
    pieces
}
