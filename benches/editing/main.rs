//! Times building, reading and editing IR through the Rust API beside MLIR 22's C++ one, in one
//! run.
//!
//! `peer/mlir_editing.cpp` takes the same steps. A row is the median of its rounds, in nanoseconds
//! for each operation, and both sides use the system's allocator. Arguments that are not flags
//! choose the rows whose names contain them.

mod jobs;
#[path = "../support/peer.rs"]
mod peer;
mod steps;

use std::time::Instant;

use dialect_registry::dialects::{func::Func, scf::Scf};
use dialect_registry::{Context, Result};

/// How many operations, and how many rounds.
const SIZES: [(usize, usize); 2] = [(100, 1001), (200_000, 7)];

/// The times of each row, in the order of the steps.
#[derive(Default)]
struct Rows(Vec<(&'static str, Vec<f64>)>);

impl Rows {
    /// Times a step that does something `count` times.
    #[inline(never)]
    fn step<T>(
        &mut self,
        name: &'static str,
        count: usize,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let start = Instant::now();
        let made = std::hint::black_box(work()?);
        let each = start.elapsed().as_secs_f64() * 1e9 / count as f64;
        match self.0.iter_mut().find(|(known, _)| *known == name) {
            Some((_, times)) => times.push(each),
            None => self.0.push((name, vec![each])),
        }
        Ok(made)
    }
}

fn main() -> Result<()> {
    let mlir = peer::Peer::run(&["mlir_editing"], "size");
    let context = Context::new();
    context.load::<Scf>()?;
    context.load::<Func>()?;
    for (size, rounds) in SIZES {
        let (mut rows, mut checksum) = (Rows::default(), 0);
        for _ in 0..rounds {
            checksum = steps::in_a_function(&context, size, &mut rows)?
                + steps::symbols(&context, size, &mut rows)?
                + jobs::with_loops(&context, size, &mut rows)?;
        }
        assert!(
            mlir.figure("checksum", size).is_none_or(|theirs| theirs == checksum as f64),
            "the sides differ"
        );
        for (name, mut times) in rows.0.into_iter().filter(|(name, _)| mlir.is_chosen(name)) {
            times.sort_by(f64::total_cmp);
            mlir.compare(name, name, size, times[rounds / 2]);
        }
    }
    Ok(())
}
