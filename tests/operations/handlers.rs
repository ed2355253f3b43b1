//! Diagnostic handlers in passes and in forks.

use std::sync::{Arc, Mutex};

use dialect_registry::ir::HandlerId;
use dialect_registry::*;

use crate::toy::{self, parse};

type Log = Arc<Mutex<Vec<String>>>;

/// Attaches a handler that notes every message, and takes those that start with `prefix`.
fn listen(context: &Context, log: &Log, prefix: &'static str) -> HandlerId {
    let log = log.clone();
    context.attach_diagnostic_handler(move |diagnostic| {
        log.lock().unwrap().push(diagnostic.message().to_owned());
        diagnostic.message().starts_with(prefix)
    })
}

#[test]
fn a_handler_that_a_pass_attaches_gets_what_that_run_emits() {
    let (context, outside) = (toy::context(), Log::default());
    let mut manager = PassManager::new("builtin.module");
    let pass = pass_fn("listen", |module, run| {
        let (context, inside) = (module.context(), Log::default());
        let handler = listen(context, &inside, "mine");
        run.report("no diagnostic");
        context.map_in_order(vec!["mine", "theirs"], |message| {
            context.emit(Diagnostic::warning(message))
        });
        context.detach_diagnostic_handler(handler);
        assert_eq!(*inside.lock().unwrap(), ["mine", "theirs"]);
        Ok(())
    });
    manager.on_report(|_| ()).nest("builtin.module").unwrap().add(pass).unwrap();
    listen(&context, &outside, "");
    manager.run(&mut parse(&context, "module {} module {}")).unwrap();
    assert_eq!(*outside.lock().unwrap(), ["theirs", "theirs"]);
}

#[test]
fn a_handler_that_outlasts_its_capture_sees_each_diagnostic_once() {
    let (context, older, newer) = (Context::new(), Log::default(), Log::default());
    listen(&context, &older, "");
    let ((), captured) = context.capture_diagnostics(|| {
        let ((), inner) = context.capture_diagnostics(|| {
            listen(&context, &newer, "nothing");
            context.emit(Diagnostic::warning("first"));
        });
        inner
            .into_iter()
            .chain([Diagnostic::warning("second")])
            .for_each(|diagnostic| context.emit(diagnostic));
        assert_eq!(*newer.lock().unwrap(), ["first", "second"]);
    });
    captured.into_iter().for_each(|diagnostic| context.emit(diagnostic));
    assert_eq!([&older, &newer].map(|log| log.lock().unwrap().join(" ")), ["first second"; 2]);
}

#[test]
fn a_fork_starts_with_the_handlers_and_may_outlive_its_parent() {
    let (parent, log) = (Context::new(), Log::default());
    let handler = listen(&parent, &log, "");
    let (fork, other) = (parent.fork(), parent.fork());
    assert!(other.detach_diagnostic_handler(handler));
    parent.emit(Diagnostic::warning("parent"));
    drop(parent);
    fork.emit(Diagnostic::warning("fork"));
    drop(fork);
    assert_eq!(Arc::into_inner(log).unwrap().into_inner().unwrap(), ["parent", "fork"]);
}
