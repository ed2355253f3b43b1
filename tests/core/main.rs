//! The registry and the context, through the public API.

#[path = "../catalogue/mod.rs"]
mod catalogue;
mod declarations;
mod events;
mod extensions;
mod failures;
mod interfaces;
mod loading;
mod mlir_graph;
mod random_graphs;
mod registry;
mod support;
