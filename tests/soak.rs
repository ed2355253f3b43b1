//! Loads, appends, forks, parses, copies, pipelines and cancellations all at once, with panics injected.
//!
//! Every answer is compared with one thread's, a watchdog catches hangs, and the heap must not grow
//! from round to round. `SOAK_SECONDS` makes it run for longer than a few rounds.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use dialect_registry::*;
use fastrand::Rng;

const THREADS: usize = 8;
const CALLS_PER_THREAD: usize = 10;
const FLAKY_DIALECTS: usize = 12;
const WARM_UP_ROUNDS: u64 = 2;
/// Room for what the pool's workers and arc-swap keep for each thread that they meet.
const SLACK_BYTES: isize = 1 << 20;

static LIVE_BYTES: AtomicIsize = AtomicIsize::new(0);
static PANICS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: it forwards to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.fetch_add(layout.size() as isize, Ordering::Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size() as isize, Ordering::Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

struct Appended;
interface!(Appended);

fn panic_one_time_in(odds: u32) {
    if fastrand::u32(..odds) == 0 {
        PANICS.fetch_add(1, Ordering::Relaxed);
        // Unlike `panic!`, this prints nothing.
        std::panic::resume_unwind(Box::new("injected"));
    }
}

/// Calls until no injected panic gets in the way. Any other error is a wrong answer.
fn persist<T, E: ToString>(mut call: impl FnMut() -> Result<T, E>) -> T {
    loop {
        match call() {
            Ok(value) => return value,
            Err(error) => assert!(error.to_string().contains("injected"), "{}", error.to_string()),
        }
    }
}

fn flaky(number: usize) -> String {
    format!("flaky{number}")
}

fn registry() -> DialectRegistry {
    let registry = DialectRegistry::new();
    register_all_dialects(&registry).unwrap();
    for number in 0..FLAKY_DIALECTS {
        // They depend on each other in threes.
        let next = vec![Dependency::from(flaky(number / 3 * 3 + (number + 1) % 3))];
        let definition = DialectDefinition::new(flaky(number), "flaky", next, |dialect| {
            panic_one_time_in(3);
            dialect.operation(format!("{}.op", dialect.namespace()));
            Ok(())
        });
        registry.insert_definition(definition).unwrap();
    }
    registry
}

/// A module that uses the standard dialects and some flaky ones.
fn program(seed: usize) -> String {
    let function = |number: usize| {
        let (dialect, size) = (flaky((seed + number / 16) % FLAKY_DIALECTS), seed + number + 1);
        format!(
            r#"func.func @f{number}(%n: index, %m: memref<{size}xi32>) -> i32 {{
              %zero = arith.constant 0 : index
              %one = arith.constant 1 : index
              %a = arith.constant {size} : i32
              %b = arith.muli %a, %a : i32
              %sum = scf.for %i = %zero to %n step %one iter_args(%s = %b) -> i32 {{
                %x = memref.load %m[%i] : memref<{size}xi32>
                %y = memref.load %m[%i] : memref<{size}xi32>
                %z = "{dialect}.op"(%s, %x, %y) : (i32, i32, i32) -> i32
                scf.yield %z : i32
              }}
              return %sum : i32
            }}
            "#
        )
    };
    (0..1 + seed % 4 * 12).map(function).collect()
}

struct Soak {
    registry: DialectRegistry,
    manager: PassManager,
    /// Each program with what one thread compiles it to.
    programs: Vec<(String, String)>,
    /// Shared by all rounds.
    lasting: Context,
}

impl Soak {
    fn new() -> Self {
        let passes = PassRegistry::new();
        transforms::register_all_passes(&passes).unwrap();
        let mut manager = PassManager::parse(
            "builtin.module(func.func(sccp,canonicalize,loop-invariant-code-motion,cse,convert-scf-to-cf),symbol-dce)",
            &passes,
        )
        .unwrap();
        let unreliable = pass_fn("unreliable", |_, _| {
            panic_one_time_in(100);
            Ok(())
        });
        manager.nest("func.func").unwrap().add(unreliable).unwrap();
        let registry = registry();
        let mut soak = Self {
            lasting: Context::with_registry(&registry).unwrap(),
            registry,
            manager,
            programs: Vec::new(),
        };
        let alone = soak.lasting.fork();
        alone.set_parallelism(Parallelism::Off);
        soak.programs = (0..FLAKY_DIALECTS)
            .map(program)
            .map(|text| (text.clone(), soak.compile(&alone, &text)))
            .collect();
        soak
    }

