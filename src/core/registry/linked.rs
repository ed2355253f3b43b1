//! The registry that crates join by being linked.

use super::DialectRegistry;
use crate::core::error::Result;

/// A function submitted with [`link_registration!`](crate::link_registration).
#[doc(hidden)]
pub struct LinkedRegistration {
    pub name: &'static str,
    pub register: fn(&DialectRegistry) -> Result<()>,
}

inventory::collect!(LinkedRegistration);

/// Has a registering function run by [`DialectRegistry::add_linked`], in any program that links
/// this crate. Nothing is registered anywhere until the program asks.
///
/// ```
/// use dialect_registry::{DialectRegistry, Result, link_registration};
///
/// fn register_toy(registry: &DialectRegistry) -> Result<()> {
///     registry.insert_dynamic("toy", |_| Ok(()))
/// }
/// link_registration!(register_toy);
///
/// let registry = DialectRegistry::new();
/// assert!(registry.get("toy").is_none());
/// registry.add_linked()?;
/// assert!(registry.get("toy").is_some());
/// # Ok::<(), dialect_registry::Error>(())
/// ```
#[macro_export]
macro_rules! link_registration {
    ($register:path) => {
        $crate::inventory::submit! {
            $crate::LinkedRegistration { name: concat!(module_path!(), "::", stringify!($register)), register: $register }
        }
    };
}

/// Runs every linked function on `registry`, in order of their paths, not of linking.
pub(crate) fn register_linked(registry: &DialectRegistry) -> Result<()> {
    let mut linked: Vec<_> = inventory::iter::<LinkedRegistration>().collect();
    linked.sort_by_key(|registration| registration.name);
    linked.into_iter().try_for_each(|LinkedRegistration { name, register }| {
        register(registry)
            .map_err(|error| error.during(format_args!("in the linked registration `{name}`")))
    })
}
