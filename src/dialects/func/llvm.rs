//! `func` as LLVM IR.

use crate::dialects::func::{CallIndirectOp, CallOp, ConstantOp, FuncOp, ReturnOp};
use crate::llvm::{
    Operand, Writer, global_name, refuse_target_attributes, translation, type_names,
};
use crate::{Diagnostic, Extension, Op, OpView};

/// The translation of `func`. Several results are returned as one structure.
pub fn func_to_llvm() -> Extension {
    translation("func", translate)
}

fn translate<'a, 'c>(op: Op<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<bool, Diagnostic> {
    refuse_target_attributes(op, op.discardable_attributes())?;
    let lists =
        ["arg_attrs", "res_attrs"].into_iter().filter_map(|name| op.property(name)?.as_array());
    for dictionary in lists.flatten().filter_map(|entry| entry.as_dictionary()) {
        refuse_target_attributes(op, dictionary.entries())?;
    }
    if let Some(function) = op.cast::<FuncOp>() {
        let (inputs, results) = function.signature().unwrap_or_default();
        writer.function(function.sym_name().as_bytes(), inputs, results, function.body())?;
        return Ok(true);
    }
    let (operands, types) = (writer.values(op.operands())?, type_names(op.result_types())?);
    let results = match op.name().as_str() {
        ReturnOp::NAME => writer.return_values(&operands).map(|()| Vec::new())?,
        ConstantOp::NAME if ConstantOp::wrap(op).value().as_bytes().starts_with(b"llvm.") => {
            return Err(op.error(
                "takes the address of an LLVM intrinsic, which has none; wrap it in a function",
            ));
        }
        ConstantOp::NAME => {
            vec![Operand::new("ptr", global_name(ConstantOp::wrap(op).value().as_bytes())?)]
        }
        CallOp::NAME => {
            writer.call(&global_name(CallOp::wrap(op).callee().as_bytes())?, &operands, &types)?
        }
        CallIndirectOp::NAME => writer.call(&operands[0].name, &operands[1..], &types)?,
        _ => return Ok(false),
    };
    writer.define(op, results)?;
    Ok(true)
}
