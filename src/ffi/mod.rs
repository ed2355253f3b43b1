//! The part of the C API that plugins share with the C library.
//!
//! A plugin gets these functions as a [table](DrHost), and the package `dialect-registry-c` exports
//! them by name and adds those that only an embedder needs. Every function is written in
//! [`c_api!`](crate::c_api), which keeps failures and panics on this side of the boundary, and from
//! which the C headers are generated. This is the only folder that erases lifetimes.
//!
//! All of them have one safety contract, which is MLIR's: a handle is null or names something that
//! still exists, a pointer has as many items behind it as its count says, and no thread changes IR
//! that another is using. The folder is public for that package's sake, so whatever relies on the
//! contract, or stores what is later relied on, is `unsafe` or private.

#![allow(
    non_snake_case,
    clippy::missing_safety_doc,
    reason = "MLIR's names, and one contract for all"
)]

#[cfg(not(all(target_pointer_width = "64", target_endian = "little")))]
compile_error!("the C API needs a 64-bit little-endian target; turn off the `plugins` feature");

mod boundary;
mod builtin;
mod bundle;
mod context;
mod handles;
mod host;
mod ir;
mod support;

pub use boundary::*;
pub use builtin::*;
pub use bundle::*;
pub use context::*;
pub use handles::*;
pub use host::*;
pub use ir::*;
pub use support::*;
