//! The dialects that come with the crate.

pub mod builtin;