    fn compile(&self, context: &Context, text: &str) -> String {
        let attempt = || {
            let mut module = parse_module(context, text)?;
            self.manager.run(&mut module).map(|()| module.to_string())
        };
        persist(|| context.capture_diagnostics(attempt).0)
    }

    /// Copies a program into a fork, and cancels its compilation at some moment.
    fn cancelled_job(&self, context: &Context, text: &str, compiled: &str) {
        let library = persist(|| context.capture_diagnostics(|| parse_module(context, text)).0);
        let copy = || OwnedModule::new(context.fork(), |fork| library.root().copy_to(fork));
        let (mut job, cancellation) = (persist(copy), Cancellation::new());
        let (outcome, _) = std::thread::scope(|scope| {
            scope.spawn(|| cancellation.cancel());
            job.edit(|it| {
                it.context().capture_diagnostics(|| self.manager.run_until(it, &cancellation))
            })
        });
        match outcome {
            Ok(()) => assert_eq!(job.to_string(), compiled),
            Err(error) if error.kind() == ErrorKind::Cancelled => job.module().verify().unwrap(),
            Err(error) => assert!(error.to_string().contains("injected"), "{error}"),
        }
    }

    fn call(&self, context: &Context, rng: &mut Rng) {
        let namespace = flaky(rng.usize(..FLAKY_DIALECTS));
        let (text, compiled) = &self.programs[rng.usize(..self.programs.len())];
        match rng.u8(..7) {
            0 => assert_eq!(persist(|| context.load_by_name(&namespace)).namespace(), namespace),
            1 => {
                let (more, operation) =
                    (DialectRegistry::new(), context.operation_name(&format!("{namespace}.op")));
                more.add_extension(Extension::by_name(
                    namespace.clone(),
                    [namespace.clone()],
                    move |stage| {
                        panic_one_time_in(3);
                        stage.operation(&format!("{namespace}.op")).attach::<Appended>(Appended);
                        Ok(())
                    },
                ));
                persist(|| context.append_registry(&more));
                assert!(persist(|| operation.has_interface::<Appended>()));
            }
            2 => context.append_registry(&self.registry).unwrap(),
            3 => assert_eq!(&self.compile(&context.fork(), text), compiled),
            4 => self.cancelled_job(context, text, compiled),
            _ => assert_eq!(&self.compile(context, text), compiled),
        }
    }

    fn round(&self, round: u64) {
        let cold = &Context::with_registry(&self.registry).unwrap();
        std::thread::scope(|scope| {
            for thread in 0..THREADS {
                let mut rng = Rng::with_seed(round * THREADS as u64 + thread as u64);
                let context = if thread % 4 == 0 { &self.lasting } else { cold };
                scope.spawn(move || {
                    (0..CALLS_PER_THREAD).for_each(|_| self.call(context, &mut rng))
                });
            }
        });
    }
}

#[test]
fn mixed_work_with_panics_gives_right_answers_in_flat_memory() {
    let duration = Duration::from_secs(
        std::env::var("SOAK_SECONDS").map_or(0, |seconds| seconds.parse().unwrap()),
    );
    let (progress, watched) = mpsc::channel();
    std::thread::spawn(move || {
        if std::iter::repeat_with(|| watched.recv_timeout(Duration::from_secs(300)))
            .find_map(Result::err)
            == Some(RecvTimeoutError::Timeout)
        {
            eprintln!("a round has hung");
            std::process::abort();
        }
    });

    let (soak, start) = (Soak::new(), Instant::now());
    (0..WARM_UP_ROUNDS).for_each(|round| soak.round(round));
    let warm = LIVE_BYTES.load(Ordering::Relaxed);
    let mut rounds = WARM_UP_ROUNDS;
    while rounds < 2 * WARM_UP_ROUNDS || start.elapsed() < duration {
        soak.round(rounds);
        rounds += 1;
        progress.send(()).unwrap();
    }
    let (end, panics) = (LIVE_BYTES.load(Ordering::Relaxed), PANICS.load(Ordering::Relaxed));
    println!("{rounds} rounds, {panics} panics; {warm} bytes live when warm and {end} at the end");
    assert!(panics > 0 && end - warm < SLACK_BYTES);
}
