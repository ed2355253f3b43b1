//! The pass manager, the bundled passes and the translation to LLVM IR.

#![cfg(all(feature = "cf", feature = "func", feature = "memref", feature = "scf"))]

mod bounds;
mod cancelling;
mod canonicalize;
#[cfg(feature = "cli")]
mod command_line;
mod conversion;
mod cse;
mod dumps;
#[cfg(feature = "plugins")]
mod from_c;
mod inline;
mod llvm;
mod loading;
mod loop_invariants;
mod rewriting;
mod running;
mod scale;
mod sccp;
mod schedules;
mod support;
mod symbols;
mod text;
mod toy;
mod watching;
