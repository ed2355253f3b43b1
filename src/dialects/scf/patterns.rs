//! The patterns that `canonicalize` applies to `scf`.
