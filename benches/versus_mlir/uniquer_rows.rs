//! The rows about interning types and attributes.

use dialect_registry::{Context, StringAttr, Type};

use crate::Report;
use crate::timing::keep;

pub(crate) fn run(report: &Report) {
    let context = &Context::new();
    let strings: &[String; 1024] =
        &std::array::from_fn(|number| format!("symbol_{}", number * 7919));
    let f32 = Type::f32(context);
    for threads in [1, 2] {
        let tensor = move |rows: usize, columns: usize| {
            Type::tensor(&[rows as i64, columns as i64], f32).unwrap()
        };
        report.row("string_hit", threads, 2_000_000, move |i| {
            keep(StringAttr::new(context, &strings[i & 1023]))
        });
        report.row("tensor_hit", threads, 2_000_000, move |i| keep(tensor(i & 1023, 4)));
        report.row("tensor_new", threads, 100_000, move |i| keep(tensor(i, 5 + threads)));
    }
    report.row_against("fork_and_intern", "context_empty", 1, 300, |_| {
        keep(Type::i32(&context.fork()))
    });
}
