//! The patterns that `canonicalize` applies to `func`.
