//! Handlers, captures and the order of diagnostics.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use dialect_registry::ir::HandlerId;
use dialect_registry::{Context, Diagnostic};

type Log = Arc<Mutex<Vec<String>>>;

fn record(context: &Context, log: &Log, label: &'static str, takes: bool) -> HandlerId {
    let log = log.clone();
    context.attach_diagnostic_handler(move |diagnostic| {
        log.lock().unwrap().push(format!("{label}{}", diagnostic.message()));
        takes
    })
}

#[test]
fn handlers_run_newest_first_until_one_takes_the_diagnostic() {
    let (context, log) = (Context::new(), Log::default());
    record(&context, &log, "a", true);
    let middle = record(&context, &log, "b", true);
    record(&context, &log, "c", false);
    context.emit(Diagnostic::error(1));
    assert!(context.detach_diagnostic_handler(middle));
    assert!(!context.detach_diagnostic_handler(middle));
    context.emit(Diagnostic::error(2));
    assert_eq!(*log.lock().unwrap(), ["c1", "b1", "c2", "a2"]);
}

#[test]
fn a_handler_may_use_the_context() {
    let (context, log) = (Arc::new(Context::new()), Log::default());
    let (inner, inner_log) = (Arc::downgrade(&context), log.clone());
    context.attach_diagnostic_handler(move |_| {
        let context = inner.upgrade().unwrap();
        record(&context, &inner_log, "", true);
        context.emit(Diagnostic::remark("from the handler"));
        true
    });
    context.emit(Diagnostic::error("first"));
    assert_eq!(*log.lock().unwrap(), ["from the handler"]);
}

#[test]
fn parallel_work_reports_in_the_order_of_its_items() {
    let (context, log) = (Context::new(), Log::default());
    record(&context, &log, "", true);
    context.map_in_order((0..8).collect(), |outer: u64| {
        std::thread::sleep(Duration::from_millis(8 - outer));
        context.map_in_order((0..8).collect(), |inner: u64| {
            context.emit(Diagnostic::remark(outer * 8 + inner))
        });
    });
    assert_eq!(*log.lock().unwrap(), (0..64).map(|n| n.to_string()).collect::<Vec<_>>());
}

#[test]
fn a_capture_takes_only_its_own_thread_and_context_and_ends_with_a_panic() {
    let (context, other, log) = (Context::new(), Context::new(), Log::default());
    record(&context, &log, "", true);
    record(&other, &log, "", true);
    let ((), captured) = context.capture_diagnostics(|| {
        context.emit(Diagnostic::error("mine"));
        other.emit(Diagnostic::error("other context"));
        std::thread::scope(|scope| {
            drop(scope.spawn(|| context.emit(Diagnostic::error("other thread"))))
        });
    });
    let panicking =
        std::panic::AssertUnwindSafe(|| context.capture_diagnostics(|| panic!("on purpose")));
    assert!(std::panic::catch_unwind(panicking).is_err());
    context.emit(Diagnostic::error("afterwards"));
    assert_eq!(captured.iter().map(Diagnostic::message).collect::<Vec<_>>(), ["mine"]);
    assert_eq!(*log.lock().unwrap(), ["other context", "other thread", "afterwards"]);
}
