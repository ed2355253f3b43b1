//! `fixed-opt`: `dialect-opt` with a dialect of fixed-point numbers and a pass that lowers it.
//! `docs/defining-dialects.md` walks through it.
//!
//! ```sh
//! cargo run --example fixed-opt -- examples/fixed-opt/root.mlir \
//!     --pass-pipeline='builtin.module(inline,lower-fixed,func.func(canonicalize,convert-scf-to-cf))' --mlir-to-llvmir | lli
//! ```

mod dialect;
mod lower;

use std::process::ExitCode;

use dialect_registry::dialects::{
    arith::Arith, cf::Cf, func::Func, register_all_inlining, scf::Scf,
};
use dialect_registry::transforms::llvm::register_all_llvm_translations;
use dialect_registry::transforms::register_all_passes;
use dialect_registry::{DialectRegistry, Extension, PassRegistry, Result, driver};

fn main() -> Result<ExitCode> {
    let registry = DialectRegistry::new();
    registry.insert::<(dialect::Fixed, Arith, Cf, Func, Scf)>()?;
    registry.add_extension(Extension::new(lower::patterns));
    register_all_inlining(&registry);
    register_all_llvm_translations(&registry);

    let passes = PassRegistry::new();
    passes.register(lower::pass)?;
    register_all_passes(&passes)?;

    Ok(driver::main(&registry, &passes))
}
