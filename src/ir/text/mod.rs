//! MLIR's text format, in and out.

pub mod parser;
pub(super) mod printer;
