//! Text that a run writes for people: IR dumps, and the reports of passes.
//!
//! It travels among the diagnostics, marked as a report, and so comes out in the same order at any
//! thread count. The outermost run takes it out again before any handler can see it.

use super::Pass;
use crate::ir::{Diagnostic, Op, PrintOptions};

/// Some of the passes of a pipeline.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum PassSelection {
    /// No pass.
    #[default]
    None,
    /// Every pass.
    All,
    /// The passes with these [names](Pass::name).
    Named(Vec<String>),
}

impl PassSelection {
    fn contains(&self, pass: &dyn Pass) -> bool {
        match self {
            PassSelection::None => false,
            PassSelection::All => true,
            PassSelection::Named(names) => names.iter().any(|name| name == pass.name()),
        }
    }
}

/// When a [`PassManager`](super::PassManager) prints the operation that a pass runs on. The
/// default is never.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IrPrinting {
    /// Print before these passes.
    pub before: PassSelection,
    /// Print after these passes.
    pub after: PassSelection,
    /// Of the passes in `after`, leave out those that changed nothing.
    pub only_after_change: bool,
    /// Print after every pass that fails.
    pub after_failure: bool,
    /// Print the whole module, and not only that operation. Nested pipelines then take their
    /// operations one at a time, with the same result. For a pipeline that a pass starts, the whole
    /// is what that pass runs on.
    pub module_scope: bool,
    /// How to print.
    pub options: PrintOptions,
}

impl IrPrinting {
    /// Returns what [`after`](Self::after_pass) needs to see a change.
    #[inline]
    pub(super) fn before_pass(&self, pass: &dyn Pass, op: Op<'_, '_>) -> Option<String> {
        if self.before.contains(pass) {
            self.dump(op, "Before", pass, "");
        }
        (self.only_after_change && self.after.contains(pass)).then(|| self.all_text(op))
    }

    #[inline]
    pub(super) fn after_pass(
        &self,
        pass: &dyn Pass,
        op: Op<'_, '_>,
        failed: bool,
        before: Option<String>,
    ) {
        let is_wanted = self.after.contains(pass) || (failed && self.after_failure);
        if is_wanted && (failed || before.is_none_or(|before| before != self.all_text(op))) {
            self.dump(op, "After", pass, if failed { " Failed" } else { "" });
        }
    }

    /// Text that shows every change, also one in what dumps elide.
    fn all_text(&self, op: Op<'_, '_>) -> String {
        let (elide_elements_over, elide_resources_over) = (None, None);
        text(op, PrintOptions { elide_elements_over, elide_resources_over, ..self.options })
    }

    fn dump(&self, op: Op<'_, '_>, when: &str, pass: &dyn Pass, outcome: &str) {
        let mut heading = format!("IR Dump {when} {}{outcome} ({})", pass.title(), pass.name());
        let mut shown = op;
        if self.module_scope {
            let name = op.symbol_name().map(|name| name.to_str_lossy());
            let name = name.map(|name| format!(": @{}", name.escape_debug())).unwrap_or_default();
            heading += &format!(" ('{}' operation{name})", op.name().as_str());
            shown = op.ancestors().last().unwrap_or(op);
        }
        let dump = format!("// -----// {heading} //----- //\n{}\n\n", text(shown, self.options));
        op.context().emit(Diagnostic::report(&dump));
    }
}

fn text(op: Op<'_, '_>, options: PrintOptions) -> String {
    // Between passes nothing is sure to verify. Aliases are defined once, for a whole file.
    let local_scope = options.local_scope || op.parent_name().is_some();
    op.to_text(&PrintOptions { assume_verified: false, local_scope, ..options })
}
