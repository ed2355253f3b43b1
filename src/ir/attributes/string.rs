//! Interned strings.

use std::borrow::Cow;
use std::fmt;

use super::{Attribute, AttributeKind};
use crate::Context;
use crate::core::sync::same_bytes;
use crate::ir::uniquer::key;

/// An [`Attribute`] that is known to be a string. Names of attributes, symbols and files are these.
///
/// It displays as its bare text, where the attribute displays in quotes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StringAttr<'c>(Attribute<'c>);

impl<'c> StringAttr<'c> {
    /// Interns `text`, which may be any bytes.
    #[inline]
    pub fn new(context: &'c Context, text: impl AsRef<[u8]>) -> Self {
        Self::from_bytes(context, text.as_ref())
    }

    fn from_bytes(context: &'c Context, bytes: &[u8]) -> Self {
        let ty = None;
        Self(Attribute::leaf(context, key!(AttributeKind::String { bytes, ty })))
    }

    /// The context that owns this string.
    #[inline]
    pub fn context(self) -> &'c Context {
        self.0.context()
    }

    /// The text.
    #[inline]
    pub fn as_bytes(self) -> &'c [u8] {
        match self.0.kind() {
            AttributeKind::String { bytes, .. } => bytes,
            _ => unreachable!("only strings are wrapped"),
        }
    }

    #[inline]
    pub(in crate::ir) fn address(self) -> usize {
        self.0.0.address()
    }

    /// The text, if it is UTF-8.
    pub fn to_str(self) -> Option<&'c str> {
        str::from_utf8(self.as_bytes()).ok()
    }

    /// The text, with U+FFFD for what is not UTF-8.
    pub fn to_str_lossy(self) -> Cow<'c, str> {
        String::from_utf8_lossy(self.as_bytes())
    }
}

impl<'c> Attribute<'c> {
    /// This attribute as a string, if it is one.
    #[inline]
    pub fn as_string(self) -> Option<StringAttr<'c>> {
        matches!(self.kind(), AttributeKind::String { .. }).then_some(StringAttr(self))
    }
}

impl<'c> From<StringAttr<'c>> for Attribute<'c> {
    #[inline]
    fn from(string: StringAttr<'c>) -> Self {
        string.0
    }
}

impl PartialEq<&str> for StringAttr<'_> {
    #[inline]
    fn eq(&self, text: &&str) -> bool {
        same_bytes(self.as_bytes(), text.as_bytes())
    }
}

impl fmt::Display for StringAttr<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.to_str_lossy())
    }
}

impl fmt::Debug for StringAttr<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}
