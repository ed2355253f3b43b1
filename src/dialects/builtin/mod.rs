//! The dialect that every context has.

mod operations;
mod values;

pub use operations::{ModuleOp, UnrealizedConversionCastOp};

pub use crate::Builtin;
use crate::interfaces::{Inlinable, Inlining, Speculatable, Speculation};
use crate::llvm::{TranslateToLlvm, Writer};
use crate::{Diagnostic, DialectBuilder, Op, Result};

/// Declares what `builtin` has when there is an IR.
pub(crate) fn declare(dialect: &mut DialectBuilder) {
    dialect.define::<ModuleOp>();
    dialect.define::<UnrealizedConversionCastOp>().attach::<dyn Speculation>(Speculatable::Yes);
    dialect.attach::<dyn Inlining>(Inlinable::Anywhere);
    dialect.attach::<dyn TranslateToLlvm>(cast_to_llvm);
    values::declare(dialect);
}

/// A cast that changes no type stands for its inputs. The greedy driver shields constants with it.
fn cast_to_llvm<'a, 'c>(op: Op<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<bool, Diagnostic> {
    let is_cast = op.cast::<UnrealizedConversionCastOp>().is_some();
    if !is_cast || !op.operand_types().eq(op.result_types()) {
        return Ok(false);
    }
    let inputs = writer.values(op.operands())?;
    Ok(writer.define(op, inputs).map(|()| true)?)
}
