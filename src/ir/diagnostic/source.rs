//! Named input text, and the piece of it that a diagnostic quotes.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::Position;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// How many bytes an excerpt shows on either side of its caret. Constants make lines of megabytes.
const EXCERPT_REACH: usize = 160;

/// Text to parse or to quote, with the name that locations and diagnostics give it.
///
/// The text need not be UTF-8. A plain `&str` converts into a source named `-`.
#[derive(Clone, Debug)]
pub struct Source<'s> {
    name: Arc<str>,
    text: &'s [u8],
    first_line: u32,
    /// How many bytes of its first line the text lacks.
    first_line_skipped: u32,
    /// Filled by the first diagnostic, so that valid input never pays for it.
    line_starts: OnceLock<Vec<usize>>,
}

impl<'s> Source<'s> {
    /// Names `text`, and drops its byte-order mark if it has one.
    pub fn new(name: impl Into<Arc<str>>, text: &'s (impl AsRef<[u8]> + ?Sized)) -> Self {
        let text = text.as_ref();
        Source {
            name: name.into(),
            text: text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text),
            first_line: 1,
            first_line_skipped: 0,
            line_starts: OnceLock::new(),
        }
    }

    /// Says that the text is a piece of its file, which begins at `line` and `column`.
    #[must_use]
    pub fn starting_at(mut self, line: u32, column: u32) -> Self {
        (self.first_line, self.first_line_skipped) = (line, column.saturating_sub(1));
        self
    }

    /// The name of the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text.
    pub fn text(&self) -> &'s [u8] {
        self.text
    }

    /// The number of the line that the text begins on.
    pub fn first_line(&self) -> u32 {
        self.first_line
    }

    /// What to add to a column of the text to get that of the file.
    #[inline]
    pub(crate) fn skipped_on(&self, line: u32) -> u32 {
        if line == self.first_line { self.first_line_skipped } else { 0 }
    }

    /// The line and column of the byte at `offset`.
    pub fn position(&self, offset: usize) -> Position {
        let starts = self.line_starts();
        let index = starts.partition_point(|&start| start <= offset) - 1;
        let narrow = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
        let line = self.first_line.saturating_add(narrow(index));
        let column = narrow(offset - starts[index] + 1).saturating_add(self.skipped_on(line));
        Position { file: self.name.clone(), line, column }
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let after_newlines = memchr::memchr_iter(b'\n', self.text).map(|newline| newline + 1);
            std::iter::once(0).chain(after_newlines).collect()
        })
    }

    pub(super) fn excerpt(&self, position: &Position) -> Option<Excerpt> {
        if position.file != self.name {
            return None;
        }
        let starts = self.line_starts();
        let index = position.line.checked_sub(self.first_line)? as usize;
        let end = starts.get(index + 1).copied().unwrap_or(self.text.len());
        let line = self.text[*starts.get(index)?..end].trim_ascii_end();
        let caret =
            (position.column.saturating_sub(self.skipped_on(position.line)).saturating_sub(1)
                as usize)
                .min(line.len());
        Some(Excerpt::new(line, caret))
    }
}

impl<'s> From<&'s str> for Source<'s> {
    fn from(text: &'s str) -> Self {
        Source::new("-", text)
    }
}

impl<'s> From<&'s String> for Source<'s> {
    fn from(text: &'s String) -> Self {
        Source::new("-", text)
    }
}

/// The line that a diagnostic points at. It displays with a caret underneath.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    text: String,
    caret: usize,
}

impl Excerpt {
    fn new(line: &[u8], caret: usize) -> Self {
        let start = caret.saturating_sub(EXCERPT_REACH);
        let end = line.len().min(caret + EXCERPT_REACH);
        // No text has the control characters that come before the bell.
        if line[start..end].iter().any(|&byte| byte < 7) {
            return Excerpt { text: "(binary data)".to_owned(), caret: 0 };
        }
        let ellipsis = |cut| if cut { "..." } else { "" };
        let before = format!("{}{}", ellipsis(start > 0), printable(&line[start..caret]));
        let after = printable(&line[caret..end]);
        Excerpt { caret: before.len(), text: before + &after + ellipsis(end < line.len()) }
    }

    /// The line, shortened if it is very long. Binary data is named, and not quoted.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The byte of [`text`](Self::text) that the diagnostic points at.
    pub fn caret(&self) -> usize {
        self.caret
    }
}

/// Replaces what a terminal would obey instead of showing.
pub(super) fn printable(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes)
        .replace(|c: char| c.is_control() && !matches!(c, '\t' | '\n'), "\u{FFFD}")
}

impl fmt::Display for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Repeating the tabs keeps the caret aligned at any tab width.
        let margin = self.text[..self.caret].replace(|c| c != '\t', " ");
        write!(f, "{}\n{margin}^", self.text)
    }
}
