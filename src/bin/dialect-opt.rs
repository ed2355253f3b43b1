//! Reads, checks and prints MLIR text with the dialects that come with the crate.

use std::process::ExitCode;

use dialect_registry::{DialectRegistry, driver};

fn main() -> ExitCode {
    driver::main(&DialectRegistry::new())
}
