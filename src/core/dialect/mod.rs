//! What a dialect, an interface and an extension declare.
//!
//! Nothing here knows about contexts. Running an initializer gives a [`Built`] and running an
//! extension gives a [`Staged`]. These *products* are immutable, and a context decides when to
//! publish them.

mod answer;
mod builder;
mod built;
mod callback;
mod definition;
mod extension;
mod interface;
mod key;
mod members;
mod model;
mod stage;

pub(crate) use answer::{Answer, Membership};
pub use builder::DialectBuilder;
pub(crate) use built::{Built, Initialized};
pub(crate) use callback::{Watcher, Watchers};
pub use definition::{Dependency, Dialect, DialectDefinition};
pub use extension::{Extension, ExtensionFn};
pub(crate) use interface::InterfaceInfo;
pub use interface::{Accepts, Contributable, Interface, ModelOf, Verifier};
pub use key::Key;
pub(crate) use members::{Attachment, DIALECT_ITSELF, Member, conflict, invalid};
pub use members::{Kind, Target};
pub use model::Model;
#[cfg(feature = "tablegen")]
pub(crate) use model::{Deferred, Shelf};
pub use stage::Stage;
pub(crate) use stage::Staged;

/// A name that is usually a literal.
pub(crate) type Text = std::borrow::Cow<'static, str>;

/// The namespace of the dialect that every context has.
pub(crate) const BUILTIN: &str = "builtin";

/// What comes before the first dot, or all of `name` if it has none.
#[inline]
pub(crate) fn namespace_of(name: &str) -> &str {
    &name[..name.bytes().position(|byte| byte == b'.').unwrap_or(name.len())]
}

/// `name` without `namespace` and the dot, if that is how it starts.
#[inline]
pub(crate) fn mnemonic<'a>(name: &'a str, namespace: &str) -> Option<&'a str> {
    let (start, rest) = name.split_at_checked(namespace.len())?;
    rest.strip_prefix('.').filter(|_| crate::core::sync::same_text(start, namespace))
}
