//! The dialects that come with the crate.

pub mod builtin;
#[cfg(feature = "irdl")]
pub mod irdl;
