//! Analyses and instrumentation.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use dialect_registry::pass::{Analyses, Analysis, Instrumentation};
use dialect_registry::*;

use crate::support::*;

struct Size(usize);

impl Analysis for Size {
    fn compute(op: Op<'_, '_>, _: &mut Analyses) -> Result<Self, Diagnostic> {
        op.context().state::<AtomicUsize>().fetch_add(1, Ordering::SeqCst);
        Ok(Size(op.walk().count()))
    }
}

struct Twice(usize);

impl Analysis for Twice {
    fn compute(op: Op<'_, '_>, analyses: &mut Analyses) -> Result<Self, Diagnostic> {
        Ok(Twice(2 * analyses.get::<Size>(op)?.0))
    }
}

#[test]
fn an_analysis_lasts_until_the_ir_changes() {
    let ask = pass_fn("ask", |module, run| {
        let (root, size) = (module.root().id(), module.root().walk().count());
        assert_eq!(run.analysis::<Size>(module, root)?.0, size);
        assert_eq!(run.analysis::<Twice>(module, root)?.0, 2 * size);
        Ok(())
    });
    let edit = pass_fn("edit", |module, run| {
        let root = module.root().id();
        build(module, "my.op")?;
        assert_eq!(run.analysis::<Size>(module, root)?.0, 3);
        build(module, "my.op")
    });
    let context = context_on(&standard(), 2);
    context.allow_unregistered_dialects(true);
    let manager = on_functions([ask.clone(), ask.clone(), edit, ask.clone(), ask]);
    manager.run(&mut functions(&context, 10)).unwrap();
    assert_eq!(context.state::<AtomicUsize>().load(Ordering::SeqCst), 10 * 3);
}

#[test]
fn an_analysis_that_needs_itself_is_an_error() {
    struct Circular;
    impl Analysis for Circular {
        fn compute(op: Op<'_, '_>, analyses: &mut Analyses) -> Result<Self, Diagnostic> {
            analyses.get::<Circular>(op).map(|_| Circular)
        }
    }
    let ask = pass_fn("ask", |module, run| {
        let root = module.root().id();
        run.analysis::<Circular>(module, root).map(drop)
    });
    let context = Context::new();
    assert_has(just(ask).run(&mut Module::new(&context).unwrap()).unwrap_err(), &["needs itself"]);
}

struct Recorder(&'static str, Arc<Mutex<Vec<String>>>);

impl Recorder {
    fn add(&self, event: &str, pass: &dyn Pass) {
        self.1.lock().unwrap().push(format!("{} {event} {}", self.0, pass.name()));
    }
}

impl Instrumentation for Recorder {
    fn before_pass(&self, pass: &dyn Pass, _: Op<'_, '_>) {
        self.add("before", pass);
    }

    fn after_pass(&self, pass: &dyn Pass, _: Op<'_, '_>) {
        assert!(pass.name() != "fatal", "a fault in the instrument");
        self.add("after", pass);
    }

    fn after_failure(&self, pass: &dyn Pass, _: Op<'_, '_>, error: &Diagnostic) {
        self.add(error.message().rsplit(' ').next().unwrap(), pass);
    }
}

#[test]
fn instruments_nest_around_each_pass() {
    let (context, events) = (context_on(&standard(), 0), Arc::new(Mutex::new(Vec::new())));
    let mut manager =
        PassManager::parse("builtin.module(inline{default-pipeline=cse})", &bundled()).unwrap();
    manager.add(pass_fn("last", |module, _| Err(module.root().error("refused")))).unwrap();
    manager.instrument(Recorder("a", events.clone())).instrument(Recorder("b", events.clone()));
    manager.run(&mut functions(&context, 1)).unwrap_err();
    assert_eq!(
        events.lock().unwrap().join(", "),
        "a before inline, b before inline, a before cse, b before cse, b after cse, a after cse, \
         b after inline, a after inline, a before last, b before last, b refused last, \
         a refused last"
    );
}

#[test]
fn a_panic_in_an_instrument_fails_the_pass() {
    let (context, mut manager) = (Context::new(), just(pass_fn("fatal", |_, _| Ok(()))));
    manager.instrument(Recorder("a", Arc::default()));
    let error = manager.run(&mut Module::new(&context).unwrap()).unwrap_err();
    assert_has(error, &["pass 'fatal' failed", "a fault in the instrument"]);
}
