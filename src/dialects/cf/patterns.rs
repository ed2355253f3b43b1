//! The patterns that `canonicalize` applies to `cf`.
