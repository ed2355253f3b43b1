//! Translation to LLVM IR text.
//!
//! This module lays out functions and blocks. What each operation becomes is up to its dialect,
//! through [`TranslateToLlvm`]. `func`, `arith`, `cf` and `memref` promise that interface, and
//! [`register_all_llvm_translations`](crate::transforms::llvm::register_all_llvm_translations)
//! provides it.

mod branches;
#[cfg(feature = "func")]
mod c_interface;
mod calls;
pub(crate) mod descriptor;
mod function;
mod intrinsics;
#[cfg(feature = "memref")]
mod nested;
mod output;
mod syntax;
pub(crate) mod types;
mod writer;

pub use syntax::{Operand, global_name};
pub use types::{TranslateTypeToLlvm, type_name, type_names};
pub use writer::Writer;

use crate::ir::{Diagnostic, NamedAttribute, Op, Traits};

/// Below this many operations, waking other threads costs more than it saves.
const PARALLEL_THRESHOLD: usize = 1024;

/// Into how many parts the functions of a large module are cut. It does not follow the number of
/// threads, so that the error that is found first does not either.
const MAX_PARTS: usize = 64;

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
    // Globals draw on one limit for the text of their values, so one writer takes them all.
    let (functions, globals): (Vec<_>, Vec<_>) =
        module.children().partition(|child| child.num_regions() > 0);
    globals.into_iter().try_for_each(|global| writer.operation(global))?;

    let is_large = module.walk().nth(PARALLEL_THRESHOLD).is_some();
    let length = functions.len().div_ceil(if is_large { MAX_PARTS } else { 1 }).max(1);
    let parts = functions.chunks(length).collect();
    for part in module.context().map_in_order(parts, |functions| writer.part(functions)) {
        writer.output.append(part?)?;
    }
    Ok(writer.output.finish())
}

/// MLIR's lowering obeys these, for the width of `index`, linkage and the way arguments are passed.
/// Leaving one out would give a program that links and then misbehaves.
pub(crate) fn refuse_target_attributes<'c>(
    op: Op<'_, '_>,
    attributes: impl IntoIterator<Item = &'c NamedAttribute<'c>>,
) -> Result<(), Diagnostic> {
    let is_for_target = |name: &[u8]| {
        name.starts_with(b"llvm.")
            || name.starts_with(b"dlti.")
            || name == b"func.varargs"
            || name == b"CConv"
    };
    match attributes.into_iter().find(|entry| is_for_target(entry.name.as_bytes())) {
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
