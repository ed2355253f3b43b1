//! Forgetting where IR came from.

use crate::ir::{Diagnostic, Location, Module};
use crate::{Pass, PassRun};

/// `strip-debuginfo`: makes the location of every operation and block argument `unknown`.
#[derive(Clone, Copy, Debug, Default)]
pub struct StripDebugInfo;

impl Pass for StripDebugInfo {
    fn name(&self) -> &str {
        "strip-debuginfo"
    }

    fn title(&self) -> &str {
        "StripDebugInfo"
    }

    fn description(&self) -> &str {
        "Make every location unknown"
    }

    fn run<'c>(&self, module: &mut Module<'c>, _: &PassRun<'_, 'c>) -> Result<(), Diagnostic> {
        module.set_all_locations(Location::unknown(module.context()));
        Ok(())
    }
}
