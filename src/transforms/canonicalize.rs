//! `canonicalize`.

use crate::ir::{Diagnostic, Module};
use crate::pass::OptionValue;
use crate::rewrite::{CANONICALIZE, Greedy, PatternSet, RegionSimplification};
use crate::{Error, Pass, PassOptions, PassRun, Result};

/// `canonicalize`: runs the [greedy driver](Greedy) with the patterns that dialects and extensions
/// give to each operation. Each field is the option of that name.
#[derive(Clone, Debug)]
pub struct Canonicalize {
    /// Whether to start at the first and outermost operation.
    pub top_down: bool,
    /// What to do to the blocks of regions.
    pub region_simplify: RegionSimplification,
    /// The most sweeps over one function, or -1 for any number.
    pub max_iterations: i64,
    /// The most patterns that one sweep applies, or -1 for any number.
    pub max_num_rewrites: i64,
    /// Whether it is an error if the last sweep still changes something.
    pub test_convergence: bool,
    /// The names of patterns to leave out.
    pub disable_patterns: Vec<String>,
    /// Unless it is empty, the names of the only patterns to apply.
    pub enable_patterns: Vec<String>,
}

impl Default for Canonicalize {
    fn default() -> Self {
        Canonicalize {
            top_down: true,
            region_simplify: RegionSimplification::Normal,
            max_iterations: 10,
            max_num_rewrites: -1,
            test_convergence: false,
            disable_patterns: Vec::new(),
            enable_patterns: Vec::new(),
        }
    }
}

impl Pass for Canonicalize {
    fn name(&self) -> &str {
        "canonicalize"
    }

    fn title(&self) -> &str {
        "Canonicalizer"
    }

    fn description(&self) -> &str {
        "Fold operations, apply their patterns and erase dead code"
    }

    fn options(&mut self, options: &mut PassOptions<'_>) {
        options
            .add("top-down", "Start at the first and outermost operation", &mut self.top_down)
            .add("region-simplify", "disabled, normal or aggressive", &mut self.region_simplify)
            .add("max-iterations", "The most sweeps, or -1", &mut self.max_iterations)
            .add(
                "max-num-rewrites",
                "The most rewrites in a sweep, or -1",
                &mut self.max_num_rewrites,
            )
            .add("test-convergence", "Fail if the sweeps run out", &mut self.test_convergence)
            .add("disable-patterns", "Patterns to leave out", &mut self.disable_patterns)
            .add("enable-patterns", "The only patterns to apply", &mut self.enable_patterns);
    }

    fn run<'c>(&self, module: &mut Module<'c>, run: &PassRun<'_, 'c>) -> Result<(), Diagnostic> {
        let bound = |option: i64| usize::try_from(option).unwrap_or(usize::MAX);
        let driver = Greedy {
            top_down: self.top_down,
            regions: self.region_simplify,
            max_sweeps: bound(self.max_iterations),
            max_rewrites_in_sweep: bound(self.max_num_rewrites),
            ..Greedy::default()
        };
        let patterns = PatternSet::registered(CANONICALIZE)
            .filtered(&self.enable_patterns, &self.disable_patterns);
        let root = module.root().id();
        let outcome = driver.apply_within(run.allowance(), module, root, &patterns)?;
        if outcome.has_settled || !self.test_convergence {
            return Ok(());
        }
        let names = outcome.unsettled_patterns.iter().map(|name| format!(", by pattern '{name}'"));
        Err(module.root().error(format_args!(
            "is still changing after {} sweeps{}; raise `max-iterations`",
            self.max_iterations,
            names.collect::<String>()
        )))
    }
}

const LEVELS: [(&str, RegionSimplification); 3] = [
    ("disabled", RegionSimplification::Disabled),
    ("normal", RegionSimplification::Normal),
    ("aggressive", RegionSimplification::Aggressive),
];

impl OptionValue for RegionSimplification {
    fn set(&mut self, text: &str) -> Result<()> {
        let level = LEVELS.into_iter().find(|&(name, _)| name == text);
        *self = level.ok_or_else(|| Error::new("expected disabled, normal or aggressive"))?.1;
        Ok(())
    }

    fn to_text(&self) -> String {
        LEVELS[*self as usize].0.to_owned()
    }
}
