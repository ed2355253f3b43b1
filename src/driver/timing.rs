//! `--mlir-timing`: how long each phase took, as `mlir-opt` reports it.

use std::io::{self, Write};
use std::time::Duration;

use super::Session;
use crate::PassManager;
use crate::pass::report_heading;

/// The phase under which each pass is listed.
pub(super) const PASSES: &str = "Passes";

impl Session {
    /// Each phase is a sum over inputs, and each pass a sum over threads.
    pub(super) fn write_times(&self, out: &mut dyn Write) -> io::Result<()> {
        let (total, phases) = (self.start.elapsed(), self.times.totals());
        write!(out, "{}", report_heading("Execution time report"))?;
        writeln!(out, "  Total Execution Time: {:.4} seconds\n", total.as_secs_f64())?;
        writeln!(out, "  ----Wall Time----  ----Name----")?;
        let mut row = |name: &str, elapsed: Duration| {
            writeln!(
                out,
                "{:10.4} ({:5.1}%)  {name}",
                elapsed.as_secs_f64(),
                100.0 * elapsed.div_duration_f64(total)
            )
        };
        for (phase, elapsed) in &phases {
            row(phase, *elapsed)?;
            for (pass, elapsed) in
                self.passes.iter().filter(|_| phase == PASSES).flat_map(PassManager::times)
            {
                row(&format!("  {pass}"), elapsed)?;
            }
        }
        row("Rest", total.saturating_sub(phases.iter().map(|(_, elapsed)| elapsed).sum()))?;
        row("Total", total)
    }
}
