//! The rows in which threads write to one context, as `peer/mlir_writers.cpp` defines them.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use dialect_registry::{Context, DialectRegistry, Extension, interface};

use crate::Report;
use crate::run_time_rows::serial_context;
use crate::timing::keep;

const DIALECTS: usize = 600;
const OPERATIONS: usize = 12;
const NAMES: usize = DIALECTS * OPERATIONS;
const ROUNDS: usize = 31;
const WARM_PASSES: usize = 20;
/// A second thread should make each row with a target this much faster.
const LEAST_GAIN: f64 = 1.6;

/// Every other operation is declared with it.
struct Declared;
interface!(Declared);
/// Extensions attach it.
struct Late;
interface!(Late);

struct Data {
    namespaces: Vec<String>,
    absent: Vec<String>,
    names: Vec<String>,
    registry: DialectRegistry,
}

/// Work on one new context, whose items the threads share out.
struct Row<'a, Prepare, Work> {
    data: &'a Data,
    items: usize,
    passes: usize,
    /// Runs on each item before the clock starts.
    prepare: Prepare,
    work: Work,
}

/// What a row is called here and on MLIR's side, and how to time it on a number of threads.
type Timed<'a> = (&'static str, &'static str, Box<dyn Fn(usize) -> f64 + 'a>);

pub(crate) fn run(report: &Report) {
    // It stands for the program's own data, which MLIR's side also refers to without copying.
    let data: &'static Data = Box::leak(Box::new(Data::new()));
    let rows: Vec<_> =
        rows(data).into_iter().filter(|(name, ..)| report.mlir.is_chosen(name)).collect();
    let mut alone = Vec::new();
    for (name, mlir_row, time) in &rows {
        let [one, two] =
            [1, 2].map(|threads| report.record(name, mlir_row, threads, time(threads)));
        let is_short =
            one / two < LEAST_GAIN && report.targets.contains_key(&(name.to_string(), 1));
        println!(
            "# a second thread gains {:.2}{}",
            one / two,
            if is_short { ", below the target" } else { "" }
        );
        alone.push(one);
    }
    // Last, since listening slows the rows down.
    #[cfg(feature = "tracing")]
    for ((name, _, time), alone) in rows.iter().zip(alone) {
        let (items, total) =
            (ITEMS_DONE.load(Ordering::Relaxed), crate::context_wide::time_in(|| _ = time(1)));
        let each = total.as_secs_f64() * 1e9 / (ITEMS_DONE.load(Ordering::Relaxed) - items) as f64;
        println!("# {name} spends {:.2}% in context-wide sections", 100.0 * each / alone);
    }
}

static ITEMS_DONE: AtomicUsize = AtomicUsize::new(0);

