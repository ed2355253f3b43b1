//! Counting operations.

use foldhash::HashMap;

use crate::ir::{Diagnostic, Module};
use crate::{Pass, PassOptions, PassRun};

/// `print-op-stats`: [reports](PassRun::report) how many operations there are of each name.
#[derive(Clone, Copy, Debug, Default)]
pub struct PrintOpStats {
    /// The option `json`: report a JSON object instead of a table.
    pub json: bool,
}

impl Pass for PrintOpStats {
    fn name(&self) -> &str {
        "print-op-stats"
    }

    fn title(&self) -> &str {
        "PrintOpStats"
    }

    fn description(&self) -> &str {
        "Print how many operations there are of each name"
    }

    fn options(&mut self, options: &mut PassOptions<'_>) {
        options.add("json", "Print a JSON object instead of a table", &mut self.json);
    }

    fn run<'c>(&self, module: &mut Module<'c>, run: &PassRun<'_, 'c>) -> Result<(), Diagnostic> {
        let mut counts = HashMap::<_, u64>::default();
        module.root().walk().for_each(|op| *counts.entry(op.name()).or_default() += 1);
        let mut rows: Vec<_> =
            counts.into_iter().map(|(name, count)| (name.as_str(), count)).collect();
        rows.sort_unstable();
        let rows: Vec<_> = rows.into_iter().map(|(name, count)| (escaped(name), count)).collect();
        run.report(&if self.json { json(&rows) } else { table(&rows) });
        Ok(())
    }
}

/// Escapes as JSON does, which also keeps a row of the table on one line.
fn escaped(name: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    name.chars().map(escape).collect()
}

fn json(rows: &[(String, u64)]) -> String {
    let members: Vec<_> =
        rows.iter().map(|(name, count)| format!("  \"{name}\" : {count}")).collect();
    format!("{{\n{}\n}}\n", members.join(",\n"))
}

/// Lines the names up at their first dot.
fn table(rows: &[(String, u64)]) -> String {
    /// One very long name must not widen every row.
    const MAX_WIDTH: usize = 200;
    let names: Vec<_> = rows
        .iter()
        .map(|(name, _)| name.split_at(name.find('.').map_or(0, |dot| dot + 1)))
        .collect();
    let width = |part: &str| part.chars().count().min(MAX_WIDTH);
    let left = names.iter().map(|(dialect, _)| width(dialect)).max().unwrap_or(0) + 2;
    let right = names.iter().map(|(_, op)| width(op)).max().unwrap_or(0);
    let lines = names
        .iter()
        .zip(rows)
        .map(|((dialect, op), (_, count))| format!("{dialect:>left$}{op:right$} , {count}\n"));
    format!("Operations encountered:\n-----------------------\n{}", lines.collect::<String>())
}
