//! Reads, checks and prints MLIR text with the dialects that come with the crate.

use std::process::ExitCode;

use dialect_registry::{DialectRegistry, driver, register_all_dialects};

// IR is many small nodes, which the system allocator is slow to hand out and take back.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let registry = DialectRegistry::new();
    register_all_dialects(&registry).expect("the bundled dialects have distinct namespaces");
    driver::main(&registry)
}
