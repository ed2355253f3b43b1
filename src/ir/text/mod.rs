//! MLIR's text format, in and out.

pub(super) mod literal;
pub mod parser;
pub(super) mod printer;