fn rows(data: &'static Data) -> Vec<Timed<'static>> {
    let nothing = |_: &Context, _| {};
    let load = |context: &Context, number: usize| {
        keep(context.load_by_name(&data.namespaces[number]).unwrap())
    };
    let ask = |context: &Context, name: usize| {
        assert_eq!(
            context.operation_name(&data.names[name]).has_interface::<Declared>().unwrap(),
            name.is_multiple_of(2)
        );
    };
    let load_and_ask = move |context: &Context, number: usize| {
        load(context, number);
        (0..OPERATIONS).for_each(|operation| ask(context, number * OPERATIONS + operation));
    };
    let load_for_name = move |context: &Context, name: usize| {
        if name.is_multiple_of(OPERATIONS) {
            load(context, name / OPERATIONS);
        }
    };
    let load_and_ask_name =
        move |context: &Context, name| (load_for_name(context, name), ask(context, name)).1;
    // A name's second lookup indexes it, and has a row of its own.
    let warm_name =
        move |context: &Context, name| (0..2).for_each(|_| load_and_ask_name(context, name));
    let warm = move |context: &Context, number| (0..2).for_each(|_| load_and_ask(context, number));
    let extension = |number: usize| {
        let name = &*data.names[number * OPERATIONS];
        Extension::by_name(name, [&*data.namespaces[number]], move |stage| {
            Ok(_ = stage.operation(name).attach::<Late>(Late))
        })
    };
    let ask_late = |context: &Context, number: usize| {
        assert!(
            context
                .operation_name(&data.names[number * OPERATIONS])
                .has_interface::<Late>()
                .unwrap()
        );
    };
    let append = move |context: &Context, number| {
        let one = DialectRegistry::new();
        one.add_extension(extension(number));
        context.append_registry(&one).unwrap();
        ask_late(context, number);
    };
    let add = move |context: &Context, number| {
        context.add_extension(extension(number)).unwrap();
        ask_late(context, number);
    };
    let miss = |context: &Context, number: usize| {
        keep(context.find_dialect(&data.absent[number]).unwrap())
    };
    let miss_loaded =
        |context: &Context, number: usize| keep(context.loaded_by_name(&data.absent[number]));
    // Each half of the items covers all of the dialects.
    let same = move |context: &Context, item| load_and_ask(context, item % DIALECTS);
    let warm_for_job = move |context: &Context, job: usize| {
        (job * 3..job * 3 + 3).for_each(|it| load(context, it))
    };
    let job = move |context: &Context, job: usize| {
        let fork = context.fork();
        (job * 3..job * 3 + 3).for_each(|number| load_and_ask(&fork, number));
    };

    macro_rules! rows {
        ($($name:literal $mlir:literal: $items:expr, $passes:expr, $prepare:expr, $work:expr;)*) => {
            vec![$({
                let row = Row { data, items: $items, passes: $passes, prepare: $prepare, work: $work };
                ($name, $mlir, Box::new(move |threads| row.time(threads)) as Box<dyn Fn(usize) -> f64>)
            }),*]
        };
    }
    rows! {
        "writers_load" "writers_load": DIALECTS, 1, nothing, load;
        "writers_load_and_ask" "writers_load_and_ask": DIALECTS, 1, nothing, load_and_ask;
        "writers_append" "writers_append": DIALECTS, 1, warm, append;
        "writers_add_extension" "writers_append": DIALECTS, 1, warm, add;
        "writers_first_query" "writers_first_query": NAMES, 1, load_for_name, ask;
        "writers_second_query" "writers_second_query": NAMES, 1, load_and_ask_name, ask;
        "writers_warm_query" "writers_warm_query": NAMES, WARM_PASSES, warm_name, ask;
        "writers_miss" "writers_miss": DIALECTS, WARM_PASSES * OPERATIONS, load, miss;
        "writers_miss_loaded" "writers_miss_loaded": DIALECTS, WARM_PASSES * OPERATIONS, load, miss_loaded;
        "writers_same_dialects" "writers_same_dialects": 2 * DIALECTS, 1, nothing, same;
        "writers_fork_job" "writers_fork_job": DIALECTS / 3, 1, warm_for_job, job;
    }
}

impl Data {
    fn new() -> Self {
        let mnemonic = |number: usize| {
            format!("operation_{}{}", "x".repeat(number % 6 + 2), char::from(b'a' + number as u8))
        };
        let mnemonics: &[String] = (0..OPERATIONS).map(mnemonic).collect::<Vec<_>>().leak();
        let namespaces: Vec<_> =
            (0..DIALECTS).map(|number| format!("dialect_{}", 100 + number)).collect();
        let registry = DialectRegistry::new();
        for namespace in &namespaces {
            let inserted = registry.insert_dynamic(namespace.clone(), move |dialect| {
                for (number, mnemonic) in mnemonics.iter().enumerate() {
                    let mut operation =
                        dialect.operation([dialect.namespace(), ".", mnemonic].concat());
                    if number % 2 == 0 {
                        operation.attach::<Declared>(Declared);
                    }
                }
                Ok(())
            });
            inserted.unwrap();
        }
        Self {
            absent: namespaces.iter().map(|namespace| format!("{namespace}x")).collect(),
            names: namespaces
                .iter()
                .flat_map(|it| mnemonics.iter().map(move |mnemonic| format!("{it}.{mnemonic}")))
                .collect(),
            namespaces,
            registry,
        }
    }
}

impl<Prepare: Fn(&Context, usize) + Sync, Work: Fn(&Context, usize) + Sync> Row<'_, Prepare, Work> {
    /// Nanoseconds for each item, until the slowest thread is done, as the median of the rounds.
    fn time(&self, threads: usize) -> f64 {
        let mut rounds: Vec<_> = (0..ROUNDS).map(|_| self.time_round(threads)).collect();
        rounds.sort_by(f64::total_cmp);
        rounds[ROUNDS / 2]
    }

    fn time_round(&self, threads: usize) -> f64 {
        let (context, waiting) = (serial_context(&self.data.registry), AtomicUsize::new(threads));
        let run = |thread: usize| {
            let items = self.items * thread / threads..self.items * (thread + 1) / threads;
            items.clone().for_each(|item| (self.prepare)(&context, item));
            waiting.fetch_sub(1, Ordering::AcqRel);
            while waiting.load(Ordering::Acquire) != 0 {
                std::hint::spin_loop();
            }
            #[cfg(feature = "tracing")]
            let _counted = crate::context_wide::count_this_thread();
            let start = Instant::now();
            (0..self.passes)
                .for_each(|_| items.clone().for_each(|item| (self.work)(&context, item)));
            start.elapsed().as_secs_f64() * 1e9 / (self.items * self.passes) as f64
        };
        ITEMS_DONE.fetch_add(self.items * self.passes, Ordering::Relaxed);
        std::thread::scope(|scope| {
            let threads: Vec<_> =
                (0..threads).map(|thread| scope.spawn(move || run(thread))).collect();
            threads
                .into_iter()
                .map(|thread| thread.join().expect("the work does not panic"))
                .fold(0.0, f64::max)
        })
    }
}
