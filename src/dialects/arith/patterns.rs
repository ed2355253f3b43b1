//! The patterns that `canonicalize` applies to `arith`.
