//! Text that belongs to a dialect whose grammar is unknown.

use std::borrow::Cow;

use smallvec::SmallVec;

use crate::parser::{Parser, Result};
use crate::{Attribute, Context, Error, Mention, Source, StringAttr, Type};

impl<'c> Type<'c> {
    /// A type kept as text. Its dialect must be unregistered and the context must allow that, or
    /// the dialect must allow unknown types. The brackets and quotes of `body` must balance.
    pub fn opaque(
        dialect: StringAttr<'c>,
        body: &[u8],
        mentions: &[Mention<'c>],
    ) -> crate::Result<Self> {
        check_body(dialect.context(), body)?;
        Self::from_opaque_text(dialect, body, mentions)
    }
}

impl<'c> Attribute<'c> {
    /// An attribute kept as text, under the same conditions as [`Type::opaque`].
    pub fn opaque(
        dialect: StringAttr<'c>,
        body: &[u8],
        mentions: &[Mention<'c>],
        ty: Option<Type<'c>>,
    ) -> crate::Result<Self> {
        check_body(dialect.context(), body)?;
        Self::from_opaque_text(dialect, body, mentions, ty)
    }
}

/// A body prints as it is, so it must not be able to end early or to run on into the IR around it.
fn check_body(context: &Context, body: &[u8]) -> crate::Result<()> {
    let text = [b"<", body, b">"].concat();
    let source = Source::new("-", &text);
    match Parser::new(context, &source).and_then(|parser| parser.brackets_end(0)) {
        Ok(end) if end == text.len() => Ok(()),
        _ => Err(Error::new(format_args!(
            "the opaque text '{}' would not read back; balance its brackets and quotes, or make it \
             a string",
            body.escape_ascii()
        ))),
    }
}

impl<'c, 's> Parser<'c, 's> {
    /// The offset after the bracket that closes the one at `open`. As in MLIR, all kinds of
    /// brackets must balance, except in strings and in `->`.
    pub(super) fn brackets_end(&self, open: usize) -> Result<usize> {
        let text = self.lexer.text();
        let mut unclosed = SmallVec::<[usize; 8]>::new();
        let mut offset = open;
        while let Some(&byte) = text.get(offset) {
            match byte {
                b'<' | b'(' | b'[' | b'{' => unclosed.push(offset),
                b'>' if text[offset - 1] == b'-' => {}
                b'>' | b')' | b']' | b'}' => {
                    match unclosed.last().map(|&open| [text[open], byte]).as_ref() {
                        Some(b"<>" | b"()" | b"[]" | b"{}") if unclosed.len() == 1 => {
                            return Ok(offset + 1);
                        }
                        Some(b"<>" | b"()" | b"[]" | b"{}") => drop(unclosed.pop()),
                        _ => break,
                    }
                }
                b'"' => offset = self.string_at(offset)?.1 - 1,
                _ => {}
            }
            offset += 1;
        }
        let open = unclosed.pop().unwrap_or(open);
        let bracket = char::from(text[open]);
        Err(self.error_at(
            open,
            format_args!("unbalanced '{bracket}' character in pretty dialect name"),
        ))
    }

    /// Consumes all that is left, and returns it with the parts of it that refer to this file.
    pub(super) fn opaque_body(&mut self) -> (Cow<'s, [u8]>, Vec<Mention<'c>>) {
        let (text, start) = (self.lexer.text(), self.lexer.previous_end());
        let mut mentions = Vec::new();
        let mut offset = start;
        // Most bodies mention nothing, which a search finds out much faster than reading their
        // tokens.
        let may_mention = |&at: &usize| {
            let rest = &text[start + at..];
            rest[0] != b'd'
                || rest.starts_with(b"distinct[")
                || rest.starts_with(b"dense_resource<")
        };
        let last = memchr::memchr3_iter(b'#', b'!', b'd', &text[start..]).rfind(may_mention);
        while last.is_some_and(|last| offset <= start + last) {
            let (value, end) = self.opaque_token(offset);
            mentions.extend(value.map(|value| Mention {
                start: offset - start,
                end: end - start,
                value,
            }));
            offset = end;
        }
        self.lexer.advance_to(text.len());
        (without_carriage_returns(&text[start..], &mut mentions), mentions)
    }

    /// Where the token at `start` ends, and what it stands for if it is a mention.
    fn opaque_token(&mut self, start: usize) -> (Option<Attribute<'c>>, usize) {
        let sigil = self.lexer.byte(start);
        if matches!(sigil, b'#' | b'!') {
            let value = self.alias_at(start).and_then(|alias| match sigil {
                b'#' => self.attribute_aliases.get(alias).copied(),
                _ => Attribute::from_type(*self.type_aliases.get(alias)?).ok(),
            });
            return (value, start + 1 + self.lexer.suffix_at(start).len());
        }
        if sigil == b'"' {
            return (None, self.lexer.string_at(start).map_or(start + 1, |(_, end)| end));
        }
        let word = self.lexer.word_at(start);
        let end = start + word.len().max(1);
        if !matches!((word, self.lexer.byte(end)), ("distinct", b'[') | ("dense_resource", b'<')) {
            return (None, end);
        }
        // The dialect may mean something else by these words, so a failure is no error. Going on
        // from where it failed, not from here, keeps nested failures from taking exponential time.
        let before = self.lexer;
        self.lexer.advance_to(start);
        let value = self.attribute().ok();
        let reached = std::mem::replace(&mut self.lexer, before).previous_end();
        (value, reached.max(end))
    }
}

/// Makes a body that spans lines the same whichever way its file ends them.
fn without_carriage_returns<'s>(body: &'s [u8], mentions: &mut [Mention<'_>]) -> Cow<'s, [u8]> {
    let returns_before =
        |end: usize| end - body[..end].iter().rev().take_while(|&&byte| byte == b'\r').count()..end;
    let dropped: Vec<usize> = memchr::memchr_iter(b'\n', body).flat_map(returns_before).collect();
    if dropped.is_empty() {
        return Cow::Borrowed(body);
    }
    for offset in mentions.iter_mut().flat_map(|mention| [&mut mention.start, &mut mention.end]) {
        *offset -= dropped.partition_point(|at| at < offset);
    }
    let kept = body.iter().enumerate().filter(|(at, _)| dropped.binary_search(at).is_err());
    kept.map(|(_, &byte)| byte).collect()
}
