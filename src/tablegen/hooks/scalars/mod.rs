//! The hooks of `index` and `complex`. The records of `math` and `ub` say all that there is to say.

mod complex_number;

use crate::define::SyntaxHook;
use crate::{NameHints, Op, Stage};

pub(super) fn add(stage: &mut Stage, namespace: &str) {
    let constant = SyntaxHook::new("#value =_");
    match namespace {
        "index" => {
            stage.add_syntax("index.constant", constant.name_results(name_index));
            stage.add_syntax("index.bool.constant", constant.name_results(name_bool));
        }
        "complex" => {
            stage.add_syntax("complex.constant", constant.name_results(name_complex));
            complex_number::add(stage);
        }
        _ => {}
    }
}

fn name_index<'a, 'c>(op: Op<'a, 'c>, hints: &mut NameHints<'_, 'a, 'c>) {
    if let Some((result, value)) = op.result(0).zip(op.property("value").and_then(|it| it.as_i64()))
    {
        hints.value(result, format_args!("idx{value}"));
    }
}

fn name_bool<'a, 'c>(op: Op<'a, 'c>, hints: &mut NameHints<'_, 'a, 'c>) {
    if let Some((result, value)) =
        op.result(0).zip(op.property("value").and_then(|it| it.as_bool()))
    {
        hints.value(result, value);
    }
}

fn name_complex<'a, 'c>(op: Op<'a, 'c>, hints: &mut NameHints<'_, 'a, 'c>) {
    op.results().for_each(|result| hints.value(result, "cst"));
}
