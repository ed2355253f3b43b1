//! `reconcile-unrealized-casts`.

use crate::ir::{Diagnostic, Module};
use crate::rewrite::reconcile_casts;
use crate::{Pass, PassRun, Result};

/// `reconcile-unrealized-casts`: removes the casts of separate conversions that undo each other.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReconcileUnrealizedCasts;

impl Pass for ReconcileUnrealizedCasts {
    fn name(&self) -> &str {
        "reconcile-unrealized-casts"
    }

    fn title(&self) -> &str {
        "ReconcileUnrealizedCastsPass"
    }

    fn description(&self) -> &str {
        "Remove the unrealized conversion casts that undo each other"
    }

    fn run<'c>(&self, module: &mut Module<'c>, _: &PassRun<'_, 'c>) -> Result<(), Diagnostic> {
        Ok(reconcile_casts(module, module.root().id())?)
    }
}
