//! What is available to be loaded.

mod dialect_registry;
mod difference;
mod frozen;
#[cfg(feature = "linked")]
mod linked;

pub use dialect_registry::{DialectList, DialectRegistry};
pub use difference::RegistryDifference;
pub(crate) use frozen::{Available, EVERY_DIALECT, Frozen, Registered, home_of, with_dependencies};
#[cfg(feature = "linked")]
pub use linked::LinkedRegistration;
#[cfg(feature = "linked")]
pub(crate) use linked::register_linked;
