//! Dialects that `dialect-import` has made from TableGen.
//!
//! The tool writes one file for each dialect into a folder. [`register_folder`] only lists that
//! folder, and a dialect reads its file when some thread first needs it. What the records leave to
//! C++ is either accepted unchecked, or comes from a [`SyntaxHook`](crate::define::SyntaxHook) or a
//! [`DirectiveHook`](crate::define::DirectiveHook).
//!
//! ```no_run
//! use dialect_registry::{Context, DialectRegistry, parse_module, tablegen};
//!
//! let registry = DialectRegistry::new();
//! tablegen::register_folder(&registry, "dialects")?;
//! let context = Context::with_registry(&registry)?;
//! let module = parse_module(&context, "%0 = tensor.empty() : tensor<4xf32>")?;
//! # Ok::<(), dialect_registry::Diagnostic>(())
//! ```
//!
//! `docs/tablegen.md` is the guide.

mod enumeration;
mod file;
mod folder;
#[cfg(feature = "tablegen-hooks")]
mod hooks;
#[cfg(feature = "cli")]
pub(crate) mod import;
mod operation;
mod parametric;
mod predicate;
mod rules;
mod schema;
mod spelling;

pub use folder::{ImportedDialect, append_folder, register_folder};
