//! Dialects defined at run time.

#![cfg(feature = "irdl")]

mod alternatives;
mod ambiguous_formats;
mod builder;
#[cfg(feature = "cli")]
mod command_line;
mod custom_forms;
mod malformed;
mod random;
mod registering;
mod scale;
#[cfg(feature = "cli")]
mod versus_mlir;

use dialect_registry::irdl::{self, DialectSpec, Reader};
use dialect_registry::{Context, Diagnostic, Module, Source};

fn read(text: &str) -> Result<Vec<DialectSpec>, Diagnostic> {
    Reader::new().parse(&Context::new(), Source::new("in.irdl", text.as_bytes()))
}

fn load(context: &Context, text: &str) -> Result<(), Diagnostic> {
    irdl::append(context, read(text)?)
}

fn context_with(text: &str) -> Context {
    let context = Context::new();
    load(&context, text).unwrap();
    context
}

/// The message of the error in `text`, if there is one.
fn fault(context: &Context, text: &str) -> Option<String> {
    Module::parse(context, text).err().map(|error| error.message().to_owned())
}

#[track_caller]
fn assert_mentions(error: impl ToString, parts: &[&str]) {
    let error = error.to_string();
    assert!(parts.iter().all(|part| error.contains(part)), "{parts:?} not all in: {error}");
}
