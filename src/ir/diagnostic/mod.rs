//! Diagnostics: what went wrong and where, as plain values.
//!
//! A function that fails *returns* its [`Diagnostic`]. Anything else worth saying (a warning, a
//! remark, a second error) is *emitted* to the handlers of the context. Whoever ends up holding a
//! returned diagnostic, such as the driver, emits that too.

mod handlers;
mod source;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use handlers::HandlerId;
pub use source::{Excerpt, Source};

use self::source::printable;
use crate::ir::{Location, LocationKind, OwnedAttribute, StringAttr};
use crate::{Context, Error, ErrorKind};

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    /// The work failed.
    Error,
    /// The work went on, but something looks wrong.
    Warning,
    /// Information.
    Remark,
    /// Detail that belongs to another diagnostic.
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Remark => "remark",
            Severity::Note => "note",
        })
    }
}

/// A place in a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    /// The name of the file.
    pub file: Arc<str>,
    /// The line, counted from 1.
    pub line: u32,
    /// The column, counted in bytes from 1.
    pub column: u32,
}

impl Position {
    /// The place at `line` and `column` of `file`.
    pub fn new(file: impl Into<Arc<str>>, line: u32, column: u32) -> Self {
        Position { file: file.into(), line, column }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", printable(self.file.as_bytes()), self.line, self.column)
    }
}

/// A message about the user's input, with its place and notes. It borrows nothing and is one word
/// wide, so it is cheap as the error of a `Result`.
///
/// ```
/// use dialect_registry::ir::Position;
/// use dialect_registry::{Diagnostic, Source};
///
/// let diagnostic = Diagnostic::error("expected a type")
///     .at(Position::new("a.mlir", 1, 6))
///     .with_source(&Source::new("a.mlir", "%x : 42"));
/// assert_eq!(diagnostic.to_string(), "a.mlir:1:6: error: expected a type\n%x : 42\n     ^");
/// ```
#[derive(Clone)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone)]
struct Parts {
    severity: Severity,
    message: String,
    position: Option<Position>,
    excerpt: Option<Excerpt>,
    notes: Vec<Diagnostic>,
    cause: Option<Error>,
    /// The location that it was made at, if that says more than its position.
    location: Option<OwnedAttribute>,
    /// The handlers that left it to a capture, each with the id of its context.
    declined_by: Vec<(u64, HandlerId)>,
}

/// The file in the position of a [report](Diagnostic::report).
const REPORT: &str = "<report>";

impl Diagnostic {
    /// A diagnostic with no place yet. A message of more than 48 KiB loses its middle.
    #[cold]
    pub fn new(severity: Severity, message: impl fmt::Display) -> Self {
        Self::unabridged(severity, crate::core::error::abridged(message))
    }

    pub(crate) fn unabridged(severity: Severity, message: String) -> Self {
        Diagnostic(Box::new(Parts {
            severity,
            message,
            position: None,
            excerpt: None,
            notes: Vec::new(),
            cause: None,
            location: None,
            declined_by: Vec::new(),
        }))
    }

    /// Text for people that travels among diagnostics to keep its place in their order.
    pub(crate) fn report(text: &str) -> Self {
        Self::unabridged(Severity::Note, text.to_owned()).at(Position::new(REPORT, 0, 0))
    }

    /// Its text, if it is a [report](Self::report).
    pub(crate) fn report_text(&self) -> Option<&str> {
        (self.severity() == Severity::Note && &*self.position()?.file == REPORT)
            .then(|| self.message())
    }

    /// An error.
    pub fn error(message: impl fmt::Display) -> Self {
        Self::new(Severity::Error, message)
    }

    /// A warning.
    pub fn warning(message: impl fmt::Display) -> Self {
        Self::new(Severity::Warning, message)
    }

    /// A remark.
    pub fn remark(message: impl fmt::Display) -> Self {
        Self::new(Severity::Remark, message)
    }

    /// A note, for [`with_note`](Self::with_note).
    pub fn note(message: impl fmt::Display) -> Self {
        Self::new(Severity::Note, message)
    }

    /// Gives the diagnostic a place, unless it has one: the innermost caller knows best.
    #[must_use]
    pub fn at(mut self, position: impl Into<Option<Position>>) -> Self {
        if self.0.position.is_none() {
            self.0.position = position.into();
        }
        self
    }

    /// Like [`at`](Self::at), and keeps the whole of a name, call site, range or fusion for
    /// [`location`](Self::location).
    #[must_use]
    pub fn at_location(mut self, location: Location<'_>) -> Self {
        let is_point = |kind| matches!(kind, LocationKind::File { line, column, end_line, end_column, .. } if (line, column) == (end_line, end_column));
        if self.0.position.is_none() && !location.is_unknown() && !is_point(location.kind()) {
            self.0.location = Some(location.to_attribute().into());
        }
        self.at(location.position())
    }

