//! Stopping a run from outside.

use dialect_registry::rewrite::{Greedy, Pattern, PatternSet};
use dialect_registry::*;

use crate::support::*;

#[test]
fn a_cancelled_run_starts_no_further_pass_and_gives_one_error() {
    for threads in [0, 2] {
        let (cancellation, runs) = (Cancellation::new(), Counter::default());
        let (request, counter) = (cancellation.clone(), runs.clone());
        let manager = on_functions([pass_fn("cancel", move |_, _| {
            counter.bump();
            request.cancel();
            Ok(())
        })]);
        let context = context_on(&standard(), threads);
        let mut module = functions(&context, 500);
        let (outcome, emitted) =
            context.capture_diagnostics(|| manager.run_until(&mut module, &cancellation));
        let error = outcome.unwrap_err();
        assert_eq!(
            (error.kind(), error.message()),
            (ErrorKind::Cancelled, "the run was cancelled")
        );
        assert!(emitted.is_empty() && runs.get() <= threads.max(1), "{emitted:?}");
        assert_eq!(module.to_string(), functions(&context, 500).to_string());

        // The request was for that run only.
        let before = runs.get();
        manager.run(&mut module).unwrap();
        assert_eq!(runs.get(), before + 500);
    }
}

#[test]
fn a_real_error_is_still_reported_beside_the_cancellation() {
    let (cancellation, context) = (Cancellation::new(), context_on(&standard(), 0));
    let request = cancellation.clone();
    let manager = on_functions([pass_fn("fail", move |module, _| {
        request.cancel();
        Err(module.root().error("is broken"))
    })]);
    let (outcome, emitted) = context
        .capture_diagnostics(|| manager.run_until(&mut functions(&context, 3), &cancellation));
    assert_eq!((outcome.unwrap_err().kind(), emitted.len()), (ErrorKind::Cancelled, 1));
    assert_has(&emitted[0], &["is broken"]);
}

#[test]
fn it_stops_an_endless_rewrite_in_a_pipeline_that_a_pass_has_started() {
    let (cancellation, rewrites) = (Cancellation::new(), Counter::default());
    let (request, counter) = (cancellation.clone(), rewrites.clone());
    let patterns =
        PatternSet::from_iter([Pattern::on_name("func.return", "again", move |_, then| {
            counter.bump();
            if counter.get() == 100 {
                request.cancel();
            }
            then.edit(|rewriter| {
                rewriter.build("func.return", &[], &[])?;
                let root = rewriter.root();
                rewriter.erase(root)
            })
        })]);
    let endless = Greedy { rewrite_limit: Some(usize::MAX), ..Greedy::default() };
    let inner = on_functions([pass_fn("endless", move |module, _| {
        endless.apply(module, module.root().id(), &patterns).map(drop)
    })]);
    let outer = just(pass_fn("start", move |module, _| inner.run(module)));
    let context = context_on(&standard(), 2);
    let mut module = functions(&context, 1);
    let error = outer.run_until(&mut module, &cancellation).unwrap_err();
    assert_eq!((error.kind(), rewrites.get()), (ErrorKind::Cancelled, 100));
    module.verify().unwrap();
}
