//! The registry and the context, through the public API.

mod appending;
#[path = "../catalogue/mod.rs"]
mod catalogue;
mod declarations;
mod events;
mod extensions;
mod failures;
mod forks;
mod interfaces;
mod loading;
// MLIR's extensions attach to the operations of `builtin`.
#[cfg(feature = "ir")]
mod mlir_graph;
mod order;
mod pool;
mod random_graphs;
mod registry;
mod support;
