//! What `scf`, `memref` and the hooks of imported dialects have in common.

#![cfg_attr(
    not(all(feature = "memref", feature = "scf", feature = "tablegen-hooks")),
    allow(unused)
)]

pub(crate) mod edit;
pub(crate) mod index_list;
pub(crate) mod region_flow;
pub(crate) mod syntax;

/// Returns an error at `op` unless the condition holds.
macro_rules! require {
    ($op:expr, $condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($op.error(format_args!($($message)+)));
        }
    };
}
pub(crate) use require;
