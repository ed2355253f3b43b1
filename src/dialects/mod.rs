//! The dialects that come with the crate. All but `builtin` are cargo features, on by default.

#[cfg(feature = "arith")]
pub mod arith;
pub mod builtin;
#[cfg(feature = "cf")]
pub mod cf;
#[cfg(feature = "func")]
pub mod func;
#[cfg(feature = "irdl")]
pub mod irdl;
#[cfg(feature = "memref")]
pub mod memref;
#[cfg(feature = "scf")]
pub mod scf;
#[cfg(any(feature = "memref", feature = "scf"))]
pub(crate) mod shared;

use crate::{DialectRegistry, Result};

/// Registers every dialect whose feature is on. None is loaded until it is used, and a program that
/// does not call this links only the dialects that it names.
pub fn register_all_dialects(registry: &DialectRegistry) -> Result<()> {
    registry.insert_all([
        #[cfg(feature = "arith")]
        crate::DialectDefinition::of::<arith::Arith>(),
        #[cfg(feature = "cf")]
        crate::DialectDefinition::of::<cf::Cf>(),
        #[cfg(feature = "func")]
        crate::DialectDefinition::of::<func::Func>(),
        #[cfg(feature = "memref")]
        crate::DialectDefinition::of::<memref::MemRef>(),
        #[cfg(feature = "scf")]
        crate::DialectDefinition::of::<scf::Scf>(),
        #[cfg(feature = "irdl")]
        crate::DialectDefinition::of::<irdl::Irdl>(),
    ])
}
