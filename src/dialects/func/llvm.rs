//! `func` as LLVM IR.

use crate::dialects::func::{CallIndirectOp, CallOp, ConstantOp, FuncOp, ReturnOp};
use crate::llvm::{
    Operand, Writer, global_name, refuse_target_attributes, translation, type_names,
};
use crate::{Diagnostic, Extension, Op, OpView};

/// Asks for a function `_mlir_ciface_NAME`, which C can call or define.
const C_INTERFACE: &str = "llvm.emit_c_interface";

/// The translation of `func`. Several results are returned as one structure.
pub fn func_to_llvm() -> Extension {
    translation("func", translate)
}

fn translate<'a, 'c>(op: Op<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<bool, Diagnostic> {
    let function = op.cast::<FuncOp>();
    let is_honoured = |name: &[u8]| function.is_some() && name == C_INTERFACE.as_bytes();
    let attributes = op.discardable_attributes().iter();
    refuse_target_attributes(op, attributes.filter(|entry| !is_honoured(entry.name.as_bytes())))?;
    let lists =
        ["arg_attrs", "res_attrs"].into_iter().filter_map(|name| op.property(name)?.as_array());
    for dictionary in lists.flatten().filter_map(|entry| entry.as_dictionary()) {
        refuse_target_attributes(op, dictionary.entries())?;
    }
    if let Some(function) = function {
        return write_function(function, writer).map(|()| true);
    }
    let types = type_names(op.result_types())?;
    let results = match op.name().as_str() {
        ReturnOp::NAME => {
            let values = writer.values(op.operands())?;
            writer.return_values(&values).map(|()| Vec::new())?
        }
        ConstantOp::NAME if ConstantOp::wrap(op).value().as_bytes().starts_with(b"llvm.") => {
            return Err(op.error(
                "takes the address of an LLVM intrinsic, which has none; wrap it in a function",
            ));
        }
        ConstantOp::NAME => {
            vec![Operand::new("ptr", global_name(ConstantOp::wrap(op).value().as_bytes())?)]
        }
        CallOp::NAME => {
            let arguments = writer.arguments(op.operands())?;
            writer.call(&global_name(CallOp::wrap(op).callee().as_bytes())?, &arguments, &types)?
        }
        CallIndirectOp::NAME => {
            let operands = writer.arguments(op.operands())?;
            writer.call(&operands[0].name, &operands[1..], &types)?
        }
        _ => return Ok(false),
    };
    writer.define(op, results)?;
    Ok(true)
}

fn write_function<'a, 'c>(
    function: FuncOp<'a, 'c>,
    writer: &mut Writer<'a, 'c>,
) -> Result<(), Diagnostic> {
    let (name, body) = (function.sym_name().as_bytes(), function.body());
    let (inputs, results) = function.signature().unwrap_or_default();
    match function.op().attribute(C_INTERFACE) {
        None => writer.function(name, inputs, results, body),
        Some(_) if body.is_empty() => Ok(writer.import_from_c(name, inputs, results)?),
        Some(_) => {
            writer.function(name, inputs, results, body)?;
            Ok(writer.export_to_c(name, inputs, results)?)
        }
    }
}
