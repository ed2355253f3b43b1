//! Punctuation, keywords, literals and lists: the pieces that every other rule is made of.

use std::borrow::Cow;

use super::lexer::{BadString, Number};
use super::{Parser, Result};

/// What surrounds a comma-separated list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delimiter {
    /// Nothing.
    None,
    /// `(a, b)`
    Paren,
    /// `[a, b]`
    Square,
    /// `<a, b>`
    Angle,
    /// `{a, b}`
    Brace,
    /// `(a, b)`, or no list at all.
    OptionalParen,
    /// `[a, b]`, or no list at all.
    OptionalSquare,
    /// `<a, b>`, or no list at all.
    OptionalAngle,
    /// `{a, b}`, or no list at all.
    OptionalBrace,
}

/// The list rule, for both [`Parser`] and the parser of operations that wraps it. Errors say
/// `place` after the bracket that they miss.
#[inline]
pub(super) fn list<'c, 's, P: AsMut<Parser<'c, 's>>>(
    parser: &mut P,
    delimiter: Delimiter,
    place: &str,
    mut element: impl FnMut(&mut P) -> Result<()>,
) -> Result<()> {
    use Delimiter::*;
    let brackets = match delimiter {
        None => Option::None,
        Paren | OptionalParen => Some(("(", ")")),
        Square | OptionalSquare => Some(("[", "]")),
        Angle | OptionalAngle => Some(("<", ">")),
        Brace | OptionalBrace => Some(("{", "}")),
    };
    if let Some((open, close)) = brackets {
        let optional = !matches!(delimiter, Paren | Square | Angle | Brace);
        if optional && !parser.as_mut().at(open) {
            return Ok(());
        }
        parser.as_mut().expect_in(open, place)?;
        if parser.as_mut().eat(close) {
            return Ok(());
        }
    }
    loop {
        element(parser)?;
        if !parser.as_mut().eat(",") {
            break;
        }
    }
    match brackets {
        Some((_, close)) if !parser.as_mut().eat(close) => {
            Err(parser.as_mut().expected(format_args!("'{close}'{place} or ','")))
        }
        _ => Ok(()),
    }
}

