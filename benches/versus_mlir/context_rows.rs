//! The rows about registries, contexts, names and interfaces, on the catalogue.

use dialect_registry::Context;

use crate::Report;
use crate::catalogue::dialects::{Arith, Func, Scf};
use crate::catalogue::{self, InferType, Inliner};
use crate::run_time_rows::serial_context;
use crate::timing::{keep, samples};

pub(crate) fn run(report: &Report) {
    let all = catalogue::registry();
    report.row("context_empty", 1, 300, |_| keep(Context::new()));
    report.row("registry_fill", 1, 300, |_| keep(catalogue::registry()));
    report.row("context_with_registry", 1, 300, |_| keep(serial_context(&all)));
    report.row("context_load_three", 1, 100, |_| {
        let context = serial_context(&all);
        context.load::<Func>().unwrap();
        context.load::<Arith>().unwrap();
        context.load::<Scf>().unwrap();
    });
    report.row("context_load_all", 1, 10, |_| serial_context(&all).load_all().unwrap());

    let context = &Context::with_registry(&all).unwrap();
    context.load_all().unwrap();
    report.row("append_same_registry", 1, 2000, |_| context.append_registry(&all).unwrap());
    report
        .row_against("fork_versus_load_all", "context_load_all", 1, 300, |_| keep(context.fork()));

    let (loaded, operations) = (context.loaded_dialects(), context.loaded_operations().unwrap());
    let dialect_names = &*samples(loaded.len(), |number| loaded[number].namespace().to_owned());
    let operation_names =
        &*samples(operations.len(), |number| operations[number].as_str().to_owned());
    let (loaded, operations) =
        (loaded.first_chunk::<32>().unwrap(), operations.first_chunk::<1024>().unwrap());
    let calls = 2_000_000;
    for threads in [1, 2] {
        report.row("dialect_by_type", threads, calls, move |_| {
            keep(context.load::<Arith>().unwrap())
        });
        report.row("dialect_by_name", threads, calls, move |i| {
            keep(context.load_by_name(&dialect_names[i & 1023]).unwrap())
        });
        report.row("op_name", threads, calls, move |i| {
            keep(context.operation_name(&operation_names[i & 1023]))
        });
        report.row("op_interface", threads, calls, move |i| {
            keep(operations[i & 1023].has_interface::<InferType>().unwrap())
        });
        report.row("dialect_interface", threads, calls, move |i| {
            keep(loaded[i & 31].interface::<Inliner>().unwrap())
        });
    }
}
