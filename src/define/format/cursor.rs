//! The tokens of a format, and the spaces between what it prints. The formats of operations share
//! both with those of types and attributes.

use crate::parser::Parser;
use crate::{Diagnostic, Printer};

type Result<T> = std::result::Result<T, String>;

const PUNCTUATION: [&str; 18] =
    [":", ",", "=", "<", ">", "(", ")", "{", "}", "[", "]", "->", "?", "+", "*", "|", "...", "-"];

/// Reading, parsing and printing all recurse into groups, and a format may come from any file.
const MAX_DEPTH: usize = 16;

/// What is written in backquotes.
#[derive(Debug)]
pub(crate) enum Literal {
    Keyword(Box<str>),
    Punctuation(&'static str),
    /// Nothing but the space in front of it, if it has one.
    Blank,
    Newline,
}

/// MLIR decides on spaces from these as it goes through a format, whichever groups are printed.
#[derive(Clone, Copy)]
pub(crate) struct Spacing {
    wants_space: bool,
    after_punctuation: bool,
}

pub(crate) struct Cursor<'t> {
    whole: &'t str,
    rest: &'t str,
    pub(crate) spacing: Spacing,
    depth: usize,
}

impl<'t> Cursor<'t> {
    pub(crate) fn new(text: &'t str) -> Self {
        let spacing = Spacing { wants_space: true, after_punctuation: false };
        Cursor { whole: text, rest: text, spacing, depth: 0 }
    }

    /// `cause`, with the place at which it stands.
    pub(crate) fn explain(&self, cause: &str) -> String {
        let read = self.whole[..self.whole.len() - self.rest.len()].trim();
        format!("{cause}, in its format after \"{read}\"")
    }

    pub(crate) fn is_at_end(&self) -> bool {
        self.rest.trim_start().is_empty()
    }

    pub(crate) fn at(&self, token: &str) -> bool {
        self.rest.trim_start().starts_with(token)
    }

    pub(crate) fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    pub(crate) fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(format!("expected '{token}'")) }
    }

    pub(crate) fn word(&mut self) -> &'t str {
        let text = self.rest.trim_start();
        let end = text.find(|c: char| !c.is_alphanumeric() && !"_-".contains(c));
        let word;
        (word, self.rest) = text.split_at(end.unwrap_or(text.len()));
        word
    }

    /// The text up to `quote`, which it consumes too.
    pub(crate) fn until(&mut self, quote: char) -> Result<&'t str> {
        let lacks = || format!("a closing {quote} is missing");
        let text;
        (text, self.rest) = self.rest.split_once(quote).ok_or_else(lacks)?;
        Ok(text)
    }

    /// Goes one level deeper. [`leave`](Self::leave) undoes it.
    pub(crate) fn enter(&mut self) -> Result<()> {
        self.depth += 1;
        match self.depth > MAX_DEPTH {
            true => Err(format!("optional groups nest at most {MAX_DEPTH} deep")),
            false => Ok(()),
        }
    }

    pub(crate) fn leave(&mut self) {
        self.depth -= 1;
    }

    /// The literal whose opening backquote has been read, and whether a space goes in front.
    pub(crate) fn literal(&mut self) -> Result<(Literal, bool)> {
        let text = self.until('`')?;
        let Spacing { wants_space, after_punctuation } = &mut self.spacing;
        let is_keyword = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "_$.".contains(c));
        let literal = match text {
            "\n" | "\\n" => return Ok((Literal::Newline, false)),
            "" | " " => {
                (*wants_space, *after_punctuation) = (false, text.is_empty());
                return Ok((Literal::Blank, !text.is_empty()));
            }
            _ if is_keyword => Literal::Keyword(text.into()),
            _ => match PUNCTUATION.into_iter().find(|&known| known == text) {
                Some(known) => Literal::Punctuation(known),
                None => return Err(format!("`{text}` is neither a keyword nor punctuation")),
            },
        };
        let clings = if *after_punctuation { ">)}]," } else { "<>(){}[]," };
        let spaced = *wants_space && (text.len() > 1 || !clings.contains(text));
        *wants_space = text.len() > 1 || !"<({[".contains(text);
        *after_punctuation = !is_keyword;
        Ok((literal, spaced))
    }
}

impl Spacing {
    /// Whether a space goes in front of a variable or a directive that comes next.
    pub(crate) fn before_value(&mut self) -> bool {
        let spaced = self.wants_space || !self.after_punctuation;
        *self = Spacing { wants_space: true, after_punctuation: false };
        spaced
    }

    /// For what prints its own space.
    pub(crate) fn before_dictionary(&mut self) {
        self.after_punctuation = false;
    }
}

impl Literal {
    #[inline]
    pub(crate) fn is_whitespace(&self) -> bool {
        matches!(self, Literal::Blank | Literal::Newline)
    }

    /// Reads it, and says whether it was there.
    #[inline]
    pub(crate) fn parse(
        &self,
        parser: &mut Parser<'_, '_>,
        may_lack: bool,
    ) -> std::result::Result<bool, Diagnostic> {
        match self {
            Literal::Keyword(text) if may_lack => return Ok(parser.eat_keyword(text)),
            Literal::Keyword(text) => parser.expect_keyword(text)?,
            Literal::Punctuation(text) if may_lack => return Ok(parser.eat(text)),
            Literal::Punctuation(text) => parser.expect(text)?,
            Literal::Blank | Literal::Newline => {}
        }
        Ok(true)
    }

    /// Its text, unless it is whitespace.
    #[inline]
    pub(super) fn text(&self) -> Option<&str> {
        match self {
            Literal::Keyword(text) => Some(text),
            Literal::Punctuation(text) => Some(text),
            Literal::Blank | Literal::Newline => None,
        }
    }

    /// Writes it, unless it is whitespace.
    #[inline]
    pub(crate) fn print(&self, printer: &mut Printer<'_, '_>) {
        self.text().inspect(|text| printer.text(text));
    }
}
