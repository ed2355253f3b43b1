#![cfg(feature = "tracing")]

use std::sync::{Arc, Mutex};

use dialect_registry::Extension;

use crate::support::*;

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl std::io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[test]
fn events_say_who_loaded_what_and_why() {
    let log = Log::default();
    let writer = log.clone();
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(tracing::Level::DEBUG)
        .with_writer(move || writer.clone());
    // Global, because tracing caches its interest in an event for all threads at once.
    subscriber.init();
    let loads_c = Extension::by_name("loads c", ["b"], |stage| {
        stage.load("c");
        Ok(())
    });
    let context =
        context_of([Runs::default().dialect("a", &["b"]), dialect("b"), dialect("c")], [loads_c]);
    context.is_registered_operation("a.op").unwrap();

    let log = String::from_utf8(log.0.lock().unwrap().clone()).unwrap();
    let ours =
        format!("context={} thread={:?} ", context.id(), std::thread::current().name().unwrap());
    let events: Vec<_> = log.lines().filter_map(|line| Some(line.split_once(&ours)?.1)).collect();
    let expected = [
        r#"dialect="builtin" why="every context has it""#,
        r#"dialect="a" why="operation 'a.op' was asked about""#,
        r#"dialect="b" why="dialect 'a' depends on it""#,
        r#"dialect="c" why="extension `loads c` asked for it""#,
        r#"extension="loads c" dialects="b""#,
    ];
    assert_eq!(events, expected);
}
