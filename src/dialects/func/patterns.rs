//! The patterns that `canonicalize` applies to `func`.

use super::{CallIndirectOp, CallOp, ConstantOp};
use crate::rewrite::{Edit, Pattern, Then};
use crate::{OpView, Value};

pub(super) fn call_indirect() -> Vec<Pattern> {
    vec![Pattern::on::<CallIndirectOp>("call-directly", call_directly)]
}

fn call_directly<'a, 'c>(call: CallIndirectOp<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let (op, callee) = (call.op(), call.callee().defined_by::<ConstantOp>()?);
    // In another table the name would mean something else.
    if op.nearest_symbol_table() != callee.op().nearest_symbol_table() {
        return None;
    }
    let arguments: Vec<_> = call.callee_operands().map(Value::id).collect();
    let (name, types) = (callee.value(), op.result_types().collect::<Vec<_>>());
    // These can say how values are passed.
    let conventions = ["arg_attrs", "res_attrs"].map(|key| Some((key, op.property(key)?)));
    then.replace_by(move |rewriter| {
        let mut draft = CallOp::build(rewriter, name, &arguments).results(&types);
        for (key, value) in conventions.into_iter().flatten() {
            draft = draft.attribute(key, value);
        }
        draft.finish()
    })
}
