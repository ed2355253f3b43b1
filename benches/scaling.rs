//! How hits scale with threads and hold up beside loading.
//!
//! `locked_name` is the baseline: the same lookups as `op_name` in a `RwLock<HashMap>`.

#[path = "../tests/catalogue/mod.rs"]
mod catalogue;
#[path = "support/timing.rs"]
mod timing;

use std::collections::HashMap;
use std::sync::RwLock;
use std::sync::atomic::{AtomicBool, Ordering};

use dialect_registry::{Context, DialectDefinition, DialectRegistry, StringAttr, Type};

use crate::catalogue::InferType;
use crate::catalogue::dialects::Arith;
use crate::timing::{keep, samples, time};

const CALLS: usize = 4_000_000;
/// The calls beside a loader, and more dialects than it gets through while all rows are timed.
const CALLS_BESIDE_LOADING: usize = 500_000;
const SPARE_DIALECTS: usize = 400_000;

type Locked = RwLock<HashMap<String, usize, foldhash::fast::RandomState>>;

/// Times a hit on this many threads.
type Timer<'a> = &'a dyn Fn(usize) -> f64;

fn main() {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let mut counts: Vec<_> =
        (0..).map(|power| 1 << power).take_while(|threads| *threads < cores).collect();
    counts.push(cores);

    println!(
        "{:<20} {:>7} {:>10} {:>14} {:>10}",
        "throughput", "threads", "ns", "million_per_s", "of_linear"
    );
    with_rows(CALLS, 0, |name, _, _, timer| {
        let times: Vec<_> = counts.iter().map(|threads| timer(*threads)).collect();
        for (threads, ns) in counts.iter().zip(&times) {
            let (rate, linear) = (*threads as f64 * 1e3 / ns, 100.0 * times[0] / ns);
            println!("{name:<20} {threads:>7} {ns:>10.2} {rate:>14.0} {linear:>9.0}%");
        }
    });

    let readers = (cores / 2).max(1);
    println!(
        "\n{:<20} {:>7} {:>10} {:>10} {:>8} {:>8}",
        "beside_loading", "readers", "quiet_ns", "busy_ns", "slower", "loads"
    );
    let next = &mut 0;
    with_rows(CALLS_BESIDE_LOADING, SPARE_DIALECTS, |name, context, locked, timer| {
        let quiet = timer(readers);
        let (first, done) = (*next, AtomicBool::new(false));
        let busy = std::thread::scope(|scope| {
            scope.spawn(|| {
                while !done.load(Ordering::Relaxed) {
                    let namespace = format!("spare{next}");
                    context.load_by_name(&namespace).expect("there are spare dialects left");
                    locked.write().unwrap().insert(namespace, *next);
                    *next += 1;
                }
            });
            let busy = timer(readers);
            done.store(true, Ordering::Relaxed);
            busy
        });
        let (slower, loads) = (100.0 * (busy / quiet - 1.0), *next - first);
        println!("{name:<20} {readers:>7} {quiet:>10.2} {busy:>10.2} {slower:>7.0}% {loads:>8}");
    });
}

/// Calls `report` with each kind of hit, on a context that has loaded the catalogue.
fn with_rows(
    calls: usize,
    spare: usize,
    mut report: impl FnMut(&str, &Context, &Locked, Timer<'_>),
) {
    let context = &Context::with_registry(&catalogue::registry()).unwrap();
    context.load_all().unwrap();
    context.append_registry(&spare_dialects(spare)).unwrap();
    let (dialects, operations) = (context.loaded_dialects(), context.loaded_operations().unwrap());
    let namespaces = &*samples(dialects.len(), |number| dialects[number].namespace().to_owned());
    let names = &*samples(operations.len(), |number| operations[number].as_str().to_owned());
    let handles = &*samples(operations.len(), |number| operations[number]);
    let locked: &Locked =
        &RwLock::new(operations.iter().map(ToString::to_string).zip(0..).collect());
    let f32 = Type::f32(context);

    macro_rules! row {
        ($name:literal, $calls:expr, |$i:pat_param| $hit:expr) => {
            report($name, context, locked, &|threads| time(threads, $calls, move |$i| keep($hit)))
        };
    }
    // The quickest hits get more calls, or a slow spell of a few milliseconds would cover all rounds.
    row!("dialect_by_type", calls * 8, |_| context.load::<Arith>().unwrap());
    row!("dialect_by_name", calls, |i| context.load_by_name(&namespaces[i & 1023]).unwrap());
    row!("op_name", calls, |i| context.operation_name(&names[i & 1023]));
    row!("op_interface", calls * 3, |i| handles[i & 1023].has_interface::<InferType>().unwrap());
    row!("string_hit", calls, |i| StringAttr::new(context, &names[i & 1023]));
    row!("tensor_hit", calls, |i| Type::tensor(&[(i & 1023) as i64, 4], f32).unwrap());
    row!("locked_name", calls / 20, |i| locked.read().unwrap()[&names[i & 1023]]);
}

fn spare_dialects(count: usize) -> DialectRegistry {
    let registry = DialectRegistry::new();
    let dialect = |number| {
        DialectDefinition::dynamic(format!("spare{number}"), |dialect| {
            dialect.operation(format!("{}.op", dialect.namespace()));
            Ok(())
        })
    };
    registry.insert_all((0..count).map(dialect)).unwrap();
    registry
}
