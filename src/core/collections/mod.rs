//! Single-threaded collections that registries and contexts are made of.

mod indexed;
mod sorted;
mod tiers;

pub(crate) use indexed::Indexed;
pub(crate) use sorted::{HasNamespace, Sorted};
pub(crate) use tiers::{Tier, Tiers};
