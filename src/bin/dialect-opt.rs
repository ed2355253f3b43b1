//! Reads, checks and prints MLIR text with the dialects that come with the crate.

use std::process::ExitCode;

use dialect_registry::{
    DialectRegistry, PassRegistry, dialects, driver, register_all_dialects, transforms,
};

// IR is many small nodes, which the system allocator is slow to hand out and take back.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let (registry, passes) = (DialectRegistry::new(), PassRegistry::new());
    register_all_dialects(&registry).expect("the bundled dialects have distinct namespaces");
    dialects::register_all_inlining(&registry);
    #[cfg(any(feature = "arith", feature = "func"))]
    transforms::llvm::register_all_llvm_translations(&registry);
    transforms::register_all_passes(&passes).expect("the bundled passes have distinct names");
    driver::main(&registry, &passes)
}
