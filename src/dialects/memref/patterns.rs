//! The patterns that `canonicalize` applies to `memref`.