impl<'s> Parser<'_, 's> {
    /// The first byte of the next token.
    #[cfg(feature = "tablegen")]
    pub(crate) fn next_byte(&self) -> u8 {
        self.lexer.peek()
    }

    /// Whether the next token is the given punctuation, such as `(` or `->`.
    #[inline]
    pub fn at(&self, punctuation: &str) -> bool {
        self.lexer.at(punctuation)
    }

    /// Consumes the given punctuation if it is next.
    #[inline]
    pub fn eat(&mut self, punctuation: &str) -> bool {
        self.lexer.eat(punctuation)
    }

    /// Consumes the given punctuation, or fails.
    #[inline]
    pub fn expect(&mut self, punctuation: &str) -> Result<()> {
        self.expect_in(punctuation, "")
    }

    /// The same, with an error that goes on to say `place`, such as ` in tensor type`.
    #[inline]
    pub(super) fn expect_in(&mut self, punctuation: &str, place: &str) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected_token(punctuation, place)) }
    }

    /// Whether the next token is `keyword`.
    #[inline]
    pub fn at_keyword(&self, keyword: &str) -> bool {
        self.lexer.rest().starts_with(keyword.as_bytes())
            && self.lexer.peek_word().len() == keyword.len()
    }

    /// Consumes `keyword` if it is next.
    #[inline]
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let found = self.at_keyword(keyword);
        if found {
            self.lexer.skip(keyword);
        }
        found
    }

    /// Consumes `keyword`, or fails.
    #[inline]
    pub fn expect_keyword(&mut self, keyword: &str) -> Result<()> {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(self.expected_token(keyword, "")) }
    }

    #[cold]
    fn expected_token(&self, token: &str, place: &str) -> crate::Diagnostic {
        self.expected(format_args!("'{token}'{place}"))
    }

    /// The next token, without consuming it, if it is a bare identifier.
    #[inline]
    pub fn peek_keyword(&self) -> Option<&'s str> {
        Some(self.lexer.peek_word()).filter(|word| !word.is_empty())
    }

    /// Parses a bare identifier if one is next.
    #[inline]
    pub fn optional_keyword(&mut self) -> Option<&'s str> {
        self.peek_keyword().inspect(|word| self.lexer.skip(word))
    }

    /// Parses a bare identifier.
    #[inline]
    pub fn keyword(&mut self) -> Result<&'s str> {
        self.optional_keyword().ok_or_else(|| self.expected("valid keyword"))
    }

    /// Parses a bare identifier or a string.
    #[inline]
    pub fn keyword_or_string(&mut self) -> Result<Cow<'s, [u8]>> {
        if let Some(word) = self.optional_keyword() {
            return Ok(Cow::Borrowed(word.as_bytes()));
        }
        self.optional_string()?.ok_or_else(|| self.expected("valid keyword or string"))
    }

    /// Parses a string if one is next. Its contents need not be UTF-8.
    #[inline]
    pub fn optional_string(&mut self) -> Result<Option<Cow<'s, [u8]>>> {
        if !self.at("\"") {
            return Ok(None);
        }
        let (contents, end) = self.string_at(self.offset())?;
        self.lexer.advance_to(end);
        Ok(Some(contents))
    }

    /// Parses a string. Its contents need not be UTF-8.
    #[inline]
    pub fn string(&mut self) -> Result<Cow<'s, [u8]>> {
        self.optional_string()?.ok_or_else(|| self.expected("string"))
    }

    #[inline]
    pub(super) fn string_at(&self, quote: usize) -> Result<(Cow<'s, [u8]>, usize)> {
        self.lexer.string_at(quote).map_err(|BadString(offset, cause)| self.error_at(offset, cause))
    }

    /// Parses an integer, with its sign, if one is next. It must fit in `T`.
    #[inline]
    pub fn optional_integer<T: TryFrom<i128>>(&mut self) -> Result<Option<T>> {
        if !self.at("-") && !self.lexer.peek().is_ascii_digit() {
            return Ok(None);
        }
        let start = self.offset();
        let negative = self.eat("-");
        let magnitude = match self.lexer.number() {
            Some(Number::Float(_)) | None => {
                return Err(self.error_at(start, "expected integer value"));
            }
            Some(number) => number.to_u64().map(i128::from),
        };
        let value = magnitude.map(|magnitude| if negative { -magnitude } else { magnitude });
        match value.and_then(|value| T::try_from(value).ok()) {
            Some(value) => Ok(Some(value)),
            None => {
                let limit = std::any::type_name::<T>();
                Err(self.error_at(start, format_args!("integer value out of range for {limit}")))
            }
        }
    }

    /// Parses an integer, with its sign. It must fit in `T`.
    #[inline]
    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        self.optional_integer()?.ok_or_else(|| self.expected("integer value"))
    }

    /// The same, with an error that calls it `what`.
    #[inline]
    pub(super) fn integer_as<T: TryFrom<i128>>(&mut self, what: &str) -> Result<T> {
        let parsed = self
            .optional_integer()
            .map_err(|error| error.with_prefix(format_args!("expected {what}: ")));
        parsed?.ok_or_else(|| self.expected(what))
    }

    /// Parses an `f64`, as a literal or its bits in hexadecimal. For another type, use
    /// [`attribute_of_type`](Self::attribute_of_type), which reads what the printer writes of it.
    pub fn float(&mut self) -> Result<f64> {
        let start = self.offset();
        let negative = self.eat("-");
        let value = match self.lexer.number() {
            Some(Number::Float(text)) => text.parse().ok(),
            Some(bits @ Number::Hex(_)) if !negative => bits.to_u64().map(f64::from_bits),
            _ => None,
        };
        let value = value.ok_or_else(|| self.error_at(start, "expected floating point literal"))?;
        Ok(if negative { -value } else { value })
    }

    /// Parses a comma-separated list, calling `element` for each entry. Only a list in brackets
    /// may be empty.
    #[inline]
    pub fn list(
        &mut self,
        delimiter: Delimiter,
        element: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        list(self, delimiter, "", element)
    }

    /// The same, with the [place](Self::expect_in) of its brackets.
    #[inline]
    pub(super) fn list_in(
        &mut self,
        delimiter: Delimiter,
        place: &str,
        element: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        list(self, delimiter, place, element)
    }

    /// Parses `<`, then `body`, then `>`.
    #[inline]
    pub fn in_angles<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.in_angles_of(["", ""], body)
    }

    /// The same, with the [place](Self::expect_in) of each bracket.
    #[inline]
    pub(super) fn in_angles_of<T>(
        &mut self,
        places: [&str; 2],
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.expect_in("<", places[0])?;
        let parsed = body(self)?;
        self.expect_in(">", places[1])?;
        Ok(parsed)
    }
}
