//! What the parser remembers about one text, and how it reports errors.

use std::fmt::Display;
use std::sync::Arc;

use foldhash::HashMap;

use super::expansion::Expansion;
use super::lexer::{Lexer, LineCounter};
use super::memo::Memo;
use super::{MAX_INPUT_SIZE, Result, TOO_LARGE};
use crate::ir::{Allowance, MAX_NESTING};
use crate::{Attribute, Context, Diagnostic, Location, Resource, Source, StringAttr, Type};

/// Reads tokens, types and attributes, like MLIR's `AsmParser`. Parse hooks receive one.
///
/// A method named `optional_…`, `eat…` or `at…` consumes nothing when its subject is not next.
pub struct Parser<'c, 's> {
    pub(super) context: &'c Context,
    pub(super) lexer: Lexer<'s>,
    source: &'s Source<'s>,
    pub(super) file: StringAttr<'c>,
    lines: LineCounter,
    depth: usize,
    pub(super) type_aliases: Arc<HashMap<&'s str, Type<'c>>>,
    pub(super) attribute_aliases: Arc<HashMap<&'s str, Attribute<'c>>>,
    /// By the number in `distinct[N]`, which has a meaning only within this text.
    pub(super) distinct: HashMap<u64, Attribute<'c>>,
    pub(super) resources: HashMap<Vec<u8>, Resource<'c>>,
    pub(super) expansion: Expansion,
    pub(super) known_types: Memo<'s, Type<'c>>,
    pub(super) known_dictionaries: Memo<'s, crate::Dictionary<'c>>,
}

impl<'c, 's> AsMut<Parser<'c, 's>> for Parser<'c, 's> {
    #[inline]
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

/// Why `text` cannot be MLIR text at all, if its first bytes or its size say so.
fn unreadable(text: &[u8]) -> Option<&'static str> {
    Some(match text {
        [b'M', b'L', 0xEF, b'R', ..] => {
            "this is MLIR bytecode, and only text can be read; \
             convert it with `mlir-opt --mlir-print-op-generic FILE -o FILE.mlir`"
        }
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => "this text is UTF-16; save it as UTF-8",
        _ if text.len() > MAX_INPUT_SIZE => TOO_LARGE,
        _ => return None,
    })
}

impl<'c, 's> Parser<'c, 's> {
    pub(super) fn new(context: &'c Context, source: &'s Source<'s>) -> Result<Self> {
        Self::within(Allowance::default(), context, source)
    }

    pub(super) fn within(
        allowance: Allowance,
        context: &'c Context,
        source: &'s Source<'s>,
    ) -> Result<Self> {
        if let Some(cause) = unreadable(source.text()) {
            let start = crate::Position::new(source.name(), source.first_line(), 1);
            return Err(Diagnostic::error(cause).at(start));
        }
        Ok(Parser {
            context,
            lexer: Lexer::new(source.text()),
            source,
            file: StringAttr::new(context, source.name()),
            lines: LineCounter::new(source.first_line()),
            depth: 0,
            type_aliases: Arc::default(),
            attribute_aliases: Arc::default(),
            distinct: HashMap::default(),
            resources: HashMap::default(),
            expansion: Expansion::new(source.text().len(), allowance),
            known_types: Memo::default(),
            known_dictionaries: Memo::default(),
        })
    }

    /// A parser at `start` that knows the same aliases, and has one of `shares` of the budget.
    pub(super) fn branch(&mut self, start: usize, shares: usize) -> Self {
        let mut lexer = self.lexer;
        lexer.advance_to(start);
        self.location_at(start);
        Parser {
            lexer,
            type_aliases: self.type_aliases.clone(),
            attribute_aliases: self.attribute_aliases.clone(),
            distinct: HashMap::default(),
            resources: HashMap::default(),
            expansion: self.expansion.share(shares),
            known_types: Memo::default(),
            known_dictionaries: Memo::default(),
            ..*self
        }
    }

    /// Goes on from where a [branch](Self::branch) stopped.
    pub(super) fn catch_up_with(&mut self, branch: &Self) {
        (self.lexer, self.lines) = (branch.lexer, branch.lines);
        self.expansion.absorb(branch.expansion);
    }

