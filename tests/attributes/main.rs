//! Types, attributes and locations: interning, construction and printing.

#![cfg(feature = "ir")]

mod affine;
mod aliases;
mod builtin;
mod constants;
mod dialects;
mod fitting;
mod floats;
mod forks;
mod slices;
mod uniquer;
#[cfg(feature = "cli")]
mod versus_mlir;

use dialect_registry::{Context, Result};

/// A context that accepts opaque types and attributes.
fn lenient_context() -> Context {
    let context = Context::new();
    context.allow_unregistered_dialects(true);
    context
}

#[track_caller]
fn assert_prints(made: Result<impl ToString>, expected: &str) {
    assert_eq!(made.unwrap().to_string(), expected);
}

#[track_caller]
fn assert_refused(made: Result<impl std::fmt::Debug>, phrase: &str) {
    let message = made.unwrap_err().to_string();
    assert!(message.contains(phrase), "{message:?} lacks {phrase:?}");
}
