//! The dialect `builtin`, and the public constructors of registries and contexts, which all have
//! it.
//!
//! This is the one place where the core meets the IR.

use std::sync::{Arc, LazyLock};

use crate::core::dialect::Built;
use crate::core::registry::Frozen;
use crate::core::sync::lazy_static;
use crate::{Context, Dialect, DialectBuilder, DialectDefinition, DialectRegistry, Result};

/// The `builtin` dialect. It is in every registry and is loaded in every context.
///
/// With the feature `ir` it has MLIR's builtin operations, types and attributes, and otherwise
/// nothing.
pub struct Builtin;

impl Dialect for Builtin {
    const NAMESPACE: &'static str = crate::core::dialect::BUILTIN;

    fn initialize(_dialect: &mut DialectBuilder) -> Result<Self> {
        #[cfg(feature = "ir")]
        crate::dialects::builtin::declare(_dialect);
        Ok(Self)
    }
}

/// An initialized dialect belongs to no context, so all of them share this one.
static BUILTIN: LazyLock<Arc<Built>> = LazyLock::new(|| {
    DialectDefinition::of::<Builtin>().build().expect("builtin's declarations are valid")
});

impl DialectRegistry {
    /// A registry that holds `builtin` alone.
    #[inline]
    pub fn new() -> Self {
        Self::with_builtin(DialectDefinition::of::<Builtin>())
    }

    /// Adds what linked crates submitted with [`link_registration!`](crate::link_registration),
    /// or on an error nothing.
    #[cfg(feature = "linked")]
    pub fn add_linked(&self) -> Result<()> {
        let linked = Self::new();
        crate::core::registry::register_linked(&linked)?;
        linked.append_to(self)
    }
}

impl Default for DialectRegistry {
    fn default() -> Self {
        Self::new()
    }
}

impl Context {
    /// A context that knows `builtin` alone.
    pub fn new() -> Self {
        lazy_static! {
            static ref BARE: Arc<Frozen> =
                DialectRegistry::new().freeze().expect("builtin has no dependencies");
        }
        Self::first(Arc::clone(&BARE), &BUILTIN).expect("builtin loads")
    }

    /// A context that can load what `registry` holds now.
    ///
    /// It loads only `builtin`, and fails if an extension of `builtin` does, or if the registry has
    /// a hook for no dialect or two dialects that need different dependencies of one name.
    pub fn with_registry(registry: &DialectRegistry) -> Result<Self> {
        Self::first(registry.freeze()?, &BUILTIN)
    }
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}
