//! The extensions that [translate](crate::llvm) scalar `func`, `arith` and `cf` to LLVM IR.

#[cfg(feature = "arith")]
mod arith;
#[cfg(feature = "cf")]
mod cf;
#[cfg(feature = "func")]
mod func;

use crate::llvm::TranslateToLlvm;
use crate::{DialectRegistry, Extension};

/// Adds the translation of each of these dialects whose feature is on. It registers no dialect.
pub fn register_all_llvm_translations(registry: &DialectRegistry) {
    #[cfg(feature = "arith")]
    registry.add_extension(arith_to_llvm());
    #[cfg(feature = "cf")]
    registry.add_extension(cf_to_llvm());
    #[cfg(feature = "func")]
    registry.add_extension(func_to_llvm());
}

/// The translation of `arith`, without the scaling conversions.
#[cfg(feature = "arith")]
pub fn arith_to_llvm() -> Extension {
    extension("arith", arith::translate)
}

/// The translation of `cf`. A failed assertion calls `puts`, `fflush` and `abort`.
#[cfg(feature = "cf")]
pub fn cf_to_llvm() -> Extension {
    extension("cf", cf::translate)
}

/// The translation of `func`. Several results are returned as one structure.
#[cfg(feature = "func")]
pub fn func_to_llvm() -> Extension {
    extension("func", func::translate)
}

fn extension(namespace: &'static str, model: impl TranslateToLlvm + Copy + 'static) -> Extension {
    Extension::by_name(format!("{namespace}-to-llvm"), [namespace], move |stage| {
        stage.dialect(namespace).attach::<dyn TranslateToLlvm>(model);
        Ok(())
    })
}
