//! Remembering what a piece of text meant the last time.
//!
//! Real IR repeats a few types and dictionaries endlessly. Before parsing one, the parser *guesses*
//! where it ends with a quick search, and looks that text up. A result is stored only if parsing
//! did end exactly at the guess, so a bad guess costs time and never changes a result. The same
//! text always means the same, because aliases cannot be redefined.

use foldhash::HashMap;

use super::{Parser, Result};

/// Longer texts seldom repeat, and the bound keeps guessing linear however deep the nesting.
const LONGEST: usize = 256;

/// Starting afresh at this size keeps the table in the processor's cache.
const CAPACITY: usize = 7 << 10;

pub(super) type Memo<'s, T> = HashMap<&'s [u8], T>;

impl<'s> Parser<'_, 's> {
    /// Frees the memory of what is remembered.
    pub(super) fn forget_spellings(&mut self) {
        (self.known_types, self.known_dictionaries) = Default::default();
    }

    /// Runs `rule`, unless the text that `guess` measures off has been parsed before.
    #[inline]
    pub(super) fn memoized<T: Copy>(
        &mut self,
        memo: impl Fn(&mut Self) -> &mut Memo<'s, T>,
        guess: impl FnOnce(&[u8]) -> Option<usize>,
        rule: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (start, rest) = (self.offset(), self.lexer.rest());
        let text = &rest[..guess(&rest[..rest.len().min(LONGEST)]).unwrap_or(0)];
        if let Some(&known) = memo(self).get(text) {
            self.lexer.advance_to(start + text.len());
            return Ok(known);
        }
        let parsed = rule(self)?;
        if self.lexer.previous_end() == start + text.len() {
            let memo = memo(self);
            if memo.len() == CAPACITY {
                memo.clear();
            }
            memo.insert(text, parsed);
        }
        Ok(parsed)
    }
}

/// Guesses the length of a dictionary.
#[inline]
pub(super) fn through_brace(text: &[u8]) -> Option<usize> {
    memchr::memchr(b'}', text).map(|brace| brace + 1)
}

/// Guesses the length of `name<…>`.
#[inline]
pub(super) fn through_angles(text: &[u8]) -> Option<usize> {
    let mut depth = 0;
    for (index, &byte) in text.iter().enumerate() {
        match byte {
            b'<' => depth += 1,
            b'>' if depth == 1 => return Some(index + 1),
            b'>' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// Guesses the length of the type that ends a generic operation: up to its location or the end of
/// its line. A blank follows either way, so the last token cannot be the start of a longer one.
#[inline]
pub(super) fn rest_of_operation(text: &[u8]) -> Option<usize> {
    let line = text[..memchr::memchr(b'\n', text)?].trim_ascii_end();
    let location = match line {
        [.., b'(', b')'] => None,
        [.., b')'] => {
            memchr::memchr_iter(b'(', line).rfind(|&paren| line[..paren].ends_with(b" loc"))
        }
        _ => None,
    };
    Some(location.map_or(line.len(), |paren| paren - " loc".len()))
}
