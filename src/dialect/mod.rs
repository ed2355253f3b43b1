//! What a dialect, an interface and an extension declare.
//!
//! Nothing here knows about contexts. Running an initializer gives a [`Built`] and running an
//! extension gives a [`Staged`]; both are immutable, and the context decides when to publish them.

mod builder;
mod callback;
mod definition;
mod extension;
mod interface;
mod key;
mod members;
mod model;
mod stage;

pub(crate) use builder::Built;
pub use builder::DialectBuilder;
pub use definition::{Dependency, Dialect, DialectDefinition};
pub use extension::{Extension, ExtensionFn};
pub(crate) use interface::InterfaceInfo;
pub use interface::{Accepts, Interface, ModelOf, Verifier};
pub use key::Key;
pub(crate) use members::{Attachments, DIALECT_ITSELF, Members, conflict};
pub use members::{Kind, Target};
pub use model::Model;
pub use stage::Stage;
pub(crate) use stage::{Effects, Origin, Staged};

/// A name that is usually a literal.
pub(crate) type Text = std::borrow::Cow<'static, str>;

/// The namespace of the dialect that every context has.
pub(crate) const BUILTIN: &str = "builtin";

/// What comes before the first dot, or all of `name` if it has none.
pub(crate) fn namespace_of(name: &str) -> &str {
    &name[..name.bytes().position(|byte| byte == b'.').unwrap_or(name.len())]
}
