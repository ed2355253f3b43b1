//! What is available to be loaded.

mod available;
mod dialect_registry;
mod difference;
mod extensions;
#[cfg(feature = "linked")]
mod linked;
mod sorted;
mod tiers;

pub(crate) use available::Available;
pub use dialect_registry::{DialectList, DialectRegistry};
pub use difference::RegistryDifference;
#[cfg(feature = "linked")]
pub use linked::LinkedRegistration;
#[cfg(feature = "linked")]
pub(crate) use linked::register_linked;
pub(crate) use sorted::{HasNamespace, Sorted};
pub(crate) use tiers::{Tier, Tiers};
