//! The error of every call that is not about a place in the source.

use std::any::Any;
use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

/// The result of a registry or context call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. The message names the cause and the cure.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    /// The error of a higher layer that this one stands for, which that layer can get back whole.
    #[cfg_attr(not(feature = "ir"), expect(dead_code, reason = "the core has no such errors"))]
    origin: Option<Arc<AssertUnwindSafe<Box<dyn Any + Send + Sync>>>>,
}

impl PartialEq for Details {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.message == other.message
    }
}

impl Eq for Details {}

/// The cause of an [`Error`], for programs to match on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No dialect is registered under a namespace.
    UnknownDialect,
    /// Two different dialects claim one namespace.
    NamespaceClash,
    /// A dialect or extension declared something malformed, twice, or outside its own dialects.
    InvalidDeclaration,
    /// Two different models of one interface were attached to one target.
    ConflictingModels,
    /// An interface was promised and nothing provides it.
    OpenPromise,
    /// A callback asked the context for something that is waiting for that callback.
    LoadCycle,
    /// An initializer or extension panicked.
    Panicked,
    /// An id names something that has been erased, or that is in another module.
    #[cfg(feature = "ir")]
    NotInModule,
    /// An operation has no operand, result or successor at that position.
    #[cfg(feature = "ir")]
    OutOfRange,
    /// What was to be erased still has a use.
    #[cfg(feature = "ir")]
    StillUsed,
    /// A type, attribute, location or module belongs to another context.
    #[cfg(feature = "ir")]
    OtherContext,
    /// An edit would break the structure of the IR in some other way.
    #[cfg(feature = "ir")]
    InvalidEdit,
    /// A run was [cancelled](crate::Cancellation).
    #[cfg(feature = "ir")]
    Cancelled,
    /// Anything else, including errors made by [`Error::new`].
    Other,
}

impl Error {
    /// An error for an initializer or extension to return.
    #[cold]
    pub fn new(message: impl fmt::Display) -> Self {
        Self::with_kind(ErrorKind::Other, message)
    }

    #[cold]
    pub(crate) fn with_kind(kind: ErrorKind, message: impl fmt::Display) -> Self {
        let message = abridged(message);
        Self(Box::new(Details { kind, message, origin: None }))
    }

    /// An error that reads as `origin` does, and keeps it.
    #[cfg(feature = "ir")]
    pub(crate) fn wrapping(kind: ErrorKind, origin: impl fmt::Display + Any + Send + Sync) -> Self {
        let mut error = Self::with_kind(kind, &origin);
        error.0.origin = Some(Arc::new(AssertUnwindSafe(Box::new(origin))));
        error
    }

    /// What it [wraps](Self::wrapping), if that is a `T`.
    #[cfg(feature = "ir")]
    pub(crate) fn origin<T: Any>(&self) -> Option<&T> {
        self.0.origin.as_ref()?.0.downcast_ref()
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Says what was being done, and keeps the kind.
    #[cold]
    pub(crate) fn during(self, activity: impl fmt::Display) -> Self {
        Self::with_kind(self.kind(), format_args!("{activity}: {self}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}

/// `message` without its middle if it is very long, as it can be when it quotes the input. The
/// cause is at its start and the cure at its end.
pub(crate) fn abridged(message: impl fmt::Display) -> String {
    const KEPT_AT_EACH_END: usize = 16 << 10;
    let message = message.to_string();
    if message.len() <= 3 * KEPT_AT_EACH_END {
        return message;
    }
    let head = &message[..message.floor_char_boundary(KEPT_AT_EACH_END)];
    let tail = &message[message.ceil_char_boundary(message.len() - KEPT_AT_EACH_END)..];
    format!("{head} ... {tail}")
}

/// Runs `callback`, and gives the message of its panic if it panics.
#[inline]
pub(crate) fn catch_panic<T>(callback: impl FnOnce() -> T) -> Result<T> {
    #[cold]
    fn describe(payload: Box<dyn Any + Send>) -> Error {
        let message = payload.downcast_ref::<&str>().copied();
        let message = message.or_else(|| payload.downcast_ref::<String>().map(String::as_str));
        let message = message.unwrap_or("(no message)");
        Error::with_kind(ErrorKind::Panicked, format_args!("panicked: {message}"))
    }
    std::panic::catch_unwind(AssertUnwindSafe(callback)).map_err(describe)
}
