//! Callbacks that fail, panic or reach the context themselves.

use std::sync::{OnceLock, Weak};

use super::*;
use crate::{Error, ErrorKind, Result};

/// Races two loads of a dialect whose initializer goes wrong the first time.
fn race_with_one_failure(fail: fn() -> Result<()>, expected: ErrorKind) {
    let runs = Runs::default();
    let counted = runs.clone();
    let flaky =
        DialectDefinition::dynamic("a", move |_| if counted.add() == 0 { fail() } else { Ok(()) });
    let context = context_of(&[flaky], &[]);
    let attempt = |context: &Context| context.load_by_name("a").err().map(|error| error.kind());
    let outcomes = race(&context, attempt, attempt);
    assert!(
        outcomes == (Some(expected), None) || outcomes == (None, Some(expected)),
        "{outcomes:?}"
    );
    assert_eq!((loaded(&context).as_str(), runs.count()), ("a", 2));
}

#[test]
fn a_waiter_retries_after_a_failure() {
    check(|| race_with_one_failure(|| Err(Error::new("not yet")), ErrorKind::Other));
}

#[test]
fn a_waiter_retries_after_a_panic() {
    check(|| {
        race_with_one_failure(
            || std::panic::resume_unwind(Box::new("not yet")),
            ErrorKind::Panicked,
        )
    });
}

#[test]
fn a_failed_extension_publishes_nothing_and_its_dialect_is_not_rebuilt() {
    check(|| {
        let (dialects, extension) = (Runs::default(), Runs::default());
        let counted = extension.clone();
        let flaky = Extension::by_name("flaky", ["a"], move |stage| {
            stage.operation("a.op").attach::<Marked>(Marked);
            if counted.add() == 0 { Err(Error::new("not yet")) } else { Ok(()) }
        });
        let context = context_of(&[dialect("a", &[], &dialects)], &[flaky]);
        let attempt = |context: &Context| context.load_by_name("a").is_ok();
        let (first, second) = race(&context, attempt, attempt);
        assert_ne!(first, second);
        assert_eq!((is_marked(&context), dialects.count(), extension.count()), (true, 1, 2));
    });
}

/// A dialect whose initializer loads `other` through the context in `cell`.
fn loading(
    name: &'static str,
    other: &'static str,
    cell: &Arc<OnceLock<Weak<Context>>>,
) -> DialectDefinition {
    let cell = Arc::clone(cell);
    DialectDefinition::dynamic(name, move |_| {
        cell.get().and_then(Weak::upgrade).unwrap().load_by_name(other).map(drop)
    })
}

#[test]
fn a_nested_load_waits_for_another_thread() {
    check(|| {
        let (cell, runs) = (Arc::default(), Runs::default());
        let context = context_of(&[loading("a", "b", &cell), dialect("b", &[], &runs)], &[]);
        cell.set(Arc::downgrade(&context)).unwrap();
        race(&context, |context| load(context, "a"), |context| load(context, "b"));
        assert_eq!((loaded(&context).as_str(), runs.count()), ("a b", 1));
    });
}

#[test]
fn nested_loads_of_each_other_are_errors_and_not_a_deadlock() {
    check(|| {
        let cell = Arc::default();
        let context = context_of(&[loading("a", "b", &cell), loading("b", "a", &cell)], &[]);
        cell.set(Arc::downgrade(&context)).unwrap();
        let attempt =
            |name| move |context: &Context| context.load_by_name(name).unwrap_err().kind();
        assert_eq!(
            race(&context, attempt("a"), attempt("b")),
            (ErrorKind::LoadCycle, ErrorKind::LoadCycle)
        );
        assert_eq!(loaded(&context), "");
    });
}

#[test]
fn a_question_inside_a_callback_gets_the_final_answer_and_leaves_no_other() {
    check_within(2, || {
        let (cell, runs) = (Arc::<OnceLock<Weak<Context>>>::default(), Runs::default());
        let door = Arc::clone(&cell);
        let curious = DialectDefinition::dynamic("curious", move |_| {
            assert!(is_marked(&door.get().and_then(Weak::upgrade).unwrap()));
            Ok(())
        });
        let context = context_of(
            &[curious, dialect("a", &[], &runs), dialect("b", &[], &runs)],
            &[marker(&["a", "b"], &runs)],
        );
        cell.set(Arc::downgrade(&context)).unwrap();
        load(&context, "a");
        assert!(race(&context, |context| load(context, "curious"), is_marked).1);
    });
}