    /// Adds a note.
    #[must_use]
    pub fn with_note(mut self, note: Diagnostic) -> Self {
        self.0.notes.push(note);
        self
    }

    /// Puts `prefix` in front of the message, as in `'toy.add' op …`.
    #[must_use]
    pub fn with_prefix(mut self, prefix: impl fmt::Display) -> Self {
        self.0.message.insert_str(0, &prefix.to_string());
        self
    }

    /// Quotes `source` in the diagnostic and in its notes, wherever they point into it.
    #[must_use]
    pub fn with_source(mut self, source: &Source<'_>) -> Self {
        if self.0.excerpt.is_none() {
            self.0.excerpt = self.position().and_then(|position| source.excerpt(position));
        }
        let notes = std::mem::take(&mut self.0.notes);
        self.0.notes = notes.into_iter().map(|note| note.with_source(source)).collect();
        self
    }

    /// How serious it is.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// The message alone, without place, severity or notes.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where it points, if anywhere.
    pub fn position(&self) -> Option<&Position> {
        self.0.position.as_ref()
    }

    /// Where it points, as a location of `context`.
    pub fn location<'c>(&self, context: &'c Context) -> Location<'c> {
        let whole = self.0.location.and_then(|location| location.get(context).ok()?.as_location());
        let point =
            |at: &Position| Location::file(StringAttr::new(context, &*at.file), at.line, at.column);
        whole.or_else(|| self.position().map(point)).unwrap_or_else(|| Location::unknown(context))
    }

    /// The line it points at, if the source was at hand.
    pub fn excerpt(&self) -> Option<&Excerpt> {
        self.0.excerpt.as_ref()
    }

    /// Its notes, in the order they were added.
    pub fn notes(&self) -> &[Diagnostic] {
        &self.0.notes
    }

    /// The registry or loading error that it was made from, if any.
    pub fn cause(&self) -> Option<&Error> {
        self.0.cause.as_ref()
    }

    /// The kind of its [cause](Self::cause), or else [`ErrorKind::Other`].
    pub fn kind(&self) -> ErrorKind {
        self.cause().map_or(ErrorKind::Other, Error::kind)
    }
}

#[derive(Default)]
struct QuotesOperations(AtomicBool);

impl Clone for QuotesOperations {
    fn clone(&self) -> Self {
        QuotesOperations(self.0.load(Relaxed).into())
    }
}

impl Context {
    /// Sets whether an error about an operation has a note that quotes it, for IR that has no
    /// source to point into. It is off in Rust, and on in C and Python.
    pub fn quote_operations(&self, quote: bool) {
        self.inherited_state::<QuotesOperations>().0.store(quote, Relaxed);
    }

    pub(crate) fn quotes_operations(&self) -> bool {
        self.inherited_state::<QuotesOperations>().0.load(Relaxed)
    }
}

impl From<Error> for Diagnostic {
    #[cold]
    fn from(error: Error) -> Self {
        if let Some(whole) = error.origin::<Diagnostic>() {
            return whole.clone();
        }
        let mut diagnostic = Diagnostic::error(&error);
        diagnostic.0.cause = Some(error);
        diagnostic
    }
}

/// With this, `?` works both ways, so a function may return either type. Nothing is lost: turned
/// back, the error is the same diagnostic, with its place and notes.
///
/// ```
/// use dialect_registry::{Context, Diagnostic, Result, parse_module};
///
/// fn count(context: &Context, text: &str) -> Result<usize> {
///     Ok(parse_module(context, text)?.root().children().count())
/// }
/// let error = count(&Context::new(), "\n oops").unwrap_err();
/// assert_eq!(Diagnostic::from(error).position().unwrap().line, 2);
/// ```
impl From<Diagnostic> for Error {
    #[cold]
    fn from(diagnostic: Diagnostic) -> Self {
        Error::wrapping(diagnostic.kind(), diagnostic)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(position) = self.position() {
            write!(f, "{position}: ")?;
        }
        write!(f, "{}: {}", self.severity(), printable(self.message().as_bytes()))?;
        if let Some(excerpt) = self.excerpt() {
            write!(f, "\n{excerpt}")?;
        }
        self.notes().iter().try_for_each(|note| write!(f, "\n{note}"))
    }
}

/// The same as `Display`, so that `unwrap` and `main` show a readable message.
impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Diagnostic {}
