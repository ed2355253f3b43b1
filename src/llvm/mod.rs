//! Translation to LLVM IR text.
//!
//! This module lays out functions and blocks. What each operation becomes is up to its dialect,
//! through [`TranslateToLlvm`]. `func`, `arith` and `cf` promise that interface, and
//! [`register_all_llvm_translations`](crate::transforms::llvm::register_all_llvm_translations)
//! provides it.

mod function;
mod intrinsics;
mod syntax;
mod writer;

pub use syntax::{Operand, global_name, type_name};
pub use writer::{Writer, type_names};

use crate::ir::{Diagnostic, NamedAttribute, Op, Traits};

/// A dialect interface that writes the dialect's operations as LLVM IR.
pub trait TranslateToLlvm: Send + Sync {
    /// Writes `op` and [defines](Writer::define) its results. Returns `false`, having written
    /// nothing, if there is no translation for this operation.
    fn translate<'a, 'c>(
        &self,
        op: Op<'a, 'c>,
        writer: &mut Writer<'a, 'c>,
    ) -> Result<bool, Diagnostic>;
}

crate::interface!(
    dyn TranslateToLlvm,
    provided_by = "call `transforms::llvm::register_all_llvm_translations` on the registry"
);

impl<F> TranslateToLlvm for F
where
    F: for<'a, 'c> Fn(Op<'a, 'c>, &mut Writer<'a, 'c>) -> Result<bool, Diagnostic> + Send + Sync,
{
    fn translate<'a, 'c>(
        &self,
        op: Op<'a, 'c>,
        writer: &mut Writer<'a, 'c>,
    ) -> Result<bool, Diagnostic> {
        self(op, writer)
    }
}

/// The functions in the module `op` as an LLVM module. `index` becomes `i64`.
///
/// Fails if `op` does not verify, or holds anything that has no translation.
///
/// ```
/// use dialect_registry::{Context, DialectRegistry, llvm, parse_module, register_all_dialects, transforms};
///
/// let registry = DialectRegistry::new();
/// register_all_dialects(&registry)?;
/// transforms::llvm::register_all_llvm_translations(&registry);
/// let context = Context::with_registry(&registry)?;
///
/// let module = parse_module(&context, "func.func @same(%x: i32) -> i32 { return %x : i32 }")?;
/// let text = llvm::translate_to_llvm_ir(module.root())?;
/// assert_eq!(text, "define i32 @same(i32 %v0) {\nb0:\n  ret i32 %v0\n}\n");
/// # Ok::<(), dialect_registry::Diagnostic>(())
/// ```
pub fn translate_to_llvm_ir(op: Op<'_, '_>) -> Result<String, Diagnostic> {
    op.verify()?;
    translate_verified(op)
}

pub(crate) fn translate_verified(module: Op<'_, '_>) -> Result<String, Diagnostic> {
    if !module.has_trait(Traits::SYMBOL_TABLE) {
        // The functions that it calls would not be declared.
        return Err(module.error(
            "cannot be translated to LLVM IR alone; put it in a module and translate that",
        ));
    }
    refuse_target_attributes(module, module.discardable_attributes())?;
    let mut writer = Writer::new(module);
    module.children().try_for_each(|child| writer.operation(child))?;
    Ok(writer.finish())
}

/// MLIR's lowering obeys these, for the width of `index`, linkage and the way arguments are passed.
/// Leaving one out would give a program that links and then misbehaves.
pub(crate) fn refuse_target_attributes(
    op: Op<'_, '_>,
    attributes: &[NamedAttribute<'_>],
) -> Result<(), Diagnostic> {
    let is_for_target = |name: &[u8]| {
        name.starts_with(b"llvm.")
            || name.starts_with(b"dlti.")
            || name == b"func.varargs"
            || name == b"CConv"
    };
    match attributes.iter().find(|entry| is_for_target(entry.name.as_bytes())) {
        Some(NamedAttribute { name, .. }) => Err(op.error(format_args!(
            "has the attribute '{name}', which the translation to LLVM IR cannot honour; remove it \
             if the program does not depend on it"
        ))),
        None => Ok(()),
    }
}

/// The extension that gives a dialect its translation.
#[cfg(any(feature = "arith", feature = "func"))]
pub(crate) fn translation(
    namespace: &'static str,
    model: impl TranslateToLlvm + Copy + 'static,
) -> crate::Extension {
    crate::Extension::by_name(format!("{namespace}-to-llvm"), [namespace], move |stage| {
        stage.dialect(namespace).attach::<dyn TranslateToLlvm>(model);
        Ok(())
    })
}
