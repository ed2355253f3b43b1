//! What passes count, added up over threads and runs.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use foldhash::HashMap;

use super::Pipeline;
use super::pipeline::{AddedPass, Step};

/// The description and the total under each name.
type Totals = BTreeMap<&'static str, (&'static str, u64)>;

/// By the address of a pass. The `Weak` keeps another from getting that address.
type ByPass = HashMap<usize, (Weak<AddedPass>, Totals)>;

/// The totals of each pass in a pipeline. The default counts nothing.
#[derive(Default)]
pub(super) struct Statistics(Option<Mutex<ByPass>>);

impl Statistics {
    pub(super) fn enabled() -> Self {
        Statistics(Some(Mutex::default()))
    }

    #[inline]
    pub(super) fn add(
        &self,
        pass: &Arc<AddedPass>,
        name: &'static str,
        description: &'static str,
        amount: u64,
    ) {
        let Some(all) = &self.0 else { return };
        let mut all = all.lock().unwrap_or_else(PoisonError::into_inner);
        // A pass may make and drop any number of pipelines.
        if !all.contains_key(&address(pass)) {
            all.retain(|_, (known, _)| known.strong_count() > 0);
        }
        let new = || (Arc::downgrade(pass), Totals::new());
        let (_, totals) = all.entry(address(pass)).or_insert_with(new);
        let (_, total) = totals.entry(name).or_insert((description, 0));
        *total = total.saturating_add(amount);
    }

    /// The passes of `pipeline` with their totals, as `mlir-opt` lists them.
    pub(super) fn report(&self, pipeline: &Pipeline) -> Option<String> {
        let all = self.0.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let mut text = report_heading("Pass statistics report");
        write_steps(&mut text, pipeline, 0, &all).ok()?;
        Some(text + "\n")
    }
}

/// The three lines that a report of `mlir-opt` starts with.
pub(crate) fn report_heading(title: &str) -> String {
    let rule = format!("==={}===", "-".repeat(73));
    format!("{rule}\n{:25}... {title} ...\n{rule}\n", "")
}

fn address(pass: &AddedPass) -> usize {
    std::ptr::from_ref(pass).addr()
}

fn write_steps(out: &mut String, pipeline: &Pipeline, indent: usize, all: &ByPass) -> fmt::Result {
    pipeline.steps.iter().try_for_each(|step| match step {
        Step::Pass(added) => {
            writeln!(out, "{:indent$}{}", "", added.pass.title())?;
            let counted = all.get(&address(added));
            counted.map_or(Ok(()), |(_, totals)| write_totals(out, totals, indent + 2))
        }
        Step::Nested(nested) | Step::HereOrNested(nested) => {
            writeln!(out, "{:indent$}'{}' Pipeline", "", nested.anchor())?;
            write_steps(out, nested, indent + 2, all)
        }
    })
}

fn write_totals(out: &mut String, totals: &Totals, indent: usize) -> fmt::Result {
    let digits = totals.values().map(|(_, total)| total.to_string().len()).max().unwrap_or(0);
    let width = totals.keys().map(|name| name.chars().count()).max().unwrap_or(0);
    totals.iter().try_for_each(|(name, (description, total))| {
        writeln!(out, "{:indent$}(S) {total:digits$} {name:width$} - {description}", "")
    })
}
