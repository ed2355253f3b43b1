//! Translation to LLVM IR text.
//!
//! This module lays out functions and blocks. What each operation becomes is up to its dialect, through
//! [`TranslateToLlvm`]. `func`, `arith` and `cf` promise that interface, and
//! [`register_all_llvm_translations`](crate::transforms::llvm::register_all_llvm_translations)
//! provides it.

mod function;
mod syntax;
mod writer;

pub use syntax::{Operand, global_name, type_name};
pub use writer::{Writer, type_names};

use crate::ir::{Diagnostic, Op, Traits};

/// A dialect interface that writes the dialect's operations as LLVM IR.
pub trait TranslateToLlvm: Send + Sync {
    /// Writes `op` and [defines](Writer::define) its results. Returns `false`, having written
    /// nothing, if there is no translation for this operation.
    fn translate<'a, 'c>(&self, op: Op<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<bool, Diagnostic>;
}

crate::interface!(
    dyn TranslateToLlvm,
    provided_by = "call `transforms::llvm::register_all_llvm_translations` on the registry"
);

impl<F> TranslateToLlvm for F
where
    F: for<'a, 'c> Fn(Op<'a, 'c>, &mut Writer<'a, 'c>) -> Result<bool, Diagnostic> + Send + Sync,
{
    fn translate<'a, 'c>(&self, op: Op<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<bool, Diagnostic> {
        self(op, writer)
    }
}

/// The functions in the module `op`, or the function `op`, as an LLVM module. `index` becomes `i64`.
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
    let mut writer = Writer::new(op);
    match op.has_trait(Traits::SYMBOL_TABLE) {
        true => op.children().try_for_each(|child| writer.operation(child))?,
        false => writer.operation(op)?,
    }
    Ok(writer.finish())
}
