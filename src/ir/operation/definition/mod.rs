//! What a dialect says about an operation: its hooks, traits and default attributes.

pub(crate) mod defaults;
pub(crate) mod hooks;
pub(crate) mod traits;
