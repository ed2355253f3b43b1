//! The hooks of `linalg`.

mod effects;
mod formulas;
mod generic;
mod named;
mod operands;
mod payload;
mod rearrange;
mod recipe;
mod scalar;

use super::index_list::DYNAMIC_INDEX_LIST;
use crate::define::SyntaxHook;
use crate::{Diagnostic, Kind, NameHints, Op, Stage};

type Result<T = ()> = std::result::Result<T, Diagnostic>;

const PACK: SyntaxHook =
    SyntaxHook::new("").name_results(|op, hints| name_result(op, hints, "pack"));
const UNPACK: SyntaxHook =
    SyntaxHook::new("").name_results(|op, hints| name_result(op, hints, "unpack"));

pub(super) fn add(stage: &mut Stage, namespace: &str) {
    stage.add_directive(namespace, DYNAMIC_INDEX_LIST);
    stage.add_syntax("linalg.yield", generic::YIELD);
    stage.add_syntax("linalg.pack", PACK);
    stage.add_syntax("linalg.unpack", UNPACK);
    for name in stage.declared_names(Kind::Operation) {
        let is_structured = structured_hook(name).is_some_and(|hook| stage.add_syntax(name, hook));
        if is_structured || name == "linalg.softmax" {
            effects::attach(stage, name);
        }
    }
}

/// The hook of an operation that runs its region on the elements of its operands.
fn structured_hook(name: &str) -> Option<SyntaxHook> {
    match name {
        "linalg.generic" => Some(generic::GENERIC),
        "linalg.map" => Some(payload::MAP),
        "linalg.reduce" => Some(payload::REDUCE),
        "linalg.transpose" => Some(rearrange::TRANSPOSE),
        "linalg.broadcast" => Some(rearrange::BROADCAST),
        _ => named::hook(name),
    }
}

fn name_result<'a, 'c>(op: Op<'a, 'c>, hints: &mut NameHints<'_, 'a, 'c>, name: &str) {
    if let Some(first) = op.result(0) {
        hints.value(first, name);
    }
}
