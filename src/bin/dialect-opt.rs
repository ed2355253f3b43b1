//! Reads, checks and prints MLIR text with the dialects that come with the crate.

use std::process::ExitCode;

use dialect_registry::{DialectRegistry, PassRegistry, Result, driver, register_all_dialects, transforms};

// IR is many small nodes, which the system allocator is slow to hand out and take back.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let (registry, passes) = (DialectRegistry::new(), PassRegistry::new());
    register_all_dialects(&registry).expect("the bundled dialects have distinct namespaces");
    #[cfg(any(feature = "arith", feature = "func"))]
    transforms::llvm::register_all_llvm_translations(&registry);
    register_passes(&passes).expect("the bundled passes have distinct names");
    driver::main(&registry, &passes)
}

/// The bundled passes, with the options under which they print the MLIR that `mlir-opt` prints.
fn register_passes(passes: &PassRegistry) -> Result<()> {
    #[cfg(all(feature = "cf", feature = "scf"))]
    {
        // LLVM IR is there to be run, not compared.
        let prints_llvm = std::env::args_os().any(|argument| argument.to_string_lossy().contains("-mlir-to-llvmir"));
        passes.register(move || transforms::ConvertScfToCf { narrow_switch: !prints_llvm })?;
    }
    passes.register(transforms::Canonicalize::default)?;
    passes.register(transforms::Cse::default)?;
    passes.register(transforms::PrintOpStats::default)
}
