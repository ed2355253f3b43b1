//! Reading MLIR text, through the library and through `dialect-opt`.

#![cfg(feature = "ir")]

mod bad_input;
#[path = "../catalogue/mod.rs"]
mod catalogue;
mod corpus;
mod diagnostics;
mod dialects;
#[cfg(feature = "cli")]
mod driver;
mod errors;
mod large;
mod parallel;
mod round_trip;
mod syntax;

use dialect_registry::{Context, Diagnostic, PrintOptions, Source, parse_module};

/// A context that keeps whatever it does not know.
fn lenient() -> Context {
    let context = Context::new();
    context.allow_unregistered_dialects(true);
    context
}

fn reprint_with(text: impl AsRef<[u8]>, options: &PrintOptions) -> Result<String, Diagnostic> {
    Ok(parse_module(&lenient(), Source::new("in", &text))?.root().to_text(options))
}

#[track_caller]
fn reprint(text: impl AsRef<[u8]>) -> String {
    reprint_with(text, &PrintOptions::default()).unwrap()
}

#[track_caller]
fn error(text: impl AsRef<[u8]>) -> Diagnostic {
    reprint_with(text, &PrintOptions::default()).unwrap_err()
}

/// An operation that has `attribute` under the name `a`.
fn holding(attribute: &str) -> String {
    format!("\"t.op\"() {{a = {attribute}}} : () -> ()\n")
}
