//! What `scf` and `memref` both need.

#![cfg_attr(not(all(feature = "memref", feature = "scf")), allow(dead_code))]

pub(crate) mod edit;
pub(crate) mod index_list;
pub(crate) mod region_flow;

/// Returns an error at `op` unless the condition holds.
macro_rules! require {
    ($op:expr, $condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($op.error(format_args!($($message)+)));
        }
    };
}
pub(crate) use require;
