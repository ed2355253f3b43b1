//! Times the registry, the context and the uniquer beside MLIR 22, in one run.
//!
//! `peer/mlir_costs.cpp` defines the rows and `peer/targets.tsv` the ratios aimed at. Arguments
//! that are not flags choose the rows whose names contain them.

#[path = "../../tests/catalogue/mod.rs"]
mod catalogue;
mod context_rows;
mod peer;
mod run_time_rows;
#[path = "../support/timing.rs"]
mod timing;
mod uniquer_rows;

use std::collections::HashMap;

/// Values by row name and thread count.
type Figures = HashMap<(String, usize), f64>;

struct Report {
    mlir: Option<Figures>,
    targets: Figures,
    filters: Vec<String>,
}

fn main() {
    let mlir = peer::measure().inspect_err(|reason| println!("# timing our side only: {reason}")).ok();
    let report = Report {
        mlir: mlir.map(|text| figures(&text)),
        targets: figures(include_str!("../peer/targets.tsv")),
        filters: std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect(),
    };
    println!("{:<24} {:>7} {:>12} {:>12} {:>8}", "row", "threads", "ours_ns", "mlir_ns", "ratio");
    context_rows::run(&report);
    uniquer_rows::run(&report);
    run_time_rows::run(&report);
}

/// The last column of each line that starts with a name and a thread count.
fn figures(text: &str) -> Figures {
    let figure = |line: &str| {
        let mut columns = line.split_whitespace();
        Some(((columns.next()?.to_owned(), columns.next()?.parse().ok()?), columns.last()?.parse().ok()?))
    };
    text.lines().filter_map(figure).collect()
}

impl Report {
    /// Times `call` and prints it beside MLIR's row of the same name.
    fn row(&self, name: &str, threads: usize, calls: usize, call: impl Fn(usize) + Sync) {
        self.row_against(name, name, threads, calls, call);
    }

    fn row_against(&self, name: &str, mlir_row: &str, threads: usize, calls: usize, call: impl Fn(usize) + Sync) {
        if !self.filters.is_empty() && !self.filters.iter().any(|filter| name.contains(filter)) {
            return;
        }
        let ours = timing::time(threads, calls, call);
        print!("{name:<24} {threads:>7} {ours:>12.2}");
        let Some(mlir) = self.mlir.as_ref().and_then(|mlir| mlir.get(&(mlir_row.to_owned(), threads))) else {
            return println!(" {:>12} {:>8}", "-", "-");
        };
        let ratio = mlir / ours;
        println!(" {mlir:>12.2} {ratio:>8.2}");
        if let Some(target) = self.targets.get(&(name.to_owned(), threads)).filter(|target| ratio < **target) {
            println!("# below the target of {target}");
        }
    }
}
