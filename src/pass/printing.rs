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
    /// How to print.
    pub options: PrintOptions,
}

impl IrPrinting {
    /// Returns what [`after`](Self::after_pass) needs to see a change.
    #[inline]
    pub(super) fn before_pass(&self, pass: &dyn Pass, op: Op<'_, '_>) -> Option<String> {
        if self.before.contains(pass) {
            dump(op, "Before", pass, "", &self.text(op));
        }
        (self.only_after_change && self.after.contains(pass)).then(|| self.text(op))
    }

    #[inline]
    pub(super) fn after_pass(
        &self,
        pass: &dyn Pass,
        op: Op<'_, '_>,
        failed: bool,
        before: Option<String>,
    ) {
        if self.after.contains(pass) || (failed && self.after_failure) {
            let text = self.text(op);
            if failed || before.is_none_or(|before| before != text) {
                dump(op, "After", pass, if failed { " Failed" } else { "" }, &text);
            }
        }
    }

    fn text(&self, op: Op<'_, '_>) -> String {
        // Between passes nothing is sure to verify. Aliases are defined once, for a whole file.
        let local_scope = self.options.local_scope || op.parent_name().is_some();
        op.to_text(&PrintOptions { assume_verified: false, local_scope, ..self.options })
    }
}

fn dump(op: Op<'_, '_>, when: &str, pass: &dyn Pass, outcome: &str, text: &str) {
    let (title, name) = (pass.title(), pass.name());
    let dump =
        format!("// -----// IR Dump {when} {title}{outcome} ({name}) //----- //\n{text}\n\n");
    op.context().emit(Diagnostic::report(&dump));
}
