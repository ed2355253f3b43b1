//! `--mlir-timing`: how long each phase took.

use std::fmt;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

const INDENT: &str = "  ";

/// The time of each phase, summed over inputs. It displays as `mlir-opt`'s report.
pub(super) struct Timing {
    start: Instant,
    /// In order of first use. `None` when nobody asked for timing.
    phases: Option<Mutex<Vec<(String, Duration)>>>,
}

impl Timing {
    pub(super) fn new(enabled: bool) -> Self {
        Timing { start: Instant::now(), phases: enabled.then(Mutex::default) }
    }

    /// Runs `work` and counts its time towards `phase`.
    pub(super) fn time<R>(&self, phase: &str, work: impl FnOnce() -> R) -> R {
        let start = Instant::now();
        let result = work();
        self.add(phase, start.elapsed());
        result
    }

    /// Adds indented rows below `phase`, whose time already covers them.
    pub(super) fn add_details(&self, phase: &str, details: impl Iterator<Item = (String, Duration)>) {
        let Some(phases) = &self.phases else { return };
        let mut phases = phases.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(index) = phases.iter().position(|(name, _)| name == phase) {
            phases.splice(index + 1..index + 1, details.map(|(name, elapsed)| (format!("{INDENT}{name}"), elapsed)));
        }
    }

    fn add(&self, phase: &str, elapsed: Duration) {
        let Some(phases) = &self.phases else { return };
        let mut phases = phases.lock().unwrap_or_else(PoisonError::into_inner);
        match phases.iter_mut().find(|(name, _)| name == phase) {
            Some((_, total)) => *total += elapsed,
            None => phases.push((phase.to_owned(), elapsed)),
        }
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(phases) = &self.phases else { return Ok(()) };
        let phases = phases.lock().unwrap_or_else(PoisonError::into_inner);
        let total = self.start.elapsed();
        let outer = phases.iter().filter(|(name, _)| !name.starts_with(INDENT));
        let rest = total.saturating_sub(outer.map(|(_, elapsed)| elapsed).sum());
        let rule = format!("==={}===", "-".repeat(73));
        writeln!(f, "{rule}\n{:25}... Execution time report ...\n{rule}", "")?;
        writeln!(f, "  Total Execution Time: {:.4} seconds\n", total.as_secs_f64())?;
        writeln!(f, "  ----Wall Time----  ----Name----")?;
        let rows = phases.iter().map(|(name, elapsed)| (name.as_str(), *elapsed));
        for (name, elapsed) in rows.chain([("Rest", rest), ("Total", total)]) {
            let share = 100.0 * elapsed.div_duration_f64(total);
            writeln!(f, "{:10.4} ({share:5.1}%)  {name}", elapsed.as_secs_f64())?;
        }
        Ok(())
    }
}
