//! A function with its description, cheap to clone.

use std::sync::Arc;

/// Dialects that are Rust types, and extensions that are plain functions, are `Static`: making,
/// cloning and dropping one allocates nothing and counts no references.
pub(super) enum Callback<Header: 'static, F: ?Sized + 'static> {
    Static(&'static Header, &'static F),
    Counted(Arc<Both<Header, F>>),
}

pub(super) struct Both<Header, F: ?Sized>(pub(super) Header, pub(super) F);

impl<Header, F: ?Sized> Callback<Header, F> {
    #[inline]
    pub(super) fn header(&self) -> &Header {
        match self {
            Self::Static(header, _) => header,
            Self::Counted(both) => &both.0,
        }
    }

    pub(super) fn function(&self) -> &F {
        match self {
            Self::Static(_, function) => function,
            Self::Counted(both) => &both.1,
        }
    }
}

impl<Header, F: ?Sized> Clone for Callback<Header, F> {
    #[inline]
    fn clone(&self) -> Self {
        match self {
            Self::Static(header, function) => Self::Static(header, function),
            Self::Counted(both) => Self::Counted(Arc::clone(both)),
        }
    }
}
