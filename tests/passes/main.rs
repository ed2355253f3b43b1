//! The pass manager, the bundled passes and the translation to LLVM IR.

#![cfg(all(feature = "cf", feature = "func", feature = "memref", feature = "scf"))]

mod bounds;
mod canonicalize;
#[cfg(feature = "cli")]
mod command_line;
mod conversion;
mod cse;
#[cfg(feature = "plugins")]
mod from_c;
mod llvm;
mod loading;
mod rewriting;
mod running;
mod scale;
mod schedules;
mod support;
mod text;
