//! Callbacks that use rayon.

use std::sync::mpsc;

use dialect_registry::{DialectDefinition, ErrorKind, in_private_pool};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::support::*;

#[test]
fn a_job_that_runs_on_the_stack_of_a_callback_gets_the_usual_answers() {
    let (door, (sender, answers)) = (Backdoor::default(), mpsc::channel());
    let yields = DialectDefinition::dynamic("yields", |_| {
        assert_eq!(rayon::yield_now(), Some(rayon::Yield::Executed));
        Ok(())
    });
    let context =
        door.open(context_of([yields, dialect("a")], [Runs::default().cost_of("a.op", &["a"])]));
    ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        rayon::spawn(move || sender.send(cycles(&door.context(), "a.op")).unwrap());
        context.load_by_name("yields").unwrap();
    });
    assert_eq!(answers.recv(), Ok(Some(1)));
}

#[test]
fn a_private_pool_finishes_while_every_worker_waits_for_its_dialect() {
    let tables = DialectDefinition::dynamic("tables", |tables| {
        let names: Vec<_> =
            in_private_pool(|| (0..64).into_par_iter().map(|n| format!("tables.op{n}")).collect())?;
        names.into_iter().for_each(|name| _ = tables.operation(name));
        Ok(())
    });
    let pool = ThreadPoolBuilder::new().num_threads(8).build().unwrap();
    for _ in 0..50 {
        let context = context_of([tables.clone()], []);
        let ask = |n| context.is_registered_operation(&format!("tables.op{n}")) == Ok(true);
        assert!(pool.install(|| (0..64).into_par_iter().all(ask)));
    }
}

#[test]
fn a_private_pool_may_load_other_dialects_and_gets_an_error_for_its_own() {
    let door = Backdoor::default();
    let eager = door.dialect("eager", |context| {
        in_private_pool(|| {
            rayon::broadcast(|_| {
                assert_eq!(context.is_registered_operation("a.op"), Ok(true));
                assert_error(
                    context.load_by_name("eager"),
                    ErrorKind::LoadCycle,
                    &["dialect 'eager' ->"],
                );
                assert_error(context.load_by_name("back"), ErrorKind::LoadCycle, &[]);
            });
        })
    });
    let back = door.dialect("back", |context| context.load_by_name("eager").map(drop));
    door.open(context_of([eager, back, dialect("a")], [])).load_by_name("eager").unwrap();
}

#[test]
fn a_panic_in_a_private_pool_fails_the_load() {
    let panics =
        DialectDefinition::dynamic("panics", |_| in_private_pool(|| panic!("in the pool")));
    assert_error(
        context_of([panics], []).load_by_name("panics"),
        ErrorKind::Panicked,
        &["in the pool"],
    );
}
