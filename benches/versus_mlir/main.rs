//! Times the registry, the context and the uniquer beside MLIR 22, in one run.
//!
//! `peer/mlir_costs.cpp` and `peer/mlir_writers.cpp` define the rows, and `peer/targets.tsv` the
//! ratios aimed at. Arguments that are not flags choose the rows whose names contain them. With the
//! feature `tracing`, it also measures the share of the writers' time that is serial.

#[path = "../../tests/catalogue/mod.rs"]
mod catalogue;
mod context_rows;
#[cfg(feature = "tracing")]
mod context_wide;
#[cfg(all(feature = "cli", feature = "tablegen"))]
#[path = "../support/imported.rs"]
mod imported;
#[cfg(all(feature = "cli", feature = "tablegen"))]
mod imported_rows;
#[path = "../support/peer.rs"]
mod peer;
mod run_time_rows;
#[path = "../support/timing.rs"]
mod timing;
mod uniquer_rows;
mod writer_rows;

use peer::{Figures, Peer, figures};

struct Report {
    mlir: Peer,
    targets: Figures,
}

fn main() {
    let report = Report {
        mlir: Peer::run(&["mlir_costs", "mlir_writers"], "threads"),
        targets: figures(include_str!("../peer/targets.tsv")),
    };
    context_rows::run(&report);
    #[cfg(all(feature = "cli", feature = "tablegen"))]
    imported_rows::run(&report);
    uniquer_rows::run(&report);
    run_time_rows::run(&report);
    writer_rows::run(&report);
}

impl Report {
    /// Times `call` and prints it beside MLIR's row of the same name.
    fn row(&self, name: &str, threads: usize, calls: usize, call: impl Fn(usize) + Sync) {
        self.row_against(name, name, threads, calls, call);
    }

    fn row_against(
        &self,
        name: &str,
        mlir_row: &str,
        threads: usize,
        calls: usize,
        call: impl Fn(usize) + Sync,
    ) {
        if self.mlir.is_chosen(name) {
            self.record(name, mlir_row, threads, timing::time(threads, calls, call));
        }
    }

    /// Prints our time beside MLIR's, and gives it back.
    fn record(&self, name: &str, mlir_row: &str, threads: usize, ours: f64) -> f64 {
        let ratio = self.mlir.compare(name, mlir_row, threads, ours).unwrap_or(f64::INFINITY);
        if let Some(target) =
            self.targets.get(&(name.to_owned(), threads)).filter(|target| ratio < **target)
        {
            println!("# below the target of {target}");
        }
        ours
    }
}
