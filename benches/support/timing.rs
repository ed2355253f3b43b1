//! Timing a call in the way that `peer/mlir_costs.cpp` does.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

const ROUNDS: usize = 7;

/// Nanoseconds a call, on the slowest of `threads` threads that each make `calls` calls, as the
/// median of seven rounds. No two calls get the same number.
pub(crate) fn time(threads: usize, calls: usize, call: impl Fn(usize) + Sync) -> f64 {
    let mut rounds: Vec<f64> =
        (0..ROUNDS).map(|round| time_round(threads, calls, round, &call)).collect();
    rounds.sort_by(f64::total_cmp);
    rounds[ROUNDS / 2]
}

fn time_round(threads: usize, calls: usize, round: usize, call: &(impl Fn(usize) + Sync)) -> f64 {
    let waiting = AtomicUsize::new(threads);
    let run = |thread: usize| {
        waiting.fetch_sub(1, Ordering::AcqRel);
        while waiting.load(Ordering::Acquire) != 0 {
            std::hint::spin_loop();
        }
        let start = Instant::now();
        repeat(call, calls * (thread + threads * round), calls);
        start.elapsed().as_secs_f64() * 1e9 / calls as f64
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..threads).map(|thread| scope.spawn(move || run(thread))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().expect("the call does not panic"))
            .fold(0.0, f64::max)
    })
}

#[inline(never)]
fn repeat(call: &impl Fn(usize), first: usize, calls: usize) {
    for number in first..first + calls {
        call(number);
    }
}

/// Stops the optimizer from dropping the call that made `value`, or hoisting it out of the loop.
#[inline(always)]
pub(crate) fn keep<T>(value: T) {
    std::hint::black_box(value);
}

/// The 1,024 samples that hit rows cycle through, drawn as MLIR's side draws them.
pub(crate) fn samples<T>(count: usize, sample: impl Fn(usize) -> T) -> Box<[T; 1024]> {
    Box::new(std::array::from_fn(|number| sample(number * 7919 % count)))
}
