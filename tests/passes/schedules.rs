//! A late load changes no answer, under every schedule.
//!
//! Pass A asks whether `x.op` is marked. Pass B loads `y`. An extension that requires both dialects
//! marks `x.op`. Were the answer to depend on what is loaded, A would see the mark on one function
//! only if B had already run on the other.

use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use dialect_registry::*;

use crate::support::*;

type Event = (char, usize);

/// A list of events that threads can wait on.
#[derive(Default)]
struct Log<T>(Mutex<Vec<T>>, Condvar);

impl<T: Clone> Log<T> {
    fn push(&self, event: T) {
        self.0.lock().unwrap().push(event);
        self.1.notify_all();
    }

    fn wait_for(&self, count: usize) {
        let waited =
            self.1.wait_timeout_while(self.0.lock().unwrap(), Duration::from_secs(60), |log| {
                log.len() < count
            });
        assert!(!waited.unwrap().1.timed_out(), "the schedule cannot be met");
    }

    fn events(&self) -> Vec<T> {
        self.0.lock().unwrap().clone()
    }
}

fn registry(y: DialectDefinition, extension: Option<Extension>) -> DialectRegistry {
    let registry = standard();
    registry.insert_all([counted("x").0, y]).unwrap();
    extension.into_iter().for_each(|extension| _ = registry.add_extension(extension));
    registry
}

fn is_marked(context: &Context) -> Result<bool> {
    context.operation_name("x.op").has_interface::<Marked>()
}

/// Runs A and B on each function, one event at a time in the order of `schedule`. Returns A's
/// answers.
fn answers(registry: &DialectRegistry, threads: usize, schedule: &[Event]) -> Vec<bool> {
    let (done, answers) = (Arc::new(Log::default()), Arc::new(Log::default()));
    let pass = |name: char| {
        let (done, answers, schedule) =
            (Arc::clone(&done), Arc::clone(&answers), schedule.to_vec());
        pass_fn(name, move |module, _| {
            let event = (name, number(module));
            done.wait_for(schedule.iter().position(|&planned| planned == event).unwrap());
            match name {
                'A' => answers.push(is_marked(module.context())?),
                _ => build(module, "y.op")?,
            }
            done.push(event);
            Ok(())
        })
    };
    let context = context_on(registry, threads);
    context.load_by_name("x").unwrap();
    let mut module = functions(&context, schedule.len() / 2);
    assert!(context.loaded_by_name("y").is_none());
    on_functions([pass('A'), pass('B')]).run(&mut module).unwrap();
    assert_eq!(done.events(), schedule);
    answers.events()
}

/// Every order of the events of `count` functions in which each has A before B.
fn interleavings(count: usize) -> Vec<Vec<Event>> {
    let mut schedules = vec![Vec::new()];
    for _ in 0..2 * count {
        let longer = |schedule: Vec<Event>| {
            (0..count).filter_map(move |function| {
                let next = [('A', function), ('B', function)]
                    .into_iter()
                    .find(|event| !schedule.contains(event))?;
                Some([&schedule[..], &[next]].concat())
            })
        };
        schedules = schedules.into_iter().flat_map(longer).collect();
    }
    schedules
}

#[test]
fn every_interleaving_gives_the_same_answer() {
    for (functions, expected) in [(2, 6), (3, 90)] {
        let schedules = interleavings(functions);
        assert_eq!(schedules.len(), expected);
        for schedule in schedules {
            let ((y, loads), (extension, runs)) =
                (counted("y"), marking("mark", &["x", "y"], "x.op"));
            let answers = answers(&registry(y, Some(extension)), functions, &schedule);
            assert_eq!(answers, vec![true; functions], "{schedule:?}");
            assert_eq!((loads.get(), runs.get()), (1, 1));
        }
    }
}

#[test]
fn one_thread_gives_that_answer_too() {
    let in_order = [('A', 0), ('B', 0), ('A', 1), ('B', 1)];
    for threads in [0, 1] {
        let registry = registry(counted("y").0, Some(marking("mark", &["x", "y"], "x.op").0));
        assert_eq!(answers(&registry, threads, &in_order), [true, true]);
    }
}

#[test]
fn without_the_extension_every_interleaving_says_no() {
    for schedule in interleavings(2) {
        assert_eq!(answers(&registry(counted("y").0, None), 2, &schedule), [false, false]);
    }
}

/// One function loads `y`, and is held inside a callback until the other has begun to ask.
#[test]
fn a_question_asked_in_the_middle_of_the_load_gets_that_answer_too() {
    for held in ["initializer", "extension"] {
        let log = Arc::new(Log::default());
        let hold = |place: &'static str| {
            let log = Arc::clone(&log);
            move || {
                if place == held {
                    log.push("held");
                    log.wait_for(2);
                    std::thread::sleep(Duration::from_millis(20));
                }
            }
        };
        let (in_initializer, in_extension) = (hold("initializer"), hold("extension"));
        let y = DialectDefinition::dynamic("y", move |dialect| {
            in_initializer();
            dialect.operation("y.op");
            Ok(())
        });
        let extension = Extension::by_name("mark", ["x", "y"], move |stage| {
            in_extension();
            stage.operation("x.op").attach::<Marked>(Marked);
            Ok(())
        });
        let events = Arc::clone(&log);
        let pass = pass_fn("load-or-ask", move |module, _| {
            if number(module) == 0 {
                return build(module, "y.op");
            }
            events.wait_for(1);
            events.push("asking");
            events.push(if is_marked(module.context())? { "yes" } else { "no" });
            Ok(())
        });
        let context = context_on(&registry(y, Some(extension)), 2);
        context.load_by_name("x").unwrap();
        on_functions([pass]).run(&mut functions(&context, 2)).unwrap();
        assert_eq!(log.events(), ["held", "asking", "yes"]);
    }
}
