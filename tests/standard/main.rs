//! Declared operations, and the `func`, `arith` and `cf` dialects.
#![cfg(all(feature = "func", feature = "cf"))]

mod arith_patterns;
mod branch_patterns;
mod building;
mod canonical;
mod declarations;
mod equivalence;
mod folding;
mod hooks;
mod refusals;
mod syntax;

use dialect_registry::{Context, DialectRegistry, register_all_dialects};

fn context() -> Context {
    let registry = DialectRegistry::new();
    register_all_dialects(&registry).unwrap();
    Context::with_registry(&registry).unwrap()
}
