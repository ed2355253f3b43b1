//! Checking operations, types and attributes against their specs. The messages are MLIR's.

mod infer;
mod literal_set;
mod matcher;
mod operation;
mod plan;
mod subject;

use std::fmt;
use std::sync::{Arc, OnceLock};

pub(super) use crate::ir::literal;

use self::matcher::Matcher;
use self::plan::Plan;
use super::{OperationSpec, ParametricSpec};
use crate::define::OpDefinition;
use crate::define::run_time::{Derivation, Solver};
use crate::{Attribute, Diagnostic, Error, Op, OpVerifier, Parametric, Region, Result};

/// A host's own rules for an operation. They run once its constraints hold and its regions are
/// valid. A closure is a model, and an extension may attach one too.
pub trait VerifyOperation: Send + Sync {
    /// Checks `op`. An error without a position gets the operation's.
    fn verify(&self, op: Op<'_, '_>) -> Result<(), Diagnostic>;
}

crate::interface!(
    dyn VerifyOperation,
    verifier = OpVerifier(|op| op
        .interface::<dyn VerifyOperation>()?
        .map_or(Ok(()), |rules| rules.verify(op)))
);

impl<F: Fn(Op<'_, '_>) -> Result<(), Diagnostic> + Send + Sync> VerifyOperation for F {
    fn verify(&self, op: Op<'_, '_>) -> Result<(), Diagnostic> {
        self(op)
    }
}

/// A valid spec, as the checks of what it defines.
pub(super) struct Checks<Spec> {
    spec: Arc<Spec>,
    /// Made at the first check, since most members of a large dialect are never used.
    plan: OnceLock<Plan>,
}

impl<Spec> Checks<Spec> {
    pub(super) fn new(spec: &Arc<Spec>) -> Self {
        Self { spec: Arc::clone(spec), plan: OnceLock::new() }
    }
}

impl fmt::Debug for Checks<OperationSpec> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.spec.fmt(f)
    }
}

impl Solver for Checks<OperationSpec> {
    fn verify(&self, definition: &OpDefinition, op: Op<'_, '_>) -> Result<(), Diagnostic> {
        let plan = || Plan::new(&self.spec.member.constraints.list, &operation::roots(&self.spec));
        operation::verify(&self.spec, definition, self.plan.get_or_init(plan), op)
    }

    fn fixes_block_count(&self, region: Region<'_, '_>) -> bool {
        self.spec.regions.get(region.index()).is_some_and(|(_, spec)| spec.blocks.is_some())
    }

    fn derivation(&self, part: usize, known: u64) -> Option<Box<dyn Derivation>> {
        Some(Box::new(infer::Recipe::new(&self.spec, part, known)?))
    }
}

impl Parametric for Checks<ParametricSpec> {
    fn verify(&self, parameters: &[Attribute<'_>]) -> Result<()> {
        let (expected, given) = (self.spec.parameters.len(), parameters.len());
        if expected != given {
            return Err(Error::new(format_args!(
                "expected {expected} type arguments, but had {given}"
            )));
        }
        let mut matcher = Matcher::new(self.plan.get_or_init(|| {
            let roots: Vec<_> = self.spec.parameters.iter().map(|field| field.variable).collect();
            Plan::new(&self.spec.member.constraints.list, &roots)
        }));
        self.spec
            .parameters
            .iter()
            .zip(parameters)
            .try_for_each(|(field, &value)| matcher.check(field.variable, value))
    }
}
