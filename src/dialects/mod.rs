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
#[cfg(any(feature = "memref", feature = "scf", feature = "tablegen-hooks"))]
pub(crate) mod shared;

use crate::{DialectRegistry, Result};

/// Defines operations that have one model in common.
#[cfg(feature = "arith")]
macro_rules! define_all_with {
    ($dialect:expr, $interface:ty = $model:expr; $($view:ty),* $(,)?) => {
        for definition in [$(<$view as $crate::define::Defined>::definition()),*] {
            definition.declare($dialect).attach::<$interface>($model);
        }
    };
}
#[cfg(feature = "arith")]
use define_all_with;

/// Adds the extensions that the pass `inline` needs for these dialects. It registers no dialect.
#[cfg_attr(not(feature = "func"), expect(unused_variables))]
pub fn register_all_inlining(registry: &DialectRegistry) {
    #[cfg(feature = "func")]
    registry.add_extension(func::func_inlining());
}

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