    /// Runs `rule`, which must consume all the text.
    pub(super) fn whole<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let parsed = rule(self).and_then(|parsed| match self.lexer.at_end() {
            true => Ok(parsed),
            false => Err(self.expected("the end of the input")),
        });
        parsed.map_err(|error| self.finish_error(error))
    }

    /// Gives an error that is leaving the parser a place, if it has none, and its excerpts.
    pub(super) fn finish_error(&self, error: Diagnostic) -> Diagnostic {
        self.place(self.offset(), error).with_source(self.source)
    }

    /// The context that the text is read into.
    #[inline]
    pub fn context(&self) -> &'c Context {
        self.context
    }

    /// Where the next token starts, in bytes, for [`error_at`](Self::error_at).
    #[inline]
    pub fn offset(&self) -> usize {
        self.lexer.offset()
    }

    /// The file, line and column of `offset`.
    #[inline]
    pub fn location_at(&mut self, offset: usize) -> Location<'c> {
        let text = self.source.text();
        let (line, column) = self.lines.locate(text, offset.min(text.len()));
        Location::file(self.file, line, column.saturating_add(self.source.skipped_on(line)))
    }

    /// The location of the text as a whole. As in MLIR, that of a file is line 0, and that of a
    /// later piece of one is where the piece starts.
    pub(super) fn origin(&mut self) -> Location<'c> {
        if self.source.first_line() == 1 {
            Location::file(self.file, 0, 0)
        } else {
            self.location_at(0)
        }
    }

    /// An error at the next token.
    #[cold]
    pub fn error(&self, message: impl Display) -> Diagnostic {
        self.error_at(self.offset(), message)
    }

    /// An error at `offset`.
    #[cold]
    pub fn error_at(&self, offset: usize, message: impl Display) -> Diagnostic {
        self.place(offset, Diagnostic::error(message))
    }

    /// A note at `offset`, for [`Diagnostic::with_note`].
    #[cold]
    pub fn note_at(&self, offset: usize, message: impl Display) -> Diagnostic {
        self.place(offset, Diagnostic::note(message))
    }

    /// The error `expected WHAT, but found …`. It points just after the last token, since what is
    /// missing belongs there, even if the next token is lines away.
    #[cold]
    pub fn expected(&self, what: impl Display) -> Diagnostic {
        let rest = self.lexer.rest();
        let word = self.lexer.peek_word();
        let first = rest[..rest.len().min(4)].utf8_chunks().next();
        let found = match first.map(|chunk| chunk.valid().chars().next()) {
            None if self.offset() < self.source.text().len() => "nothing more".to_owned(),
            None => "the end of the input".to_owned(),
            Some(_) if !word.is_empty() => format!("'{word:.40}'"),
            Some(Some(letter)) if letter.is_ascii_graphic() => format!("'{letter}'"),
            Some(Some(letter)) => format!("the character U+{:04X}", u32::from(letter)),
            Some(None) => format!("the byte 0x{:02X}, which is not UTF-8", rest[0]),
        };
        let offset = Some(self.lexer.previous_end()).filter(|&end| end > 0);
        let message = format!("expected {what}, but found {found}");
        self.error_at(offset.unwrap_or(self.offset()), message)
    }

    #[cold]
    fn place(&self, offset: usize, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.at(self.source.position(offset.min(self.source.text().len())))
    }

    /// Points the error in `result`, if it has no place yet, at `offset`.
    #[inline]
    pub fn blame<T>(
        &self,
        offset: usize,
        result: crate::Result<T, impl Into<Diagnostic>>,
    ) -> Result<T> {
        result.map_err(|error| self.place(offset, error.into()))
    }

    /// Runs a rule that can lead back to itself. Every cycle in the grammar of types and
    /// attributes passes through here, which bounds the stack.
    #[inline]
    pub(super) fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_NESTING {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let parsed = rule(self);
        self.depth -= 1;
        parsed
    }

    #[cold]
    fn too_deep(&self) -> Diagnostic {
        self.error(format_args!(
            "types, attributes and expressions may be nested at most {MAX_NESTING} deep"
        ))
    }
}
